"""What a report holds, in any format. It holds no rows of the data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from evaldial.readers import files_of
from evaldial_app.core.blocks import Figure
from evaldial_app.core.dial.board import Board, Position
from evaldial_app.core.files import Opened
from evaldial_app.core.input import Request
from evaldial_app.core.options import ViewOptions
from evaldial_app.core.table import Table
from evaldial_app.core.view import AnyView, Results
from evaldial_app.shells.findings import Findings, findings_of

MOST_ROWS = 250
_MOST_FILES = 100


@dataclass(frozen=True)
class Report:
    view: AnyView
    request: Request
    results: Results
    options: ViewOptions

    def __post_init__(self) -> None:
        object.__setattr__(self, "options", self.view.dial.started(self.results, self.options))

    @cached_property
    def findings(self) -> Findings:
        """Those of every section that a report may hold, whichever one a page has open, less their private columns."""
        sections = [section for section in self.view.sections if section.in_report]
        sections = [section for section in sections if not section.work or section.is_printed(self.options)]
        findings = findings_of(self.view, self.results, self.options, sections, is_strict=False)
        parts = [
            part._replace(blocks=[own.without(*own.private) if isinstance(own, Table) else own for own in part.blocks])
            for part in findings.parts
        ]
        return replace(findings, parts=parts)

    @property
    def boards(self) -> list[tuple[Board, Position]]:
        """The view's own, and then those of its sections."""
        dials = [self.view.dial, *(part.dial for part in self.findings.parts if part.dial)]
        return [dial.board(self.results, self.options) for dial in dials]

    @property
    def figures(self) -> list[Figure]:
        return [block for part in self.findings.parts for block in part.blocks if isinstance(block, Figure)]

    @property
    def files(self) -> list[Opened]:
        return [file for item in self.request.all_items for file in _listed_files(item)]

    @property
    def settings(self) -> list[tuple[str, str]]:
        """The options that have both a flag and a link, and what was said of how to read the files."""
        request, options = self.request, self.options
        values = [(name, getattr(options, name)) for name in options.link_keys() if options.flag_of(name)]
        values += [pair for own in (request.usual, *dict(request.by_file).values()) for pair in vars(own).items()]
        written = ((name.replace("_", " "), _written(value)) for name, value in values if _is_set(value))
        return list(dict.fromkeys(written))


def _listed_files(item: Opened) -> Sequence[Opened]:
    files = files_of(item)
    return files if len(files) <= _MOST_FILES else [item]


def _is_set(value: object) -> bool:
    return value is not False and value not in (None, [], ())


def _written(value: object) -> str:
    if value is True:
        return "yes"
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
