"""The tally and the bins of predictions."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from evaldial._core.data.arrays import ArrayLike, Floats, Ints
from evaldial._core.data.tensors import is_usual_tensor
from evaldial._torch.tensors import (
    Tensor,
    floats_of,
    is_out_of_memory,
    memory_explained,
    sort_keys,
    to_device,
    to_host,
    without_autocast,
)

_FEWEST_ROWS = 1024


@memory_explained()
@without_autocast()
def plain_rows(
    confidence: Tensor, correct: ArrayLike, abstained: ArrayLike, *, probabilities: bool
) -> tuple[Tensor, Tensor, int] | None:
    """Check the rows on their device, and return the answered ones with the number of abstentions.

    None if they are at all unusual. The checks on the host then read them, or name the fault.
    """
    scores = _vector(confidence.detach(), confidence)
    right, skipped = _vector(correct, confidence), None if abstained is None else _vector(abstained, confidence)
    if scores is None or right is None or not scores.is_floating_point() or (skipped is None) != (abstained is None):
        return None
    if skipped is not None:
        if not _is_binary(skipped):
            return None
        scores, right = scores[skipped == 0], right[skipped == 0]
    if not len(scores) or not _is_binary(right):
        return None
    low, high = torch.stack([scores.min(), scores.max()]).tolist()
    if not (np.isfinite(low) and np.isfinite(high)) or (probabilities and (low < 0 or high > 1)):
        return None
    return scores if scores.dtype == torch.float64 else scores.float(), right != 0, len(confidence) - len(scores)


@memory_explained()
def counts(confidence: Tensor | Floats, correct: Any, device: str) -> list[tuple[Floats, Ints, Ints]]:
    """The distinct confidences, ascending, with their rows and errors. In several parts, if memory ran out."""
    try:
        return [_counts(confidence, correct, device)]
    except RuntimeError as error:
        if not is_out_of_memory(error) or len(correct) < _FEWEST_ROWS:
            raise
    halves = slice(len(correct) // 2), slice(len(correct) // 2, None)
    return [part for half in halves for part in counts(confidence[half], correct[half], device)]


@memory_explained()
def distinct(confidence: Floats, device: str) -> tuple[Floats, Ints]:
    """The distinct confidences, ascending, and each row's index among them."""
    keys, groups = torch.unique(sort_keys(confidence, device), return_inverse=True)
    return floats_of(keys), to_host(groups)


@memory_explained()
def bins(confidence: Tensor | Floats, correct: Any, lows: Floats, device: str) -> list[NDArray[Any]]:
    """Count each bin's rows and right rows, and sum its c and its c(1 - c)."""
    edges, sums = to_device(lows, device), to_device(np.zeros((4, len(lows))), device)
    for start in range(0, len(correct), step := 2**22):
        values, right = (to_device(column[start : start + step], device) for column in (confidence, correct))
        places, wide = torch.bucketize(values.contiguous(), edges, right=True) - 1, values.double()
        for row, weights in enumerate((torch.ones_like(wide), right.double(), wide, wide * (1 - wide))):
            sums[row].index_add_(0, places, weights)  # Deterministic mode refuses a weighted bincount on a GPU.
    count, n_right, total, variance = to_host(sums)
    return [count.astype(np.int64), n_right.astype(np.int64), total, variance]


def _counts(confidence: Tensor | Floats, correct: Any, device: str) -> tuple[Floats, Ints, Ints]:
    keys, order = sort_keys(confidence, device).sort()
    distinct, rows = torch.unique_consecutive(keys, return_counts=True)
    errors_so_far = (~to_device(correct, device))[order].cumsum(0)[rows.cumsum(0) - 1]
    return floats_of(distinct), to_host(rows), np.diff(to_host(errors_so_far), prepend=0)


def _vector(values: ArrayLike, like: Tensor) -> Tensor | None:
    """`values` as a flat tensor on the device of `like`, or None unless it plainly has one value per row of that."""
    if isinstance(values, np.ndarray) and values.dtype in (bool, np.int32, np.int64, np.float32):
        values = to_device(values, str(like.device))
    if not is_usual_tensor(values) or values.shape not in (like.shape[:1], (*like.shape[:1], 1)) or not values.ndim:
        return None
    return values.reshape(-1).to(like.device)


def _is_binary(values: Tensor) -> bool:
    return values.dtype == torch.bool or bool(((values == 0) | (values == 1)).all())
