"""A file to read, on disk or in memory."""

import hashlib
import mmap
import os
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any, BinaryIO, Self, TextIO, TypeAlias, TypeGuard

from evaldial._core.limits import check_limit
from evaldial.errors import InputError
from evaldial.readers._memory import encoded
from evaldial.readers._unpack import decompressed

_Stamp: TypeAlias = tuple[int, int, int, int]

_MOST_BYTES_HELD = 2**22


@dataclass(frozen=True)
class Source:
    """A named file, on disk or in memory. Make one with `from_path`, `from_bytes` or `from_data`.

    Two sources are equal when their names and their contents are, so they can key caches.

    Attributes:
        name: what messages and plans call the file. In a `Folder`, it starts with the folder's name.
        digest: a SHA-256 of the content as it is stored, in hex.
        path: where the file is on disk, or None for an upload or a pipe.

    Example:
        >>> import gzip
        >>> from evaldial.readers import Source
        >>> source = Source.from_bytes("gpt-4.5.csv.gz", gzip.compress(b"a,b"))
        >>> source.stem, source.suffix, source.read()
        ('gpt-4.5', '.csv', b'a,b')
    """

    name: str
    digest: str
    path: Path | None = field(default=None, compare=False)
    _content: bytes | mmap.mmap | _Stamp = field(default=b"", compare=False, repr=False)
    _unwritten_suffix: str = field(default="", compare=False, repr=False)

    @classmethod
    def from_data(cls, data: Any, name: str = "data") -> Self:
        """Make a source of data that is in memory. It is a copy, which later changes to `data` do not reach.

        Args:
            data: a frame of pandas or polars, an Arrow table, a dict of arrays or tensors, an array, a list of records,
                or a pair of a matrix and its true labels. Arrays are matched by position.
            name: what messages and plans call it, and its model if it has only one.

        Returns:
            A source that reads as a file of the same data would.

        Raises:
            InputError: `data` is none of these, or has columns of one name or rows of different lengths.
        """
        suffix, content = encoded(data, name)
        return replace(cls.from_bytes(name, content), _unwritten_suffix=suffix)

    @classmethod
    def from_bytes(cls, name: str, content: bytes) -> Self:
        """Make a source of content that is in memory, such as an upload.

        Args:
            name: the file's name, with its extension.
            content: its bytes. Over 4 MiB, they move to a nameless temporary file, which goes when the source does.

        Returns:
            A source with no `path`.
        """
        digest = hashlib.sha256(content).hexdigest()
        if len(content) > _MOST_BYTES_HELD:
            with suppress(OSError), tempfile.TemporaryFile() as file:  # Without room on disk it stays here.
                file.write(content)
                file.flush()
                return cls(name, digest, None, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        return cls(name, digest, None, content)

    @classmethod
    def from_path(cls, path: str | os.PathLike[str]) -> Self:
        """Open a file as it is now. An unchanged file is digested only once.

        Args:
            path: the file, or "-" for standard input. A leading `~` is expanded.

        Returns:
            A source with the file's name, less its folders. Standard input is named "stdin".

        Raises:
            InputError: the path is missing, is a folder, cannot be read, or is over the limit on size.
        """
        file = expanded(path)
        with _explained(file):
            # pathlib spells ./- as -, so a Path means a file of that name if there is one.
            if path == "-" or (path == Path("-") and not file.exists()):
                return cls._from_standard_input(sys.stdin)
            if file.is_dir():
                raise InputError(f"{file} is a folder. Name the files in it.")
            if not file.is_file():  # A pipe can be read only once.
                with file.open("rb") as stream:
                    return cls.from_bytes(file.name, _piped(stream, file.name))
            stamp = _stamp(file)
            if file.suffix.lower() not in (".npy", ".parquet"):  # Those can be read in pieces.
                check_limit("file_mb", stamp[1] / 1e6, f"{file.name} is {{}} MB")
            return cls(file.name, _digest(file.absolute(), stamp), file, stamp)

    @classmethod
    @lru_cache(maxsize=1)
    def _from_standard_input(cls, stream: TextIO | None) -> Self:
        """Read the stream once, and give the same source to whoever asks again."""
        return cls.from_bytes("stdin", _piped(stream.buffer, "stdin") if stream else b"")

    @classmethod
    def of(cls, source: "SourceLike", name: str = "data") -> "Source":
        """Open a path or data in memory, unless it is a source already.

        Args:
            source: what `from_path` or `from_data` takes, or a `Source`.
            name: what to call data in memory.

        Returns:
            The source.
        """
        if isinstance(source, Source):
            return source
        return cls.from_path(source) if is_path(source) else cls.from_data(source, name)

    @property
    def suffix(self) -> str:
        """The extension in lower case, without that of a compression. Data in memory has one for its format."""
        return self._unwritten_suffix or self._plain_name.suffix.lower()

    @property
    def stem(self) -> str:
        """The name without its extensions. A version such as the .5 of `gpt-4.5` is no extension."""
        if self._unwritten_suffix:
            return self.name
        name = str(self._plain_name)
        return re.sub(r"(?<=[^/])\.[A-Za-z]\w{0,7}$", "", name)

    @property
    def location(self) -> PurePath:
        """The `stem` under as many of its folders as are known, since those may name a model."""
        if self.path is None:
            return PurePath(self.stem)
        folders = Path(os.path.abspath(self.path)).parts[1:-1]  # noqa: PTH100 (`resolve` would rename a link)
        return PurePath(*folders, PurePath(self.stem).name)

    def read(self) -> bytes:
        """Return the whole content, with gzip, bzip2 or xz compression undone.

        Raises:
            InputError: the file has changed since it was opened, cannot be read or unpacked, or is over a limit.
        """
        size = self._content[1] if isinstance(self._content, tuple) else len(self._content)
        check_limit("file_mb", size / 1e6, f"{self.name} is {{}} MB")
        content = self._read_path() if isinstance(self._content, tuple) else self._content[:]
        return decompressed(content, self.name)

    @property
    def _plain_name(self) -> PurePath:
        return PurePath(re.sub(r"(?i)\.(gz|bz2|xz)$", "", self.name))

    def _read_path(self) -> bytes:
        assert self.path is not None
        with _explained(self.path):
            content = self.path.read_bytes()
            if _stamp(self.path) != self._content:
                raise InputError(f"{self.path} changed while it was being read. Open it again.")
        return content


SourceLike: TypeAlias = Source | str | os.PathLike[str] | Any
"""A file, or data in memory, which may be of any library's type."""


def is_path(value: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(value, str | os.PathLike)


def expanded(path: str | os.PathLike[str]) -> Path:
    """Make a `Path`, with a leading `~` expanded."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's version raises on an unknown user)


def sources_named_apart(sources: Sequence[Source]) -> list[Source]:
    """Give `sources` distinct names: files of one name are told apart by their folders, or numbered."""
    named: dict[str, Source] = {}
    for source in sources:
        name = source.name
        twins = [other.path.absolute() for other in sources if other.name == name and other.path]
        if source.path and len(set(twins)) > 1:
            name = source.path.absolute().relative_to(os.path.commonpath(twins)).as_posix()
        unnumbered, copy = name, 1
        while name in named:
            copy += 1
            name = f"{source.stem} ({copy}){unnumbered.rpartition(source.stem)[2]}"
        named[name] = replace(source, name=name)
    return list(named.values())


def _piped(stream: BinaryIO, name: str) -> bytes:
    blocks: list[bytes] = []
    while block := stream.read(10**7):
        blocks.append(block)
        check_limit("file_mb", 10 * (len(blocks) - 1), f"{name} is over {{}} MB")
    return b"".join(blocks)


def _stamp(path: Path) -> _Stamp:
    """Return what changes whenever a file does: its inode, its size and its times."""
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@lru_cache(maxsize=2**17)
def _digest(path: Path, stamp: _Stamp) -> str:
    """Hash a file. `stamp` is only there to key the cache, so that a changed file is hashed again."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Turn an error of the file system into a message about `path`."""
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"There is no file {path}.") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
