"""Data in memory, written as the file that would hold it, so that one set of readers and plans serves both.

A table becomes Parquet, matrices become .npy or .npz, and plain lists and dicts become JSON.
"""

import io
import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import combinations
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from evaldial._core.data.tensors import first_tensor, is_tensor, without_tensors
from evaldial.errors import InputError, InputTypeError
from evaldial.phrases import listed, quoted

_LABELS, _SCORES = "label", "score"


class Encoded(NamedTuple):
    suffix: str
    content: bytes


def encoded(data: Any, name: str) -> Encoded:
    """Write `data` in the format that keeps its types. `name` is what messages call it."""
    if is_pair(data):
        rows, labels = sorted(data, key=_is_vector)
        data = _with_labels(rows, labels, name)
    if _is_table(data):
        return _parquet(_arrow_table(data, name), name)
    if _is_array(data):
        if isinstance(data, pd.Series) and data.name is not None:
            return encoded(data.to_frame(), name)
        return _arrays({name: data}, name)
    if isinstance(data, Mapping) and "relevances" in data:
        way = "Pass `qrels=`, a frame with the columns query and document, which hold row numbers."
        raise InputError(f"{name} has 'relevances', which only the library's searches take. {way}")
    if isinstance(data, Mapping) and all(map(_is_column, data.values())) and any(map(_is_array, data.values())):
        columns = dict(zip(_distinct(list(data), name), data.values(), strict=True))
        check_order(*columns.values())
        are_vectors = all(map(_is_vector, columns.values()))
        if are_vectors and len({len(column) for column in columns.values()}) == 1:
            return _parquet(_table_of(columns, name), name)
        return _arrays(columns, name)
    if isinstance(data, Mapping | list | tuple):
        return _json(data, name)
    way = "Call its `collect()` first." if hasattr(data, "collect") else "Pass a path, a frame or a dict of arrays."
    raise InputTypeError(f"{name} is of the type {type(data).__name__}, which holds no rows to read. {way}")


def is_pair(data: Any) -> bool:
    """Whether `data` is a model's outputs and a vector of the truth, in either order."""
    if not (isinstance(data, tuple) and len(data) == 2):
        return False
    rows, labels = sorted(data, key=_is_vector)
    return _is_vector(labels) and (_is_vector(rows) or _is_table(rows) or _is_array(rows))


def as_trials(data: Any) -> Any:
    """Spell out the dicts that only trials come as: a matrix for each agent, or uneven scores for each scenario."""
    values = list(data.values()) if isinstance(data, Mapping) else []
    if values and all(_is_array(value) and getattr(value, "ndim", 0) == 2 for value in values):
        return {agent: {_SCORES: matrix} for agent, matrix in data.items()}
    if values and all(map(_is_vector, values)):
        if len(set(map(len, values))) == 1:  # As JSON, more keys than rows raise the question of what they are.
            return {key: _as_list(own) for key, own in data.items()} if len(values) > len(values[0]) else data
        scores = [score for value in values for score in _as_list(value)]
        if all(score is None or isinstance(score, Real | np.bool_) for score in scores):
            scenarios = np.repeat(list(map(str, data)), list(map(len, values)))
            return pd.DataFrame({"scenario": scenarios, _SCORES: np.array(scores, float)})
    return data


def _as_list(vector: Any) -> list[Any]:
    return list(vector.tolist() if hasattr(vector, "tolist") else vector)


def is_by_name(data: Any) -> bool:
    """Whether `data` is a dict with a table, or a matrix with its labels, for each of several models."""
    values = list(data.values()) if isinstance(data, Mapping) else []
    return bool(values) and all(is_whole(value) for value in values)


def is_whole(data: Any) -> bool:
    """Whether `data` could be a file by itself, and is no single column of one."""
    has_arrays = isinstance(data, Mapping) and any(map(_is_array, data.values()))
    return has_arrays or _is_table(data) or is_pair(data)


def _is_table(data: Any) -> bool:
    """Whether it is a frame of pandas or polars, an Arrow table, or anything else that Arrow can take as one."""
    has_columns = hasattr(type(data), "columns") or hasattr(type(data), "column_names") or hasattr(data, "read_all")
    return has_columns and (hasattr(data, "__arrow_c_stream__") or hasattr(type(data), "to_pandas"))


def _is_array(data: Any) -> bool:
    if isinstance(data, list):  # One of numbers or of records is JSON, which also has a place for gaps.
        return first_tensor(data) is not None or (bool(data) and _is_row(data[0]))
    is_array = is_tensor(data) or hasattr(data, "toarray") or hasattr(type(data), "__array__")
    return is_array and not _is_table(data) and getattr(data, "ndim", 1) > 0


def _is_row(item: Any) -> bool:
    return isinstance(item, np.ndarray) or (isinstance(item, list) and {*map(type, item)} <= {int, float, bool})


def _is_column(data: Any) -> bool:
    return _is_array(data) or _is_table(data) or isinstance(data, list | tuple | range)


def _is_vector(data: Any) -> bool:
    if isinstance(data, list | tuple | range):
        return not len(data) or not (_is_column(data[0]) or isinstance(data[0], Mapping))
    return _is_array(data) and getattr(data, "ndim", 1) == 1


def _with_labels(rows: Any, labels: Any, name: str) -> Any:
    if (n_rows := np.shape(rows)[0] if hasattr(rows, "shape") else len(rows)) != len(labels):
        raise InputError(f"{name} has {n_rows:,} rows, but {len(labels):,} labels.")
    check_order(rows, labels)
    if _is_vector(rows):
        if None in (names := [getattr(vector, "name", None) for vector in (rows, labels)]):
            raise InputError(
                "Two vectors without names could mean several things. Name them, as in "
                "{'confidence': …, 'correct': …}, {'probability': …, 'outcome': …} or {'score': …, 'label': …}."
            )
        return dict(zip(_distinct(names, name), (rows, labels), strict=True))
    if not _is_table(rows):
        return {"output": rows, _LABELS: labels}
    table = _arrow_table(rows, name)
    if _LABELS in table.column_names:
        raise InputError(f"{name} has a column {quoted(_LABELS)} already, and more labels beside it. Pass only one.")
    return table.append_column(_LABELS, _arrow_column(labels, name))


def check_order(*parts: Any) -> None:
    """Refuse `parts` that pandas would line up in one way, and their positions in another."""
    indexes = [part.index for part in parts if isinstance(part, pd.Series | pd.DataFrame)]
    for one, other in combinations(indexes, 2):
        if len(one) == len(other) and not one.equals(other) and one.isin(other).all():
            raise InputError(
                "Two pandas objects have the same index in different orders. Call `sort_index()` on both to match "
                "their rows by it, or `reset_index(drop=True)` to match them by position."
            )


def _distinct(keys: Sequence[Any], name: str) -> list[str]:
    """The names of columns as text. The levels of one are joined with dots."""
    names = [".".join(str(part) for part in key if part != "") if isinstance(key, tuple) else str(key) for key in keys]
    if repeated := [column for column, count in Counter(names).items() if count > 1]:
        raise InputError(f"{name} has several columns that are called {listed(repeated)}. Rename or drop the others.")
    return names


def _arrow_table(data: Any, name: str) -> Any:
    if not isinstance(data, pd.DataFrame):
        if not hasattr(data, "__arrow_c_stream__"):
            return _arrow_table(data.to_pandas(), name)
        table = pa.table(data)
        return _table_of(dict(zip(_distinct(table.column_names, name), table.columns, strict=True)), name)
    # An index of row numbers says nothing, but one of text may hold the ids, and outer levels the keys of a `concat`.
    *outer, inner = (data.index.get_level_values(level) for level in range(data.index.nlevels))
    pairs = [(f"({'sub' * place}group)" if own.name is None else own.name, own) for place, own in enumerate(outer)]
    if inner.name is not None or inner.dtype.kind not in "iu":
        pairs.append(("index" if inner.name is None else inner.name, inner))
    pairs = [(key, level) for key, level in pairs if key not in data.columns]
    keys, columns = zip(*pairs, *data.items(), strict=True) if pairs or data.shape[1] else ((), ())
    return _table_of(dict(zip(_distinct(keys, name), columns, strict=True)), name)


def _table_of(columns: Mapping[str, Any], name: str) -> Any:
    return pa.table({key: _arrow_column(column, f"{quoted(key)} in {name}") for key, column in columns.items()})


def _arrow_column(values: Any, name: str) -> Any:
    """A column in Arrow. What it has no plain type for, such as numbers among words, is text, as in a CSV file."""
    if not isinstance(values, pd.Series | pd.Index) and hasattr(values, "__arrow_c_stream__"):
        return _without_views(pa.chunked_array(values))
    column = pd.Series(without_tensors(values, name), copy=False)
    if isinstance(column.dtype, pd.SparseDtype):
        column = pd.Series(np.asarray(column))
    if column.dtype == object and any(map(is_tensor, column.head(1))):
        column = pd.Series(without_tensors(column.tolist(), name))
    with suppress(pa.ArrowException, OverflowError, TypeError):
        array = pa.array(column, from_pandas=True)
        if not re.search(r"pandas\.|struct<>", str(array.type)):  # Intervals, periods and empty dicts.
            return array
    return pa.array(column.astype(object).map(str, na_action="ignore"), pa.large_string(), from_pandas=True)


def _without_views(column: Any) -> Any:
    """Parquet has no place for the categories of polars, which are views of strings."""
    if pa.types.is_dictionary(column.type) and pa.types.is_string_view(column.type.value_type):
        return column.cast(pa.dictionary(pa.int64(), pa.large_string()))
    return column


def _parquet(table: Any, name: str) -> Encoded:
    import pyarrow.parquet

    sink = io.BytesIO()
    plain = {"compression": None, "use_dictionary": False, "write_statistics": False, "store_schema": False}
    try:
        pyarrow.parquet.write_table(table, sink, **plain)
    except pa.ArrowException as error:
        raise InputError(f"{name} has a column of a type that cannot be read: {error}") from error
    return Encoded(".parquet", sink.getvalue())


def _arrays(arrays: Mapping[str, Any], name: str) -> Encoded:
    sink = io.BytesIO()
    if list(arrays) == [name]:
        np.save(sink, _plain_array(arrays[name], name))
        return Encoded(".npy", sink.getvalue())
    plain: Any = {key: _plain_array(array, f"{quoted(key)} in {name}") for key, array in arrays.items()}
    np.savez(sink, **plain)
    return Encoded(".npz", sink.getvalue())


def _plain_array(values: Any, name: str) -> NDArray[Any]:
    """An array without Python objects in it. A gap is NaN among numbers, and empty among text."""
    values = values.toarray() if hasattr(values, "toarray") else without_tensors(values, name)
    try:
        array = np.asarray(np.ma.filled(values.astype(float), np.nan) if np.ma.is_masked(values) else values)
        if array.dtype.kind not in "OT":
            return array
        gaps = pd.isna(array)
        typed = np.array(np.where(gaps, np.nan, array.astype(object)).tolist())
    except ValueError as error:
        raise InputError(f"The rows of {name} differ in their lengths. Make it a matrix.") from error
    return typed if typed.dtype.kind in "biuf" else np.where(gaps, "", array.astype(object)).astype(str)


def _json(data: Any, name: str) -> Encoded:
    def plain(value: Any) -> Any:
        if isinstance(value, Mapping):
            return dict(value)
        if hasattr(value, "tolist"):
            return value.tolist()
        return None if value is pd.NA or value is pd.NaT else list(value) if isinstance(value, range) else str(value)

    try:
        return Encoded(".json", json.dumps(data, default=plain).encode())
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{name} cannot be read as records or columns: {error}.") from error
