"""Bytes to text, in whatever encoding a spreadsheet or a shell saved them."""

import codecs
import re

import pyarrow as pa

from evaldial.errors import InputError

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def to_utf8(content: bytes, file: str) -> bytes:
    """`content` as UTF-8 without a byte-order mark. Text that is so already is not copied."""
    head = content[:4096]
    encoding = next((name for mark, name in _MARKS.items() if head.startswith(mark)), None)
    if encoding is None and head.count(0) > len(head) / 4:
        encoding = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    if encoding is None and not _is_utf8(content):
        encoding = "cp1252"
    try:
        text = content if encoding is None else content.decode(encoding).encode()
    except UnicodeError as error:
        raise InputError(_not_text(file)) from error
    if control := re.search(rb"[\x00-\x08]", text[:4096]):
        line = text.count(b"\n", 0, control.start()) + 1
        raise InputError(f"{_not_text(file)} Line {line} holds the control byte {control[0][0]:#04x}.")
    return text.removeprefix(codecs.BOM_UTF8)


def _is_utf8(content: bytes) -> bool:
    offsets = pa.array([0, len(content)], pa.int64()).buffers()[1]
    try:  # Arrow checks in place, where `decode` would copy the whole file.
        pa.LargeStringArray.from_buffers(1, offsets, pa.py_buffer(content)).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _not_text(file: str) -> str:
    return f"{file} is neither text (UTF-8, UTF-16 or Windows-1252) nor a binary format that evaldial reads."
