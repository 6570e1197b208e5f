"""Release 0.1.0, taken from the clone's history, as a peer."""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_COMMIT = "e8869b3"


@contextmanager
def released() -> Iterator[dict[str, str]]:
    """Yields the environment in which `python -m evaldial_app` is that release."""
    archive = subprocess.check_output(["git", "archive", _COMMIT], cwd=Path(__file__).parents[1])
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
        paths = [str(Path(folder, name)) for name in ("metrics", "dashboard")]
        subprocess.run([sys.executable, "-m", "compileall", "-q", *paths], check=True)
        yield os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
