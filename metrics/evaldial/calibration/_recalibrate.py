"""Recalibration, judged only on rows that it was not fitted on."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from evaldial._core.data.arrays import ArrayLike, Floats, Ints, as_vector, check_count, refuse
from evaldial._core.data.rows import Rows, checked_rows
from evaldial._core.data.sampling import Sampling
from evaldial._core.display import Plotted
from evaldial._core.statistics.inference import FEWEST_ROWS
from evaldial._core.statistics.sample import Sample
from evaldial._core.statistics.tally import Tally, tally, tally_rows
from evaldial.calibration._brier import BrierScore
from evaldial.calibration._checks import check_probabilities
from evaldial.calibration._maps import MAPS, Map, Method, Temperature, checked_logits
from evaldial.calibration._reliability import Reliability
from evaldial.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_MOST_GROUPS = 50_000
_FEWEST_OF_EACH = 5


@dataclass(frozen=True, eq=False, repr=False)
class Recalibration(Plotted):
    """A fitted recalibration map, and how well it does on rows that it has not seen. `recalibrate` makes one.

    Attributes:
        map: the map, fitted on all rows. Call it on new probabilities.
        before: the tally of the rows as they were given.
        held_out: the tally in which each row has the probability from a map that never saw it.

    Example:
        >>> from evaldial import Reliability, recalibrate
        >>> result = recalibrate([0.99] * 100, [1] * 70 + [0] * 30)
        >>> Reliability.from_tally(result.held_out).ece < Reliability.from_tally(result.before).ece
        True
    """

    map: Map
    before: Tally
    held_out: Tally

    @classmethod
    def from_tally(cls, tally: Tally, method: Method, *, folds: int = 5, seed: int = 0) -> Self:
        """Fit and cross-validate a map on rows that are already tallied.

        Args:
            tally: the result of `evaldial.tally`, for confidences from 0 to 1.
            method: "temperature", "platt" or "isotonic".
            folds: how many parts the rows are split into, at least 2.
            seed: fixes the split.

        Returns:
            What `recalibrate` gives for those rows.
        """
        _check(tally, method, folds)
        cuts, stated, rows, right = _groups(tally.weighted)
        if tally.sample:
            return cls(*_by_clusters(tally, tally.sample, cuts, stated, method, folds, seed))
        rng, fit = np.random.default_rng(seed), MAPS[method].fit
        hits, misses = (rng.multinomial(counts, [1 / folds] * folds).T for counts in (right, rows - right))
        mapped = [fit(stated, rows - hit - miss, right - hit)(stated) for hit, miss in zip(hits, misses, strict=True)]
        return cls(
            fit(stated, rows, right),
            tally,
            Tally.from_counts(np.ravel(mapped), (hits + misses).ravel(), misses.ravel()),
        )

    def to_frame(self, bins: int = 10) -> "pd.DataFrame":
        """Tabulate ECE and the Brier score, before and after.

        Args:
            bins: how many bins of equal width the ECE uses.

        Returns:
            The rows "before" and "after", which is held out, with the columns ece and brier.
        """
        import pandas as pd

        tallies = {"before": self.before, "after": self.held_out}
        rows = [
            (Reliability.from_tally(tallied, bins=bins).ece, BrierScore.from_tally(tallied).score)
            for tallied in tallies.values()
        ]
        return pd.DataFrame(rows, list(tallies), ["ece", "brier"])

    def _summary(self) -> dict[str, Any]:
        before, held_out = (Reliability.from_tally(own).ece for own in (self.before, self.held_out))
        return {"method": self.map.method, "n": self.before.n, "ece_before": before, "ece_held_out": held_out}


def recalibrate(
    confidence: ArrayLike,
    correct: ArrayLike,
    method: Method = "platt",
    *,
    abstained: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    folds: int = 5,
    seed: int = 0,
    device: str = "auto",
) -> Recalibration:
    """Fit a map from stated probabilities to better ones, and cross-validate it.

    Args:
        confidence: shape (n,). Probabilities from 0 to 1.
        correct: shape (n,). 1 where the prediction was right, or the event happened.
        method: "temperature", "platt" or "isotonic". See `Temperature`, `Platt` and `Isotonic`.
        abstained: shape (n,). 1 for the rows to leave out.
        weights: shape (n,). How many cases each row stands for, on any scale. A row of weight 0 is left out.
        clusters: shape (n,). An id that is the same for rows that are not independent, such as one question's.
        folds: how many parts the rows are split into, at least 2.
        seed: fixes the split.
        device: where the rows are reduced: "auto", "cpu", "cuda", "cuda:N", "mps" or "torch-cpu".

    Returns:
        The map with its held-out results, as a `Recalibration`.

    Raises:
        InputError: with fewer than 30 rows, fewer rows than folds, or fewer than 5 of either outcome.

    Example:
        >>> from evaldial import recalibrate
        >>> result = recalibrate([0.99] * 100, [1] * 70 + [0] * 30)
        >>> result.map([0.99]).round(2).tolist()
        [0.7]
    """
    rows = checked_rows(confidence, correct, abstained, device, weights=weights, clusters=clusters, probabilities=True)
    return Recalibration.from_tally(tally_rows(rows), method, folds=folds, seed=seed)


def recalibrate_logits(
    logits: ArrayLike,
    labels: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    folds: int = 5,
    seed: int = 0,
) -> Recalibration:
    """Fit a temperature on every class's logit, and cross-validate it.

    Args:
        logits: shape (n, classes). Logits or log-probabilities. The largest of a row is its prediction.
        labels: shape (n,). The column of each row's true class, from 0.
        weights: shape (n,). How many cases each row stands for, on any scale. A row of weight 0 is left out.
        clusters: shape (n,). An id that is the same for rows that are not independent, such as one question's.
        folds: how many parts the rows are split into, at least 2.
        seed: fixes the split.

    Returns:
        A `Recalibration` whose map is a `Temperature` that needs the logits of new rows.

    Raises:
        InputError: with fewer than 30 rows, fewer rows than folds, or fewer than 5 right or 5 wrong predictions.

    Example:
        >>> from evaldial import recalibrate_logits
        >>> result = recalibrate_logits([[4.0, 0.0]] * 40, [0] * 30 + [1] * 10)
        >>> round(result.map.temperature, 2)
        3.64
    """
    truth = as_vector(labels, "labels")
    matrix, all_rows = checked_logits(logits, len(truth)), np.arange(len(truth))
    refuse(~np.isin(truth, np.arange(matrix.shape[1])), truth, f"labels must be from 0 to {matrix.shape[1] - 1}")
    truth = truth.astype(np.int64)
    stated, correct = Temperature(1).top(matrix, all_rows), matrix.argmax(axis=1) == truth
    before = tally(stated, correct, weights=weights, clusters=clusters)
    _check(before, "temperature", folds)

    if sampling := Sampling.of(weights, clusters, len(truth), "labels"):
        fold_of = sampling.shuffled([stated, correct], seed) % folds
        rows_by_fold = [np.flatnonzero(fold_of == fold) for fold in range(folds)]
    else:
        ordered = np.lexsort((truth, matrix[all_rows, truth], stated))  # So that their order does not choose the folds.
        rows_by_fold = np.array_split(np.random.default_rng(seed).permutation(ordered), folds)
    fit = partial(Temperature.fit_logits, matrix, truth, weights=1.0 * sampling.masses if sampling else None)
    fitted_on_all, mapped = fit(all_rows), np.empty(len(truth))
    for fold_rows in rows_by_fold:
        fold_map = fit(np.delete(all_rows, fold_rows), fitted_on_all.temperature)
        mapped[fold_rows] = fold_map.top(matrix, fold_rows)
    return Recalibration(fitted_on_all, before, tally(mapped, correct, weights=weights, clusters=clusters))


def _check(tally: Tally, method: str, folds: int) -> None:
    check_probabilities(tally)
    check_count(folds, "folds", least=2)
    if method not in MAPS:
        raise InputError(f"method must be one of {', '.join(MAPS)}, but is {method!r}.")
    rows, errors = tally.n_answered, int(tally.errors_from[0])
    if rows < max(FEWEST_ROWS, folds) or min(errors, rows - errors) < _FEWEST_OF_EACH:
        raise InputError(
            f"Recalibration needs {max(FEWEST_ROWS, folds)} rows, with at least {_FEWEST_OF_EACH} of each outcome. "
            f"These are {rows - errors:,} right and {errors:,} wrong."
        )
    if tally.n_clusters < folds:
        raise InputError(f"Recalibration holds out whole clusters, so it needs {folds}. These are {tally.n_clusters}.")


def _by_clusters(
    tally: Tally, sample: Sample, cuts: Ints, stated: Floats, method: Method, folds: int, seed: int
) -> tuple[Map, Tally, Tally]:
    """The fields of a `Recalibration` whose folds split no cluster, and whose fits are weighted."""
    answered = sample.groups >= 0
    sampling, groups, correct = sample.sampling.only(answered), sample.groups[answered], sample.correct[answered]
    places, weights = np.searchsorted(cuts, groups, "right") - 1, sampling.masses / sampling.masses.mean()

    def fit(among: Any) -> Map:
        rows, right = (np.bincount(places, weights * among * marks, len(cuts)) for marks in (1, correct))
        return MAPS[method].fit(stated, rows, right)

    fold_of, mapped = sampling.shuffled([groups, correct], seed) % folds, np.empty(len(places))
    for fold in range(folds):
        mapped[fold_of == fold] = fit(fold_of != fold)(stated)[places[fold_of == fold]]
    return fit(True), tally, tally_rows(Rows(mapped, correct, 0, "float64", "cpu", sampling))


def _groups(tally: Tally) -> tuple[Ints, Floats, Ints, Ints]:
    """Each distinct confidence's cut and value, its rows and its right rows. Beyond 50,000, neighbours are pooled."""
    cuts, stated = np.arange(len(tally.confidence)), tally.confidence.astype(np.float64)
    if len(cuts) > _MOST_GROUPS:
        even = np.linspace(0, len(cuts), _MOST_GROUPS, endpoint=False).astype(np.int64)
        cuts = np.union1d(even, tally.cut(np.linspace(0, stated[-1], 1000, endpoint=False)))
    rows, errors = (-np.diff(counts[cuts], append=0) for counts in (tally.rows_from, tally.errors_from))
    if len(cuts) < len(stated):
        stated = np.maximum.accumulate(tally.sums(cuts)[0] / rows).clip(0, 1)
    return cuts, stated, rows, rows - errors
