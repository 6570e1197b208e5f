"""Moving data to a device, and what to do when its memory runs out."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray

from evaldial._core.data.arrays import ArrayLike
from evaldial.errors import UnavailableError

Tensor: TypeAlias = Any


@contextmanager
def without_autocast() -> Iterator[None]:
    """Keep the types that the code names, even inside a caller's training loop. It also serves as a decorator."""
    with ExitStack() as stack:
        for kind in ("cpu", "cuda", "mps"):
            if torch.is_autocast_enabled(kind):
                stack.enter_context(torch.autocast(kind, enabled=False))
        yield


def place(device: str) -> Any:
    """The `torch.device` for one of evaldial's device names."""
    return torch.device(device.removeprefix("torch-"))


def to_device(values: ArrayLike, device: str) -> Tensor:
    if torch.is_tensor(values):
        return values.detach().to(place(device))
    return torch.from_numpy(np.require(values, requirements=["C", "A", "W"])).to(place(device))


def to_host(tensor: Tensor) -> NDArray[Any]:
    return np.asarray(tensor.cpu().numpy())


def has_float64(device: str) -> bool:
    return device != "mps"


def sort_keys(values: Tensor, device: str) -> Tensor:
    """Integers that sort as these floats do, so that a device without float64 can sort those too."""
    if torch.is_tensor(values):
        bits = values.contiguous().view(torch.int32 if values.dtype == torch.float32 else torch.int64)
    else:
        bits = np.ascontiguousarray(values).view(f"i{values.itemsize}")
    keys = to_device(bits, device)
    # Sign and size become one integer, in which -0 is 0. Float arithmetic would also flush tiny values on some GPUs.
    return torch.where(keys < 0, -(keys & torch.iinfo(keys.dtype).max), keys)


def floats_of(keys: Tensor) -> NDArray[Any]:
    """The floats that `sort_keys` made these keys of, on the host."""
    signed = to_host(keys)
    return np.asarray(np.copysign(np.abs(signed).view(f"f{signed.itemsize}"), signed, dtype=f"f{signed.itemsize}"))


def is_out_of_memory(error: RuntimeError) -> bool:
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)  # mps has only the text.


@contextmanager
def memory_explained() -> Iterator[None]:
    """Say what to do where memory runs out and the work cannot be cut smaller. It also serves as a decorator."""
    try:
        yield
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        raise UnavailableError("The device has no free memory for this. Free some, or use the device cpu.") from error


def free_bytes(device: str) -> int:
    """What can still be had on a GPU. Its driver counts torch's cache of freed blocks as used, and this does not."""
    if device == "mps":
        return int(torch.mps.recommended_max_memory() - torch.mps.current_allocated_memory())
    gpu = place(device)
    return int(torch.cuda.mem_get_info(gpu)[0] + torch.cuda.memory_reserved(gpu) - torch.cuda.memory_allocated(gpu))
