"""When the Hamming kernel is worth loading. It is several times as fast as numpy, but must first be compiled, once."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

_KERNEL = f"{__package__}._kernel"
_COMPILE = "from evaldial.retrieval._counting import compile_kernel; compile_kernel()"
_TRIVIAL_SECONDS, _LOADING_SECONDS, _COMPILING_SECONDS = 0.02, 1.0, 13.0
_LOOP_SECONDS = 3.0
"""A program that has searched for this long is taken to go on, and so to gain from waiting for the compiler."""

_spent_seconds = 0.0
_compiles_aside = False


def compile_aside() -> None:
    """From now on, let another process compile the Hamming kernel while numpy does the search.

    That suits a program that ends after a search or two, as the `evaldial` command does. The other process ends by
    itself after about 15 seconds, and is needed only once after an install. A search that would take numpy longer
    than that still waits for the compiler.

    Example:
        >>> from evaldial.hardware import compile_aside
        >>> compile_aside()  # doctest: +SKIP
    """
    global _compiles_aside
    _compiles_aside = True


def is_worth_it(plain_seconds: float) -> bool:
    """Whether to use the kernel for a job that would take numpy so long. Earlier jobs of this process count too."""
    global _spent_seconds
    if plain_seconds < _TRIVIAL_SECONDS:
        return False
    _spent_seconds += plain_seconds
    if _spent_seconds < _LOADING_SECONDS and _KERNEL not in sys.modules:
        return False
    from evaldial.retrieval import _kernel

    scan: Any = _kernel.scan
    folder, written = Path(scan.stats.cache_path or "."), Path(_kernel.__file__).stat().st_mtime
    is_compiled = scan.signatures or any(code.stat().st_mtime >= written for code in folder.glob("_kernel.scan-*.nbc"))
    if is_compiled or _spent_seconds > (_COMPILING_SECONDS if _compiles_aside else _LOOP_SECONDS):
        return True
    if _compiles_aside and scan.stats.cache_path:
        _start_compiling(folder / "compiling")
    return False


def _start_compiling(mark: Path) -> None:
    """Start a process that searches with the kernel, unless the `mark` says that one has lately been started."""
    if mark.exists() and time.time() - mark.stat().st_mtime < 10 * _COMPILING_SECONDS:
        return
    with suppress(OSError):  # Then a longer search compiles it.
        mark.touch()
        quiet = subprocess.DEVNULL
        subprocess.Popen([sys.executable, "-P", "-c", _COMPILE], stdin=quiet, stdout=quiet, stderr=quiet)
