"""Where shares are kept: a folder, or any file system that fsspec knows.

The owner's key is random. A link holds its hash, and a file's name holds the hash of that, with the time at which
it expires. So a link cannot revoke, and a listing of the store opens nothing.
"""

import hashlib
import logging
import re
import secrets
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from evaldial import EvaldialError, InputError, UnavailableError
from evaldial_app.core.atomic import write_atomically
from evaldial_app.core.bundle import Bundle
from evaldial_app.core.cache import cached
from evaldial_app.core.formats import megabytes
from evaldial_app.settings import Settings

_NAME = re.compile(r"([0-9a-f]{32})\.(\d+)\.(zip|part)")
_WRITING_SECONDS = 3600
_SAVING = threading.Lock()


class Share(NamedTuple):
    id: str
    owner_key: str
    expires: int


class _NoAnswer(UnavailableError):
    """The store failed in a way that may pass."""


class _Entry(NamedTuple):
    path: str
    stem: str
    expires: int
    is_whole: bool
    size: int


@dataclass(frozen=True)
class Store:
    settings: Settings

    def save(self, bundle: Bundle) -> Share:
        """Store a bundle. Its file gets its name only once it is whole, so a crash leaves no half of a share."""
        content, key = bundle.to_bytes(), secrets.token_urlsafe(24)
        share = Share(id_of(key), key, int(time.time() + 86400 * self.settings.share_days))
        with _SAVING, self._opened() as (system, root):
            used = sum(entry.size for entry in _entries(system, root))
            _check_room(len(content), used, self.settings.store_mb * 1e6)
            stem = f"{root}/{_hash(share.id)}"
            part, whole = f"{stem}.{int(time.time() + _WRITING_SECONDS)}.part", f"{stem}.{share.expires}.zip"
            try:
                (_write_locally if _is_local(system) else _write_remotely)(system, part, whole, content)
            except BaseException:
                with suppress(Exception):
                    system.rm_file(part)
                raise
        return share

    def open(self, share_id: str) -> Bundle:
        with self._opened() as (system, root):
            for entry in _entries(system, root):
                if entry.stem == _hash(share_id) and entry.is_whole:
                    return _read(self, entry.path)
        raise InputError("This share does not exist: it has expired or been revoked, or the link is damaged.")

    def live(self, share_ids: Iterable[str]) -> set[str]:
        """Those of `share_ids` that have neither expired nor been revoked."""
        with self._opened() as (system, root):
            stems = {entry.stem for entry in _entries(system, root) if entry.is_whole}
        return {share_id for share_id in share_ids if _hash(share_id) in stems}

    def check(self) -> None:
        """Refuse a store that is set wrongly. One that only does not answer just now may still come back."""
        url = self.settings.store
        if "::" in url:
            raise InputError("The store cannot be a chain of URLs, with '::' between them. Give only the last one.")
        if scheme := re.match(r"(\w{2,}):(?!//)", url):
            raise InputError(f"The store starts as a URL does, but lacks the two slashes of {scheme[1]}://.")
        if "://" in url and self.settings.store_mb:
            with suppress(_NoAnswer), self._opened() as (system, root):
                _check_bucket(system, root)

    def revoke(self, owner_key: str) -> bool:
        """Delete the share of `owner_key`, and return whether there was one."""
        with self._opened() as (system, root):
            entries = [entry for entry in _entries(system, root) if entry.stem == _hash(id_of(owner_key))]
            for entry in entries:
                system.rm_file(entry.path)
        return bool(entries)

    @contextmanager
    def _opened(self) -> Iterator[tuple[Any, str]]:
        """Yield the store's file system and root. A failure's details may hold its keys, so they go only to the log."""
        import fsspec

        try:
            protocol, _ = fsspec.core.split_protocol(self.settings.store)
            if protocol not in (None, *fsspec.available_protocols()):
                raise InputError(f"The store's URL starts with {protocol}://, which fsspec does not know.")
            system, root = fsspec.url_to_fs(self.settings.store)
            yield system, root.rstrip("/")
        except EvaldialError:
            raise
        except ImportError as error:
            raise UnavailableError(f"The store needs a package that is not installed: {error}.") from error
        except Exception as error:  # Each file system has errors of its own.
            logging.getLogger("evaldial").error("The store failed: %r", error)
            reason = f" ({error.strerror})" if isinstance(error, OSError) and error.errno else ""
            raise _NoAnswer(f"The store cannot be used{reason}. The server's log says why.") from error


def _check_room(size: int, used: int, quota: float) -> None:
    takes, whole = f"this share takes {megabytes(size)}", megabytes(quota)
    if size > quota:
        raise InputError(f"The store is too small: {takes}, and its whole quota is {whole}. Send the report instead.")
    if used + size > quota:
        raise InputError(
            f"The store is full: {takes}, and {megabytes(max(quota - used, 0))} of its {whole} are free. "
            "Room comes as shares expire or their owners revoke them. The report needs none."
        )


@cached
def _read(store: Store, path: str) -> Bundle:
    with store._opened() as (system, _):
        return Bundle.from_bytes(system.cat_file(path))


def _entries(system: Any, root: str) -> list[_Entry]:
    """List the store's shares, deleting those that have expired. Files that are not named as ours are left alone."""
    system.invalidate_cache()
    try:
        listing = system.ls(root, detail=True)
    except FileNotFoundError:
        return []
    named = ((entry, _NAME.fullmatch(entry["name"].rpartition("/")[2])) for entry in listing)
    entries = [
        _Entry(entry["name"], name[1], int(name[2]), name[3] == "zip", entry["size"]) for entry, name in named if name
    ]
    expired = [entry for entry in entries if entry.expires <= time.time()]
    for entry in expired:
        with suppress(OSError):
            system.rm_file(entry.path)
    return [entry for entry in entries if entry not in expired]


def _is_local(system: Any) -> bool:
    from fsspec.implementations.local import LocalFileSystem

    return isinstance(system, LocalFileSystem)


def _check_bucket(system: Any, root: str) -> None:
    """Refuse a bucket that does not exist. An object store's paths start with the bucket, and others with a slash."""
    if _is_local(system) or not (bucket := root.partition("/")[0]):
        return
    try:
        with suppress(PermissionError):  # It exists, and the keys may be for a part of it alone.
            system.ls(bucket)
    except FileNotFoundError as error:
        raise InputError("The store's bucket does not exist. Check its name, or make it first.") from error


def _write_locally(_: Any, part: str, whole: str, content: bytes) -> None:
    Path(part).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(Path(whole), content, draft=Path(part))


def _write_remotely(system: Any, part: str, whole: str, content: bytes) -> None:
    _check_bucket(system, root := part.rpartition("/")[0])  # Else makedirs would make it.
    system.makedirs(root, exist_ok=True)
    system.pipe_file(part, content)
    system.mv(part, whole)


def id_of(owner_key: str) -> str:
    return _hash(owner_key)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
