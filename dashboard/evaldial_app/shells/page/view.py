"""The page of any view."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import streamlit as st

from evaldial import InputError
from evaldial_app.core.blocks import Block, gravest_first
from evaldial_app.core.input import Data
from evaldial_app.core.options import ViewOptions
from evaldial_app.core.pictures import pictures_of
from evaldial_app.core.reading import Read, read
from evaldial_app.core.view import AnyView, NotThere, Results, Work
from evaldial_app.shells.findings import scope_of
from evaldial_app.shells.page import state, waiting
from evaldial_app.shells.page.blocks import show_blocks, show_sidebar
from evaldial_app.shells.page.charts import show_pictures
from evaldial_app.shells.page.dead_end import DeadEnd
from evaldial_app.shells.page.device import device_picker
from evaldial_app.shells.page.dial import show_dial
from evaldial_app.shells.page.downloads import deliver
from evaldial_app.shells.page.exports import show_exports
from evaldial_app.shells.page.files import OpenFiles, choose_files
from evaldial_app.shells.page.kept_plan import keep_plan
from evaldial_app.shells.page.keys import are_still_there
from evaldial_app.shells.page.messages import explained, remark, show_error, show_remarks, show_warnings
from evaldial_app.shells.page.opening import follow_arrival
from evaldial_app.shells.page.origin import show_origin
from evaldial_app.shells.page.plan import show_plan
from evaldial_app.shells.page.questions import ask, show_questions
from evaldial_app.shells.page.selection import selection_of
from evaldial_app.shells.page.state import Place


def show_view(view: AnyView) -> None:
    files = choose_files(view)
    show_origin(files)
    if are_other_files := state.has_changed(f"files of {view.name}", selection_of(view.input)):
        state.save(state.unpinned(view.options))
    with st.spinner("Reading the files…", show_time=True):
        reading = read(view, files.request, state.current(view.options))
    view, data = reading.view, reading.data
    follow_arrival(view, files.items, data)
    keep_plan(view.input, files.items.values(), None if reading.plan == files.shared_plan else reading.plan)
    with st.container():
        for side in reading.sides:
            show_questions(files, side.data)
        if reading.failure and not reading.sides[-1].data.errors:
            show_error(reading.failure)
    panel, results, dead_end = st.container(), None, None
    try:
        results = None if data.is_empty or reading.failure else _computed(view, data, may_lapse=are_other_files)
    except NotThere as error:
        dead_end = DeadEnd.of(error, view.options)
    except InputError as error:
        with panel:
            ask("the view", error, lambda changes: state.change(view.options, **changes), view.options.model_fields)

    notices = [*(results or data).notices, *files.warnings]
    with st.sidebar:
        if not data.is_empty:
            show_sidebar(view, data, results)
    show_plan(files, reading, notices, panel)
    with st.sidebar:
        device_picker(results.devices if results else ())
    if dead_end:
        raise dead_end
    if results:
        with waiting.around_fragment():
            _show_results(reading, files)
    else:
        show_warnings(notices, view.input.terms)


def _computed(view: AnyView, data: Data, *, may_lapse: bool) -> Results | None:
    """None if the visitor has stopped the work. An option that names what is gone is unset, if it `may_lapse`."""
    if waiting.is_stopped(data.plan.digest):
        return None
    while True:
        options = state.current(view.options)
        try:
            with waiting.progress(data.plan.digest) as watch, st.spinner("Computing…", show_time=True):
                results: Results = view.compute(data, options, watch)
                view.dial.board(results, view.dial.started(results, options))
                return results
        except NotThere as error:
            if not (may_lapse or error.lapses) or getattr(options, error.option) is None:
                raise
            if error.option != view.focus:
                remark(f"{error} “{options.term(error.option).label}” is unset.")
            state.change(view.options, **{error.option: None})


@st.fragment
def _show_results(reading: Read, files: OpenFiles) -> None:
    """The part that a move of the dial reruns alone. It keeps its data, so it asks each time whether it still may."""
    view, data = reading.view, reading.data
    with explained():
        if not are_still_there(files.items):
            st.rerun()  # The whole page then says what happened.
        try:
            results = view.compute(data, state.current(view.options), waiting.briefly())
        except InputError:
            st.rerun()
        options = view.dial.started(results, state.current(view.options))
        warnings = gravest_first([*results.notices, *files.warnings])
        is_grave = bool(warnings) and warnings[0].is_grave

        def move(thumb: int, value: float) -> None:
            state.change(view.options, **{str(view.dial.second_option if thumb else view.dial.option): value})

        def open_clicked(x: float) -> None:
            if view.dial.on_click:
                changes, section = view.dial.on_click(
                    results, view.dial.started(results, state.current(view.options)), x
                )
                state.change(view.options, **changes)
                state.change(Place, tab=section)

        with (banner := st.container(key="banner")):
            if is_grave:
                show_warnings(warnings, view.input.terms)
            show_blocks(view, view.banner(results, options), key="banner")
        board, value = view.dial.board(results, options)
        key = f"{view.name} dial of {len(board.data['charts'])}"  # The browser lays out a dial's charts only once.
        show_dial(key, board, value, move, open_clicked)
        if not is_grave:
            show_warnings(warnings, view.input.terms)
        _show_sections(view, results, options)
        show_exports(reading, files, results)
        show_remarks(banner)
    state.mirror()
    deliver()


def _show_sections(view: AnyView, results: Results, options: ViewOptions) -> None:
    """A tab for each. Only the open one is computed."""
    sections = sorted(view.sections, key=lambda section: section.is_specialist)
    titles, wanted = [section.title for section in sections], state.current(Place).tab
    opened = state.controlled(
        f"{view.name} tabs",
        wanted if wanted in titles else titles[0],
        lambda tab: state.change(Place, tab=None if tab == titles[0] else tab),
    )
    for tab, section in zip(st.tabs(titles, **opened), sections, strict=True):
        if tab.open:
            with tab, explained(), st.container():
                if not section.work or _show_work(view, section.work, results, options, key=section.title):
                    blocks = _with_spinner(section.blocks(results, options))
                    show_blocks(view, blocks, key=section.title, scope=scope_of(view, results, options))


def _show_work(view: AnyView, work: Work[Any, Any], results: Results, options: ViewOptions, *, key: str) -> bool:
    """Do a section's work, and show its dial. False while it is not done."""
    show_blocks(view, work.controls(results, options), key=f"{key} controls")
    if not waiting.is_done(key, partial(work.prepare, results, options)):
        return False
    board, value = work.dial.board(results, options)

    def move(thumb: int, value: object) -> None:
        state.change(view.options, **{work.dial.option: value})

    if getattr(options, work.dial.option) is None:
        move(0, value)
    show_dial(f"{view.name} dial of {key}", board, value, move, lambda x: None)
    with st.popover("Save charts", icon=":material/image:", type="tertiary"):
        show_pictures(pictures_of(board, value, scope_of(view, results, options)), key=key)
    return True


def _with_spinner(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks, and then the error that ended them, if one did. The controls before it can then set it right."""
    made, failure = list[Block](), None
    with st.spinner("Computing…", show_time=True):
        try:
            made.extend(blocks)
        except InputError as error:
            failure = error
    yield from made
    if failure:
        raise failure
