"""The one-way analysis of variance, the ICC that follows from it, and its bootstrap interval."""

import math
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from evaldial._core.compute.threads import in_threads
from evaldial._core.data.arrays import Floats
from evaldial._core.statistics.inference import Interval
from evaldial._core.statistics.undefined import Undefined, ratio
from evaldial.consistency._trials import Trials

BANDS = {"poor": 0.0, "moderate": 0.5, "good": 0.75, "excellent": 0.9}
"""Where each band starts (Koo and Li 2016). An ICC of exactly 0.9 is still good."""

NO_SCORE = "no trial has a score"
ONE_SCENARIO = "needs two scenarios"
NO_ORDER = "labels have no order"
NO_REPEAT = "no scenario has two trials"

_DRAWS_AT_ONCE, _MOST_KEPT_DRAWS = 2**18, 2**25


def band(icc: float) -> str | None:
    """Name the band that an ICC lies in (Koo and Li 2016).

    Args:
        icc: an intraclass correlation.

    Returns:
        "poor" under 0.5, "moderate" under 0.75, "good" up to and including 0.9, and "excellent" above. None if `icc` is
        undefined.

    Example:
        >>> from evaldial.consistency import band
        >>> band(0.6), band(0.9)
        ('moderate', 'good')
    """
    if math.isnan(icc):
        return None
    value = max(0.0, round(icc, 12))
    return "good" if value == BANDS["excellent"] else [name for name, start in BANDS.items() if value >= start][-1]


class IccInterval(Interval):
    """A confidence interval of an ICC, which also names the bands that it spans.

    Attributes:
        low: the lower end.
        high: the upper end. Both are `Undefined` where there is no interval.

    Example:
        >>> from evaldial.consistency import IccInterval
        >>> IccInterval(0.4, 0.8).bands
        ('poor', 'moderate', 'good')
    """

    @property
    def bands(self) -> tuple[str, ...]:
        """The names of the bands that the interval spans, from the worst. Empty if it is undefined."""
        names, first, last = list(BANDS), band(self.low), band(self.high)
        return tuple(names[names.index(first) : names.index(last) + 1]) if first and last else ()


class Anova(NamedTuple):
    """Mean squares between and within scenarios, the effective number of trials k0, and ICC(1,1) unclipped."""

    msb: float
    msw: float
    k0: float
    icc: float

    @classmethod
    def of(cls, trials: Trials) -> Self:
        scenarios, n_scores = len(trials.scenarios), len(trials.scores)
        if not scenarios:
            return cls(*[Undefined(NO_SCORE)] * 4)
        if trials.are_categories:
            n_trials = float(trials.counts.mean())
            return cls(Undefined(NO_ORDER), Undefined(NO_ORDER), n_trials, Undefined(NO_ORDER))
        if scenarios == 1:
            undefined = Undefined(ONE_SCENARIO)
            return cls(undefined, ratio(trials.squares[0], n_scores - 1, NO_REPEAT), float(n_scores), undefined)
        msb, msw, k0 = map(float, _mean_squares(_terms(trials).sum(axis=1), scenarios))
        if n_scores == scenarios:
            return cls(msb, Undefined(NO_REPEAT), k0, Undefined(NO_REPEAT))
        if trials.all_equal:
            return cls(0.0, 0.0, k0, Undefined("all scores are equal"))
        return cls(msb, msw, k0, ratio(msb - msw, msb + (k0 - 1) * msw, "the scores differ too little"))


def bootstrap(trials: Trials, level: float, resamples: int, seed: int) -> IccInterval:
    """The percentile interval of the clipped ICC over resamples of whole scenarios."""
    terms = _terms(trials)
    # Sorted, so that the order in which the scenarios came cannot matter.
    terms = terms[:, np.lexsort((trials.squares, trials.means, trials.counts))]
    n_scenarios = terms.shape[1]
    sums = _resampled_sums(terms, resamples, seed)
    msb, msw, k0 = _mean_squares(sums, n_scenarios)
    spread = msb + (k0 - 1) * msw
    # A resample without a repeated trial, or with all scores equal but for rounding, has no ICC.
    defined = spread > 1e-12 * sums[3] / n_scenarios
    if not defined.any():
        return IccInterval.undefined("no resample has an ICC")
    iccs = np.clip((msb - msw)[defined] / spread[defined], 0, 1)
    return IccInterval(*np.quantile(iccs, [(1 - level) / 2, (1 + level) / 2]).tolist())


def _resampled_sums(terms: Floats, resamples: int, seed: int) -> Floats:
    """Sum `terms` over each resample of its columns, of which equal ones must lie side by side.

    Pass/fail scores make few kinds of column, and then the count of each kind is drawn directly.
    """
    size = terms.shape[1]
    firsts = np.flatnonzero(np.append(True, (terms[:, 1:] != terms[:, :-1]).any(axis=0)))
    if len(firsts) <= min(size // 16, 1000):
        shares = np.diff(firsts, append=size) / size
        return terms[:, firsts] @ np.random.default_rng(seed).multinomial(size, shares, resamples).T
    at_once = max(1, _DRAWS_AT_ONCE // size)
    batches = [
        (size, min(at_once, resamples - start), seed, start // at_once) for start in range(0, resamples, at_once)
    ]
    if size * resamples <= _MOST_KEPT_DRAWS:
        # As floats, a quarter of a batch stays in a core's cache.
        quarters = (quarter for batch in batches for quarter in np.array_split(_times_drawn(*batch), 4))
        return np.vstack([quarter.astype(np.float64) @ terms.T for quarter in quarters]).T
    summed = in_threads(lambda batch: np.einsum("rs,ts->rt", _times_drawn.__wrapped__(*batch), terms), batches)
    return np.vstack(summed).T


@lru_cache(maxsize=_MOST_KEPT_DRAWS // _DRAWS_AT_ONCE * 2)
def _times_drawn(size: int, resamples: int, seed: int, batch: int) -> NDArray[np.uint8]:
    """How often each resample of a batch has each scenario. Agents with as many scenarios share these."""
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(batch,)))
    drawn = rng.integers(size, size=(resamples, size), dtype=np.uint32) + size * np.arange(resamples)[:, None]
    return np.bincount(drawn.ravel(), minlength=drawn.size).astype(np.uint8).reshape(drawn.shape)


def _terms(trials: Trials) -> Floats:
    """What each scenario adds to the five sums that the mean squares are made of."""
    counts = trials.counts.astype(np.float64)
    shifted = trials.means - trials.means.min()
    centred = shifted - counts @ shifted / counts.sum()
    return np.array([counts, counts**2, counts * centred, counts * centred**2, trials.squares])


def _mean_squares(sums: Floats, scenarios: int) -> tuple[Any, Any, Any]:
    """MSB, MSW and k0, from the five sums of `_terms`."""
    total, total_of_squared_counts, first_moment, second_moment, within = sums
    msb = np.maximum(second_moment - first_moment**2 / total, 0) / (scenarios - 1)
    msw = within / np.where(total > scenarios, total - scenarios, np.nan)
    return msb, msw, (total - total_of_squared_counts / total) / (scenarios - 1)
