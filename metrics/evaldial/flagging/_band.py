"""Two thresholds: flag beyond one, pass short of the other, and review what lies between."""

from dataclasses import dataclass
from typing import Any, Self

from evaldial._core.data.arrays import ArrayLike, check_fraction
from evaldial._core.display import Plotted
from evaldial.errors import InputError
from evaldial.flagging._certify import FlaggingCertificate
from evaldial.flagging._curve import PrecisionRecall, precision_recall
from evaldial.flagging._point import FlaggingPoint
from evaldial.flagging._target import Target


@dataclass(frozen=True, eq=False, repr=False)
class ReviewBand(Plotted):
    """A band of scores that go to review, with a guarantee on each side. `certify_band` makes one.

    Attributes:
        flagging: the certificate of the rows that are flagged without review.
        passing: the certificate of the recall of flagging and review together, which bounds the positives that pass.
        level: the probability with which both guarantees hold at once. Each has half of the error budget.

    Example:
        >>> from evaldial.flagging import certify_band
        >>> band = certify_band([0.9] * 100 + [0.1] * 900, [1] * 100 + [0] * 900, precision=0.9, recall=0.9)
        >>> band.threshold, band.review_threshold, band.review_share
        (0.9, 0.9, 0.0)
    """

    flagging: FlaggingCertificate
    passing: FlaggingCertificate
    level: float

    @classmethod
    def from_curve(
        cls, curve: PrecisionRecall, target: Target, recall: float, level: float = 0.95, *, seed: int = 0
    ) -> Self:
        """Certify a band on a curve that is already computed, as `certify_band` does.

        Args:
            curve: the result of `precision_recall`.
            target: the precision or the false-positive rate of the flagged rows.
            recall: the least share of the positives that is flagged or reviewed.
            level: the probability with which both guarantees must hold at once.
            seed: fixes which rows are set aside.

        Returns:
            The band.
        """
        check_fraction(level, "The level")
        if target.figure == "recall":
            raise InputError("The flagged side of a band takes a precision or a false-positive rate.")
        flagging, passing = (
            FlaggingCertificate.from_curve(curve, side, (1 + level) / 2, seed=seed)
            for side in (target, Target("recall", recall))
        )
        return cls(flagging, passing, level)

    @property
    def points(self) -> tuple[FlaggingPoint, FlaggingPoint] | None:
        """What is flagged, and what is flagged or reviewed. None unless both sides are certified.

        Where flagging alone has the recall, both are one point, and nothing goes to review.
        """
        flagged, stopped = self.flagging.point, self.passing.point
        if not (flagged and stopped):
            return None
        return flagged, stopped if stopped.n_flagged > flagged.n_flagged else flagged

    @property
    def threshold(self) -> float | None:
        """The score from which rows are flagged. None unless both sides are certified."""
        return self.points[0].threshold if self.points else None

    @property
    def review_threshold(self) -> float | None:
        """The score from which rows are reviewed. Less risky ones pass. None unless both sides are certified."""
        return self.points[1].threshold if self.points else None

    @property
    def review_share(self) -> float | None:
        """The share of these rows that goes to review. None unless both sides are certified."""
        return self.points[1].flagged_share - self.points[0].flagged_share if self.points else None

    def _summary(self) -> dict[str, Any]:
        return self._attributes("level", "threshold", "review_threshold", "review_share")


def certify_band(
    score: ArrayLike,
    outcome: ArrayLike,
    *,
    recall: float,
    precision: float | None = None,
    false_positive_rate: float | None = None,
    level: float = 0.95,
    lower_is_riskier: bool = False,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    seed: int = 0,
    device: str = "auto",
) -> ReviewBand:
    """Find two thresholds, to flag, review or pass each case, whose guarantees hold together on fresh data.

    What `certify_flagging` assumes is assumed here too.

    Args:
        score: shape (n,). Any finite number that is higher where a row is more likely positive.
        outcome: shape (n,). 1 where the row is positive, and otherwise 0.
        recall: the least share of the positives that is flagged or reviewed. At 0.95, at most 5% of them pass.
        precision: the least precision of the rows that are flagged without review.
        false_positive_rate: in place of `precision`, the greatest share of the negatives that is flagged.
        level: the probability, over the sample, with which both guarantees must hold at once.
        lower_is_riskier: flag the rows at a threshold or under it.
        weights: shape (n,). How many cases each row stands for, on any scale. A row of weight 0 is left out.
        clusters: shape (n,). An id that is the same for rows that are not independent, such as one question's.
        seed: fixes which rows are set aside to choose where the tests of a precision start.
        device: where the rows are reduced: "auto", "cpu", "cuda", "cuda:N", "mps" or "torch-cpu".

    Returns:
        A `ReviewBand`. Its thresholds are None unless both sides can be certified.

    Example:
        >>> from evaldial.flagging import certify_band
        >>> score = [0.9] * 100 + [0.5] * 100 + [0.1] * 800
        >>> outcome = [1] * 100 + [1, 0] * 50 + [0] * 800
        >>> band = certify_band(score, outcome, precision=0.9, recall=0.95)
        >>> band.threshold, band.review_threshold, band.review_share
        (0.9, 0.5, 0.1)
    """
    if (precision is None) == (false_positive_rate is None):
        raise InputError("Beside the recall, give either a precision or a false_positive_rate.")
    target = Target.of(precision=precision, false_positive_rate=false_positive_rate)
    curve = precision_recall(
        score, outcome, lower_is_riskier=lower_is_riskier, weights=weights, clusters=clusters, device=device
    )
    return ReviewBand.from_curve(curve, target, recall, level, seed=seed)
