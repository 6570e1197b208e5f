"""Every benchmark, each in a process of its own: `python -m benchmarks [PREDICTIONS] [SCORES] [--device NAME]`."""

import argparse
import subprocess
import sys

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("predictions", nargs="?", help="a file to certify thresholds on; without it, that is skipped")
parser.add_argument("scores", nargs="?", help="the same for flagging")
parser.add_argument("--device", default="cpu")
given = parser.parse_args()

runs = {
    name: ["--device", given.device] for name in ("predictions", "consistency", "retrieval", "floats", "memory_maps")
}
runs |= {
    name: []
    for name in (
        "commands",
        "dashboard",
        "runs",
        "load",
        "growth",
        "real_samples",
        "agent_intervals",
        "case_control",
        "baselines",
    )
}
runs |= {name: [file] for name, file in (("certify", given.predictions), ("certify_flagging", given.scores)) if file}
failed = []
for name, arguments in runs.items():
    print(f"\n{name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments]).returncode:
        failed.append(name)
sys.exit(f"Failed to run: {', '.join(failed)}" if failed else 0)
