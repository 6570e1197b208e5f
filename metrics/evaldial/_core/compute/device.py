"""Where a reduction runs."""

import importlib.util
import platform
import re
import shutil
import sys
import warnings
from pathlib import Path

from evaldial._core.compute.extras import import_extra
from evaldial._core.compute.threads import cores
from evaldial._core.data.arrays import ArrayLike
from evaldial._core.data.tensors import is_tensor
from evaldial.errors import UnavailableError

ROW_SECONDS, WORD_PAIR_SECONDS, PRODUCT_SECONDS = 3e-8, 3e-10, 3e-11
"""About what one core takes to tally a row, to compare 64 bits of a query with a document's, and one float."""

_IMPORT_SECONDS, _START_SECONDS = 5.0, 0.25  # About what a GPU costs first: with torch still to import, and without.
_faults: dict[str, str | None] = {}


def resolve_device(device: object, data: ArrayLike = None, core_seconds: float = 0) -> str:
    """Check a `device=` argument, and name the device that will do the work.

    Args:
        device: "cpu" needs no torch. "cuda", "cuda:N" and "mps" are torch's, and "torch-cpu" runs that code on the CPU.
            "auto" takes the GPU that `data` is on, or any GPU if the work would outlast starting it, or else "cpu".
            It first checks a GPU against the CPU on a small case, and takes the CPU with a warning if they differ.
        data: the array to be reduced. Only "auto" looks at it.
        core_seconds: about how long the work would take on one core. Only "auto" looks at it.

    Returns:
        "cpu", "cuda:N", "mps" or "torch-cpu".

    Raises:
        UnavailableError: if the device is unknown or not there, or needs torch and that is not installed.

    Example:
        >>> from evaldial.hardware import resolve_device
        >>> resolve_device("auto", [0.9, 0.8])
        'cpu'
    """
    if (name := str(device)) == "auto":
        return _chosen(data, core_seconds / cores())
    if name == "cpu":
        return name
    if not re.fullmatch(r"cuda(:\d{1,3})?|mps(:0)?|torch-cpu", name):
        raise UnavailableError(f"There is no device '{name}'. Use auto, cpu, cuda, cuda:N, mps or torch-cpu.")
    torch = import_extra("torch", extra="torch", purpose=f"The device '{name}'")
    if name.startswith("mps") and not torch.backends.mps.is_available():
        raise UnavailableError("The device 'mps' needs a Mac with Apple silicon. Use the device auto or cpu.")
    if not name.startswith("cuda"):
        return name.removesuffix(":0")
    if not torch.cuda.is_available():
        remedy = (
            "finds no GPU. Check `nvidia-smi`"
            if torch.backends.cuda.is_built()
            else "is built without CUDA. Install one with it"
        )
        raise UnavailableError(
            f"The device '{name}' is not there: torch {torch.__version__} {remedy}, or use the device cpu."
        )
    number, count = int(name[5:] or torch.cuda.current_device()), torch.cuda.device_count()
    if number >= count:
        raise UnavailableError(f"The device '{name}' is not there. Use cuda:0 to cuda:{count - 1}.")
    return f"cuda:{number}"


def likely_devices() -> list[str]:
    """List the devices that this machine seems to have, as far as can be told without importing torch.

    Returns:
        Names for `device=`, with "cpu" first. It is the only one if torch is not installed.

    Example:
        >>> from evaldial.hardware import likely_devices
        >>> likely_devices()[0]
        'cpu'
    """
    if importlib.util.find_spec("torch") is None:
        return ["cpu"]
    cards = len(list(Path("/dev").glob("nvidia[0-9]*"))) or int(shutil.which("nvidia-smi") is not None)
    is_apple = (sys.platform, platform.machine()) == ("darwin", "arm64")
    return ["cpu", *(f"cuda:{number}" for number in range(cards)), *["mps"] * is_apple, "torch-cpu"]


def device_faults() -> list[str]:
    """Say which GPUs "auto" has passed over in this process, because they failed its check against the CPU.

    Returns:
        A sentence for each. The same was also given as a `RuntimeWarning`.

    Example:
        >>> from evaldial.hardware import device_faults
        >>> device_faults()
        []
    """
    return [fault for fault in _faults.values() if fault]


def is_on_gpu(values: object) -> bool:
    return is_tensor(values) and values.device.type in ("cuda", "mps")  # type: ignore[attr-defined]


def _chosen(data: ArrayLike, seconds: float) -> str:
    """The device that "auto" stands for, where the work would take `seconds` on all of the CPU's cores."""
    if is_on_gpu(data):
        return _if_trusted(str(data.device).replace("mps:0", "mps"))
    if seconds < (_START_SECONDS if "torch" in sys.modules else _IMPORT_SECONDS):
        return "cpu"
    gpus = [name.partition(":")[0] for name in likely_devices() if "cpu" not in name]
    try:
        return _if_trusted(resolve_device(gpus[0])) if gpus else "cpu"
    except UnavailableError:
        return "cpu"


def _if_trusted(gpu: str) -> str:
    if gpu not in _faults:
        from evaldial._torch.trial_run import fault_of

        fault = fault_of(gpu)
        _faults[gpu] = sentence = fault and f"The CPU is used in place of the device '{gpu}', because {fault}."
        if sentence:
            warnings.warn(sentence, RuntimeWarning, stacklevel=1)
    return "cpu" if _faults[gpu] else gpu
