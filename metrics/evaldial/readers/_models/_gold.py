"""True labels that come in a file of their own."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evaldial._core.data.arrays import Ints
from evaldial.errors import ChoiceError, InputError, Reading
from evaldial.phrases import counted, listed, quoted
from evaldial.readers import _cells as cells
from evaldial.readers._models._candidates import Candidates, is_negated, names_a_label
from evaldial.readers._models._columns import ModelColumns, named_scores, truth_options
from evaldial.readers._names import find_column, words
from evaldial.readers._notices import Notice, left_out
from evaldial.readers._plan import Basis, Recipe
from evaldial.readers._tables import Table


class Join(NamedTuple):
    """How a labels file is joined to a table of models.

    Attributes:
        keys: each column to join on, and its name in the labels file.
        truth: the column to take from the labels file.
        option: the part that `truth` plays, such as "label" or "correct".
    """

    keys: dict[str, str]
    truth: str
    option: str

    def applied_to(self, chosen: ModelColumns, joined: Table) -> ModelColumns:
        """Choose the joined column, which is the last of `joined`, for its part."""
        return chosen.choosing(self.option, joined.columns[-1])

    def added_to(self, recipe: Recipe, file: str, basis: Basis, chosen: ModelColumns) -> Recipe:
        """Record the join in a recipe, so that a plan can repeat it."""
        options: dict[str, Any] = {"labels_file": file, "join": self.keys, "truth": self.truth}
        bases: dict[str, Basis] = dict.fromkeys(options, "recognised")
        if self.option in recipe.basis and not getattr(chosen, self.option):
            bases[self.option] = "recognised"
        return replace(recipe, options=recipe.options | options, basis=recipe.basis | bases | {"labels_file": basis})


def holds_only_labels(candidates: Candidates, chosen: ModelColumns) -> bool:
    """Whether a table has true labels or marks, and neither scores nor predictions."""
    table = candidates.table
    if named_scores(chosen) & set(table.columns) or candidates.scores or table.matrices:
        return False
    if any(candidates.predictions[:2]):
        return False
    return any(candidates.labels + candidates.flags) or (len(table.columns) == 1 and not candidates.unnamed_fractions)


def without_one_hot(table: Table) -> Table:
    """Replace each one-hot matrix of labels in `table` with one column of class numbers."""
    matrices = {name: columns for name, columns in table.matrices.items() if names_a_label(name)}
    frame = table.frame
    for name, columns in matrices.items():
        matrix = cells.matrix(frame[columns])
        if np.isin(matrix, (0, 1)).all() and (matrix.sum(axis=1) == 1).all():
            frame = frame.drop(columns=columns).assign(**{name: matrix.argmax(axis=1)})
    return replace(table, frame=frame)


def propose_join(table: Table, gold: Table, chosen: ModelColumns) -> Join:
    option, truth = _truth_column(gold, chosen)
    return Join(_keys(table, gold, chosen, truth), truth, option)


def join_gold(table: Table, gold: Table, keys: dict[str, str], truth: str) -> tuple[Table, pd.DataFrame]:
    """Return `table` with the `truth` of `gold` as its last column, and the other columns of `gold` apart.

    With no `keys`, the two are joined row by row.
    """
    notices = [*table.notices, *gold.notices]
    if keys:
        places = _places(table, gold, keys, truth)
        notices.append(Notice(f"{table.name}: joined to {gold.name} on {listed(keys)}.", option="id"))
    elif len(table.frame) == len(gold.frame):
        places = np.arange(len(gold.frame))
        notices.append(Notice(f"{table.name}: joined to {gold.name} row by row, as they share no id."))
    else:
        raise ChoiceError(
            f"{table.name} has {counted(len(table.frame), 'row')} and {gold.name} has {len(gold.frame):,}, "
            "and they share no id to join on.",
            {"id": [column for column in table.columns if column in gold.columns]},
        )
    matched = places >= 0
    if not matched.any():
        raise InputError(f"No {listed(keys)} of {table.name} is in {gold.name}.")
    if not matched.all():
        notices.append(left_out(table.name, table.frame.index[~matched], f"the id is not in {gold.name}"))
    if unused := len(gold.frame) - len(np.unique(places[matched])):
        text = f"{gold.name}: {counted(unused, 'row')} left out, because {table.name} has no prediction for them."
        notices.append(Notice(text, warning=True, n_affected=int(unused)))

    name = f"{truth} in {gold.name}" if truth in table.columns else truth
    frame = table.frame[matched] if not matched.all() else table.frame
    frame = pd.concat([frame, gold.frame[truth].iloc[places[matched]].set_axis(frame.index).rename(name)], axis=1)
    joined = replace(table, frame=frame, notices=tuple(notices))
    taken = {words(column) for column in (*table.columns, truth)}
    rest = gold.frame[[column for column in gold.columns if words(column) not in taken]].iloc[places[matched]]
    return joined, rest.set_axis(frame.index)


def _truth_column(gold: Table, chosen: ModelColumns) -> tuple[str, str]:
    """Pick the column of a labels file that holds the truth. Return the part that it plays, and its name."""
    *_, as_label = options = truth_options(chosen)
    for option in options:
        if given := getattr(chosen, option):
            name = given.removesuffix(f" in {gold.name}")
            return option, find_column(name, gold.columns, option=option, file=gold.name)
    table = Candidates(gold)
    labels, flags = (next(filter(None, ranks), []) for ranks in (table.labels, table.flags))
    if not labels and len(flags) == 1 and "correct" in options:
        return "wrong" if is_negated(flags[0]) else "correct", flags[0]
    candidates = labels or [column for column in gold.columns if column not in table.ids] or gold.columns
    if len(candidates) > 1:
        readings = [
            Reading({as_label: name}, f"{quoted(name)} of {gold.name} as the {as_label}") for name in candidates
        ]
        raise ChoiceError(
            f"{gold.name} has several columns that could be the {as_label}.", {as_label: candidates}, readings
        )
    return as_label, candidates[0]


def _keys(table: Table, gold: Table, chosen: ModelColumns, truth: str) -> dict[str, str]:
    """Pick the columns to join on, as each name in `table` with its spelling in `gold`."""
    if chosen.id:
        chosen_ids = [find_column(name, table.columns, option="id", file=table.name) for name in chosen.id]
        return {name: find_column(name, gold.columns, option="id", file=gold.name) for name in chosen_ids}
    gold_by_words = {words(column): column for column in gold.columns if column != truth}
    shared = {column: gold_by_words[words(column)] for column in table.columns if words(column) in gold_by_words}
    table_ids, gold_ids = Candidates(table).ids, Candidates(gold).ids
    named = {column: shared[column] for column in table_ids if column in shared}
    unique = [{column: gold_column} for column, gold_column in shared.items() if gold.frame[gold_column].is_unique]
    for keys in (named, *unique, shared):
        if keys and not gold.frame.duplicated(list(keys.values())).any():
            return keys
    if not named and table_ids and gold_ids:
        raise InputError(
            f"{table.name} has the id {listed(table_ids)} and {gold.name} has {listed(gold_ids)}. "
            "Give the two columns one name, so that the files can be joined."
        )
    return named


def _places(table: Table, gold: Table, keys: dict[str, str], truth: str) -> Ints:
    """Find, for each row of `table`, the position of its row in `gold`, or -1."""
    table_codes, gold_codes = [], []
    for column, gold_column in keys.items():
        ids = cells.labels(gold.frame[gold_column])
        gold_codes.append(np.where(ids.codes < 0, -2 - np.arange(len(ids.codes)), ids.codes))  # Blanks never match.
        table_codes.append(cells.labels(table.frame[column]).recoded(ids.names))
    index = pd.MultiIndex.from_arrays(gold_codes)
    repeated = index.duplicated()
    with_labels = pd.MultiIndex.from_arrays([*gold_codes, cells.labels(gold.frame[truth]).codes])
    conflicts = repeated & ~with_labels.duplicated()
    if conflicts.any():
        example = ", ".join(map(quoted, gold.frame[list(keys.values())].iloc[int(conflicts.argmax())]))
        raise ChoiceError(
            f"{gold.name} gives the id {example} more than one label.",
            {"id": [column for column in table.columns if column in gold.columns]},
        )
    among_distinct = index[~repeated].get_indexer(pd.MultiIndex.from_arrays(table_codes))
    return np.append(np.flatnonzero(~repeated), -1)[among_distinct]
