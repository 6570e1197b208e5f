"""Findings as strict JSON, errors, and progress."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext

import typer

from evaldial import ChoiceError, EvaldialError
from evaldial.readers import Notice, Plan, Reading
from evaldial_app.core import escape
from evaldial_app.core.blocks import Text, to_json
from evaldial_app.core.table import Table
from evaldial_app.core.view import Watcher, unwatched
from evaldial_app.shells.command import flag_named, flags_of
from evaldial_app.shells.findings import Findings

SCHEMA_VERSION = 1

_MOST_CANDIDATES = 20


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
    notices = list(map(with_flag, findings.notices))
    document = {
        "schema_version": SCHEMA_VERSION,
        "results": findings.results,
        "notices": notices,
        "plan": plan.to_dict(),
    }
    typer.echo(to_json(document | {"sections": sections}))


def print_error(error: EvaldialError) -> None:
    lines = [f"Error: {error}"]
    if isinstance(error, ChoiceError):
        lines += _ways_on(error)
    typer.echo("\n".join(map(escape.terminal, lines)), err=True)


def reading_lines(readings: Sequence[Reading]) -> Iterator[str]:
    for reading in readings:
        yield from (f"  {flags_of(reading.options)}", f"      {reading.text}")


def progress(doing: str) -> AbstractContextManager[Watcher]:
    """Gives a function to tell what is being done and how far it is. It shows on a terminal only."""
    if not sys.stderr.isatty():
        return nullcontext(unwatched)
    from evaldial_app.shells.cli.terminal import bar

    return bar(doing)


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


def with_flag(notice: Notice) -> str:
    return f"{notice.text} (See {flag_named(notice.option)}.)" if notice.option else notice.text
