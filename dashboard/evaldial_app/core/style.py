"""The look that all figures share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from evaldial_app.core import escape

# From Okabe and Ito's and Paul Tol's colour-blind safe sets: those that show on white and on black.
COLOURS = ("#0F7FC4", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#999933", "#AA4499")
_DASHES = ("solid", "dash", "dot", "dashdot")

NEUTRAL = "#8A94A0"
ALARM = "#D55E00"
ON_THESE_ROWS, CERTIFIED = "On these rows", "Certified"
_GRID = "rgba(128, 134, 145, 0.18)"

KEY = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "maxheight": 0.25}
KEY |= {"itemclick": False, "itemdoubleclick": False}
"""A chart's own legend, which scrolls if it is long. A click hides nothing, since the dial's marks would stay."""


def colour(place: int) -> str:
    return COLOURS[place % len(COLOURS)]


def dash(place: int) -> str:
    """The dash of a model's line, which tells it apart once the palette's colours are used up."""
    return _DASHES[place // len(COLOURS) % len(_DASHES)]


def line(place: int, *, focus: bool) -> dict[str, Any]:
    return {"color": colour(place), "dash": dash(place), "width": 2.75 if focus else 1.4}


def faint(hex_colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red}, {green}, {blue}, {opacity})"


def axis(title: str, **settings: Any) -> dict[str, Any]:
    plain = {"gridcolor": _GRID, "zeroline": False, "ticklabelstandoff": 4, "automargin": True, "fixedrange": True}
    return {"title": {"text": title, "standoff": 8, "font": {"size": 13}}, **plain, **settings}


def rows_axis(counts: NDArray[np.int64], ticks: int, **settings: Any) -> dict[str, Any]:
    """An axis for counts of rows, with at most `ticks` ticks, and none between two whole numbers."""
    return axis("Rows", nticks=min(ticks, int(counts.max()) + 1), tickformat="~s", **settings)


def coverage_axis() -> dict[str, Any]:
    return axis("Coverage: the share of cases answered", range=[0, 1], tickformat=".0%")


def figure(traces: list[Any], pins: Sequence[go.Scatter] = (), **layout: Any) -> go.Figure:
    """A figure in the shared look. It has no template, since importing Streamlit sets one of placeholder colours."""
    plain = {
        "template": {},
        "paper_bgcolor": "rgba(0, 0, 0, 0)",
        "plot_bgcolor": "rgba(0, 0, 0, 0)",
        "margin": {"l": 8, "r": 16, "t": 8, "b": 8},
        "showlegend": False,
        "hovermode": "closest",
        "hoverlabel": {"namelength": -1},
        "dragmode": False,
        "font": {"size": 12},
    }
    made = go.Figure([*traces, *pins], plain | layout)
    if not made.layout.showlegend and (pins or any(shape.showlegend for shape in made.layout.shapes)):
        # The curves are named elsewhere or need no name, so their legend stays hidden and the rest get a second.
        for mark in (*made.data[len(traces) :], *made.layout.shapes):
            mark.legend = "legend2"
        made.update_layout(showlegend=True, legend={"visible": False}, legend2=KEY)
    return made


def data(constants: Mapping[str, Any], **columns: str | int) -> dict[str, Any]:
    """A trace's `meta`, which says what its chart's CSV file gets from it. A trace without one only decorates.

    Each column is an attribute of the trace, such as "x", or a place in the rows of its `customdata`. Text
    there is escaped, as all text in a figure is.
    """
    escaped = {name: escape.plotly(value) if isinstance(value, str) else value for name, value in constants.items()}
    return {"constants": escaped, "columns": columns}


def guide(
    x: tuple[float, float], y: tuple[float, float], label: str = "", dash: str = "dot", **settings: Any
) -> dict[str, Any]:
    """A line to read the data against. Its `label` stands in the legend."""
    shape = {"type": "line", "x0": x[0], "x1": x[1], "y0": y[0], "y1": y[1], "layer": "between"}
    key = {"name": label, "showlegend": True} if label else {}
    return shape | {"line": {"color": NEUTRAL, "width": 1.25, "dash": dash}, **key, **settings}


def clipped(name: str, most: int = 32) -> str:
    """A name that is short enough for an axis. Names often differ only at their ends, so the middle goes."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def pin(x: float, y: float, label: str) -> go.Scatter:
    """An outline around a point. It is named in the legend, where no curve can cross the name."""
    symbol, size = ("square-open", 13) if label == ON_THESE_ROWS else ("diamond-open", 19)
    marker = {"symbol": symbol, "size": size, "color": NEUTRAL, "line": {"width": 2}}
    return go.Scatter(x=[x], y=[y], name=label, mode="markers", marker=marker, cliponaxis=False, hoverinfo="skip")
