"""The Brier score and its CORP split."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from evaldial._core.data.arrays import ArrayLike, Floats, Ints
from evaldial._core.data.rows import checked_rows
from evaldial._core.display import Plotted
from evaldial._core.statistics.tally import Tally, tally_rows
from evaldial.calibration._checks import check_probabilities

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class BrierScore(Plotted):
    """The Brier score and its parts: `score` = `miscalibration` - `discrimination` + `uncertainty`.

    Attributes:
        score: the mean of (confidence - correct)^2. Lower is better.
        miscalibration: what isotonic recalibration would take off the score.
        discrimination: what the recalibrated model gains on always stating the base rate.
        uncertainty: the score of always stating the base rate.

    Example:
        >>> from evaldial import brier_score
        >>> brier_score([0.75, 0.75, 0.25, 0.25], [1, 1, 0, 0])
        BrierScore(score=0.0625, miscalibration=0.0625, discrimination=0.25, uncertainty=0.25)
    """

    score: float
    miscalibration: float
    discrimination: float
    uncertainty: float

    @classmethod
    def from_tally(cls, tally: Tally) -> Self:
        """Compute the score from rows that are already tallied.

        Args:
            tally: the result of `evaldial.tally`, for confidences from 0 to 1.

        Returns:
            What `brier_score` gives for those rows.
        """
        from scipy.optimize import isotonic_regression

        check_probabilities(tally := tally.weighted)
        rows, errors = -np.diff(tally.rows_from), -np.diff(tally.errors_from)
        score = _mean_square(tally.confidence.astype(np.float64), rows, errors)
        recalibrated = _mean_square(isotonic_regression(1 - errors / rows, weights=rows).x, rows, errors)
        error_rate = float(tally.errors_from[0] / tally.n_answered)
        uncertainty = error_rate * (1 - error_rate)
        # Neither part can be negative but by rounding.
        return cls(score, max(0.0, score - recalibrated), max(0.0, uncertainty - recalibrated), uncertainty)

    def to_frame(self) -> "pd.DataFrame":
        """A table of one row, with a column for the score and for each part."""
        import pandas as pd

        return pd.DataFrame([asdict(self)])

    def _summary(self) -> dict[str, Any]:
        return self._attributes("score", "miscalibration", "discrimination", "uncertainty")


def brier_score(
    confidence: ArrayLike,
    correct: ArrayLike,
    *,
    abstained: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    device: str = "auto",
) -> BrierScore:
    """Compute the mean of (confidence - correct)^2, and split it into parts without bins.

    Miscalibration is what isotonic recalibration would gain. Uncertainty is the score of always stating the base rate,
    and discrimination is what the recalibrated model gains on that (Dimitriadis, Gneiting and Jordan 2021).

    Args:
        confidence: shape (n,). Probabilities from 0 to 1.
        correct: shape (n,). 1 where the prediction was right, or the event happened.
        abstained: shape (n,). 1 for the rows to leave out.
        weights: shape (n,). How many cases each row stands for, on any scale. A row of weight 0 is left out.
        device: where the rows are reduced: "auto", "cpu", "cuda", "cuda:N", "mps" or "torch-cpu".

    Returns:
        The score and its three parts, as a `BrierScore`.

    Example:
        >>> from evaldial import brier_score
        >>> round(brier_score([0.9, 0.8, 0.7, 0.6], [1, 1, 0, 1]).score, 3)
        0.175
    """
    rows = checked_rows(confidence, correct, abstained, device, weights=weights, probabilities=True)
    return BrierScore.from_tally(tally_rows(rows))


def _mean_square(forecast: Floats, rows: Ints, errors: Ints) -> float:
    return float((np.sum((rows - errors) * (1 - forecast) ** 2) + np.sum(errors * forecast**2)) / rows.sum())
