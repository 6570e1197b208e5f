"""A folder of files, on disk or uploaded."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any, Self, TypeAlias, cast

from evaldial.errors import InputError
from evaldial.readers._memory import as_trials, is_by_name, is_pair, is_whole
from evaldial.readers._plan import Kind
from evaldial.readers._source import Source, SourceLike, expanded, is_path, sources_named_apart

MOST_FILES = 100_000

_DATA = re.compile(
    r"(?i)(\.(jsonl?|ndjson|eval|xml|[ct]sv|txt|parquet|xlsx?|ods|np[yz]|pth?|mat|trec)|qrels)(\.(gz|bz2|xz))?$"
)


@dataclass(frozen=True)
class Folder:
    """A folder's files, from disk or uploaded. Each file's name starts with the folder's.

    Attributes:
        name: the folder's own name, without its parents.
        files: the files that may hold results, to judge by their extensions.
        others: the names of the other files.

    Example:
        >>> from evaldial.readers import Folder, Source
        >>> uploads = [Source.from_bytes("run/a.csv", b"x"), Source.from_bytes("run/notes.md", b"y")]
        >>> folder = Folder.from_sources("run", uploads)
        >>> [file.name for file in folder.files], folder.others
        (['run/a.csv'], ('run/notes.md',))
    """

    name: str
    files: tuple[Source, ...]
    others: tuple[str, ...] = ()

    @classmethod
    def from_path(cls, path: str | os.PathLike[str]) -> Self:
        """Search a folder on disk and all under it, but for hidden files and folders.

        Args:
            path: the folder. A leading `~` is expanded.

        Returns:
            The folder, with its files in the order of their paths.

        Raises:
            InputError: it cannot be read, holds over 100,000 files, or has a file that is over the limit on size.
        """
        root = Path(os.path.abspath(expanded(path)))  # noqa: PTH100 (`resolve` would rename a link)
        paths = sorted(islice(_walk(root), MOST_FILES + 1))
        if len(paths) > MOST_FILES:
            raise InputError(f"{path} holds over {MOST_FILES:,} files. Name a folder inside it.")
        names = {file.relative_to(root.parent).as_posix(): file for file in paths}
        wanted = {name: file for name, file in names.items() if _DATA.search(name) and file.is_file()}
        files = tuple(replace(Source.from_path(file), name=name) for name, file in wanted.items())
        return cls(root.name, files, tuple(name for name in names if name not in wanted))

    @classmethod
    def from_sources(cls, name: str, sources: Iterable[Source]) -> Self:
        """Gather files that are already open, such as uploads, but for hidden ones.

        Args:
            name: the folder's name.
            sources: its files, each named by a path that starts with `name`.

        Returns:
            The folder, with its files in the order of their names.
        """
        shown = [source for source in sources if not any(map(_is_hidden, PurePosixPath(source.name).parts[1:]))]
        shown.sort(key=lambda source: source.name)
        others = tuple(source.name for source in shown if not _DATA.search(source.name))
        return cls(name, tuple(source for source in shown if _DATA.search(source.name)), others)

    @cached_property
    def digest(self) -> str:
        """A SHA-256 of the names, contents and paths of `files`, and of the names of the `others`."""
        listing = [(file.name, file.digest, file.path) for file in self.files]
        return hashlib.sha256(repr((listing, self.others)).encode()).hexdigest()

    def renamed(self, name: str) -> Self:
        """Copy the folder under another name.

        Args:
            name: the new name.

        Returns:
            A folder in which every file's name starts with `name`. Nothing changes on disk.
        """
        files = tuple(replace(file, name=name + file.name.removeprefix(self.name)) for file in self.files)
        return type(self)(name, files, tuple(name + other.removeprefix(self.name) for other in self.others))


Opened: TypeAlias = Source | Folder


def may_hold_results(name: str, *, is_folder: bool = False) -> bool:
    """Tell by its name whether a `Folder` would take in a file, or search a folder, that lies in it.

    Args:
        name: the name alone, without any folder.
        is_folder: whether it is a folder's.

    Returns:
        False if it is hidden, or if no reader takes a file with its extension.

    Example:
        >>> from evaldial.readers import may_hold_results
        >>> may_hold_results("run.jsonl.gz"), may_hold_results("notes.md")
        (True, False)
    """
    return not _is_hidden(name) and (is_folder or bool(_DATA.search(name)))


def files_of(item: Opened) -> Sequence[Source]:
    """List the files that a file or a folder stands for.

    Args:
        item: a `Source` or a `Folder`.

    Returns:
        A folder's `files`, or the file alone.

    Example:
        >>> from evaldial.readers import Folder, Source, files_of
        >>> file = Source.from_bytes("run/a.csv", b"x")
        >>> list(files_of(Folder.from_sources("run", [file]))) == files_of(file) == [file]
        True
    """
    return item.files if isinstance(item, Folder) else [item]


def open_path(path: SourceLike | Folder) -> Opened:
    """Open a path as a file or as a folder, whichever it is.

    Args:
        path: a path, or "-" for standard input. A `Source` or a `Folder` is returned as it is, and data in memory
            becomes a `Source`.

    Returns:
        A `Folder` for a folder, and otherwise a `Source`.

    Raises:
        InputError: the path is missing, cannot be read, or is over a limit.

    Example:
        >>> import tempfile
        >>> from pathlib import Path
        >>> from evaldial.readers import open_path
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     _ = Path(folder, "a.csv").write_text("x")
        ...     print(len(open_path(folder).files), open_path(Path(folder, "a.csv")).name)
        1 a.csv
    """
    if isinstance(path, Folder):
        return path
    if is_path(path) and os.path.isdir(expanded(path)):  # noqa: PTH112 (Path's version raises on a long name)
        return Folder.from_path(path)
    return Source.of(path)


def open_all(items: Sequence[SourceLike | Folder], kind: Kind | None = None) -> list[Opened]:
    """Open files, folders and data in memory, as every reader does, under distinct names.

    Args:
        items: each what `open_path` takes, a list of those, or a dict of frames by their models' names. A matrix and
            then a vector are one item: a model's outputs and the true labels.
        kind: what they are to be read as. For "trials", a dict may also have a matrix for each agent, or scores of
            uneven lengths for each scenario.

    Returns:
        A `Source` or a `Folder` for each.

    Raises:
        InputError: a path cannot be opened, or an item holds no rows.

    Example:
        >>> import pandas as pd
        >>> from evaldial.readers import open_all
        >>> frame = pd.DataFrame({"confidence": [0.9, 0.6], "correct": [1, 0]})
        >>> [source.name for source in open_all([frame, {"bert": frame, "roberta": frame}])]
        ['data', 'bert', 'roberta']
    """
    opened: list[Opened] = []
    for item in [tuple(items)] if is_pair(tuple(items)) else items:
        item = as_trials(item) if kind == "trials" else item
        if is_by_name(item):
            opened += [Source.from_data(data, str(name)) for name, data in cast(Mapping[Any, Any], item).items()]
        elif isinstance(item, list | tuple) and item and all(map(_is_openable, item)):
            opened += map(open_path, item)
        else:
            opened.append(open_path(item))
    return named_apart(opened)


def _is_openable(item: object) -> bool:
    return isinstance(item, Source | Folder) or is_path(item) or is_whole(item)


def named_apart(items: Sequence[Opened]) -> list[Opened]:
    """Give files and folders distinct names.

    Files of one name are told apart by their folders on disk, or else numbered. A second folder of one name is
    numbered.

    Args:
        items: each a `Source` or a `Folder`.

    Returns:
        The items in their order, renamed where needed.

    Example:
        >>> from evaldial.readers import Source, named_apart
        >>> uploads = [Source.from_bytes("a.csv", b"1"), Source.from_bytes("a.csv", b"2")]
        >>> [file.name for file in named_apart(uploads)]
        ['a.csv', 'a (2).csv']
    """
    files = iter(sources_named_apart([item for item in items if isinstance(item, Source)]))
    named: dict[str, Opened] = {}
    for item in items:
        if isinstance(item, Source):
            item = next(files)
        elif item.name in named:
            copies = (f"{item.name} ({copy})" for copy in range(2, len(items) + 2))
            item = item.renamed(next(name for name in copies if name not in named))
        named[item.name] = item
    return list(named.values())


def _walk(root: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from error

    for folder, inner, files in os.walk(root, onerror=refuse):
        inner[:] = [name for name in inner if not _is_hidden(name)]
        yield from (Path(folder, name) for name in files if not _is_hidden(name))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__pycache__", "__MACOSX", "node_modules")
