"""Which documents are relevant to which query: by class, by a shared label, or by a list.

Every kind has `holds(queries, documents)`, which says of each pair of row numbers whether it is relevant, and
`window(rows)`, which keeps only those documents.
"""

from collections.abc import Iterable, Mapping, Sized
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evaldial._core.data.arrays import ArrayLike, Bools, Floats, Ints, as_array, refuse
from evaldial._core.data.codes import Bytes, as_words, pack, row_blocks
from evaldial._core.data.lazy import is_lazy, window
from evaldial._core.data.tensors import first_tensor
from evaldial.errors import InputError, InputTypeError
from evaldial.phrases import counted


class Classes(NamedTuple):
    """Relevance by class number, from 0. A document is relevant to the queries of its class."""

    documents: NDArray[np.integer[Any]]
    queries: NDArray[np.integer[Any]]

    def holds(self, queries: Ints, documents: Ints | slice) -> Bools:
        return np.asarray(self.queries[queries] == self.documents[documents])

    def window(self, rows: slice) -> "Classes":
        return Classes(self.documents[rows], self.queries)


class LabelSets(NamedTuple):
    """Relevance by packed multi-hot rows. A document is relevant to the queries with which it shares a label."""

    documents: Bytes
    queries: Bytes

    def holds(self, queries: Ints, documents: Ints | slice) -> Bools:
        return np.asarray((as_words(self.queries[queries]) & as_words(self.documents[documents])).any(axis=-1))

    def window(self, rows: slice) -> "LabelSets":
        return LabelSets(self.documents[rows], self.queries)


class Labels(NamedTuple):
    """Classes or label sets that are not parsed yet, so that the documents' can be read a window at a time."""

    documents: Any
    queries: NDArray[Any]
    names: tuple[str, str]

    def holds(self, queries: Ints, documents: Ints) -> Bools:
        every = np.arange(len(documents))
        return Labels(self.documents[documents], self.queries[queries], self.names).parsed().holds(every, every)

    def window(self, rows: slice) -> "Labels":
        return self._replace(documents=window(self.documents, rows))

    def parsed(self) -> Classes | LabelSets:
        documents = np.asarray(self.documents[:])
        return _parsed(documents, self.queries, (len(documents), len(self.queries)), self.names)


@dataclass(frozen=True, eq=False)
class Lists:
    """Pairs of a query and a document, each once, as ascending `query * n_documents + document`.

    `grades` has each pair's grade, unless all are alike. The parts that are cut out for counting have none.
    """

    pairs: Ints
    n_documents: int
    grades: Floats | None = None

    @classmethod
    def of(cls, queries: Ints, documents: Ints, n_documents: int, grades: NDArray[Any] | None = None) -> Self:
        """List the pairs. Of one that comes twice, the highest grade holds."""
        pairs = np.asarray(queries, np.int64) * n_documents + documents
        if grades is None or (grades == grades[:1]).all():
            pairs.sort()
            return cls(pairs[np.diff(pairs, prepend=-1) > 0], n_documents)
        order = np.lexsort((grades, pairs))
        highest = order[np.diff(pairs[order], append=-1) != 0]
        return cls(pairs[highest], n_documents, grades[highest].astype(np.float64))

    def holds(self, queries: Ints, documents: Ints) -> Bools:
        pairs = queries * self.n_documents + documents
        return np.asarray(np.searchsorted(self.pairs, pairs, "right") > np.searchsorted(self.pairs, pairs))

    def grades_of(self, queries: Ints, documents: Ints) -> Floats:
        """The grade of each of these pairs, which must be listed."""
        places = np.searchsorted(self.pairs, queries * self.n_documents + documents)
        return np.ones(len(places)) if self.grades is None else self.grades[places]

    def window(self, rows: slice) -> "Lists":
        queries, documents = self.rows()
        inside, size = (rows.start <= documents) & (documents < rows.stop), rows.stop - rows.start
        return Lists(queries[inside] * size + documents[inside] - rows.start, size)

    def rows(self) -> tuple[Ints, Ints]:
        """The query and the document of each pair."""
        return self.pairs // self.n_documents, self.pairs % self.n_documents

    def of_queries(self, rows: slice) -> "Lists":
        """The pairs of the queries in `rows`, which are numbered from 0 again."""
        first, end = rows.start * self.n_documents, rows.stop * self.n_documents
        return Lists(self.pairs[slice(*np.searchsorted(self.pairs, [first, end]))] - first, self.n_documents)


Parsed: TypeAlias = Classes | LabelSets | Lists
Relevance: TypeAlias = Parsed | Labels


def from_labels(
    documents: ArrayLike,
    queries: ArrayLike,
    sizes: tuple[int, int],
    names: tuple[str, str] = ("document_labels", "query_labels"),
) -> Classes | LabelSets | Labels:
    """Read relevance from a class per row, or a row of 0 and 1 each. `sizes` counts the documents and the queries."""
    if not is_lazy(documents):
        return _parsed(documents, queries, sizes, names)
    if documents.shape[0] != sizes[0]:
        raise InputError(
            f"{names[0]} has {documents.shape[0]:,} rows, but there must be one for each document: {sizes[0]:,}."
        )
    return Labels(documents, _labels(queries[:] if is_lazy(queries) else queries, names[1], sizes[1], "query"), names)


def _parsed(
    documents: ArrayLike, queries: ArrayLike, sizes: tuple[int, int], names: tuple[str, str]
) -> Classes | LabelSets:
    """Check both sides' labels. One-hot rows become classes."""
    document_labels, query_labels = map(_labels, (documents, queries), names, sizes, ("document", "query"))
    sides = document_labels, query_labels
    if document_labels.shape[1:] != query_labels.shape[1:]:
        forms = [f"{side.shape[1]:,} label columns" if side.ndim == 2 else "class ids" for side in sides]
        raise InputError(f"{names[0]} has {forms[0]}, but {names[1]} has {forms[1]}. Give both in one form.")
    if document_labels.ndim == 1:
        return _classes(document_labels, query_labels, names)
    sets = LabelSets(*map(_label_sets, sides, names))
    if all((np.bitwise_count(packed).sum(axis=1, dtype=np.int32) == 1).all() for packed in sets):
        return Classes(*(np.concatenate([side[rows].argmax(1) for rows in row_blocks(side)]) for side in sides))
    return sets


def from_lists(relevances: Any, n_documents: int, n_queries: int, name: str = "relevances") -> Lists:
    """Read pairs from document numbers per query (a sequence, or a mapping by query), or a bool or sparse matrix.

    Grades are the values of a sparse matrix, or of a query's mapping from document numbers.
    """
    if hasattr(relevances, "tocoo"):
        if relevances.shape != (n_queries, n_documents):
            raise InputError(f"{name} must have the shape {(n_queries, n_documents)}, but has {relevances.shape}.")
        matrix = relevances.tocoo()
        kept = matrix.data > 0
        return Lists.of(matrix.row[kept], matrix.col[kept], n_documents, matrix.data[kept])
    if isinstance(relevances, Mapping):
        indices(list(relevances), n_queries, f"The queries in {name}")
        relevances = [relevances.get(query, ()) for query in range(n_queries)]
    rows = one_per_query(relevances, n_queries, name)
    lists = [indices(row, n_documents, f"{name}[{query}]") for query, row in enumerate(rows)]
    queries = np.repeat(np.arange(n_queries), list(map(len, lists)))
    is_graded = any(isinstance(row, Mapping) for row in rows)
    grades = np.concatenate(list(map(_grades, rows, lists))) if is_graded else None
    return Lists.of(queries, np.concatenate(lists), n_documents, grades)


def _grades(row: Any, documents: Ints) -> Floats:
    """The grades of the `documents` that `indices` found in `row`."""
    if isinstance(row, Mapping):
        return np.array([float(grade) for grade in row.values() if grade > 0])
    return np.ones(len(documents))


def one_per_query(relevances: Any, n_queries: int, name: str) -> list[Any]:
    if not isinstance(relevances, Iterable):
        raise InputTypeError(f"{name} must have an entry per query, but is {relevances!r}.")
    rows = list(relevances.to_numpy() if hasattr(relevances, "to_numpy") else relevances)
    if len(rows) != n_queries:
        raise InputError(f"There are {n_queries:,} queries, but {name} has {len(rows):,} entries.")
    return rows


def indices(values: Any, size: int, name: str) -> Ints:
    """Row numbers below `size`, from numbers, a bool mask, or a mapping of numbers to grades."""
    if isinstance(values, Mapping):
        values = [key for key, grade in values.items() if grade > 0]
    elif isinstance(values, Iterable) and not hasattr(values, "dtype"):
        values = list(values)
    array = np.atleast_1d(as_array(values, name))
    if array.ndim != 1:
        raise InputError(f"{name} must be a flat list, but has the shape {array.shape}.")
    if array.dtype == bool:
        if len(array) != size:
            raise InputError(f"{name} is a mask of {len(array):,}, but there are {counted(size, 'document')}.")
        return np.flatnonzero(array)
    if len(array) and array.dtype.kind == "f":
        raise InputTypeError(f"{name} must hold row numbers or be a bool mask, but holds floats.")
    if len(array) == size > 2 and array.min() >= 0 and array.max() <= 1:
        raise InputTypeError(f"{name} looks like a mask of 0 and 1. Pass a mask as bool.")
    refuse((array < 0) | (array >= size), array, f"{name} must hold row numbers from 0 to {size - 1:,}")
    return array.astype(np.int64, copy=False)


def _labels(values: ArrayLike, name: str, size: int, noun: str) -> NDArray[Any]:
    array = _text(values) if first_tensor(values) is None else None
    array = as_array(values, name) if array is None else array
    if array.ndim == 2 and (array.shape[1] == 1 or array.shape == (1, size)):  # A column, or MATLAB's row.
        array = array.ravel()
    if array.ndim not in (1, 2) or len(array) != size:
        actual_size = counted(len(array), "row") if array.ndim in (1, 2) else f"the shape {array.shape}"
        raise InputError(f"{name} has {actual_size}, but there must be a label for each {noun}: {size:,}.")
    if array.ndim == 1 and array.dtype.kind == "f":
        refuse(~np.isfinite(array) | (array != np.rint(array)), array, f"{name} must hold whole class ids")
    return array


def _text(values: ArrayLike) -> NDArray[Any] | None:
    """`values` as an array if they are class names, and otherwise None."""
    if isinstance(values, list | tuple) and values and isinstance(values[0], Sized) and not isinstance(values[0], str):
        return None
    array = np.asarray(values, dtype=None if hasattr(values, "dtype") else object)
    if array.dtype.kind in "US":
        return array.astype(str)
    if array.dtype != object or not any(isinstance(label, str) for label in array.flat):
        return None
    is_not_text = np.array([not isinstance(label, str) for label in array.flat])
    refuse(is_not_text, array.ravel(), "Class names must all be text")
    return array


def _classes(documents: NDArray[Any], queries: NDArray[Any], names: tuple[str, str]) -> Classes:
    """Number the classes. Where ids are names or large, a class that no query has becomes 0."""
    is_text = [labels.dtype.kind in "UO" for labels in (documents, queries)]
    if is_text[0] != is_text[1]:
        raise InputError(f"{names[is_text[1]]} holds text, but {names[is_text[0]]} holds numbers.")
    if not is_text[0] and all(side.min() >= 0 and side.max() < 2**20 for side in (documents, queries)):
        return Classes(*(side if side.dtype.kind == "i" else side.astype(np.int32) for side in (documents, queries)))
    import pandas as pd

    numbers, known = pd.factorize(queries)
    return Classes(pd.Index(known).get_indexer(pd.Index(documents)) + 1, numbers + 1)


def _label_sets(labels: NDArray[Any], name: str) -> Bytes:
    for rows in row_blocks(labels) if labels.dtype != bool else ():
        if (odd := (labels[rows] != 0) & (labels[rows] != 1) & (labels[rows] != -1)).any():
            raise InputError(f"{name} has several columns, so it must hold 0 and 1, but holds {labels[rows][odd][0]}.")
    return pack(labels, name)
