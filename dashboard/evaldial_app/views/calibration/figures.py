"""The charts of calibration: reliability diagrams, and claimed against delivered precision as coverage grows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from evaldial import OperatingPoint, Reliability
from evaldial_app.core import escape, style
from evaldial_app.inputs.predictions import Model

_BIN = {"stated": "x", "observed": "y"}
_AXES = {"positive-class": ("Probability", "Came true"), "top-label": ("Confidence", "Accuracy")}


def reliability(tables: Mapping[Model, Reliability], focus: Model, kind: str) -> go.Figure:
    """The reliability diagram of every model. The focus model's bins also show intervals, gaps and, below, counts."""
    traces = _gaps_and_counts(tables[focus], focus)
    for model in sorted(tables, key=lambda model: model is focus):
        bins = tables[model].to_frame().query("count > 0")
        interval = {
            "array": bins.accuracy_high - bins.accuracy,
            "arrayminus": bins.accuracy - bins.accuracy_low,
            "thickness": 1.25,
            "width": 3 if len(bins) <= 30 else 0,
        }
        trace = go.Scatter(
            x=bins.mean_confidence,
            y=bins.accuracy,
            error_y=interval if model is focus else None,
            customdata=bins[["count", "accuracy_low", "accuracy_high", "low", "high"]],
            name=escape.plotly(model.name),
            mode="lines+markers",
            line=style.line(model.place, focus=model is focus),
            marker={"size": 7 if model is focus else 4},
            cliponaxis=False,
            hovertemplate="Stated %{x:.1%}<br>Observed %{y:.1%} (%{customdata[1]:.1%} to %{customdata[2]:.1%})"
            "<br>%{customdata[0]:,} rows",
            meta=style.data({"model": model.name}, low=3, high=4, rows=0, **_BIN, observed_low=1, observed_high=2),
        )
        traces.append(trace)
    stated, observed = _AXES[kind]
    return style.figure(
        traces,
        xaxis=style.axis(f"{stated} ({kind})", range=[0, 1], anchor="y2"),
        yaxis=style.axis(f"{observed} (95% interval)", range=[-0.02, 1.02], domain=[0.22, 1], tickformat=".0%"),
        yaxis2=style.rows_axis(tables[focus].count, 3, domain=[0, 0.15]),
        shapes=[style.guide((0, 1), (0, 1))],
    )


def before_and_after(before: Reliability, after: Reliability, model: Model, kind: str) -> go.Figure:
    looks = {"As stated": (before, style.NEUTRAL), "Recalibrated, held out": (after, style.colour(model.place))}
    traces = []
    for name, (table, colour) in looks.items():
        bins = table.to_frame().query("count > 0")
        trace = go.Scatter(
            x=bins.mean_confidence,
            y=bins.accuracy,
            customdata=bins["count"],
            name=name,
            mode="lines+markers",
            line={"color": colour},
            marker={"size": 4 + 14 * np.sqrt(bins["count"] / table.n), "opacity": 1},
            cliponaxis=False,
            hovertemplate="Stated %{x:.1%}<br>Observed %{y:.1%}<br>%{customdata:,} rows",
            meta=style.data({"model": model.name, "kind": name}, rows="customdata", **_BIN),
        )
        traces.append(trace)
    stated, observed = _AXES[kind]
    return style.figure(
        traces,
        showlegend=True,
        legend=style.KEY,
        xaxis=style.axis(f"{stated}. A larger dot has more rows.", range=[0, 1]),
        yaxis=style.axis(observed, range=[-0.02, 1.02], tickformat=".0%"),
        shapes=[style.guide((0, 1), (0, 1))],
    )


def claimed_and_delivered(model: Model, points: Sequence[OperatingPoint], claims: Sequence[float]) -> go.Figure:
    coverage = np.array([point.coverage for point in points if point.n_acted])
    precision = np.array([point.precision for point in points if point.n_acted])
    common = {"x": coverage, "mode": "lines", "cliponaxis": False, "hovertemplate": "%{y:.1%} at %{x:.1%} coverage"}
    claimed = go.Scatter(y=np.array(claims[: len(coverage)]), name="Claimed", line={"color": style.NEUTRAL}, **common)
    delivered = go.Scatter(
        y=precision,
        name="Precision",
        line=style.line(model.place, focus=True),
        customdata=np.column_stack([[point.threshold for point in points if point.n_acted], claimed.y]),
        meta=style.data({"model": model.name}, threshold=0, coverage="x", claimed=1, precision="y"),
        fill="tonexty",
        fillcolor=style.faint(style.ALARM, 0.16),
        **common,
    )
    return style.figure(
        [claimed, delivered],
        showlegend=True,
        legend=style.KEY,
        xaxis=style.coverage_axis(),
        yaxis=style.axis("Among the answered", tickformat=".1~%"),
    )


def _gaps_and_counts(table: Reliability, model: Model) -> list[go.Bar]:
    bins = table.to_frame().query("count > 0")
    gaps = go.Bar(
        x=bins.mean_confidence,
        base=bins.accuracy,
        y=bins.gap,
        width=min(0.03, 0.5 / len(table.count)),
        marker={"color": style.faint(style.ALARM, 0.3), "line": {"width": 0}},
        hoverinfo="skip",
    )
    counts = go.Bar(
        x=(bins.low + bins.high) / 2,
        y=bins["count"],
        width=np.maximum((bins.high - bins.low) * 0.94, 0.004),
        yaxis="y2",
        customdata=bins[["low", "high"]],
        marker={"color": style.faint(style.colour(model.place), 0.55), "line": {"width": 0}},
        hovertemplate="%{customdata[0]:.6~f} to %{customdata[1]:.6~f}<br>%{y:,} rows<extra></extra>",
    )
    return [gaps, counts]
