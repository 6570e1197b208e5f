"""An agent's consistency over repeated trials."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from evaldial._core.compute.device import ROW_SECONDS, resolve_device
from evaldial._core.data.arrays import ArrayLike, Bools, Floats, check_count, check_fraction
from evaldial._core.display import Plotted
from evaldial._core.statistics.inference import Interval
from evaldial._core.statistics.share import Share
from evaldial._core.statistics.undefined import Undefined, ratio
from evaldial.consistency._anova import NO_ORDER, NO_REPEAT, NO_SCORE, ONE_SCENARIO, Anova, IccInterval, band
from evaldial.consistency._forms import Form, six_forms
from evaldial.consistency._interval import icc_interval
from evaldial.consistency._passes import PassRates
from evaldial.consistency._plan import Plan
from evaldial.consistency._scores import flat_scores
from evaldial.consistency._trials import Missing, Trials, as_categories, group_trials
from evaldial.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

TOLERANCE = 0.1
"""By default two trials agree within this share of the `score_scale`."""

FLAKY_THRESHOLD = 0.3
"""By default a scenario is flaky above a standard deviation of this share of the `score_scale`."""


@dataclass(frozen=True, eq=False, repr=False)
class Consistency(Plotted):
    """How consistently an agent scores over repeated trials. `icc` makes one.

    A figure that does not exist is `Undefined`, with its reason. `dataclasses.replace` changes a setting without going
    through the scores again.

    Attributes:
        trials: the scores, grouped by scenario.
        tolerance: two trials agree when they differ by at most this.
        flaky_threshold: a scenario is flaky above this standard deviation.
        pass_mark: a trial passes from this score. With None there are pass rates only for scores of 0 and 1.

    Example:
        >>> from evaldial import icc
        >>> result = icc({"refund": [1, 1, 1], "rebook": [1, 0, 0], "cancel": [0, 0, 0]})
        >>> result.flaky_scenarios, round(result.mean, 2)
        (['rebook'], 0.44)
    """

    trials: Trials
    tolerance: float
    flaky_threshold: float
    pass_mark: float | None = None

    def __post_init__(self) -> None:
        for name in ("tolerance", "flaky_threshold"):
            if not 0 <= getattr(self, name) < math.inf:
                raise InputError(f"{name} must be 0 or more, but is {getattr(self, name)}.")
        if self.pass_mark is not None and not math.isfinite(self.pass_mark):
            raise InputError(f"pass_mark must be a finite number, but is {self.pass_mark}.")

    @property
    def icc(self) -> float:
        """ICC(1,1), floored at 0: the share of the scores' variance that lies between scenarios."""
        return 0.0 if self.icc_unclipped < 0 else self.icc_unclipped

    @property
    def icc_unclipped(self) -> float:
        """ICC(1,1) as the formula gives it, which is negative where `msw` exceeds `msb`."""
        return self._anova.icc

    @property
    def band(self) -> str | None:
        """The band of `icc`: "poor", "moderate", "good" or "excellent". None if it is undefined."""
        return band(self.icc)

    @property
    def flakiness_ratio(self) -> float:
        """1 - `icc`: the share of the scores' variance that lies between trials of one scenario."""
        return self.icc if isinstance(self.icc, Undefined) else 1 - self.icc

    @property
    def msb(self) -> float:
        """The mean square between scenarios."""
        return self._anova.msb

    @property
    def msw(self) -> float:
        """The mean square within scenarios, which is the pooled variance of one scenario's trials."""
        return self._anova.msw

    @property
    def repeatability_coefficient(self) -> float:
        """1.96 sqrt(2 MSW): two trials of one scenario differ by less about 95% of the time."""
        return self.msw if isinstance(self.msw, Undefined) else 1.96 * math.sqrt(2 * self.msw)

    @property
    def n_scenarios(self) -> int:
        """The number of scenarios that have a trial."""
        return len(self.trials.scenarios)

    @property
    def n_trials(self) -> float:
        """k0, the effective number of trials per scenario. It is their number where all have the same."""
        return self._anova.k0

    @property
    def n_missing(self) -> int:
        """The number of trials that had no score, whether they were counted as 0 or dropped."""
        return self.trials.n_missing

    @property
    def mean(self) -> float:
        """The mean of the scenario means, so that each scenario weighs the same."""
        if self.trials.are_categories:
            return Undefined(NO_ORDER)
        return ratio(float(self.trials.means.sum()), self.n_scenarios, NO_SCORE)

    @property
    def standard_error(self) -> float:
        """The standard error of `mean`. It runs over scenarios, since trials of one scenario are not independent."""
        if self.trials.are_categories:
            return Undefined(NO_ORDER)
        if self.n_scenarios < 2:
            return Undefined(ONE_SCENARIO if self.n_scenarios else NO_SCORE)
        return float((self.trials.means - self.trials.means.min()).std(ddof=1)) / math.sqrt(self.n_scenarios)

    @property
    def mean_within_std(self) -> float:
        """The mean of the scenarios' standard deviations, over those with two trials or more."""
        return self._mean_over_repeated(self.trials.deviations)

    @property
    def mean_agreement_rate(self) -> float:
        """The mean share of a scenario's trial pairs within `tolerance`, over those with two trials or more."""
        return self._mean_over_repeated(self._agreement)

    @property
    def flaky(self) -> Bools:
        """For each scenario, whether its standard deviation is above `flaky_threshold`."""
        return self.trials.deviations > self.flaky_threshold + self.trials.slack

    @property
    def n_flaky_scenarios(self) -> int:
        """The number of scenarios that are `flaky`."""
        return int(np.count_nonzero(self.flaky))

    @property
    def flaky_scenarios(self) -> list[Hashable]:
        """The names of the `flaky` scenarios, the flakiest first."""
        names, deviations = self.trials.scenarios, self.trials.deviations.round(12)
        places = sorted(np.flatnonzero(self.flaky).tolist(), key=lambda place: (-deviations[place], str(names[place])))
        return [names[place] for place in places]

    @cached_property
    def passes(self) -> PassRates:
        """pass^k and pass@k, for each k up to the fewest trials of any scenario."""
        return PassRates.of(self.trials, self.pass_mark)

    @property
    def plan(self) -> Plan:
        """The variances between and within scenarios, which say how many of each to run next time."""
        if isinstance(self.icc, Undefined):
            return Plan(self.icc, self.icc)
        return Plan(max(0.0, (self.msb - self.msw) / self.n_trials), self.msw)

    def interval(self, level: float = 0.95, *, resamples: int = 2000, seed: int = 0) -> IccInterval:
        """Estimate a confidence interval of `icc`.

        It spans that of a bootstrap over scenarios and that of a model: the beta-binomial's profile likelihood where
        the scores have two values, and otherwise the F interval.

        Args:
            level: the confidence level, such as 0.95.
            resamples: how many times the scenarios are drawn.
            seed: fixes the draws.

        Returns:
            The interval. It is undefined if `icc` is, or under five scenarios.
        """
        check_fraction(level, "level")
        check_count(resamples, "resamples")
        if isinstance(self.icc, Undefined):
            return IccInterval(self.icc, self.icc)
        if self.n_scenarios < 5:
            return IccInterval.undefined("needs five scenarios")
        return icc_interval(self.trials, self._anova, level, resamples, seed)

    def mean_interval(self, level: float = 0.95) -> Interval:
        """Estimate a confidence interval of `mean`, for scenarios like these.

        For passes and fails it allows for one more scenario at either end, and for other scores it is the t interval.

        Args:
            level: the confidence level, such as 0.95.

        Returns:
            The interval. The t interval is undefined with one scenario, or if all have the same mean.
        """
        from scipy.special import stdtrit

        check_fraction(level, "level")
        trials, error = self.trials, self.standard_error
        if not math.isnan(self.mean) and (trials.is_pass_fail or (trials.has_two_values and not trials.all_equal)):
            low, high = (0.0, 1.0) if trials.is_pass_fail else (float(trials.scores.min()), float(trials.scores.max()))
            rates = (trials.means - low) / (high - low)
            ends = Share.of_means(rates.sum(), rates @ rates, len(rates)).interval(level)
            return Interval(*(low + (high - low) * float(end) for end in ends))
        if not error > 0:
            return Interval(error, error) if math.isnan(error) else Interval.undefined("the scenarios do not differ")
        half_width = float(stdtrit(self.n_scenarios - 1, (1 + level) / 2)) * error
        return Interval(self.mean - half_width, self.mean + half_width)

    def as_categories(self) -> "Consistency":
        """Take the scores for labels without an order, which leaves only the figures of agreement.

        The ICC, the mean and the pass rates are then undefined, and `label_agreement` has what stands in their place.
        A scenario's mean is its commonest label's share. Its variance is half its share of pairs that differ, which for
        two labels is that of scores of 0 and 1.
        """
        return replace(self, trials=as_categories(self.trials), tolerance=0.0, flaky_threshold=FLAKY_THRESHOLD)

    def forms(self, level: float = 0.95) -> dict[str, Form]:
        """Compute the six ICC forms of Shrout and Fleiss (1979).

        The two-way forms take the columns for judges or batches, and are undefined unless the table is complete.

        Args:
            level: the confidence level of their F intervals.

        Returns:
            Each `Form` by name: "ICC(1,1)", "ICC(2,1)", "ICC(3,1)", "ICC(1,k)", "ICC(2,k)" and "ICC(3,k)".
        """
        check_fraction(level, "level")
        return {form.name: form for form in six_forms(self.trials, self._anova, level)}

    def to_frame(self) -> "pd.DataFrame":
        """A table with a row per scenario: scenario, trials, mean, std, agreement_rate and flaky."""
        import pandas as pd

        trials = self.trials
        spread = {"std": trials.deviations, "agreement_rate": self._agreement, "flaky": self.flaky}
        return pd.DataFrame({"scenario": trials.scenarios, "trials": trials.counts, "mean": trials.means, **spread})

    @cached_property
    def _agreement(self) -> Floats:
        return self.trials.agreement(self.tolerance)

    @cached_property
    def _anova(self) -> Anova:
        return Anova.of(self.trials)

    def _mean_over_repeated(self, values: Floats) -> float:
        repeated = values[self.trials.counts > 1]
        return ratio(float(repeated.sum()), len(repeated), NO_REPEAT if self.n_scenarios else NO_SCORE)

    def _summary(self) -> dict[str, Any]:
        return self._attributes("n_scenarios", "n_trials", "mean", "icc", "n_flaky_scenarios", "flaky_scenarios")


def icc(
    scores: ArrayLike,
    *,
    scenarios: ArrayLike | None = None,
    trials: ArrayLike | None = None,
    missing: Missing | None = None,
    tolerance: float | None = None,
    flaky_threshold: float | None = None,
    pass_mark: float | None = None,
    device: str = "auto",
) -> Consistency:
    """Measure how much of the scores' variance lies between scenarios, and not between trials of one scenario.

    ICC(1,1) = (MSB - MSW) / (MSB + (k0 - 1) MSW) (Shrout and Fleiss 1979). Every trial is used, however
    unequal the counts n_i of the a scenarios are: k0 = (N - sum n_i^2 / N) / (a - 1).

    Args:
        scores: a table with a row per scenario and a column per trial; a mapping of scenarios to their
            scores; a list of lists of any lengths; or, with `scenarios`, one score per trial.
        scenarios: shape (n,). Each score's scenario.
        trials: shape (n,). Each score's judge or batch, for the two-way forms.
        missing: what becomes of a trial whose score is None or NaN: it counts as 0 ("zero", the default),
            is left out ("drop"), or is refused ("error"). Unless `missing` is given, a NaN in a table is
            an empty cell, and no trial at all.
        tolerance: two trials agree when they differ by at most this. By default 0.1 of the `score_scale`.
        flaky_threshold: a scenario is flaky above this standard deviation. By default 0.3 of the scale.
        pass_mark: a trial passes from this score. Needed for pass^k unless all scores are 0 or 1.
        device: where the scores are reduced: "auto", "cpu", "cuda", "cuda:N", "mps" or "torch-cpu".

    Returns:
        The ICC, the flaky scenarios and the pass rates, as a `Consistency`.

    Raises:
        InputError: if there is no trial, a score is infinite, or one is missing where `missing` is "error".

    Example:
        >>> from evaldial import icc
        >>> result = icc([[1, 1, 1], [1, 0, 0], [0, 0, 0]])
        >>> round(result.icc, 3), result.band
        (0.667, 'moderate')
    """
    flat = flat_scores(scores, scenarios, trials, padded=missing is None)
    grouped = group_trials(
        flat, "zero" if missing is None else missing, resolve_device(device, scores, len(flat.value) * ROW_SECONDS)
    )
    scale = score_scale(flat.value)
    return Consistency(
        grouped,
        float(f"{TOLERANCE * scale:.12g}") if tolerance is None else tolerance,
        float(f"{FLAKY_THRESHOLD * scale:.12g}") if flaky_threshold is None else flaky_threshold,
        pass_mark,
    )


def score_scale(scores: Floats) -> float:
    """Guess the scale that scores are on, of which the default tolerance and flaky threshold are shares.

    Args:
        scores: shape (n,). A NaN is ignored.

    Returns:
        1, 5, 10 or 100, whichever is the first to hold the scores from 0 up. For any others, their range to two
        significant digits, or 1 if they are all equal.

    Example:
        >>> import numpy as np
        >>> from evaldial.consistency import score_scale
        >>> score_scale(np.array([2.0, 7.5])), score_scale(np.array([-1.0, 1.0]))
        (10.0, 2.0)
    """
    low, high = float(np.fmin.reduce(scores, initial=np.inf)), float(np.fmax.reduce(scores, initial=-np.inf))
    usual = (top for top in (1.0, 5.0, 10.0, 100.0) if low >= 0 and high <= top * (1 + 1e-6))
    return next(usual, float(f"{high - low:.2g}") or 1.0)
