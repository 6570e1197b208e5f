"""`evaldial.show` outside a notebook, and the formats of a report that need no browser."""

import io
import webbrowser
from pathlib import Path
from urllib.request import url2pathname

import numpy as np
import pandas as pd
import pytest

import evaldial
from evaldial import InputError, UnavailableError
from evaldial_app.core.bundled import SAMPLE_FOLDER
from evaldial_app.core.pictures import pictures_of
from evaldial_app.core.pictures.data import to_csv
from evaldial_app.core.pictures.paper import for_print

ROW = np.arange(1000)
ROWS = pd.DataFrame({"id": ROW, "confidence": ROW / 1000, "correct": (ROW >= 500) & (ROW % 10 > 0), "half": ROW % 2})
SCORES = {"score": ROW / 1000, "is_fraud": ROWS.correct}


def show(*arguments, **keywords):
    return evaldial.show(*arguments, display=False, **keywords)


@pytest.mark.parametrize(
    ("data", "keywords", "opening"),
    [
        (ROWS, {"threshold": np.float32(0.75)}, "At 0.75 the model answers 25.0% of cases and is right on 90.0%"),
        (ROWS, {"bins": 5}, "The model is over-confident"),
        ({"a": ROWS, 2: ROWS}, {"focus": 2}, "At 0.991 '2' answers"),
        (SCORES, {"threshold": 0.8}, "At 0.80, 200 cases are flagged"),
        (
            pd.DataFrame({"task": list("aabb"), "trial": [1, 2] * 2, "reward": [1, 0, 1, 1]}),
            {},
            "The agent passes 75.0%",
        ),
        (SAMPLE_FOLDER / "hashes.csv", {"radius": 3}, "Within radius 3"),
        (SAMPLE_FOLDER / "wordnet", {"rescore": 40}, "At 1/16 of the memory"),
    ],
)
def test_the_view_suits_the_data_and_the_options(data, keywords, opening):
    assert show(data, **keywords).headline.startswith(opening)


def test_outside_a_notebook_it_opens_a_private_file_in_the_browser(monkeypatch, tmp_path, capsys):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert evaldial.show(ROWS).threshold == 0.991
    page = Path(url2pathname(opened[0].removeprefix("file://")))
    assert ("At 0.991 the model answers" in page.read_text(), page.parent.stat().st_mode & 0o77) == (True, 0)
    assert f"No browser could be opened. The view is in {page}" in capsys.readouterr().err


def test_a_slice_a_baseline_and_a_warning_stand_with_the_headline():
    gaps = ROWS.assign(confidence=ROWS.confidence.mask(ROW == 3))
    shown = show(gaps, baseline=ROWS.assign(correct=ROW >= 200), by="half", slice=1)
    for text in (repr(shown), shown._repr_html_()):
        assert all(words in text for words in ("Only the rows where half is 1.", "Worse than", "1 row left out"))
    assert shown.results[0]["change"]["worse"] == 1


def test_a_plan_reads_other_data_in_the_same_way():
    rows = ROWS.rename(columns={"correct": "a"})
    assert show(rows[500:], plan=show(rows, correct="a").plan).results[0]["accuracy"] == 0.9


@pytest.mark.parametrize(
    ("arguments", "keywords", "cause"),
    [
        ((ROWS, "risk"), {}, r"no view 'risk'.*\n.*'selective'"),
        ((np.eye(3), [0, 1, 2]), {}, r"as one: \(matrix, labels\)"),
        ((np.eye(3),), {"labels": [0, 1, 2]}, r"as one argument: \(matrix, labels\)"),
        ((ROWS,), {"treshold": 0.9}, "Did you mean 'threshold'"),
        ((ROWS, "selective"), {"bins": 3}, "The view selective has no option 'bins'"),
        ((ROWS,), {"bins": 3, "radius": 2}, "No view takes all of 'bins' and 'radius'"),
        ((ROWS,), {"target_precision": 95}, "should be less than or equal to 1, but is 95"),
        ((ROWS,), {"focus": "bert"}, r"no model 'bert'.*\n.*focus= as one of: 'data'"),
        ((ROWS,), {"margin": 0.1}, "Pass one as baseline="),
        ((ROWS, "retrieval"), {}, "holds predictions. Use view='selective'"),
        ((SCORES,), {"target_precision": 0.9, "target_fpr": 0.1}, "Give target_precision= or target_fpr=,"),
        (("absent.csv",), {}, "There is no file absent.csv"),
    ],
)
def test_bad_input_is_the_librarys_error_with_its_fix(arguments, keywords, cause):
    with pytest.raises(InputError, match=cause) as raised:
        show(*arguments, **keywords)
    assert len(raised.traceback) <= 4


def test_a_printed_chart_has_the_dials_marks_where_its_numbers_are():
    report = show(ROWS, threshold=0.75)._report
    curve, histogram = pictures_of(*report.boards[0], "")
    ring = next(trace for trace in for_print(curve)["data"] if trace.get("name") == "Threshold 0.75")
    numbers = pd.read_csv(io.BytesIO(to_csv(curve))).set_index("threshold").loc[0.75]
    assert (ring["x"], ring["y"]) == ([numbers.coverage], [numbers.risk]) == ([0.25], [0.1])
    assert [numbers.risk_high, numbers.risk_low] == [
        1 - end for end in evaldial.risk_coverage(ROWS.confidence, ROWS.correct).at(0.75).interval()
    ]
    bins = pd.read_csv(io.BytesIO(to_csv(histogram)))
    assert bins[bins.low >= 0.75].groupby("kind").rows.sum().to_dict() == {"right": 225, "wrong": 25}
    edge = next(shape for shape in for_print(histogram)["layout"]["shapes"] if shape["type"] == "line")
    assert bins.low[edge["x0"]] == 0.75


def test_markdown_has_every_section_and_no_rows(run, write, tmp_path):
    path = write("run.csv", ROWS.assign(id=[f"secret{row}" for row in ROW]).to_csv(index=False))
    assert run("report", path, "-o", tmp_path / "r.md", "--threshold", 0.75, "--errors", 3).status == 0
    text = (tmp_path / "r.md").read_text()
    assert text.startswith("# Risk-coverage\n\n**At 0.75 the model answers 25.0% of cases")
    assert ("\n## Costs\n" in text, "| 0.75 | 25.0% |" in text, "SHA-256" in text) == (True, True, True)
    assert "secret" not in text


def test_without_a_browser_it_says_what_to_install_and_writes_nothing(monkeypatch, tmp_path):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "absent"))
    with pytest.raises(UnavailableError, match="apt install chromium"):
        show(ROWS).save(tmp_path / "figure.pdf")
    assert not list(tmp_path.iterdir())


def test_the_dial_starts_at_the_certified_threshold_and_its_point_is_the_first_result():
    shown = show(ROWS, target_precision=0.8)
    (result,) = shown.results
    assert shown.threshold == result["certified"]["threshold"] == result["operating_points"][0]["threshold"]
    assert show(ROWS, view="calibration", target_precision=0.8).threshold == shown.threshold
