"""A run in one line: its kind and its main figure."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from evaldial import ChoiceError, EvaldialError
from evaldial.phrases import counted
from evaldial.readers import Kind, open_path
from evaldial_app.core.cache import bare
from evaldial_app.core.files import plain_kinds
from evaldial_app.core.hardware import Hardware
from evaldial_app.core.input import Request
from evaldial_app.core.reading import read
from evaldial_app.core.view import AnyView, Results, Watcher


class Summary(NamedTuple):
    """`figure` names the `value`. Where a run has none, the `note` says why."""

    kind: Kind | None = None
    figure: str = ""
    value: str = ""
    note: str = ""


def summary_of(path: str, views: Mapping[Kind, AnyView], hardware: Hardware, watch: Watcher) -> Summary:
    """Read a run as its kind's view would unasked. One that raises a question gets no figure."""
    kind = None
    try:
        item = open_path(path)
        kind = next(iter(plain_kinds((item,))[0]), None)
        usual = views[kind or "predictions"]
        for view in (usual, *(views[other] for other in usual.input.neighbours if kind is None)):
            reading = read(view, Request((item,), view.input.choices(), hardware=hardware), view.options())
            if not reading.data.errors:
                break
        for error in reading.data.errors.values():
            raise bare(error)
        kind = view.input.kind
        return Summary(kind, *_figures(reading.view, reading.view.compute(reading.data, view.options(), watch)))
    except ChoiceError:
        return Summary(kind, note="Open it to answer a question.")
    except EvaldialError as error:
        return Summary(kind, note=str(error))


def _figures(view: AnyView, results: Results) -> tuple[str, str, str]:
    warnings = sum(notice.warning for notice in results.notices)
    notes = [counted(warnings, "warning")] * bool(warnings)
    if not (measured := view.measuring.measured(results, view.options()) if view.measuring else ()):
        return "", "", ", ".join(["No labels", *notes])
    term = next(iter(measured[0].figures.values()))
    values = [own.estimates(0.95)[0].value for own in measured if next(iter(own.figures.values())) == term]
    defined = [value for value in values if not math.isnan(value)]
    ends = dict.fromkeys(map(term.write, (min(defined), max(defined)) if defined else values[:1]))
    if len(values) > 1:
        notes.insert(0, f"Over {len(defined)} models")
    return term.heading, " to ".join(ends), ", ".join(notes)
