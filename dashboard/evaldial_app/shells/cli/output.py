"""Findings for a terminal, or as strict JSON."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import rich.box
import rich.markup
import rich.progress
import rich.table
import rich.text
import typer
from rich.cells import cell_len
from rich.console import Console

from evaldial import ChoiceError, EvaldialError
from evaldial.readers import Notice, Plan, Reading
from evaldial_app.core import escape
from evaldial_app.core.blocks import Text, gravest_first, to_json
from evaldial_app.core.table import Table
from evaldial_app.core.view import Watcher, unwatched
from evaldial_app.shells.command import flag_named, flags_of
from evaldial_app.shells.findings import Findings

SCHEMA_VERSION = 1

_MOST_CANDIDATES = 20
_PIPE_WIDTH = 1000


def print_json(findings: Findings, plan: Plan) -> None:
    sections = [
        {
            "title": part.title,
            "sentences": [block.text for block in part.blocks if isinstance(block, Text)],
            "tables": [
                {"title": block.title, "rows": block.records()} for block in part.blocks if isinstance(block, Table)
            ],
        }
        for part in findings.parts
    ]
    notices = list(map(_with_flag, findings.notices))
    document = {
        "schema_version": SCHEMA_VERSION,
        "results": findings.results,
        "notices": notices,
        "plan": plan.to_dict(),
    }
    typer.echo(to_json(document | {"sections": sections}))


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
        console.print(rich.text.Text.assemble(kind, escape.terminal(_with_flag(notice))), soft_wrap=True)


def print_error(error: EvaldialError) -> None:
    lines = [f"Error: {error}"]
    if isinstance(error, ChoiceError):
        lines += _ways_on(error)
    typer.echo("\n".join(map(escape.terminal, lines)), err=True)


def reading_lines(readings: Sequence[Reading]) -> Iterator[str]:
    for reading in readings:
        yield from (f"  {flags_of(reading.options)}", f"      {reading.text}")


@contextmanager
def progress_bar(doing: str) -> Iterator[Watcher]:
    """Yields a function to tell what is being done and how far it is. It shows on a terminal only."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield unwatched
        return
    with rich.progress.Progress(console=console, transient=True) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda doing, done: bar.update(
            task, description=rich.markup.escape(escape.terminal(doing)), completed=done, total=1
        )


@contextmanager
def progress(doing: str) -> Iterator[None]:
    """A spinner, on a terminal only."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield
        return
    with console.status(f"{doing}…"):
        yield


def _ways_on(error: ChoiceError) -> Iterator[str]:
    """Yield the lines that say how to answer `error`: the readings that fit, then the flags that none of them uses."""
    if error.readings:
        yield "Choose with these flags, the likeliest reading first:"
        yield from reading_lines(error.readings)
    used = {option for reading in error.readings for option in reading.options}
    if others := {option: candidates for option, candidates in error.choices.items() if option not in used}:
        yield "Or with:" if error.readings else "Choose with:"
    for option, candidates in others.items():
        shown = [candidate or "''" for candidate in candidates[:_MOST_CANDIDATES]]
        more = ["…"] * (len(candidates) > _MOST_CANDIDATES)
        yield f"  {flag_named(option)} {' | '.join(shown + more)}".rstrip()


def _print_table(console: Console, table: Table) -> None:
    """Print a table. One too wide for the terminal goes on in another under it, so that no number is ever cut."""
    cells = table.written().map(escape.terminal)
    labels = {name: escape.terminal(table.term(name).label) for name in cells.columns}
    widths = {name: max(map(cell_len, [labels[name], *cells[name]])) + 3 for name in cells.columns}
    first, *others = cells.columns
    parts = [[first]]
    for name in others:
        if len(parts[-1]) > 1 and sum(widths[column] for column in [*parts[-1], name]) > console.width:
            parts.append([first])
        parts[-1].append(name)

    console.print(rich.text.Text(escape.terminal(table.title), "bold"))
    for part in parts:
        grid = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for name in part:
            grid.add_column(
                rich.text.Text(labels[name]), justify="right" if table.term(name).is_number else "left", overflow="fold"
            )
        for row in cells[part].itertuples(index=False):
            grid.add_row(*map(rich.text.Text, row))
        console.print(grid, "")


def _with_flag(notice: Notice) -> str:
    return f"{notice.text} (See {flag_named(notice.option)}.)" if notice.option else notice.text
