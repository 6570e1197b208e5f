"""A threshold whose precision, recall or false-positive rate holds on fresh data.

Precision is certified by the chains of `_core/statistics/chains.py`, which has their proof.

The other two take an order statistic of one class's scores (Tong, Feng and Li 2018). For a recall of r, the threshold
is the score of the positive row that has k others under it. Its true recall is under r only if at most k positive
rows fell at or below the scores' 1 - r quantile. Each does so with a chance of at least 1 - r, ties or none, so a
binomial tail bounds that. For a false-positive rate the same holds of the negative rows from the top, and the threshold
lies strictly above the chosen one, so that its whole tie is left unflagged.

With clusters or weights, the binomial tail gives way to the test of `_core/statistics/share.py`.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Self

from evaldial._core.data.arrays import ArrayLike, check_fraction
from evaldial._core.display import Plotted
from evaldial._core.statistics.chains import OnLadder, lower_targets, rows_to_certify
from evaldial.flagging._curve import PrecisionRecall, point_at, precision_recall
from evaldial.flagging._point import FlaggingPoint
from evaldial.flagging._rows import figure_at
from evaldial.flagging._target import Target, p_values

_USUAL_SHARE = 0.3
"""About the share of the budget with which a chain starts."""


@dataclass(frozen=True, eq=False, repr=False)
class FlaggingCertificate(Plotted):
    """A threshold that is guaranteed to meet a target on fresh data, or the finding that there is none.

    `certify_flagging` makes one.

    Attributes:
        target: what is guaranteed.
        level: the probability, over the sample, with which the guarantee holds.
        point: what the certified threshold does on these rows. None where no threshold can be certified.
        curve: the rows that were tested.
        seed: the seed that chose the rows to set aside.

    Example:
        >>> from evaldial import certify_flagging
        >>> certificate = certify_flagging(range(100), [0] * 80 + [1] * 20, recall=0.95)
        >>> print(certificate.threshold)
        None
        >>> certificate.best.target.value, certificate.rows_needed
        (0.86, 300)
    """

    target: Target
    level: float
    point: FlaggingPoint | None
    curve: PrecisionRecall = field(repr=False)
    seed: int = field(default=0, repr=False)

    @classmethod
    def from_curve(cls, curve: PrecisionRecall, target: Target, level: float = 0.95, *, seed: int = 0) -> Self:
        """Certify a threshold on a curve that is already computed, as `certify_flagging` does.

        Args:
            curve: the result of `precision_recall`.
            target: a precision, a recall or a false-positive rate.
            level: the probability with which the guarantee must hold.
            seed: fixes which rows are set aside.

        Returns:
            The certificate, whose `point` is None if no threshold passes.
        """
        check_fraction(level, "The level")
        index = _Tests(curve, seed).certified(target, 1 - level)
        return cls(target, level, None if index is None else point_at(curve, index), curve, seed)

    @property
    def threshold(self) -> float | None:
        """The certified threshold, or None if there is none."""
        return self.point.threshold if self.point else None

    @cached_property
    def best(self) -> "FlaggingCertificate | None":
        """This certificate if it has a threshold, or else that of the nearest weaker target that can be certified.

        Targets are tried in whole percent, and in tenths of a percent near the best possible. None if all fail.
        """
        if self.point:
            return self
        figure, value, tests = self.target.figure, self.target.value, _Tests(self.curve, self.seed)
        values = (
            [round(1 - low, 3) for low in lower_targets(1 - value)] if self.target.is_ceiling else lower_targets(value)
        )
        weaker = (Target(figure, other) for other in values if other != value)
        target = next((other for other in weaker if tests.certified(other, 1 - self.level) is not None), None)
        return FlaggingCertificate.from_curve(self.curve, target, self.level, seed=self.seed) if target else None

    @cached_property
    def rows_needed(self) -> int | None:
        """About how many labelled rows in all, with this share of positives, would certify the target.

        None if it is certified, or if these rows do not suggest that any number would.
        """
        target, tally = self.target, self.curve.tally
        if self.point or not self.curve.for_target(target):
            return None
        if target.figure == "precision":
            return rows_to_certify(tally, target.value, (1 - self.level) * _USUAL_SHARE)
        good_share = 1 - target.value if target.is_ceiling else target.value
        _, whole, spread = figure_at(tally, target.figure, 0)
        of_class = whole / spread.heaviest if spread else whole
        if good_share == 1:
            return None
        fewest = math.ceil(math.log(1 - self.level) / math.log(good_share))
        return int(float(f"{max(fewest / of_class, 1.5) * self.curve.n:.2g}"))

    def _summary(self) -> dict[str, Any]:
        return self._attributes("target", "level", "threshold")


def certify_flagging(
    score: ArrayLike,
    outcome: ArrayLike,
    *,
    precision: float | None = None,
    recall: float | None = None,
    false_positive_rate: float | None = None,
    level: float = 0.95,
    lower_is_riskier: bool = False,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    seed: int = 0,
    device: str = "auto",
) -> FlaggingCertificate:
    """Find a threshold that, with probability `level`, meets one target on fresh data.

    The rows must be an independent sample from the same source as that data. For precision, that includes its share
    of positives. The guarantee is for a target that was chosen beforehand, and a score not fitted on these rows.

    Args:
        score: shape (n,). Any finite number that is higher where a row is more likely positive.
        outcome: shape (n,). 1 where the row is positive, and otherwise 0.
        precision: the least precision. Give exactly one of the three targets.
        recall: the least recall.
        false_positive_rate: the greatest false-positive rate.
        level: the probability, over the sample, with which the guarantee must hold.
        lower_is_riskier: flag the rows at a threshold or under it.
        weights: shape (n,). How many cases each row stands for, on any scale. A row of weight 0 is left out.
        clusters: shape (n,). An id that is the same for rows that are not independent, such as one question's.
        seed: fixes which rows are set aside to choose where the tests of a precision start.
        device: where the rows are reduced: "auto", "cpu", "cuda", "cuda:N", "mps" or "torch-cpu".

    Returns:
        A `FlaggingCertificate`. Its `threshold` is None if none can be certified.

    Example:
        >>> from evaldial import certify_flagging
        >>> score = [0.9] * 100 + [0.5] * 100 + [0.1] * 800
        >>> outcome = [1] * 97 + [0] * 3 + [1, 0] * 50 + [0] * 800
        >>> certify_flagging(score, outcome, precision=0.9).threshold
        0.9
        >>> certify_flagging(score, outcome, recall=0.9).threshold
        0.5
    """
    target = Target.of(precision=precision, recall=recall, false_positive_rate=false_positive_rate)
    curve = precision_recall(
        score, outcome, lower_is_riskier=lower_is_riskier, weights=weights, clusters=clusters, device=device
    )
    return FlaggingCertificate.from_curve(curve, target, level, seed=seed)


class _Tests:
    """The tests of any target on one curve. Thresholds are indices into its tally."""

    def __init__(self, curve: PrecisionRecall, seed: int) -> None:
        self._tally, self._seed = curve.tally, seed

    def certified(self, target: Target, budget: float) -> int | None:
        """The threshold that gives up the least of the other figures, or None."""
        if target.figure == "precision":
            return self._chains.lowest(target.value, budget)
        indices, passes = range(len(self._tally.confidence)), partial(self._passes, target, budget)
        if target.is_ceiling:
            index = bisect_left(indices, True, key=passes)
        else:
            index = bisect_left(indices, True, key=lambda index: not passes(index)) - 1
        return index if index in indices else None

    @cached_property
    def _chains(self) -> OnLadder:
        return OnLadder(self._tally, self._seed)

    def _passes(self, target: Target, budget: float, index: int) -> bool:
        return bool(p_values(target, figure_at(self._tally, target.figure, index))[0] <= budget)
