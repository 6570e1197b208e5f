"""The fast paths for long JSON Lines and lists of records, in which Arrow makes no object of each value."""

import io
import json
import re
from collections import defaultdict
from itertools import islice, pairwise
from typing import Any

import pyarrow as pa

from evaldial._core.compute.threads import in_threads
from evaldial._core.limits import check_shape
from evaldial.readers._source import Source
from evaldial.readers._tables._columnar import arrow_frame
from evaldial.readers._tables._nested import runs_field
from evaldial.readers._tables._records import check_nesting
from evaldial.readers._tables._table import Table, make_table

HEAD_LINES = 1000

_BLOCK_BYTES = 2**22
_FIRST_FIELD = re.compile(rb'\s*\[\s*(\{)\s*("[^"\\]*")')


def read_even_lines(text: bytes, source: Source) -> Table | None:
    """Read long JSON Lines with Arrow, or return None to leave them to `read_records`.

    Each line must be a record with no field or type that the first ones lack.
    """
    import pyarrow.json

    lines = text.count(b"\n{") + 1
    if lines <= HEAD_LINES or not _are_all_records(text, lines):
        return None
    if (schema := _schema(b",".join(islice(io.BytesIO(text), HEAD_LINES)), source.name)) is None:
        return None
    check_shape(source.name, lines, sum(_width(field.type) for field in schema))
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(text),
            pyarrow.json.ReadOptions(block_size=_BLOCK_BYTES),
            pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
        )
    except pa.ArrowException:
        return None
    if table.num_rows != lines:
        return None
    frame = arrow_frame(dict(zip(schema.names, table.columns, strict=True)), source.name)
    return make_table(source, frame, "JSON Lines")


def read_even_list(text: bytes, source: Source) -> Table | None:
    """Read a long JSON list of records as `read_even_lines` reads lines.

    It is cut wherever one record seems to end and the next to begin. A cut inside a text or a record leaves a piece
    that is no valid JSON, so a wrong one is always found out.
    """
    import pyarrow.json

    if not (first := _FIRST_FIELD.match(text)) or text[(end := text.rfind(b"]")) :].strip() != b"]":
        return None
    between = re.compile(rb"\}\s*(,)\s*\{\s*" + re.escape(first[2]))
    if not (last_of_head := next(islice(between.finditer(text), HEAD_LINES - 1, None), None)):
        return None
    if (schema := _schema(text[first.start(1) : last_of_head.start(1)], source.name)) is None:
        return None
    width, n_rows = sum(_width(field.type) for field in schema), list[int]()
    commas = [first.start(1) - 1]
    while cut := between.search(text, commas[-1] + _BLOCK_BYTES):
        commas.append(cut.start(1))
    as_one_row = pa.schema([("rows", pa.list_(pa.struct(schema)))])

    def records(ends: tuple[int, int]) -> Any:
        line = b"".join([b'{"rows": [', memoryview(text)[ends[0] + 1 : ends[1]], b"]}\n"])
        piece = pyarrow.json.read_json(
            pa.BufferReader(line),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(line) + 1),
            pyarrow.json.ParseOptions(explicit_schema=as_one_row, unexpected_field_behavior="error"),
        )["rows"]
        n_rows.append(len(piece.chunk(0).values))
        check_shape(source.name, sum(n_rows), width)
        return piece

    try:
        pieces = in_threads(records, list(pairwise([*commas, end])))
    except (pa.ArrowException, OverflowError):
        return None
    rows = pa.chunked_array([piece.chunk(0).flatten() for piece in pieces])
    if rows.null_count or any(len(piece) != 1 for piece in pieces):
        return None
    return make_table(source, arrow_frame(dict(zip(schema.names, rows.flatten(), strict=True)), source.name), "JSON")


def _are_all_records(text: bytes, lines: int) -> bool:
    """Whether every line starts a record. Arrow crashes the process where one of its blocks starts with `null`."""
    ends = text.count(b"\n") - text.endswith(b"\n")
    return (
        text.startswith(b"{") and ends == lines - 1 and (b"\r" not in text or text.count(b"\r") == text.count(b"\r\n"))
    )


def _schema(records: bytes, file: str) -> Any:
    """Infer the schema from the first records, given with commas between, or return None if they fit none or hold runs.

    It goes by Python's values, since Arrow's own guess would turn text into dates and long ids into floats.
    """
    try:
        head = json.loads(b"[" + records + b"]")
    except (ValueError, RecursionError):
        return None
    check_nesting(head, file)
    try:
        return (
            None
            if not all(isinstance(record, dict) for record in head) or runs_field(head)
            else pa.schema(_type_of(head))
        )
    except (pa.ArrowException, OverflowError, UnicodeError):
        return None


def _type_of(cells: list[Any]) -> Any:
    """Infer the Arrow type of `cells`. A field that is null so far may yet hold text.

    Fields keep their order, which older versions of Arrow would sort.
    """
    if not (present := [cell for cell in cells if cell is not None]):
        return pa.string()
    if not all(isinstance(cell, dict) for cell in present):
        return pa.infer_type(present, from_pandas=True)
    fields = defaultdict(list)
    for record in present:
        for name, cell in record.items():
            fields[name].append(cell)
    return pa.struct([(name, _type_of(field_cells)) for name, field_cells in fields.items()])


def _width(kind: Any) -> int:
    return sum(_width(field.type) for field in kind) if pa.types.is_struct(kind) else 1
