"""A small case on a device, against plain numpy, before `auto` trusts it. It has what GPUs are known to get wrong."""

import numpy as np

from evaldial._core.data.codes import Codes
from evaldial._core.data.relevance import Classes
from evaldial._torch import hamming, rows, trials


def fault_of(device: str) -> str | None:
    """What the device gets wrong or fails at, as a clause. None if all is right."""
    for work, is_right in (("sorts", _sorts), ("sums", _sums), ("counts distances", _counts_distances)):
        try:
            if not is_right(device, np.random.default_rng(0)):
                return f"it {work} differently from the CPU"
        except Exception as error:  # A driver or a missing operator can fail in any way.
            return f"it fails where it {work} ({type(error).__name__}: {str(error).partition(chr(10))[0]})"
    return None


def _sorts(device: str, rng: np.random.Generator) -> bool:
    """Some of the scores differ only in their last bits, which a device that narrows 64-bit integers would lose."""
    scores = rng.choice([-0.0, 0.0, 5e-324, -2.5, 1e300, *(0.5 + 2.0**-53 * np.arange(50))], 5000)
    correct = rng.random(len(scores)) < 0.5
    distinct, groups, sizes = np.unique(scores, return_inverse=True, return_counts=True)
    (found,) = rows.counts(scores, correct, device)
    return all(map(np.array_equal, found, (distinct, sizes, np.bincount(groups, ~correct))))


def _sums(device: str, rng: np.random.Generator) -> bool:
    table = 1e6 + rng.random((100, 5))
    _, means, squares = trials.grouped(table.ravel(), np.arange(500) // 5, np.arange(0, 501, 5), device)
    return np.allclose([means - 1e6, squares], [table.mean(axis=1) - 1e6, 5 * table.var(axis=1)], rtol=0, atol=1e-8)


def _counts_distances(device: str, rng: np.random.Generator) -> bool:
    """The codes are longer than bfloat16 counts exactly, and many pairs fall on one counter."""
    packed, classes = rng.integers(0, 256, (40, 130), np.uint8).repeat(100, axis=0), rng.integers(0, 3, 4000)
    queries, counts = packed[::500], np.zeros((2, 8, 1041), np.int64)
    relevance = Classes(classes, classes[::500])
    hamming.histograms(Codes(packed, 1040), Codes(queries, 1040), relevance, counts, device, lambda done: None)
    distances = np.bitwise_count(queries[:, None] ^ packed).sum(axis=2, dtype=np.int64)
    np.subtract.at(counts[0], (np.arange(8)[:, None], distances), 1)
    np.subtract.at(counts[1], (np.arange(8)[:, None], distances), relevance.queries[:, None] == classes)
    return not counts.any()
