"""The checked input of every selective-prediction and calibration metric."""

from operator import length_hint
from typing import NamedTuple

import numpy as np

from evaldial._core.compute.device import ROW_SECONDS, resolve_device
from evaldial._core.compute.threads import in_blocks
from evaldial._core.data.arrays import (
    ArrayLike,
    Bools,
    Floats,
    Ints,
    as_flags,
    as_floats,
    as_vector,
    float_type_of,
    refuse,
    round_to,
)
from evaldial._core.data.sampling import Sampling
from evaldial._core.data.tensors import first_tensor, is_usual_tensor
from evaldial.errors import InputError

_NAMES = "confidence", "correct"


class Rows(NamedTuple):
    """The answered rows, and the number of explicit abstentions. On a `device` of torch's they may be tensors.

    `sampling` is of the answered rows, and then of the abstentions.
    """

    confidence: Floats
    correct: Bools
    n_abstained: int
    float_type: str
    device: str
    sampling: Sampling | None = None


class AllRows(NamedTuple):
    """Every row, in the order given. A row that abstains is stored as wrong, at a confidence of 0."""

    confidence: Floats
    correct: Bools
    abstained: Bools | None
    float_type: str
    sampling: Sampling | None = None

    def only(self, rows: Bools | Ints) -> "AllRows":
        abstained = None if self.abstained is None else self.abstained[rows]
        sampling = self.sampling and self.sampling.only(rows)
        return AllRows(self.confidence[rows], self.correct[rows], abstained, self.float_type, sampling)

    def counted(self) -> "AllRows":
        """These rows without those of weight 0."""
        weights = self.sampling.weights if self.sampling else None
        return self if weights is None or weights.all() else self.only(weights > 0)

    def to_reduce(self, device: str) -> Rows:
        confidence, correct, abstained, float_type, sampling = self.counted()
        if abstained is None:
            return Rows(confidence, correct, 0, float_type, device, sampling)
        sampling = sampling and sampling.only(np.argsort(abstained, kind="stable"))
        return Rows(confidence[~abstained], correct[~abstained], int(abstained.sum()), float_type, device, sampling)

    @property
    def answered(self) -> Bools:
        return np.ones(len(self.correct), bool) if self.abstained is None else ~self.abstained

    def acted(self, threshold: float) -> Bools:
        """Whether each row is answered and reaches `threshold`."""
        if np.isnan(threshold):
            raise InputError("A threshold must be a number, not NaN.")
        return np.asarray((self.confidence >= round_to(threshold, self.float_type)) & self.answered)


def all_rows(
    confidence: ArrayLike,
    correct: ArrayLike | None,
    abstained: ArrayLike | None = None,
    *,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    probabilities: bool = False,
    names: tuple[str, str] = _NAMES,
) -> AllRows:
    """Check the arguments of a metric. What an abstaining row holds is not looked at.

    `names` are what an error calls the first two.
    """
    scores_name, marks_name = names
    has_type = hasattr(confidence, "dtype") or first_tensor(confidence) is not None
    given = confidence if has_type else as_vector(confidence, scores_name)
    scores = as_floats(given, scores_name)
    outcomes = np.zeros(len(scores), bool) if correct is None else as_vector(correct, marks_name)
    skipped = None if abstained is None else as_flags(abstained, "abstained")
    for name, other in ((marks_name, outcomes), ("abstained", skipped)):
        if other is not None and len(other) != len(scores):
            raise InputError(f"{scores_name} has {len(scores):,} rows, but {name} has {len(other):,}.")
    if not len(scores) and correct is not None:
        raise InputError(f"There are no rows: {scores_name} and {marks_name} are empty.")

    if skipped is not None:
        scores, outcomes = np.where(skipped, 0, scores), np.where(skipped, False, outcomes)
    ends = np.array(in_blocks(lambda block: (scores[block].min(initial=0), scores[block].max(initial=0)), len(scores)))
    low, high = ends.min(), ends.max()
    if not (np.isfinite(low) and np.isfinite(high)):
        refuse(~np.isfinite(scores), scores, f"{scores_name} must be finite")
    if probabilities and (low < 0 or high > 1):
        rule = "For calibration, confidence must be a probability from 0 to 1 (divide percentages by 100)"
        refuse((scores < 0) | (scores > 1), scores, rule)
    sampling = Sampling.of(weights, clusters, len(scores), scores_name)
    return AllRows(scores, as_flags(outcomes, marks_name), skipped, float_type_of(given), sampling)


def checked_rows(
    confidence: ArrayLike,
    correct: ArrayLike,
    abstained: ArrayLike | None,
    device: str,
    *,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    probabilities: bool,
    names: tuple[str, str] = _NAMES,
) -> Rows:
    """Check the arguments of a metric, choose its device, and keep only the answered rows."""
    device = resolve_device(
        device, confidence, length_hint(confidence) * ROW_SECONDS if getattr(confidence, "ndim", 1) else 0
    )
    if device != "cpu" and is_usual_tensor(confidence) and weights is None and clusters is None:
        from evaldial._torch.rows import plain_rows

        if plain := plain_rows(confidence, correct, abstained, probabilities=probabilities):
            return Rows(*plain, float_type_of(confidence), device)
    if correct is None:
        raise InputError(f"{names[1]} must have one value per row, but is None.")
    rows = all_rows(
        confidence, correct, abstained, weights=weights, clusters=clusters, probabilities=probabilities, names=names
    ).to_reduce(device)
    if probabilities and not len(rows.correct):
        raise InputError("Every row abstains, so there are no rows to judge calibration on.")
    return rows
