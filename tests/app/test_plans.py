"""Plans outside the library: `inspect`, `--plan`, and those that policies and shares keep."""

import io
import json
import shlex
import sys
from pathlib import Path

import pytest
from pytest import approx

from evaldial.readers import Plan, read_predictions
from evaldial.readers._models import _files
from evaldial_app.core.bundle import Bundle
from tests.app.shells import results_of
from tests.app.test_sharing import predictions

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests" / "stored"
SAMPLES = {"digits.csv": "selective", "agents": "consistency", "hashes.csv": "retrieval"}
TWO_SCORES = "a_conf,b_conf,correct\n.9,.1,1\n.8,.2,0\n.7,.3,1\n.6,.4,1\n"


def flags_offered(message):
    return [shlex.split(line.partition("  #")[0]) for line in message.splitlines() if line.startswith("  --")]


@pytest.mark.parametrize(("sample", "command"), SAMPLES.items())
def test_a_saved_plan_and_the_printed_commands_give_the_figures_of_an_unaided_reading(
    run, run_json, sample, command, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    path = ROOT / "sample_data" / sample
    unaided = run_json(command, path)
    Path("plan.json").write_text(run("inspect", path, "--json").out)
    assert json.loads(Path("plan.json").read_text()) == unaided["plan"]
    assert run_json(command, path, "--plan", "plan.json")["results"] == unaided["results"]

    printed = run("inspect", path).out.partition("To pin this reading:")[2].strip().splitlines()[-1]
    assert run_json(*shlex.split(printed)[1:])["results"] == unaided["results"]


def test_a_question_passes_no_gate_and_each_answer_works(run, run_json, write, tmp_path):
    path = write("run.csv", TWO_SCORES)
    asked = run("selective", path, "--require", "accuracy>0", "--save-policy", tmp_path / "p.json", "--threshold", 0)
    assert (asked.status, asked.out, (tmp_path / "p.json").exists()) == (2, "", False)
    offered = flags_offered(asked.err)
    assert offered[:2] == [["--confidence", "a_conf"], ["--confidence", "b_conf"]]
    assert [run_json("selective", path, *flags)["results"][0]["auroc"] for flags in offered[:2]] == approx(
        [1 / 3, 2 / 3]
    )
    assert flags_offered(run("inspect", path).out) == offered


def test_a_plan_that_only_guesses_still_asks(run, write):
    path = write("run.csv", TWO_SCORES)
    plan = write("plan.json", run("inspect", path, "--json").out)
    assert Plan.from_json(plan.read_text()).recipes[0].is_guess
    assert flags_offered(run("selective", path, "--plan", plan).err)


def test_a_plan_is_not_bent_to_fit_another_file(run, write):
    plan = write("plan.json", run("inspect", write("run.csv", "conf,correct\n.9,1\n.2,0\n"), "--json").out)
    finished = run("selective", write("run.csv", "score,correct\n.9,1\n.2,0\n"), "--plan", plan)
    assert finished.status == 2
    assert "'conf'" in finished.err


def test_a_plan_is_never_dropped_or_overruled_quietly(run, run_json, write):
    first, second = (write(name, "conf,correct,human\n.9,1,0\n.2,0,0\n") for name in ("a.csv", "b.csv"))
    plan = write("plan.json", run("inspect", first, "--correct", "human", "--json").out)
    assert run_json("selective", first, "--plan", plan)["results"][0]["accuracy"] == 0
    assert "Give either it or flags" in run("selective", first, "--plan", plan, "--correct", "correct").err
    assert "The plan is for 'a.csv', and not for 'b.csv'" in run("selective", second, "--plan", plan).err
    assert "does not cover 'b.csv'" in run_json("selective", first, second, "--plan", plan)["notices"][-1]


def test_standard_input(run_json, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"confidence,correct\n.9,1\n.2,0\n")))
    assert run_json("selective", "-")["results"][0]["accuracy"] == 0.5


def test_a_policy_reads_a_new_file_by_its_plan(run, run_json, write, tmp_path):
    policy = tmp_path / "policy.json"
    old = write("old.csv", "conf,correct\n.9,1\n.8,0\n.7,1\n")
    assert run("selective", old, "--threshold", 0.75, "--save-policy", policy).status == 0
    new = write("new.csv", "confidence,conf,correct\n.1,.9,1\n.9,.6,0\n.2,.8,1\n")
    assert run("selective", new).status == 2
    checked = run_json("selective", new, "--policy", policy)["results"][0]["policy"]
    assert (checked["n_acted"], checked["n_errors"]) == (2, 0)


@pytest.fixture
def nothing_inferred(monkeypatch):
    return lambda: monkeypatch.setattr(_files, "_proposed", lambda *_: pytest.fail("It was proposed again."))


def test_a_share_is_read_by_its_plan(write, nothing_inferred):
    bundle = Bundle.from_bytes(predictions(write("s.csv", "prob,label\n.9,1\n.8,0\n.3,0\n")).pack([]).to_bytes())
    nothing_inferred()
    (model,) = results_of("selective", *bundle.files, plan=bundle.plan).models
    assert model.curve.at(0).precision == approx(2 / 3)


def test_the_stored_plan_of_version_1_reads_as_it_did(write, nothing_inferred):
    nothing_inferred()
    path = write("run.csv", "model,entropy,is_wrong\na,.1,0\na,.7,1\nb,.2,1\n")
    read = read_predictions(path, plan=Plan.from_json((STORED / "plan-1.json").read_text()))
    assert [(model.name, model.confidence.tolist(), model.correct.tolist()) for model in read.models] == [
        ("a", [-0.1, -0.7], [True, False]),
        ("b", [-0.2], [False]),
    ]


def test_the_stored_share_with_a_plan_opens(nothing_inferred):
    nothing_inferred()
    bundle = Bundle.from_bytes((STORED / "share-1-plan.zip").read_bytes())
    (model,) = results_of("selective", *bundle.files, plan=bundle.plan).models
    assert (model.curve.at(0.85).n_acted, model.curve.at(0).precision) == (1, 0.75)


def test_the_stored_share_with_codes_of_version_2_opens():
    bundle = Bundle.from_bytes((STORED / "share-1-codes-2.zip").read_bytes())
    assert bundle.files[0].read().startswith(b"evaldial-codes 2")
    assert results_of("retrieval", *bundle.files).sets[0].result.map == 0.75
