"""What a table of models is read into."""

from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evaldial._core.data.arrays import Bools, Floats, Ints
from evaldial._core.data.probability import Scale
from evaldial._core.display import Summarised
from evaldial.readers._notices import Notice, warnings_in
from evaldial.readers._plan import Plan

_Rows = TypeVar("_Rows", bound="ModelRows", covariant=True)


class ClassScores(NamedTuple):
    """The column of each class, and for each row the place of its true class among them."""

    columns: tuple[str, ...]
    labels: Ints


@dataclass(frozen=True, eq=False)
class Origin:
    """A model's rows as the file has them.

    Attributes:
        frame: the usable rows with all their columns, indexed by their number in the file.
        kept: which of the model's rows in the file those are.
        group: its value in the model column, if there is one.
        used: the columns that the figures come from.
        ids: the columns that may identify a row.
        ids_are_chosen: whether the user named the `ids`.
        label: the column of the true class, if there is one.
        scale: what the file's numbers are.
        classes: the columns of the classes, if the file has a score per class.
    """

    frame: pd.DataFrame
    kept: Bools
    group: str | None
    used: tuple[str, ...]
    ids: tuple[str, ...]
    ids_are_chosen: bool
    label: str | None
    scale: Scale
    classes: ClassScores | None = None


@dataclass(frozen=True, eq=False, repr=False)
class ModelRows(Summarised):
    """One model's usable rows: the base of `Predictions` and `Scores`, which add an array for each part."""

    name: str
    file: str
    origin: Origin
    weights: Floats | None = field(default=None, kw_only=True)
    clusters: NDArray[np.uint64] | None = field(default=None, kw_only=True)

    @property
    def sampling(self) -> dict[str, Any]:
        """The `weights` and the `clusters`, as keywords for a metric."""
        return {"weights": self.weights, "clusters": self.clusters}

    def only(self, rows: Bools) -> Self:
        """Keep some of the rows.

        Args:
            rows: a boolean array with a value for each row, true for those to keep.

        Returns:
            A copy in which every array, and `origin`, has only those rows.
        """
        origin, kept = self.origin, self.origin.kept.copy()
        kept[kept] = rows
        classes = origin.classes and origin.classes._replace(labels=origin.classes.labels[rows])
        arrays: Any = {name: value[rows] for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return replace(self, origin=replace(origin, frame=origin.frame[rows], kept=kept, classes=classes), **arrays)

    def _summary(self) -> dict[str, Any]:
        return {"name": self.name, "file": self.file, "n": len(self.origin.frame), "columns": self.origin.used}


@dataclass(frozen=True, repr=False)
class ModelSet(Summarised, Generic[_Rows]):
    """The base of `PredictionSet` and `ScoreSet`."""

    models: tuple[_Rows, ...]
    notices: tuple[Notice, ...]
    plan: Plan

    def _summary(self) -> dict[str, Any]:
        return {"models": [model.name for model in self.models], "warnings": warnings_in(self.notices)}
