"""The risk-coverage curve and what is read off it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from evaldial._core.compute.threads import in_blocks
from evaldial._core.data.arrays import ArrayLike, Floats, check_fraction
from evaldial._core.display import Plotted
from evaldial._core.statistics.inference import FEWEST_ROWS, Interval, normal_quantile, unit_of, widening
from evaldial._core.statistics.tally import Tally, tally
from evaldial._core.statistics.undefined import ratio
from evaldial.errors import InputError
from evaldial.selective._areas import area_sums
from evaldial.selective._bootstrap import resampled
from evaldial.selective._buckets import Curves
from evaldial.selective._point import OperatingPoint, points_at

if TYPE_CHECKING:
    import pandas as pd

OPERATING_THRESHOLDS = (0.70, 0.78, 0.84, 0.90, 0.95, 1.00)

_FEWEST_ERRORS = 5
_WIDEST_LOG = 40
"""From this half-width on a log scale, as where one row has nearly all the weight, an interval excludes nothing."""


@dataclass(frozen=True, eq=False, repr=False)
class RiskCoverage(Plotted):
    """A risk-coverage curve, with one point per distinct confidence, and its areas. `risk_coverage` makes one.

    Attributes:
        tally: the rows and errors at each distinct confidence.
        aurc: the area under the risk-coverage curve. Lower is better.
        augrc: the area under the generalised curve, whose risk is errors acted on / n. Lower is better.
        auroc: the chance that a right row outranks a wrong one. Undefined if all are right, or none is.

    Example:
        >>> from evaldial import risk_coverage
        >>> curve = risk_coverage([0.9, 0.8, 0.7, 0.6], [1, 1, 0, 1])
        >>> curve.coverage.tolist()
        [0.25, 0.5, 0.75, 1.0]
        >>> curve.for_precision(0.9)
        OperatingPoint(threshold=0.8, n_acted=2, n_errors=0, n=4)
    """

    tally: Tally
    aurc: float
    augrc: float
    auroc: float

    @classmethod
    def from_tally(cls, tally: Tally) -> Self:
        """Compute the curve from rows that are already tallied.

        Args:
            tally: the result of `evaldial.tally`.

        Returns:
            What `risk_coverage` gives for those rows.
        """
        counts = tally.weighted
        risks, trapezoids, ordered_pairs = area_sums(
            counts.rows_from, counts.errors_from, counts.n_abstained, is_integral=tally.is_weighted
        )
        n, n_right = counts.n, _right_rows(counts)
        why_undefined = "every row is right" if n_right else "no row is right"
        auroc = ratio(ordered_pairs, float(n_right * (n - n_right)), why_undefined)
        return cls(tally, float(risks / n), float(trapezoids / float(n) ** 2), auroc)

    @property
    def n(self) -> int:
        """The number of rows, explicit abstentions included."""
        return self.tally.n

    @property
    def n_abstained(self) -> int:
        """The number of rows on which the model declined to answer."""
        return self.tally.n_abstained

    @property
    def accuracy(self) -> float:
        """The share of all rows that are answered, and rightly."""
        return _right_rows(self.tally.weighted) / self.tally.weighted.n

    @property
    def excess_aurc(self) -> float:
        """AURC less that of the perfect ranking, which puts every right row first."""
        n, n_right = self.tally.weighted.n, _right_rows(self.tally.weighted)
        ranking = np.array([n_right, 0]), np.array([0, 0]), n - n_right
        perfect, _, _ = area_sums(*ranking, is_integral=self.tally.is_weighted)
        return max(0.0, self.aurc - float(perfect / n))

    @property
    def thresholds(self) -> Floats:
        """The distinct confidences, from the highest down. `coverage` and `precision` run beside them."""
        return self.tally.confidence[::-1]

    @property
    def coverage(self) -> Floats:
        """The share of all rows that are acted on, at each of `thresholds`."""
        return self.tally.weighted.rows_from[-2::-1] / self.tally.weighted.n

    @property
    def precision(self) -> Floats:
        """The share of right answers among the rows acted on, at each of `thresholds`."""
        return self._precision_in(slice(None, None, -1))

    @property
    def risk(self) -> Floats:
        """The share of errors among the rows acted on, at each of `thresholds`."""
        return self.tally.weighted.errors_from[-2::-1] / self.tally.weighted.rows_from[-2::-1]

    def at(self, threshold: float) -> OperatingPoint:
        """Read off what happens at one threshold.

        Args:
            threshold: the least confidence to act on. It is first rounded to the confidences' float type.

        Returns:
            The operating point, with its coverage, precision and risk.
        """
        return self.operating_points([threshold])[0]

    def operating_points(self, thresholds: Iterable[float] = OPERATING_THRESHOLDS) -> list[OperatingPoint]:
        """Read off what happens at several thresholds.

        Args:
            thresholds: each is taken as in `at`.

        Returns:
            An operating point for each, in the same order.
        """
        return points_at(self.tally, thresholds)

    def for_precision(self, target: float = 0.95) -> OperatingPoint | None:
        """Find the point with the most coverage whose precision reaches `target`.

        It is read off this sample, so on fresh data it falls short of the target about half the time.
        `certify_threshold` gives a threshold that holds.

        Args:
            target: the least precision, above 0 and at most 1.

        Returns:
            The operating point, or None if no threshold reaches the target.
        """
        check_fraction(target, "The target precision", allow_one=True)
        parts = in_blocks(lambda block: self._precision_in(block) >= target, len(self.tally.confidence))
        reaches = np.concatenate(parts)  # Precision is not monotone: no bisection.
        return self.at(self.tally.confidence[reaches.argmax()]) if reaches.any() else None

    def cheapest(self, error: float, abstention: float) -> OperatingPoint:
        """Find the point with the least `OperatingPoint.cost` on these rows.

        Args:
            error: the cost of acting on a wrong answer. Finite, and 0 or more.
            abstention: the cost of not acting on a row, in the same unit.

        Returns:
            Of the cheapest points, that with the most coverage. Its threshold is infinite if answering nothing is
            cheapest.
        """
        if not (0 <= error < math.inf and 0 <= abstention < math.inf):
            raise InputError(f"Costs must be finite and not negative, but are {error} and {abstention}.")
        counts = self.tally.weighted
        costs = (counts.errors_from * float(error) - counts.rows_from * float(abstention)) * (self.n / counts.n)
        best = int((costs <= costs.min() + 1e-9 * max(error, abstention)).argmax())  # Of equals, the most coverage.
        return self.at(self.tally.confidence[best] if best < len(self.tally.confidence) else math.inf)

    def aurc_interval(self, level: float = 0.95, *, seed: int = 0) -> Interval:
        """Estimate a confidence interval of `aurc`.

        It comes from a bootstrap's standard error, on a log scale, since a few confident errors skew AURC upwards.

        Args:
            level: the confidence level, such as 0.95.
            seed: fixes the bootstrap's draws.

        Returns:
            The interval. It is undefined without 30 rows or clusters, of which 5 are right and 5 wrong.
        """
        check_fraction(level, "level")
        tally, n_right = self.tally, _right_rows(self.tally)
        if (
            tally.n_clusters < FEWEST_ROWS
            or min(n_right, self.n - n_right) * tally.n_clusters / self.n < _FEWEST_ERRORS
        ):
            fewest = f"{FEWEST_ROWS} {unit_of(tally.sampling)}"
            return Interval.undefined(f"needs {fewest}, {_FEWEST_ERRORS} right and {_FEWEST_ERRORS} wrong")
        standard_error = float(Curves(resampled(tally, seed)).aurc().std()) * widening(tally.sampling, level)
        if (half_width := normal_quantile((1 + level) / 2) * standard_error) >= _WIDEST_LOG * self.aurc:
            return Interval(0.0, 1.0)
        factor = math.exp(half_width / self.aurc)
        return Interval(self.aurc / factor, min(self.aurc * factor, 1.0))

    def to_frame(self) -> "pd.DataFrame":
        """A table with a row per distinct confidence, the highest first: threshold, coverage, precision and risk."""
        import pandas as pd

        columns = {"coverage": self.coverage, "precision": self.precision, "risk": self.risk}
        return pd.DataFrame({"threshold": self.thresholds, **columns})

    def _precision_in(self, block: slice) -> Floats:
        """The precision at each of the thresholds `tally.confidence[block]`."""
        acted = self.tally.weighted.rows_from[:-1][block]
        return (acted - self.tally.weighted.errors_from[:-1][block]) / acted

    def _summary(self) -> dict[str, Any]:
        return self._attributes("n", "accuracy", "aurc", "auroc")


def risk_coverage(
    confidence: ArrayLike,
    correct: ArrayLike,
    *,
    abstained: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    device: str = "auto",
) -> RiskCoverage:
    """Trade coverage against risk, by acting only on the rows whose confidence reaches a threshold.

    AURC is the mean over k = 1..n of the risk of the k most confident rows, in expectation over the
    orders of tied rows (Geifman, Uziel and El-Yaniv 2019). AUGRC is the trapezoid area under
    (coverage, errors acted on / n) (Traub et al. 2024). In AUROC a tie counts half.

    With weights that differ, AURC is the integral of the risk over coverage from 0 to 1, which is the limit of that
    mean as the rows are repeated by their weights.

    Args:
        confidence: shape (n,). Any finite score that is higher when the model is surer.
        correct: shape (n,). 1 where the prediction was right, 0 where it was wrong.
        abstained: shape (n,). 1 where the model declined to answer. Such a row is never acted on,
            counts in coverage's total, and ranks last, as an error, in the areas.
        weights: shape (n,). How many cases each row stands for, on any scale. A row of weight 0 is left out.
        clusters: shape (n,). An id that is the same for rows that are not independent, such as one question's.
        device: where the rows are reduced: "auto", "cpu", "cuda", "cuda:N", "mps" or "torch-cpu".

    Returns:
        The curve and its areas, as a `RiskCoverage`.

    Raises:
        InputError: if there are no rows, the lengths differ, a confidence is not finite, or a flag is not 0 or 1.

    Example:
        >>> from evaldial import risk_coverage
        >>> curve = risk_coverage([0.9, 0.8, 0.7, 0.6], [1, 1, 0, 1])
        >>> round(curve.aurc, 3)
        0.146
        >>> curve.at(0.8).coverage, curve.at(0.8).precision
        (0.5, 1.0)
    """
    return RiskCoverage.from_tally(
        tally(confidence, correct, abstained=abstained, weights=weights, clusters=clusters, device=device)
    )


def _right_rows(counts: Tally) -> int:
    return counts.n_answered - int(counts.errors_from[0])
