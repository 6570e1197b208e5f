"""The PR curve by radius, the distances of the pairs, and the charts of the retrieval tabs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from evaldial.retrieval import RadiusPoint, RankCurve, UserCosts
from evaldial_app.core import escape, style
from evaldial_app.views.retrieval.search import SearchedSet
from evaldial_app.views.retrieval.sets import ShownSet

_SHARE: dict[str, Any] = {"range": [-0.02, 1.02], "tickformat": ".0%"}


def precision_recall(curves: Mapping[SearchedSet, Sequence[RadiusPoint]], focus: SearchedSet) -> go.Figure:
    traces = [
        _curve(
            [point.recall for point in curves[searched]],
            [point.precision for point in curves[searched]],
            curves[searched],
            {"codes": searched.name},
            name=escape.plotly(searched.name),
            mode="lines+markers" if searched is focus and len(curves[searched]) <= 129 else "lines",
            line=style.line(searched.place, focus=searched is focus),
        )
        for searched in sorted(curves, key=lambda searched: searched is focus)
    ]
    return style.figure(
        traces,
        xaxis=style.axis("Recall: the share of relevant pairs found", range=[0, 1], tickformat=".0%"),
        yaxis=style.axis("Precision", **_SHARE),
    )


def averages(searched: SearchedSet, points: Sequence[RadiusPoint]) -> go.Figure:
    """One set's PR curve under each way to average over its queries."""
    kinds = {
        "Pooled": ("recall", "precision", "solid"),
        "Per query, no result as 0": ("macro_recall", "macro_precision", "dot"),
        "Per query that has a result": ("macro_recall", "macro_precision_nonempty", "dash"),
    }
    traces = [
        _curve(
            [getattr(point, x) for point in points],
            [getattr(point, y) for point in points],
            points,
            {"codes": searched.name, "average": name},
            name=name,
            mode="lines",
            line={"color": style.colour(searched.place), "dash": dash},
        )
        for name, (x, y, dash) in kinds.items()
    ]
    across, up = style.axis("Recall", range=[0, 1], tickformat=".0%"), style.axis("Precision", **_SHARE)
    return style.figure(traces, showlegend=True, legend=style.KEY, xaxis=across, yaxis=up)


def distances(searched: SearchedSet, stops: Sequence[int]) -> go.Figure:
    """Relevant and irrelevant pairs by distance, each as shares of their total, since relevant ones can be rare."""
    shown = np.arange(stops[0], stops[-1] + 1)
    traces = [
        go.Scatter(
            x=shown,
            y=counts[shown] / max(int(counts.sum()), 1),
            customdata=counts[shown].astype(float),
            name=name,
            mode="lines",
            line={"color": colour, "width": 1.5, "shape": "hvh"},
            fill="tozeroy",
            fillcolor=style.faint(colour, 0.35),
            hovertemplate="%{customdata:,} pairs at distance %{x}",
            meta=style.data(
                {"codes": searched.name, "kind": name.lower()}, distance="x", pairs="customdata", share="y"
            ),
        )
        for name, counts, colour in (
            ("Relevant", searched.result.relevant_counts, style.colour(searched.place)),
            ("Irrelevant", searched.result.irrelevant_counts, style.NEUTRAL),
        )
    ]
    return style.figure(
        traces,
        showlegend=True,
        legend=style.KEY,
        xaxis=style.axis("Hamming distance", range=[stops[0] - 0.5, stops[-1] + 0.5], showgrid=False),
        yaxis=style.axis("Share of each kind of pair", tickformat=".1~%", rangemode="tozero"),
    )


def by_rank(curves: Mapping[SearchedSet, RankCurve], focus: SearchedSet) -> go.Figure:
    traces = []
    for searched, curve in curves.items():
        for name, shares, axis in (("Precision", curve.precision, "y"), ("Recall", curve.recall, "y2")):
            hover = f"{name} %{{y:.1%}} at rank %{{x:,}}"
            columns = style.data({"codes": searched.name, "figure": name.lower()}, rank="x", value="y")
            line = _line(searched, focus, curve.rank, shares, hover, meta=columns)
            traces.append(line.update(yaxis=axis, showlegend=axis == "y"))
    return style.figure(
        traces,
        showlegend=len(curves) > 1,
        legend=style.KEY,
        xaxis=style.axis("Results read", type="log", dtick=1, anchor="y2"),
        yaxis=style.axis("Precision", domain=[0.54, 1], **_SHARE),
        yaxis2=style.axis("Recall", domain=[0, 0.46], **_SHARE),
    )


def user_costs(curves: Mapping[SearchedSet, UserCosts], focus: SearchedSet) -> go.Figure:
    hover = "Relevant document %{x:,} is at rank %{y:,.1f}<br>over the %{customdata:,} queries that have so many"
    return style.figure(
        [
            _line(searched, focus, curve.k, curve.cost, hover, customdata=curve.n_queries).update(
                meta=style.data({"codes": searched.name}, wanted="x", results_to_read="y", queries="customdata")
            )
            for searched, curve in curves.items()
        ],
        showlegend=len(curves) > 1,
        legend=style.KEY,
        xaxis=style.axis("Relevant documents wanted", type="log", dtick=1),
        yaxis=style.axis("Results to read", type="log", dtick=1),
    )


def balance(searched: ShownSet, shares: NDArray[np.float64]) -> go.Figure:
    bars = go.Bar(
        x=np.arange(len(shares)),
        y=shares - 0.5,
        meta=style.data({"codes": searched.name}, bit="x", share="customdata"),
        base=0.5,
        customdata=shares,
        marker={"color": style.colour(searched.place), "line": {"width": 0}},
        hovertemplate="Bit %{x} is set in %{customdata:.1%}<extra></extra>",
    )
    return style.figure(
        [bars],
        xaxis=style.axis("Bit", showgrid=False),
        yaxis=style.axis("Documents that have it set", **_SHARE),
        shapes=[style.guide((-0.5, len(shares) - 0.5), (0.5, 0.5))],
    )


def _curve(
    x: list[float], y: list[float], points: Sequence[RadiusPoint], whose: Mapping[str, str], **look: Any
) -> go.Scatter:
    return go.Scatter(
        x=np.array(x),
        y=np.array(y),
        customdata=np.array([point.radius for point in points]),
        marker={"size": 5},
        cliponaxis=False,
        hovertemplate="Radius %{customdata}<br>Recall %{x:.1%}<br>Precision %{y:.1%}",
        meta=style.data(whose, radius="customdata", recall="x", precision="y"),
        **look,
    )


def _line(searched: SearchedSet, focus: SearchedSet, x: Any, y: Any, hover: str, **settings: Any) -> go.Scatter:
    line = style.line(searched.place, focus=searched is focus)
    mode = "lines" if len(x) > 3 else "lines+markers"
    return go.Scatter(
        x=x, y=y, name=escape.plotly(searched.name), hovertemplate=hover, line=line, mode=mode, **settings
    )
