"""What the consistency view may say of agents, runs and judges."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from evaldial.consistency import label_agreement
from evaldial.readers import read_trials, store_trials


def trials(agent, chances, runs=4, first=0):
    passed = np.random.default_rng(len(agent)).random((len(chances), runs)) < np.reshape(chances, (len(chances), -1))
    task, run = np.indices(passed.shape).reshape(2, -1)
    return pd.DataFrame({"agent": agent, "task": task + first, "trial": run + 1, "score": 1 * passed.ravel()})


@pytest.fixture
def save(write):
    return lambda *frames, name="runs.csv": write(name, pd.concat(frames).to_csv(index=False))


def test_an_agent_that_ran_only_the_easy_scenarios_is_ranked_on_those(run, save):
    printed = run("consistency", save(trials("whole", [1] * 12 + [0.1] * 28), trials("stopped", [0.6] * 12))).out
    assert "Highest mean on the 12 shared scenarios: whole, clearly ahead." in printed
    assert "Highest ICC" not in printed
    assert "stopped has 12 of 40 scenarios, and lacks '12', '13'" in printed


def test_agents_that_share_no_scenario_are_not_ranked(run, save):
    apart = trials("b", [0.9] * 9, first=100)
    assert "share no scenario, so they are not ranked" in run("consistency", save(trials("a", [0.5] * 9), apart)).out
    printed = run("consistency", save(trials("a", [0.5] * 9), trials("cc", [0.4] * 9), apart)).out
    assert "Highest mean: b" not in printed
    assert re.search("Not ranked, for sharing no scenario with (a|cc): b. Highest mean of the rest: ", printed)


@pytest.mark.parametrize("shared", [1, 3])
def test_a_few_shared_scenarios_do_not_overturn_the_ranking(run, save, shared):
    strong, weak = (trials(name, [chance] * (40 - shared) + [0] * shared) for name, chance in (("a", 0.9), ("bb", 0.5)))
    stray = trials("c", [1] * shared + [0] * 30, first=40 - shared)
    printed = run("consistency", save(strong, weak, stray)).out
    assert re.search("sharing too few scenarios with (a|bb): c. Highest mean of the rest: a, clearly ahead.", printed)


def test_a_clear_win_is_named_where_the_highest_mean_has_none(run, save):
    level = [1, 0] * 6
    agents = trials("a", level + [1] * 28), trials("b", level + [0] * 28), trials("c", [1, 1, *level[2:]])
    assert "c, but not clearly ahead. a is clearly ahead of b." in run("consistency", save(*agents)).out


def test_equal_agents_are_called_a_tie(run, save):
    level = [1] * 30 + [0] * 10
    agents = trials("a", level), trials("b", level[::-1]), trials("c", [0.1] * 40)
    printed = run("consistency", save(*agents)).out
    assert "Highest mean: a tie of a and b. a is clearly ahead of c. Highest ICC: a tie of a and b." in printed


@pytest.mark.parametrize(
    ("names", "are_runs"), [(("1", "2", "3"), False), (("1.0", "2.0", "3.0"), False), (("1.0", "1.1", "2.0"), True)]
)
def test_trials_are_followed_as_runs_only_where_they_are_versions(run, save, names, are_runs):
    frame = trials("a", [0.5] * 12, runs=3)
    path = save(frame.assign(trial=[names[trial - 1] for trial in frame.trial]))
    assert ("Over runs" in run("consistency", path).out) is are_runs


def test_no_agent_is_better_than_one_on_another_scale(run, save):
    shares = trials("a", [0.5] * 30)
    percents = shares.assign(agent="b", score=10 + 80 * shares.score)
    printed = run("consistency", save(shares), save(percents, name="percents.csv")).out
    assert "different scales, so their means are not ranked" in printed
    assert "the scales seem to differ" in printed


def test_the_pass_rate_comes_before_the_icc(run, save):
    first, second = run("consistency", save(trials("a", [1] * 10 + [0] * 30))).out.splitlines()[:2]
    assert first.startswith("The agent passes 25.0% of trials (pass^4: 25.0%)")
    assert second.startswith("Its ICC is 1.000")


def test_runs_that_differ_are_not_called_flaky(run, run_json, save):
    path = save(trials("a", [[0.9, 0.9, 0.9, 0.4]] * 60))
    headline = run("consistency", path).out.partition("\n\n")[0]
    assert "differ by more than chance: '4' has a mean of" in headline
    assert "flaky" not in headline
    assert run_json("consistency", path)["results"][0]["runs_differ"] == 1
    assert "are flaky" in run("consistency", save(trials("a", [0.7] * 60))).out


def test_runs_of_different_scenarios_are_given_their_plain_means_on_the_shared_ones(run, save):
    frame = trials("a", [[1, 1, 1]] * 10 + [[1, 1, 0]] * 30 + [[0, 0, 0]] * 80, runs=3)
    printed = run("consistency", save(frame[(frame.trial < 3) | (frame.task < 40)])).out
    assert "'3' has a mean of 25.0%, and '1' of 100.0%, on the 40 scenarios that both ran" in printed


def judged(labels):
    rng = np.random.default_rng(0)
    codes = np.where(rng.random((60, 3)) < 0.7, rng.integers(0, 3, (60, 1)), rng.integers(0, 3, (60, 3)))
    table = pd.DataFrame(np.array(labels)[codes], columns=["judge_a", "judge_b", "judge_c"]).rename_axis("item")
    return codes, table.reset_index()


@pytest.mark.parametrize("labels", [("helpful", "harmful", "off topic"), ("yes", "no", "unsure"), (0, 1, 2)])
def test_labels_get_alpha_and_kappa_and_no_icc(run, run_json, save, labels):
    codes, wide = judged(labels)
    long = wide.melt("item", var_name="judge", value_name="label")
    long = long.assign(seconds=1.5) if isinstance(labels[0], str) else long
    for frame in [long, wide][: 1 + isinstance(labels[0], str)]:
        (result,) = run_json("consistency", path := save(frame))["results"]
        expected = label_agreement(codes)
        assert (result["alpha"], result["kappa"], result["icc"]) == (
            approx(expected.alpha),
            approx(expected.kappa),
            None,
        )
        assert "there is no ICC" in run("consistency", path, "--detailed", "--report", path.with_suffix(".html")).out


def test_labels_survive_their_case_and_a_share(save):
    long = judged(("cat", "dog", "bird"))[1].melt("item", var_name="judge", value_name="label")
    read = read_trials(save(long.assign(label=long.label.where(long.judge != "judge_b", long.label.str.upper()))))
    (stored,) = read_trials(store_trials("shared", read.agents, read.metrics, ["label"])).agents
    assert stored.scores["label"].map(stored.labels["label"]).tolist() == long.label.tolist()


def test_ratings_keep_their_icc_whatever_they_are_called_unless_the_user_says(run_json, save):
    rng = np.random.default_rng(0)
    ratings = (rng.integers(1, 6, (60, 1)) + rng.integers(-1, 2, (60, 3))).clip(1, 5)
    path = save(
        pd.DataFrame(ratings).rename_axis("item").reset_index().melt("item", var_name="judge", value_name="label")
    )
    assert run_json("consistency", path)["results"][0]["icc"] > 0.6
    assert run_json("consistency", path, "--scores-are", "labels")["results"][0]["alpha"] == approx(
        label_agreement(ratings).alpha
    )


def test_a_default_metric_that_another_file_changes_is_explained(run, save):
    both = save(trials("p", [0.5] * 9).assign(f1=0.5), name="p.csv")
    other = save(trials("q", [0.5] * 9).rename(columns={"score": "f1"}), name="q.csv")
    assert "default metric" not in run("consistency", both).out
    assert "The default metric of p is 'f1', and not 'score', because" in run("consistency", both, other).out
