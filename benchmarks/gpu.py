"""The torch back end's tests, and then its benchmarks beside the CPU's: `python -m benchmarks.gpu [--device NAME]`.

Run it in a clone. It needs only torch, numpy, scipy, numba, pandas, pyarrow and pytest, and nothing is installed.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
TESTS = ["tests/library/test_back_ends.py", "tests/library/test_tensors.py"]


def main() -> None:
    paths = [str(ROOT / "metrics"), str(ROOT / "dashboard"), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    steps = {"tests": ["pytest", "-q", *TESTS], "benchmarks": ["benchmarks.devices", *sys.argv[1:]]}
    failed = [
        name
        for name, step in steps.items()
        if subprocess.run([sys.executable, "-m", *step], cwd=ROOT, env=environment).returncode
    ]
    sys.exit(f"Failed: the {' and the '.join(failed)}." if failed else 0)


if __name__ == "__main__":
    main()
