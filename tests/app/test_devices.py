"""The commands on each device."""

import sys

import pytest
from pytest import approx

from evaldial._core.compute import device as _device
from tests.library.test_back_ends import DEVICES


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("command", "sample", "key"),
    [
        ("selective", "digits.csv", "aurc"),
        ("calibration", "digits.csv", "ece"),
        ("consistency", "agents", "icc"),
        ("retrieval", "hashes.csv", "map"),
    ],
)
def test_each_command_takes_the_device(run_json, device, command, sample, key):
    found, expected = (
        run_json(command, f"sample_data/{sample}", "--device", name)["results"] for name in (device, "cpu")
    )
    assert [one[key] for one in found] == approx([one[key] for one in expected], rel=1e-9)


def test_a_missing_torch_says_what_to_install(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    finished = run("selective", "sample_data/digits.csv", "--device", "cuda")
    assert (finished.status, "pip install torch" in finished.err) == (2, True)


def test_a_gpu_that_was_passed_over_is_among_the_notices(run_json, monkeypatch):
    monkeypatch.setattr(_device, "_faults", {"mps": "The CPU is used."})
    assert "The CPU is used." in run_json("selective", "sample_data/digits.csv")["notices"]
