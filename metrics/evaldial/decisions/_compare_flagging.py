"""Two flagging scores on the same rows.

The intervals come from each row's influence on a figure, which for AUROC is DeLong's method. A bootstrap over buckets
of coverage, as risk-coverage has, would put all the positives of a rare class in one bucket.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evaldial._core.data.arrays import ArrayLike, Bools, Floats, check_fraction
from evaldial._core.data.rows import AllRows
from evaldial._core.display import Plotted
from evaldial._core.statistics.inference import Interval, normal_quantile, unit_of, widening
from evaldial.decisions._difference import Difference
from evaldial.errors import InputError
from evaldial.flagging import Figure, PrecisionRecall, precision_recall
from evaldial.flagging._areas import (
    FEWEST_OF_A_CLASS,
    Area,
    influences,
    rarer_class,
    too_few,
    unseen_loss,
    unseen_mass,
    unseen_variance,
)
from evaldial.flagging._point import share_of
from evaldial.flagging._rows import as_risk, risk_rows


@dataclass(frozen=True, eq=False, repr=False)
class FlaggingComparison(Plotted):
    """Two flagging scores on the same rows, with a `Difference` for each figure. `compare_flagging` makes one.

    Attributes:
        rows: each score's checked rows.
        curves: each score's precision-recall curve.
        level: the confidence level of each interval, for its figure alone. An interval needs 10 rows of each class.

    Example:
        >>> from evaldial.decisions import compare_flagging
        >>> comparison = compare_flagging([0.9, 0.1] * 50, [0.4, 0.1] * 50, [1, 0] * 50)
        >>> recall = comparison.at_thresholds(0.5, 0.5, "recall")
        >>> recall.difference, recall.better
        (1.0, 'first')
    """

    rows: tuple[AllRows, AllRows]
    curves: tuple[PrecisionRecall, PrecisionRecall]
    level: float

    @property
    def n(self) -> int:
        """The number of rows."""
        return self.curves[0].n

    @cached_property
    def average_precision(self) -> Difference:
        """The difference in average precision."""
        return self._of_area("average_precision")

    @cached_property
    def auroc(self) -> Difference:
        """The difference in the area under the ROC curve."""
        return self._of_area("auroc")

    def at_thresholds(self, first: float, second: float, figure: Figure) -> Difference:
        """Compare a figure where each score has a threshold of its own.

        Args:
            first: the first score's threshold.
            second: the second score's threshold.
            figure: "precision", "recall" or "false_positive_rate".

        Returns:
            The difference. It has an interval only if each figure is a share of at least 10 rows.
        """
        points = [curve.at(threshold) for curve, threshold in zip(self.curves, (first, second), strict=True)]
        values, sampling = [getattr(point, figure) for point in points], self.curves[0].tally.sampling
        marks = [
            _among_and_counted(figure, rows.acted(as_risk(point.threshold, curve.lower_is_riskier)), rows.correct)
            for rows, curve, point in zip(self.rows, self.curves, points, strict=True)
        ]
        fewest = min(sampling.n_effective(among) if sampling else int(among.sum()) for among, _ in marks)
        interval = Interval.undefined(f"needs {FEWEST_OF_A_CLASS} {unit_of(sampling)}")
        if fewest >= FEWEST_OF_A_CLASS:
            wholes = [share_of(point, figure).whole for point in points]
            parts = [
                among * (counted - value) / whole
                for (among, counted), value, whole in zip(marks, values, wholes, strict=True)
            ]
            mass = unseen_mass(self.curves[0].tally, self.level) if figure == "precision" else 0
            losses = [value * mass / (whole + mass) for value, whole in zip(values, wholes, strict=True)]
            interval = self._interval(values[0] - values[1], parts[0] - parts[1], fewest, losses)
        return Difference(values[0], values[1], *interval, lower_is_better=figure == "false_positive_rate")

    def _of_area(self, area: Area) -> Difference:
        values, interval = [getattr(curve, area) for curve in self.curves], too_few(self.curves[0].tally)
        if (rarer := rarer_class(self.curves[0].tally)) >= FEWEST_OF_A_CLASS:
            parts = []
            for rows, curve, value in zip(self.rows, self.curves, values, strict=True):
                cuts, by_run = influences(curve.tally.weighted, area, value)
                order = np.argsort(rows.confidence)  # A search for sorted values stays in the cache.
                runs = np.empty_like(order)
                runs[order] = np.searchsorted(curve.tally.confidence[cuts[:-1]], rows.confidence[order], "right") - 1
                parts.append(by_run[runs, rows.correct.astype(np.intp)])
            losses = [unseen_loss(curve.tally, area, self.level) for curve in self.curves]
            interval = self._interval(values[0] - values[1], parts[0] - parts[1], rarer, losses)
        return Difference(values[0], values[1], *interval, lower_is_better=False)

    def _interval(
        self, difference: float, row_influences: Floats, fewest_rows: float, losses: Sequence[float]
    ) -> Interval:
        """`losses` has what each score's figure could lose to heavy negatives that the sample lacks."""
        sampling = self.curves[0].tally.sampling
        variance = sampling.variance(row_influences) if sampling else row_influences @ row_influences
        error = math.sqrt(variance + 2 * unseen_variance(fewest_rows)) * widening(sampling, self.level)
        below, above = (math.hypot(normal_quantile((1 + self.level) / 2) * error, loss) for loss in losses)
        return Interval(max(difference - below, -1.0), min(difference + above, 1.0))

    def _summary(self) -> dict[str, Any]:
        figure = self.average_precision
        return {"n": self.n, "average_precision": [figure.first, figure.second], "better": figure.better}


def compare_flagging(
    first: ArrayLike,
    second: ArrayLike,
    outcome: ArrayLike,
    *,
    lower_is_riskier: tuple[bool, bool] = (False, False),
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    level: float = 0.95,
    device: str = "auto",
) -> FlaggingComparison:
    """Compare two flagging scores on the same rows, with a paired interval for the difference in each figure.

    Args:
        first: shape (n,). One model's scores, as `precision_recall` takes them.
        second: shape (n,). The other's, on any scale. Rows are matched by position.
        outcome: shape (n,). 1 where the row is positive, and otherwise 0.
        lower_is_riskier: for each of the two, whether its low scores are flagged.
        weights: shape (n,). How many cases each row stands for, on any scale. A row of weight 0 is left out.
        clusters: shape (n,). An id that is the same for rows that are not independent, such as one question's.
        level: the confidence level of each interval, for its figure alone.
        device: where the rows are reduced: "auto", "cpu", "cuda", "cuda:N", "mps" or "torch-cpu".

    Returns:
        A `FlaggingComparison`, whose differences are the first score's figure less the second's.

    Example:
        >>> from evaldial.decisions import compare_flagging
        >>> comparison = compare_flagging([0.9, 0.1] * 50, [0.5] * 100, [1, 0] * 50)
        >>> comparison.average_precision.difference, comparison.average_precision.better
        (0.5, 'first')
    """
    check_fraction(level, "level")
    if np.shape(lower_is_riskier) != (2,):
        raise InputError("lower_is_riskier must be a pair, with a value for each of the two scores.")
    scores = list(zip((first, second), lower_is_riskier, strict=True))
    sampling = {"weights": weights, "clusters": clusters}
    rows = [risk_rows(score, outcome, is_lower, **sampling).counted() for score, is_lower in scores]
    curves = [
        precision_recall(score, outcome, lower_is_riskier=is_lower, device=device, **sampling)
        for score, is_lower in scores
    ]
    return FlaggingComparison((rows[0], rows[1]), (curves[0], curves[1]), level)


def _among_and_counted(figure: Figure, flagged: Bools, positive: Bools) -> tuple[Bools, Bools]:
    """The rows that a figure is a share of, and those of them that it counts."""
    if figure == "precision":
        return flagged, positive
    return positive if figure == "recall" else ~positive, flagged
