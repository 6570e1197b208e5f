"""Charts that leave the tool: from a page, and from the command."""

import io
import re

import pandas as pd
import pytest
from defusedxml import ElementTree
from PIL import Image

from tests.browser.chromium import find
from tests.browser.server import dashboard

MARKUP = "<b>x</b> & $a$"


def words_of(svg):
    return " ".join(ElementTree.fromstring(svg).itertext())


def is_on_white(png):
    image = Image.open(io.BytesIO(png)).convert("RGBA")
    return image.width == 1344 and image.getpixel((1, image.height - 1)) == (255, 255, 255, 255)


def test_a_dark_pages_charts_are_saved_for_print_as_the_dial_stands(visit, thousand):
    with dashboard(thousand) as address:
        app = visit(at=address, color_scheme="dark")
        app.enter(app.field, "0.7512")
        app.press("Charts")
        panel = app.page.get_by_test_id("stPopoverBody")
        svg = app.fetch("SVG", panel)
        assert svg.suggested_filename == "risk-against-coverage.svg"
        assert re.search(r"Threshold 0\.7512.*At 0\.7512 the model answers 24\.8%", words_of(svg.path().read_bytes()))
        assert is_on_white(app.save("PNG", panel).read_bytes())
        numbers = pd.read_csv(app.save("CSV", panel)).set_index("threshold")
        assert numbers.loc[0.75, ["coverage", "risk"]].tolist() == [0.25, 0.1]
        app.page.keyboard.press("Escape")
        assert "Cost by coverage, at 10 an error" in words_of(app.save("SVG", app.open_tab("Costs")).read_bytes())


@pytest.fixture
def own_browser(browser, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", find(browser.browser_type))


def test_the_command_writes_each_kind_of_image_and_prints_the_warnings(own_browser, run, write, tmp_path):
    rows = (f"{model},{row / 100},{row % 3 % 2}" for model in (MARKUP, "b") for row in range(100))
    path = write("run.csv", "\n".join(["model,confidence,correct", *rows, "b,,1"]))
    for suffix in ("svg", "PNG", "pdf"):
        finished = run("report", path, "-o", tmp_path / f"figure.{suffix}", "--threshold", 0.5, "--focus", MARKUP)
        assert (finished.status, "1 row left out" in finished.err) == (0, True)
    words = words_of((tmp_path / "figure.svg").read_bytes())
    assert (f"At 0.50 {MARKUP} answers" in words, "Threshold 0.50" in words) == (True, True)
    assert is_on_white((tmp_path / "figure.PNG").read_bytes())
    pdf = (tmp_path / "figure.pdf").read_bytes()
    assert [round(float(width) / 72, 1) for width in re.findall(rb"/MediaBox \[0 0 ([\d.]+)", pdf)] == [3.5]
    assert run("report", path, "-o", tmp_path / "second.svg", "--figure", 2).status == 0
    assert "Confidence" in words_of((tmp_path / "second.svg").read_bytes())
