"""The charts of risk-coverage: risk and cost against coverage, and the histogram of confidences."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from evaldial import OperatingPoint
from evaldial_app.core import escape, style
from evaldial_app.core.formats import exact, whole_percent
from evaldial_app.inputs.predictions import Model
from evaldial_app.views._thresholds.histogram import Histogram
from evaldial_app.views.selective.targets import Target

_ALONG, _ENDS = {"threshold": "text", "coverage": "x"}, {"risk_low": 0, "risk_high": 1}
_NINES = ("0.9", "0.999", "0.99999", "1")


def risk_coverage(curves: Mapping[Model, Sequence[OperatingPoint]], focus: Model, target: Target) -> go.Figure:
    precision = target.certificate.precision
    acting, level = [point for point in curves[focus] if point.n_acted], target.certificate.level
    ends = 1 - np.array([point.interval(level)[::-1] for point in acting]).reshape(-1, 2)
    traces, highest = [_band([point.coverage for point in acting], ends, focus, level)], 1 - precision
    for model in sorted(curves, key=lambda model: model is focus):
        points = [point for point in curves[model] if point.n_acted]
        highest = max([highest, *(point.risk for point in points)])
        has_few_points = len({point.n_acted for point in points}) <= 30
        trace = go.Scatter(
            x=np.array([point.coverage for point in points]),
            y=np.array([point.risk for point in points]),
            text=[exact(point.threshold) for point in points],
            name=escape.plotly(model.name),
            mode="lines+markers" if has_few_points and model is focus else "lines",
            marker={"size": 5},
            line=style.line(model.place, focus=model is focus),
            cliponaxis=False,
            hovertemplate="Threshold %{text}<br>Coverage %{x:.1%}<br>Risk %{y:.2%}",
            customdata=ends if model is focus else None,
            meta=style.data({"model": model.name}, **_ALONG, risk="y", **(_ENDS if model is focus else {})),
        )
        traces.append(trace)
    top = 1.08 * highest or 0.05
    return style.figure(
        traces,
        xaxis=style.coverage_axis(),
        yaxis=style.axis("Risk: wrong among answered", range=[-top / 50, top], tickformat=".1~%"),
        shapes=[style.guide((0, 1), (1 - precision, 1 - precision), f"{whole_percent(precision)} precision")],
        pins=[
            style.pin(point.coverage, point.risk, label)
            for point, label in ((target.empirical, style.ON_THESE_ROWS), (target.certified, style.CERTIFIED))
            if point
        ],
    )


def costs(
    curves: Mapping[Model, Sequence[OperatingPoint]],
    focus: Model,
    cheapest: OperatingPoint,
    prices: tuple[float, float],
) -> go.Figure:
    traces = [
        go.Scatter(
            x=np.array([point.coverage for point in points]),
            y=np.array([point.cost(*prices) for point in points]),
            text=[exact(point.threshold) for point in points],
            name=escape.plotly(model.name),
            mode="lines",
            line=style.line(model.place, focus=model is focus),
            hovertemplate="Threshold %{text}<br>Coverage %{x:.1%}<br>Cost %{y:.4~g}",
            meta=style.data({"model": model.name}, **_ALONG, cost="y"),
        )
        for model, points in curves.items()
    ]
    return style.figure(
        traces,
        showlegend=len(curves) > 1,
        legend=style.KEY,
        xaxis=style.coverage_axis(),
        yaxis=style.axis("Mean cost of a case", rangemode="tozero"),
        pins=[style.pin(cheapest.coverage, cheapest.cost(*prices), "Cheapest")],
    )


def confidences(histogram: Histogram) -> go.Figure:
    wrong = histogram.bars("Wrong", histogram.wrong, style.ALARM)
    right = histogram.bars("Right", histogram.right, style.faint(style.NEUTRAL, 0.7))
    has_nines = not histogram.even and {*_NINES} <= {*histogram.labels}
    return style.figure(
        [wrong, right],
        barmode="stack",
        bargap=0.08,
        showlegend=True,
        legend=style.KEY,
        xaxis=histogram.axis("Confidence", list(map(histogram.labels.index, _NINES)) if has_nines else ()),
        yaxis=style.rows_axis(histogram.wrong + histogram.right, 7),
    )


def _band(coverage: Sequence[float], ends: NDArray[np.float64], model: Model, level: float) -> go.Scatter:
    """The shaded band of the risk's pointwise intervals."""
    return go.Scatter(
        x=np.array([*coverage, *coverage[::-1]], np.float32),
        y=np.array([*ends[:, 1], *ends[::-1, 0]], np.float32),
        name=f"{whole_percent(level)} interval",
        mode="none",
        fill="toself",
        fillcolor=style.faint(style.colour(model.place), 0.15),
        hoverinfo="skip",
    )
