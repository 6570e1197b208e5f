"""The one reduction behind risk-coverage, calibration and flagging: rows and errors per distinct confidence."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from evaldial._core.compute.threads import in_blocks
from evaldial._core.data.arrays import ArrayLike, Floats, Ints, round_to
from evaldial._core.data.rows import Rows, checked_rows
from evaldial._core.data.sampling import Sampling
from evaldial._core.display import Summarised
from evaldial._core.statistics.counting import counts_from
from evaldial._core.statistics.inference import assumption_of
from evaldial._core.statistics.sample import Sample
from evaldial._core.statistics.share import Share
from evaldial.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Tally(Summarised):
    """The rows and errors at each distinct confidence, which is all that the metrics need. `tally` makes one.

    It does not depend on the order of the rows. Both counts end in an extra 0, so that any threshold is one look-up and
    any bin one subtraction.

    Attributes:
        confidence: the distinct confidences of the answered rows, ascending.
        rows_from: entry i counts the rows at `confidence[i]` or above.
        errors_from: entry i counts the errors among those.
        n_abstained: how many rows the model declined to answer.
        float_type: the float type that the confidences came in, to which thresholds are rounded.
        device: where the rows were reduced.
        sample: the rows themselves, if they have weights or clusters. Its layout may change.

    Example:
        >>> from evaldial import Tally, tally
        >>> both = Tally.merged([tally([0.9, 0.6], [1, 0]), tally([0.9], [0])])
        >>> both.confidence.tolist(), both.rows_from.tolist(), both.errors_from.tolist()
        ([0.6, 0.9], [3, 2, 0], [2, 1, 0])
    """

    confidence: Floats
    rows_from: Ints
    errors_from: Ints
    n_abstained: int = 0
    float_type: str = "float64"
    device: str = "cpu"
    sample: Sample | None = field(default=None, repr=False)

    @classmethod
    def from_counts(cls, confidence: Floats, rows: Ints, errors: Ints, *rest: Any) -> Self:
        """Build a tally from rows that are already counted by confidence.

        Args:
            confidence: an array of confidences, which may repeat and come in any order.
            rows: how many rows have each.
            errors: how many of those are wrong.
            *rest: `n_abstained`, `float_type` and `device`, in that order, if they are not the defaults.

        Returns:
            The tally.
        """
        if not (rows.all() and (confidence[1:] > confidence[:-1]).all()):
            order = np.flatnonzero(rows)
            order = order[np.argsort(confidence[order], kind="stable")]
            ranked = confidence[order]
            firsts = np.flatnonzero(np.append(True, ranked[1:] != ranked[:-1])[: len(ranked)])
            confidence, rows, errors = (
                ranked[firsts],
                np.add.reduceat(rows[order], firsts),
                np.add.reduceat(errors[order], firsts),
            )
        rows_from, errors_from = (np.append(counts[::-1].cumsum()[::-1], 0) for counts in (rows, errors))
        return cls(confidence, rows_from, errors_from, *rest)

    @classmethod
    def merged(cls, tallies: Sequence["Tally"]) -> Self:
        """Add up the tallies of separate sets of rows.

        Args:
            tallies: one or more, all of one float type. Rows with the same cluster id are one cluster in any of them.

        Returns:
            The tally of all their rows together.
        """
        if len(float_types := {part.float_type for part in tallies}) != 1:
            raise InputError(f"Tallies of one float type are needed, but these are of {sorted(float_types)}.")
        columns = [(part.confidence, -np.diff(part.rows_from), -np.diff(part.errors_from)) for part in tallies]
        confidence, rows, errors = (np.concatenate(column) for column in zip(*columns, strict=True))
        whole = cls.from_counts(
            confidence, rows, errors, sum(part.n_abstained for part in tallies), float_types.pop(), tallies[0].device
        )
        if not (samples := [(part.confidence, part.sample) for part in tallies if part.sample]):
            return whole
        sampling = Sampling.joined([part.sampling for part in tallies])
        groups = [np.append(np.searchsorted(whole.confidence, values), -1)[part.groups] for values, part in samples]
        correct = np.concatenate([part.correct for _, part in samples])
        return replace(whole, sample=Sample(np.concatenate(groups), correct, sampling, len(whole.confidence)))

    @cached_property
    def weighted(self) -> "Tally":
        """The tally that point estimates come from, with each row repeated in proportion to its weight.

        Only the ratios of its counts mean anything. Without weights it is this tally.
        """
        if not (self.sample and self.is_weighted):
            return self
        sample, masses = self.sample, self.sample.sampling.masses
        rows, errors = (sample.sum_from(values).astype(np.int64) for values in (masses, masses * ~sample.correct))
        return Tally(self.confidence, rows, errors, int(masses.sum() - rows[0]), self.float_type, self.device)

    @property
    def sampling(self) -> Sampling | None:
        """The weights and clusters of the `sample`, if there is one. Its layout may change."""
        return self.sample.sampling if self.sample else None

    @property
    def is_weighted(self) -> bool:
        """Whether the rows have weights that differ."""
        return bool(self.sampling and self.sampling.is_weighted)

    @property
    def n_clusters(self) -> int:
        """The number of clusters. Without any, each row is one."""
        return self.sampling.n_clusters if self.sampling else self.n

    @property
    def assumption(self) -> str:
        """What a certificate from these rows rests on, in words."""
        return assumption_of(self.sampling)

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the counts, which is the same for any order of the rows."""
        digest = hashlib.sha256(str(self.n_abstained).encode())
        for array, kind in ((self.confidence, "<f8"), (self.rows_from, "<i8"), (self.errors_from, "<i8")):
            digest.update(np.ascontiguousarray(array, kind).data)
        return digest.hexdigest()

    @property
    def n_answered(self) -> int:
        """The number of rows that are not explicit abstentions."""
        return int(self.rows_from[0])

    @property
    def n(self) -> int:
        """The number of rows, explicit abstentions included."""
        return self.n_answered + self.n_abstained

    def cut(self, thresholds: ArrayLike) -> Ints:
        """Find where thresholds cut the tally.

        Args:
            thresholds: each is first rounded to `float_type`. NaN is refused.

        Returns:
            For each, the index of the first distinct confidence that passes it, or their number if none does.
            `rows_from` at that index counts the rows acted on.
        """
        rounded = round_to(thresholds, self.float_type)
        if np.isnan(rounded).any():
            raise InputError("A threshold must be a number, not NaN.")
        return np.asarray(np.searchsorted(self.confidence, rounded), dtype=np.int64)

    def order_statistics(self, ranks: Ints) -> Floats:
        """Find the confidences of the answered rows at given ranks.

        Args:
            ranks: an array of whole numbers below `n_answered`, where 0 is the least confident row.

        Returns:
            The confidence at each rank.
        """
        return self.confidence[self.groups_at(ranks)]

    def groups_at(self, ranks: Ints) -> Ints:
        """Find which distinct confidence the answered rows at given ranks have.

        Args:
            ranks: an array of whole numbers below `n_answered`, where 0 is the least confident row.

        Returns:
            An index into `confidence` for each rank.
        """
        low, high = np.zeros_like(ranks), np.full_like(ranks, len(self.confidence))
        while (high - low > 1).any():  # `searchsorted` would copy the counts, since they descend.
            middle = (low + high) // 2
            is_reached = self.n_answered - self.rows_from[middle] <= ranks
            low, high = np.where(is_reached, middle, low), np.where(is_reached, high, middle)
        return low

    def sums(self, cuts: Ints) -> tuple[Floats, Floats]:
        """Sum the rows' confidences c, bin by bin.

        Args:
            cuts: ascending indices, as `cut` gives. A bin runs from each to the next, and the last to the end.

        Returns:
            Each bin's sum of c, and its sum of c(1 - c).
        """

        def sums(block: slice) -> Floats:
            values = self.confidence[block].astype(np.float64, copy=False)
            weighted = np.zeros((2, len(values) + 1))  # `reduceat` needs a place for a cut at the end.
            np.multiply(values, -np.diff(self.rows_from[block.start : block.stop + 1]), out=weighted[0, :-1])
            np.multiply(weighted[0, :-1], 1 - values, out=weighted[1, :-1])
            starts = np.clip(cuts - block.start, 0, len(values))
            return np.where(np.diff(starts, append=len(values)) > 0, np.add.reduceat(weighted, starts, axis=1), 0)

        totals, variances = sum(in_blocks(sums, len(self.confidence)), np.zeros((2, len(cuts))))
        return totals, variances

    def _summary(self) -> dict[str, Any]:
        return self._attributes("n", "n_abstained", "n_clusters", "is_weighted")


def tally(
    confidence: ArrayLike,
    correct: ArrayLike,
    *,
    abstained: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    device: str = "auto",
) -> Tally:
    """Reduce the rows once, to compute several metrics from them with the results' `from_tally`.

    Args:
        confidence: shape (n,). Any finite score that is higher when the model is surer.
        correct: shape (n,). 1 where the prediction was right, 0 where it was wrong.
        abstained: shape (n,). 1 where the model declined to answer. Such rows are only counted.
        weights: shape (n,). How many cases each row stands for, on any scale. A row of weight 0 is left out.
        clusters: shape (n,). An id that is the same for rows that are not independent, such as one question's.
        device: where the rows are reduced: "auto", "cpu", "cuda", "cuda:N", "mps" or "torch-cpu".

    Returns:
        The rows and errors at each distinct confidence, as a `Tally`.

    Example:
        >>> from evaldial import Reliability, RiskCoverage, tally
        >>> counts = tally([0.9, 0.8, 0.7, 0.6], [1, 1, 0, 1])
        >>> RiskCoverage.from_tally(counts).accuracy, round(Reliability.from_tally(counts).ece, 2)
        (0.75, 0.35)
    """
    return tally_rows(
        checked_rows(confidence, correct, abstained, device, weights=weights, clusters=clusters, probabilities=False)
    )


def precision_at(tally: Tally, cuts: Any) -> Share:
    """The right rows among those at each of the `cuts` or above."""
    if tally.sample:
        return tally.sample.precision.at(cuts)
    return Share(tally.rows_from[cuts] - tally.errors_from[cuts], tally.rows_from[cuts])


def tally_rows(rows: Rows) -> Tally:
    """Tally rows that are already checked, on their device."""
    if rows.sampling:
        return _with_sample(rows, rows.sampling)
    if rows.device != "cpu" and len(rows.correct):
        from evaldial._torch.rows import counts

        parts = counts(rows.confidence, rows.correct, rows.device)
        confidence, sizes, errors = (np.concatenate(column) for column in zip(*parts, strict=True))
        return Tally.from_counts(confidence, sizes, errors, rows.n_abstained, rows.float_type, rows.device)
    return Tally(*counts_from(rows.confidence, rows.correct), rows.n_abstained, rows.float_type)


def _with_sample(rows: Rows, sampling: Sampling) -> Tally:
    """Tally rows and keep each one's place, which takes a slower sort."""
    if rows.device != "cpu" and len(rows.correct):
        from evaldial._torch.rows import distinct

        confidence, groups = distinct(rows.confidence, rows.device)
    else:
        confidence, groups = np.unique(rows.confidence + 0.0, return_inverse=True)
    sizes, errors = (np.bincount(among, minlength=len(confidence)) for among in (groups, groups[~rows.correct]))
    groups, correct = (
        np.pad(groups, (0, rows.n_abstained), constant_values=-1),
        np.pad(rows.correct, (0, rows.n_abstained)),
    )
    sample = Sample(groups, correct, sampling, len(confidence))
    return replace(
        Tally.from_counts(confidence, sizes, errors, rows.n_abstained, rows.float_type, rows.device), sample=sample
    )
