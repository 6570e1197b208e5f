"""A real server on loopback, under load: `python -m benchmarks.load [NAME...]`. Peak memory needs Linux."""

import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv
from playwright.sync_api import sync_playwright

from benchmarks.timing import describe_machine
from benchmarks.visitor import Visitor
from tests.browser.chromium import launch
from tests.browser.driver import Driver
from tests.browser.server import dashboard

USERS, SECONDS = 20, 30
THRESHOLDS = np.arange(50, 100) / 100


def table(folder: Path, rows: int, seed: int = 0) -> Path:
    """Confidences with all their digits, so that nearly all are distinct."""
    if not (path := folder / f"{rows}-{seed}.csv").exists():
        rng = np.random.default_rng(seed)
        confidence = rng.beta(5, 2, rows)
        pyarrow.csv.write_csv(
            pa.table({"confidence": confidence, "correct": 1 * (rng.random(rows) < confidence)}), path
        )
    return path


def megabytes(address: Any) -> float:
    return float(psutil.Process(address.pid).memory_info().rss / 1e6)


def peak_megabytes(address: Any) -> float:
    status = Path(f"/proc/{address.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in status if "VmHWM" in line) / 1e3


def opening(folder: Path) -> None:
    with sync_playwright() as playwright:
        browser = launch(playwright)
        for rows in (1_000_000, 10_000_000):
            path = table(folder, rows)
            with dashboard() as address, browser.new_page() as page:
                app = Driver(page)
                page.goto(address)
                app.settle()
                before, start = megabytes(address), time.perf_counter()
                page.get_by_label("Path").fill(str(path))
                page.keyboard.press("Enter")
                page.wait_for_function(
                    "document.querySelector('.dial-verdict')?.textContent.includes('the model')", polling=100
                )
                seconds, peak = time.perf_counter() - start, peak_megabytes(address)
                app.settle()
                report = app.save("Report").stat().st_size / 1e6
            start = time.perf_counter()
            pd.read_csv(path)
            plain = f"pandas reads its {path.stat().st_size / 1e6:.0f} MB in {time.perf_counter() - start:.1f} s"
            shown = f"on screen in {seconds:.1f} s, peak {peak:,.0f} MB from {before:.0f}"
            print(f"{rows:,} rows: {shown}; {plain}; report {report:.1f} MB")


def crowd(folder: Path) -> None:
    with dashboard(table(folder, 10_000_000)) as address:
        visitors = [Visitor(address) for _ in range(USERS)]
        visitors[0].rerun()
        alone = megabytes(address)
        for visitor in visitors[1:]:
            visitor.rerun()

        def use(place: int) -> list[float]:
            rng, start, times = np.random.default_rng(place), time.perf_counter(), []
            for moment in np.arange(SECONDS) + rng.random(SECONDS):
                time.sleep(max(start + moment - time.perf_counter(), 0))
                times.append(visitors[place].move(rng.choice(THRESHOLDS)))
            return times

        with ThreadPoolExecutor(USERS) as pool:
            middle, slow = np.percentile(list(pool.map(use, range(USERS))), [50, 95]) * 1000
        memory = f"{megabytes(address):,.0f} MB, against {alone:,.0f} MB for one"
        print(f"{USERS} users on 10M rows: median {middle:.0f} ms, 95% within {slow:.0f} ms (target 100); {memory}")


def uploads(folder: Path) -> None:
    content, marks = table(folder, 200_000).read_bytes(), []
    with dashboard("--cache-mb", 300) as address:
        visitor = Visitor(address)
        for number in range(1, 201):
            visitor.upload(f"run{number}.csv", content + f"0.{number},1\n".encode())
            marks += [f"{megabytes(address):,.0f}"] * (number % 40 == 0)
    print(f"200 uploads of {len(content) / 1e6:.1f} MB, with a cache of 300 MB: {', '.join(marks)} MB after each 40")


def neighbour(folder: Path) -> None:
    codes = np.random.default_rng(0).integers(0, 256, (2_000_000, 32), np.uint8)
    (run := folder / "codes").mkdir()
    for side, own in (("db", codes), ("test", codes[::-100])):
        np.save(run / f"{side}_codes.npy", own)
        np.save(run / f"{side}_labels.npy", own[:, 0])
    with dashboard() as address:
        searcher, other = Visitor(address, "retrieval"), Visitor(address)
        other.rerun()
        quiet, busy = [_paced(other, place) for place in range(25)], list[float]()
        (search := threading.Thread(target=searcher.rerun, args=(f"codes=path:{run}",))).start()
        start = time.perf_counter()
        while search.is_alive():
            busy.append(_paced(other, len(busy)))
    usual, middle, longest = (1000 * figure for figure in (np.median(quiet), np.median(busy), max(busy)))
    moves = f"median {middle:.0f} ms, longest {longest:.0f} ms, against {usual:.0f} ms"
    print(f"Another's moves during a search of {time.perf_counter() - start:.0f} s: {moves}")


def _paced(visitor: Visitor, place: int) -> float:
    time.sleep(0.2)
    return visitor.move(THRESHOLDS[place % len(THRESHOLDS)])


def main(*names: str) -> None:
    describe_machine()
    with tempfile.TemporaryDirectory() as folder:
        for part in (opening, crowd, uploads, neighbour):
            if not names or part.__name__ in names:
                part(Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
