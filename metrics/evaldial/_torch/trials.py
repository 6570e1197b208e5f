"""Scores sorted within their scenarios, and their moments."""

import torch

from evaldial._core.data.arrays import Floats, Ints
from evaldial._torch.tensors import floats_of, has_float64, memory_explained, sort_keys, to_device, to_host


@memory_explained()
def grouped(value: Floats, scenario: Ints, starts: Ints, device: str) -> tuple[Floats, Floats, Floats]:
    """Sort each scenario's scores. Returns them, each scenario's mean, and its sum of squared deviations."""
    keys, order = sort_keys(value, device).sort()
    groups, order = to_device(scenario, device)[order].sort(stable=True)
    ranked = floats_of(keys[order])
    summing_device = device if has_float64(device) else "cpu"
    scores, groups, bounds = (to_device(array, summing_device) for array in (ranked, groups, starts))
    lowest = scores[bounds[:-1]]  # Summed above it, so that the mean of equal scores is exactly theirs.
    means = lowest + torch.zeros_like(lowest).index_add_(0, groups, scores - lowest[groups]) / bounds.diff()
    return (
        ranked,
        to_host(means),
        to_host(torch.zeros_like(lowest).index_add_(0, groups, (scores - means[groups]) ** 2)),
    )
