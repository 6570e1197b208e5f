"""The look that all figures share."""

from collections.abc import Mapping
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
_GRID = "rgba(128, 134, 145, 0.18)"

KEY = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False, "itemdoubleclick": False}
"""A chart's own legend. It hides nothing when clicked, since the dial's marks would stay."""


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


def figure(traces: list[Any], **layout: Any) -> go.Figure:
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
    return go.Figure(traces, plain | layout)


def data(constants: Mapping[str, Any], **columns: str | int) -> dict[str, Any]:
    """A trace's `meta`, which says what its chart's CSV file gets from it. A trace without one only decorates.

    Each column is an attribute of the trace, such as "x", or a place in the rows of its `customdata`. Text
    there is escaped, as all text in a figure is.
    """
    escaped = {name: escape.plotly(value) if isinstance(value, str) else value for name, value in constants.items()}
    return {"constants": escaped, "columns": columns}


def guide(x: tuple[float, float], y: tuple[float, float], label: str = "", **settings: Any) -> dict[str, Any]:
    """A dotted line to read the data against."""
    shape = {"type": "line", "x0": x[0], "x1": x[1], "y0": y[0], "y1": y[1], "layer": "below"}
    text = {"text": label, "textposition": "start", "yanchor": "bottom", "font": {"size": 11}, "padding": 4}
    return shape | {"line": {"color": NEUTRAL, "width": 1.25, "dash": "dot"}, "label": text, **settings}


def clipped(name: str, most: int = 32) -> str:
    """A name that is short enough for an axis. Names often differ only at their ends, so the middle goes."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


ROOM_FOR_A_PIN = 0.2
"""The share of a chart's width that a label takes."""


def pin(x: float, y: float, label: str, height: int) -> dict[str, Any]:
    """A label above its point, and to its left, away from a rising curve, where there is room."""
    anchor, shift = ("left", 6) if x < ROOM_FOR_A_PIN else ("right", -6)
    arrow = {"ax": shift, "ay": -height, "arrowhead": 0, "arrowwidth": 1, "arrowcolor": NEUTRAL}
    return {"x": x, "y": y, "text": label, "xanchor": anchor, "font": {"size": 11}, **arrow}
