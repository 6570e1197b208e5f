"""A page's open files: samples, paths given at launch, typed paths, uploads and shared data."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, get_args

import streamlit as st

from evaldial import EvaldialError, InputError
from evaldial.readers import Kind, Notice, Plan, named_apart
from evaldial_app.core.bundle import Bundle
from evaldial_app.core.files import Opened
from evaldial_app.core.input import Input, Request
from evaldial_app.core.view import AnyView
from evaldial_app.sharing.links import mark_of
from evaldial_app.shells.page import state, uploads
from evaldial_app.shells.page.baseline import baseline_field, parted
from evaldial_app.shells.page.dead_end import DeadEnd
from evaldial_app.shells.page.device import hardware
from evaldial_app.shells.page.kept_plan import kept_plan
from evaldial_app.shells.page.keys import file_of, is_there, open_shares, typed_path, why_missing
from evaldial_app.shells.page.messages import show_error
from evaldial_app.shells.page.namesakes import ask_about_namesakes
from evaldial_app.shells.page.opening import change_files, keep_choices
from evaldial_app.shells.page.picker import show_picker
from evaldial_app.shells.page.policy import show_policy
from evaldial_app.shells.page.selection import open_keys, selection_of
from evaldial_app.shells.page.served import follow_link, served_for, show_changes
from evaldial_app.views import first_views


class OpenFiles(NamedTuple):
    """A page's files, and the `request` that reads them.

    Attributes:
        items: the open files and folders, by their keys.
        paths: what the visitor would type for each item, by its name. One that they cannot get has none.
        mark: stands for what the server's own files among them hold.
        shares: those that any of the items are from.
    """

    input: Input[Any]
    items: dict[str, Opened]
    request: Request
    paths: dict[str, str]
    mark: str | None
    shares: Sequence[Bundle]
    shared_plan: Plan | None

    @property
    def warnings(self) -> list[Notice]:
        """Those that the shares' original files gave, and the stored ones would not."""
        return [Notice(f"In the original files: {note}", warning=True) for share in self.shares for note in share.notes]


def choose_files(view: AnyView) -> OpenFiles:
    """Show the widgets in the sidebar, and open the files."""
    file_type = view.input
    uploads.release([*state.values("opening"), *(key for kind in get_args(Kind) for key in state.values(kind))])
    follow_link(file_type)
    if not state.values(file_type.kind):  # The address names even the usual files, which a restart may change.
        first_sample = f"sample:{next(iter(file_type.samples))}"
        open_keys(file_type, served_for(file_type) or _of_a_neighbour(file_type) or [first_sample])
    keys = list(dict.fromkeys(state.values(file_type.kind)))
    try:
        shares = open_shares(keys)
    except InputError as error:
        raise DeadEnd("This link no longer opens", str(error), {}, file_type) from error
    present = list(filter(is_there, keys))
    missing = [key for key in keys if key not in present]
    with st.sidebar:
        show_picker(view, present, missing)
        show_policy(view)
        ask_about_namesakes(view)
        if missing:
            ways_on = {"Go on with the other files": lambda: change_files(view, present)} if present else {}
            reasons = " ".join(dict.fromkeys(map(why_missing, missing)))
            raise DeadEnd("The data of this view is not here", reasons, ways_on, file_type)
    items = _opened(keys)
    with st.sidebar:
        baseline_field(view, {key: item.name for key, item in items.items()})
    keep_choices(file_type)
    digests = [item.digest for key, item in items.items() if key.startswith(("served:", "path:"))]
    show_changes(file_type.kind, mark := mark_of(file_type.kind, digests) if digests else None)

    is_one_share = len(shares) == 1 and all(key.startswith("share:") for key in keys)
    shared_plan = plan if is_one_share and (plan := shares[0].plan) and plan.kind == file_type.kind else None
    selection, plan = selection_of(file_type), kept_plan(file_type, items.values(), shared_plan)
    request = Request(tuple(items.values()), selection.usual, selection.by_name(items), plan, hardware())
    typed = {item.name: path for key, item in items.items() if (path := typed_path(key, item))}
    return OpenFiles(file_type, items, parted(view, request, items), typed, mark, shares, shared_plan)


def _of_a_neighbour(file_type: Input[Any]) -> list[str]:
    """The keys of the visitor's files on a neighbouring page, if this page can read them all with no question."""
    for kind in file_type.neighbours:
        keys = state.values(kind) or served_for(first_views()[kind].input)
        if keys and all(not key.startswith(("sample:", "share:")) and is_there(key) for key in keys):
            with suppress(EvaldialError):
                items = named_apart(list(filter(None, map(file_of, keys))))
                if not file_type.read(Request(tuple(items), file_type.choices(), hardware=hardware())).errors:
                    return keys
    return []


def _opened(keys: Sequence[str]) -> dict[str, Opened]:
    items: dict[str, Opened] = {}
    for key in keys:
        try:
            items |= {key: item} if (item := file_of(key)) else {}
        except EvaldialError as error:
            show_error(error)
    return dict(zip(items, named_apart(list(items.values())), strict=True))
