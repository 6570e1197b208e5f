"""Tensors as a training loop leaves them, and torch as a training loop sets it up."""

from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
import torch
from pytest import approx

import evaldial
from evaldial import EvaldialError, InputError, retrieval

RNG = np.random.default_rng(0)
SCORES, GROUPS = RNG.random(64), np.arange(64) % 4
KEYS = {
    "tensor": torch.tensor,
    "list": lambda keys: list(torch.tensor(keys)),
    "batches of one": lambda keys: list(torch.tensor(keys)[:, None]),
    "column": lambda keys: pd.Series(list(torch.tensor(keys)), dtype=object),
    "arrays": lambda keys: [np.array(key) for key in keys],
    "pairs": lambda keys: [("a", key) for key in torch.tensor(keys)],
    "halves": lambda keys: torch.tensor(keys, dtype=torch.float16),
}


@pytest.mark.parametrize("form", KEYS)
def test_tensors_group_rows_by_their_values(form):
    keys = KEYS[form](GROUPS)
    assert evaldial.icc(SCORES + GROUPS, scenarios=keys).icc == evaldial.icc(SCORES + GROUPS, scenarios=GROUPS).icc
    assert [tally.n for tally in evaldial.slices(SCORES, SCORES > 0.3, by=keys).tallies.values()] == [16] * 4


def test_scenarios_that_are_named_by_tensors_are_matched_by_value():
    def agent(shift):
        return {name: [float(name) + shift, 0] for name in torch.tensor([0, 1, 2, 0])}

    assert evaldial.icc(agent(0)).n_scenarios == 3
    assert evaldial.compare_agents({"a": agent(0), "b": agent(1)})[0].n_shared == 3


def test_a_list_of_narrow_floats_passes_the_threshold_that_it_was_written_as():
    stated = list(torch.tensor([0.9, 0.3], dtype=torch.bfloat16))
    assert evaldial.risk_coverage(stated, [1, 0]).at(0.9).coverage == 0.5


def test_a_file_of_8_bit_floats_and_of_single_values(tmp_path):
    stated = torch.tensor([0.875, 0.25, 0.5]).to(torch.float8_e4m3fn)
    torch.save({"confidence": stated, "correct": list(torch.tensor([1, 0, 1]))}, tmp_path / "run.pt")
    (model,) = (
        pytest.importorskip("evaldial.readers", exc_type=ImportError).read_predictions(tmp_path / "run.pt").models
    )
    assert (model.confidence.tolist(), model.correct.tolist()) == ([0.875, 0.25, 0.5], [True, False, True])


@contextmanager
def setting(change, read, value):
    before = read()
    change(value)
    try:
        yield
    finally:
        change(before)


AMBIENT = {
    "bfloat16": lambda kind: torch.autocast(kind, dtype=torch.bfloat16),
    "float16": lambda kind: torch.autocast(kind, dtype=torch.float16),
    "tf32": lambda _: setting(torch.set_float32_matmul_precision, torch.get_float32_matmul_precision, "medium"),
    "default type": lambda _: setting(torch.set_default_dtype, torch.get_default_dtype, torch.bfloat16),
    "deterministic": lambda _: setting(
        torch.use_deterministic_algorithms, torch.are_deterministic_algorithms_enabled, True
    ),
    "default device": lambda _: torch.device("meta"),
    "inference": lambda _: torch.inference_mode(),
}


@pytest.mark.parametrize("device", ["torch-cpu", *["cuda"] * torch.cuda.is_available()])
@pytest.mark.parametrize("ambient", AMBIENT)
def test_no_setting_of_torch_changes_a_result(ambient, device):
    place, rng = device.removeprefix("torch-"), np.random.default_rng(0)
    codes, labels, halves, right = (
        torch.as_tensor(array, device=place)
        for array in (
            (rng.random((120, 3000)) < 0.97).astype(np.float16),
            rng.random((120, 5)) < 0.3,
            SCORES.astype(np.float16),
            GROUPS > 0,
        )
    )

    def figures(device):
        return [
            *np.ravel(evaldial.hamming_retrieval(codes, document_labels=labels, device=device).histograms),
            evaldial.risk_coverage(halves, right, device=device).aurc,
            evaldial.reliability(halves, right, device=device).ece,
            evaldial.icc(halves.reshape(16, 4), device=device).icc,
            *retrieval.hamming_distance(labels[0], labels).tolist(),
        ]

    expected = figures("cpu")
    with AMBIENT[ambient](place):
        found = figures(device)
    np.testing.assert_allclose(found, expected, rtol=1e-12)


ODD = {
    "sparse": lambda: torch.eye(4).to_sparse(),
    "meta": lambda: torch.empty(4, device="meta"),
    "complex": lambda: torch.ones(4, dtype=torch.complex64).conj(),
    "wide integers": lambda: torch.eye(4).to(torch.uint32),
    "float8": lambda: torch.eye(4).to(torch.float8_e5m2),
    "with gradients": lambda: list(torch.ones(4, requires_grad=True)),
    "rows with gradients": lambda: list(torch.eye(4, requires_grad=True)),
    "uneven": lambda: [torch.ones(2), torch.ones(3)],
    "nothing": lambda: None,
    "number": lambda: 3,
    "text": lambda: "abcd",
    "set": lambda: {1, 2, 3, 4},
    "records": lambda: [{"a": 1}] * 4,
}
FOUR = [0.9, 0.8, 0.7, 0.6], [1, 0, 1, 1]
CALLS = {
    "confidence": lambda odd, device: evaldial.risk_coverage(odd, FOUR[1], device=device).aurc,
    "correct": lambda odd, device: evaldial.reliability(torch.tensor(FOUR[0]), odd, device=device).ece,
    "by": lambda odd, device: evaldial.slices(*FOUR, by=odd, device=device).at(0.5),
    "scores": lambda odd, device: evaldial.icc(odd, device=device).icc,
    "scenarios": lambda odd, device: evaldial.icc(FOUR[0], scenarios=odd, device=device).icc,
    "agents": lambda odd, device: evaldial.compare_agents(odd),
    "models": lambda odd, device: evaldial.compare_models(odd, FOUR, device=device).n,
    "logits": lambda odd, device: evaldial.recalibrate_logits(odd, [0, 1, 2, 3]).map,
    "codes": lambda odd, device: evaldial.hamming_retrieval(odd, document_labels=FOUR[1], device=device).map,
    "labels": lambda odd, device: evaldial.hamming_retrieval(torch.eye(4), document_labels=odd, device=device).map,
    "relevances": lambda odd, device: evaldial.hamming_retrieval(torch.eye(4), relevances=odd, device=device).map,
}


@pytest.mark.parametrize("argument", CALLS)
def test_an_odd_argument_gets_one_answer_or_one_message_on_both_back_ends(argument):
    def outcome(odd, device):
        try:
            return repr(CALLS[argument](ODD[odd](), device))
        except EvaldialError as error:
            return str(error)

    assert {odd: outcome(odd, "torch-cpu") for odd in ODD} == {odd: outcome(odd, "cpu") for odd in ODD}


def test_sparse_codes_are_their_dense_form():
    codes, labels = torch.tensor(RNG.random((30, 16)) < 0.2).float(), GROUPS[:30]
    found = evaldial.hamming_retrieval(codes.to_sparse(), document_labels=labels)
    assert found.map == approx(evaldial.hamming_retrieval(codes, document_labels=labels).map)


def test_agents_without_names_are_asked_for_them():
    with pytest.raises(InputError, match="Give the agents by name"):
        evaldial.compare_agents([np.eye(3), np.eye(3)])
