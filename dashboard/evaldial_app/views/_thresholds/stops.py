"""The thresholds that a dial stops at, and how a threshold is printed."""

import decimal
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evaldial import Certificate, Tally
from evaldial.selective import OPERATING_THRESHOLDS
from evaldial_app.core.cache import cached
from evaldial_app.inputs.predictions import Dataset, Model
from evaldial_app.views._thresholds.options import ThresholdOptions

_QUANTILES = 500

_NINES = tuple(round(1 - 10.0**-power, power) for power in range(2, 8))
_ROUND = tuple(step / 100 for step in range(101))


def printable(tally: Tally, threshold: float) -> float:
    """A short decimal near `threshold` that selects the same rows, so that it can be pasted back."""
    cut = int(tally.cut(threshold))
    return _shortest(tally, threshold, range(cut, cut + 1), digits=4)


def starting_threshold(model: Model, chosen: float | None) -> float:
    """The `chosen` threshold; else 0.9 where that answers anything; else the median."""
    if chosen is not None:
        return chosen
    tally = model.tally
    if not tally.n_answered or (model.is_probability and model.curve.at(0.9).n_acted):
        return 0.9
    return printable(tally, float(tally.order_statistics(np.array([tally.n_answered // 2]))[0]))


@cached
def certificate_of(model: Model, precision: float, level: float) -> Certificate:
    return Certificate.from_tally(model.tally, precision, level)


def certified_threshold(dataset: Dataset, options: ThresholdOptions) -> float | None:
    model = dataset.focus(options.focus)
    point = certificate_of(model, options.target_precision, options.level).point
    return printable(model.tally, point.threshold) if point else None


def aimed_threshold(dataset: Dataset, options: ThresholdOptions) -> float | None:
    """The focus model's certified threshold; else the one that reaches the target on these rows, if any does."""
    if (certified := certified_threshold(dataset, options)) is not None:
        return certified
    model = dataset.focus(options.focus)
    point = model.curve.for_precision(options.target_precision)
    return printable(model.tally, point.threshold) if point else None


@cached
def stops(model: Model) -> tuple[float, ...]:
    """The dial's thresholds: round values, and even steps of coverage, which give room wherever the rows crowd."""
    tally = model.tally
    if not tally.n_answered:
        return OPERATING_THRESHOLDS
    ranks = np.linspace(0, tally.n_answered - 1, _QUANTILES + 1).astype(np.int64)
    thresholds = rounded(tally, tally.order_statistics(ranks))
    if model.is_probability:
        thresholds |= {*round_probabilities(tally), *OPERATING_THRESHOLDS}
    return tuple(sorted(thresholds))


def rounded(tally: Tally, values: NDArray[Any]) -> set[float]:
    """For each of the tally's `values`, a short decimal that cuts it there, or at least above the value before."""
    distinct = np.unique(values)
    cuts = tally.cut(distinct).tolist()
    return {
        _shortest(tally, float(value), range(before + 1, cut + 1), digits=2)
        for value, before, cut in zip(distinct, [-1, *cuts], cuts, strict=False)
    }


def round_probabilities(tally: Tally) -> set[float]:
    """The hundredths from the tally's least value on, and the nines within its values."""
    low, high = tally.confidence[[0, -1]]
    return {value for value in _ROUND if value >= low} | {value for value in _NINES if low <= value <= high}


def detents(values: Iterable[float]) -> list[float]:
    """The stops that a dragged thumb settles on, the roundest first."""
    present = set(values)
    roundest = [0.9, 1.0, 0.5, 0.99, 0.95, *_NINES[1:], *_ROUND[::-10], *_ROUND[::-5], *OPERATING_THRESHOLDS]
    return [value for value in dict.fromkeys(roundest) if value in present]


def _shortest(tally: Tally, value: float, cuts: range, *, digits: int) -> float:
    """The decimal of the fewest digits, and at least `digits`, that cuts the tally within `cuts`."""
    for precision in range(digits, 17):
        for rounding in (decimal.ROUND_HALF_EVEN, decimal.ROUND_FLOOR):
            candidate = float(decimal.Context(precision, rounding).create_decimal(value))
            if int(tally.cut(candidate)) in cuts:
                return candidate
    return value
