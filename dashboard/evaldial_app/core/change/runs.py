"""The main figures over three or more runs of one system."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import pandas as pd
import plotly.graph_objects as go

from evaldial import InputError
from evaldial_app.core import escape, style
from evaldial_app.core.blocks import Block, Control, Figure, Text, Values
from evaldial_app.core.formats import count, percent
from evaldial_app.core.measured import Estimate, Measured
from evaldial_app.core.options import EACH_FILE, ViewOptions
from evaldial_app.core.table import Table
from evaldial_app.core.term import Term
from evaldial_app.core.view import Measuring, Section

TITLE = "Over runs"
FEWEST_RUNS, MOST_RUNS = 3, 200

_Series: TypeAlias = Mapping[str, Mapping[str, Sequence[Estimate]]]
"""Each system's runs, with the estimates of each."""

_RUN = re.compile(
    r"(?i)(?<=\()[^()]+\.\w+(?=\)$)"  # The file, where several hold a model of one name.
    r"|(?<!\d)20\d\d([-_/.]?\d\d){2}([T_ -]?\d\d([-:]?\d\d){1,2})?(?!\d)"
    r"|(?<!\d)\d\d?[-/.]\d\d?[-/.]20\d\d(?!\d)"
    r"|(?<![a-z\d])(\d\d?[-_ ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*([-_ ]\d\d?,?)?[-_ ]?20\d\d"
    r"|(?<![a-z])(v|version|run|build|release|step|epoch|ckpt|checkpoint|day|week|nightly)[-_ .=]?\d+(\.\d+)*"
    r"|(?<![a-z\d])(?=[a-f]*\d)(?=\d*[a-f])[a-f\d]{7,40}(?![a-z\d])"
    r"|(^|(?<=· ))\d+(\.\d+)*$"
)
"""The part of a name that tells one run from the next: a date, a version, a counter or a commit."""


def names_a_run(name: str) -> bool:
    return bool(_RUN.search(name)) and not name.isdecimal()


def over_runs(measuring: Measuring[Any, Any]) -> Section[Any, Any]:
    """The section, which prints nothing where there are no runs."""
    return Section(TITLE, lambda results, options: _blocks(measuring.measured(results, options), options))


def _blocks(measured: Sequence[Measured], options: ViewOptions) -> Iterator[Block]:
    yield Control("runs", width=300)
    if not (systems := _systems(measured, options.runs)):
        if options.runs and options.in_print:
            raise InputError(f"There are not {FEWEST_RUNS} to {MOST_RUNS} runs by {options.runs}.")
        files = f"Open {FEWEST_RUNS} or more runs of one system, named by a date or a version"
        yield Text(f"{files}. Or name their column above, or type {EACH_FILE} to take each file for a run.", "hint")
        return
    level, figures = getattr(options, "level", 0.95), measured[0].figures
    series = {system: {run: own.estimates(level) for run, own in runs.items()} for system, runs in systems.items()}
    for place, term in enumerate(figures.values()):
        yield Figure(f"{term.heading} over runs", partial(_chart, series, place, term), 300)
    rows = [
        {"system": system, "run": run, "n": systems[system][run].size, **_columns(figures, estimates)}
        for system, runs in series.items()
        for run, estimates in runs.items()
    ]
    note = "Each run has its own interval, on its own data. To test one against another, use that as the baseline."
    table = Table.of(TITLE, rows, _terms(measured[0]), note).given(level=level)
    yield table if len(systems) > 1 else table.without("system").about(next(iter(systems)))
    for own in measured:
        if own.name in systems and own not in systems[own.name].values():
            yield Values(own.subject, {"runs": [row for row in rows if row["system"] == own.name]})


def _systems(measured: Sequence[Measured], column: str | None) -> dict[str, dict[str, Measured]]:
    """Each system's runs in their order: those pooled in a model, or else models whose names differ only in the run."""
    if column == EACH_FILE and len(measured) >= FEWEST_RUNS:
        return {"": {own.name: own for own in measured}}
    systems = defaultdict[str, dict[str, Measured]](dict)
    for own in measured:
        if len(pooled := dict(own.runs(column))) >= FEWEST_RUNS:
            systems[own.name] = pooled
        elif runs := [match[0] for match in _RUN.finditer(own.name)]:
            systems[_RUN.sub("", own.name).strip(" ·()-_./")][" ".join(runs)] = own
        elif column and not pooled and column != EACH_FILE:  # The column names the models.
            systems[""][own.name] = own
    return {
        system: {name: runs[name] for name in _in_order(list(runs))}
        for system, runs in systems.items()
        if FEWEST_RUNS <= len(runs) <= MOST_RUNS
    }


def _in_order(names: list[str]) -> list[str]:
    """By their dates, with the month first unless one rules that out; or else by their names, with 9 before 10."""
    names = sorted(names, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))
    if not all(re.search(r"\D20\d\d$", name) for name in names):
        return names
    day_first = any(re.match(r"(1[3-9]|[23]\d)\D|\d\d?\.", name) for name in names)
    dates = pd.to_datetime([name.replace("_", " ") for name in names], "coerce", day_first, format="mixed")
    return names if dates.hasnans else [names[place] for place in dates.argsort(kind="stable")]


def _columns(figures: Mapping[str, Term], estimates: Sequence[Estimate]) -> dict[str, Any]:
    ends = ("", "_low", "_high")
    return {
        key + end: value
        for key, own in zip(figures, estimates, strict=True)
        for end, value in zip(ends, own, strict=True)
    }


def _terms(measured: Measured) -> dict[str, Term]:
    terms = {
        "system": Term("System", "What was run.", is_subject=True),
        "run": Term("Run", "The runs are in the order of their dates, or else of their names."),
        "n": Term(measured.units[1].capitalize(), "How many the run has.", count),
    }
    for key, term in measured.figures.items():
        terms[key] = Term(term.heading, term.help, term.format)
        terms[f"{key}_low"] = Term("Interval low", "The lower end of its interval.", term.format)
        terms[f"{key}_high"] = Term("Interval high", "The upper end of its interval.", term.format)
    return terms


def _chart(series: _Series, figure: int, term: Term) -> go.Figure:
    traces = []
    for place, (system, runs) in enumerate(series.items()):
        estimates = [own[figure] for own in runs.values()]
        ends = {
            "array": [own.high - own.value for own in estimates],
            "arrayminus": [own.value - own.low for own in estimates],
        }
        trace = go.Scatter(
            x=list(map(escape.plotly, runs)),
            y=[own.value for own in estimates],
            error_y=ends | {"thickness": 1.25, "width": 3},
            name=escape.plotly(system),
            mode="lines+markers",
            line=style.line(place, focus=True),
            text=[term.write(own.value) for own in estimates],
            hovertemplate="%{x}: %{text}",
            customdata=[(escape.plotly(run), own.low, own.high) for run, own in zip(runs, estimates, strict=True)],
            meta=style.data({"system": system}, run=0, **{term.label: "y"}, low=1, high=2),
        )
        traces.append(trace)
    names = list(dict.fromkeys(run for runs in series.values() for run in runs))
    short = {escape.plotly(run): escape.plotly(style.clipped(run, 24)) for run in names}
    axes: dict[str, Any] = {
        "xaxis": style.axis("Run", type="category", labelalias=short),
        "yaxis": style.axis(escape.plotly(term.heading), tickformat=".1~%" * (term.format is percent)),
    }
    return style.figure(traces, showlegend=len(series) > 1, legend=style.KEY, **axes)
