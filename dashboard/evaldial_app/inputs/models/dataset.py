"""The models of the open files, each reduced once."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, Generic, Self, TypeAlias, TypeVar

from evaldial import InputError, Tally
from evaldial.phrases import quoted
from evaldial.readers import Notice, ParquetSet, Plan, Predictions, Scores, Source
from evaldial_app.core.input import Choices
from evaldial_app.core.view import NotThere

_Rows = TypeVar("_Rows", bound=Predictions | Scores)
_Model = TypeVar("_Model", bound="TableModel[Any]")


@dataclass(frozen=True, eq=False)
class TableModel(ABC, Generic[_Rows]):
    """One model. `place` fixes its colour. It has no `kept_rows` if it was reduced piece by piece."""

    digest: str
    name: str
    place: int
    file: str
    kept_rows: _Rows | None

    @classmethod
    @abstractmethod
    def of(cls, rows: _Rows, place: int, digest: str, device: str) -> Self:
        """Reduce `rows` on `device`."""

    @property
    @abstractmethod
    def tally(self) -> Tally: ...

    def turned(self, value: Any) -> Any:
        """Turn thresholds into the tally's values, or those back. They differ only where lower scores are acted on."""
        return value

    @property
    def rows(self) -> _Rows:
        if self.kept_rows is None:
            raise InputError(f"This needs the rows, and {self.file} was reduced piece by piece without keeping them.")
        return self.kept_rows


@dataclass(frozen=True, eq=False)
class ModelData(Generic[_Model]):
    """The models that could be read, and by file name the error of each file that could not.

    Attributes:
        sources: every table that was opened, by its name. `columns` has what the user said of each.
        left_out: by name, why a model that was read is not among the `models`.
        only: the column and the slice that the rows are cut down to. `unsliced` is what they were cut from.
    """

    digest: str
    models: tuple[_Model, ...]
    notices: tuple[Notice, ...]
    errors: dict[str, InputError]
    plan: Plan
    sources: dict[str, Source | ParquetSet]
    columns: dict[str, Choices]
    left_out: dict[str, str] = field(default_factory=dict)
    only: tuple[str, str] | None = None
    unsliced: Self | None = None

    @property
    def is_empty(self) -> bool:
        return not self.models

    @property
    def is_doubtful(self) -> bool:
        """Whether a file was neither read nor joined."""
        recipes = self.plan.recipes
        used = {recipe.file for recipe in recipes} | {str(recipe.options.get("labels_file")) for recipe in recipes}
        return not used.issuperset(self.sources)

    @property
    def devices(self) -> list[str]:
        return [model.tally.device for model in self.models]

    @property
    def whole(self) -> Self:
        return self.unsliced or self

    def focus(self, name: str | None) -> _Model:
        """The model of that name, and never another in its place. With no name, the first."""
        return self.models[0] if name is None else self.named(name, option="focus")

    def named(self, name: str, *, option: str) -> _Model:
        models = {model.name: model for model in self.models}
        if name not in models:
            error = NotThere(self.left_out.get(name, f"There is no model {quoted(name)}."), option, list(models))
            error.ways_on = {**error.ways_on, **({"Show all rows": {"slice": None}} if self.only else {})}
            raise error
        return models[name]

    def focus_first(self, name: str | None) -> list[_Model]:
        return sorted(self.models, key=lambda model: model.name != name)

    def subject(self, model: TableModel[Any], alone: str = "the model") -> str:
        """What a sentence calls `model`."""
        name = quoted(model.name) if model.name[:1].isdigit() else model.name  # It may follow a number.
        return name if len(self.models) + len(self.left_out) > 1 else alone


AnyModel: TypeAlias = TableModel[Any]
AnyData: TypeAlias = ModelData[Any]
