"""The sidebar's ways to open files: the list, the uploader and a typed path."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import streamlit as st

from evaldial import EvaldialError
from evaldial_app.core.view import AnyView
from evaldial_app.shells.page import state, uploads
from evaldial_app.shells.page.keys import file_of, titles
from evaldial_app.shells.page.messages import remark
from evaldial_app.shells.page.namesakes import open_or_ask, rename
from evaldial_app.shells.page.opening import change_files
from evaldial_app.shells.page.policy import take_as_policy
from evaldial_app.shells.page.site import site
from evaldial_app.shells.page.uploader import show_kept, upload_field


def show_picker(view: AnyView, keys: Sequence[str], missing: Sequence[str]) -> None:
    """`keys` are open. The address also names the `missing` ones."""

    def add(new: Sequence[str]) -> None:
        """Add the visitor's files to those that are open, in place of any sample."""
        by_id = {uploads.parts_of(key)[0]: key for key in (*keys, *missing) if uploads.parts_of(key)[0]}
        found = {key: by_id[upload_id] for key in new if (upload_id := uploads.parts_of(key)[0]) in by_id}
        for key, known in found.items():
            name, known_name = uploads.parts_of(key)[1], uploads.parts_of(known)[1]
            if upload := uploads.record_of(known):
                uploads.update(upload.but(name=known_name))
            if known in keys:
                remark(f"{name} is open already{f', as {known_name}' * (known_name != name)}.")
        new = [key for key in new if key not in found]
        if set(found.values()) & set(missing):
            change_files(view, [*state.values(view.input.kind), *new])
        elif new:
            open_or_ask(view, [*(key for key in keys if not key.startswith("sample:")), *new])

    def add_path(text: str) -> None:
        path = text.strip().strip("'\"")  # A file manager copies a path in quotes.
        with suppress(EvaldialError):  # Opening it as results says why.
            if not path or ((item := file_of(f"path:{path}")) and take_as_policy(view, item)):
                return
        add([f"path:{path}"])

    def pick(wanted: Sequence[str]) -> None:
        """Open the picked keys. Samples are of different tasks, so one goes when anything else is picked."""
        is_adding = any(key not in keys for key in wanted)
        open_or_ask(view, [key for key in wanted if not (is_adding and key in keys and key.startswith("sample:"))])

    offered = titles(view.input, keys)
    st.multiselect(
        "Open files",
        list(offered),
        format_func=offered.__getitem__,
        select_all=False,
        help="The models of all open files share the charts. With none open, a sample is shown.",
        **state.controlled("files", list(keys), pick),
    )
    upload_field(lambda files: add(uploads.take(files, lambda item: not take_as_policy(view, item))))
    show_kept(partial(rename, view))
    if site().is_local:
        field = state.controlled("path", "", add_path)
        st.text_input("Path", placeholder="Or type a file's or folder's path", label_visibility="collapsed", **field)
