"""The sidebar's uploader, and under it the list of what is kept, to rename or forget."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from evaldial import UnavailableError
from evaldial.phrases import counted
from evaldial_app.core.formats import megabytes
from evaldial_app.hosting.workspace import Upload
from evaldial_app.shells.page import state, uploads
from evaldial_app.shells.page.messages import forget_remarks, local_time, remark, say
from evaldial_app.shells.page.site import site


def upload_field(take: Callable[[Sequence[uploads.File]], None]) -> None:
    """Show the uploader. It hands its files to `take`, and is empty again."""
    widget = f"uploader-{st.session_state.setdefault('upload round', 0)}"

    def hand_over() -> None:
        # An upload that follows another at once still lists that one, as deleted.
        files = [file for file in st.session_state[widget] if isinstance(file, UploadedFile)]
        forget_remarks()
        st.session_state["upload round"] += 1  # A new key is the way to empty the widget.
        take([uploads.File(file.name.removeprefix("./").lstrip("/"), file.getvalue()) for file in files])
        _release(files)

    place = st.container()
    is_folder = st.toggle("Browse for a folder", help="Dropping a folder works either way.")
    place.file_uploader(
        "Upload files",
        accept_multiple_files="directory" if is_folder else True,
        key=widget,
        on_change=hand_over,
        label_visibility="collapsed",
    )


def show_kept(rename: Callable[[Upload, str], None]) -> None:
    """Say for how long uploads are kept, and list them."""
    known, faults = uploads.known(), uploads.faults()
    if site().settings.keeps_uploads and st.session_state.get("token") != "":
        st.caption(f"Uploads are kept for this browser alone, until {kept_for()} after their last use.")
        for upload_id, fault in faults.items():
            say(f"{known[upload_id].name} is not kept, and a reload loses it: {fault}.", st.warning)
    else:
        st.caption("Uploads are not kept here: a reload loses them.")
    if known:
        label = f"Rename or forget {counted(len(known), 'upload')}"
        if (panel := st.popover(label, type="tertiary", key="uploads panel", on_change="rerun")).open:
            with panel:
                _show_list(list(known.values()), rename)


def kept_for() -> str:
    hours = site().settings.keep_hours
    return f"{hours:g} hour{'s' * (hours != 1)}"


def uploaded_at(upload: Upload) -> str:
    return local_time(upload.uploaded, "%d %b, %H:%M:%S").lstrip("0")


def _show_list(known: Sequence[Upload], rename: Callable[[Upload, str], None]) -> None:
    for upload in known:
        with st.container(horizontal=True, vertical_alignment="bottom", width=420):
            name = state.controlled(f"name of {upload.id}", upload.name, partial(rename, upload))
            st.text_input(f"{megabytes(upload.size)}, uploaded {uploaded_at(upload)}", **name)
            st.button("Forget", key=f"forget {upload.id}", on_click=_forget, args=([upload],))
    if len(known) > 1:
        st.caption("Where a file does not name its model or its agent, its own name does.")
        st.button("Forget all", on_click=_forget, args=(known,))


def _forget(chosen: Sequence[Upload]) -> None:
    st.session_state["uploads panel"] = len(chosen) < len(uploads.known())
    for upload in chosen:
        try:
            uploads.forget(upload)
        except UnavailableError as error:
            remark(f"{upload.name} is not forgotten: {error}.")


def _release(files: Sequence[UploadedFile]) -> None:
    """Drop Streamlit's own copies of the files, which it would keep in memory for as long as the user stays."""
    context = get_script_run_ctx()
    if context and (remove := getattr(context.uploaded_file_mgr, "remove_file", None)):
        for file in files:
            remove(context.session_id, file.file_id)
