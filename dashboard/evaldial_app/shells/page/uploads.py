"""A visitor's uploads. The server keeps them for that browser; one that it cannot keep lasts while a page has it open.

An upload's key is `upload:<id>/<name>`. The id comes from its content, so a key never opens other data of that name.
"""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import streamlit as st

from evaldial.readers import Folder, Source, files_of
from evaldial_app.core.files import Opened
from evaldial_app.hosting.workspace import ID_LENGTH, Upload
from evaldial_app.shells.page.browser import await_token, workspace

_KEY = re.compile(rf"upload:(?:([0-9a-f]{{{ID_LENGTH}}})/)?(.*)", re.DOTALL)
_RENEWING_SECONDS = 60


class File(NamedTuple):
    name: str
    content: bytes


class _Held(NamedTuple):
    """An upload in memory. `fault` says why it is not kept, if it is not."""

    upload: Upload
    item: Opened
    fault: str | None = None


def key_of(upload_id: str, name: str) -> str:
    return f"upload:{upload_id}/{name}"


def parts_of(key: str) -> tuple[str, str]:
    """The id and the name in a key. Another kind of key has neither, and one of release 0.1.0 has no id."""
    match = _KEY.fullmatch(key)
    return (match[1] or "", match[2]) if match else ("", "")


def known() -> dict[str, Upload]:
    """All that the visitor can open, by their ids."""
    kept = own.uploads() if (own := workspace()) else {}
    return {upload_id: held.upload for upload_id, held in _held().items() if held.fault} | kept


def record_of(key: str) -> Upload | None:
    """What is known of the upload of `key`, unless that is gone."""
    upload_id, _ = parts_of(key)
    if (held := _held().get(upload_id)) and held.fault:
        return held.upload
    return own.upload(upload_id) if upload_id and (own := workspace()) else None


def faults() -> dict[str, str]:
    """By id, why each upload that is not kept is not."""
    return {upload_id: held.fault for upload_id, held in _held().items() if held.fault}


def take(files: Sequence[File], is_wanted: Callable[[Opened], bool]) -> list[str]:
    """Keep those of the uploaded files and folders that are wanted, and return their keys."""
    taken, earlier = list[tuple[Upload, list[bytes]]](), known()
    for group in _grouped(files):
        item, names = _item([Source.from_bytes(*file) for file in group]), tuple(file.name for file in group)
        if is_wanted(item):
            upload_id, read = item.digest[:ID_LENGTH], {file.name for file in files_of(item)}
            contents = [file.content if file.name in read else b"" for file in group]
            upload = Upload(
                id=upload_id, name=item.name, files=names, size=sum(map(len, contents)), uploaded=time.time()
            )
            taken.append((upload.but(choices=earlier.get(upload_id, upload).choices), contents))
            _held()[upload_id] = _Held(taken[-1][0], item)
    if own := workspace():
        refused = own.keep(taken)
    else:
        refused = {upload.id: "nothing is kept for this browser" for upload, _ in taken}
    _held().update({upload_id: _held()[upload_id]._replace(fault=fault) for upload_id, fault in refused.items()})
    return [key_of(upload.id, upload.name) for upload, _ in taken]


def opened(key: str) -> Opened | None:
    """The upload of `key`, under the name that is in it; or None if it is gone."""
    upload_id, name = parts_of(key)
    if upload_id not in _held():
        await_token()
    if (upload := record_of(key)) is None:
        return None
    if upload_id not in _held() and (own := workspace()):
        try:
            sources = list(map(Source.from_bytes, upload.files, own.contents(upload)))
        except FileNotFoundError:
            return None
        _held()[upload_id] = _Held(upload, _item(sources))
    if time.time() - st.session_state.setdefault("renewed", {}).get(upload_id, 0) > _RENEWING_SECONDS:
        st.session_state["renewed"][upload_id] = time.time()
        update(upload)
    item = _held()[upload_id].item
    return item if item.name == name else item.renamed(name) if isinstance(item, Folder) else replace(item, name=name)


def update(upload: Upload) -> None:
    """Record a new name or new choices, and start the upload's time again."""
    if upload.id in faults():
        _held()[upload.id] = _held()[upload.id]._replace(upload=upload)
    elif own := workspace():
        with suppress(OSError):  # Another tab has just forgotten it, or the disk is full. The address still has both.
            own.renew(upload)


def forget(upload: Upload) -> None:
    _held().pop(upload.id, None)
    if own := workspace():
        own.forget(upload)


def release(keys: Collection[str]) -> None:
    """Free the memory of the uploads that none of `keys` names."""
    for upload_id in _held().keys() - {parts_of(key)[0] for key in keys}:
        del _held()[upload_id]


def _grouped(files: Sequence[File]) -> list[list[File]]:
    """Each loose file alone, and then each folder's files, which come named by their paths."""
    folders = defaultdict(list)
    for file in files:
        folders[file.name.partition("/")[0] if "/" in file.name else None].append(file)
    return [*([file] for file in folders.pop(None, [])), *folders.values()]


def _item(sources: list[Source]) -> Opened:
    folder, slash, _ = sources[0].name.partition("/")
    return Folder.from_sources(folder, sources) if slash else sources[0]


def _held() -> dict[str, _Held]:
    held: dict[str, _Held] = st.session_state.setdefault("uploads", {})
    return held
