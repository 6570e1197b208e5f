"""What a user can say about a table of models."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from functools import partial, reduce
from typing import Any, ClassVar, Self

from evaldial.errors import InputError
from evaldial.readers._keywords import spell_names
from evaldial.readers._names import find_column, split_columns
from evaldial.readers._tables import Table

RECALIBRATED_COLUMNS = {
    "top-label": {"confidence": "recalibrated_confidence", "correct": "is_right"},
    "positive-class": {"probability": "recalibrated_probability", "outcome": "is_positive"},
}
"""The columns that lead a file of recalibrated predictions, by the kind of calibration and then by their role."""


class ModelColumns:
    """The base of `PredictionColumns` and `ScoreColumns`, each a frozen dataclass with these fields among its own."""

    model_column: str | None
    id: tuple[str, ...]
    ignore: tuple[str, ...]
    cluster: str | None
    weight: str | None

    __dataclass_fields__: ClassVar[dict[str, Any]]
    _scores: ClassVar[Sequence[str]]
    _truths: ClassVar[Sequence[str]]
    _columns: ClassVar[Sequence[str]]
    """All the fields that name columns, among them `_scores` and `_truths`."""
    _excludes: ClassVar[Mapping[str, Sequence[str]]] = {}

    def __post_init__(self) -> None:
        spell_names(self)
        for name in (known.name for known in fields(self) if known.default == ()):
            given = () if getattr(self, name) is None else getattr(self, name)
            several = isinstance(given, list | tuple)
            object.__setattr__(self, name, tuple(map(str, given)) if several else (str(given),))
        for option, excluded in self._excludes.items():
            for other in excluded:
                if getattr(self, option) and getattr(self, other):
                    raise InputError(f"{option} and {other} belong to different shapes of file. Set only one.")

    def choosing(self, option: str, value: Any) -> Self:
        """Make one more choice, and drop those that it rules out.

        Args:
            option: the name of a field.
            value: its new value, or None to unset it.

        Returns:
            A copy with that change.
        """
        ruled_out = [name for name, excluded in self._excludes.items() if option in excluded] + [
            *self._excludes.get(option, ())
        ]
        unset = {name: getattr(type(self), name) for name in [option, *(ruled_out if value else [])]}
        return replace(self, **(unset | ({} if value is None else {option: value})))

    def with_answer(self, options: Mapping[str, Any]) -> Self:
        """Apply the answer to a question, one option after another, as `choosing` does.

        Args:
            options: the `options` of a `Reading`, which must be fields of this class.

        Returns:
            A copy with those changes.
        """
        return reduce(lambda chosen, option: chosen.choosing(*option), options.items(), self)

    def model_columns(self, table: Table) -> list[str]:
        """Find the columns that `model_column` names.

        Args:
            table: the table to look in.

        Returns:
            The columns as `table` spells them. There are none if `model_column` is unset or "".

        Raises:
            ChoiceError: the table lacks one.
        """
        given = split_columns(self.model_column or "", table.columns)
        return [find_column(name, table.columns, option="model_column", file=table.name) for name in given]

    def found_in(self, table: Table) -> Self:
        """Spell the chosen columns as a table does, whatever case and separators were typed.

        Args:
            table: the table to look in.

        Returns:
            A copy with the table's spellings. What names a matrix, `model_column`, `cluster`, `weight` and `ignore`
            stay.

        Raises:
            ChoiceError: the table lacks a column.
        """

        def spelled(name: str) -> Any:
            given, find = getattr(self, name), partial(find_column, columns=table.columns, option=name, file=table.name)
            return tuple(map(find, given)) if isinstance(given, tuple) else given and find(given)

        return replace(self, **{name: spelled(name) for name in self._columns})


def named_scores(chosen: ModelColumns) -> set[str]:
    """The columns that were chosen to hold the models' numbers."""
    return {column for name in chosen._scores for column in getattr(chosen, name)}


def truth_options(chosen: ModelColumns) -> Sequence[str]:
    """The options that can name a column of truths. The last is for true classes."""
    return chosen._truths
