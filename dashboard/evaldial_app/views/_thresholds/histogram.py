"""A tally's rows in bins, for the chart beside a dial."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from evaldial import Tally
from evaldial_app.core import style

_BINS = 40


class Histogram(NamedTuple):
    """The counts of right and wrong rows, or of positive and negative ones, in each bin of a tally.

    Bin i runs from `edges[i]` to `edges[i + 1]`, and is drawn from i to i + 1 whatever its width.
    """

    edges: NDArray[np.float64]
    right: NDArray[np.int64]
    wrong: NDArray[np.int64]
    even: bool

    @property
    def labels(self) -> list[str]:
        return [np.format_float_positional(edge, trim="-") for edge in self.edges]

    def axis(self, title: str, ticks: Sequence[int] = ()) -> dict[str, Any]:
        """The axis of the bins, labelled at the edges with the numbers `ticks`, or else at a few even steps."""
        labels = self.labels
        ticks = ticks or range(0, len(labels), -(-len(self.right) // 5))
        return style.axis(
            title if self.even else f"{title}, in finer bins where rows crowd",
            range=[0, len(self.right)],
            tickvals=list(ticks),
            ticktext=[labels[tick] for tick in ticks],
            showgrid=False,
        )

    def bars(self, name: str, counts: NDArray[np.int64], colour: str, **settings: Any) -> go.Bar:
        bars = {"x": np.arange(len(counts)) + 0.5, "y": counts, "marker": {"color": colour, "line": {"width": 0}}}
        return go.Bar(
            **bars,
            name=name,
            customdata=list(pairwise(self.labels)),
            hovertemplate="%{customdata[0]} to %{customdata[1]}<br>%{y:,} rows",
            meta=style.data({"kind": name.lower()}, low=0, high=1, rows="y"),
            **settings,
        )

    def position(self, thresholds: list[float]) -> list[float]:
        return np.interp(thresholds, self.edges, np.arange(len(self.edges))).tolist()


def even_edges(tally: Tally, *, is_probability: bool) -> NDArray[np.float64]:
    confidence = tally.confidence
    low, high = map(float, confidence[[0, -1]]) if len(confidence) else (0.0, 1.0)
    if is_probability:
        return np.arange(0, _BINS + 1) / _BINS if low < 0.5 else np.arange(25, 51) / 50
    span = high - low or 1.0
    power = int(np.floor(np.log10(span / _BINS)))
    step = next(digit * 10.0**power for digit in (1, 2, 5, 10) if digit * 10.0**power * _BINS >= span)
    return np.unique((np.arange(np.floor(low / step), np.floor(high / step) + 2) * step).round(-power))


def counted(tally: Tally, edges: NDArray[np.float64], *, even: bool = False) -> Histogram:
    cuts = np.append(0, tally.cut(edges[1:-1]))
    rows, wrong = -np.diff(tally.rows_from[cuts], append=0), -np.diff(tally.errors_from[cuts], append=0)
    return Histogram(edges, rows - wrong, wrong, even)
