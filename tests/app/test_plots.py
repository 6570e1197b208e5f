"""The plots and the reprs of the library's results."""

import subprocess
import sys

import numpy as np
import plotly.graph_objects as go
import pytest

import evaldial
from evaldial import InputError
from evaldial.decisions import compare_flagging, flagging_slices
from evaldial.flagging import certify_band
from evaldial.retrieval import hamming_neighbours

MARKUP = "<b>x</b> $a$ \x1b[31m"
RNG = np.random.default_rng(0)
STATED = RNG.random(2000)
RIGHT, GROUPS = RNG.random(2000) < STATED, np.where(np.arange(2000) % 2, MARKUP, "b")
CODES = RNG.integers(0, 2, (40, 16))
TRIALS = {MARKUP: [1, 0, 1], "b": [1, 1, 1], "c": [0, 0, 0]}
SEARCH = evaldial.hamming_retrieval(CODES, document_labels=np.arange(40) % 3)
RESULTS = [
    evaldial.risk_coverage(STATED, RIGHT),
    evaldial.risk_coverage([0.5], [1], abstained=[1]),
    *(evaldial.certify_threshold(STATED, RIGHT, precision) for precision in (0.8, 0.9999)),
    evaldial.reliability(STATED, RIGHT),
    evaldial.recalibrate(STATED, RIGHT, "isotonic"),
    evaldial.brier_score(STATED, RIGHT),
    evaldial.precision_recall(STATED, RIGHT),
    *(evaldial.certify_flagging(STATED, RIGHT, precision=precision) for precision in (0.8, 0.9999)),
    certify_band(STATED, RIGHT, precision=0.8, recall=0.9),
    evaldial.compare_models((STATED, RIGHT), (STATED[::-1], RIGHT)),
    compare_flagging(STATED, STATED[::-1], RIGHT),
    evaldial.slices(STATED, RIGHT, by=GROUPS),
    flagging_slices(STATED, RIGHT & (GROUPS == "b"), by=GROUPS),
    evaldial.icc(TRIALS),
    evaldial.icc({"a": [1]}),
    evaldial.icc(TRIALS).passes,
    SEARCH,
    SEARCH.top(5),
    hamming_neighbours(CODES),
]


@pytest.mark.parametrize("result", RESULTS, ids=lambda result: type(result).__name__)
def test_a_result_has_a_figure_that_takes_another_and_a_short_repr_in_which_text_stays_text(result):
    figure = result.plot(name=MARKUP)
    n_traces = len(figure.data)
    assert (type(figure), bool(n_traces), bool(figure.layout.xaxis.title.text)) == (go.Figure, True, True)
    assert result.plot(figure, name="other") is figure
    assert len({trace.name for trace in figure.data}) == 2 * n_traces
    assert not [mark for mark in ("<b>x", "$a$") if mark in str(figure.to_dict())]
    text, html = repr(result), result._repr_html_()
    assert (text.startswith(type(result).__name__), len(text) < 200, "\x1b" in text) == (True, True, False), text
    assert "<b>x" not in html


def test_the_reprs_give_reasons_and_a_threshold_that_can_be_pasted():
    curve = evaldial.risk_coverage([0.9, 0.8], [1, 1])
    assert repr(curve) == "RiskCoverage(n=2, accuracy=1.0, aurc=0.0, auroc=Undefined('every row is right'))"
    certificate = evaldial.certify_threshold(STATED, RIGHT, 0.8)
    assert f"threshold={certificate.threshold!r}," in repr(certificate)
    assert "accuracy=0.99999," in repr(evaldial.risk_coverage(np.ones(100_000), np.arange(100_000) > 0))


def test_the_curves_have_the_results_own_points():
    (trace,) = evaldial.risk_coverage([0.9, 0.8, 0.7, 0.6], [1, 0, 1, 1]).plot().data
    assert (trace.x.tolist(), trace.y.tolist()) == ([0.25, 0.5, 0.75, 1], [0, 1 / 2, 1 / 3, 1 / 4])
    curve = evaldial.precision_recall([0.9, 0.8, 0.7], [1, 0, 1])
    assert curve.plot().data[0].y.tolist() == [1, 1 / 2, 2 / 3]
    roc = curve.plot(roc=True).data[0]
    assert np.trapezoid(roc.y, roc.x) == curve.auroc


def test_a_long_curve_is_thinned_to_points_of_its_own_that_keep_its_extremes():
    curve = evaldial.risk_coverage(stated := RNG.random(300_000), RNG.random(300_000) < stated * 0.9)
    (trace,) = curve.plot().data
    assert len(trace.x) < 4100
    assert (trace.y.max(), trace.y.min(), trace.x[-1]) == (curve.risk.max(), curve.risk.min(), 1)
    assert trace.y.tolist() == [point.risk for point in curve.operating_points(trace.customdata)]


def test_what_cannot_be_drawn_is_refused():
    with pytest.raises(InputError, match="The figure has 'Risk' against 'Coverage', and this result has 'Precision'"):
        SEARCH.plot(RESULTS[0].plot())
    with pytest.raises(InputError, match="Pass a name as name="):
        SEARCH.plot("mine")
    with pytest.raises(InputError, match="no curve to draw"):
        evaldial.precision_recall([1, 2], [0, 0]).plot()


def test_importing_the_library_and_printing_a_result_load_nothing_that_draws():
    code = "import sys, evaldial; evaldial.risk_coverage([1], [1])._repr_html_(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"plotly", "pandas", "evaldial_app", "anywidget", "IPython", "streamlit"} & {*loaded}
