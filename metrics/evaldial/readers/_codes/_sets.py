"""One set of codes, read as its roles say. Nothing is inferred here."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evaldial._core.data.codes import shortened
from evaldial._core.data.lazy import is_lazy
from evaldial._core.data.relevance import Relevance, from_labels
from evaldial.errors import InputError
from evaldial.phrases import counted, listed, quoted
from evaldial.readers import _cells as cells
from evaldial.readers._codes._catalog import Catalog
from evaldial.readers._codes._dataset import CodeSet, Side
from evaldial.readers._codes._joins import joined_rows
from evaldial.readers._codes._matrices import REAL_VALUES, read_matrix
from evaldial.readers._codes._naming import CODE_WORDS, MATCH_WORDS, says
from evaldial.readers._codes._part import Part
from evaldial.readers._codes._qrels import read_qrels
from evaldial.readers._codes._roles import ROLE_OPTIONS, CodeRoles, Whose
from evaldial.readers._codes._rows import rows_of, rows_of_no_set, spelled_alike
from evaldial.readers._codes._strings import STRING_NOUNS, read_strings
from evaldial.readers._notices import Notice, gap_as_class, left_out


class Half(NamedTuple):
    """The parts of the documents, or those of the queries."""

    whose: Whose
    codes: Part
    labels: Part | None
    ids: Part | None


def parts_by_role(catalog: Catalog, roles: CodeRoles) -> dict[str, Part]:
    return {option: catalog.get(name, option) for option in ROLE_OPTIONS if (name := getattr(roles, option))}


def halves_of(parts: dict[str, Part]) -> list[Half]:
    """Group the parts into the documents' half, and the queries' if there are queries."""
    nouns: dict[Whose, str] = {"documents": "document", "queries": "query"}
    return [
        Half(whose, parts[whose], parts.get(f"{noun}_labels"), parts.get(f"{noun}_ids"))
        for whose, noun in nouns.items()
        if whose in parts
    ]


def values_of(part: Part, roles: CodeRoles, whose: Whose, *, as_text: bool = False) -> Any:
    """Take a part's values in the rows of the set's method and of one side."""
    values = part.text if as_text else part.values.T if part.name in (roles.transposed or ()) else part.values
    return values if (rows := rows_of(part, roles, whose)) is None else values[rows]


def read_set(name: str, parts: dict[str, Part], roles: CodeRoles, notices: list[Notice]) -> tuple[CodeSet, str]:
    """Read one set as `roles` say, and describe in words how it was read."""
    for column in filter(None, (roles.method_column, roles.split_column)):
        if not any(column in part.sheet for part in parts.values() if part.sheet):
            raise InputError(f"{parts['documents'].source.name} has no column {quoted(column)}.")
    halves = halves_of(parts)
    sides, readings = zip(*(_side(half, roles, notices) for half in halves), strict=True)
    documents, queries = sides[0], sides[1] if sides[1:] else None
    if sides[-1].codes.bits != documents.codes.bits:
        raise InputError(
            f"{roles.documents} has codes of {counted(documents.codes.bits, 'bit')} ({readings[0]}), "
            f"but {roles.queries} has codes of {sides[-1].codes.bits:,} ({readings[-1]})."
        )
    if not queries and len(documents.codes) < 2:
        raise InputError(f"{roles.documents} has one code, and there are no queries to search it with.")

    relevance: Relevance | None
    if qrels := parts.get("qrels"):
        columns = roles.qrels_columns or ()
        relevance = read_qrels(qrels, columns, documents, sides[-1], notices)
        by = _once(f"the ids {half.ids.name}" if half.ids else "row number" for half in halves)
        headers = "" if columns[0] == "column 1" else f" ({listed(columns)})"
        basis = f"relevance from the qrels {qrels.name}{headers}, by {by}"
    elif len(files := [half.labels.name for half in halves if half.labels]) == len(halves):
        sizes = len(documents.codes), len(sides[-1].codes)
        document_labels, query_labels = _comparable(sides, _once(files), notices)
        relevance = from_labels(document_labels, query_labels, sizes, (files[0], files[-1]))
        basis = f"relevance from the labels {_once(files)}{f', joined by {quoted(roles.join)}' if roles.join else ''}"
    elif roles.document_labels == "":
        relevance, basis = None, "without labels"
        notices += _unused_columns(parts, roles)
    else:
        raise InputError(f"The plan has neither qrels nor labels for both sides of {roles.documents}.")

    against = "searched against themselves, without self-matches"
    if queries:
        origin = "" if roles.queries == roles.documents else f" in {roles.queries}"
        against = f"{len(queries.codes):,} {'query' if len(queries.codes) == 1 else 'queries'}{origin}"
        against += (
            f" where {quoted(roles.split_column)} is {listed(roles.query_split or ())}" if roles.split_column else ""
        )
        if np.array_equal(documents.codes.packed[:1000], queries.codes.packed[:1000]) and not roles.query_ids:
            same = f"{name}: the queries start as the documents do. If they are the same, each finds itself"
            notices.append(
                Notice(f"{same}. Leave the queries out to avoid that.", warning=True, option="queries", is_grave=True)
            )
    among = f" where {quoted(roles.method_column)} is {quoted(roles.method_name)}" if roles.method_column else ""
    searched = f"{counted(len(documents.codes), 'document')} in {roles.documents}{among}"
    text = f"{searched}; {against}; {documents.codes.bits:,} bits, read as {_once(readings)}; {basis}"
    return CodeSet(name, documents, queries, relevance, is_cut=readings[0] == REAL_VALUES), text


def _unused_columns(parts: dict[str, Part], roles: CodeRoles) -> list[Notice]:
    """Name the columns beside codes without labels, since one of them may say which items match."""
    used = {roles.method_column, roles.split_column, *(part.name.rpartition(":")[2] for part in parts.values())}
    notices = []
    for sheet in dict.fromkeys(part.sheet for part in parts.values() if part.sheet and len(part.sheet.columns) > 1):
        if unused := [column for column in sheet.columns if column not in used and not says(column, CODE_WORDS)]:
            text = f"{sheet.table.name} is read without labels, and nothing is taken from {listed(unused)}."
            notices.append(Notice(text, warning=says(" ".join(unused), MATCH_WORDS), option="document_labels"))
    return notices


def _side(half: Half, roles: CodeRoles, notices: list[Notice]) -> tuple[Side, str]:
    """Read the documents or the queries with their labels and ids, and say what the codes were read as."""
    part, encoding = half.codes, (half.whose == "queries" and roles.query_encoding) or roles.encoding
    if encoding is None or (encoding in STRING_NOUNS) != part.is_column:
        raise InputError(f"{part.name} cannot be read with the encoding {quoted(encoding)}.")
    notices += rows_of_no_set(part.sheet, roles) if part.sheet else []
    values = values_of(part, roles, half.whose, as_text=part.is_column)
    if not len(values):
        raise InputError(
            f"{part.name} has no {half.whose}{f' of {quoted(roles.method_name)}' if roles.method_column else ''}."
        )
    labels = _per_row(half.labels, half, len(values), roles, notices) if half.labels else None
    ids = _per_row(half.ids, half, len(values), roles, notices) if half.ids else None
    kept = floats = None
    if part.is_column:
        codes, kept = read_strings(values, part.name, encoding, roles.short_codes, notices)
        codes = codes if roles.bits is None else shortened(codes, roles.bits, part.name)
        reading = STRING_NOUNS[encoding]
    else:
        if part.sheet and part.gaps is not None and part.gaps.any():
            notices.append(left_out(part.name, part.sheet.table.frame.index[part.gaps], "there is no whole code"))
            kept = ~(part.gaps if (rows := rows_of(part, roles, half.whose)) is None else part.gaps[rows])
        values = values if kept is None else values[kept]
        codes, reading = read_matrix(values, part.name, encoding, roles, notices)
        is_embedding = reading == REAL_VALUES and values.dtype.kind == "f" and values.shape[1] == codes.bits
        floats = values if is_embedding else None
    if kept is not None and not kept.all():
        labels = labels if labels is None else labels[kept]
        # Qrels may name rows by number, so the rows that stay keep theirs as ids.
        ids = np.flatnonzero(kept) if ids is None else ids[kept]
    if half.labels and labels is not None and labels.dtype == object and (blank := np.count_nonzero(labels == "")):
        lone = f"{half.labels.name} is empty or -1 in {counted(blank, 'row')}, each of which is relevant to no other."
        notices.append(Notice(lone))
    return Side(codes, labels, ids, floats), reading


def _per_row(part: Part, half: Half, rows: int, roles: CodeRoles, notices: list[Notice]) -> Any:
    """Read the label or the id of each code. A table's cells become text, of which the empty ones are ""."""
    values, are_labels = values_of(part, roles, half.whose), part is half.labels
    if are_labels and roles.join and half.codes.sheet and part.sheet not in (None, half.codes.sheet):
        places = joined_rows(half.codes, part, roles.join, roles, half.whose)
        values = values.iloc[places] if part.is_column else values[places]
    if part.is_column or values.dtype.kind in "US":
        column = values if part.is_column else pd.Series(values.astype(str).ravel(), range(1, values.size + 1))
        numbers, names = _classes(part, column, notices) if are_labels else cells.names(column)
        values = np.array([*names, ""], object)[numbers]
    if values.shape in ((rows, 1), (1, rows)):
        values = values[:].ravel()
    if values.shape[:1] != (rows,):
        wanted = counted(rows, "query code" if half.whose == "queries" else "document code")
        raise InputError(f"{part.name} has {counted(values.shape[0], 'row')}, but {half.codes.name} has {wanted}.")
    return values if is_lazy(values) and are_labels else np.asarray(values[:])


def _classes(part: Part, column: cells.Column, notices: list[Notice]) -> cells.Labels:
    classes = cells.labels(column)
    for word in classes.gaps_among_numbers():
        notices.append(gap_as_class(part.name, word, column.index[classes.codes == classes.names.index(word)]))
    if part.is_column and len(classes.names) > 2:  # -1 is clustering's mark for "in no group".
        return classes._replace(names=["" if name == "-1" else name for name in classes.names])
    return classes


def _comparable(sides: Sequence[Side], where: str, notices: list[Notice]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return both sides' labels. Where either's are text, both become numbers, and each empty one gets its own."""
    labels: list[Any] = [side.labels for side in sides]
    if all(side.dtype != object for side in labels) or any(side.ndim > 1 for side in labels):
        return labels[0], labels[-1]
    text = np.concatenate(
        [
            side if side.dtype == object else np.array(list(map(cells.label_of, side[:].tolist())), object)
            for side in labels
        ]
    )
    numbers, names = pd.factorize(text)
    notices += spelled_alike(names.tolist(), where, "classes")
    numbers[text == ""] = len(names) + np.arange(np.count_nonzero(text == ""))
    return numbers[: len(labels[0])], numbers[-len(labels[-1]) :]


def _once(phrases: Iterable[str]) -> str:
    """Join the phrases with "and", giving each only once."""
    return " and ".join(dict.fromkeys(phrases))
