"""`evaldial.show` in a real JupyterLab."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.jupyter import Notebook, is_heard, is_linked, jupyter_lab, type_threshold

ROWS = """import evaldial, numpy as np, pandas as pd
row = np.arange(1000)
rows = pd.DataFrame({"confidence": row / 1000, "correct": (row >= 500) & (row % 10 > 0)})
"""
MARKUP = "<img src=x onerror=alert(1)> $a$ and $b$"
UNHEARD = "Python does not hear this dial"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with jupyter_lab(folder := tmp_path_factory.mktemp("lab")) as address:
        yield address, folder


@pytest.fixture
def notebook(browser, lab, request):
    """A request that leaves the server, or a dialog, fails the test."""
    (address, folder), faults = lab, []
    context = browser.new_context(viewport={"width": 1366, "height": 1900})
    page = context.new_page()
    page.on("request", lambda sent: sent.url.startswith((address, "blob:", "data:")) or faults.append(sent.url))
    page.on("dialog", lambda dialog: dialog.accept() if dialog.type == "beforeunload" else faults.append(dialog))
    yield Notebook(page, address, folder / f"{request.node.name}.ipynb")
    context.close()
    assert not faults


def carriers(outputs):
    return [place for place, output in enumerate(outputs) if len(output) > 1_000_000]


def test_the_example_runs_and_python_reads_the_dial(notebook):
    shutil.copy(Path(__file__).parents[2] / "docs" / "example.ipynb", notebook.path)
    notebook.open()
    notebook.command("notebook:run-all-cells")
    is_linked(dial := notebook.output(1))
    certified = re.search(r"threshold\s*([\d.]+)", notebook.output(5).inner_text())[1]
    expect(notebook.output(7)).to_contain_text(f"Certified at {certified}")
    expect(dial.locator(".dial-detail")).to_contain_text(f"certified for fresh data from {certified[:4]}")
    expect(notebook.output(3)).to_have_text(re.compile(f":{certified[:4]}"))

    type_threshold(dial, "0.87654")  # It is no stop, so only Python can answer.
    expect(dial.locator(".dial-verdict")).to_contain_text("At 0.87654 the model answers")
    expect(notebook.run(3)).to_contain_text("0.87654")
    dial.locator(".dial-slider").press("End")
    dial.locator(".dial-slider").blur()
    is_heard(dial)
    expect(notebook.run(3)).to_have_text(re.compile(r":1\.0$"))


def test_several_dials_share_one_plotly_and_stay_live_without_their_kernel(notebook):
    notebook.write(
        ROWS + "evaldial.show(rows)",
        f"evaldial.show({{{MARKUP!r}: rows, 'b': rows}}, 'calibration')",
        "band = evaldial.show({'score': row / 1000, 'is_fraud': rows.correct}, threshold=0.8, review_threshold=0.6)",
        "band.threshold, band.review_threshold",
    )
    notebook.open()
    notebook.command("notebook:run-all-cells")
    for place in range(3):
        is_linked(notebook.output(place))
        expect(notebook.output(place).locator(".dial-board")).to_have_count(1)
    expect(notebook.output(1).locator(".dial-verdict")).to_contain_text(MARKUP)
    expect(notebook.output(1).locator("summary")).to_contain_text(MARKUP)
    type_threshold(notebook.output(2), "0.55", thumb=1)
    expect(notebook.run(3)).to_contain_text("(0.8, 0.55)")
    outputs = notebook.saved()
    assert carriers(outputs) == [0]
    assert max(map(len, outputs[1:])) < 200_000

    notebook.end_kernel()
    notebook.output(0).locator(".dial-slider").press("Home")
    expect(notebook.output(0)).to_contain_text(re.compile(f"{UNHEARD}|Python has not heard this move"))
    notebook.open()
    for place in range(3):
        expect(notebook.output(place).locator(".dial-plot .main-svg").first).to_be_visible()
    type_threshold(notebook.output(0), "0.7")
    expect(notebook.output(0)).to_contain_text("At 0.70 the model answers 30.0% of cases and is right on 90.0%")
    expect(notebook.output(0)).to_contain_text(UNHEARD)


def test_plotly_stays_in_the_notebook_when_its_cell_is_run_again_or_cleared(notebook):
    notebook.write(ROWS + "evaldial.show(rows)", "evaldial.show(rows, threshold=0.6)")
    notebook.open()
    notebook.command("notebook:run-all-cells")
    is_linked(notebook.run(0))
    assert carriers(notebook.saved()) == [0]
    notebook.command("notebook:clear-cell-output")
    expect(notebook.output(1).locator("[data-evaldial-plotly]")).to_have_count(1)
    is_linked(notebook.output(1))
    assert carriers(notebook.saved()) == [1]


def test_a_reloaded_page_finds_the_dial_where_python_has_it(notebook):
    notebook.write(ROWS + "dial = evaldial.show(rows)", "dial.threshold")
    notebook.open()
    is_linked(dial := notebook.run(0))
    type_threshold(dial, "0.7")
    expect(notebook.run(1)).to_contain_text("0.7")
    notebook.saved()
    notebook.open()
    expect(dial.locator(".dial-verdict")).to_contain_text("At 0.70")
    type_threshold(dial, "0.65")
    expect(notebook.run(1)).to_contain_text("0.65")


def test_a_question_shows_the_keywords_that_answer_it(notebook):
    notebook.write(ROWS + "evaldial.show(rows.rename(columns={'correct': 'a'}).assign(b=row % 2))")
    notebook.open()
    expect(notebook.run(0)).to_contain_text(re.compile(r"ChoiceError.*Call again with one of these.*='a'", re.DOTALL))
