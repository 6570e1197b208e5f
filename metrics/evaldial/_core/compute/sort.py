"""numpy's sort, on all cores.

On Intel with AVX-512 it beats a compiled radix sort, and with AVX2 it is about as fast. Its speed does depend on the
processor: its AVX-512 code has taken 80 ns a key on an AMD Zen 4, where a radix sort took 12.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evaldial._core.compute.threads import cores, in_threads

SHARED_FROM = 2**18
"""Fewer keys than this are not worth a second core."""


def sort_in_place(keys: NDArray[Any]) -> None:
    """Halve the keys about their median until each core has a part, and sort the parts."""
    parts = [keys]
    while len(parts) < cores() and len(parts[0]) >= SHARED_FROM:
        in_threads(lambda part: part.partition(len(part) // 2), parts)
        parts = [half for part in parts for half in np.split(part, [len(part) // 2])]
    in_threads(np.ndarray.sort, parts)
