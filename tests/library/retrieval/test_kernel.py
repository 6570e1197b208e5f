"""The histograms, against a plain reference."""

import os
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest

from evaldial import hamming_retrieval
from evaldial._core.compute import jit
from evaldial.retrieval import _counting, _histograms, _loading


@pytest.fixture(params=["plain", "kernel"])
def counter(request, monkeypatch):
    monkeypatch.setattr(_loading, "is_worth_it", lambda seconds: request.param != "plain")


def reference(documents, queries, relevant):
    one, other = queries.astype(np.float32), documents.astype(np.float32)
    distances = (one @ (1 - other.T) + (1 - one) @ other.T).astype(int)
    masks = np.ones_like(relevant), relevant
    width = documents.shape[1] + 1
    return [
        [np.bincount(row[own], minlength=width) for row, own in zip(distances, mask, strict=True)] for mask in masks
    ]


def codes(rng, size, bits):
    """Half have one weight, to fill tiles. The rest have any, and some are all zeros or all ones."""
    found = rng.random((size, bits)) < rng.choice([0, 0.1, 0.5, 0.5, 0.9, 1], (size, 1))
    found[::2] = rng.permuted(np.tile(np.arange(bits) < bits / 2, (len(found[::2]), 1)), axis=1)
    return found


def check(bits, n_documents, n_queries, kind, convert=np.asarray, **options):
    rng = np.random.default_rng(bits)
    documents, queries = codes(rng, n_documents, bits), codes(rng, n_queries, bits)
    queries[0], queries[-1] = documents[0], ~documents[0]
    if kind == "classes":
        labels = rng.integers(0, 7, n_documents), rng.integers(0, 8, n_queries)
        relevant = labels[1][:, None] == labels[0]
    else:
        labels = rng.random((n_documents, 70)) < 0.05, rng.random((n_queries, 70)) < 0.03
        relevant = labels[1] @ labels[0].T
    given = {"relevances": relevant} if kind == "lists" else {"document_labels": labels[0], "query_labels": labels[1]}
    found = hamming_retrieval(
        convert(documents), convert(queries), **{k: convert(v) for k, v in given.items()}, **options
    ).histograms
    np.testing.assert_array_equal(found, reference(documents, queries, relevant))


@pytest.mark.usefixtures("counter")
@pytest.mark.parametrize("kind", ["classes", "label sets", "lists"])
@pytest.mark.parametrize(
    ("bits", "n_documents", "n_queries"),
    [
        *((1, 20_001, 3), (7, 513, 17), (31, 1025, 1), (63, 15_361, 33), (64, 15_360, 16), (64, 70_001, 5), (65, 2, 2)),
        *((127, 3000, 15), (128, 511, 5), (200, 1500, 40), (1024, 1100, 9), (4095, 700, 3), (4096, 1700, 18)),
    ],
)
@pytest.mark.slow
def test_counts_are_exact_at_awkward_sizes(bits, n_documents, n_queries, kind):
    check(bits, n_documents, n_queries, kind)


def test_shards_and_blocks_of_queries_add_up(monkeypatch):
    monkeypatch.setattr(_loading, "is_worth_it", lambda seconds: True)
    monkeypatch.setattr(_counting, "_JOB_QUERIES", 7)
    monkeypatch.setattr(_histograms, "_PIECE_DOCUMENTS", 1500)
    for kind in ("classes", "label sets", "lists"):
        check(48, 4000, 30, kind)


@pytest.mark.slow
def test_the_kernel_is_exact_on_a_cpu_without_vector_extensions(tmp_path):
    script = (
        "from tests.library.retrieval.test_kernel import _loading, check; _loading.is_worth_it = lambda _: True;"
        "check(64, 16000, 20, 'classes'); check(300, 3000, 20, 'label sets')"
    )
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    assert subprocess.run([sys.executable, "-c", script], env=os.environ | generic).returncode == 0


def test_several_users_may_compute_at_once(monkeypatch):
    monkeypatch.setattr(_loading, "is_worth_it", lambda seconds: True)
    with ThreadPoolExecutor(6) as pool:
        assert len(list(pool.map(lambda bits: check(bits, 9000, 50, "classes"), range(60, 72)))) == 12


def test_ten_billion_pairs_are_counted_in_bounded_memory():
    same, labels = np.zeros((100_000, 8), np.uint8), np.zeros(100_000, int)
    hamming_retrieval(same[:5000], document_labels=labels[:5000], packed=True)  # Loads the kernel.
    tracemalloc.start()
    found = hamming_retrieval(same, same, document_labels=labels, query_labels=labels, packed=True)
    assert (found.relevant_counts[0], found.map) == (10**10, pytest.approx(1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6


def test_progress_climbs_to_one_and_can_end_a_pass():
    rng = np.random.default_rng(0)
    arguments = {"document_labels": np.arange(30_000) % 9, "packed": True}
    documents, told = rng.integers(0, 256, (30_000, 8), np.uint8), []
    hamming_retrieval(documents, **arguments, progress=told.append)
    assert told == sorted(told)
    assert (len(told) > 4, told[-1]) == (True, 1)

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        hamming_retrieval(documents, **arguments, progress=interrupt)


@pytest.mark.parametrize("mode", [0o700, 0o777])
def test_kernels_are_cached_privately_where_nothing_else_can_be_written(tmp_path, monkeypatch, mode):
    for name in ("source/__pycache__", "home"):  # Files where numba would make folders stop root too.
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (folder := tmp_path / f"evaldial-kernels-{os.getuid()}").mkdir()
    folder.chmod(mode)
    (source := tmp_path / "source" / "loop.py").write_text("def double(x):\n    return 2 * x\n")
    names = {"__name__": "numba"}
    exec(compile(source.read_text(), source, "exec"), names)
    assert jit.compiled(names["double"])(4) == 8
    assert bool(list(folder.rglob("*.nbc"))) == (mode == 0o700)
