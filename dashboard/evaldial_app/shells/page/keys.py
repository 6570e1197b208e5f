"""A file is known by a key, `origin:name`, which is what the URL holds.

This is the one place where a key becomes a file, so no link can open what the visitor may not.
"""

from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any

import streamlit as st

from evaldial.readers import open_path
from evaldial_app.core.bundle import Bundle
from evaldial_app.core.bundled import SAMPLE_FOLDER
from evaldial_app.core.files import Opened
from evaldial_app.core.input import Input
from evaldial_app.sharing.links import served_keys, served_path
from evaldial_app.shells.page import uploads
from evaldial_app.shells.page.site import site
from evaldial_app.shells.page.uploader import kept_for, uploaded_at
from evaldial_app.views import all_views

_MOST_SHARES = 20


def open_shares(keys: Sequence[str]) -> list[Bundle]:
    """Open the shares among `keys`, for this run. The store is asked at each, so a revoke holds at once."""
    named = (key.removeprefix("share:").partition("/")[0] for key in keys if key.startswith("share:"))
    _shares().clear()
    _shares().update({share: site().store.open(share) for share in list(dict.fromkeys(named))[:_MOST_SHARES]})
    return list(_shares().values())


def are_still_there(keys: Iterable[str]) -> bool:
    """Whether no upload among `keys` has been forgotten, and no share that the page last opened has been revoked."""
    has_uploads = all(uploads.record_of(key) for key in keys if key.startswith("upload:"))
    return has_uploads and (not _shares() or site().store.live(_shares()) == _shares().keys())


def path_of(key: str) -> str | None:
    """The path that `key` stands for, if it is one that the visitor may open."""
    origin, _, name = key.partition(":")
    if origin == "sample":
        return str(SAMPLE_FOLDER / name) if name in _samples() else None
    if origin == "path":
        return name if site().is_local else None
    return served_path(key, site().paths)


def file_of(key: str) -> Opened | None:
    """The file or folder of `key`, or None if it is not there. Raises if it cannot be read."""
    origin, _, name = key.partition(":")
    if origin == "upload":
        return uploads.opened(key)
    if origin == "share":
        share, _, place = name.partition("/")
        files = _shares()[share].files if share in _shares() else ()
        return {str(number): file for number, file in enumerate(files)}.get(place)
    return open_path(path) if (path := path_of(key)) else None


def is_there(key: str) -> bool:
    return bool(file_of(key) if key.startswith(("upload:", "share:")) else path_of(key))


def why_missing(key: str) -> str:
    origin, _, name = key.partition(":")
    if origin == "upload":
        lasts = f"is kept for {kept_for()} unless it is forgotten" if site().settings.keeps_uploads else "is not kept"
        return (
            f"{uploads.parts_of(key)[1]} was an upload. An upload is private to the browser that sent it, and {lasts}. "
            "Upload the same file to get this view back."
        )
    reasons = {
        "served": f"This server does not serve {name}, or has several files of that name.",
        "path": f"{name} is a path, and {site().why_no_paths}.",
    }
    return reasons.get(origin, "The link is damaged: it names a file that is not there.")


def titles(file_type: Input[Any], keys: Sequence[str]) -> dict[str, str]:
    """All that the visitor can pick, with the open `keys` first. No two have one title."""
    open_ids = {uploads.parts_of(key)[0] for key in keys}
    offered = {key: title_of(key) for key in [*keys, *served_keys(site().paths)]}
    for upload in (upload for upload in uploads.known().values() if upload.id not in open_ids):
        offered[uploads.key_of(upload.id, upload.name)] = f"{upload.name}, uploaded {uploaded_at(upload)}"
    offered |= {key: title_of(key) for key in (f"sample:{name}" for name in file_type.samples)}
    distinct: dict[str, str] = {}
    for key, title in offered.items():
        distinct[key] = f"{title} ({len(distinct) + 1})" if title in distinct.values() else title
    return distinct


def typed_path(key: str, item: Opened) -> str | None:
    """What the visitor would type in a command for the file, if they can get it."""
    if key.startswith("upload:"):
        return item.name
    if site().is_local:
        return path_of(key)
    return f"sample_data/{item.name}" if key.startswith("sample:") else None


def title_of(key: str) -> str:
    """What the visitor knows a file by. It must be there."""
    origin, _, name = key.partition(":")
    if origin == "sample":
        return f"Sample: {_samples()[name]}"
    if origin == "path" and (place := PurePath(name)).parent.name:
        return f"{place.name} in {place.parent}"  # The field cuts off a title's end.
    return item.name if origin in ("upload", "share") and (item := file_of(key)) else name


def _samples() -> dict[str, str]:
    return {name: title for view in all_views() for name, title in view.input.samples.items()}


def _shares() -> dict[str, Bundle]:
    shares: dict[str, Bundle] = st.session_state.setdefault("open shares", {})
    return shares
