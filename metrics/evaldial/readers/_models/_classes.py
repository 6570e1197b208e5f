"""A probability or a logit per class: finding those columns, and the class that each stands for."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from evaldial._core.data.arrays import Ints
from evaldial.readers import _cells as cells
from evaldial.readers._evidence import lean
from evaldial.readers._models._candidates import SURENESS, Candidates
from evaldial.readers._names import words
from evaldial.readers._tables import Table
from evaldial.readers._vocabulary import NEGATION, NO_ROLE, PREDICTED, known_words, says

_WORD = "|".join(sorted(SURENESS | {"pred", "preds"}, key=len, reverse=True))
_GAP = r"[._ :(-]"
_PREFIXED = re.compile(rf"(?i)((?:.*{_GAP})?(?:(?:{_WORD})(?:{_GAP}?class)?|class))(?:{_GAP}+|(?=\d))(.+?)\)?")
_SUFFIXED = re.compile(rf"(?i)(.+?){_GAP}+({_WORD})")


class ClassColumns(NamedTuple):
    """A set of columns with a score for each class.

    `columns` gives the class of each. Unless they are a matrix, they were fitted to the values of `label`.
    """

    name: str
    columns: dict[str, str]
    label: str | None = None

    def options(self, label: str) -> dict[str, Any]:
        return {"classes": self.name, "label": label, **({"class_columns": self.columns} if self.label else {})}

    def top_classes(self, table: Candidates) -> Ints:
        """Find the highest class of each row of the sample, as its place among the sorted classes."""
        ordered = sorted(self.columns, key=self.columns.__getitem__)
        return np.asarray(cells.matrix(table.sample[ordered]).argmax(axis=1))


def columns_of(table: Table, options: Mapping[str, Any]) -> dict[str, str]:
    """Map each of a recipe's class columns to its class. Those of a matrix are numbered from 0."""
    return options.get("class_columns") or _numbered(table.matrices.get(options["classes"], []))


def class_groups(table: Candidates, labels: list[str]) -> dict[str, ClassColumns]:
    """Find the matrices, and the sets of columns that fit the values of one of the `labels`, by name."""
    matrices = {
        name: columns
        for name, columns in table.table.matrices.items()
        if name not in table.ignored and table.is_numeric(columns[0])
    }
    groups = [
        ClassColumns(name, _numbered(columns))
        for name, columns in matrices.items()
        if says(name, SURENESS | PREDICTED) or not table.scores
    ]
    for label in reversed(labels):
        fitted = (_fitted(table, name, named, label) for name, named in _by_affix(table, label).items())
        groups += [group for group in fitted if group]
    return {group.name: group for group in [group for group in groups if says(group.name, SURENESS)] or groups}


def class_named_in(score: str, classes: list[str]) -> str | None:
    """Find the class that `score` is named for: spam for `prob_spam`, and the other one for `prob_not_spam`."""
    named = [name for name in classes if words(name) and {*words(name)} <= {*words(score), *known_words(score)}]
    if not named or (len(named) > 1 and len({len(words(name)) for name in named}) == 1):
        return None
    best = max(named, key=lambda name: len(words(name)))
    if says(score, NEGATION) and not says(best, NEGATION):
        return next(name for name in classes if name != best) if len(classes) == 2 else None
    return best


def _by_affix(table: Candidates, label: str) -> dict[str, dict[str, str]]:
    """Group columns by what their names share, each with the class that it names.

    The class cat may be written 'prob_cat', 'cat_prob', 'odds.cat' or 'cat'.
    """
    groups: dict[str, dict[str, str]] = {}
    bare, classes = {}, {name.casefold() for name in table.labels_of(label).names}
    for column in table.columns:
        if column == label or np.isnan(table.numbers(column)).all():
            continue
        if match := _PREFIXED.fullmatch(column):
            groups.setdefault(match[1], {})[column] = match[2]
        elif match := _SUFFIXED.fullmatch(column):
            groups.setdefault(match[2], {})[column] = match[1]
        elif cells.label_of(column) in table.labels_of(label).names and cells.label_of(column).isdigit():
            bare[column] = column  # As 1.0 and True are the class 1.
        elif "." in column and column.rpartition(".")[2].casefold() in classes and not table.scores:
            groups.setdefault(column.rpartition(".")[0], {})[column] = column.rpartition(".")[2]
        elif column.isdigit() or (
            table.is_fraction(column) and (column.casefold() in classes or not says(column, NO_ROLE))
        ):
            bare[column] = column
    return {name: named for name, named in (groups | {"class": groups.get("class", bare)}).items() if len(named) > 1}


def _fitted(table: Candidates, name: str, named: dict[str, str], label: str) -> ClassColumns | None:
    """Match the `named` columns to the classes of `label`: by their names, the predictions or their order."""
    seen = [value for value in table.labels_of(label).names if not re.fullmatch(r"-\d+", value)]  # -1 is no label.
    spelled = {_plain(value): value for value in table.labels_of(label).names}

    def class_in(part: str) -> str:
        within = [value for plain, value in spelled.items() if plain in _plain(part).split() and not plain.isdigit()]
        is_plain = len(within) == 1 and not says(part, NEGATION)
        return spelled.get(_plain(part)) or (within[0] if is_plain else cells.label_of(part))

    columns = {column: class_in(part) for column, part in named.items()}
    labelled = {column: value for column, value in columns.items() if value in spelled.values()}
    numbered = {column: value for column, value in columns.items() if value.isdigit()}
    if len(labelled) > len(seen) / 2 and seen:  # A column that is no class, such as prob_max, would spoil the sum.
        kept = next((subset for subset in (columns, labelled) if _sums_to_one(table, subset)), numbered | labelled)
        are_models = len(kept) == 2 and not _sums_to_one(table, kept) and _rise_together(table, *kept)
        are_distinct_classes = len(set(kept.values())) == len(kept) > 1
        return ClassColumns(name, kept, label) if are_distinct_classes and not are_models else None
    if predicted := _by_predictions(table, list(named), label):
        return ClassColumns(name, predicted, label)
    # Two named columns could be either way round, or two models. That is for the user to say.
    by_order = _numbered(list(named))
    if set(seen) <= set(by_order.values()) and set(seen) - {"0", "1"}:
        top = cells.matrix(table.sample[list(named)]).argmax(axis=1)
        hits = np.mean(table.labels_of(label).recoded(list(by_order.values())) == top)
        return ClassColumns(name, by_order, label) if len(top) < 20 or hits > 1.2 / len(named) else None
    return None


def _by_predictions(table: Candidates, columns: list[str], label: str) -> dict[str, str] | None:
    """Give each column the class that is predicted wherever that column is the highest, or return None."""
    scores = cells.matrix(table.sample[columns])
    top = scores.argmax(axis=1)
    for answers in (table.labels_of(column) for rank in table.predictions[:2] for column in rank if column != label):
        counts = np.zeros((len(columns), len(answers.names) + 1))
        np.add.at(counts, (top, answers.codes), 1)
        places = counts[:, :-1].argmax(axis=1) if answers.names else []
        classes = {column: answers.names[place] for column, place in zip(columns, places, strict=False)}
        if (
            len(set(classes.values())) == len(columns)
            and set(classes.values()) >= set(table.labels_of(label).names)
            and counts.max(axis=1).sum() >= 0.99 * len(top)
            # A column that does not rise where it is the highest may be a threshold, and no class.
            and all(lean(class_scores, top == place).is_clear for place, class_scores in enumerate(scores.T))
        ):
            return classes
    return None


def _plain(name: str) -> str:
    return re.sub(r"[\s_]+", " ", cells.label_of(name).casefold())


def _sums_to_one(table: Candidates, columns: Mapping[str, str]) -> bool:
    totals = np.sum([table.numbers(column) for column in columns], axis=0)
    return any(not (np.abs(totals / whole - 1) > 0.03).any() for whole in (1, 100))


def _rise_together(table: Candidates, first: str, second: str) -> bool:
    """Whether two columns rise together, as the probabilities that two models give to one class do."""
    ranking = lean(table.numbers(first), table.numbers(second) > 0.5)
    return table.is_in_unit(first) and table.is_in_unit(second) and ranking.is_clear


def _numbered(columns: list[str]) -> dict[str, str]:
    return {column: str(place) for place, column in enumerate(columns)}
