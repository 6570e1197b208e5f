"""The sums behind AURC, AUGRC and AUROC, from a tally's counts."""

import numpy as np

from evaldial._core.compute.threads import in_blocks
from evaldial._core.data.arrays import Floats, Ints

_TABLED = 128
_HARMONIC = np.append(0, np.cumsum(1 / np.arange(1, _TABLED + 1)))


def area_sums(rows_from: Ints, errors_from: Ints, n_abstained: int, *, is_integral: bool) -> Floats:
    """The three numerators. Abstentions are one last tie, all of it wrong.

    Where it `is_integral`, the counts are weights, and the risk is integrated over them and not summed row by row.
    """

    def sums(block: slice) -> tuple[float, float, float]:
        rows, errors = (counts[block.start : block.stop + 1] for counts in (rows_from, errors_from))
        has_ties = is_integral or rows[0] - rows[-1] != len(rows) - 1
        return _of_ties(rows, errors, is_integral) if has_ties else _of_single_rows(rows, errors)

    parts, last_tie = in_blocks(sums, len(rows_from) - 1), np.array([n_abstained, 0])
    if n_abstained:
        parts.append(_of_ties(rows_from[0] + last_tie, errors_from[0] + last_tie, is_integral))
    return np.asarray(np.sum(parts, axis=0))


def _of_single_rows(rows_from: Ints, errors_from: Ints) -> tuple[float, float, float]:
    """With one row at each confidence, the last two sums follow exactly from that of the errors."""
    (rows, rows_above), (errors, errors_above) = rows_from[[0, -1]].tolist(), errors_from[[0, -1]].tolist()
    twice_trapezoids = 2 * int(errors_from.sum()) - errors - errors_above
    twice_pairs = errors * (2 * rows - errors) - errors_above * (2 * rows_above - errors_above) - twice_trapezoids
    return (errors_from[:-1] / rows_from[:-1]).sum(), twice_trapezoids / 2, twice_pairs / 2


def _of_ties(rows_from: Ints, errors_from: Ints, is_integral: bool) -> tuple[float, float, float]:
    """Within a tie, the errors are spread evenly over its rows, which is their mean over all its orders."""
    rows, errors = ((counts[:-1] - counts[1:]).astype(np.float64) for counts in (rows_from, errors_from))
    rows_above, errors_above = rows_from[1:].astype(np.float64), errors_from[1:].astype(np.float64)
    if is_integral:
        reciprocals = np.log1p(rows / rows_above.clip(1)) * (rows_above > 0)
    else:
        reciprocals = _reciprocals(rows, rows_above)
    risks = errors.sum() + _dot(errors_above - errors / np.maximum(rows, 1) * rows_above, reciprocals)
    trapezoids = _dot(rows, errors_above) + _dot(rows, errors) / 2
    rights, rights_above = np.subtract(rows, errors, out=rows), np.subtract(rows_above, errors_above, out=rows_above)
    return risks, trapezoids, _dot(errors, rights_above) + _dot(errors, rights) / 2


def _reciprocals(rows: Floats, rows_above: Floats) -> Floats:
    """For each tie, the sum of 1 / k over the ranks k of its rows."""
    # Where a tie is short beside the rows above it, two terms of the series about its middle have every digit.
    middle = 1 / ((rows + 1) * 0.5 + rows_above)
    sums = rows * middle
    long = np.flatnonzero(sums > 1e-4)
    sums *= (sums**2 - np.square(middle, out=middle)) * (1 / 12) + 1
    if len(long):
        above = rows_above[long].astype(np.int64)
        sums[long] = _harmonic(above, above + rows[long].astype(np.int64))
    return sums


def _dot(first: Floats, second: Floats) -> float:
    return float(np.einsum("i,i", first, second))  # BLAS would start threads of its own, and sum by their number.


def _harmonic(above: Ints, last: Ints) -> Floats:
    """The sum of 1 / k for k from `above` + 1 to `last`.

    A difference of two digammas would lose most digits of a short sum. Past the table, this is Euler and Maclaurin's
    series, whose next term is under 1e-19.
    """
    low, high = (np.maximum(end, _TABLED).astype(np.float64) for end in (above, last))
    series = np.log1p((high - low) / low) - (high - low) / (2 * low * high)
    for power, weight in ((2, 1 / 12), (4, -1 / 120), (6, 1 / 252)):
        series += weight * (low**-power - high**-power)
    return np.asarray(series + (_HARMONIC[np.minimum(last, _TABLED)] - _HARMONIC[np.minimum(above, _TABLED)]))
