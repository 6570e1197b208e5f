"""The one reduction behind consistency: scores grouped by scenario, with their moments."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from evaldial._core.data.arrays import Bools, Floats, Ints
from evaldial._core.display import Summarised
from evaldial.consistency._groups import close_pairs, sorted_groups
from evaldial.consistency._scores import Scores, renumbered
from evaldial.errors import InputError

Missing: TypeAlias = Literal["zero", "drop", "error"]
"""What becomes of a trial without a score: it counts as 0, is left out, or is refused."""


_LARGEST_SCORE = 1e100  # Beyond it a sum of squares could overflow.
_EPSILONS = {"float64": 2.0**-50, "float32": 2.0**-23, "float16": 2.0**-10, "bfloat16": 2.0**-7}
"""How far, relative to their size, two scores' difference may be from that of the decimals they stand for."""


class TwoWay(NamedTuple):
    """The sums of squares within scenarios that the columns explain, and that they do not."""

    columns: float
    residual: float


@dataclass(frozen=True, eq=False, repr=False)
class Trials(Summarised):
    """An agent's scores, grouped by scenario. `Consistency.trials` holds one.

    Attributes:
        scenarios: the scenarios' names.
        starts: scenario i has `scores[starts[i] : starts[i + 1]]`.
        scores: all scores, ascending within each scenario.
        means: each scenario's mean.
        squares: each scenario's sum of squared deviations from its mean.
        two_way: the sums of squares for the two-way forms. None unless every scenario has each judge or batch exactly
            once.
        n_missing: how many trials had no score.
        float_type: the float type that the scores came in, such as "float32".
        device: where the scores were reduced.
        are_categories: whether the scores only stand for labels. See `Consistency.as_categories`.

    Example:
        >>> from evaldial import icc
        >>> trials = icc({"refund": [1, 0], "rebook": [1, 1, 1]}).trials
        >>> trials.scenarios, trials.counts.tolist(), trials.means.tolist()
        (['refund', 'rebook'], [2, 3], [0.5, 1.0])
    """

    scenarios: Sequence[Hashable]
    starts: Ints
    scores: Floats
    means: Floats
    squares: Floats
    two_way: TwoWay | None
    n_missing: int
    float_type: str
    device: str
    are_categories: bool = False

    @cached_property
    def counts(self) -> Ints:
        """Each scenario's number of trials."""
        return np.diff(self.starts)

    @cached_property
    def deviations(self) -> Floats:
        """Each scenario's sample standard deviation. NaN where it has one trial."""
        counts = self.counts
        return np.sqrt(self.squares / np.where(counts > 1, counts - 1, np.nan))

    @cached_property
    def slack(self) -> Floats:
        """Each scenario's rounding error. Comparisons allow for it, so that 0.7 and 0.8 are within 0.1."""
        size = np.maximum(np.abs(self.scores[self.starts[:-1]]), np.abs(self.scores[self.starts[1:] - 1]))
        return _EPSILONS[self.float_type] * size

    @property
    def all_equal(self) -> bool:
        """Whether all scores are equal but for rounding, as 0.1 + 0.2 and 0.3 are."""
        return bool(np.ptp(self.scores) <= _EPSILONS["float64"] * abs(self.scores[0]))

    @property
    def is_pass_fail(self) -> bool:
        """Whether every score is 0 or 1."""
        return bool(np.all((self.scores == 0) | (self.scores == 1)))

    @cached_property
    def has_two_values(self) -> bool:
        """Whether every score is the lowest or the highest, as passes and fails are on any scale."""
        return bool(np.all((self.scores == self.scores.min()) | (self.scores == self.scores.max())))

    def agreement(self, tolerance: float) -> Floats:
        """Compute how often two trials of a scenario agree.

        Args:
            tolerance: two trials agree when they differ by at most this.

        Returns:
            Each scenario's share of trial pairs that agree. NaN where it has one trial.
        """
        pairs, counts = close_pairs(self.scores, self.starts, tolerance + self.slack), self.counts
        return np.asarray(pairs / np.where(counts > 1, counts * (counts - 1) / 2, np.nan))

    def count_per_scenario(self, marked: Bools) -> Ints:
        """Count the marked trials of each scenario.

        Args:
            marked: a flag for each entry of `scores`, in that order.

        Returns:
            Each scenario's number of flags that are set.
        """
        return np.add.reduceat(marked, self.starts[:-1], dtype=np.int64)

    def _summary(self) -> dict[str, Any]:
        return {"n_scenarios": len(self.scenarios), "n_scores": len(self.scores), "n_missing": self.n_missing}


def as_categories(trials: Trials) -> Trials:
    """Make a scenario's mean its commonest label's share, and its variance half its share of unlike pairs."""
    if not trials.scenarios:
        return replace(trials, are_categories=True)
    codes = np.unique(trials.scores, return_inverse=True)[1].astype(np.float64)
    firsts = np.union1d(trials.starts[:-1], np.flatnonzero(np.diff(codes)) + 1)
    sizes, starts = np.diff(firsts, append=len(codes)), np.searchsorted(firsts, trials.starts[:-1])
    squares = (trials.counts - np.add.reduceat(sizes**2, starts) / trials.counts) / 2
    majorities = np.maximum.reduceat(sizes, starts) / trials.counts
    changes: Any = {"scores": codes, "means": majorities, "squares": squares, "two_way": None, "float_type": "float64"}
    return replace(trials, **changes, are_categories=True)


def group_trials(flat: Scores, missing: Missing, device: str) -> Trials:
    """Group long-form scores by scenario. A scenario without a trial is dropped."""
    flat, n_missing = settled(flat, missing)
    counts = np.bincount(flat.scenario, minlength=len(flat.names))
    names, scenario = flat.names, renumbered(flat.scenario, counts)
    if not counts.all():
        names, counts = [names[place] for place in np.flatnonzero(counts).tolist()], counts[counts > 0]
    starts = np.append(0, np.cumsum(counts))
    if device == "cpu":
        scores, means, squares = sorted_groups(flat.value, scenario, starts)
    else:
        from evaldial._torch.trials import grouped

        scores, means, squares = grouped(
            flat.value.astype(np.float64, copy=False), scenario.astype(np.int64, copy=False), starts, device
        )
    two_way = None if flat.column is None else _two_way(flat.value, scenario, flat.column, means)
    return Trials(names, starts, scores, means, squares, two_way, n_missing, flat.float_type, device)


def settled(flat: Scores, missing: Missing) -> tuple[Scores, int]:
    """Apply the `missing` policy to the trials without a score. Returns the scores, and the number of such trials."""
    if missing not in get_args(Missing):
        raise InputError(f"missing must be 'zero', 'drop' or 'error', but is {missing!r}.")
    if not len(flat.value):
        raise InputError("There are no trials: scores is empty.")
    if flat.value.min() >= -_LARGEST_SCORE and flat.value.max() <= _LARGEST_SCORE:  # Neither holds of a NaN.
        return flat, 0
    if (huge := np.abs(flat.value) > _LARGEST_SCORE).any():
        name, value = flat.names[flat.scenario[huge.argmax()]], flat.value[huge.argmax()]
        raise InputError(f"Scores must be finite and under 1e100 in size, but scenario {name!r} has {value}.")
    crashed = np.isnan(flat.value)
    count = int(np.count_nonzero(crashed))
    if missing == "error":
        raise InputError(
            f"No score for {count:,} of {len(crashed):,} trials, the first of them in scenario "
            f"{flat.names[flat.scenario[crashed.argmax()]]!r}. Set missing to zero or drop to go on."
        )
    if missing == "zero":
        return flat._replace(value=np.where(crashed, 0.0, flat.value)), count
    column = None if flat.column is None else flat.column[~crashed]
    return flat._replace(scenario=flat.scenario[~crashed], column=column, value=flat.value[~crashed]), count


def _two_way(value: Floats, scenario: Ints, column: Ints, means: Floats) -> TwoWay | None:
    """The two-way sums of squares, or None unless every scenario has each column exactly once."""
    sizes = np.bincount(column)
    rows, columns = len(means), np.count_nonzero(sizes)
    if not rows or rows * columns != len(value):
        return None
    table = np.full(len(value), np.nan)
    table[renumbered(column, sizes).astype(np.intp, copy=False) * rows + scenario] = value
    residuals = table.reshape(columns, rows) - means
    if np.isnan(effects := residuals.mean(axis=1)).any():
        return None
    residuals -= effects[:, None]
    of_columns, residual = rows * (effects**2).sum(), np.square(residuals, out=residuals).sum()
    rounding = len(value) * (_EPSILONS["float64"] * max(-float(value.min()), float(value.max()))) ** 2
    return TwoWay(float(of_columns), float(residual) if residual > rounding else 0.0)
