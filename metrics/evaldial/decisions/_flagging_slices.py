"""One flagging threshold, slice by slice."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evaldial._core.data.arrays import ArrayLike, Floats, Ints, check_fraction
from evaldial._core.display import Plotted
from evaldial._core.statistics.share import Share
from evaldial.decisions._groups import tallies_by, worst_first
from evaldial.flagging import FlaggingPoint, PrecisionRecall, Target
from evaldial.flagging._rows import as_risk, figure_at, risk_rows
from evaldial.flagging._target import p_values


@dataclass(frozen=True)
class FlaggingSlice:
    """What one threshold flags in one slice of the rows. `FlaggingSlices.at` makes these.

    Attributes:
        name: the slice's name.
        point: its confusion matrix at the threshold.
        p_adjusted: the p-value of a test that it misses the target, allowing for the number of slices by Holm's
            method. Undefined where the target's figure is.
        misses_target: whether it misses the target significantly.

    Example:
        >>> from evaldial.decisions import flagging_slices
        >>> from evaldial.flagging import Target
        >>> by_shop = flagging_slices([0.9] * 15 + [0.1] * 5, [1] * 20, by=["web"] * 10 + ["app"] * 10)
        >>> worst, _ = by_shop.at(0.5, Target("recall", 0.9))
        >>> worst.name, worst.point.recall, worst.misses_target
        ('app', 0.5, True)
    """

    name: str
    point: FlaggingPoint
    p_adjusted: float
    misses_target: bool


@dataclass(frozen=True, eq=False, repr=False)
class FlaggingSlices(Plotted):
    """Rows split into slices, to see where one flagging threshold does worst. `flagging_slices` makes one.

    Attributes:
        curves: by name, the curve of each slice that has rows.

    Example:
        >>> from evaldial.decisions import flagging_slices
        >>> flagging_slices([0.9, 0.1, 0.9, 0.1], [1, 0, 0, 1], by=["web", "web", "app", "app"]).curves["app"].auroc
        0.0
    """

    curves: dict[str, PrecisionRecall]

    def at(self, threshold: float, target: Target, level: float = 0.95) -> list[FlaggingSlice]:
        """Apply one threshold to every slice, and test each against a target.

        Args:
            threshold: the score to flag from.
            target: a precision, a recall or a false-positive rate.
            level: the confidence level of all the slices' tests together.

        Returns:
            The slices, the worst first: those that miss the target significantly, then the others, each by its figure.
        """
        p, order = self._tested([threshold], target, level)
        return [self._slice(int(place), threshold, target, p[place, 0], level) for place in order[:, 0]]

    def worst(self, thresholds: Sequence[float], target: Target, level: float = 0.95) -> list[FlaggingSlice]:
        """Find the worst slice at each of several thresholds.

        Args:
            thresholds: the thresholds to apply.
            target: a precision, a recall or a false-positive rate.
            level: the confidence level of all the slices' tests together, at one threshold.

        Returns:
            For each threshold, the slice that `at` puts first.
        """
        p, order = self._tested(thresholds, target, level)
        return [
            self._slice(int(place), thresholds[column], target, p[place, column], level)
            for column, place in enumerate(order[0])
        ]

    def _tested(self, thresholds: Sequence[float], target: Target, level: float) -> tuple[Floats, Ints]:
        """Test every slice at every threshold. The adjusted p-values and the order are both [slice, threshold]."""
        check_fraction(level, "level")
        shares = Share.stacked(
            [
                figure_at(
                    curve.tally,
                    target.figure,
                    curve.tally.cut(as_risk(np.array(thresholds, float), curve.lower_is_riskier)),
                )
                for curve in self.curves.values()
            ]
        )
        figures = shares.part / shares.whole.clip(1)
        return worst_first(p_values(target, shares)[1], -figures if target.is_ceiling else figures, shares.whole, level)

    def _slice(self, place: int, threshold: float, target: Target, p: float, level: float) -> FlaggingSlice:
        name = list(self.curves)[place]
        point = self.curves[name].at(threshold)
        return FlaggingSlice(
            name, point, getattr(point, target.figure) if np.isnan(p) else float(p), bool(p <= 1 - level)
        )

    def _summary(self) -> dict[str, Any]:
        return {"names": list(self.curves), "n": [curve.n for curve in self.curves.values()]}


def flagging_slices(
    score: ArrayLike,
    outcome: ArrayLike,
    by: ArrayLike,
    *,
    lower_is_riskier: bool = False,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    device: str = "auto",
) -> FlaggingSlices:
    """Split the rows into slices by a value each, to see where a flagging threshold does worst.

    Args:
        score: shape (n,). Any finite number that is higher where a row is more likely positive.
        outcome: shape (n,). 1 where the row is positive, and otherwise 0.
        by: shape (n,). Each row's name or number, or a `Groups`. It is taken as `slices` takes it.
        lower_is_riskier: flag the rows at a threshold or under it.
        weights: shape (n,). How many cases each row stands for, on any scale. A row of weight 0 is left out.
        clusters: shape (n,). An id that is the same for rows that are not independent, such as one question's.
        device: where the rows are reduced: "auto", "cpu", "cuda", "cuda:N", "mps" or "torch-cpu".

    Returns:
        A `FlaggingSlices`, whose `at` applies a threshold.

    Example:
        >>> from evaldial.decisions import flagging_slices
        >>> from evaldial.flagging import Target
        >>> by_shop = flagging_slices([0.9, 0.8, 0.9, 0.8], [1, 1, 1, 0], by=["web", "web", "app", "app"])
        >>> [(part.name, part.point.precision) for part in by_shop.at(0.8, Target("precision", 0.9))]
        [('app', 0.5), ('web', 1.0)]
    """
    tallies = tallies_by(
        risk_rows(score, outcome, lower_is_riskier, weights=weights, clusters=clusters), by, device, "score"
    )
    return FlaggingSlices(
        {name: PrecisionRecall.from_tally(tally, lower_is_riskier=lower_is_riskier) for name, tally in tallies.items()}
    )
