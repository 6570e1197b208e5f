"""What a view hands to the dial, and the JSON that `dial.js` reads it as."""

from __future__ import annotations

import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol, Self, TypeAlias, TypeVar
from uuid import UUID, uuid4

import plotly.graph_objects as go

from evaldial import Undefined
from evaldial_app.core import style
from evaldial_app.core.blocks import Headline
from evaldial_app.core.formats import percent
from evaldial_app.core.term import Term

BETWEEN = "{between}"

Position: TypeAlias = float | tuple[float, float]
"""Where a dial's thumb stands, or its two."""


class Point(NamedTuple):
    """A dot on a chart, with a place for each stop. It is hidden where that is NaN."""

    x: Sequence[float]
    y: Sequence[float]
    colour: str
    large: bool = True
    thumb: int = 0


class Band(NamedTuple):
    """A shaded range of one axis, with ends for each stop. An end that is None is open."""

    axis: Literal["x", "y"]
    start: Sequence[float] | None
    end: Sequence[float] | None
    thumb: int = 0


class Matrix(NamedTuple):
    """A table of counts whose columns are parted by the thumbs. A click in it is reported as the cell's number.

    Attributes:
        columns: beyond the first thumb; between the two, if there is a second; and the rest.
        totals: each row's count in all.
        beyond: for each row and stop, its count beyond that stop.
        helps: what each cell holds, row by row.
    """

    rows: Sequence[str]
    columns: Sequence[str]
    totals: Sequence[int]
    beyond: Sequence[Sequence[int]]
    helps: Sequence[str]


class SecondThumb(NamedTuple):
    """A thumb that stays `above` the first, or else below it. Marks with `thumb=1` follow it.

    It has a sentence for each stop, in which `BETWEEN` stands for the difference of the two thumbs' `shares`.
    """

    term: Term
    above: bool
    sentences: Sequence[str]
    shares: Sequence[float]


class Key(NamedTuple):
    """An entry of the legend that the charts share."""

    name: str
    colour: str
    dash: str
    focus: bool


@dataclass(frozen=True)
class Chart:
    """A figure as JSON. The browser draws it again only when `revision` changes."""

    description: str
    figure: dict[str, Any]
    revision: str
    clickable: bool

    @classmethod
    def of(cls, description: str, figure: go.Figure, *, clickable: bool = False) -> Self:
        text = figure.to_json()
        return cls(description, json.loads(text), hashlib.sha256(text.encode()).hexdigest()[:16], clickable)


@dataclass(frozen=True)
class Board:
    """The data of a dial. It grows with the stops, never with the rows."""

    data: dict[str, Any]
    revision: UUID = field(default_factory=uuid4)

    @classmethod
    def of(
        cls,
        dial: Term,
        stops: Sequence[float],
        detents: Sequence[float],
        headlines: Sequence[Headline],
        charts: Sequence[tuple[Chart, Sequence[Point | Band]]],
        legend: Sequence[Key],
        *,
        least: float | None = None,
        most: float | None = None,
        whole: bool = False,
        are_shares: bool = False,
        matrix: Matrix | None = None,
        second: SecondThumb | None = None,
    ) -> Self:
        """Lay out a board from ascending `stops`, with a headline for each.

        A drag settles on `detents`, and prefers the first ones. A typed value is brought between `least` and `most`,
        and rounded down if it must be `whole`. Where the stops `are_shares`, a typed 90 is 90%.
        """
        places = {stop: place for place, stop in enumerate(stops)}
        terms = [dial, second.term] if second else [dial]
        return cls(
            {
                "thumbs": [{"label": term.label, "help": term.help} for term in terms],
                "second": second
                and {"above": second.above, "sentences": _column(list(second.sentences)), "shares": second.shares},
                "matrix": matrix and matrix._asdict(),
                "stops": list(stops),
                "typed": {"least": least, "most": most, "whole": whole, "areShares": are_shares},
                "labels": [dial.write(stop) for stop in stops],
                "detents": [places[detent] for detent in detents],
                "verdict": _column([headline.verdict for headline in headlines]),
                "detail": _column([headline.detail for headline in headlines]),
                "warning": _column([headline.warning for headline in headlines]),
                "numbers": [_number(name, headlines) for name in headlines[0].numbers],
                "charts": [vars(chart) | {"marks": [_mark(mark) for mark in marks]} for chart, marks in charts],
                "legend": [key._asdict() for key in legend] if len(legend) > 1 else [],
            }
        )

    def stops_at(self, position: Position) -> list[int]:
        """The place of each thumb among the stops. As in the browser, the second never passes the first."""
        if isinstance(position, tuple):
            values = [position[0], (max if self.data["second"]["above"] else min)(position)]
        else:
            values = [position]
        return list(map(self.data["stops"].index, values))

    def sentences_at(self, position: Position) -> list[str]:
        """The verdict, with any on the second thumb; and then the detail and the warning, which may be empty."""
        first, *others = self.stops_at(position)
        verdict, detail, warning = (at(self.data[name], first) for name in ("verdict", "detail", "warning"))
        for stop in others:
            sentences, shares = self.data["second"]["sentences"], self.data["second"]["shares"]
            verdict += " " + at(sentences, stop).replace(BETWEEN, percent(shares[stop] - shares[first]))
        return [verdict, detail, warning]


def at(column: Any, stop: int) -> Any:
    """A column's value at a stop."""
    return column[stop] if isinstance(column, list) else column


def _number(name: str, headlines: Sequence[Headline]) -> dict[str, Any]:
    term = headlines[0].terms[name]
    values = [headline.numbers[name] for headline in headlines]
    return {
        "name": name,
        "label": term.label,
        "help": term.help,
        "text": _column([term.write(value) for value in values]),
        "note": _column([headline.notes.get(name, "") for headline in headlines]),
        "undefined": _column([isinstance(value, Undefined) for value in values]),
    }


def _mark(mark: Point | Band) -> dict[str, Any]:
    if isinstance(mark, Point):
        return mark._asdict() | {"x": _coordinates(mark.x), "y": _coordinates(mark.y)}
    return mark._asdict() | {"start": _coordinates(mark.start), "end": _coordinates(mark.end)}


def _coordinates(values: Sequence[float] | None) -> Any:
    """A mark's coordinates, rounded to far under a pixel. NaN becomes None, since JSON has none."""
    if values is None:
        return None
    return _column([float(f"{value:.6g}") if math.isfinite(value) else None for value in values])


def _column(values: list[Any]) -> Any:
    """A value for each stop, or just the one where all are the same."""
    return values if len(set(values)) > 1 else values[0]


_Stop = TypeVar("_Stop", bound=float)


class Series(Protocol):
    """A model or a set of codes."""

    @property
    def name(self) -> str: ...

    @property
    def place(self) -> int: ...


def legend(series: Sequence[Series], focus: Series) -> list[Key]:
    """The legend's entries. Among so many that the legend may scroll, the focus comes first."""
    ordered = sorted(series, key=lambda entry: entry is not focus and len(series) > 6)
    return [Key(entry.name, style.colour(entry.place), style.dash(entry.place), entry is focus) for entry in ordered]


def off_the_stops(value: _Stop, stops: tuple[_Stop, ...]) -> tuple[_Stop, ...]:
    """The stop to add for a typed `value`, or none if it is a usual stop, so that those share one cached board."""
    return () if value in stops else (value,)
