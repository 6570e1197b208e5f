"""CSV and its dialects."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from evaldial._core.limits import check_shape
from evaldial.errors import InputError
from evaldial.readers._cells import counts_up
from evaldial.readers._notices import Notice, left_out
from evaldial.readers._source import Source
from evaldial.readers._tables._sheet import HEAD_ROWS, find_header, is_comment, rows_above, sheet_table
from evaldial.readers._tables._table import Table

_HEAD_BYTES = 8_000_000
_DELIMITERS = "\t;,|"  # In a tie the first wins: decimal commas split a file as evenly as its semicolons.


def read_delimited(text: bytes, source: Source, *, headed: bool) -> Table:
    """Read delimited text. Its first lines decide the delimiter, the header and the number of columns."""
    declared = re.match(rb'(?i)"?sep=([!-~\t])"?[,;\t]*(\r\n|\r|\n)', text)
    if declared:
        text = text[declared.end() :]
    csv.field_size_limit(2**31 - 1)  # A cell can hold a whole prompt.
    lines = list(islice(_lines(text[:_HEAD_BYTES]), 5 * HEAD_ROWS))
    if len(text) > _HEAD_BYTES and len(lines) < 5 * HEAD_ROWS and not (lines := lines[:-1]):
        raise InputError(f"{source.name} starts with a line of over {_HEAD_BYTES / 1e6:.0f} MB, so it is no table.")
    delimiter = declared[1].decode() if declared else _delimiter(lines)

    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, ends = [], [0]
    for row in islice(reader, HEAD_ROWS):
        rows.append(row)
        ends.append(reader.line_num)
    start, header = find_header(rows)
    if header is not None and not headed:
        start, header = max(start - 1, 0), None
    offset = len("".join(lines[: ends[start]]).encode())
    widths = Counter(len(row) for row in rows[start:] if row)
    if header is not None and set(widths) == {len(header) + 1} and _has_row_names(rows[start:]):
        header = ["", *header]  # R writes no name over its row names.
    width = len(header) if header is not None else max(widths, key=widths.__getitem__, default=0)

    line_ends = max(text.count(b"\n", offset), 1) if b"\n" in text[:1_000_000] else text.count(b"\r", offset)
    check_shape(source.name, line_ends, width)

    notices: list[Notice] = []
    body = None
    if f'{delimiter} "' not in "".join(lines):  # Arrow takes a quote after a space for part of the text.
        body = _read_regular(text, offset, delimiter, width)
    if body is None:
        body = _read_ragged(text[offset:], delimiter, width, source.name, notices)
    format = "TSV" if delimiter == "\t" else "CSV"
    return sheet_table(source, format, header, body, notices, skipped=rows_above(rows, start, header))


def _lines(text: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", errors="replace", newline="")


def _delimiter(lines: list[str]) -> str:
    """Pick the delimiter that splits the most rows into the same number of cells."""

    def evenness(delimiter: str) -> int:
        rows = islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), HEAD_ROWS)
        return max(Counter(len(row) for row in rows if len(row) > 1 and not is_comment(row)).values(), default=0)

    best = max(_DELIMITERS, key=evenness)
    if evenness(best):
        return best
    # Spaces split np.savetxt's numbers, but not the words of a one-column list.
    return " " if re.fullmatch(r"[\d\s.eE+-]+", lines[-1] if lines else "") and evenness(" ") else ","


def _has_row_names(rows: list[list[str]]) -> bool:
    """Whether a surplus cell is a row's name, and not the first half of a number with a decimal comma."""
    names = [row[0] for row in rows if row]
    named = len(set(names)) == len(names) and not all(name.lstrip("-").isdecimal() for name in names)
    return any(row[-1] for row in rows if row) and (counts_up(names) or named)


def _read_regular(text: bytes, offset: int, delimiter: str, width: int) -> pd.DataFrame | None:
    """Read the rows fast with Arrow, or return None unless all have `width` cells and all quotes close."""
    names = [str(place) for place in range(width)]
    has_quotes = text.find(b'"', offset) >= 0
    if delimiter == " " or (has_quotes and text.count(b'"', offset) % 2):
        return None
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(text)[offset:]),
            pyarrow.csv.ReadOptions(column_names=names, block_size=2**22),
            pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=has_quotes),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    table = table.combine_chunks()  # Else Arrow joins them again whenever a few rows are picked.
    pa.default_memory_pool().release_unused()
    return pd.DataFrame(table.to_pandas())


def _read_ragged(text: bytes, delimiter: str, width: int, file: str, notices: list[Notice]) -> pd.DataFrame:
    """Read rows of any length. A short one is padded. A long one cannot be lined up, and is left out."""
    rows: dict[int, list[str | None]] = {}
    too_long, comments = [], []
    for place, row in enumerate(_rows(text, delimiter, file)):
        if len(row) != width and is_comment(row):
            comments.append(place + 1)
        elif "".join(row[width:]).strip():
            too_long.append(place + 1)
        else:
            rows[place] = [*(cell or None for cell in row[:width]), *[None] * (width - len(row))]
    if len(too_long) > len(rows):
        raise InputError(
            f"{file}: most rows, from row {too_long[0]:,}, have more than the header's {width} cells. "
            f"A value that holds {delimiter!r}, such as a number with a decimal comma, must be in quotes."
        )
    if too_long:
        notices.append(left_out(file, too_long, f"there are more cells than the header's {width}"))
    if comments:
        notices.append(left_out(file, comments, "the line starts with #"))
    return pd.DataFrame(list(rows.values()), index=pd.Index(rows, dtype="int64"), dtype="str")


def _rows(text: bytes, delimiter: str, file: str) -> list[list[str]]:
    """Split the text into its rows that are not blank, and refuse a quote that is left open."""
    end_mark = "end of file"  # An open quote swallows the rest of the file, and this mark with it.
    reader = csv.reader(chain(_lines(text), ["\n", end_mark]), delimiter=delimiter, skipinitialspace=True)
    rows = list(filter(None, reader))
    if delimiter.join(rows.pop()) != end_mark:
        raise InputError(f"{file}: row {len(rows) + 1:,} opens a quote that is never closed.")
    return rows
