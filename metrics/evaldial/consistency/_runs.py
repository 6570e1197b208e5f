"""Do an agent's runs differ by more than chance?"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evaldial._core.data.arrays import ArrayLike, Floats, Ints
from evaldial._core.statistics.undefined import Undefined
from evaldial.consistency._scores import coded, flat_scores, renumbered
from evaldial.consistency._trials import Missing, settled

_MOST_RUNS, _MOST_CELLS_A_TRIAL = 200, 2


@dataclass(frozen=True)
class RunComparison:
    """An agent's runs, batches or judges, on the scenarios that they share. `compare_runs` makes one.

    Attributes:
        means: each run's mean score, adjusted for which scenarios it has. Where the runs have different ones, it may
            lie outside the range of the scores.
        p: the chance of runs so unlike, if a scenario's trials were dealt to them at random.
        contrast: the two runs that differ most clearly, the lower first, each with its plain mean on the scenarios that
            both ran. Empty if no two differ.
        n_shared: the number of those scenarios.

    Example:
        >>> from evaldial.consistency import compare_runs
        >>> result = compare_runs([1, 0, 1, 1], scenarios=list("aabb"), runs=["old", "new"] * 2)
        >>> round(result.means["new"], 2)
        0.5
    """

    means: dict[Hashable, float]
    p: float
    contrast: dict[Hashable, float] = field(default_factory=dict)
    n_shared: int = 0


def compare_runs(
    scores: ArrayLike, *, scenarios: ArrayLike, runs: ArrayLike, missing: Missing = "zero"
) -> RunComparison:
    """Test whether some runs score higher than others, as after a deployment. That is a change, and not flakiness.

    It is the Cochran-Mantel-Haenszel test of mean scores, which for a complete table of passes and fails is Cochran's
    Q. A run may lack scenarios, or have several trials of one.

    Args:
        scores: shape (n,). Each trial's score.
        scenarios: shape (n,). Each trial's scenario.
        runs: shape (n,). Each trial's run, batch or judge.
        missing: what becomes of a trial without a score, as in `icc`.

    Returns:
        A `RunComparison`. Its `p` is undefined if no two runs differ on a scenario, or if there are over 200.

    Example:
        >>> from evaldial.consistency import compare_runs
        >>> before, after = [1] * 20, [1, 0] * 10
        >>> result = compare_runs(before + after, scenarios=[*range(20)] * 2, runs=["before"] * 20 + ["after"] * 20)
        >>> round(result.p, 4)
        0.0016
    """
    from scipy.special import chdtrc

    flat = flat_scores(scores, scenarios, None, padded=False)
    codes, names = coded(runs, "runs", len(flat.value))
    (_, scenario, run, value, _), _ = settled(flat._replace(column=codes), missing)
    assert run is not None
    present = np.flatnonzero(run_sizes := np.bincount(run))
    if not 1 < len(present) <= _MOST_RUNS:
        return RunComparison({}, Undefined(f"needs 2 to {_MOST_RUNS} runs"))
    run, counts = renumbered(run, run_sizes), np.bincount(scenario).clip(1)
    residuals = value - value.min()
    residuals = residuals - (np.bincount(scenario, residuals) / counts)[scenario]
    (trials, means), lead = _tables(scenario, run, value), np.bincount(run, residuals)

    def covariance(variances: Floats) -> Floats:
        """That of `lead`, given the variance of each scenario's trials."""
        return np.asarray(np.diag(variances @ trials) - _products(trials, trials * (variances / counts)[:, None]))

    effects = np.linalg.pinv(covariance(np.ones(len(counts))), 1e-9) @ lead
    adjusted = value.mean() + effects - effects[run].mean()
    by_run = {names[code]: mean for code, mean in zip(present.tolist(), adjusted.tolist(), strict=True)}
    by_chance = covariance(np.bincount(scenario, residuals**2) / (counts - 1).clip(1))
    sizes, directions = np.linalg.eigh(by_chance)
    if not (is_free := sizes > 1e-9 * max(residuals @ residuals, 1e-12 * float(np.abs(value).max()) ** 2)).any():
        return RunComparison(by_run, Undefined("no two runs differ on a scenario"))
    statistic = ((lead @ directions)[is_free] ** 2 / sizes[is_free]).sum()
    contrast = _contrast((trials > 0).astype(float), means, list(by_run))
    return RunComparison(by_run, float(chdtrc(is_free.sum(), statistic)), *contrast)


def _tables(scenario: Ints, run: Ints, value: Floats) -> tuple[Any, Any]:
    """The number of trials and their mean, by scenario and run. They are sparse arrays where most cells are empty."""
    width = int(run.max()) + 1
    cell, size = scenario.astype(np.int64) * width + run, (int(scenario.max()) + 1) * width
    if size <= _MOST_CELLS_A_TRIAL * len(cell):
        counts = np.bincount(cell, minlength=size).astype(float)
        return counts.reshape(-1, width), (np.bincount(cell, value, size) / counts.clip(1)).reshape(-1, width)
    from scipy.sparse import csr_array

    cells, cell, sizes = np.unique(cell, return_inverse=True, return_counts=True)
    places = np.divmod(cells, width)
    return csr_array((sizes.astype(float), places)), csr_array((np.bincount(cell, value) / sizes, places))


def _products(first: Any, second: Any) -> Floats:
    """For each two runs, the sum over scenarios of the one's cell in `first` times the other's in `second`."""
    products = first.T @ second
    return np.asarray(products if isinstance(products, np.ndarray) else products.toarray())


def _contrast(ran: Any, means: Any, names: list[Hashable]) -> tuple[dict[Hashable, float], int]:
    """Choose by the gap times the root of the shared scenarios, so that one of those does not outweigh many."""
    shared, sums = _products(ran, ran), _products(means, ran)
    clarity = (sums.T - sums) / np.sqrt(shared.clip(1))
    if not (most := clarity.max()) > 0:
        return {}, 0
    low, high = min(np.argwhere(clarity >= most * (1 - 1e-9)), key=lambda pair: [str(names[own]) for own in pair])
    size = int(shared[low, high])
    return {names[low]: float(sums[low, high] / size), names[high]: float(sums[high, low] / size)}, size
