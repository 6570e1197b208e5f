"""One threshold, slice by slice."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from evaldial._core.data.arrays import ArrayLike, Floats, Ints, check_fraction
from evaldial._core.data.rows import all_rows
from evaldial._core.display import Plotted
from evaldial._core.statistics.share import Share
from evaldial._core.statistics.tally import Tally, precision_at
from evaldial._core.statistics.undefined import Undefined
from evaldial.calibration import Binning, Reliability
from evaldial.decisions._groups import tallies_by, worst_first
from evaldial.errors import UnknownNameError
from evaldial.selective import OperatingPoint
from evaldial.selective._point import points_at

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Slice:
    """What one threshold does in one slice of the rows. `Slices.at` makes these.

    Attributes:
        name: the slice's name.
        point: its coverage, precision and counts at the threshold.
        p_adjusted: the p-value of a test for a precision under the target, allowing for the number of slices by
            Holm's method. Undefined if no row is acted on.
        is_under: whether the precision is significantly under the target.

    Example:
        >>> from evaldial import slices
        >>> worst, _ = slices([0.9] * 20, [1] * 15 + [0] * 5, by=["en"] * 10 + ["de"] * 10).at(0.8)
        >>> worst.name, worst.point.precision, worst.is_under
        ('de', 0.5, True)
    """

    name: str
    point: OperatingPoint
    p_adjusted: float
    is_under: bool


@dataclass(frozen=True, eq=False, repr=False)
class Slices(Plotted):
    """Rows split into slices, to see where one threshold does worst. `slices` makes one.

    Attributes:
        tallies: by name, a tally for each slice that has rows.

    Example:
        >>> from evaldial import slices
        >>> by_language = slices([0.9, 0.6, 0.9, 0.6], [1, 0, 0, 1], by=["en", "en", "de", "de"])
        >>> [part.name for part in by_language.worst([0.8])], round(by_language.ece("en"), 2)
        (['de'], 0.35)
    """

    tallies: dict[str, Tally]

    def at(self, threshold: float, precision: float = 0.95, level: float = 0.95) -> list[Slice]:
        """Apply one threshold to every slice, and test each for a precision under the target.

        Args:
            threshold: the least confidence to act on.
            precision: the target precision.
            level: the confidence level of all the slices' tests together.

        Returns:
            The slices, the worst first: those significantly under `precision`, then the others, each by their
            precision.
        """
        p, order = self._tested([threshold], precision, level)
        return [self._slice(int(place), threshold, p[place, 0], level) for place in order[:, 0]]

    def worst(self, thresholds: Sequence[float], precision: float = 0.95, level: float = 0.95) -> list[Slice]:
        """Find the worst slice at each of several thresholds.

        Args:
            thresholds: the thresholds to apply.
            precision: the target precision.
            level: the confidence level of all the slices' tests together, at one threshold.

        Returns:
            For each threshold, the slice that `at` puts first.
        """
        p, order = self._tested(thresholds, precision, level)
        return [
            self._slice(int(place), thresholds[column], p[place, column], level)
            for column, place in enumerate(order[0])
        ]

    def ece(self, name: str, *, bins: int = 10, binning: Binning = "width") -> float:
        """Compute one slice's expected calibration error, over all its answered rows, whatever the threshold.

        Args:
            name: the slice's key in `tallies`.
            bins: how many bins.
            binning: bins of equal "width", or of about equal "mass".

        Returns:
            The ECE. It is undefined if all the slice's rows abstain, or any slice has a confidence outside 0 to 1.

        Raises:
            InputError: if no slice has that name. It is also a `KeyError`.
        """
        if name not in self.tallies:
            known = ", ".join(map(repr, list(self.tallies)[:10])) + (" and others" if len(self.tallies) > 10 else "")
            raise UnknownNameError(f"There is no slice {name!r}. The slices are {known}.")
        tally = self.tallies[name]
        if not tally.n_answered:
            return Undefined("every row abstains")
        if any(
            slice_tally.n_answered and not 0 <= slice_tally.confidence[0] <= slice_tally.confidence[-1] <= 1
            for slice_tally in self.tallies.values()
        ):
            return Undefined("needs probabilities")
        return Reliability.from_tally(tally, bins=bins, binning=binning).ece

    def to_frame(self, threshold: float, precision: float = 0.95, level: float = 0.95) -> "pd.DataFrame":
        """Tabulate every slice at one threshold.

        Args:
            threshold: the least confidence to act on.
            precision: the target precision.
            level: the confidence level of the tests together, and of each precision's interval.

        Returns:
            A row per slice, the worst first: name, n, coverage, precision, its interval's low and high, ece and
            is_under.
        """
        import pandas as pd

        def row(tested: Slice) -> dict[str, Any]:
            point, (low, high) = tested.point, tested.point.interval(level)
            figures = {"n": point.n, "coverage": point.coverage, "precision": point.precision, "low": low, "high": high}
            return {"name": tested.name, **figures, "ece": self.ece(tested.name), "is_under": tested.is_under}

        return pd.DataFrame(map(row, self.at(threshold, precision, level)))

    def _tested(self, thresholds: Sequence[float], precision: float, level: float) -> tuple[Floats, Ints]:
        """Test every slice at every threshold. The adjusted p-values and the order are both [slice, threshold]."""
        check_fraction(precision, "The target precision", allow_one=True)
        check_fraction(level, "level")
        shares = Share.stacked([precision_at(tally, tally.cut(thresholds)) for tally in self.tallies.values()])
        acted = np.array([tally.rows_from[tally.cut(thresholds)] for tally in self.tallies.values()])
        return worst_first(shares.at_most(precision), shares.part / shares.whole.clip(1), acted, level)

    def _slice(self, place: int, threshold: float, p: float, level: float) -> Slice:
        name = list(self.tallies)[place]
        (point,) = points_at(self.tallies[name], [threshold])
        return Slice(name, point, float(p) if point.n_acted else point.precision, bool(p <= 1 - level))

    def _summary(self) -> dict[str, Any]:
        return {"names": list(self.tallies), "n": [own.n for own in self.tallies.values()]}


def slices(
    confidence: ArrayLike,
    correct: ArrayLike,
    by: ArrayLike,
    *,
    abstained: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    device: str = "auto",
) -> Slices:
    """Split the rows into slices by a value each, to see where a threshold does worst.

    Args:
        confidence: shape (n,). Any finite score that is higher when the model is surer.
        correct: shape (n,). 1 where the prediction was right, 0 where it was wrong.
        by: shape (n,). Each row's name or number, or a `Groups`. More than ten distinct numbers are cut into quintiles,
            missing values are a slice of their own, and beyond 500 slices the smallest are pooled.
        abstained: shape (n,). 1 where the model declined to answer. Such a row is never acted on.
        weights: shape (n,). How many cases each row stands for, on any scale. A row of weight 0 is left out.
        clusters: shape (n,). An id that is the same for rows that are not independent, such as one question's.
        device: where the rows are reduced: "auto", "cpu", "cuda", "cuda:N", "mps" or "torch-cpu".

    Returns:
        A `Slices`, whose `at` applies a threshold.

    Example:
        >>> from evaldial import slices
        >>> by_language = slices([0.9, 0.8, 0.9, 0.8], [1, 1, 1, 0], by=["en", "en", "de", "de"])
        >>> [(part.name, part.point.precision) for part in by_language.at(0.8)]
        [('de', 0.5), ('en', 1.0)]
    """
    rows = all_rows(confidence, correct, abstained, weights=weights, clusters=clusters)
    return Slices(tallies_by(rows, by, device, "confidence"))
