"""Two models on the same rows. Pairing cancels what the rows have in common, so small differences show."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from evaldial._core.data.arrays import ArrayLike, Floats, check_fraction, round_to
from evaldial._core.data.rows import AllRows, Rows, all_rows
from evaldial._core.data.sampling import Sampling
from evaldial._core.display import Plotted
from evaldial._core.statistics.inference import FEWEST_ROWS, Interval, normal_quantile, unit_of, widening
from evaldial._core.statistics.undefined import Undefined
from evaldial.calibration import Binning, Reliability
from evaldial.calibration._reliability import bins_of, check_bins, reliability_of
from evaldial.decisions._difference import Difference
from evaldial.errors import InputError
from evaldial.selective import RiskCoverage, risk_coverage
from evaldial.selective._bootstrap import paired, percentiles
from evaldial.selective._buckets import Buckets, Curves

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class ModelComparison(Plotted):
    """Two models on the same rows, with a `Difference` for each figure. `compare_models` makes one.

    Attributes:
        rows: each model's checked rows.
        curves: each model's risk-coverage curve.
        level: the confidence level of each interval, for its figure alone. An interval needs 30 rows or clusters.
        seed: the seed of the bootstrap.

    Example:
        >>> from evaldial import compare_models
        >>> old, new = ([0.9, 0.6] * 50, [1, 0] * 50), ([0.9, 0.9] * 50, [1, 1] * 50)
        >>> coverage, precision = compare_models(old, new).at_threshold(0.8)
        >>> coverage.difference, coverage.better
        (-0.5, 'second')
    """

    rows: tuple[AllRows, AllRows]
    curves: tuple[RiskCoverage, RiskCoverage]
    level: float
    seed: int

    @property
    def n(self) -> int:
        """The number of rows, explicit abstentions included."""
        return self.curves[0].n

    @property
    def aurc(self) -> Difference:
        """The difference in the area under the risk-coverage curve. Lower is better."""
        return self._resampled(lambda curve: curve.aurc, lambda curves, _: curves.aurc(), lower_is_better=True)

    @property
    def augrc(self) -> Difference:
        """The difference in the area under the generalised risk-coverage curve. Lower is better."""
        return self._resampled(lambda curve: curve.augrc, lambda curves, _: curves.augrc(), lower_is_better=True)

    @property
    def accuracy(self) -> Difference:
        """The difference in the share of all rows that are answered rightly."""
        return self._resampled(lambda curve: curve.accuracy, lambda curves, _: curves.accuracy())

    @cached_property
    def ece(self) -> Difference:
        """The difference in top-label ECE, in ten bins, on the rows that both models answer.

        The interval allows for the lift that noise gives each ECE. All is undefined unless both give probabilities.
        """
        return self.ece_in(10)

    def ece_in(self, bins: int, binning: Binning = "width") -> Difference:
        """Compare the ECE as `ece` does, in other bins.

        Args:
            bins: how many bins.
            binning: bins of equal "width", or of about equal "mass".

        Returns:
            The difference in ECE.
        """
        check_bins(bins, binning)
        both = self.rows[0].answered & self.rows[1].answered
        shared = [rows.only(both).to_reduce("cpu") for rows in self.rows]
        if not both.any() or any(rows.confidence.min() < 0 or rows.confidence.max() > 1 for rows in shared):
            undefined = Interval.undefined("needs probabilities" if both.any() else "no row is answered by both")
            return Difference(*undefined, *undefined, lower_is_better=True)
        first, second = tables = [reliability_of(rows, bins, binning) for rows in shared]
        sampling, gap = shared[0].sampling, first.ece - second.ece
        if (sampling.n_clusters if sampling else first.n) < FEWEST_ROWS:
            return Difference(first.ece, second.ece, *self._too_few, lower_is_better=True)
        row_differences = np.subtract(*map(_parts_of_ece, tables, shared))
        if sampling:
            variance = sampling.variance((row_differences - gap) / sampling.masses.sum()) + sampling.n_effective() ** -2
        else:
            variance = (row_differences.var(ddof=1) + 1 / first.n) / first.n
        half_width = normal_quantile((1 + self.level) / 2) * math.sqrt(variance) * widening(sampling, self.level)
        lifts = [max(float(bins_of(table).lifts().mean()), 0) for table in tables]
        low, high = max(gap - half_width - lifts[0], -1.0), min(gap + half_width + lifts[1], 1.0)
        return Difference(first.ece, second.ece, low, high, lower_is_better=True)

    def at_threshold(self, threshold: float) -> tuple[Difference, Difference]:
        """Compare the models where both use one threshold.

        Args:
            threshold: the least confidence to act on.

        Returns:
            The differences in coverage and in precision. The second has an interval only if each acts on 30 rows.
        """
        first, second = (curve.at(threshold) for curve in self.curves)
        cells = [np.where(rows.acted(threshold), rows.correct, np.uint8(2)) for rows in self.rows]
        draws = paired(cells, (2, 2), self._sampling, self.seed)
        acted = [counts[:, 0].sum(axis=1) for counts in draws]
        precisions = [
            counts[:, 0, 1] / np.where(n_acted, n_acted, np.nan) for counts, n_acted in zip(draws, acted, strict=True)
        ]
        coverage = self._interval((acted[0] - acted[1]) / draws[0].sum(axis=(1, 2)), self.n)
        precision = self._interval(precisions[0] - precisions[1], min(first.n_acted, second.n_acted))
        return (
            Difference(first.coverage, second.coverage, *coverage, lower_is_better=False),
            Difference(first.precision, second.precision, *precision, lower_is_better=False),
        )

    def at_coverage(self, coverage: float) -> Difference:
        """Compare the precisions where each model answers the same share of the rows, its most confident.

        Args:
            coverage: that share, above 0 and at most 1. A tie at the edge counts as if split at random.

        Returns:
            The difference in precision. It is undefined if a model abstains too often to reach the coverage.
        """
        check_fraction(coverage, "coverage", allow_one=True)

        def precision(curve: RiskCoverage) -> float:
            tally = curve.tally.weighted
            rows = coverage * tally.n
            if rows > tally.n_answered * (1 + 1e-12):
                return Undefined("it answers fewer rows")
            group = int(tally.groups_at(np.array([max(tally.n_answered - math.ceil(rows), 0)]))[0])
            ends = [group + 1, group]
            return float(1 - np.interp(rows, tally.rows_from[ends], tally.errors_from[ends]) / rows)

        return self._resampled(precision, lambda curves, _: curves.precision_at(coverage), rows=coverage * self.n)

    def at_precision(self, precision: float) -> Difference:
        """Compare the most coverage at which each model reaches a precision on these rows.

        Args:
            precision: the target, above 0 and at most 1.

        Returns:
            The difference in coverage. A model that never reaches the target has a coverage of 0.
        """

        def coverage(curve: RiskCoverage) -> float:
            return point.coverage if (point := curve.for_precision(precision)) else 0.0

        return self._resampled(coverage, lambda curves, buckets: curves.coverage_at(precision, buckets.is_tie))

    def to_frame(self) -> "pd.DataFrame":
        """A table with the rows aurc, augrc, ece and accuracy, and their `Difference` in the columns.

        Those are first, second, difference, low, high and better.
        """
        import pandas as pd

        figures, fields = (
            ("aurc", "augrc", "ece", "accuracy"),
            ("first", "second", "difference", "low", "high", "better"),
        )
        rows = [[getattr(getattr(self, figure), field) for field in fields] for figure in figures]
        return pd.DataFrame(rows, list(figures), list(fields))

    @cached_property
    def _bootstrap(self) -> list[tuple[Buckets, Curves]]:
        """Each model's buckets, and its curves over resamples that draw the same rows for both."""
        buckets = [Buckets.of(curve.tally) for curve in self.curves]
        cells = [
            model_buckets.cells(rows.confidence, rows.correct, rows.abstained)
            for model_buckets, rows in zip(buckets, self.rows, strict=True)
        ]
        draws = paired(cells, (len(buckets[0].counts), len(buckets[1].counts)), self._sampling, self.seed)
        return list(zip(buckets, map(Curves, draws), strict=True))

    def _resampled(
        self,
        exact: Callable[[RiskCoverage], float],
        coarse: Callable[[Curves, Buckets], Floats],
        *,
        lower_is_better: bool = False,
        rows: float = math.inf,
    ) -> Difference:
        """The difference in a figure: its value from the `exact` curves, and its spread from the `coarse` ones."""
        first, second = figures = list(map(exact, self.curves))
        if missing := [figure for figure in figures if math.isnan(figure)]:
            return Difference(first, second, missing[0], missing[0], lower_is_better)
        first_noise, second_noise = (
            coarse(resampled, buckets) - coarse(Curves(buckets.counts), buckets)
            for buckets, resampled in self._bootstrap
        )
        interval = self._interval(first - second + first_noise - second_noise, min(self.n, rows))
        return Difference(first, second, *interval, lower_is_better)

    def _interval(self, draws: Floats, rows: float) -> Interval:
        """The interval of a difference that is drawn so, and rests on so many of the rows."""
        if rows * self.curves[0].tally.n_clusters < FEWEST_ROWS * self.n:
            return self._too_few
        return percentiles(draws, self.level, widening(self._sampling, self.level))

    @property
    def _sampling(self) -> Sampling | None:
        return self.rows[0].sampling

    @property
    def _too_few(self) -> Interval:
        return Interval.undefined(f"needs {FEWEST_ROWS} {unit_of(self._sampling)}")

    def _summary(self) -> dict[str, Any]:
        return {"n": self.n, "aurc": [curve.aurc for curve in self.curves], "better_by_aurc": self.aurc.better}


def compare_models(
    first: tuple[ArrayLike, ...],
    second: tuple[ArrayLike, ...],
    *,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    level: float = 0.95,
    seed: int = 0,
    device: str = "auto",
) -> ModelComparison:
    """Compare two models on the same rows, with an interval for the difference in each figure.

    The intervals come from a seeded bootstrap that draws the same rows, or clusters, for both.

    Args:
        first: (confidence, correct) or (confidence, correct, abstained), as `risk_coverage` takes them.
        second: the same for the other model. Rows are matched by position.
        weights: shape (n,). How many cases each row stands for, on any scale. A row of weight 0 is left out.
        clusters: shape (n,). An id that is the same for rows that are not independent, such as one question's.
        level: the confidence level of each interval, for its figure alone.
        seed: fixes the bootstrap's draws.
        device: where the rows are reduced: "auto", "cpu", "cuda", "cuda:N", "mps" or "torch-cpu".

    Returns:
        A `ModelComparison`, whose differences are the first model's figure less the second's.

    Raises:
        InputError: if the models have different numbers of rows.

    Example:
        >>> from evaldial import compare_models
        >>> confidence = [0.9, 0.8, 0.7, 0.6] * 25
        >>> comparison = compare_models((confidence, [1, 1, 1, 0] * 25), (confidence, [1, 0, 1, 0] * 25))
        >>> comparison.accuracy.difference, comparison.accuracy.better
        (0.25, 'first')
    """
    check_fraction(level, "level")
    if not all(isinstance(model, tuple | list) and len(model) in (2, 3) for model in (first, second)):
        raise InputError("Give each model as (confidence, correct), or as (confidence, correct, abstained).")
    sampling: dict[str, Any] = {"weights": weights, "clusters": clusters}
    first_rows, second_rows = all_rows(*first, **sampling), all_rows(*second)
    if len(first_rows.correct) != len(second_rows.correct):
        raise InputError(
            f"The first model has {len(first_rows.correct):,} rows, but the second has {len(second_rows.correct):,}."
        )
    curves = [
        risk_coverage(model[0], model[1], abstained=rows.abstained, device=device, **sampling)
        for model, rows in ((first, first_rows), (second, second_rows))
    ]
    both = first_rows.counted(), second_rows._replace(sampling=first_rows.sampling).counted()
    return ModelComparison(both, (curves[0], curves[1]), level, seed)


def _parts_of_ece(table: Reliability, rows: Rows) -> Floats:
    """Each row's part of the ECE: its gap, under the sign of its bin's gap. Their mean is the ECE."""
    bins = np.searchsorted(round_to(table.edges[1:-1], rows.float_type), rows.confidence, "right")
    gaps = rows.confidence.astype(np.float64) - rows.correct
    return np.asarray(np.sign(bins_of(table).excess)[bins] * gaps)
