"""Average precision and AUROC, and how much each row moves them."""

import math
from typing import Literal, TypeAlias

import numpy as np

from evaldial._core.compute.threads import in_blocks
from evaldial._core.data.arrays import Floats, Ints
from evaldial._core.statistics.inference import Interval, normal_quantile, unit_of, widening
from evaldial._core.statistics.tally import Tally
from evaldial._core.statistics.undefined import Undefined
from evaldial.flagging._point import NO_NEGATIVE, NO_POSITIVE
from evaldial.flagging._rows import positives_from

Area: TypeAlias = Literal["average_precision", "auroc"]

FEWEST_OF_A_CLASS = 10


def areas(tally: Tally) -> tuple[float, float]:
    """Average precision and AUROC. With one class only, neither says anything of the ranking."""

    def sums(block: slice) -> tuple[float, float]:
        span = slice(block.start, block.stop + 1)
        return _area_sums(tally.rows_from[span], tally.errors_from[span])

    positives, negatives = class_sizes(tally)
    if not (positives and negatives):
        undefined = Undefined(NO_NEGATIVE if positives else NO_POSITIVE)
        return undefined, undefined
    precisions, ordered_pairs = np.sum(in_blocks(sums, len(tally.confidence)), axis=0)
    return float(precisions / positives), float(ordered_pairs / positives / negatives)


def class_sizes(tally: Tally) -> tuple[int, int]:
    """The numbers of positive and of negative rows."""
    return int(positives_from(tally, 0)), int(tally.errors_from[0])


def rarer_class(tally: Tally) -> float:
    """How many independent rows the rarer class is worth."""
    if sample := tally.sample:
        return min(map(sample.sampling.n_effective, (sample.correct, ~sample.correct)))
    return min(class_sizes(tally))


def too_few(tally: Tally) -> Interval:
    return Interval.undefined(f"needs {FEWEST_OF_A_CLASS} {unit_of(tally.sampling)} of each class")


def influences(tally: Tally, area: Area, value: float) -> tuple[Ints, Floats]:
    """How much one more row would move an area of this `value`. Their squares, over all rows, sum to its variance.

    It changes only at the scores of positive rows. So this returns cuts that split the tally into those scores and
    the runs between them, and the influences as [run, negative or positive].
    """
    (positives, negatives), has_positive = class_sizes(tally), _with_positives(tally)
    is_cut = np.zeros(len(tally.confidence) + 1, bool)
    is_cut[[0, -1]] = is_cut[has_positive] = is_cut[has_positive + 1] = True
    cuts = np.flatnonzero(is_cut)
    rows, found = tally.rows_from[cuts], positives_from(tally, cuts)
    if area == "auroc":
        outranked_by, outranks = _middles(found) / positives, 1 - _middles(rows - found) / negatives
        return cuts, np.column_stack([(outranked_by - value) / negatives, (outranks - value) / positives])
    precision, pull = found[:-1] / rows[:-1], -np.diff(found) / rows[:-1]
    of_negative, of_positive = -np.cumsum(pull * precision), precision - value + np.cumsum(pull * (1 - precision))
    return cuts, np.column_stack([of_negative, of_positive]) / positives


def area_interval(tally: Tally, area: Area, value: float, level: float) -> Interval:
    """The delta method's interval, on the logit scale, and widened for what a class's unseen rows could do."""
    from scipy.special import expit, logit

    if (rarer := rarer_class(tally)) < FEWEST_OF_A_CLASS:
        return too_few(tally)
    cuts, influence = influences(tally.weighted, area, value)
    if sample := tally.sample:
        runs = np.searchsorted(cuts, sample.groups, "right") - 1
        variance = sample.sampling.variance(influence[runs, sample.correct.astype(np.intp)] * (sample.groups >= 0))
    else:
        counts = -np.column_stack([np.diff(tally.errors_from[cuts]), np.diff(positives_from(tally, cuts))])
        variance = (counts * influence**2).sum()
    error = np.sqrt(variance + unseen_variance(rarer)) * widening(tally.sampling, level)
    centre = (value * rarer + 0.5) / (rarer + 1)
    half_width = normal_quantile((1 + level) / 2) * error / (centre * (1 - centre))
    low, high = expit(logit(centre) + np.array([-half_width, half_width])).tolist()
    if loss := unseen_loss(tally, area, level):
        low = max(value - math.hypot(value - low, loss), 0.0)
    return Interval(min(low, value), max(high, value))


def unseen_mass(tally: Tally, level: float) -> float:
    """The mass of negatives that a sample may lack among its top scores, beyond what `unseen_variance` allows for.

    Where positives were oversampled, one negative outweighs many of them. Most samples then have none at the top, and
    their influences show no sign of it. One such cluster counts as a standard error.
    """
    if not (sample := tally.sample):
        return 0.0
    positives, negatives = map(sample.sampling.totals, (sample.correct, ~sample.correct))
    excess = negatives.max() - positives @ positives / max(positives.sum(), 1)
    return max(float(excess), 0.0) * normal_quantile((1 + level) / 2)


def unseen_loss(tally: Tally, area: Area, level: float) -> float:
    """What an area would lose if the `unseen_mass` outranked every row. To AUROC it is one negative like any other."""
    if area == "auroc" or not (mass := unseen_mass(tally, level)):
        return 0.0
    rows, found = tally.weighted.rows_from[:-1], positives_from(tally.weighted, slice(None))
    return float(-np.diff(found) / found[0] @ (found[:-1] / rows * mass / (rows + mass)))


def unseen_variance(rows: float) -> float:
    """The variance from half a row at the far end, so that rows which all happen to agree are not taken for proof."""
    return 0.5 / rows**2


def _middles(counts_from: Ints) -> Floats:
    """The rows above each run, and half of those in it."""
    return (counts_from[:-1] + counts_from[1:]) / 2


def _with_positives(tally: Tally) -> Ints:
    def in_block(block: slice) -> Ints:
        steps = np.diff(positives_from(tally, slice(block.start, block.stop + 1)))
        return np.asarray(block.start + np.flatnonzero(steps))

    return np.concatenate(in_blocks(in_block, len(tally.confidence)))


def _area_sums(rows_from: Ints, negatives_from: Ints) -> tuple[float, float]:
    """The numerators of average precision and of AUROC."""
    found = rows_from - negatives_from
    precisions = (found[:-1] - found[1:]) * (found[:-1] / rows_from[:-1])
    return precisions.sum(), ((negatives_from[:-1] - negatives_from[1:]) * _middles(found)).sum()
