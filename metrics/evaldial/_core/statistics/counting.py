"""A tally's counts on the CPU.

Floats of one sign sort as their bits do. Shifting out the sign makes room for `correct` in the lowest bit, and one
plain sort of these keys then does the work of an argsort and two gathers, several times as fast.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evaldial._core.compute.sort import sort_in_place
from evaldial._core.compute.threads import blocks, in_blocks, in_threads
from evaldial._core.data.arrays import Bools, Floats, Ints

_Bits: TypeAlias = NDArray[Any]


def counts_from(scores: Floats, correct: Bools) -> tuple[Floats, Ints, Ints]:
    """The distinct scores, ascending; and the rows and the errors at each or above, which end in a 0."""
    bits = scores.view(f"u{scores.itemsize}")
    keys, has_negatives = _keys(bits, correct)
    if not has_negatives:
        distinct, rows_from, errors_from = _count(keys)
        return distinct.view(scores.dtype), rows_from, errors_from
    negative = scores < 0  # Inverted, negative floats ascend.
    low, low_rows, low_errors = _count(_keys(~bits[negative], correct[negative])[0])
    high, high_rows, high_errors = _count(keys[~negative])
    rows_from = np.concatenate([low_rows[:-1] + high_rows[0], high_rows])
    errors_from = np.concatenate([low_errors[:-1] + high_errors[0], high_errors])
    return np.concatenate([~low, high]).view(scores.dtype), rows_from, errors_from


def _keys(bits: _Bits, correct: Bools) -> tuple[_Bits, bool]:
    """The keys, and whether any sign was set."""
    keys = np.empty_like(bits)

    def pack(block: slice) -> bool:
        np.bitwise_or(np.add(bits[block], bits[block], out=keys[block]), correct[block], out=keys[block])
        return bool(bits[block].max(initial=0) >> (8 * bits.itemsize - 1))

    return keys, any(in_blocks(pack, len(keys)))


def _count(keys: _Bits) -> tuple[_Bits, Ints, Ints]:
    """Sort and tally the keys. Where all differ, their bits take their place, since fresh memory is slow to touch."""
    sort_in_place(keys)
    parts, is_first = blocks(len(keys)), np.ones(len(keys), bool)

    def survey(block: slice) -> tuple[int, int]:
        """How many distinct scores start in the block, and how many errors it has."""
        later = slice(max(block.start, 1), block.stop)
        np.greater(keys[later] ^ keys[later.start - 1 :][: len(keys[later])], 1, out=is_first[later])
        return int(np.count_nonzero(is_first[block])), len(keys[block]) - int((keys[block] & 1).sum())

    sizes, errors = np.array(in_threads(survey, parts)).T
    ends, errors = sizes.cumsum(), errors[::-1].cumsum()[::-1]
    distinct = keys if ends[-1] == len(keys) else np.empty(ends[-1], keys.dtype)
    rows_from, errors_from = np.empty(len(distinct) + 1, np.int64), np.empty(len(distinct) + 1, np.int64)
    rows_from[-1] = errors_from[-1] = 0

    def fill(number: int) -> None:
        block, places = parts[number], slice(ends[number] - sizes[number], ends[number])
        own, above = keys[block], len(keys) - block.start
        steps = np.empty(len(own), np.int64)  # From the errors at one row or above to those at the next.
        steps[:1] = errors[number]
        np.bitwise_and(own[:-1], 1, out=steps[1:], casting="unsafe")
        steps[1:] -= 1
        if sizes[number] == len(own):
            steps.cumsum(out=errors_from[places])
            rows_from[places] = np.arange(above, above - len(own), -1)
            np.right_shift(own, 1, out=distinct[places])
        else:
            firsts = np.flatnonzero(is_first[block])
            errors_from[places], rows_from[places] = steps.cumsum()[firsts], above - firsts
            np.right_shift(own[firsts], 1, out=distinct[places])

    in_threads(fill, range(len(parts)))
    return distinct, rows_from, errors_from
