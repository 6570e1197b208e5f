"""Findings and progress for a terminal. Rich takes a while to load, so this is imported only where it is needed."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import rich.box
import rich.markup
import rich.progress
import rich.table
import rich.text
from rich.cells import cell_len
from rich.console import Console

from evaldial.readers import Notice
from evaldial_app.core import escape
from evaldial_app.core.blocks import Text, gravest_first
from evaldial_app.core.table import Table
from evaldial_app.core.view import Watcher
from evaldial_app.shells.cli.output import with_flag
from evaldial_app.shells.findings import Findings

_PIPE_WIDTH = 1000
_GAP = "   "


def print_findings(findings: Findings) -> None:
    console = Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH)

    def say(text: str, style: str = "") -> None:
        if text:
            console.print(rich.text.Text(escape.terminal(text), style), soft_wrap=True)

    for headline in findings.headlines:
        say(headline.verdict, "bold")
        say(headline.detail)
        say(headline.warning, "yellow")
    console.print()
    for block in (block for part in findings.parts for block in part.blocks):
        if isinstance(block, Text):
            say(block.text, "bold" * (block.tone == "strong"))
        elif isinstance(block, Table):
            say(block.note, "dim")
            for table in block.by_subject():
                _print_table(console, table)
    print_notices(findings.notices)


def print_warnings(findings: Findings) -> None:
    """Print only the warnings, and apart from the output."""
    of_headlines = [Notice(headline.warning, warning=True) for headline in findings.headlines if headline.warning]
    warnings = dict.fromkeys([*of_headlines, *(notice for notice in findings.notices if notice.warning)])
    print_notices(list(warnings), as_errors=True)


def print_notices(notices: Sequence[Notice], *, as_errors: bool = False) -> None:
    console = Console(stderr=as_errors)
    for notice in gravest_first(notices):
        kind = ("Warning: ", "yellow") if notice.warning else ("Note: ", "dim")
        console.print(rich.text.Text.assemble(kind, escape.terminal(with_flag(notice))), soft_wrap=True)


@contextmanager
def bar(doing: str) -> Iterator[Watcher]:
    with rich.progress.Progress(console=Console(stderr=True), transient=True) as shown:
        task = shown.add_task(doing, total=None)
        yield lambda doing, done: shown.update(
            task, description=rich.markup.escape(escape.terminal(doing)), completed=done, total=1
        )


def _print_table(console: Console, table: Table) -> None:
    """Print a table. One too wide for the terminal goes on in another under it, so that no number is ever cut."""
    written = table.written()
    cells = {name: list(map(escape.terminal, written[name].tolist())) for name in written.columns}
    labels = {name: escape.terminal(table.term(name).label) for name in cells}
    widths = {name: max(map(cell_len, [labels[name], *cells[name]])) + len(_GAP) for name in cells}
    first, *others = cells
    parts = [[first]]
    for name in others:
        if len(parts[-1]) > 1 and sum(widths[column] for column in [*parts[-1], name]) > console.width:
            parts.append([first])
        parts[-1].append(name)

    console.print(rich.text.Text(escape.terminal(table.title), "bold"))
    for part in parts:
        if sum(widths[name] for name in part) <= console.width:  # Rich would take a millisecond for each row.
            columns = (_padded([labels[name], *cells[name]], widths[name], table.term(name).is_number) for name in part)
            head, *rows = map(_GAP.join, zip(*columns, strict=True))
            console.print(rich.text.Text(head, "bold"), soft_wrap=True)
            console.file.write(
                "\n".join([("-" if console.options.ascii_only else "─") * cell_len(head), *rows, "", ""])
            )
            continue
        grid = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for name in part:
            grid.add_column(
                rich.text.Text(labels[name]), justify="right" if table.term(name).is_number else "left", overflow="fold"
            )
        for row in zip(*(cells[name] for name in part), strict=True):
            grid.add_row(*map(rich.text.Text, row))
        console.print(grid, "")


def _padded(texts: Sequence[str], width: int, is_number: bool) -> list[str]:
    spaces = (" " * (width - len(_GAP) - cell_len(text)) for text in texts)
    return [space + text if is_number else text + space for text, space in zip(texts, spaces, strict=True)]
