"""The page that lists the runs in a served folder: each file or folder directly inside it."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

import streamlit as st

from evaldial.phrases import counted
from evaldial.readers import Kind
from evaldial_app.core.change.runs import names_a_run
from evaldial_app.core.summary import Summary, summary_of
from evaldial_app.core.table import Link, Table
from evaldial_app.core.term import Term
from evaldial_app.core.view import Watcher
from evaldial_app.sharing.links import runs_in, served_keys
from evaldial_app.shells.page import state
from evaldial_app.shells.page.device import hardware
from evaldial_app.shells.page.messages import local_time
from evaldial_app.shells.page.selection import Selection, clear, select
from evaldial_app.shells.page.site import Site, site
from evaldial_app.views import first_views

_MOST_TOGETHER, _MOST_LISTED = 20, 1000
_WORKING_SECONDS, _WATCHING_SECONDS = 2, 5
_TERMS = {
    "run": Term("Run", "A file or a folder in the served folder."),
    "changed": Term("Changed", "When its newest file was last written, by your clock."),
    "kind": Term("Kind", "What it holds."),
    "figure": Term("Main figure", "The figure that a comparison's verdict is about."),
    "value": Term("Value", "With several models, from the lowest to the highest.", "{}".format),
    "note": Term("Note", "Open the run to read its warnings."),
}


class _Run(NamedTuple):
    """`changed` is the time of its newest file. `stamp` changes whenever any of its files does."""

    key: str
    path: str
    changed: float
    stamp: int

    @property
    def name(self) -> str:
        return self.key.removeprefix("served:") if len(site().paths) > 1 else Path(self.path).name

    @property
    def summary(self) -> Summary | None:
        stamp, summary = _summaries.get(self.path, (None, None))
        return summary if stamp == self.stamp else None


_summaries: dict[str, tuple[int, Summary]] = {}
"""Each run's last summary, by its path. They are small, and must outlast the data that the cache lets go."""


def lands_on_runs(server: Site) -> bool:
    """Whether a visitor starts here: on a team's host, or where a folder has more runs than one chart could show."""
    if not any(map(os.path.isdir, server.paths)):
        return False
    if (settings := server.settings).runs is not None:
        return settings.runs
    names = [entry.name for path in server.paths for entry in runs_in(path)]
    return settings.serves_others or sum(map(names_a_run, names)) > _MOST_TOGETHER


def show_runs() -> None:
    runs = _listing()
    st.title(counted(len(runs), "run").capitalize() + ", the newest first" * (len(runs) > 1), anchor=False)
    progress, controls = st.empty(), st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        _show_comparing([run for run in runs if run.summary and run.summary.value])
    wanted = st.text_input("Filter by name or kind", width=300).casefold() if len(runs) > _MOST_TOGETHER else ""
    shown = [run for run in runs if wanted in f"{run.name} {(run.summary or Summary()).kind or ''}".casefold()]
    if shown:
        st.html(Table.of("Runs", map(_row, shown[:_MOST_LISTED]), _TERMS).to_html())
    if len(shown) > _MOST_LISTED:
        st.caption(f"The newest {_MOST_LISTED:,} of {len(shown):,}. The filter finds the others.")
    st.caption("A new run appears here by itself. The other pages open the whole folder, until you open a run.")
    _watch(runs)
    if unread := [run for run in dict.fromkeys([*shown, *runs]) if run.summary is None]:
        n_read = len(runs) - len(unread)
        _read_some(unread, lambda *_: progress.progress(n_read / len(runs), f"{n_read:,} of {len(runs):,} are read"))
        st.rerun()


def _listing() -> list[_Run]:
    runs = []
    for key, folder in served_keys(site().paths).items():
        for entry in runs_in(folder):
            with suppress(OSError):  # It is being replaced just now.
                if stats := _stats(entry):
                    stamp = hash(
                        frozenset((own.st_ino, own.st_size, own.st_mtime_ns, own.st_ctime_ns) for own in stats)
                    )
                    runs.append(_Run(f"{key}/{entry.name}", entry.path, max(own.st_mtime for own in stats), stamp))
    return sorted(runs, key=lambda run: (run.changed, run.key), reverse=True)


def _stats(entry: os.DirEntry[str]) -> list[os.stat_result]:
    return [own for inner in runs_in(entry.path) for own in _stats(inner)] if entry.is_dir() else [entry.stat()]


def _read_some(runs: Sequence[_Run], watch: Watcher) -> None:
    """Read runs for a moment, so that the list fills as the visitor looks on, and a click is not kept waiting."""
    started = time.monotonic()
    for run in runs:
        watch("", 0)
        _summaries[run.path] = run.stamp, summary_of(run.path, first_views(), hardware(), watch)
        if time.monotonic() - started > _WORKING_SECONDS:
            return


@st.fragment(run_every=_WATCHING_SECONDS)
def _watch(runs: Sequence[_Run]) -> None:
    if _listing() != runs:
        st.rerun()


def _row(run: _Run) -> dict[str, object]:
    summary = run.summary or Summary(note="Not read yet")
    kind = _kind(run)
    page = st.session_state["pages"][first_views()[kind].name].url_path
    link = Link(run.name, f"./{page}?{urlencode([(kind, run.key)], safe=':/')}")
    main = {"run": link, "figure": summary.figure, "value": summary.value, "kind": summary.kind}
    return main | {"changed": local_time(run.changed, "%Y-%m-%d %H:%M"), "note": summary.note}


def _show_comparing(runs: Sequence[_Run]) -> None:
    """Two pickers. Until they are touched, they have the newest run and the last with the same figure."""
    if len(runs) < 2:
        return
    by_key = {run.key: run for run in runs}

    def picked(label: str, keys: Sequence[str], usual: str | None) -> str | None:
        chosen = st.session_state.get(f"run {label}")
        key = chosen if chosen in keys else usual
        field = state.controlled(label, key, lambda new: st.session_state.update({f"run {label}": new}))
        st.selectbox(label, keys, format_func=lambda key: by_key[key].name, width=300, **field)
        return key

    new = by_key[picked("Compare", list(by_key), runs[0].key) or runs[0].key]
    kind = _kind(new)
    alike = [run for run in runs if _kind(run) == kind and run != new]
    figures = {run: (run.summary or Summary()).figure for run in runs}
    before = min(alike, key=lambda run: (figures[run] != figures[new], run.changed > new.changed), default=None)
    old = picked("With the baseline", [run.key for run in alike], before and before.key)
    if st.button("Compare", type="primary", disabled=old is None) and old:
        view = first_views()[kind]
        clear(view.input)
        select(view.input, Selection((new.key, old), view.input.choices(), {}, (old,)))
        st.switch_page(st.session_state["pages"][view.name])


def _kind(run: _Run) -> Kind:
    return (run.summary or Summary()).kind or "predictions"
