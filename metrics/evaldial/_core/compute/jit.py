"""How work is spread over cores, and how the Hamming kernels are compiled."""

import os
import stat
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from typing import ParamSpec, TypeVar, cast

_Arguments = ParamSpec("_Arguments")
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_BLOCK = 2**17  # The arrays that numpy makes of a block stay in a core's cache.
_CONFIGURING = threading.Lock()


def compiled(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Compile `function` on first use, and keep the machine code on disk.

    It releases the GIL, to be run by `in_threads`. Numba's own `parallel=True` can abort the process
    when two threads enter it at once, as two users of one server would.
    """
    import numba

    dispatcher = numba.njit(function, nogil=True, error_model="numpy")
    with _CONFIGURING:
        try:
            dispatcher.enable_caching()
        except RuntimeError:  # Neither the package's folder nor the user's cache can be written to.
            usual_folder = numba.config.CACHE_DIR
            with suppress(RuntimeError, OSError):
                numba.config.CACHE_DIR = str(_private_folder())
                dispatcher.enable_caching()
            numba.config.CACHE_DIR = usual_folder
    return cast(Callable[_Arguments, _Result], dispatcher)


def _private_folder() -> Path:
    """A temporary folder that no other user can write to, since what is cached there gets run."""
    user = os.getuid() if hasattr(os, "getuid") else None  # Windows has a temporary folder for each user.
    folder = Path(tempfile.gettempdir(), f"evaldial-kernels-{user}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if user is not None and (status.st_uid != user or status.st_mode != stat.S_IFDIR | 0o700):
        raise PermissionError(folder)
    return folder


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
