"""Long work on a page: its progress, and a Stop button that works.

A click inside a fragment waits for the run to end, and only one outside it can cut in. So a fragment hands long work
to a run of the whole page, which does it afterwards, in a place that the fragment has left for it.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from evaldial_app.core import escape
from evaldial_app.core.view import Watcher, unwatched
from evaldial_app.shells.page.messages import explained

_PAUSE_SECONDS, _PATIENCE_SECONDS = 0.25, 2.0


class TakesLongError(Exception):
    """Ends work that is to go on where it can show its progress. What it has finished stays in the cache."""


def is_stopped(work: str) -> bool:
    """Whether the visitor has stopped this work. If so, the page offers to start it again."""
    if st.session_state.get("stopped") != work:
        return False
    st.info("The work is stopped.")
    st.button("Start again", on_click=st.session_state.pop, args=("stopped",))
    return True


@contextmanager
def progress(work: str) -> Iterator[Watcher]:
    """A bar with a Stop button. Any click reruns the page, and that ends the work at its next report."""
    place, bar, shown = st.empty(), None, time.monotonic()

    def watch(doing: str, done: float) -> None:
        nonlocal bar, shown
        if time.monotonic() - shown < _PAUSE_SECONDS:
            return
        if bar is None:
            with place.container():
                bar = st.empty()
                st.button("Stop", key=f"stop {work}", on_click=st.session_state.update, args=({"stopped": work},))
        bar.progress(done, escape.markdown(f"{doing}: {done:.0%}"))
        shown = time.monotonic()

    yield watch
    place.empty()


def refuse(doing: str, done: float) -> None:
    """A watcher that ends any work that is long enough to report its progress."""
    raise TakesLongError


def briefly() -> Watcher:
    """A watcher for work in a fragment that a run of the whole page does too. It starts one if the work goes on."""
    started = time.monotonic()

    def watch(doing: str, done: float) -> None:
        if "put off" not in st.session_state and time.monotonic() - started > _PATIENCE_SECONDS:
            st.rerun()

    return watch


def is_done(name: str, work: Callable[[Watcher], None]) -> bool:
    """Do a fragment's cached `work`, or put it off. False if it is stopped or put off."""
    with (place := st.container()):
        if is_stopped(name):
            return False
        # Work that was just done is never put off again, even if the cache could not hold it.
        is_fresh, put_off = st.session_state.pop("just done", None) == name, st.session_state.get("put off")
        try:
            with st.spinner("Computing…", show_time=True):
                work(unwatched if is_fresh else briefly() if put_off is None else refuse)
        except TakesLongError:
            st.session_state["put off"].append((place, name, work))
            return False
    return True


@contextmanager
def around_fragment() -> Iterator[None]:
    """Do the work that a fragment has put off, once it is drawn. Then the page runs again, to show the result."""
    put_off: list[tuple[Any, str, Callable[[Watcher], None]]] = []
    st.session_state["put off"] = put_off
    try:
        yield
    finally:
        st.session_state.pop("put off")
    for place, name, work in put_off:
        with place, explained():
            with progress(name) as watch, st.spinner("Computing…", show_time=True):
                work(watch)
            st.session_state["just done"] = name
            st.rerun()
