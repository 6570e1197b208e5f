"""How work is spread over cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_BLOCK = 2**16  # The arrays that numpy makes of a block stay in a core's cache.


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(function: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """Call `function` on each item, on all cores, and return the results in order."""
    if len(items) <= 1:
        return list(map(function, items))
    # A thread takes a run of neighbours, so that two seldom wait for the same fresh page of memory.
    size = max(len(items) // (4 * cores()), 1)
    with ThreadPoolExecutor(cores()) as pool:
        done = pool.map(lambda start: list(map(function, items[start : start + size])), range(0, len(items), size))
        return [result for run in done for result in run]


def watched(function: Callable[[_Item], object], items: Sequence[_Item], progress: Callable[[float], object]) -> None:
    """Run `function` on each item in threads. `progress` hears of the share done, and may raise to stop the rest."""
    pool = ThreadPoolExecutor(cores())
    try:
        for done, job in enumerate(as_completed([pool.submit(function, item) for item in items]), start=1):
            job.result()
            progress(done / len(items))
    finally:
        pool.shutdown(cancel_futures=True)


def in_blocks(function: Callable[[slice], _Result], rows: int) -> list[_Result]:
    """Call `function` on each block of `rows`, in threads. Blocks have one size, so sums do not depend on the cores."""
    return in_threads(function, blocks(rows))


def blocks(rows: int) -> list[slice]:
    """Cut `rows` into blocks. There is always one, and the last may reach past the end."""
    return [slice(start, start + _BLOCK) for start in range(0, max(rows, 1), _BLOCK)]
