"""Charts that leave the tool. `paper` lays one out for print, and `data` writes its numbers."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from evaldial_app.core.blocks import Figure
from evaldial_app.core.dial.board import Board, Chart, Position, at


class Picture(NamedTuple):
    """A chart as it stands at one position of its dial.

    Attributes:
        figure: Plotly's JSON.
        marks: the board's, each with its place at that position and the `label` of its thumb there.
        keys: the legend that the board's charts share.
        height: that of a chart on the page, if it is not the usual one.
    """

    title: str
    figure: Mapping[str, Any]
    caption: str
    marks: Sequence[Mapping[str, Any]] = ()
    keys: Sequence[Mapping[str, Any]] = ()
    height: int | None = None


def picture_of(figure: Figure, scope: str) -> Picture:
    """A section's chart, under its title. `scope` says which rows it is about, if not all."""
    height = figure.height if figure.height > Figure._field_defaults["height"] else None
    caption = f"{figure.title}. {scope}" if scope else figure.title
    return Picture(figure.title, Chart.of(figure.title, figure.make()).figure, caption, height=height)


def pictures_of(board: Board, position: Position, scope: str) -> list[Picture]:
    """The board's charts, under the sentence that it shows at `position`."""
    data, stops, caption = board.data, board.stops_at(position), f"{board.sentences_at(position)[0]} {scope}"
    labels = [f"{thumb['label']} {data['labels'][stop]}" for thumb, stop in zip(data["thumbs"], stops, strict=True)]

    def placed(mark: Mapping[str, Any]) -> dict[str, Any]:
        thumb = mark["thumb"]
        return {key: at(column, stops[thumb]) for key, column in mark.items()} | {"label": labels[thumb]}

    return [
        Picture(chart["description"], chart["figure"], caption, list(map(placed, chart["marks"])), data["legend"])
        for chart in data["charts"]
    ]
