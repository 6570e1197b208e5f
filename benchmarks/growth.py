"""The time and the peak memory of whole commands, at 1M and at 10M rows."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.timing import describe_machine


def _csv(frame: pd.DataFrame, path: Path) -> None:
    pyarrow.csv.write_csv(pa.table(frame), path)


WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    "selective run.csv": lambda frame, path: _csv(frame[["confidence", "correct"]], path),
    "calibration run.parquet": lambda frame, path: frame[["confidence", "correct"]].to_parquet(path),
    "selective run.jsonl": lambda frame, path: frame[["confidence", "correct"]].to_json(
        path, orient="records", lines=True
    ),
    "selective run.json": lambda frame, path: frame[["confidence", "correct"]].to_json(path, orient="records"),
    "consistency trials.csv": lambda frame, path: _csv(frame[["scenario", "trial", "correct"]], path),
}


def write(job: str, rows: str, path: str) -> None:
    rng, (scenario, trial) = np.random.default_rng(0), np.divmod(np.arange(int(rows)), 100)
    confidence = rng.beta(5, 2, int(rows))
    columns = {
        "scenario": scenario,
        "trial": trial,
        "confidence": confidence,
        "correct": 1 * (rng.random(int(rows)) < confidence),
    }
    WRITERS[job](pd.DataFrame(columns), Path(path))


def measured(job: str, rows: int) -> str:
    command, name = job.split()
    with tempfile.TemporaryDirectory() as folder:
        # In a process of its own, since a child's peak starts from its parent's.
        script = "import sys; from benchmarks.growth import write; write(*sys.argv[1:])"
        subprocess.run([sys.executable, "-c", script, job, str(rows), path := Path(folder, name)], check=True)
        start = time.perf_counter()
        with subprocess.Popen([sys.executable, "-m", "evaldial_app", command, path, "--quiet"]) as process:
            _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return f"{rows:,} rows in {time.perf_counter() - start:.1f} s and {usage.ru_maxrss / 1e3:,.0f} MB"


def main() -> None:
    describe_machine()
    for job in WRITERS:
        print(f"{job}: {measured(job, 10**6)}; {measured(job, 10**7)}", flush=True)


if __name__ == "__main__":
    main()
