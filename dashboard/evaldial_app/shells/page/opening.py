"""What changes with the open files: nothing that was set for one file goes to another, and the focus follows."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from types import MappingProxyType
from typing import Any, NamedTuple

import streamlit as st

from evaldial import EvaldialError
from evaldial_app.core.files import Opened, plain_kinds
from evaldial_app.core.input import Data, Input
from evaldial_app.core.view import AnyView
from evaldial_app.shells.page import state, uploads
from evaldial_app.shells.page.keys import file_of
from evaldial_app.shells.page.messages import remark
from evaldial_app.shells.page.policy import policy_kept
from evaldial_app.shells.page.selection import Selection, as_options, clear, from_query, select, selection_of


class _Arrival(NamedTuple):
    """The keys that were just opened. They `succeed` others if they are those, corrected or renamed."""

    keys: Sequence[str]
    succeed: bool


def change_files(view: AnyView, wanted: Sequence[str], successors: Mapping[str, str] = MappingProxyType({})) -> None:
    """Open the `wanted` keys. What was set for a key goes to its successor. With none, the page starts again."""
    file_type, wanted = view.input, list(dict.fromkeys(wanted))
    staying = [successors.get(key, key) for key in selection_of(file_type).keys]
    new = [key for key in wanted if key not in staying]
    if len(new) == len(wanted):
        with policy_kept(view):
            clear(file_type)
    else:
        st.session_state[f"arrival of {file_type.kind}"] = _Arrival([*new, *successors.values()], bool(successors))
    selection = selection_of(file_type).with_keys(wanted, successors)
    if file_type.by_file_key is None and selection.usual != file_type.choices() and _holds(new, file_type):
        remark("Choices of how to read these files apply to all of them, so those made for the earlier ones are unset.")
        selection = selection._replace(usual=file_type.choices())
    select(file_type, _with_kept_choices(file_type, selection, new))


def keep_choices(file_type: Input[Any]) -> None:
    """Record with each open upload what was said of it, for when it is opened again."""
    selection = selection_of(file_type)._replace(baseline=())
    for key in selection.keys:
        if upload := uploads.record_of(key):
            own = selection.with_keys([key]) if file_type.by_file_key else selection
            has_choices = own.by_key or own.usual != file_type.choices()
            query = as_options(file_type, own).to_query() if has_choices else {}
            if upload.choices.get(file_type.kind, {}) != query:
                uploads.update(upload.but(choices=upload.choices | {file_type.kind: query}))


def follow_arrival(view: AnyView, items: Mapping[str, Opened], data: Data) -> None:
    """Move the focus to what was just opened, or off what was closed. The dial then starts afresh."""
    name = f"arrival of {view.input.kind}"
    if view.focus is None or (arrival := st.session_state.get(name)) is None:
        return
    names, subjects = [items[key].name for key in arrival.keys if key in items], view.input.subjects(data)
    arrived = [subject for file, subject in subjects if any(f"{file}/".startswith(f"{own}/") for own in names)]
    if arrived or not data.errors:  # Else the new file's question is still to be answered.
        del st.session_state[name]
    everyone, focus = [subject for _, subject in subjects], getattr(state.current(view.options), view.focus)
    if focus not in (arrived or everyone):
        is_heir = arrival.succeed and focus not in everyone
        thumbs = () if is_heir else filter(None, [view.dial.option, view.dial.second_option])
        state.change(view.options, **dict.fromkeys(thumbs), **{view.focus: next(iter(arrived), None)})


def _with_kept_choices(file_type: Input[Any], selection: Selection, new: Sequence[str]) -> Selection:
    """Give each `new` upload its own choices back, and those for all files if the same files are open as then."""
    for key in new:
        if (upload := uploads.record_of(key)) and (query := upload.choices.get(file_type.kind)):
            then = from_query(file_type, query)
            if set(then.keys) == set(selection.keys):
                selection = selection._replace(usual=then.usual)
            renamed = {old: key for old in then.keys if uploads.parts_of(old)[0] == upload.id}
            selection = selection._replace(by_key={**then.with_keys([key], renamed).by_key, **selection.by_key})
    return selection


def _holds(keys: Sequence[str], file_type: Input[Any]) -> bool:
    """Whether any of the files holds data of this type by itself, and not only its labels."""
    with suppress(EvaldialError):
        return any(file_type.kind in plain_kinds((item,))[0] for item in filter(None, map(file_of, keys)))
    return False
