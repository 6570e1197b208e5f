"""One set of codes, from the parts that were paired for it."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evaldial._arrays import Ints
from evaldial._codes import shortened
from evaldial._lazy import is_lazy
from evaldial._phrases import counted, quoted
from evaldial._relevance import Relevance, from_labels
from evaldial.errors import ChoiceError, InputError
from evaldial.readers import _cells as cells
from evaldial.readers._codes._dataset import CodeSet, Side
from evaldial.readers._codes._matrices import read_lazily, read_matrix
from evaldial.readers._codes._pairing import Half, Pairing
from evaldial.readers._codes._part import Part
from evaldial.readers._codes._qrels import read_qrels
from evaldial.readers._codes._roles import CodeRoles
from evaldial.readers._codes._strings import has_code, read_strings
from evaldial.readers._notices import Notice, gap_as_class, left_out


def read_set(name: str, pairing: Pairing, roles: CodeRoles, notices: list[Notice]) -> CodeSet:
    first, second, qrels = pairing
    documents, reading = _side(first, "document", roles, notices)
    queries, query_reading = _side(second, "query", roles, notices) if second else (None, reading)
    asking, asked = queries or documents, second or first
    if asking.codes.bits != documents.codes.bits:
        raise ChoiceError(
            f"{first.codes.name} has codes of {counted(documents.codes.bits, 'bit')} ({reading}), "
            f"but {asked.codes.name} has codes of {asking.codes.bits:,} ({query_reading})."
        )
    if not second and len(documents.codes) < 2:
        raise InputError(f"{first.codes.name} has one code, and there are no queries to search it with.")

    relevance: Relevance
    if qrels:
        by = " and ".join(
            dict.fromkeys(f"the ids {half.ids.name}" if half.ids else "row number" for half in (first, asked))
        )
        relevance, basis = read_qrels(qrels.source, documents, asking, notices), f"the qrels {qrels.name}, by {by}"
    else:
        assert first.labels
        assert asked.labels
        sizes, files = (len(documents.codes), len(asking.codes)), (first.labels.name, asked.labels.name)
        one, other = _comparable(documents, asking)
        relevance = from_labels(one, other, sizes, files)
        is_joined = first.labels.source != first.codes.source and first.labels.keys.keys() & first.codes.keys.keys()
        basis = f"the labels {' and '.join(dict.fromkeys(files))}{', joined by id' if is_joined else ''}"

    against = "searched against themselves, without self-matches"
    if second:
        origin = "" if second.codes.name == first.codes.name else f" in {second.codes.name}"
        against = f"{len(asking.codes):,} {'query' if len(asking.codes) == 1 else 'queries'}{origin}"
        if origin and np.array_equal(documents.codes.packed[:1000], asking.codes.packed[:1000]):
            same = f"{name}: the queries start as the documents do. If they are the same, each finds itself"
            notices.append(Notice(f"{same}. Leave the queries out to avoid that.", warning=True, option="queries"))
    read = f"{documents.codes.bits:,} bits, read as {' and '.join(dict.fromkeys([reading, query_reading]))}"
    found = f"{counted(len(documents.codes), 'document')} in {first.codes.name}; {against}"
    notices.append(Notice(f"{name}: {found}; {read}; relevance from {basis}."))
    return CodeSet(name, documents, queries, relevance)


def _side(half: Half, noun: str, roles: CodeRoles, notices: list[Notice]) -> tuple[Side, str]:
    part = half.codes
    if part.content == "qrels" or not hasattr(part.values, "shape"):
        raise InputError(f"{part.name} holds relevance judgments, not codes.")
    values = _upright(part, half.labels, notices)
    labels, ids = (
        _per_row(other, part, len(values), noun, notices) if other else None for other in (half.labels, half.ids)
    )
    if part.is_column:
        if not (kept := has_code(values)).any():
            raise InputError(f"{part.name} holds no codes.")
        if not kept.all():
            notices.append(left_out(part.name, values.index[~kept], "there is no code"))
            labels, ids = labels if labels is None else labels[kept], np.flatnonzero(kept) if ids is None else ids[kept]
        codes, reading = read_strings(values[kept], part.name, roles.encoding, notices)
    elif is_lazy(values):
        codes, reading = read_lazily(values, part.name, roles, notices)
        return Side(codes, labels, ids), reading
    else:
        codes, reading = read_matrix(values, part.name, roles.encoding, notices)
    if half.labels and labels is not None and labels.dtype == object and (blank := np.count_nonzero(labels == "")):
        lone = f"{half.labels.name} is empty or -1 in {counted(blank, 'row')}, each of which is relevant to no other."
        notices.append(Notice(lone))
    return Side(codes if roles.bits is None else shortened(codes, roles.bits, part.name), labels, ids), reading


def _upright(codes: Part, labels: Part | None, notices: list[Notice]) -> Any:
    """MATLAB code often keeps a code in each column."""
    shape, others = codes.values.shape, np.shape(labels.values) if labels else ()
    if codes.source.suffix == ".mat" and len(shape) == 2 and others and shape[0] < shape[1] == max(others):
        notices.append(Notice(f"{codes.name} has a code in each column."))
        return codes.values.T
    return codes.values


def _per_row(part: Part, codes: Part, rows: int, noun: str, notices: list[Notice]) -> Any:
    """A table's cells become text, of which the empty ones are ""."""
    values = part.values
    if not hasattr(values, "shape"):
        raise InputError(f"{part.name} holds relevance judgments, not {part.content}.")
    if part.source != codes.source and (shared := [key for key in codes.keys if key in part.keys]):
        places = _joined(part, codes, shared[0])
        values = values.iloc[places] if part.is_column else values[places]
    if part.is_column or values.dtype.kind in "US":
        column = values if part.is_column else pd.Series(values.astype(str).ravel(), range(1, values.size + 1))
        numbers, names = _classes(part, column, notices) if part.content == "labels" else cells.names(column)
        values = np.array([*names, ""], object)[numbers]
    elif values.ndim == 2 and values.shape[0] != rows == values.shape[1] and part.source.suffix == ".mat":
        values = values.T
    if values.shape in ((rows, 1), (1, rows)):
        values = values[:].ravel()
    if values.shape[:1] != (rows,):
        found = counted(values.shape[0] if values.ndim else 1, "row")
        raise InputError(f"{part.name} has {found}, but {codes.name} has {counted(rows, f'{noun} code')}.")
    return values if is_lazy(values) and part.content == "labels" else np.asarray(values[:])


def _classes(part: Part, column: cells.Column, notices: list[Notice]) -> cells.Labels:
    found = cells.labels(column)
    for word in found.gaps_among_numbers():
        notices.append(gap_as_class(part.name, word, column.index[found.codes == found.names.index(word)]))
    if part.is_column and len(found.names) > 2:  # -1 is clustering's mark for "in no group".
        return found._replace(names=["" if name == "-1" else name for name in found.names])
    return found


def _joined(part: Part, codes: Part, key: str) -> Ints:
    """For each of the codes, the row of `part` that has its id."""
    known, wanted = cells.labels(part.keys[key]), cells.labels(codes.keys[key])
    if len(known.names) < len(known.codes):
        raise InputError(
            f"{part.source.name} cannot be joined to the codes, since its {quoted(key)} repeats or is empty."
        )
    if (lost := (places := wanted.recoded(known.names)) < 0).any():
        example = quoted(codes.keys[key][lost].iloc[0])
        raise InputError(f"{part.source.name} lacks the {key} {example}, of {codes.source.name}.")
    return places


def _comparable(*sides: Side) -> list[NDArray[Any]]:
    """Where either side's labels are text, both become numbers, and each empty one gets its own."""
    labels: list[Any] = [side.labels for side in sides]
    if all(one.dtype != object for one in labels) or any(one.ndim > 1 for one in labels):
        return labels
    spelled = [
        one if one.dtype == object else np.array(list(map(cells.label_of, one[:].tolist())), object) for one in labels
    ]
    text = np.concatenate(spelled[: 1 if sides[0] is sides[1] else 2])
    numbers, names = pd.factorize(text)
    numbers[text == ""] = len(names) + np.arange(np.count_nonzero(text == ""))
    return [numbers[: len(labels[0])], numbers[-len(labels[1]) :]]
