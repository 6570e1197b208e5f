"""The list of 1,000 runs in a real browser, beside a Streamlit script that only shows a table of as many rows."""

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Page, sync_playwright

from benchmarks.timing import describe_machine
from tests.browser.chromium import launch
from tests.browser.server import dashboard, free_port, running, streamlit_command

RUNS, ROWS = 1000, 2000

_IS_WHOLE = (
    f"document.querySelectorAll('tbody tr').length == {RUNS} && !document.body.textContent.includes('Not read yet')"
)
_BARE = f"import streamlit\nstreamlit.html('<table><tbody>' + '<tr><td>run</td></tr>' * {RUNS} + '</tbody></table>')\n"


def seconds_to_list(page: Page, address: str) -> float:
    start = time.perf_counter()
    page.goto(address, wait_until="commit")
    page.wait_for_function(_IS_WHOLE, polling=50, timeout=600_000)
    return time.perf_counter() - start


def main() -> None:
    describe_machine()
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        (runs := Path(folder, "runs")).mkdir()
        for number in range(RUNS):
            confidence = rng.beta(5, 2, ROWS)
            frame = pd.DataFrame({"confidence": confidence, "correct": 1 * (rng.random(ROWS) < confidence)})
            frame.to_csv(runs / f"build-{number}.csv", index=False)
        (script := Path(folder, "bare.py")).write_text(_BARE)
        page, port = launch(playwright).new_page(), free_port()
        with dashboard(runs) as ours, running(streamlit_command(script, port), port) as bare:
            print(f"{RUNS:,} runs of {ROWS:,} rows, read for the first time: {seconds_to_list(page, ours):.0f} s")
            rounds = [(seconds_to_list(page, ours), seconds_to_list(page, bare)) for _ in range(5)]
    own, other = map(statistics.median, zip(*rounds, strict=True))
    print(f"Listed again, from loading the page: {own:.2f} s against {other:.2f} s, {own / other:.1f} times its time")


if __name__ == "__main__":
    main()
