"""The rows that two models have in common."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from evaldial._core.data.arrays import Ints
from evaldial.errors import ChoiceError, InputError
from evaldial.phrases import counted, listed, quoted
from evaldial.readers import _cells as cells
from evaldial.readers._models._dataset import ModelRows
from evaldial.readers._names import words

_MOST_COMPANIONS = 20
_MANY_ROWS = 100_000
_FEWEST_MOVED = 20


class Shared(NamedTuple):
    """The positions of the shared rows in each model, the columns that matched them, and a sentence on that."""

    first: Ints
    second: Ints
    on: tuple[str, ...]
    how: str


def shared_rows(first: ModelRows, second: ModelRows) -> Shared:
    r"""Match the rows of two models, so that they can be compared on the same cases.

    Rows are joined by id, or by position where there is none. An id that repeats is tried with other columns beside it,
    and failing that, if it is the cluster, its rows are matched in their order. Neither is done if the user named it.

    Args:
        first: one model's `Predictions` or `Scores`.
        second: the other.

    Returns:
        A named tuple. `first` and `second` are the positions of the shared rows in each model's arrays, `on` has the
        columns that matched them, and `how` says so in a sentence.

    Raises:
        ChoiceError: the ids repeat, or there are none and the models have different numbers of rows.
        InputError: the id columns are named differently, no row is shared, or matched rows are not the same cases.

    Example:
        >>> from evaldial.readers import Source, read_predictions, shared_rows
        >>> old = Source.from_bytes("old.csv", b"id,confidence,correct\na,0.9,1\nb,0.6,0\n")
        >>> new = Source.from_bytes("new.csv", b"id,confidence,correct\nb,0.8,1\nc,0.7,0\n")
        >>> shared = shared_rows(*read_predictions(old, new).models)
        >>> shared.first.tolist(), shared.second.tolist(), shared.on
        ([1], [0], ('id',))
    """
    second_by_words = {words(column): column for column in second.origin.frame.columns}
    ids = {column: second_by_words[words(column)] for column in first.origin.ids if words(column) in second_by_words}
    on, by = tuple[str, ...](), "row"
    if first.file == second.file and first.origin.group == second.origin.group:
        keys = first.origin.frame.index.to_numpy(), second.origin.frame.index.to_numpy()
    elif ids and not first.origin.ids_are_chosen and _are_in_step(first, second, ids):
        keys, on, by = (np.arange(len(first.origin.frame)),) * 2, tuple(ids), listed(ids)
    elif ids := ids or _unnamed_id(first, second, second_by_words):
        keys, on = _by_id(first, second, ids, second_by_words)
        by = listed(on)
    elif first.origin.ids and second.origin.ids:
        mismatch = (
            f"{first.name} has the id {listed(first.origin.ids)} and {second.name} has {listed(second.origin.ids)}"
        )
        raise InputError(f"{mismatch}. Give the columns one name, so that the rows can be matched.")
    elif len(first.origin.kept) == len(second.origin.kept):
        keys, by = (np.flatnonzero(first.origin.kept), np.flatnonzero(second.origin.kept)), "row, as they share no id"
        _check_order(first, second, second_by_words)
    else:
        sizes = " and ".join(f"{model.name} has {counted(len(model.origin.kept), 'row')}" for model in (first, second))
        raise ChoiceError(f"{sizes}, and they share no id to match them by.", {"id": list(first.origin.frame.columns)})

    in_second = np.arange(len(keys[0])) if np.array_equal(*keys) else pd.Index(keys[1]).get_indexer(pd.Index(keys[0]))
    first_rows, second_rows = np.flatnonzero(in_second >= 0), in_second[in_second >= 0]
    if not len(first_rows):
        raise InputError(f"{first.name} and {second.name} have no {by} in common, so they cannot be compared.")
    _check_labels(first, second, first_rows, second_rows, by)
    alone = [(len(model.origin.frame) - len(first_rows), model.name) for model in (first, second)]
    rest = " and ".join(f"{count:,} that only {name} has" for count, name in alone if count)
    how = f"{counted(len(first_rows), 'row')} matched by {by}{f', leaving out {rest}' if rest else ''}."
    return Shared(first_rows, second_rows, on, how)


def _are_in_step(first: ModelRows, second: ModelRows, ids: dict[str, str]) -> bool:
    """Whether two models have the same unrepeated ids in the same order, which saves a slow join of many rows."""
    pairs = [(first.origin.frame[own], second.origin.frame[other]) for own, other in ids.items()]
    are_unique = first.clusters is None and second.clusters is None and not any(own.hasnans for own, _ in pairs)
    return (
        are_unique
        and len(first.origin.frame) > _MANY_ROWS
        and all(own.array.equals(other.array) for own, other in pairs)
    )


def _unnamed_id(first: ModelRows, second: ModelRows, second_by_words: dict[tuple[str, ...], str]) -> dict[str, str]:
    """Find a column, such as a prompt, that is distinct on every row and mostly the same in both models."""
    frames = first.origin.frame, second.origin.frame
    for column in [name for name in frames[0].columns if name not in first.origin.used][:_MOST_COMPANIONS]:
        counts_rows = column.startswith(("column ", "Unnamed"))
        if (second_column := second_by_words.get(words(column))) and not counts_rows:
            first_cells, second_cells = frames[0][column].astype("str"), frames[1][second_column].astype("str")
            are_distinct = first_cells.iloc[:1000].is_unique and first_cells.is_unique and second_cells.is_unique
            if are_distinct and first_cells.isin(second_cells).mean() > 0.5:
                return {column: second_column}
    return {}


def _by_id(
    first: ModelRows, second: ModelRows, ids: dict[str, str], second_by_words: dict[tuple[str, ...], str]
) -> tuple[tuple[Ints, Ints], tuple[str, ...]]:
    """Give each row of both models a key from the `ids`. Return the keys of each, and the columns that were used."""
    frames, size = (first.origin.frame, second.origin.frame), len(first.origin.frame)

    def codes(first_column: str, second_column: str, earlier: Ints | None) -> Ints:
        both = [frames[0][first_column], frames[1][second_column]]
        if all(column.dtype == np.int64 for column in both):
            id_codes = pd.factorize(np.concatenate(both))[0]
        else:
            id_codes = cells.ids(pd.concat([column.astype("str") for column in both], ignore_index=True))
        return id_codes if earlier is None else pd.factorize(earlier * len(id_codes) + id_codes)[0]

    def repeats(keys: Ints) -> bool:
        return any(np.bincount(side).max() > 1 for side in (keys[:size], keys[size:]))

    keys = None
    for first_column, second_column in ids.items():
        keys = codes(first_column, second_column, keys)
    assert keys is not None
    if not repeats(keys):
        return (keys[:size], keys[size:]), tuple(ids)
    others = [
        column
        for column in frames[0].columns
        if words(column) in second_by_words and column not in (*ids, *first.origin.used)
    ]
    for column in [] if first.origin.ids_are_chosen else others[:_MOST_COMPANIONS]:
        is_category = frames[0][column].nunique() <= max(size / 10, 2)  # Any measurement would make the ids distinct.
        if is_category and not repeats(wider := codes(column, second_by_words[words(column)], keys)):
            return (wider[:size], wider[size:]), (*ids, column)
    if first.clusters is not None and {*ids} & {*first.origin.used} and not first.origin.ids_are_chosen:
        # The id is the cluster, within which any order will do.
        places = np.concatenate([pd.Series(side).groupby(side).cumcount() for side in (keys[:size], keys[size:])])
        keys = keys * len(keys) + places
        return (keys[:size], keys[size:]), tuple(ids)
    model, model_keys = (first, keys[:size]) if np.bincount(keys[:size]).max() > 1 else (second, keys[size:])
    row = model.origin.frame.iloc[int(pd.Index(model_keys).duplicated().argmax())]
    example = ", ".join(
        quoted(row[first_column if model is first else second_column]) for first_column, second_column in ids.items()
    )
    raise ChoiceError(
        f"{model.name} has the {listed(ids)} {example} more than once. Name the columns that together make an id.",
        {"id": [*ids, *others]},
    )


def _check_order(first: ModelRows, second: ModelRows, second_by_words: dict[tuple[str, ...], str]) -> None:
    """Refuse to match by position where a column about the cases has the same values in another order."""
    frames = first.origin.frame, second.origin.frame
    for column in [name for name in frames[0].columns if name not in first.origin.used][:_MOST_COMPANIONS]:
        if (second_column := second_by_words.get(words(column))) and len(frames[0]) == len(frames[1]):
            codes = pd.factorize(pd.concat([frames[0][column], frames[1][second_column]]))[0] + 1
            own, other = np.split(codes, 2)
            is_shuffled = (own != other).mean() > 0.25 and np.array_equal(np.bincount(own), np.bincount(other))
            if is_shuffled and np.count_nonzero(own != other) >= _FEWEST_MOVED:
                raise InputError(
                    f"{first.name} and {second.name} share no id, and {quoted(column)} shows that their rows are in "
                    "different orders. Give both files an id column."
                )


def _check_labels(first: ModelRows, second: ModelRows, first_rows: Ints, second_rows: Ints, by: str) -> None:
    """Refuse matched rows that have different true labels, since those are not the same cases."""
    if first.origin.label and second.origin.label:
        first_labels = cells.labels(first.origin.frame[first.origin.label])
        second_codes = cells.labels(second.origin.frame[second.origin.label]).recoded(first_labels.names)[second_rows]
        first_codes = first_labels.codes[first_rows]
        if differ := np.count_nonzero((first_codes != second_codes) & (second_codes >= 0) & (first_codes >= 0)):
            remedy = " Give both files an id column." if by.startswith("row") else ""
            raise InputError(
                f"Matched by {by}, {first.name} and {second.name} have different true labels in {differ:,} of "
                f"{len(first_rows):,} rows, so those are not the same cases.{remedy}"
            )
