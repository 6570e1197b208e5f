"""The uploads that a server keeps for one browser.

Each is a folder, `<hash of the browser's token>/<id>`, with `upload.json` and the files, named by their number. Only
the browser has the token, so neither an address nor a listing of the folder opens anything.
"""

import hashlib
import logging
import secrets
import shutil
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from evaldial import UnavailableError
from evaldial_app.core.atomic import write_atomically
from evaldial_app.core.checked import Checked
from evaldial_app.core.formats import megabytes
from evaldial_app.settings import Settings

ID_LENGTH = 12

_RECORD = "upload.json"
_OWNERS, _IDS = "[0-9a-f]" * 32, "[0-9a-f]" * ID_LENGTH
_WRITING_SECONDS = 3600
_WRITING = threading.Lock()


class Upload(Checked):
    """What is known of an uploaded file or folder.

    Attributes:
        id: the start of its digest.
        name: as its owner last called it.
        files: the names that its files were uploaded under. In a folder, they start with the folder's.
        choices: by the kind of data, what was said of how to read it, as a link's query.
    """

    version: Literal[1] = 1
    id: str = Field(pattern=f"^{_IDS}$")
    name: str
    files: tuple[str, ...]
    size: int
    uploaded: float
    expires: float = 0
    choices: dict[str, dict[str, list[str]]] = Field(default_factory=dict)


@dataclass(frozen=True)
class Workspace:
    settings: Settings
    token: str

    def uploads(self) -> dict[str, Upload]:
        """Those that have not expired, by their ids, the newest first."""
        live = (upload for _, upload in _recorded(self._folder, _IDS) if upload.expires > time.time())
        return {upload.id: upload for upload in sorted(live, key=lambda upload: -upload.uploaded)}

    def upload(self, upload_id: str) -> Upload | None:
        upload = _record(self._folder / upload_id)
        return upload if upload and upload.expires > time.time() else None

    def keep(self, uploads: Sequence[tuple[Upload, Sequence[bytes]]]) -> dict[str, str]:
        """Keep uploads, each with the content of its files. Returns by id why any is not kept, as a clause."""
        faults, quota = {}, self.settings.keep_quota_mb * 1e6
        with _WRITING:
            sweep(self.settings)
            sizes = {folder: other.size for folder, other in _recorded(_root(self.settings), f"{_OWNERS}/{_IDS}")}
            for upload, contents in uploads:
                free = max(quota - sum(sizes.values()) + sizes.get(self._folder / upload.id, 0), 0)
                try:
                    if upload.size > free:
                        room = f"{megabytes(free)} left of " * (upload.size <= quota) + megabytes(quota)
                        raise UnavailableError(
                            f"it takes {megabytes(upload.size)}, and this server has {room} for uploads"
                        )
                    self._write_whole(upload, contents)
                    sizes[self._folder / upload.id] = upload.size
                except UnavailableError as error:
                    faults[upload.id] = str(error)
        return faults

    def renew(self, upload: Upload) -> None:
        """Write the record of a kept upload, and start its time again."""
        renewed = upload.but(expires=time.time() + 3600 * self.settings.keep_hours)
        _write(self._folder / upload.id / _RECORD, renewed.model_dump_json().encode())

    def contents(self, upload: Upload) -> Iterator[bytes]:
        return ((self._folder / upload.id / str(place)).read_bytes() for place in range(len(upload.files)))

    def forget(self, upload: Upload) -> None:
        with _WRITING, _explained(), suppress(FileNotFoundError):
            shutil.rmtree(self._folder / upload.id)

    def _write_whole(self, upload: Upload, contents: Sequence[bytes]) -> None:
        """The record comes last, so that a crash leaves no half of an upload."""
        folder = self._folder / upload.id
        with _explained():
            for level in (_root(self.settings), self._folder, folder):
                level.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                for place, content in enumerate(contents):
                    _write(folder / str(place), content)
                self.renew(upload)
            except OSError:
                shutil.rmtree(folder, ignore_errors=True)
                raise

    @property
    def _folder(self) -> Path:
        return _root(self.settings) / hashlib.sha256(self.token.encode(errors="replace")).hexdigest()[:32]


def sweep(settings: Settings) -> None:
    """Delete every browser's expired uploads, and what a crash left half written. Other files are left alone."""
    root, now = _root(settings), time.time()
    for folder, upload in _recorded(root, f"{_OWNERS}/{_IDS}"):
        if upload.expires <= now:
            shutil.rmtree(folder, ignore_errors=True)
    for folder in root.glob(f"{_OWNERS}/{_IDS}"):
        with suppress(OSError):
            if not (folder / _RECORD).exists() and folder.stat().st_mtime < now - _WRITING_SECONDS:
                shutil.rmtree(folder)
    for owner in root.glob(_OWNERS):
        with suppress(OSError):
            if owner.stat().st_mtime < now - _WRITING_SECONDS:
                owner.rmdir()  # Only an empty one goes.


def _root(settings: Settings) -> Path:
    return Path(settings.keep_folder).expanduser()


def _recorded(folder: Path, pattern: str) -> Iterator[tuple[Path, Upload]]:
    return ((inner, upload) for inner in list(folder.glob(pattern)) if (upload := _record(inner)))


def _record(folder: Path) -> Upload | None:
    with suppress(OSError, ValidationError):  # It has just gone, or is of a later version.
        return Upload.model_validate_json((folder / _RECORD).read_bytes())
    return None


def _write(path: Path, content: bytes) -> None:
    write_atomically(path, content, draft=path.with_name(f"{secrets.token_hex(8)}.part"))


@contextmanager
def _explained() -> Iterator[None]:
    """Turn an error of the disk into a clause for the visitor. Its path goes only to the log."""
    try:
        yield
    except OSError as error:
        logging.getLogger("evaldial").error("The folder of uploads failed: %r", error)
        raise UnavailableError(f"the server cannot write to its folder of uploads ({error.strerror})") from error
