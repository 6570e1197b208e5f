"""Resampled counts of a curve's buckets, as [draw, bucket, wrong or right]. The last bucket is of rows not answered."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from evaldial._core.compute.threads import in_threads
from evaldial._core.data.arrays import Floats, Ints
from evaldial._core.data.sampling import Sampling
from evaldial._core.statistics.inference import Interval
from evaldial._core.statistics.tally import Tally
from evaldial.selective._buckets import Buckets

DRAWS = 1000

_UNSEEN_PLACES = 50
_ROWS_AT_ONCE = 2**16
_FEWEST_CELLS, _ROWS_A_CELL = 1000, 12
"""Where there are many cells, with few rows each, it is quicker to draw the rows than each cell's count."""


def resampled(tally: Tally, seed: int) -> Floats | Ints:
    """Resample one model, with one more right row and one more wrong row, anywhere."""
    buckets = Buckets.of(tally)
    if sample := tally.sample:
        cells = buckets.cells(tally.confidence[sample.groups], sample.correct, sample.groups < 0)
        return _of_clusters(sample.sampling, [cells], [len(buckets.counts)], {(0,): 1, (1,): 1}, seed)[0]
    shares = buckets.counts + buckets.counts.sum(axis=1, keepdims=True) / tally.n
    return np.random.default_rng(seed).multinomial(tally.n, shares.ravel() / shares.sum(), DRAWS).reshape(DRAWS, -1, 2)


def paired(
    cells: list[Ints], buckets: tuple[int, int], sampling: Sampling | None, seed: int
) -> Sequence[Floats | Ints]:
    """Resample two models on the same rows, given each row's `cells` among each model's number of `buckets`.

    Half a row is added where only the first is right, and half where only the second is (Agresti and Min 2005).
    Without that, a few rows on which one model happens never to lose would look like proof.
    """
    if sampling:
        return _of_clusters(sampling, cells, buckets, {(0, 1): 0.5, (1, 0): 0.5}, seed)
    return _of_paired_rows(cells, buckets, seed)


def percentiles(draws: Floats, level: float, widening: float) -> Interval:
    """The interval that holds the central `level` of the draws that are not NaN, made `widening` times as wide.

    The draws are differences of two shares, so it ends at -1 and 1.
    """
    ends = np.nanquantile(draws, [(1 - level) / 2, (1 + level) / 2])
    return Interval(*(ends + (ends - ends.mean()) * (widening - 1)).clip(-1, 1).tolist())


def _of_paired_rows(cells: list[Ints], buckets: tuple[int, int], seed: int) -> list[Ints]:
    from scipy.sparse import csr_array

    shape = 2 * buckets[0], 2 * buckets[1]
    joint = np.bincount(cells[0].astype(np.int64) * shape[1] + cells[1], minlength=math.prod(shape)).reshape(shape)
    table = joint.reshape(buckets[0], 2, buckets[1], 2).astype(np.float64)
    answered = table.sum(axis=(1, 3))[:-1, :-1]
    for right in (0, 1):
        table[:-1, right, :-1, 1 - right] += answered / max(2 * answered.sum(), 1)
    occupied, rng = np.flatnonzero(table), np.random.default_rng(seed)
    if len(occupied) >= _FEWEST_CELLS and joint.sum() <= _ROWS_A_CELL * len(occupied):
        return _row_by_row(joint, table.reshape(shape) - joint, rng)
    draws = rng.multinomial(joint.sum(), table.ravel()[occupied] / table.sum(), DRAWS)
    ones, positions = np.ones(len(occupied), np.int64), np.arange(len(occupied))
    summing_matrices = [
        csr_array((ones, (positions, model_cells)), (len(occupied), size))
        for model_cells, size in zip(np.unravel_index(occupied, shape), shape, strict=True)
    ]
    return [np.asarray(draws @ matrix).reshape(DRAWS, -1, 2) for matrix in summing_matrices]


def _row_by_row(joint: Ints, added: Floats, rng: np.random.Generator) -> list[Ints]:
    """Draw from the rows that `joint` counts and from one more, which is spread over the cells as `added` is."""
    size, at_once = int(joint.sum()), max(_ROWS_AT_ONCE // int(joint.sum()), 1)
    cells = np.unravel_index(np.repeat(np.arange(joint.size), joint.ravel()), joint.shape)
    shares = added.ravel().clip(0).cumsum()

    def batch(job: tuple[int, np.random.Generator]) -> list[Ints]:
        rows = job[1].integers(size + 1, size=(min(at_once, DRAWS - job[0]), size))
        extra = np.flatnonzero(rows == size)
        extra_cells = np.unravel_index(
            shares.searchsorted(job[1].random(len(extra)) * shares[-1], "right"), joint.shape
        )
        counts = []
        for own, own_extra, width in zip(cells, extra_cells, joint.shape, strict=True):
            drawn = own.take(rows, mode="clip")
            drawn.ravel()[extra] = own_extra
            drawn += width * np.arange(len(drawn))[:, None]
            counts.append(np.bincount(drawn.ravel(), minlength=width * len(drawn)))
        return counts

    starts = range(0, DRAWS, at_once)
    batches = in_threads(batch, list(zip(starts, rng.spawn(len(starts)), strict=True)))
    return [np.concatenate(counts).reshape(DRAWS, -1, 2) for counts in zip(*batches, strict=True)]


def _of_clusters(
    sampling: Sampling, cells: list[Ints], buckets: Sequence[int], unseen: Mapping[tuple[int, ...], float], seed: int
) -> list[Floats]:
    """Resample whole clusters. `unseen` says how many to add, by whether each model is right on them."""
    rng, (pools, n_pools) = np.random.default_rng(seed), sampling.pools(cells, seed)
    times_drawn = rng.multinomial(n_pools, np.full(n_pools, 1 / n_pools), DRAWS)
    order = np.lexsort(cells)
    order = order[np.all([own[order] // 2 < size - 1 for own, size in zip(cells, buckets, strict=True)], axis=0)]
    places = order[np.linspace(0, len(order) - 1, min(_UNSEEN_PLACES, len(order))).astype(np.int64)]
    usual_mass = sampling.masses.sum() / sampling.n_effective()
    added = {
        marks: usual_mass * rng.poisson(rate / max(len(places), 1), (DRAWS, len(places)))
        for marks, rate in unseen.items()
    }
    draws = []
    for model, (own, size) in enumerate(zip(cells, buckets, strict=True)):
        by_pool = np.bincount(pools * 2 * size + own, sampling.masses, n_pools * 2 * size).reshape(n_pools, -1)
        counts = times_drawn.astype(float) @ by_pool
        for marks, masses in added.items():
            counts += masses @ np.eye(2 * size)[own[places] // 2 * 2 + marks[model]]
        draws.append(counts.reshape(DRAWS, -1, 2))
    return draws
