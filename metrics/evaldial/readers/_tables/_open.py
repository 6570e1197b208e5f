"""The one function that opens a table."""

from evaldial.errors import InputError
from evaldial.readers._arrays import ARRAY_MAGICS, is_workbook, load_arrays
from evaldial.readers._json import ObjectHook, Parsed, collector_paused, looks_like_json, parse_json
from evaldial.readers._source import Source, SourceLike
from evaldial.readers._tables._columnar import read_arrays, read_parquet
from evaldial.readers._tables._delimited import read_delimited
from evaldial.readers._tables._long_json import read_even_lines, read_even_list
from evaldial.readers._tables._parts import ParquetSet
from evaldial.readers._tables._records import read_records
from evaldial.readers._tables._table import Table
from evaldial.readers._tables._workbook import read_workbook
from evaldial.readers._text import to_utf8


@collector_paused()
def open_table(file: SourceLike | ParquetSet, *, headed: bool = True) -> Table:
    r"""Open CSV, TSV, Parquet, JSON, JSON Lines, a workbook or an array file, compressed or not.

    The format is told from the content, so a wrong extension does no harm.

    Args:
        file: a path, a `Source` or a `ParquetSet`. Of a set that `is_large`, only the first rows are read.
        headed: if False, the first line of a CSV or TSV file is a row, whatever it looks like.

    Returns:
        The table, with notices of whatever was passed over.

    Raises:
        InputError: the file is missing, empty, damaged or over a limit.

    Example:
        >>> from evaldial.readers import Source, open_table
        >>> table = open_table(Source.from_bytes("scores.txt", b"id;score\n007;0,5\n"))
        >>> table.format, table.frame.to_dict("list")
        ('CSV', {'id': ['007'], 'score': ['0,5']})
    """
    if isinstance(file, ParquetSet):
        return file.table()
    source = Source.of(file)
    opened = table_or_json(source.read(), source, headed=headed)
    return read_records(opened, source) if isinstance(opened, Parsed) else opened


def table_or_json(
    content: bytes, source: Source, object_hook: ObjectHook = None, *, headed: bool = True, as_value: bool = False
) -> Table | Parsed:
    """Read content of any format as a table, except that JSON may come back only parsed.

    With `as_value` it always does, for the readers of formats that are not tables.
    """
    if content.startswith(b"PAR1"):
        return read_parquet(content, source)
    if is_workbook(content, source.name):
        return read_workbook(content, source)
    if content.startswith(ARRAY_MAGICS):
        return read_arrays(load_arrays(content, source), source)
    text = to_utf8(content, source.name)
    if not text or text.isspace():
        raise InputError(f"{source.name} is empty.")
    if not looks_like_json(text):
        return read_delimited(text, source, headed=headed)
    table = None if as_value else read_even_lines(text, source) or read_even_list(text, source)
    return table or parse_json(text, source.name, object_hook)
