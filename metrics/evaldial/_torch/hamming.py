"""Histograms of Hamming distances, by matrix products that are exact in half precision.

With documents as 0 and 1, and queries as +1 for a clear bit and -1 for a set one, a distance is the product plus the
query's set bits. Every partial sum is a whole number no greater than the bits summed over. float16 holds those up to
2,048, in whatever order a GPU adds them, so longer codes take two products. bfloat16 would be wrong beyond 256,
so autocast is turned off. TF32 rounds only the factors, which are 0 and 1, and so is harmless.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from evaldial._core.data.arrays import Ints
from evaldial._core.data.codes import MOST_BITS, Codes, runs
from evaldial._core.data.relevance import Classes, LabelSets, Lists, Parsed
from evaldial._core.data.tensors import is_usual_tensor
from evaldial._torch.tensors import (
    Tensor,
    free_bytes,
    is_out_of_memory,
    memory_explained,
    to_device,
    to_host,
    without_autocast,
)

_EXACT_BITS, _FEWEST = 2048, 2**10
_PAIR_BYTES, _MOST_PAIRS, _CPU_PAIRS = 24, 2**27, 2**21
_MOST_QUERIES, _MOST_COPIES, _ROW_COUNTERS = 1024, 32, 8192


@memory_explained()
@without_autocast()
def plain_codes(values: Tensor, *, packed: bool) -> Codes | None:
    """Pack codes on the tensor's device. None if they are at all unusual, which leaves them to the host's checks."""
    if values.ndim != 2 or not values.numel() or values.shape[1] * (8 if packed else 1) > MOST_BITS:
        return None
    values = values.detach()
    if packed:
        rows = values.view(torch.uint8) ^ 128 if values.dtype == torch.int8 else values
        return Codes(rows, 8 * rows.shape[1]) if rows.dtype == torch.uint8 else None
    if values.dtype != torch.bool:
        low, high = torch.stack([values.min(), values.max()]).tolist()
        if low != low or (not values.is_floating_point() and (low < -1 or high > 1)):
            return None
    return Codes(_packed(values), values.shape[1])


@memory_explained()
def plain_labels(documents: Any, queries: Any, sizes: tuple[int, int]) -> Classes | LabelSets | None:
    """Take class ids or rows of 0 and 1 on their device. None if they are at all unusual, as in `plain_codes`."""
    sides = documents, queries
    if not all(is_usual_tensor(side) and side.shape[:1] == (size,) for side, size in zip(sides, sizes, strict=True)):
        return None
    if all(side.ndim == 1 and side.dtype in (torch.int32, torch.int64) for side in sides):
        return Classes(*sides)
    is_matrix = documents.ndim == 2 and documents.shape[1:] == queries.shape[1:] and documents.shape[1] > 1
    if is_matrix and all(((side == 0) | (side == 1)).all() for side in sides):
        return LabelSets(*map(_packed, sides))
    return None


@memory_explained()
@without_autocast()
def histograms(
    documents: Codes, queries: Codes, relevance: Parsed, counts: Ints, device: str, progress: Callable[[float], object]
) -> None:
    """Add one piece's pairs to `counts`, which is [all or relevant, query, distance].

    The host waits for the device once for each block of queries. If memory runs out, tiles are halved; and if the
    documents themselves do not fit, so are they.
    """
    if (held := _held(documents, relevance, device)) is None:
        for place, half in enumerate(runs(len(documents), (len(documents) + 1) // 2)):
            part = Codes(documents.packed[half], documents.bits)
            report = partial(lambda before, done: progress((before + done) / 2), place)
            histograms(part, queries, relevance.window(half), counts, device, report)
        return
    (codes, labels), tile_pairs, done = held, _pairs_that_fit(device), 0
    while done < len(queries):
        rows = slice(done, min(done + min(_MOST_QUERIES, max(tile_pairs >> 10, 1)), len(queries)))
        try:
            query_codes = to_device(queries.packed[rows], device)
            if isinstance(relevance, Lists):
                block_counts = _scan(codes, None, query_codes, None, documents.bits, tile_pairs)
                listed = to_device(relevance.of_queries(rows).pairs, device)
                _add_listed(block_counts[1], codes, query_codes, listed, tile_pairs)
            else:
                query_labels = to_device(relevance.queries[rows], device)
                block_counts = _scan(codes, labels, query_codes, query_labels, documents.bits, tile_pairs)
            counts[:, rows] += to_host(block_counts)
            progress((done := rows.stop) / len(queries))
        except RuntimeError as error:
            if not is_out_of_memory(error) or (tile_pairs := tile_pairs // 2) < _FEWEST:
                raise


def _held(documents: Codes, relevance: Parsed, device: str) -> tuple[Tensor, Tensor | None] | None:
    """The documents' codes and labels on the device, or None if they do not fit and are enough to halve."""
    try:
        labels = None if isinstance(relevance, Lists) else to_device(relevance.documents, device)
        return to_device(documents.packed, device), labels
    except RuntimeError as error:
        if not is_out_of_memory(error) or len(documents) < _FEWEST:
            raise
    return None


def product_type(device: Any) -> Any:
    return torch.float32 if device.type == "cpu" else torch.float16  # A CPU is slow in float16.


def _scan(
    codes: Tensor, labels: Tensor | None, queries: Tensor, query_labels: Tensor | None, bits: int, tile_pairs: int
) -> Tensor:
    """Count a block of queries' documents, as [all or relevant, query, distance].

    Each counter has copies, since most pairs of a query fall on a few distances.
    """
    dtype, width = product_type(codes.device), bits + 1
    ones = _unpacked(queries, dtype)
    signs, weights = 1 - 2 * ones, ones.sum(dim=1, keepdim=True, dtype=torch.float32).short()
    copies = min(max(_ROW_COUNTERS // (2 * width), 1), _MOST_COPIES)
    counters = torch.zeros((len(queries), copies * 2 * width), dtype=torch.int32, device=codes.device)
    label_bits = 8 * labels.shape[1] if labels is not None and labels.ndim == 2 else 0
    step = min(max(tile_pairs // (len(queries) + (signs.shape[1] + label_bits) // 4), 1), len(codes))
    offsets = (torch.arange(step, device=codes.device) % copies * (2 * width)).short()
    for start in range(0, len(codes), step):
        tile = _unpacked(codes[start : start + step], dtype)
        cells = weights + offsets[: len(tile)]
        for first in range(0, signs.shape[1], _EXACT_BITS):
            cells += (signs[:, first : first + _EXACT_BITS] @ tile[:, first : first + _EXACT_BITS].T).short()
        if labels is not None and query_labels is not None:
            tile_labels = labels[start : start + step]
            is_relevant = (
                _unpacked(query_labels, dtype) @ _unpacked(tile_labels, dtype).T > 0
                if label_bits
                else query_labels[:, None] == tile_labels
            )
            cells.add_(is_relevant, alpha=width)
        counters.scatter_add_(1, cells.long(), counters.new_ones(()).expand(cells.shape))
    others, relevant = counters.view(len(queries), copies, 2, width).sum(dim=1).unbind(1)
    return torch.stack([others + relevant, relevant])


def _add_listed(relevant: Tensor, codes: Tensor, queries: Tensor, listed: Tensor, tile_pairs: int) -> None:
    """Add the `listed` pairs to `relevant`, which is [query, distance]."""
    for part in listed.split(max(tile_pairs // codes.shape[1], 1)):
        query, document = part // len(codes), part % len(codes)
        distances = _unpacked(queries[query] ^ codes[document], torch.uint8).sum(dim=1)
        relevant.index_put_((query, distances), torch.ones_like(query), accumulate=True)


def _masks(device: Any) -> Tensor:
    return torch.ones(8, dtype=torch.uint8, device=device) << torch.arange(7, -1, -1, dtype=torch.uint8, device=device)


def _unpacked(packed: Tensor, dtype: Any) -> Tensor:
    return (packed[:, :, None] & _masks(packed.device) != 0).flatten(1).to(dtype)


def _packed(values: Tensor) -> Tensor:
    parts = []
    for part in values.split(max(2**26 // values.shape[1], 1)):
        bits = torch.nn.functional.pad((part > 0).to(torch.uint8), (0, -values.shape[1] % 8))
        parts.append((bits.reshape(len(part), -1, 8) * _masks(values.device)).sum(dim=2, dtype=torch.uint8))
    return torch.cat(parts)


def _pairs_that_fit(device: str) -> int:
    """How many pairs one tile may hold, using half of the device's free memory."""
    if device == "torch-cpu":
        return _CPU_PAIRS
    return min(max(free_bytes(device) // 2 // _PAIR_BYTES, 2**16), _MOST_PAIRS)
