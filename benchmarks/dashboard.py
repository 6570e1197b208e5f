"""The dashboard in a real browser: launch to first chart, and frames a second during a drag."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.commands import agents
from benchmarks.released import released
from benchmarks.timing import describe_machine
from tests.browser.chromium import launch
from tests.browser.server import dashboard, free_port, running, streamlit_command

_NOTE_FIRST_CHART = """
new MutationObserver(() => {
  if (document.querySelector(".scatterlayer path")) window.firstChart ??= Date.now();
}).observe(document, { childList: true, subtree: true });
"""

# One move in every frame, across the whole dial. Returns the times between frames, in milliseconds.
_DRAG = """async () => {
  const slider = document.querySelector(".dial-slider");
  const stamps = [];
  slider.dispatchEvent(new PointerEvent("pointerdown"));
  for (let frame = 0; frame <= 300; frame++) {
    stamps.push(await new Promise(requestAnimationFrame));
    slider.value = Math.round((slider.max * frame) / 300);
    slider.dispatchEvent(new Event("input"));
  }
  return stamps.slice(1).map((stamp, frame) => stamp - stamps[frame]);
}"""


def new_page(browser: Browser) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.add_init_script(_NOTE_FIRST_CHART)
    page.wait_for_timeout(1000)  # A user's browser is running already, though its cache is empty here.
    return page


def first_chart(page: Page, address: str, start: float) -> float:
    page.goto(address, wait_until="commit")
    time.sleep(4)  # Polling would take its share of the cores.
    drawn = page.wait_for_function("window.firstChart", polling=250, timeout=120_000).json_value()
    return float(drawn / 1000 - start)


def time_launch(browser: Browser, server: AbstractContextManager[str]) -> float:
    with new_page(browser) as page:
        start = time.time()
        with server as address:
            return first_chart(page, address, start)


@contextmanager
def bare_streamlit() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        script, port = Path(folder, "bare.py"), free_port()
        script.write_text("import streamlit\nstreamlit.plotly_chart({'data': [{'y': [1, 2]}]})\n")
        with running(streamlit_command(script, port), port) as address:
            yield address


def drag(page: Page) -> str:
    page.wait_for_timeout(3000)
    gaps = page.evaluate(_DRAG)
    return f"{1000 / statistics.mean(gaps):.1f} frames a second, the longest {max(gaps):.0f} ms"


def many_agents(browser: Browser) -> None:
    """10,000 scenarios x 20 agents x 5 trials, beside release 0.1.0. Its first round compiles its kernels."""
    with tempfile.TemporaryDirectory() as place, released() as environment:
        folder = agents(Path(place, "agents"), 20, 10_000)
        rounds = [[time_launch(browser, dashboard(folder, env=own)) for own in (None, environment)] for _ in range(3)]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        print(f"10,000 scenarios x 20 agents to first chart: {ours:.1f} s against {theirs:.1f} s, {theirs / ours:.1f}x")
        with dashboard(folder) as address, new_page(browser) as page:
            first_chart(page, address, time.time())
            print(f"  Drag: {drag(page)}")
            for tab in (tab for tab in page.get_by_role("tab").all()[1:] if tab.inner_text() != "Over runs"):
                start = time.time()
                tab.click()
                page.get_by_role("tabpanel", name=tab.inner_text()).get_by_text("Download CSV").last.wait_for()
                print(f"  {tab.inner_text()}: {time.time() - start:.1f} s")


def main() -> None:
    describe_machine()
    with sync_playwright() as playwright:
        browser = launch(playwright)
        rounds = [(time_launch(browser, dashboard()), time_launch(browser, bare_streamlit())) for _ in range(7)]
        ours, bare = zip(*rounds, strict=True)
        own, other = statistics.median(ours), statistics.median(bare)
        print(f"Launch to first chart: {own:.1f} s, {min(ours):.1f} to {max(ours):.1f}")
        print(
            f"A Streamlit script of one two-point Plotly chart: {other:.1f} s. Ours takes {own / other:.2f} times that."
        )

        with dashboard() as address:
            for view in ("", "calibration", "consistency", "retrieval"):
                page = new_page(browser)
                first_chart(page, f"{address}/{view}", time.time())
                print(f"Drag on /{view}: {drag(page)}")
                page.close()
        many_agents(browser)


if __name__ == "__main__":
    main()
