"""The products of float queries and a tile of documents, of which only the few that reach a bar leave the device."""

from collections.abc import Callable
from typing import Any

import torch

from evaldial._core.data.arrays import Floats, Ints
from evaldial._torch.tensors import has_float64, memory_explained, place, to_device, to_host, without_autocast
from evaldial.errors import UnavailableError


@memory_explained()
def sieve_of(queries: Floats, device: str) -> Callable[[Floats, Floats], tuple[Ints, Floats]]:
    dtype = _exact_type(device)
    held = to_device(queries, device).to(dtype)

    @memory_explained()
    @without_autocast()
    def sieve(tile: Floats, bars: Floats) -> tuple[Ints, Floats]:
        products = (held @ to_device(tile, device).to(dtype).T).float()
        places = (products >= to_device(bars, device)[:, None]).flatten().nonzero().flatten()
        return to_host(places), to_host(products.flatten()[places])

    return sieve


@without_autocast()
def _exact_type(device: str) -> Any:
    """float32, unless the caller has let torch multiply it with fewer digits, as TF32 does."""
    identity = torch.eye(256, dtype=torch.float32, device=place(device))
    fine = torch.full_like(identity, 1 + 2**-20)
    if torch.equal(fine @ identity, fine):
        return torch.float32
    if not has_float64(device):
        raise UnavailableError(f"The device '{device}' multiplies floats with too few digits. Use the device cpu.")
    return torch.float64
