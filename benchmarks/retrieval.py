"""From packed codes to mAP at 1,000 queries x 1,000,000 documents, beside faiss and release 0.1.0; and its memory."""

import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import faiss
import numpy as np

import evaldial
from benchmarks.released import released
from benchmarks.timing import chosen_device, describe_machine, race
from evaldial._core.compute.threads import cores, in_threads
from evaldial._core.data.arrays import Ints
from evaldial._core.data.codes import Bytes
from evaldial.retrieval import HammingRetrieval, Histograms

DOCUMENTS, QUERIES, CLASSES = 1_000_000, 1000, 100
TARGETS = {64: 2.5, 256: 1.5, 1024: 1.3}

_CHUNKS = {64: 250_000, 256: 250_000, 1024: 60_000}  # The fastest for faiss, of 20,000 to 250,000 documents.
DEVICE = chosen_device()

_TIMED_SEARCH = """import statistics, sys, timeit
import numpy, evaldial
documents, queries, *labels = numpy.load(sys.argv[1]).values()
options = {"document_labels": labels[0], "query_labels": labels[1], "packed": True, "device": "cpu"}
times = timeit.repeat(lambda: evaldial.hamming_retrieval(documents, queries, **options).map, number=1, repeat=7)
print(statistics.median(times[2:]))
"""


def clustered(bits: int, labels: Ints, rng: np.random.Generator) -> Bytes:
    """Each code is its class's centre, with a quarter of its bits flipped."""
    centres = np.random.default_rng(bits).integers(0, 256, (CLASSES, bits // 8), np.uint8)
    codes = centres[labels]
    for part in np.array_split(codes, 100):
        part ^= rng.integers(0, 256, part.shape, np.uint8) & rng.integers(0, 256, part.shape, np.uint8)
    return codes


def with_faiss(documents: Bytes, queries: Bytes, document_labels: Ints, query_labels: Ints) -> float:
    """`hammings` and `ivec_hist`, a query at a time over chunks. A class is a run of the sorted documents."""
    order, (size, width) = np.argsort(document_labels.astype(np.int16), kind="stable"), documents.shape
    documents, starts = documents.take(order, axis=0), np.searchsorted(document_labels[order], np.arange(CLASSES + 1))
    counts = np.zeros((2, len(queries), 8 * width + 1), np.int64)
    chunk, pointer = _CHUNKS[8 * width], faiss.swig_ptr

    def count(own: Ints) -> None:
        distances, found = np.empty(chunk, np.int32), np.empty(8 * width + 1, np.int32)
        for first in range(0, size, chunk):
            part = documents[first : first + chunk]
            for query in own:
                faiss.hammings(pointer(queries[query]), pointer(part), 1, len(part), width, pointer(distances))
                low, high = np.clip(starts[query_labels[query] :][:2] - first, 0, len(part))
                for total, run in zip(counts, (distances[: len(part)], distances[low:high]), strict=True):
                    if len(run):
                        faiss.ivec_hist(len(run), pointer(run), len(found), pointer(found))
                        total[query] += found

    in_threads(count, np.array_split(np.arange(len(queries)), cores()))
    return HammingRetrieval(Histograms(*counts)).map


def job(bits: int) -> tuple[Bytes, Bytes, Ints, Ints]:
    rng = np.random.default_rng(0)
    labels = rng.integers(0, CLASSES, DOCUMENTS), rng.integers(0, CLASSES, QUERIES)
    return clustered(bits, labels[0], rng), clustered(bits, labels[1], rng), *labels


def compare(bits: int) -> None:
    documents, queries, *labels = job(bits)
    rng = np.random.default_rng(1)
    relevances: dict[str, dict[str, Any]] = {
        "class labels": {"document_labels": labels[0], "query_labels": labels[1]},
        "10 listed documents a query": {"relevances": rng.integers(0, DOCUMENTS, (QUERIES, 10))},
        "multi-hot, 3 of 80 labels": {
            "document_labels": rng.random((DOCUMENTS, 80), np.float32) < 3 / 80,
            "query_labels": rng.random((QUERIES, 80)) < 3 / 80,
        },
    }

    def ours(kind: str) -> float:
        return evaldial.hamming_retrieval(documents, queries, **relevances[kind], packed=True, device=DEVICE).map

    assert ours("class labels") == with_faiss(documents, queries, *labels)
    for kind in relevances:
        race(
            f"{bits} bits, {kind}",
            lambda kind=kind: ours(kind),  # type: ignore[misc]
            lambda: with_faiss(documents, queries, *labels),
            target=TARGETS[bits] if kind == "class labels" else None,
            rounds=5 if kind == "class labels" else 3,
        )


def against_release(bits: int, environment: dict[str, str]) -> None:
    """The same job in this code and in release 0.1.0, each in a process of its own with its kernel loaded."""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder, "job.npz"), *job(bits))
        command = [sys.executable, "-c", _TIMED_SEARCH, str(path)]
        rounds = [[float(subprocess.check_output(command, env=own)) for own in (None, environment)] for _ in range(3)]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    print(f"{bits} bits, class labels: {ours:.3f} s against {theirs:.3f} s for release 0.1.0, {theirs / ours:.2f}x")


def memory(bits: int) -> None:
    """The growth of a fresh process's peak, loading numba included."""
    documents, queries, *labels = job(bits)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    found = evaldial.hamming_retrieval(
        documents, queries, document_labels=labels[0], query_labels=labels[1], packed=True
    )
    assert found.map > 0
    grown = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024 + documents.nbytes
    allowed = 2 * (documents.nbytes + sum(counts.nbytes for counts in found.histograms)) + 200e6
    print(f"{bits} bits: {grown / 1e6:.0f} MB with the codes, of {allowed / 1e6:.0f} MB allowed")


def main() -> None:
    describe_machine()
    faiss.omp_set_num_threads(1)
    for bits in TARGETS:  # First, since a child starts from its parent's peak.
        script = f"from benchmarks.retrieval import memory; memory({bits})"
        subprocess.run([sys.executable, "-c", script], check=True)
    for bits in TARGETS:
        compare(bits)
    with released() as environment:
        for bits in TARGETS:
            against_release(bits, environment)


if __name__ == "__main__":
    main()
