"""pass^k and pass@k: the chance that all of k trials pass, and that any does."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from evaldial._core.data.arrays import Floats, Ints, check_count, check_fraction, round_to
from evaldial._core.display import Plotted
from evaldial._core.statistics.share import Share
from evaldial._core.statistics.undefined import Undefined
from evaldial.consistency._anova import NO_ORDER, NO_SCORE
from evaldial.consistency._trials import Trials

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class PassRates(Plotted):
    """The chance that all of k trials of a scenario pass, and that any does, averaged over the scenarios.

    With c passes in n trials these are C(c,k) / C(n,k) (Yao et al. 2024) and 1 - C(n-c,k) / C(n,k)
    (Chen et al. 2021). `Consistency.passes` holds one.

    Attributes:
        pass_hat_k: the chance that all pass, from k = 1 to the fewest trials of any scenario.
        pass_at_k: the chance that any passes, for the same k.
        limit: why the arrays go no further, in words.

    Example:
        >>> from evaldial import icc
        >>> passes = icc([[1, 1], [1, 0]]).passes
        >>> passes.all_of(2), passes.any_of(2), passes.all_of(3)
        (0.5, 1.0, Undefined('a scenario has only 2 trials'))
    """

    pass_hat_k: Floats
    pass_at_k: Floats
    limit: str
    _share: Share | None = field(default=None, repr=False)

    @classmethod
    def of(cls, trials: Trials, pass_mark: float | None) -> Self:
        """Compute the rates of grouped scores.

        Args:
            trials: the scores, as in `Consistency.trials`.
            pass_mark: a trial passes from this score. It may be None where all scores are 0 or 1.

        Returns:
            The rates, whose arrays are empty if a pass mark is needed or there is no score.
        """
        if not trials.scenarios:
            return cls(np.empty(0), np.empty(0), NO_SCORE)
        if trials.are_categories:
            return cls(np.empty(0), np.empty(0), NO_ORDER)
        if pass_mark is None and not trials.is_pass_fail:
            return cls(np.empty(0), np.empty(0), "needs a pass mark")
        mark = round_to(1 if pass_mark is None else pass_mark, trials.float_type)
        counts, passes = trials.counts, trials.count_per_scenario(trials.scores >= mark)
        base, fewest_trials = int(counts.max()) + 1, int(counts.min())
        kinds, scenarios_per_kind = np.unique(counts * base + passes, return_counts=True)
        n, c = np.divmod(kinds, base)
        all_pass, all_fail = (_all_among(hits, n, fewest_trials) for hits in (c, n - c))
        share = Share.of_means(scenarios_per_kind @ all_pass, scenarios_per_kind @ all_pass**2, len(counts))
        limit = f"a scenario has only {fewest_trials} trial{'s' * (fewest_trials > 1)}"
        return cls(share.part / len(counts), 1 - scenarios_per_kind @ all_fail / len(counts), limit, share)

    def all_of(self, k: int) -> float:
        """Look up pass^k, the chance that all of `k` trials pass.

        Args:
            k: the number of trials, from 1.

        Returns:
            The chance. It is undefined beyond the end of `pass_hat_k`, with `limit` as the reason.
        """
        return self._at(self.pass_hat_k, k)

    def any_of(self, k: int) -> float:
        """Look up pass@k, the chance that at least one of `k` trials passes.

        Args:
            k: the number of trials, from 1.

        Returns:
            The chance. It is undefined beyond the end of `pass_at_k`, with `limit` as the reason.
        """
        return self._at(self.pass_at_k, k)

    def intervals(self, level: float = 0.95) -> tuple[Floats, Floats]:
        """Estimate a confidence interval of each pass^k, for scenarios like these.

        Args:
            level: the confidence level, such as 0.95.

        Returns:
            The lower ends and the upper ends, which run beside `pass_hat_k`.
        """
        check_fraction(level, "level")
        return self._share.interval(level) if self._share else (np.empty(0), np.empty(0))

    def to_frame(self) -> "pd.DataFrame":
        """A table with a row per k: k, pass_hat_k and pass_at_k."""
        import pandas as pd

        k = np.arange(1, len(self.pass_hat_k) + 1)
        return pd.DataFrame({"k": k, "pass_hat_k": self.pass_hat_k, "pass_at_k": self.pass_at_k})

    def _at(self, rates: Floats, k: int) -> float:
        check_count(k, "k")
        return float(rates[k - 1]) if k <= len(rates) else Undefined(self.limit)

    def _summary(self) -> dict[str, Any]:
        return self._attributes("pass_hat_k", "pass_at_k")


def _all_among(hits: Ints, trials: Ints, most: int) -> Floats:
    """For k = 1..most, the chance that k trials drawn without replacement are all hits."""
    drawn = np.arange(most)
    chances: Floats = np.maximum(hits[:, None] - drawn, 0) / (trials[:, None] - drawn)
    return chances.cumprod(axis=1)
