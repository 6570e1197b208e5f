"""The confusion matrix, and the rows behind each of its cells."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evaldial import FlaggingPoint
from evaldial.decisions import rows_between
from evaldial.phrases import counted
from evaldial_app.core.blocks import Block, Changes, Control, Text
from evaldial_app.core.dial.board import Matrix
from evaldial_app.inputs.scores import Scorer, Scorers
from evaldial_app.views._thresholds import rows
from evaldial_app.views._thresholds.options import shown_models
from evaldial_app.views.flagging.options import Cell, FlaggingOptions
from evaldial_app.views.flagging.stops import thumbs
from evaldial_app.views.flagging.terms import TERMS

TITLE = "Rows"

_FLAGGED, _REVIEWED, _PASSED = _COLUMNS = ("Flagged", "Review", "Passed")


class _Place(NamedTuple):
    title: str
    is_positive: bool
    column: str


_PLACES: dict[Cell, _Place] = {
    "true-positives": _Place("Positives that are flagged", True, _FLAGGED),
    "reviewed-positives": _Place("Positives that go to review", True, _REVIEWED),
    "false-negatives": _Place("Misses: positives that pass", True, _PASSED),
    "false-positives": _Place("False alarms: negatives that are flagged", False, _FLAGGED),
    "reviewed-negatives": _Place("Negatives that go to review", False, _REVIEWED),
    "true-negatives": _Place("Negatives that pass", False, _PASSED),
}


def matrix(points: Sequence[FlaggingPoint], options: FlaggingOptions) -> Matrix:
    """The matrix of a dial that stops at `points`."""
    places, n_positive = _places(options).values(), points[0].n_positive
    return Matrix(
        ("Positive", "Negative"),
        list(dict.fromkeys(place.column for place in places)),
        (n_positive, points[0].n - n_positive),
        ([point.true_positives for point in points], [point.false_positives for point in points]),
        [place.title for place in places],
    )


def open_clicked(dataset: Scorers, options: FlaggingOptions, number: float) -> tuple[Changes, str]:
    return {"cell": list(_places(options))[int(number)]}, TITLE


def section(dataset: Scorers, options: FlaggingOptions) -> Iterator[Block]:
    usual: Cell = "false-positives"
    place = _PLACES[options.cell or usual]
    titles = {cell: other.title for cell, other in _PLACES.items() if cell in _places(options) or other is place}
    yield Control("cell", usual, titles, width=400)
    for model in shown_models(dataset, options):
        places, size = _rows_in(model, place, thumbs(model, options))
        listed = (
            f"The {len(places):,} riskiest are listed."
            if size > len(places)
            else "The riskiest come first." * (size > 1)
        )
        yield Text(f"{place.title}: {counted(size, 'row')} of {model.name}. {listed}".rstrip())
        positive = np.full(len(places), "yes" if place.is_positive else "no")
        yield from rows.listing(model, "rows", rows.rows_table(place.title, model, places, TERMS, is_positive=positive))


def _places(options: FlaggingOptions) -> dict[Cell, _Place]:
    return {cell: place for cell, place in _PLACES.items() if options.band or place.column != _REVIEWED}


def _rows_in(model: Scorer, place: _Place, thresholds: Sequence[float]) -> tuple[NDArray[np.int64], int]:
    """The positions of the cell's riskiest rows, and how many rows it has in all."""
    edges = [math.inf, model.turned(thresholds[0]), model.turned(thresholds[-1]), -math.inf]
    high, low = edges[(column := _COLUMNS.index(place.column)) : column + 2]
    other_class = model.rows.outcome != place.is_positive
    places = rows_between(model.rows.risk, low, high, rows.MOST_ROWS, abstained=other_class)
    fewer, more = (
        point.true_positives if place.is_positive else point.false_positives
        for point in model.curve.operating_points(map(model.turned, (high, low)))
    )
    return places, more - fewer
