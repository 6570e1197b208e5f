"""Writing files. None replaces an input, has another format's name, or is left half written."""

import errno
import mimetypes
import os
import secrets
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from evaldial import InputError
from evaldial.readers import files_of
from evaldial_app.core.atomic import write_atomically
from evaldial_app.core.files import Opened
from evaldial_app.core.view import Format

_SUFFIXES: dict[Format, tuple[str, ...]] = {
    "HTML": (".html", ".htm"),
    "Markdown": (".md", ".markdown"),
    "PNG": (".png",),
    "SVG": (".svg",),
    "PDF": (".pdf",),
    "JSON": (".json", ".txt", ".yaml", ".yml"),  # JSON is valid YAML.
    "CSV": (".csv", ".txt"),
}
_MORE_FORMATS = (
    ".md .markdown .rst .rtf .docx .odt .xlsx .ods .pptx .odp .ipynb .webp .epub .yaml .yml .toml "
    ".jsonl .ndjson .parquet .feather .arrow .npy .npz .pt .pth .pkl .mat .gz .bz2 .xz .zst"
)
"""The suffixes of formats that Python's `mimetypes` lacks."""


class Output(NamedTuple):
    """A file to write. `is_earlier_one` tells whether a file's content is from an earlier run with this option."""

    path: Path
    format: Format
    content: bytes
    is_earlier_one: Callable[[bytes], bool] = lambda content: False


def paths_of(items: Iterable[Opened]) -> list[Path]:
    return [file.path for item in items for file in files_of(item) if file.path]


def check_name(path: Path, usual: Format, *others: Format) -> Format:
    """The format that `path` is named for, or the `usual` one for a name such as `out` or `run.7`. Refuse any other."""
    suffix = path.suffix.lower()
    if named := [format for format in (usual, *others) if suffix in _SUFFIXES[format]]:
        return named[0]
    if suffix in mimetypes.MimeTypes().types_map[True] or suffix in _MORE_FORMATS.split():
        endings = ", ".join(_SUFFIXES[format][0] for format in others)
        raise InputError(
            f"{path} is named as a {suffix} file, but what is written is {usual}. "
            f"Name it {path.with_suffix(_SUFFIXES[usual][0])}{f', or end it in one of {endings}' * bool(others)}."
        )
    return usual


def save(outputs: Sequence[Output], *, inputs: Sequence[Path]) -> None:
    """Write all the `outputs`, unless one of them is refused."""
    targets = [Path(os.path.realpath(os.path.expanduser(output.path))) for output in outputs]  # noqa: PTH111 (it never raises)
    for output, target in zip(outputs, targets, strict=True):
        if _is_stream(output.path):
            continue
        if targets.count(target) > 1:
            raise InputError(f"{output.path} is named for two outputs. Give each a file of its own.")
        is_input = os.path.isfile(target) and any(map(target.samefile, filter(Path.exists, inputs)))  # noqa: PTH113
        if is_input and not output.is_earlier_one(target.read_bytes()):
            raise InputError(f"{output.path} is being read. Name another file to write.")
        check_name(output.path, output.format)
    for output, target in zip(outputs, targets, strict=True):
        try:
            _write(output, target)
        except OSError as error:
            raise InputError(f"{output.path} cannot be written: {error.strerror}.") from error


def _write(output: Output, target: Path) -> None:
    if _is_stream(output.path):
        output.path.write_bytes(output.content)
    elif target.exists() and not os.access(target, os.W_OK):  # A rename would not ask.
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    else:
        write_atomically(target, output.content, draft=target.with_name(f".evaldial-{secrets.token_hex(8)}.part"))


def _is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device, such as /dev/stdout, which is written to and never replaced."""
    is_special = os.path.exists(path) and not os.path.isfile(path)  # noqa: PTH110, PTH113 (these never raise)
    return is_special or path.parent.as_posix() in ("/dev", "/dev/fd", "/proc/self/fd")
