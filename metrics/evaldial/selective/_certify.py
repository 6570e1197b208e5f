"""A threshold whose precision holds on fresh data. `_core/statistics/chains.py` has the method and its proof."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from evaldial._core.data.arrays import ArrayLike, check_fraction
from evaldial._core.display import Plotted
from evaldial._core.statistics.chains import AtCoverages, OnLadder, lower_targets, rows_to_certify
from evaldial._core.statistics.tally import Tally, tally
from evaldial.selective._point import OperatingPoint, points_at

if TYPE_CHECKING:
    import pandas as pd

_LADDER_SHARE = 0.1
"""The share of the error budget that looks for a good region outside the usual coverages."""

_USUAL_SHARE = 0.15
"""About the share of the budget with which a chain starts."""


@dataclass(frozen=True, eq=False, repr=False)
class Certificate(Plotted):
    """A threshold whose precision is guaranteed on fresh data, or the finding that there is none.

    With probability `level` over the sample, the threshold of `point` has at least `precision` on fresh data.
    `certify_threshold` makes one.

    Attributes:
        precision: the target precision.
        level: the probability with which the guarantee holds.
        point: what the certified threshold does on these rows. None where no threshold can be certified.
        tally: the rows that were tested.
        seed: the seed that chose the rows to set aside.

    Example:
        >>> from evaldial import certify_threshold
        >>> certificate = certify_threshold([0.9] * 100, [1] * 97 + [0] * 3, precision=0.95)
        >>> print(certificate.threshold)
        None
        >>> certificate.best.precision, certificate.rows_needed
        (0.93, 2000)
    """

    precision: float
    level: float
    point: OperatingPoint | None
    tally: Tally = field(repr=False)
    seed: int = field(default=0, repr=False)

    @classmethod
    def from_tally(cls, tally: Tally, precision: float = 0.95, level: float = 0.95, *, seed: int = 0) -> Self:
        """Certify a threshold from rows that are already tallied, as `certify_threshold` does.

        Args:
            tally: the result of `evaldial.tally`.
            precision: the target precision.
            level: the probability with which the guarantee must hold.
            seed: fixes which rows are set aside.

        Returns:
            The certificate, whose `point` is None if no threshold passes.
        """
        check_fraction(precision, "The target precision", allow_one=True)
        check_fraction(level, "The level")
        index = _Tests(tally, seed).lowest(precision, level)
        point = None if index is None else points_at(tally, [tally.confidence[index]])[0]
        return cls(precision, level, point, tally, seed)

    @property
    def threshold(self) -> float | None:
        """The certified threshold, or None if there is none."""
        return self.point.threshold if self.point else None

    @property
    def coverage(self) -> float | None:
        """The share of these rows that the certified threshold answers, or None if there is no such threshold."""
        return self.point.coverage if self.point else None

    @cached_property
    def best(self) -> "Certificate | None":
        """This certificate if it has a threshold, or else that of the highest lower target that can be certified.

        Targets are tried in whole percent up to 99%, and in tenths of a percent above. None if all fail.
        """
        if self.point:
            return self
        tests = _Tests(self.tally, self.seed)
        reached = (lower for lower in lower_targets(self.precision) if tests.lowest(lower, self.level) is not None)
        target = next(reached, None)
        return None if target is None else Certificate.from_tally(self.tally, target, self.level, seed=self.seed)

    @cached_property
    def rows_needed(self) -> int | None:
        """About how many labelled rows in all would certify the target, four times in five.

        None if it is certified, or if these rows do not suggest that any threshold reaches it.
        """
        return None if self.point else rows_to_certify(self.tally, self.precision, (1 - self.level) * _USUAL_SHARE)

    def to_frame(self) -> "pd.DataFrame":
        """A table of one row, with the columns precision, level, threshold and coverage."""
        import pandas as pd

        return pd.DataFrame([{name: getattr(self, name) for name in ("precision", "level", "threshold", "coverage")}])

    def _summary(self) -> dict[str, Any]:
        return self._attributes("precision", "level", "threshold", "coverage")


def certify_threshold(
    confidence: ArrayLike,
    correct: ArrayLike,
    precision: float = 0.95,
    level: float = 0.95,
    *,
    abstained: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    seed: int = 0,
    device: str = "auto",
) -> Certificate:
    """Find a threshold that, with probability `level`, has at least `precision` on fresh data.

    The method is Learn-then-Test (Angelopoulos et al. 2021). The rows must be an independent sample from the same
    source as that data. The guarantee is for the raw confidence and a target chosen beforehand: not for a score fitted
    on these labels, nor for a slice that was picked for its errors. With `clusters` or `weights`, it rests on
    what `Tally.assumption` says.

    Args:
        confidence: shape (n,). Any finite score that is higher when the model is surer.
        correct: shape (n,). 1 where the prediction was right, 0 where it was wrong.
        precision: the target precision. No sample can certify a target of 1.
        level: the probability, over the sample, with which the guarantee must hold.
        abstained: shape (n,). 1 where the model declined to answer. Such a row is never acted on.
        weights: shape (n,). How many cases each row stands for, on any scale. A row of weight 0 is left out.
        clusters: shape (n,). An id that is the same for rows that are not independent, such as one question's.
        seed: fixes which few rows are set aside to choose where the tests start.
        device: where the rows are reduced: "auto", "cpu", "cuda", "cuda:N", "mps" or "torch-cpu".

    Returns:
        The lowest threshold that passes, as a `Certificate`. Its `threshold` is None if none does.

    Example:
        >>> from evaldial import certify_threshold
        >>> confidence = [0.9] * 300 + [0.6] * 100
        >>> correct = [1] * 297 + [0] * 3 + [1, 0] * 50
        >>> certificate = certify_threshold(confidence, correct, precision=0.95)
        >>> certificate.threshold, certificate.coverage
        (0.9, 0.75)
    """
    return Certificate.from_tally(
        tally(confidence, correct, abstained=abstained, weights=weights, clusters=clusters, device=device),
        precision,
        level,
        seed=seed,
    )


class _Tests:
    """Two sets of chains, which split the error budget. Each is valid alone, so the lower of their thresholds is."""

    def __init__(self, tally: Tally, seed: int) -> None:
        self._shares = {AtCoverages(tally, seed): 1 - _LADDER_SHARE, OnLadder(tally, seed): _LADDER_SHARE}

    def lowest(self, precision: float, level: float) -> int | None:
        passed = (chains.lowest(precision, share * (1 - level)) for chains, share in self._shares.items())
        return min((index for index in passed if index is not None), default=None)
