"""Sums over each scenario's trials. Scenarios with equally many are taken together, as the rows of a matrix."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from evaldial._core.compute.threads import in_threads
from evaldial._core.data.arrays import Floats, Ints
from evaldial._core.data.codes import runs

_Places: TypeAlias = Ints | slice

_SCORES_AT_ONCE = 2**16
_FEW_TRIALS = 48


def sorted_groups(value: Floats, scenario: Ints, starts: Ints) -> tuple[Floats, Floats, Floats]:
    """The scores with each scenario's together and ascending; and each one's mean and sum of squares.

    They are summed in that order, so the order that they came in cannot matter.
    """
    is_grouped = (scenario[1:] >= scenario[:-1]).all()
    scores = (value if is_grouped else value[_order(scenario)]).astype(np.float64, copy=bool(is_grouped))
    means, squares = np.empty((2, len(starts) - 1))

    def reduce(scenarios: Ints, places: _Places) -> None:
        table = np.sort(scores[places].reshape(len(scenarios), -1))
        scores[places] = table.ravel()
        excess = table - table[:, :1]  # Above the lowest score, so that the mean of equal scores is exactly theirs.
        means[scenarios] = mean = table[:, 0] + np.einsum("ij->i", excess) / table.shape[1]
        table -= mean[:, None]
        squares[scenarios] = np.einsum("ij,ij->i", table, table)

    _in_tables(reduce, starts)
    return scores, means, squares


def close_pairs(scores: Floats, starts: Ints, reach: Floats) -> Ints:
    """How many pairs of each scenario's sorted scores differ by at most its `reach`."""
    pairs = np.zeros(len(reach), np.int64)

    def count(scenarios: Ints, places: _Places) -> None:
        table = scores[places].reshape(len(scenarios), -1)
        pairs[scenarios] = (_by_lags if table.shape[1] <= _FEW_TRIALS else _by_bisection)(table, reach[scenarios])

    _in_tables(count, starts)
    return pairs


def _by_lags(table: Floats, reach: Floats) -> Ints:
    columns = np.ascontiguousarray(table.T)
    close = np.zeros(columns.shape, np.uint8)
    for lag in range(1, len(columns)):
        close[lag:] += columns[lag:] - columns[:-lag] <= reach
    return np.asarray(close.sum(axis=0, dtype=np.int64))


def _by_bisection(table: Floats, reach: Floats) -> Ints:
    """Find for every score how many of those before it are within reach, a binary digit at a time."""
    size, flat = table.shape[1], table.ravel()
    places, close = np.arange(flat.size).reshape(table.shape), np.zeros(table.shape, np.int64)
    for digit in reversed(range(size.bit_length())):
        more = np.minimum(close + 2**digit, np.arange(size))
        np.copyto(close, more, where=table - flat[places - more] <= reach[:, None])
    return np.asarray(close.sum(axis=1))


def _in_tables(function: Callable[[Ints, _Places], None], starts: Ints) -> None:
    """Call `function` on all cores, with some scenarios that have equally many trials and the places of those."""
    counts = np.diff(starts)
    order = np.argsort(counts, kind="stable")
    alike = np.split(order, np.flatnonzero(np.diff(counts[order])) + 1) if len(order) else []

    def call(scenarios: Ints) -> None:
        first, last = scenarios[[0, -1]]
        if last - first < len(scenarios):
            function(scenarios, slice(starts[first], starts[last + 1]))
        else:
            function(scenarios, (starts[scenarios, None] + np.arange(counts[first])).ravel())

    in_threads(call, [own[part] for own in alike for part in runs(len(own), _SCORES_AT_ONCE // counts[own[0]])])


def _order(scenario: Ints) -> Ints:
    """A stable argsort, by a plain sort of keys that end in their places, which is several times as fast."""
    shift = len(scenario).bit_length()
    keys = np.sort(scenario.astype(np.int64) << shift | np.arange(len(scenario)))
    return keys & ((1 << shift) - 1)
