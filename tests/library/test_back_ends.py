"""One suite holds torch's back end to the CPU's answers: on the CPU everywhere, and on a GPU where there is one."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from pytest import approx

import evaldial
from evaldial import InputError, UnavailableError, retrieval
from evaldial._core.compute import device as _device
from evaldial._torch import hamming, rows, tensors, trial_run
from tests.library.retrieval.test_kernel import check

GPUS = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
DEVICES = ["torch-cpu", *(name for name, is_there in GPUS.items() if is_there)]


@pytest.fixture(params=DEVICES)
def device(request):
    return request.param


@pytest.fixture(params=["arrays", "tensors"])
def given(request, device):
    """Makes an argument of an array."""

    def tensor(array):
        is_refused = device == "mps" and array.dtype == np.float64
        return torch.as_tensor(array, device="cpu" if is_refused else device.removeprefix("torch-"))

    return np.asarray if request.param == "arrays" else tensor


def same_tally(one, other):
    assert (one.digest, one.confidence.dtype, one.float_type) == (
        other.digest,
        other.confidence.dtype,
        other.float_type,
    )


@pytest.mark.parametrize("kind", [np.float64, np.float32, np.float16, np.int64])
def test_the_tally(device, given, kind):
    rng = np.random.default_rng(0)
    scores = np.append((rng.normal(size=20_000) * 9).round(2), [0.0, -0.0, 1e-7, -1e-7]).astype(kind)
    correct, abstained = rng.random((2, len(scores))) < [[0.7], [0.1]]
    found = evaldial.tally(given(scores), given(correct), abstained=given(abstained), device=device)
    same_tally(found, evaldial.tally(scores, correct, abstained=abstained))
    assert found.device.startswith(device)
    assert (
        evaldial.tally(given(scores), given(correct), abstained=given(scores == scores), device=device).n_answered == 0
    )


@pytest.mark.parametrize("kind", [np.float64, np.float32, np.float16])
@pytest.mark.parametrize("binning", ["width", "mass"])
def test_the_reliability_table(device, given, kind, binning):
    rng = np.random.default_rng(0)
    stated = np.append(rng.random(50_000), np.arange(101) / 100).astype(kind)
    correct = (rng.random(len(stated)) < stated).astype(int)
    found = evaldial.reliability(given(stated), given(correct), bins=100, binning=binning, device=device)
    expected = evaldial.reliability(stated, correct, bins=100, binning=binning)
    assert (found.count.tolist(), found.n_right.tolist()) == (expected.count.tolist(), expected.n_right.tolist())
    assert [*found.confidence_sum, *found.variance_sum] == approx(
        [*expected.confidence_sum, *expected.variance_sum], rel=1e-9
    )


def test_bfloat16_passes_the_threshold_that_it_was_written_as(device):
    stated = torch.tensor([0.9, 0.3], dtype=torch.bfloat16, device=device.removeprefix("torch-"))
    assert evaldial.risk_coverage(stated, torch.tensor([1, 0]), device=device).at(0.9).coverage == 0.5
    assert evaldial.reliability(stated, [1, 0], device=device).count.nonzero()[0].tolist() == [3, 9]


def test_the_icc(device, given):
    rng = np.random.default_rng(0)
    scores = np.where(rng.random((300, 7)) < 0.1, np.nan, rng.normal(size=(300, 1)) + rng.normal(size=(300, 7)) + 1e6)
    found, expected = evaldial.icc(given(scores), device=device), evaldial.icc(scores)
    assert found.trials.scores.tolist() == expected.trials.scores.tolist()
    assert (found.icc, found.msb, found.msw) == approx((expected.icc, expected.msb, expected.msw), rel=1e-9)
    assert evaldial.icc(given(np.full((3, 3), 0.1)), device=device).icc.reason == "all scores are equal"


@pytest.mark.parametrize("kind", ["classes", "label sets", "lists"])
@pytest.mark.parametrize(
    ("bits", "n_documents"), [(1, 3001), (13, 517), (64, 5000), (600, 300), (2049, 90), (4096, 90)]
)
def test_hamming_counts_in_half_precision_with_equal_and_opposite_codes(
    device, given, bits, n_documents, kind, monkeypatch
):
    monkeypatch.setattr(hamming, "product_type", lambda _: torch.float16)
    monkeypatch.setattr(hamming, "_pairs_that_fit", lambda _: 2**13)
    check(bits, n_documents, 19, kind, given, device=device)


def test_packed_codes_that_search_themselves(device, given):
    rng = np.random.default_rng(0)
    packed = rng.integers(-128, 128, (200, 3), np.int8)
    for labels in (rng.integers(-5, 5, 200) * 10**9, rng.random((200, 4)) < 0.2):
        found = evaldial.hamming_retrieval(given(packed), document_labels=given(labels), packed=True, device=device)
        np.testing.assert_array_equal(
            found.histograms, evaldial.hamming_retrieval(packed, document_labels=labels, packed=True).histograms
        )


def test_only_the_reduction_leaves_the_device(device, monkeypatch):
    place, sizes, download = device.removeprefix("torch-"), [], torch.Tensor.cpu
    monkeypatch.setattr(torch.Tensor, "cpu", lambda tensor: sizes.append(tensor.numel()) or download(tensor))
    codes, stated = torch.randn(20_000, 32, device=place), torch.rand(20_000, device=place).round(decimals=2)
    labels = torch.arange(20_000, device=place) % 5
    evaldial.hamming_retrieval(codes, codes[:4], document_labels=labels, query_labels=labels[:4], device=device)
    evaldial.risk_coverage(stated, labels > 0, device=device), evaldial.reliability(stated, labels > 0, device=device)
    assert 0 < max(sizes) <= 2 * 4 * 33


def test_the_distance_functions_stay_on_the_device(device, monkeypatch):
    rng = np.random.default_rng(0)
    x, y = rng.random((5, 3, 70)) < 0.5, rng.random((5, 3, 70)) < 0.5
    names = "hamming_distance", "superset_cost", "intersection_hamming_cost", "superset_hamming_cost"
    expected = [getattr(retrieval, name)(x, y).tolist() for name in names]
    monkeypatch.setattr("evaldial.retrieval._distances.is_on_gpu", torch.is_tensor)
    monkeypatch.setattr(torch.Tensor, "numpy", None)
    on_device = [torch.as_tensor(bits, device=device.removeprefix("torch-")) for bits in (x, y)]
    assert [getattr(retrieval, name)(*on_device).tolist() for name in names] == expected


def test_running_out_of_memory_makes_the_tiles_smaller(device, monkeypatch):
    def limited(function, size_of, most):
        def call(*arguments):
            if size_of(arguments) > most:
                raise torch.OutOfMemoryError
            return function(*arguments)

        return call

    monkeypatch.setattr(rows, "_counts", limited(rows._counts, lambda arguments: len(arguments[0]), 3000))
    stated = np.random.default_rng(0).random(20_000).round(3)
    same_tally(evaldial.tally(stated, stated > 0.3, device=device), evaldial.tally(stated, stated > 0.3))
    monkeypatch.setattr(hamming, "_scan", limited(hamming._scan, lambda arguments: arguments[-1], 5000))
    check(40, 2000, 30, "classes", device=device)
    monkeypatch.setattr(hamming, "_scan", limited(None, len, 0))
    with pytest.raises(UnavailableError, match="no free memory"):
        check(40, 2000, 30, "classes", device=device)


def test_bad_input_gets_the_same_message(device, given):
    with pytest.raises(InputError, match="finite, but holds nan at index 1"):
        evaldial.risk_coverage(given(np.float32([0.5, np.nan])), given(np.array([1, 0])), device=device)
    with pytest.raises(InputError, match="only 0 and 1, but holds 2"):
        evaldial.reliability(given(np.float32([0.5, 0.6])), given(np.array([1, 2])), device=device)
    with pytest.raises(InputError, match="NaN, first in row 0"):
        evaldial.hamming_retrieval(given(np.float32([[np.nan], [1]])), document_labels=[0, 0], device=device)


def test_a_device_that_is_not_there_says_what_to_do():
    for name, remedy in {"cuda:99": "cuda:0|cpu", "gpu": "Use auto, cpu, cuda"}.items():
        with pytest.raises(UnavailableError, match=remedy):
            evaldial.icc([[1, 0], [0, 0]], device=name)


def test_auto_takes_a_gpu_only_for_a_large_job(monkeypatch):
    monkeypatch.setattr(_device, "_faults", {"cuda:0": None})
    monkeypatch.setattr(_device, "likely_devices", lambda: ["cpu", "cuda:0", "torch-cpu"])
    for name, value in {"is_available": True, "current_device": 0, "device_count": 1}.items():
        monkeypatch.setattr(torch.cuda, name, lambda value=value: value)
    assert [_device.resolve_device("auto", None, seconds) for seconds in (0.01, 1e4)] == ["cpu", "cuda:0"]
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert _device.resolve_device("auto", None, 1e4) == "cpu"
    script = "import sys, evaldial; evaldial.risk_coverage([0.9], [1]); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_auto_checks_a_device_and_falls_back_with_a_warning(device, monkeypatch):
    assert trial_run.fault_of(device) is None
    monkeypatch.setattr(_device, "_faults", {})
    monkeypatch.setattr(rows, "sort_keys", lambda values, device: tensors.sort_keys(values, device) >> 32 << 32)
    with pytest.warns(RuntimeWarning, match="it sorts differently from the CPU"):
        assert _device._if_trusted(device) == "cpu"
    assert (_device._if_trusted(device), len(_device.device_faults())) == ("cpu", 1)
    monkeypatch.setattr(rows, "sort_keys", None)
    assert "TypeError" in trial_run.fault_of(device)


@pytest.mark.parametrize("kind", ["classes", "label sets", "lists"])
def test_documents_that_do_not_fit_are_sent_in_halves(device, kind, monkeypatch):
    def send(values, device):
        if len(values) > 1500:
            raise torch.OutOfMemoryError
        return tensors.to_device(values, device)

    monkeypatch.setattr(hamming, "to_device", send)
    check(40, 5001, 3, kind, device=device)


@pytest.mark.parametrize(
    "compute",
    [
        lambda **device: evaldial.reliability([0.5], [1], **device),
        lambda **device: evaldial.risk_coverage([0.5], [1], **device),
        lambda **device: evaldial.risk_coverage([0.5, 0.6], [1, 0], weights=[1, 2], **device),
        lambda **device: evaldial.icc([[1, 0], [0, 0]], **device),
        lambda **device: evaldial.hamming_retrieval([[1], [0]], document_labels=[0, 0], **device),
        lambda **device: retrieval.embedding_search(np.eye(3), np.eye(3), **device).nearest(),
    ],
)
def test_a_transfer_without_memory_says_what_to_do(device, compute, monkeypatch):
    def refuse(*arguments):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(torch, "from_numpy", refuse)
    with pytest.raises(UnavailableError, match="no free memory"):
        compute(device=device)


def test_free_memory_counts_what_torch_has_only_cached(monkeypatch):
    for name, value in {"mem_get_info": (1, 80), "memory_reserved": 70, "memory_allocated": 10}.items():
        monkeypatch.setattr(torch.cuda, name, lambda gpu, value=value: value)
    assert tensors.free_bytes("cuda:0") == 61
