"""The figures of `result.plot()`. They are the user's to restyle, so they zoom, and take their colours in turn."""

import math
from collections.abc import Mapping, Sequence
from functools import singledispatch
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from evaldial import (
    BrierScore,
    Certificate,
    Consistency,
    FlaggingCertificate,
    HammingRetrieval,
    InputError,
    PrecisionRecall,
    Recalibration,
    Reliability,
    RiskCoverage,
)
from evaldial.consistency import PassRates
from evaldial.decisions import FlaggingComparison, FlaggingSlices, ModelComparison, Slices
from evaldial.flagging import ReviewBand
from evaldial.retrieval import Neighbours, TopK
from evaldial_app.core import escape, style
from evaldial_app.core.formats import exact

_STRIPS = 1000
_SHARES = {"tickformat": ".1~%"}
_ALL_SHARES = _SHARES | {"range": [-0.02, 1.02]}


class _Plot(NamedTuple):
    """Traces, each under the word that the legend adds to the result's name, and the layout that they need."""

    traces: Sequence[tuple[str, Any]]
    layout: Mapping[str, Any]


def plot(result: Any, figure: go.Figure | None, name: str | None, **settings: Any) -> go.Figure:
    traces, layout = _plot_of(result, **settings)
    if figure is None:
        figure = go.Figure(layout={"template": "plotly_white", "colorway": style.COLOURS, "height": 420, **layout})
        figure.update_layout(margin={"l": 8, "r": 16, "t": 32, "b": 8}, hoverlabel_namelength=-1, meta=_kind(layout))
    elif not isinstance(figure, go.Figure):
        raise InputError(f"figure must be a Plotly figure, but is a {type(figure).__name__}. Pass a name as name=.")
    elif not figure.data and figure.layout.meta is None:
        figure.update_layout(layout, meta=_kind(layout))
    elif figure.layout.meta not in (None, _kind(layout)):
        raise InputError(f"The figure has {figure.layout.meta}, and this result has {_kind(layout)}.")
    for word, trace in traces:
        label = escape.plotly(": ".join(filter(None, ["" if name is None else str(name), word])))
        figure.add_trace(
            trace.update(name=label or f"Model {len(figure.data) + 1}", showlegend=True if label else None)
        )
    return figure


def _kind(layout: Mapping[str, Any]) -> str:
    return " against ".join(repr(layout[axis]["title"]) for axis in ("yaxis", "xaxis"))


def _axes(x: str, y: str, x_axis: Mapping[str, Any] = _ALL_SHARES, y_axis: Mapping[str, Any] = _ALL_SHARES) -> Any:
    return {"xaxis": {"title": x, **x_axis}, "yaxis": {"title": y, **y_axis}}


def _curve(x: NDArray[Any], y: NDArray[Any], at: NDArray[Any], noun: str = "Threshold", **look: Any) -> go.Scatter:
    """A line through points whose `x` never falls. `at` has the threshold of each."""
    drawn = _outline(x, y)
    return go.Scatter(
        x=x[drawn],
        y=y[drawn],
        customdata=at[drawn],
        mode="lines+markers" if len(drawn) <= 30 else "lines",
        hovertemplate=f"{noun} %{{customdata}}<br>%{{xaxis.title.text}} %{{x}}<br>%{{yaxis.title.text}} %{{y}}",
        **look,
    )


def _outline(x: NDArray[Any], y: NDArray[Any]) -> NDArray[np.intp]:
    """The places of the points to draw: all, or of many the first, last, lowest and highest in each narrow strip."""
    if len(x) <= 4 * _STRIPS:
        return np.arange(len(x))
    edges = np.unique([0, *np.searchsorted(x, np.linspace(x[0], x[-1], _STRIPS + 1)), len(x)])
    return np.unique([a + np.array([0, y[a:b].argmin(), y[a:b].argmax(), b - a - 1]) for a, b in pairwise(edges)])


def _mark(word: str, threshold: float, x: float, y: float) -> tuple[str, go.Scatter]:
    ring = {"symbol": "circle-open", "size": 12, "line": {"width": 2}}
    return f"{word} {exact(threshold)}", go.Scatter(x=[x], y=[y], mode="markers", marker=ring, cliponaxis=False)


def _side_by_side(results: Mapping[str, Any]) -> _Plot:
    plots = {word: _plot_of(result) for word, result in results.items()}
    return _Plot([(word, own.traces[0][1]) for word, own in plots.items()], next(iter(plots.values())).layout)


@singledispatch
def _plot_of(result: Any, **settings: Any) -> _Plot:
    raise NotImplementedError


@_plot_of.register
def _risk_coverage(curve: RiskCoverage) -> _Plot:
    axes = _axes("Coverage", "Risk", y_axis=_SHARES | {"rangemode": "tozero"})
    return _Plot([("", _curve(curve.coverage, curve.risk, curve.thresholds))], axes)


@_plot_of.register
def _certificate(certificate: Certificate) -> _Plot:
    (traces, layout), point = _risk_coverage(RiskCoverage.from_tally(certificate.tally)), certificate.point
    marks = [_mark("Certified at", point.threshold, point.coverage, point.risk)] if point else []
    target = style.guide((0, 1), (1 - certificate.precision,) * 2, "Target" + ", not certified" * (point is None))
    return _Plot([("Curve", traces[0][1]), *marks], {**layout, "shapes": [target]})


@_plot_of.register
def _reliability(table: Reliability) -> _Plot:
    bins = table.to_frame().query("count > 0")
    ends = {"array": bins.accuracy_high - bins.accuracy, "arrayminus": bins.accuracy - bins.accuracy_low}
    trace = go.Scatter(
        x=bins.mean_confidence,
        y=bins.accuracy,
        error_y=ends | {"thickness": 1, "width": 3},
        customdata=bins["count"],
        mode="lines+markers",
        hovertemplate="Stated %{x}<br>Observed %{y}<br>%{customdata:,} rows",
    )
    axes = _axes("Stated probability", "Observed, with its 95% interval")
    return _Plot([("", trace)], axes | {"shapes": [style.guide((0, 1), (0, 1))]})


@_plot_of.register
def _recalibration(result: Recalibration) -> _Plot:
    tallies = {"As stated": result.before, "Recalibrated, held out": result.held_out}
    return _side_by_side({word: Reliability.from_tally(tally) for word, tally in tallies.items()})


@_plot_of.register
def _brier(score: BrierScore) -> _Plot:
    parts = ["Miscalibration", "\N{MINUS SIGN} Discrimination", "+ Uncertainty", "= Brier score"]
    bars = go.Bar(x=parts, y=[score.miscalibration, -score.discrimination, score.uncertainty, score.score])
    return _Plot([("", bars)], _axes("Part", "Mean squared error", {}, {}))


@_plot_of.register
def _precision_recall(curve: PrecisionRecall, roc: bool = False) -> _Plot:
    if math.isnan(curve.auroc):
        raise InputError(f"There is no curve to draw, since {getattr(curve.auroc, 'reason', '')}.")
    if roc:
        x, y = np.append(0, curve.false_positive_rate), np.append(0, curve.recall)
        trace = _curve(x, y, np.append(np.nan, curve.thresholds))
        return _Plot([("", trace)], _axes("False-positive rate", "Recall") | {"shapes": [style.guide((0, 1), (0, 1))]})
    # In steps, as average precision counts it. A straight line between two points would claim too much.
    trace = _curve(curve.recall, curve.precision, curve.thresholds, line_shape="vh")
    return _Plot([("", trace)], _axes("Recall", "Precision"))


@_plot_of.register
def _flagging_certificate(certificate: FlaggingCertificate) -> _Plot:
    return _with_points(certificate.curve, {"Certified at": certificate.point})


@_plot_of.register
def _band(band: ReviewBand) -> _Plot:
    flagged, reviewed = band.points or (None, None)
    return _with_points(band.flagging.curve, {"Flag from": flagged, "Review from": reviewed})


def _with_points(curve: PrecisionRecall, points: Mapping[str, Any]) -> _Plot:
    traces, layout = _precision_recall(curve)
    marks = [_mark(word, point.threshold, point.recall, point.precision) for word, point in points.items() if point]
    return _Plot([("Curve" if marks else "Curve, with nothing certified", traces[0][1]), *marks], layout)


@_plot_of.register
def _comparison(comparison: ModelComparison | FlaggingComparison) -> _Plot:
    return _side_by_side(dict(zip(("First", "Second"), comparison.curves, strict=True)))


@_plot_of.register
def _slices(slices: Slices) -> _Plot:
    return _side_by_side({name: RiskCoverage.from_tally(tally) for name, tally in slices.tallies.items()})


@_plot_of.register
def _flagging_slices(slices: FlaggingSlices) -> _Plot:
    curves = {name: curve for name, curve in slices.curves.items() if not math.isnan(curve.auroc)}
    traces, layout = _side_by_side(curves or slices.curves)
    lacking = [(f"{name} has one class", go.Scatter(x=[None], mode="none")) for name in slices.curves.keys() - curves]
    return _Plot([*traces, *sorted(lacking, key=lambda pair: pair[0])], layout)


@_plot_of.register
def _consistency(result: Consistency) -> _Plot:
    scenarios = result.to_frame().dropna(subset="std").round(9).astype({"scenario": str})
    places = scenarios.groupby(["mean", "std"])["scenario"].agg(["size", "first"]).reset_index()
    counts, names = places["size"].to_numpy(), map(escape.plotly, places["first"])
    trace = go.Scatter(
        x=places["mean"],
        y=places["std"],
        text=[
            name + f" and {count - 1:,} more" * (count > 1) for name, count in zip(names, counts.tolist(), strict=True)
        ],
        mode="markers",
        marker={"size": 8 + 16 * np.sqrt((counts - 1) / max(counts.max(initial=0), 8)), "opacity": 0.7},
    )
    axes = _axes("Scenario's mean. A larger dot is more scenarios.", "Deviation between its trials", {}, {})
    guide = style.guide((0, 1), (result.flaky_threshold,) * 2, "Flaky above", xref="paper")
    return _Plot([("", trace)], axes | {"shapes": [guide]})


@_plot_of.register
def _pass_rates(passes: PassRates) -> _Plot:
    if not len(passes.pass_hat_k):
        raise InputError(f"There are no pass rates to draw: {passes.limit}.")
    k, rates = np.arange(len(passes.pass_hat_k)) + 1, {"All pass": passes.pass_hat_k, "Any passes": passes.pass_at_k}
    traces = [(word, go.Scatter(x=k, y=own, mode="lines+markers")) for word, own in rates.items()]
    return _Plot(traces, _axes("k, the number of trials", "Chance", {"dtick": max(1, len(k) // 10)}))


@_plot_of.register
def _by_radius(result: HammingRetrieval) -> _Plot:
    radii = np.flatnonzero(~np.isnan(result.precision + result.recall))
    trace = _curve(result.recall[radii], result.precision[radii], radii, "Radius")
    return _Plot([("", trace)], _axes("Recall", "Precision"))


@_plot_of.register
def _neighbours(result: Neighbours) -> _Plot:
    trace = go.Scatter(x=np.arange(result.bits + 1), y=result.n_with_neighbour / len(result.nearest), mode="lines")
    return _Plot([("", trace)], _axes("Radius", "Share with a neighbour", {}))


@_plot_of.register
def _top(top: TopK) -> _Plot:
    ndcgs = np.sort(top.ndcgs[~np.isnan(top.ndcgs)])[::-1]
    ranks = np.arange(len(ndcgs)) + 1
    axes = _axes("Share of the queries, the best first", f"nDCG@{top.k}", y_axis={"range": [-0.02, 1.02]})
    return _Plot([("", _curve(ranks / len(ndcgs), ndcgs, ranks, "Place"))], axes)
