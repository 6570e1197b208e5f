"""The charts of the floats' forms: quality against bytes, and against candidates."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from evaldial_app.core import style
from evaldial_app.views.retrieval.floats.forms import Forms, Kind


class Look(NamedTuple):
    label: str
    help: str
    colour: str


KINDS: dict[Kind, Look] = {
    "float": Look("Float", "An exact search of the floats.", style.NEUTRAL),
    "int8": Look("Int8", "The float query against documents of a byte a dimension.", style.colour(1)),
    "binary": Look("Binary", "The signs, by Hamming distance.", style.colour(0)),
    "rescored": Look("Rescored", "The nearest codes, ranked again by their floats.", style.colour(2)),
    "rescored_by_signs": Look(
        "Rescored by signs",
        "The nearest codes, ranked again by the float query against their signs. No floats are stored.",
        style.colour(3),
    ),
}
RESCORED: tuple[Kind, ...] = ("rescored", "rescored_by_signs")
_FIXED: tuple[Kind, ...] = ("float", "int8", "binary")


def by_bytes(forms: Forms, label: str) -> go.Figure:
    """A line for each form that does not follow the dial, with a point for each number of dimensions."""
    sizes, whole, traces = list(forms.by_dimensions), forms.quality(forms.floats), []
    for kind in _FIXED:
        own = [forms.at(forms.stops[0], size)[kind] for size in sizes]
        changes = [forms.against_floats(form.top) for form in own]
        reach = [
            0 if form.top is forms.floats else move.high - move.difference
            for form, move in zip(own, changes, strict=True)
        ]
        traces.append(
            go.Scatter(
                x=[form.bytes for form in own],
                y=[change.first for change in changes],
                error_y={"array": np.nan_to_num(reach), "thickness": 1, "width": 3},
                text=[f"{size:,}d" for size in sizes],
                textposition="bottom right",
                textfont={"size": 10},
                name=KINDS[kind].label,
                mode="lines+markers+text",
                line={"color": KINDS[kind].colour, "width": 1.5},
                cliponaxis=False,
                hovertemplate=f"%{{text}}, %{{x:,}} bytes<br>{label} %{{y:.4f}}",
                customdata=list(zip(sizes, reach, strict=True)),
                meta=style.data({"form": KINDS[kind].label}, dimensions=0, bytes="x", **{label: "y"}, plus_minus=1),
            )
        )
    every = [form for size in sizes for stop in forms.stops for form in forms.at(stop, size).values()]
    qualities = [forms.quality(form.top) for form in every]
    low, high = min(form.bytes for form in every) / 1.4, max(form.bytes for form in every) * 1.8
    ticks = sorted({form.bytes for form in every})
    # The dial's points are no traces, so an unseen one makes the axis hold them.
    traces.append(go.Scatter(x=ticks[:1] * 2, y=[min(qualities), max(qualities)], opacity=0, hoverinfo="skip"))
    return style.figure(
        traces,
        xaxis=style.axis("Bytes a vector that are searched", type="log", range=np.log10([low, high]), tickvals=ticks),
        yaxis=style.axis(label),
        shapes=[style.guide((0, 1), (whole, whole), xref="paper")],
    )


def by_candidates(forms: Forms, label: str) -> go.Figure:
    """Both ways to rescore at the full dimensions, each in the band of its paired interval."""
    stops, full, traces = list(forms.stops), forms.shown.bits, []
    whole = forms.quality(forms.floats)
    for kind in RESCORED:
        changes, colour = [forms.against_floats(forms.at(stop, full)[kind].top) for stop in stops], KINDS[kind].colour
        ends = [change.low for change in changes] + [change.high for change in changes[::-1]]
        band = {"fill": "toself", "fillcolor": style.faint(colour, 0.15), "mode": "none", "hoverinfo": "skip"}
        traces.append(go.Scatter(x=stops + stops[::-1], y=np.clip(whole + np.array(ends), 0, 1), **band))
        traces.append(
            go.Scatter(
                x=stops,
                y=[change.first for change in changes],
                name=KINDS[kind].label,
                mode="lines",
                line={"color": colour, "width": 2},
                hovertemplate=f"%{{x:,}} candidates<br>{label} %{{y:.4f}}",
                customdata=[(change.low, change.high) for change in changes],
                meta=style.data(
                    {"form": KINDS[kind].label}, candidates="x", **{label: "y"}, change_low=0, change_high=1
                ),
            )
        )
    dashes: dict[Kind, str] = {"float": "dash", "binary": "dot"}
    levels = {kind: forms.quality(forms.at(stops[0], full)[kind].top) for kind in dashes}
    return style.figure(
        traces,
        xaxis=style.axis(f"Candidates, at {full:,} dimensions", type="log", dtick=1),
        yaxis=style.axis(label),
        shapes=[
            style.guide((0, 1), (level, level), KINDS[kind].label, dash=dashes[kind], xref="paper")
            for kind, level in levels.items()
        ],
    )
