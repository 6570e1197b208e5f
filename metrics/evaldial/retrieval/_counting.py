"""One piece's histograms on the CPU: by the kernel where that is worth loading, and else by plain numpy."""

import os
import threading
from collections.abc import Callable
from itertools import pairwise, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evaldial._core.compute.threads import cores, watched
from evaldial._core.data.arrays import Ints
from evaldial._core.data.codes import Codes, as_words, distances, runs
from evaldial._core.data.relevance import Classes, LabelSets, Lists, Parsed
from evaldial.retrieval import _loading

_PAIR_SECONDS, _WORD_SECONDS = 3e-9, 1e-9
"""About what numpy takes on one core to count a pair, and to compare 64 of its bits."""

_WORDS_AT_ONCE, _PAIRS_AT_ONCE = 2**19, 2**16
_JOB_QUERIES, _JOB_CELLS, _JOB_TILES = 2048, 2**20, 8


def histograms(
    documents: Codes, queries: Codes, relevance: Parsed, counts: Ints, progress: Callable[[float], object]
) -> None:
    """Add one piece's pairs to `counts`, which is [all or relevant, query, distance]."""
    plain_seconds = len(queries) * len(documents) * (_PAIR_SECONDS + _WORD_SECONDS * documents.n_words) / cores()
    count = _count_sliced if _loading.is_worth_it(plain_seconds) else _count_plainly
    count(documents, queries, relevance, counts, progress)
    if isinstance(relevance, Lists):
        _count_listed(documents, queries, relevance, counts[1])


def compile_kernel() -> None:
    """Search one code with the kernel, in a process of its own. That leaves the machine code on disk."""
    if hasattr(os, "nice"):
        os.nice(19)  # The search that asked for this is still running.
    code, classes = Codes(np.zeros((1, 8), np.uint8), 64), np.zeros(1, np.int64)
    _count_sliced(code, code, Classes(classes, classes), np.zeros((2, 1, 65), np.int64), lambda done: None)


def _count_plainly(
    documents: Codes, queries: Codes, relevance: Parsed, counts: Ints, progress: Callable[[float], object]
) -> None:
    """Count with numpy, on all cores, a block of pairs at a time. Listed relevant pairs are left to `_count_listed`."""
    width, counts_lock = counts.shape[2], threading.Lock()

    def count(job: tuple[slice, slice]) -> None:
        rows, columns = job
        words, query_words = documents.words(columns).view(np.uint64).T.copy(), queries.words(rows).view(np.uint64)
        job_counts = np.empty((len(query_words), 2, width), np.int64)  # The others, and the relevant.
        query_rows = np.arange(rows.start, rows.stop)[:, None]
        for block in runs(len(query_words), max(_PAIRS_AT_ONCE // max(words.shape[1], 2 * width), 2)):
            if isinstance(relevance, Lists):
                cells = np.zeros((block.stop - block.start, words.shape[1]), np.uint16)
            else:
                cells = relevance.holds(query_rows[block], columns) * np.uint16(width)
            for word, query_word in zip(words, query_words[block].T, strict=True):
                cells += np.bitwise_count(word ^ query_word[:, None])
            job_counts[block] = _counted_by_row(cells, 2 * width).reshape(-1, 2, width)
        with counts_lock:
            counts[0, rows] += job_counts.sum(axis=1)
            counts[1, rows] += job_counts[:, 1]

    tiles = runs(len(documents), min(_PAIRS_AT_ONCE, _WORDS_AT_ONCE // documents.n_words))
    watched(count, list(product(runs(len(queries), _JOB_CELLS // (4 * width) + 1), tiles)), progress)


def _counted_by_row(cells: NDArray[np.uint16], size: int) -> Ints:
    """How often each number under `size` stands in each row."""
    if len(cells) == 2 and size**2 < cells.shape[1]:  # Counted as two digits of one number, they take half as long.
        joint = np.bincount(cells[0] * np.uint16(size) + cells[1], minlength=size**2).reshape(size, size)
        return np.array([joint.sum(axis=1), joint.sum(axis=0)])
    starts = np.arange(0, size * len(cells), size, dtype=np.uint16)[:, None]
    return np.bincount((cells + starts).ravel(), minlength=size * len(cells)).reshape(-1, size)


def _count_listed(documents: Codes, queries: Codes, lists: Lists, relevant: Ints) -> None:
    """Add the listed pairs to `relevant`, which is [query, distance]."""
    for part in runs(len(lists.pairs), _WORDS_AT_ONCE // documents.n_words):
        query, document = np.divmod(lists.pairs[part], lists.n_documents)
        cells = query * relevant.shape[1] + distances(queries.words(query), documents.words(document))
        np.add.at(relevant.reshape(-1), cells, 1)


def _count_sliced(
    documents: Codes, queries: Codes, relevance: Parsed, counts: Ints, progress: Callable[[float], object]
) -> None:
    """Count with the bit-sliced kernel, on all cores. A job is a block of queries and a run of tiles."""
    from evaldial.retrieval._kernel import TILE, Side, arrange, scan, weigh

    def side(codes: Codes, rows: slice, side_labels: NDArray[Any] | None) -> Side:
        unused = np.empty((rows.stop - rows.start, 0), np.int64)
        labels = as_words(side_labels[rows]) if side_labels is not None and isinstance(relevance, LabelSets) else unused
        classes = side_labels[rows] if side_labels is not None and isinstance(relevance, Classes) else unused.ravel()
        return Side(*map(_as_compiled, (codes.words(rows), labels, classes)))

    document_labels, query_labels = (None, None) if isinstance(relevance, Lists) else relevance
    scanned = side(documents, slice(0, len(documents)), document_labels)
    order, classes, starts = arrange(weigh(scanned.codes), scanned.classes)
    scanned = scanned._replace(classes=_as_compiled(classes))
    weights = enumerate(pairwise(starts.tolist()))
    tiles = np.array(
        [(at, min(at + TILE, end), weight) for weight, (low, end) in weights for at in range(low, end, TILE)]
    )
    counts_lock = threading.Lock()

    def count(job: tuple[slice, slice]) -> None:
        rows, job_tiles = job
        job_counts = np.zeros(counts[:, rows].shape, np.int32)
        scan(scanned, order, tiles[job_tiles], side(queries, rows, query_labels), job_counts)
        with counts_lock:
            counts[:, rows] += job_counts

    blocks = runs(len(queries), min(_JOB_QUERIES, _JOB_CELLS // counts.shape[2]))
    watched(
        count,
        list(product(blocks, runs(len(tiles), min(_JOB_TILES, len(tiles) * len(blocks) // (4 * cores()))))),
        progress,
    )


def _as_compiled(array: NDArray[Any]) -> Ints:
    """`array` as read-only, contiguous int64, since numba would compile the kernel again for any other type."""
    view = np.require(array, np.int64, ["C", "A", "E"]).view()
    view.flags.writeable = False
    return view
