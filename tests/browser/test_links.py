"""A link shows the data that it was made for, or says that it cannot."""

import hashlib
import json
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.browser.server import dashboard, free_port


def rows(right):
    return "confidence,correct\n" + ".95,1\n" * right + ".95,0\n" * (10 - right)


@pytest.fixture
def runs(write):
    return {name: write(f"runs/run_{name}.csv", rows(right)) for name, right in zip("abc", (1, 2, 3), strict=True)}


def released_mark(*paths):
    """As 0.1.0 worked it out."""
    digests = tuple((str, hashlib.sha256(path.read_bytes()).hexdigest()) for path in paths)
    return f"predictions.{hashlib.sha256(repr(digests).encode()).hexdigest()[:8]}"


def test_a_link_keeps_its_file_when_the_server_starts_with_others(visit, runs):
    port = free_port()
    with dashboard(runs["b"], runs["c"], port=port) as address:
        usual = (app := visit(at=address)).page.url
        app.page.get_by_role("button", name="Remove run_b.csv").click()
        expect(app.number("accuracy")).to_have_text("30.0%")
        app.idle()
        to_c = app.page.url
        app.page.close()
    with dashboard(*runs.values(), port=port) as address:
        expect(visit(to_c, at=address).number("accuracy")).to_have_text("30.0%")
        expect((app := visit(usual, at=address)).verdict).to_contain_text("run_b")
        expect(app.page.locator(".dial-key")).to_have_text(["run_b", "run_c"])
        expect(app.page.get_by_text("have changed")).to_have_count(0)
        app.page.close()
    with dashboard(runs["a"], port=port) as address:
        visit(to_c, at=address, settle=False).meets_dead_end("does not serve run_c.csv")


def test_released_links_find_their_files_by_content_or_say_that_they_cannot(visit, runs, write):
    runs["c"] = write("runs/run_c.csv", "confidence,correct,sure\n.95,1,.1\n.95,0,.99\n")
    chosen = json.dumps({"given:2": {"confidence": ["sure"]}})
    with dashboard(*runs.values()) as address:
        query = {"predictions": "given:2", "columns": chosen, "data": released_mark(runs["c"])}
        expect(visit(f"?{urlencode(query)}", at=address).verdict).to_contain_text("50.0% of cases and is right on 0.0%")
        app = visit(f"?data={released_mark(runs['b'], runs['c'])}", at=address)
        expect(app.page.locator(".dial-key")).to_have_text(["run_b", "run_c"])
        expect(visit("?predictions=given:2", at=address).number("accuracy")).to_have_text("20.0%")
        app = visit("?predictions=given:2&data=predictions.00000000", at=address, settle=False)
        app.meets_dead_end("cannot find them by their content")
        app.press("Open run_b.csv instead")
        expect(app.number("accuracy")).to_have_text("20.0%")


def test_a_new_file_in_a_served_folder_takes_over_no_link_and_no_open_page(visit, runs):
    content = runs["a"].read_text()
    runs["a"].unlink(), runs["c"].unlink()
    with dashboard(runs["b"].parent) as address:
        link = (app := visit(at=address)).page.url
        runs["a"].write_text(content)
        app.go_to("Calibration")
        expect(app.verdict).to_contain_text("run_b")
        expect((later := visit(link, at=address)).number("accuracy")).to_have_text("20.0%")
        later.page.reload()
        expect(later.page.get_by_text("The files have changed")).to_be_visible()
        runs["b"].unlink()
        later.page.reload()
        later.meets_dead_end("This view is about runs/run_b")
        later.press("Show runs/run_a")
        expect(later.number("accuracy")).to_have_text("10.0%")


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("?predictions=share:nothing/0&threshold=0.5", "This share does not exist"),
        ("retrieval?codes=share:nothing/0", "This share does not exist"),
        ("?predictions=sample:gone.csv", "The link is damaged"),
        ("?focus=Gone", "There is no model 'Gone'"),
        ("calibration?by=label&slice=gone", "has no slice 'gone'"),
        ("consistency?agent=Gone", "There is no agent 'Gone'"),
        ("consistency?metric=gone", "No trial has the metric 'gone'"),
        ("retrieval?code_set=Gone", "There is no set of codes 'Gone'"),
        ("?tab=Compare&against=Gone", "There is no model 'Gone'"),
    ],
)
def test_what_a_link_names_is_never_replaced(visit, query, text):
    (app := visit(query, settle=False)).meets_dead_end(text)
    app.page.reload()
    app.meets_dead_end(text)


def test_a_model_without_rows_in_the_slice_gets_no_figures_of_another(visit, write):
    path = write("two.csv", "model,topic,confidence,correct\nA,x,.95,1\nA,y,.95,1\nB,y,.95,0\n")
    app = visit(f"?predictions=path:{path}&by=topic&slice=x&tab=Certify")
    expect(app.verdict).to_contain_text("At 0.95 A answers")
    app.choose("Focus model", "B")
    app.meets_dead_end("B has no row where 'topic' is 'x'")
    app.press("Go")
    app.press("Show all rows")
    expect(app.verdict).to_contain_text("At 0.90 B answers")


def test_a_comparison_names_both_its_models(visit):
    assert "against=NaiveBayes" in visit("?tab=Compare").page.url


def test_each_change_is_one_step_of_the_history(visit, thousand):
    app = visit()
    steps = app.page.evaluate("history.length")
    app.upload(thousand)
    assert app.page.evaluate("history.length") == steps + 1
    for _ in range(2):
        app.page.go_back()
        expect(app.verdict).to_contain_text("LogisticRegression")
        app.idle()
    assert "?" not in app.page.url
