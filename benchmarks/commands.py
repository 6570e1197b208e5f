"""Whole commands, Python's start included: `python -m benchmarks.commands [NAME...]`."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from benchmarks.released import released
from benchmarks.timing import describe_machine, race

_SCRIPT = """import sys
import pandas as pd
from sklearn.metrics import precision_recall_curve
rows = (pd.read_json if sys.argv[1].endswith(".json") else pd.read_csv)(sys.argv[1])
print(precision_recall_curve(rows.correct, rows.confidence))
"""


def python(*arguments: object, environment: Mapping[str, str] | None = None) -> Callable[[], object]:
    command = [sys.executable, *map(str, arguments)]
    return lambda: subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)


def predictions(path: Path, rows: int, models: int = 0) -> Path:
    rng = np.random.default_rng(0)
    confidence = rng.beta(5, 2, rows * max(models, 1))
    frame = pd.DataFrame({"confidence": confidence, "correct": 1 * (rng.random(len(confidence)) < confidence)})
    if models:
        frame = frame.assign(model=[f"m{model}" for model in frame.index // rows], id=frame.index % rows)
    frame.to_json(path, orient="records") if path.suffix == ".json" else frame.to_csv(path, index=False)
    return path


def agents(folder: Path, n_agents: int, n_scenarios: int) -> Path:
    """A leaderboard file for each agent, with 5 trials of each scenario, whose scores are all distinct."""
    rng = np.random.default_rng(0)
    folder.mkdir()
    for agent in range(n_agents):
        rows = (rng.random((n_scenarios, 1)) / 2 + rng.random((n_scenarios, 5)) / 2).tolist()
        scenarios = {n: {"runs": [{"scores": {"f1": score}} for score in row]} for n, row in enumerate(rows)}
        (folder / f"{agent}.json").write_text(json.dumps({"agent_name": f"a{agent}", "scenarios": scenarios}))
    return folder


def codes(folder: Path) -> Path:
    """1,000 queries and 1,000,000 documents of 64 bits, in 100 classes."""
    rng = np.random.default_rng(0)
    folder.mkdir()
    for side, size in (("db", 10**6), ("test", 1000)):
        np.save(folder / f"{side}_codes.npy", rng.integers(0, 256, (size, 8), np.uint8))
        np.save(folder / f"{side}_labels.npy", rng.integers(0, 100, size))
    return folder


def script(folder: Path) -> None:
    """Beside five lines of pandas and scikit-learn that compute one curve."""
    for name, rows, target in (("few.csv", 2000, 1.5), ("many.csv", 10**6, 1.5), ("many.json", 500_000, 1.2)):
        path = predictions(folder / name, rows)
        ours = python("-m", "evaldial_app", "selective", path, "--json")
        race(f"selective --json, {rows:,} rows in {name}", ours, python("-c", _SCRIPT, path), target=target)


def first(folder: Path) -> None:
    """The first run, with nothing compiled yet, beside a later one."""
    table, trials = predictions(folder / "first.csv", 10**6), agents(folder / "trials", 2, 10_000)
    np.save(hashes := folder / "hashes.npy", np.random.default_rng(0).integers(0, 256, (100_000, 8), np.uint8))
    jobs = [("selective", table), ("calibration", table), ("consistency", trials)]
    for command, path in (*jobs, ("retrieval", codes(folder / "codes")), ("retrieval", hashes)):
        rounds = [_first_and_later(command, path) for _ in range(3)]
        cold, warm = map(statistics.median, zip(*rounds, strict=True))
        print(f"{command} {path.name}: {cold:.1f} s at first and {warm:.1f} s later, {cold / warm:.1f} times")


def _first_and_later(*arguments: object) -> list[float]:
    seconds = []
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(2):
            start = time.perf_counter()
            python("-m", "evaldial_app", *arguments, environment=os.environ | {"NUMBA_CACHE_DIR": cache})()
            seconds.append(time.perf_counter() - start)
            everything = psutil.process_iter(["cmdline"])
            psutil.wait_procs([own for own in everything if "compile_kernel" in str(own.info["cmdline"])], 120)
    return seconds


def many(folder: Path) -> None:
    """Many agents and models, beside release 0.1.0."""
    jobs = {
        "100 agents x 1,000 scenarios": ["consistency", agents(folder / "hundred", 100, 1000)],
        "--compare of 50 models x 5,000 rows": ["selective", predictions(folder / "fifty.csv", 5000, 50), "--compare"],
    }
    with released() as environment:
        for name, job in jobs.items():
            ours, theirs = (python("-m", "evaldial_app", *job, environment=own) for own in (None, environment))
            race(name, ours, theirs, target=3, rounds=3)


def main(*names: str) -> None:
    describe_machine()
    with tempfile.TemporaryDirectory() as folder:
        for part in (script, first, many):
            if not names or part.__name__ in names:
                part(Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
