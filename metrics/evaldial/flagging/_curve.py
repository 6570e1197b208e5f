"""The precision-recall curve and what is read off it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, get_args

import numpy as np

from evaldial._core.compute.threads import in_blocks
from evaldial._core.data.arrays import ArrayLike, Floats, Ints, check_fraction
from evaldial._core.display import Plotted, drawing
from evaldial._core.statistics.inference import Interval
from evaldial._core.statistics.tally import Tally
from evaldial.errors import InputError
from evaldial.flagging._areas import area_interval, areas, class_sizes
from evaldial.flagging._point import FlaggingPoint, SampledPoint, check_beta
from evaldial.flagging._rows import as_risk, figure_at, positives_from, risk_tally
from evaldial.flagging._target import Figure, Target

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class PrecisionRecall(Plotted):
    """A precision-recall curve, with one point per distinct score, and its areas. `precision_recall` makes one.

    The `for_` methods read a threshold off these rows, so on fresh data it misses its target about half the time.
    `certify_flagging` gives one that holds.

    Attributes:
        tally: the rows at each distinct score, of which the negative ones are its errors.
        average_precision: the sum over scores of the step in recall times the precision. Undefined with one class.
        auroc: the chance that a positive row is riskier than a negative one. Undefined with one class.
        lower_is_riskier: whether low scores are flagged. The tally then holds the scores negated.

    Example:
        >>> from evaldial import precision_recall
        >>> curve = precision_recall([0.9, 0.8, 0.7, 0.1], [1, 0, 1, 0])
        >>> curve.recall.tolist()
        [0.5, 0.5, 1.0, 1.0]
        >>> curve.for_recall(0.9).threshold, curve.for_budget(0.25).threshold
        (0.7, 0.9)
    """

    tally: Tally
    average_precision: float
    auroc: float
    lower_is_riskier: bool = False

    @classmethod
    def from_tally(cls, tally: Tally, *, lower_is_riskier: bool = False) -> Self:
        """Compute the curve from rows that are already tallied, such as the merged tallies of shards.

        Args:
            tally: the result of `evaldial.tally(score, outcome)`. Any abstentions in it are left out.
            lower_is_riskier: whether it is the tally of the negated scores. Thresholds are then negated back.

        Returns:
            What `precision_recall` gives for those rows.
        """
        if not tally.n_answered:
            raise InputError("There are no rows with a score.")
        return cls(tally, *areas(tally.weighted), lower_is_riskier)

    @property
    def n(self) -> int:
        """The number of rows."""
        return self.tally.n_answered

    @property
    def n_positive(self) -> int:
        """The number of positive rows."""
        return class_sizes(self.tally)[0]

    @property
    def prevalence(self) -> float:
        """The share of the rows that are positive, which is the precision of flagging at random."""
        return class_sizes(self.tally.weighted)[0] / self.tally.weighted.n_answered

    @property
    def thresholds(self) -> Floats:
        """The distinct scores, the riskiest first. `precision`, `recall` and `false_positive_rate` run beside them."""
        return np.asarray(as_risk(self.tally.confidence[::-1], self.lower_is_riskier))

    @property
    def precision(self) -> Floats:
        """The share of the flagged rows that are positive, at each of `thresholds`."""
        return np.asarray(positives_from(self.tally.weighted, np.s_[-2::-1]) / self.tally.weighted.rows_from[-2::-1])

    @property
    def recall(self) -> Floats:
        """The share of the positive rows that are flagged, at each of `thresholds`. NaN if there are none."""
        counts = self.tally.weighted
        return np.asarray(positives_from(counts, np.s_[-2::-1]) / (class_sizes(counts)[0] or np.nan))

    @property
    def false_positive_rate(self) -> Floats:
        """The share of the negative rows that are flagged, at each of `thresholds`. NaN if there are none."""
        counts = self.tally.weighted
        return counts.errors_from[-2::-1] / (class_sizes(counts)[1] or np.nan)

    def at(self, threshold: float) -> FlaggingPoint:
        """Read off what one threshold flags.

        Args:
            threshold: the least score to flag, or the greatest where lower is riskier. It is first rounded to the
                scores' float type.

        Returns:
            The confusion matrix there, with its precision, recall and false-positive rate.
        """
        return self.operating_points([threshold])[0]

    def operating_points(self, thresholds: Iterable[float]) -> list[FlaggingPoint]:
        """Read off what several thresholds flag.

        Args:
            thresholds: each is taken as in `at`.

        Returns:
            A point for each, in the same order.
        """
        values, tally = [float(threshold) for threshold in thresholds], self.tally
        cuts = tally.cut(as_risk(np.array(values), self.lower_is_riskier))
        if tally.sample is None:
            return _points(tally, values, cuts)
        shares = ({figure: figure_at(tally, figure, cut) for figure in get_args(Figure)} for cut in cuts)
        return [
            SampledPoint(**vars(point), weighted=weighted, shares=by_figure)
            for point, weighted, by_figure in zip(
                _points(tally, values, cuts), _points(tally.weighted, values, cuts), shares, strict=True
            )
        ]

    def for_target(self, target: Target) -> FlaggingPoint | None:
        """Find the point that meets a target, as the `for_` method of its figure does.

        Args:
            target: a precision, a recall or a false-positive rate.

        Returns:
            The point, or None if there is none.
        """
        positives, negatives = class_sizes(self.tally.weighted)
        if not (negatives if target.is_ceiling else positives):
            return None
        if target.figure == "precision":
            return self._best(lambda true, false: np.where(true / (true + false) >= target.value, true + false, 0))
        if target.figure == "recall":
            return self._best(lambda true, false: 1.0 * (true / positives >= target.value))
        return self._best(lambda true, false: np.where(false / negatives <= target.value, true + false, 0))

    def for_precision(self, target: float) -> FlaggingPoint | None:
        """Find the point with the most flagged rows whose precision reaches `target`.

        Args:
            target: the least precision, above 0 and at most 1.

        Returns:
            The point, or None if no threshold reaches the target.
        """
        return self.for_target(Target("precision", target))

    def for_recall(self, target: float) -> FlaggingPoint | None:
        """Find the point with the fewest flagged rows whose recall reaches `target`.

        Args:
            target: the least recall, above 0 and at most 1.

        Returns:
            The point, or None if no row is positive.
        """
        return self.for_target(Target("recall", target))

    def for_false_positive_rate(self, target: float) -> FlaggingPoint | None:
        """Find the point with the most flagged rows within a false-positive rate.

        Args:
            target: the greatest false-positive rate, at least 0 and below 1.

        Returns:
            The point, or None if no row is negative, or the rows of the riskiest score already exceed the target.
        """
        return self.for_target(Target("false_positive_rate", target))

    def for_budget(self, share: float) -> FlaggingPoint | None:
        """Find the point that flags the most rows within a budget.

        Args:
            share: the greatest share of the rows to flag: 0.002 for 200 reviews per 100,000 cases.

        Returns:
            The point, or None if even the rows of the riskiest score are too many.
        """
        check_fraction(share, "The budget", allow_one=True)
        most = share * self.tally.weighted.n_answered * (1 + 1e-12)
        return self._best(lambda true, false: np.where(true + false <= most, true + false, 0))

    def best_f_score(self, beta: float = 1.0) -> FlaggingPoint | None:
        """Find the point with the highest `FlaggingPoint.f_score`, and of those the fewest flagged.

        Args:
            beta: how many times as much recall matters as precision.

        Returns:
            The point, or None if no row is positive.
        """
        check_beta(beta)
        weighted_positives = beta**2 * class_sizes(self.tally.weighted)[0]
        return self._best(lambda true, false: true / (weighted_positives + true + false))

    def cheapest(self, miss: float, false_alarm: float) -> FlaggingPoint:
        """Find the point with the least `FlaggingPoint.cost`, and of those the fewest flagged.

        Args:
            miss: the cost of a positive row that is not flagged. Finite, and 0 or more.
            false_alarm: the cost of a negative row that is flagged, in the same unit.

        Returns:
            The point. Its threshold is infinite if flagging nothing is cheapest.
        """
        if not (0 <= miss < math.inf and 0 <= false_alarm < math.inf):
            raise InputError(f"Costs must be finite and not negative, but are {miss} and {false_alarm}.")
        unit = (max(miss, false_alarm) or 1) * self.tally.weighted.n / self.tally.n
        point = self._best(lambda true, false: (true * (miss / unit) - false * (false_alarm / unit)).round(12))
        return point or self.at(as_risk(math.inf, self.lower_is_riskier))

    def average_precision_interval(self, level: float = 0.95) -> Interval:
        """Estimate a confidence interval of `average_precision`, by the delta method on the logit scale.

        Args:
            level: the confidence level, such as 0.95.

        Returns:
            The interval. It is undefined without 10 rows of each class.
        """
        check_fraction(level, "level")
        return area_interval(self.tally, "average_precision", self.average_precision, level)

    def auroc_interval(self, level: float = 0.95) -> Interval:
        """Estimate a confidence interval of `auroc`, from DeLong's variance, on the logit scale.

        Args:
            level: the confidence level, such as 0.95.

        Returns:
            The interval. It is undefined without 10 rows of each class.
        """
        check_fraction(level, "level")
        return area_interval(self.tally, "auroc", self.auroc, level)

    def plot(self, figure: Any = None, *, name: str | None = None, roc: bool = False) -> Any:
        """Draw precision against recall as an ordinary Plotly figure.

        Args:
            figure: one that `plot` made with the same `roc`, to add this curve to.
            name: what the legend calls this curve.
            roc: whether to draw recall against the false-positive rate instead.

        Returns:
            A `plotly.graph_objects.Figure`: a new one, or else `figure`.
        """
        return drawing("plot")(self, figure, name, roc=roc)

    def to_frame(self) -> "pd.DataFrame":
        """A table with a row per distinct score, the riskiest first.

        Its columns are threshold, n_flagged, precision, recall and false_positive_rate.
        """
        import pandas as pd

        figures = {name: getattr(self, name) for name in ("precision", "recall", "false_positive_rate")}
        return pd.DataFrame({"threshold": self.thresholds, "n_flagged": self.tally.rows_from[-2::-1], **figures})

    def _best(self, merit: Callable[[Ints, Ints], Any]) -> FlaggingPoint | None:
        """The point of the most merit, given its true and false positives. Flagging nothing has none, and wins ties."""

        def best_in(block: slice) -> tuple[float, int]:
            negatives = self.tally.weighted.errors_from[:-1][block]
            merits = merit(self.tally.weighted.rows_from[:-1][block] - negatives, negatives)
            last = len(merits) - 1 - int(merits[::-1].argmax())
            return merits[last], block.start + last

        most, index = max(in_blocks(best_in, len(self.tally.confidence)))
        return point_at(self, index) if most > 0 else None

    def _summary(self) -> dict[str, Any]:
        return self._attributes("n", "n_positive", "average_precision", "auroc")


def _points(tally: Tally, thresholds: list[float], cuts: Ints) -> list[FlaggingPoint]:
    positives, negatives = class_sizes(tally)
    flagged = zip(thresholds, positives_from(tally, cuts).tolist(), tally.errors_from[cuts].tolist(), strict=True)
    return [FlaggingPoint(at, true, false, positives - true, negatives - false) for at, true, false in flagged]


def point_at(curve: PrecisionRecall, index: int) -> FlaggingPoint:
    """The point of one of the tally's distinct scores."""
    return curve.at(as_risk(curve.tally.confidence[index], curve.lower_is_riskier))


def precision_recall(
    score: ArrayLike,
    outcome: ArrayLike,
    *,
    lower_is_riskier: bool = False,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    device: str = "auto",
) -> PrecisionRecall:
    """Trade precision against recall, by flagging the rows whose score reaches a threshold.

    Average precision is a sum of steps, as scikit-learn's is, and never a trapezoid. In AUROC a tie counts half.

    Args:
        score: shape (n,). Any finite number that is higher where a row is more likely positive.
        outcome: shape (n,). 1 where the row is positive, and otherwise 0. For one class of a matrix against the
            rest, pass `probabilities[:, k]` and `labels == k`.
        lower_is_riskier: flag the rows at a threshold or under it, as for a credit score or a distance.
        weights: shape (n,). How many cases each row stands for, on any scale. A row of weight 0 is left out.
        clusters: shape (n,). An id that is the same for rows that are not independent, such as one question's.
        device: where the rows are reduced: "auto", "cpu", "cuda", "cuda:N", "mps" or "torch-cpu".

    Returns:
        The curve and its areas, as a `PrecisionRecall`.

    Raises:
        InputError: if there are no rows, the lengths differ, a score is not finite, or an outcome is not 0 or 1.

    Example:
        >>> from evaldial import precision_recall
        >>> curve = precision_recall([0.9, 0.8, 0.7, 0.1], [1, 0, 1, 0])
        >>> round(curve.average_precision, 3), curve.auroc
        (0.833, 0.75)
        >>> curve.at(0.8).precision, curve.at(0.8).recall
        (0.5, 0.5)
    """
    counts = risk_tally(score, outcome, lower_is_riskier, device, weights=weights, clusters=clusters)
    return PrecisionRecall.from_tally(counts, lower_is_riskier=lower_is_riskier)
