"""What `evaldial.show` returns."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evaldial.readers import Notice, Plan
from evaldial_app.core import escape
from evaldial_app.core.blocks import plain_json
from evaldial_app.core.dial.board import Board, Position
from evaldial_app.core.view import unwatched
from evaldial_app.shells.findings import banner_of, findings_of
from evaldial_app.shells.notebook.cell import Cell
from evaldial_app.shells.notebook.keywords import fields_of
from evaldial_app.shells.report import output_of
from evaldial_app.shells.report.contents import Report
from evaldial_app.shells.saving import paths_of, save

if TYPE_CHECKING:
    from evaldial_app.shells.notebook.jupyter import Link


class ShownView:
    """A view with its dial. In Jupyter, all that it holds follows the dial in the cell.

    Attributes:
        plan: how the data was read. Pass it as `plan=` to read other data in just that way.
        notices: what was chosen or left out in reading it, and what may mislead.
    """

    def __init__(self, report: Report, plan: Plan, notices: Sequence[Notice]) -> None:
        self.plan, self.notices = plan, tuple(dict.fromkeys([*report.results.notices, *notices]))
        self._report, self._dial = report, report.view.dial
        self._link: Link | None = None
        for section in report.view.sections:  # One that has a dial of its own was asked for by an option.
            if section.work and section.is_printed(report.options):
                section.work.prepare(report.results, report.options, unwatched)
                self._dial = section.work.dial
        self._board()

    @property
    def threshold(self) -> float:
        """Where the dial stands: a confidence, a score, a deviation, a radius or a number of candidates."""
        position = self._board()[1]
        return position[0] if isinstance(position, tuple) else position

    @property
    def review_threshold(self) -> float | None:
        """Where the second thumb of a review band stands. None if there is none."""
        board, position = self._board()
        stops = board.stops_at(position)
        return float(board.data["stops"][stops[1]]) if len(stops) > 1 else None

    @property
    def headline(self) -> str:
        """The sentence above the dial."""
        board, position = self._board()
        return board.sentences_at(position)[0]

    @property
    def results(self) -> list[dict[str, Any]]:
        """The figures of each model, as `results` in the command's JSON has them for the dial's position."""
        view, options = self._report.view, self._report.options
        listed = fields_of(view).get(self._dial.option, self._dial.option)
        if isinstance(points := getattr(options, listed), tuple) and self.threshold not in points:
            options = options.but(**{listed: (self.threshold, *points)})  # The first operating point is the dial's.
        sections = [section for section in view.sections if section.is_printed(options)]
        figures: list[dict[str, Any]] = plain_json(findings_of(view, self._report.results, options, sections).results)
        return figures

    def save(self, path: str | os.PathLike[str], *, figure: int | str | None = None) -> None:
        """Write the view as its dial stands.

        Args:
            path: a name that ends in .html or .md for the whole view, or in .png, .svg or .pdf for one chart.
            figure: that chart's title, or its number from 1. By default, the main one.

        Raises:
            InputError: the file cannot be written, or there is no such chart.
            UnavailableError: a chart needs a browser such as Chrome, and there is none.
        """
        output = output_of(self._report, Path(path), None if figure is None else str(figure))
        save([output], inputs=paths_of(self._report.request.all_items))

    def __repr__(self) -> str:
        cell = self._cell()
        warnings = (f"Warning: {notice}" for notice in self.notices if notice.warning)
        return "\n".join(map(escape.terminal, filter(None, [*cell.banner, *cell.sentences, *warnings])))

    def _repr_html_(self) -> str:
        return self._cell().to_html(has_plotly=True)

    def _ipython_display_(self) -> None:
        if self._link is None or not self._link.was_just_drawn():
            self._linked().display()

    def _display_ahead(self) -> None:
        """Draw it in Jupyter now, and not again if it then turns out to be the value of the cell."""
        self._linked().display(is_ahead=True)

    def _linked(self) -> "Link":
        from evaldial_app.shells.notebook.jupyter import Link

        self._link = self._link or Link(self._cell, self._move, self.__repr__)
        return self._link

    def _board(self) -> tuple[Board, Position]:
        return self._dial.board(self._report.results, self._report.options)

    def _cell(self) -> Cell:
        report = self._report
        return Cell(*self._board(), banner_of(report.view, report.results, report.options), self.notices)

    def _move(self, thumb: int, value: float) -> None:
        option = str(self._dial.second_option if thumb else self._dial.option)
        options = self._report.options.but(**{option: value})
        self._dial.board(self._report.results, options)  # A value that fails leaves the view as it was.
        self._report = replace(self._report, options=options)
