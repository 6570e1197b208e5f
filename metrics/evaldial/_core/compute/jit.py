"""How the Hamming kernels are compiled."""

import os
import stat
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import ParamSpec, TypeVar, cast

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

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
