"""Downloads. A file travels over the page's own connection, so it has no address that someone else could ask for.

Streamlit's download button would answer outside any run of the page: with the figures from before a value that is
still being typed, and for a share that has been revoked. A plain button's click waits its turn behind both.
"""

import json
import mimetypes
import re
import secrets
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st

from evaldial_app.core import dial
from evaldial_app.shells.page.dial import plotly_address
from evaldial_app.shells.page.messages import explained

_SCRIPT = dial.PLOTLY_LOADER + Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_PIECE_BYTES = 50_000_000  # Streamlit refuses a message of over 200 MB.


class Drawing(NamedTuple):
    """A figure that the visitor's browser turns into an image, so that the server needs none of its own."""

    figure: dict[str, Any]
    format: str
    scale: int


class _Download(NamedTuple):
    id: str
    name: str
    content: bytes
    drawing: dict[str, Any] | None


def file_named(title: str, suffix: str) -> str:
    return f"{'-'.join(re.findall(r'[a-z0-9]+', title.lower()))}.{suffix}"


def download_button(
    label: str, make: Callable[[], bytes | str | Drawing], file: str, *, key: str, **settings: Any
) -> None:
    """Show a button that makes its file when pressed. `key` must outlast the changes that come with the click."""
    if st.button(label, key=f"download {key}", icon=":material/download:", **settings):
        with explained(), st.spinner("Preparing…"):
            content, drawing = make(), None
            if isinstance(content, Drawing):
                drawing = {"format": content.format, "scale": content.scale, "plotly": plotly_address()}
                content = json.dumps(content.figure)
            content = content.encode() if isinstance(content, str) else content
            download = _Download(secrets.token_hex(8), file, content, drawing)
            _waiting()[download.id] = download


def deliver() -> None:
    """Hand the browser each file that was asked for, until it says that it has it."""
    for download in list(_waiting().values()):
        mount = st.components.v2.component("evaldial_download", js=_SCRIPT)
        starts = range(0, len(download.content) or 1, _PIECE_BYTES)
        about = {"id": download.id, "name": download.name, "type": mimetypes.guess_type(download.name)[0]}
        for place, start in enumerate(starts):
            header = json.dumps(about | {"drawing": download.drawing, "place": place, "pieces": len(starts)}).encode()
            mount(
                key=f"unseen download {download.id} {place}",
                data=header + b"\n" + download.content[start : start + _PIECE_BYTES],
                on_saved_change=partial(_forget, download.id),
            )


def _forget(download_id: str) -> None:
    _waiting().pop(download_id, None)


def _waiting() -> dict[str, _Download]:
    downloads: dict[str, _Download] = st.session_state.setdefault("downloads", {})
    return downloads
