"""The board of codes without labels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from evaldial_app.core import escape, style
from evaldial_app.core.cache import cached
from evaldial_app.core.dial.board import Band, Board, Chart, Point, legend, off_the_stops
from evaldial_app.views.retrieval.dial import detents
from evaldial_app.views.retrieval.neighbours.near import NearSet, headline, radius_of, stops
from evaldial_app.views.retrieval.options import RetrievalOptions
from evaldial_app.views.retrieval.sets import Sets
from evaldial_app.views.retrieval.terms import TERMS


def board(sets: Sets[NearSet], options: RetrievalOptions) -> tuple[Board, float]:
    focus = sets.focus(options.code_set)
    return _board(sets, focus, off_the_stops(radius := radius_of(focus, options), stops(focus))), radius


@cached
def _board(sets: Sets[NearSet], focus: NearSet, typed: tuple[int, ...]) -> Board:
    radii = sorted({*stops(focus), *typed})
    alike = [near for near in sets.sets if near.bits == focus.bits]  # At another length, a radius means something else.
    shares = {near: near.result.n_with_neighbour[radii] / near.n_queries for near in alike}
    dots = [Point(radii, shares[near].tolist(), style.colour(near.place), near is focus) for near in alike]
    charts: list[tuple[Chart, Sequence[Point | Band]]] = [
        (Chart.of("The share with a neighbour, by radius", _shares_figure(shares, radii, focus)), dots),
        (Chart.of("Pairs by distance", _pairs_figure(focus, radii[-1])), [Band("x", [at + 0.5 for at in radii], None)]),
    ]
    every = [headline(sets, focus, radius) for radius in radii]
    keys = legend(alike, focus)
    return Board.of(TERMS["radius"], radii, detents(radii), every, charts, keys, least=0, most=focus.bits, whole=True)


def _shares_figure(shares: dict[NearSet, Any], radii: list[int], focus: NearSet) -> go.Figure:
    lines = [
        go.Scatter(
            x=radii,
            y=own,
            name=escape.plotly(near.name),
            mode="lines",
            line=style.line(near.place, focus=near is focus),
            hovertemplate="%{y:.1%} within radius %{x}",
            meta=style.data({"codes": near.name}, radius="x", share="y"),
        )
        for near, own in shares.items()
    ]
    share_axis = style.axis(f"{focus.items.capitalize()} with a neighbour", range=[-0.02, 1.02], tickformat=".0%")
    return style.figure(lines, xaxis=style.axis("Radius"), yaxis=share_axis)


def _pairs_figure(near: NearSet, end: int) -> go.Figure:
    bars = go.Bar(
        x=list(range(end + 1)),
        meta=style.data({"codes": near.name}, distance="x", pairs="y"),
        y=near.result.pair_counts[: end + 1].astype(float),
        marker={"color": style.colour(near.place), "line": {"width": 0}},
        hovertemplate="%{y:,} pairs at distance %{x}<extra></extra>",
    )
    distance_axis = style.axis("Hamming distance", range=[-0.5, end + 0.5], showgrid=False)
    return style.figure([bars], xaxis=distance_axis, yaxis=style.axis("Pairs", type="log", dtick=1))
