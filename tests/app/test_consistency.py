"""`evaldial consistency`, its board, and the figures of published trial files."""

import json

import numpy as np
import pytest
from pytest import approx

from evaldial.readers import Source
from evaldial_app.views.consistency import scenarios
from evaldial_app.views.consistency.dial import board
from evaldial_app.views.consistency.options import ConsistencyOptions
from tests.app.shells import results_of

STEADY = [[1, 1, 1], [0, 0, 0], [1, 0], [0, 1]]
CRASHING = [[1, 1, None], [None, None, None], [1, 0, None]]


def leaderboard(name, rows):
    runs = [[{"scores": {"other": 0.5, "root_cause_entity_f1": score}} for score in row] for row in rows]
    return {"agent_name": name, "scenarios": {f"s{n}": {"runs": own} for n, own in enumerate(runs)}}


def study_of(**agents):
    sources = (
        Source.from_bytes(f"{name}.json", json.dumps(leaderboard(name, rows)).encode()) for name, rows in agents.items()
    )
    return results_of("consistency", *sources)


@pytest.fixture
def results(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("leaderboard_results/results/mini.json", leaderboard("gpt-4o-mini", CRASHING))
    return write("leaderboard_results/results/4o.json", leaderboard("gpt-4o", STEADY)).parent


def test_the_table_has_its_legend_and_says_what_the_other_policy_gives(run, results):
    printed = run("consistency").out
    assert "(pass^2: 25.0%), and 2 of its 4 scenarios are flaky above 0.30.\nIts ICC is 0.448 (poor)." in printed
    assert "above 0.9 excellent" in printed
    assert "cannot tell" in printed
    assert "no score for 5 of 9 trials, counted as 0. Dropped, the mean would be 75.0%, not 33.3%" in printed
    assert "gpt-4o: the scenarios have unequal numbers of trials" in printed
    assert "Flakiest" not in printed


def test_a_results_file_implies_the_detailed_report(run, results):
    printed = run("consistency", "--results-file", results / "mini.json").out
    assert "Flakiest scenarios: gpt-4o-mini" in printed
    assert "1, 1, —" in printed


def test_itbenchs_json_is_strict(run, results, tmp_path):
    assert run("consistency", "--results-dir", results, "--all-metrics", "--output-json", "out.json").status == 0
    written = json.loads((tmp_path / "out.json").read_text())
    assert written["gpt-4o"]["root_cause_entity_f1"] == approx(
        {"icc": 30 / 67, "flakiness_ratio": 37 / 67, "mean_within_std": 0.5**0.5 / 2, "mean_agreement_rate": 0.5}
        | {"n_flaky_scenarios": 2, "n_scenarios": 4}
    )
    assert written["gpt-4o-mini"]["other"]["icc"] is None


@pytest.mark.parametrize(
    ("patterns", "names"),
    [
        (["gpt-4o"], {"gpt-4o"}),
        (["MINI"], {"gpt-4o-mini"}),
        (["gpt*"], {"gpt-4o", "gpt-4o-mini"}),
        (["gpt-4o", "mini"], {"gpt-4o", "gpt-4o-mini"}),
    ],
)
def test_models_are_picked_by_name_before_pattern(patterns, names, run_json, results):
    assert {result["name"] for result in run_json("consistency", "--models", *patterns, results)["results"]} == names


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--results-dir leaderboard_results/nope", "holds 'results'"),
        ("--metric f2", "--metric root_cause_entity_f1 | other"),
        ("--models claude", "--models gpt-4o | gpt-4o-mini"),
        ("--missing error", "gpt-4o-mini, root_cause_entity_f1: No score for 5 of 9 trials"),
        ("--tolerance -1", "The tolerance should be greater than or equal to 0"),
    ],
)
def test_an_error_lists_what_is_there(arguments, message, run, results):
    finished = run("consistency", *arguments.split())
    assert (finished.status, finished.out) == (2, "")
    assert message in finished.err


def test_a_steady_agent_with_a_low_icc_is_explained(run_json, write):
    found = run_json("consistency", write("a.json", leaderboard("a", [[1] * 4] * 49 + [[1, 1, 1, 0]])))
    assert found["results"][0]["icc"] == approx(0, abs=1e-9)
    assert any("the scenarios hardly differ" in notice for notice in found["notices"])
    assert any("nearer 85%" in notice for notice in found["notices"])


def test_the_flaky_count_is_exact_at_every_stop_and_the_board_does_not_grow():
    sizes = []
    for count in (5000, 20_000):
        scores = np.random.default_rng(0).random((count, 3))
        data = board(study_of(a=scores.tolist()), ConsistencyOptions(flaky_threshold=0.123))[0].data
        expected = [f"{(scores.std(axis=1, ddof=1) > float(label)).sum():,}" for label in data["labels"]]
        assert "0.123" in data["labels"]
        assert data["numbers"][3]["text"] == expected
        sizes.append(len(json.dumps(data, allow_nan=False)))
    assert sizes[1] < 1.3 * sizes[0] < 200_000


def test_one_agents_scenarios_come_with_their_trials_and_in_the_order_of_their_numbers():
    found = study_of(a=[[1, 1]] * 10 + [[0, 1], [1, None]])
    grid = scenarios.grid(found, "root_cause_entity_f1", None)
    table = scenarios.lone_table(found, found.agents[0], grid).frame
    assert table.scenario.tolist() == ["s10", "s11", *(f"s{number}" for number in range(10))]
    assert table[["is_flaky", "scores"]].to_numpy()[:3].tolist() == [["yes", "0, 1"], ["yes", "1, —"], ["no", "1, 1"]]


def test_flaky_for_everyone_is_told_from_flaky_for_one():
    flaky, steady = [0, 1], [1, 1]
    found = study_of(
        a=[steady, flaky, flaky, flaky], b=[steady, steady, flaky, flaky], c=[steady, steady, steady, flaky]
    )
    grid = scenarios.grid(found, "root_cause_entity_f1", None)
    table = scenarios.grid_table(grid, grid.kinds.index).frame
    assert table[["scenario", "flaky_for"]].to_numpy().tolist() == [
        ["s3", "everyone"],
        ["s2", "several"],
        ["s1", "only a"],
        ["s0", "nobody"],
    ]


@pytest.mark.parametrize(
    ("file", "arguments", "figures"),
    [
        ("taubench_gpt-4o_airline.json", [], [{"icc": 0.404584, "standard_error": 0.052216}]),
        ("tau2_unfinished_run.json", [], [{"icc": 0.841706}]),
        ("inspect_deflate.eval", [], [{"mean": 0.75, "standard_error": 0.25}]),
        *(
            (file, ["--metric=includes", f"--missing={missing}"], [{"mean": mean, "icc": icc, "n_missing": 9}])
            for file in ("inspect_epochs5.json", "inspect_epochs5_zstd.eval")
            for missing, mean, icc in (("zero", 0.45, 0.780502), ("drop", 0.475, 0.829124))
        ),
        ("promptfoo_repeat4.json", [], [{"name": "agent-a", "icc": 0.454545}, {"name": "agent-b", "icc": 0.038462}]),
        ("lmeval_two_filters.jsonl", ["--all-metrics"], [{"mean": 0.625, "icc": None}, {"mean": 0.875, "icc": None}]),
        ("shrout_fleiss_1979.csv", [], [{"icc": 0.165742, "pass_hat_k": None}]),
    ],
)
def test_published_figures(file, arguments, figures, run_json, real_data):
    results = run_json("consistency", real_data / "trials" / file, *arguments)["results"]
    for result, expected in zip(results, figures, strict=True):
        assert {key: result[key] for key in expected} == approx(expected, abs=1e-6)


def test_published_pass_rates_and_forms(run, run_json, real_data):
    [result] = run_json("consistency", real_data / "trials" / "taubench_gpt-4o_airline.json")["results"]
    assert result["pass_hat_k"] == approx([0.420, 0.273, 0.220, 0.200], abs=5e-4)
    printed = run("consistency", real_data / "trials" / "shrout_fleiss_1979.csv", "--detailed").out
    assert "ICC(2,1) 0.290 0.019 0.761" in " ".join(printed.split())
    assert run("consistency", real_data / "trials", "--detailed", "--all-metrics").status == 0
