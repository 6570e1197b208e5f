"""The reliability table, and the binned calibration errors that follow from it."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, TypeAlias, get_args

import numpy as np

from evaldial._core.compute.threads import in_blocks
from evaldial._core.data.arrays import (
    ArrayLike,
    Bools,
    Floats,
    Ints,
    check_count,
    check_fraction,
    column_sums,
    round_to,
)
from evaldial._core.data.rows import Rows, checked_rows
from evaldial._core.display import Plotted
from evaldial._core.statistics.inference import Interval
from evaldial._core.statistics.tally import Tally, tally_rows
from evaldial.calibration._checks import check_probabilities
from evaldial.calibration._noise import Bins
from evaldial.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Binning: TypeAlias = Literal["width", "mass"]
"""Bins of equal width, or with about equal numbers of rows."""


class NoiseFloor(NamedTuple):
    """The ECE that a perfectly calibrated model would show by chance. `Reliability.noise_floor` makes one.

    Attributes:
        mean: its mean.
        upper: a bound that chance seldom passes: the quantile at the level that was asked for.

    Example:
        >>> from evaldial import reliability
        >>> table = reliability([0.9] * 100, [1] * 70 + [0] * 30)
        >>> table.ece > table.noise_floor().upper
        True
    """

    mean: float
    upper: float


@dataclass(frozen=True, eq=False, repr=False)
class Reliability(Plotted):
    """A table of confidence against accuracy, bin by bin. `reliability` makes one.

    The attributes count each row once. Where the rows have weights, the means and the errors are weighted.

    Attributes:
        edges: bin i covers `edges[i] <= c < edges[i + 1]`, and the last is closed at 1.
        count: how many rows each bin has. An empty bin has NaN for its means.
        n_right: how many of those are right.
        confidence_sum: each bin's sum of confidences.
        variance_sum: each bin's sum of c(1 - c), which is the variance of `n_right` under calibration.

    Example:
        >>> from evaldial import reliability
        >>> table = reliability([0.25, 0.25, 0.75, 0.75], [0, 1, 1, 1], bins=2)
        >>> table.mean_confidence.tolist(), table.accuracy.tolist()
        ([0.25, 0.75], [0.5, 1.0])
    """

    edges: Floats
    count: Ints
    n_right: Ints
    confidence_sum: Floats
    variance_sum: Floats
    _sampled: Bins | None = field(default=None, repr=False, kw_only=True)

    @classmethod
    def from_tally(cls, tally: Tally, *, bins: int = 10, binning: Binning = "width") -> Self:
        """Bin rows that are already tallied.

        Args:
            tally: the result of `evaldial.tally`, for confidences from 0 to 1.
            bins: how many bins.
            binning: bins of equal "width", or of about equal "mass".

        Returns:
            What `reliability` gives for those rows.
        """
        check_bins(bins, binning)
        check_probabilities(tally)
        if binning == "width":
            edges = _equal_width_edges(bins)
        else:
            total = tally.weighted.n_answered
            total += total >> 36  # So that the rounding of weights moves no edge.
            lows = np.unique(tally.weighted.order_statistics(np.array([k * total // bins for k in range(bins)])))
            edges = np.append(lows.astype(np.float64), 1.0)
        cuts = tally.cut(edges[:-1])
        plain, sampled = Bins.of(tally, cuts), Bins.of_sample(tally, tally.sample, cuts) if tally.sample else None
        return cls(edges, plain.mass, plain.right, plain.confidence_sum, plain.variance_sum, _sampled=sampled)

    @property
    def n(self) -> int:
        """The number of rows in all bins, which leaves out abstentions."""
        return int(self.count.sum())

    @property
    def mean_confidence(self) -> Floats:
        """Each bin's mean confidence. NaN for an empty bin."""
        return self._per_row(bins_of(self).confidence_sum)

    @property
    def accuracy(self) -> Floats:
        """Each bin's share of right rows. NaN for an empty bin."""
        return self._per_row(bins_of(self).right)

    @property
    def gap(self) -> Floats:
        """Each bin's mean confidence less its accuracy: positive where the model claims too much."""
        return self._per_row(bins_of(self).excess)

    @property
    def ece(self) -> float:
        """The expected calibration error: the mean size of the bins' gaps, weighted by their rows."""
        return bins_of(self).ece

    @property
    def mce(self) -> float:
        """The maximum calibration error: the size of the largest gap of any bin."""
        return float(np.nanmax(np.abs(self.gap)))

    @property
    def bias(self) -> float:
        """Mean confidence less accuracy over all rows. Its size is at most the ECE."""
        return float(bins_of(self).excess.sum() / bins_of(self).mass.sum())

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        """Compute the interval of each bin's accuracy, which for independent rows is exact (Clopper-Pearson).

        Args:
            level: the confidence level, such as 0.95.

        Returns:
            The lower ends and the upper ends, by bin. Both are NaN for an empty bin.
        """
        check_fraction(level, "level")
        return bins_of(self).accuracy.interval(level)

    def ece_interval(self, level: float = 0.95) -> Interval:
        """Estimate a confidence interval of the ECE that endless rows would give in these bins.

        Args:
            level: the confidence level, such as 0.95.

        Returns:
            The interval, which starts at 0 if the model may be calibrated. It is undefined under 30 rows or clusters.
        """
        check_fraction(level, "level")
        return bins_of(self).ece_interval(level)

    def noise_floor(self, level: float = 0.95, *, seed: int = 0) -> NoiseFloor:
        """Simulate the ECE that a perfectly calibrated model with these confidences would show by chance.

        Each bin's hits are drawn from a binomial at its mean confidence, and their spread is scaled
        to the variance that the bin's own confidences give. With clusters or weights, a bin has as many
        trials as its rows are worth.

        Args:
            level: the quantile to report as `upper`.
            seed: fixes the draws.

        Returns:
            The `mean` of that ECE, and its `upper` quantile. An ECE above `upper` is evidence of miscalibration.
        """
        check_fraction(level, "level")
        ece = bins_of(self).by_chance(seed)
        return NoiseFloor(float(ece.mean()), float(np.quantile(ece, level)))

    def to_frame(self, level: float = 0.95) -> "pd.DataFrame":
        """Tabulate the bins.

        Args:
            level: the confidence level of the interval of each bin's accuracy.

        Returns:
            A row per bin: its edges low and high, count, mean_confidence, accuracy, accuracy_low, accuracy_high and
            gap.
        """
        import pandas as pd

        accuracy_low, accuracy_high = self.interval(level)
        return pd.DataFrame(
            {
                "low": self.edges[:-1],
                "high": self.edges[1:],
                "count": self.count,
                "mean_confidence": self.mean_confidence,
                "accuracy": self.accuracy,
                "accuracy_low": accuracy_low,
                "accuracy_high": accuracy_high,
                "gap": self.gap,
            }
        )

    def _per_row(self, sums: Floats | Ints) -> Floats:
        return np.asarray(sums / np.where(self.count > 0, bins_of(self).mass, np.nan))

    def _summary(self) -> dict[str, Any]:
        return {"n": self.n, "bins": len(self.count), **self._attributes("ece", "mce", "bias")}


def bins_of(table: Reliability) -> Bins:
    return table._sampled or Bins(table.count, table.n_right, table.confidence_sum, table.variance_sum)


def reliability(
    confidence: ArrayLike,
    correct: ArrayLike,
    *,
    bins: int = 10,
    binning: Binning = "width",
    abstained: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    device: str = "auto",
) -> Reliability:
    """Bin the rows by confidence, and compare each bin's mean confidence with its accuracy.

    ECE is the sum over bins of (count / n) |mean confidence - accuracy|, and MCE the largest gap
    (Naeini, Cooper and Hauskrecht 2015). Given confidences and correctness this is top-label
    calibration; given positive-class probabilities and outcomes it is positive-class calibration.

    Args:
        confidence: shape (n,). Probabilities from 0 to 1.
        correct: shape (n,). 1 where the prediction was right, or the event happened.
        bins: how many bins.
        binning: "width" has edges at k / bins. "mass" has them at the order statistics k n / bins, with
            equal edges merged, so that no tie is split and there may be fewer bins.
        abstained: shape (n,). 1 for the rows to leave out.
        weights: shape (n,). How many cases each row stands for, on any scale. A row of weight 0 is left out.
        clusters: shape (n,). An id that is the same for rows that are not independent, such as one question's.
        device: where the rows are reduced: "auto", "cpu", "cuda", "cuda:N", "mps" or "torch-cpu".

    Returns:
        The bins with their ECE and MCE, as a `Reliability`.

    Raises:
        InputError: if a confidence lies outside 0 to 1, or every row abstains.

    Example:
        >>> from evaldial import reliability
        >>> table = reliability([0.9] * 10, [1] * 7 + [0] * 3)
        >>> round(table.ece, 3)
        0.2
    """
    check_bins(bins, binning)
    rows = checked_rows(confidence, correct, abstained, device, weights=weights, clusters=clusters, probabilities=True)
    return reliability_of(rows, bins, binning)


def reliability_of(rows: Rows, bins: int = 10, binning: Binning = "width") -> Reliability:
    """Bin rows that are already checked, on their device."""
    if binning == "mass" or rows.sampling or rows.device == "mps":  # An mps device has no float64 to sum in.
        return Reliability.from_tally(tally_rows(rows), bins=bins, binning=binning)

    lows = round_to((edges := _equal_width_edges(bins))[:-1], rows.float_type)
    if rows.device != "cpu":
        from evaldial._torch import rows as torch_rows

        return Reliability(edges, *torch_rows.bins(rows.confidence, rows.correct, lows, rows.device))
    parts = in_blocks(lambda block: _bin_rows(rows.confidence[block], rows.correct[block], lows), len(rows.correct))
    return Reliability(edges, *column_sums(parts))


def _equal_width_edges(bins: int) -> Floats:
    return np.arange(bins + 1) / bins  # By division: `linspace` puts an edge just above 0.3.


def check_bins(bins: int, binning: str) -> None:
    check_count(bins, "bins")
    if binning not in get_args(Binning):
        raise InputError(f"binning must be 'width' or 'mass', but is {binning!r}.")


def _bin_rows(confidence: Floats, correct: Bools, lows: Floats) -> tuple[Ints, Ints, Floats, Floats]:
    """Count each bin's rows and right rows, and sum its c and its c(1 - c)."""
    values, lows, bins = confidence.astype(np.float64, copy=False), lows.astype(np.float64), len(lows)
    # The product is only a guess, since 0.29 * 100 is under 29. So it is made never too low, and the edges correct it.
    reach = np.abs(lows * bins - np.arange(bins)).max() + 1e-9 * bins
    edges, scratch = np.append(lows, np.inf), values * bins
    places = np.add(scratch, reach, out=scratch).astype(np.intp)
    for _ in range(math.ceil(2 * reach)):
        places -= values < edges.take(places, out=scratch, mode="clip")
    totals = np.bincount(places, values, bins).astype(np.float64)
    np.multiply(values, np.subtract(1, values, out=scratch), out=scratch)
    variances = np.bincount(places, scratch, bins).astype(np.float64)
    places <<= 1
    places += correct
    wrong, right = np.bincount(places, minlength=2 * bins).reshape(bins, 2).T
    return wrong + right, right, totals, variances
