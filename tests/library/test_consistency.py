import itertools
import math
import statistics
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scipy.stats
import torch
from pytest import approx

from evaldial import InputError, UnavailableError, compare_agents, icc
from evaldial.consistency import IccInterval, band

SHROUT_FLEISS = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]


def ragged(seed, scenarios=12):
    rng = np.random.default_rng(seed)
    return [(rng.random() + rng.random(rng.integers(1, 40))).round(1).tolist() for _ in range(scenarios)]


def test_a_short_scenario_does_not_cut_the_others():
    result = icc([[1, 0, 1, 0], [0, 1, 0, 1], [1, 1, 0, 0], [1]])
    assert (result.icc_unclipped, result.icc, result.flakiness_ratio) == approx((-1 / 3, 0, 1))
    assert result.n_flaky_scenarios == 3


def test_unequal_trials():
    result = icc({"a": [1, 1, 1], "b": [0, 0, 0], "c": [1, 0], "d": [0, 1]})
    assert (result.msb, result.msw, result.icc) == approx((0.5, 1 / 6, 0.447761), abs=1e-6)
    assert result.flaky_scenarios == ["c", "d"]


def test_the_three_policies_for_a_crash():
    scores = [[1, 1, None], [None, None, None], [1, 0, None]]
    assert (icc(scores).mean, icc(scores).n_missing) == (approx(1 / 3), 5)
    dropped = icc(scores, missing="drop")
    assert (dropped.mean, len(dropped.trials.scores), dropped.n_scenarios) == (0.75, 4, 2)
    with pytest.raises(InputError, match="No score for 5 of 9 trials"):
        icc(scores, missing="error")


def test_an_empty_cell_of_a_table_is_no_trial():
    table = np.array([[1, 1, 1], [0, 0, 0], [1, 0, np.nan], [np.nan, 0, 1]])
    assert (icc(table).icc, icc(table).n_missing) == (approx(0.447761, abs=1e-6), 0)
    assert icc(table, missing="zero").n_missing == 2


def test_pass_rates():
    passes = icc([[1, 1, 1, 1], [1, 0, 0], [0, 0, 0]]).passes
    assert passes.pass_hat_k == approx([4 / 9, 1 / 3, 1 / 3])
    assert passes.all_of(4).reason == "a scenario has only 3 trials"
    passes = icc([[1, 1, 0, 0]]).passes
    assert (passes.any_of(2), passes.all_of(2)) == approx((5 / 6, 1 / 6))
    assert icc([[0.2, 0.9]]).passes.all_of(1).reason == "needs a pass mark"
    assert icc(np.float32([[0.2, 0.9]]), pass_mark=0.9).passes.all_of(1) == 0.5


def test_the_standard_error_runs_over_scenarios():
    assert icc([[1, 1, 1, 1], [0, 0, 0, 0], [1, 1, 0, 0]]).standard_error == approx(0.288675, abs=1e-6)


@pytest.mark.parametrize(
    ("scores", "reason"),
    [
        ([[1, 0, 1]], "needs two scenarios"),
        ([[1], [0]], "no scenario has two trials"),
        ([[0.1] * 3, [0.1] * 7, [0.1] * 2], "all scores are equal"),
        ([[0.1 + 0.2, 0.3], [0.3, 0.3]], "all scores are equal"),
    ],
)
def test_an_undefined_icc_says_why(scores, reason):
    result = icc(scores)
    assert {result.icc.reason, result.flakiness_ratio.reason, result.interval().low.reason} == {reason}
    assert result.band is None


def test_limits_are_met_as_decimals_would_meet_them():
    for kind in (np.float64, np.float32):
        assert icc(np.array([[0.7, 0.8], [0.1, 0.21]], kind)).mean_agreement_rate == 0.5
    assert icc([[0.1, 0.4, 0.7], [0.1, 0.4, 0.71]]).flaky_scenarios == [1]
    assert list(map(band, [0.49, 0.5, 0.75, 0.9, 0.901])) == ["poor", "moderate", "good", "good", "excellent"]
    assert IccInterval(0.6, 0.95).bands == ("moderate", "good", "excellent")


def test_defaults_follow_the_scale():
    result = icc(SHROUT_FLEISS)
    assert (result.tolerance, result.flaky_threshold) == (1, 3)


@pytest.mark.parametrize("seed", range(8))
def test_every_figure_equals_a_brute_force(seed, any_blocks):
    rows = ragged(seed)
    result = icc(rows, tolerance=0.1, flaky_threshold=0.3, pass_mark=1)
    every, repeated = list(itertools.chain(*rows)), [row for row in rows if len(row) > 1]
    msb = sum(len(row) * (np.mean(row) - np.mean(every)) ** 2 for row in rows) / (len(rows) - 1)
    msw = sum(np.var(row) * len(row) for row in rows) / (len(every) - len(rows))
    k0 = (len(every) - sum(len(row) ** 2 for row in rows) / len(every)) / (len(rows) - 1)
    assert (result.msb, result.msw, result.n_trials) == approx((msb, msw, k0))
    assert result.icc_unclipped == approx((msb - msw) / (msb + (k0 - 1) * msw))
    assert result.repeatability_coefficient == approx(1.96 * math.sqrt(2 * msw))
    assert result.mean_within_std == approx(np.mean([statistics.stdev(row) for row in repeated]))
    agree = [np.mean([abs(a - b) < 0.15 for a, b in itertools.combinations(row, 2)]) for row in repeated]
    assert result.mean_agreement_rate == approx(np.mean(agree))
    for k, rate in enumerate(result.passes.pass_hat_k, start=1):
        assert rate == approx(
            np.mean([math.comb(sum(s >= 1 for s in row), k) / math.comb(len(row), k) for row in rows])
        )


def test_neither_the_order_nor_the_container_matters(any_blocks):
    rows = ragged(0)
    long = pd.DataFrame([(name, score) for name, row in enumerate(rows) for score in row]).sample(
        frac=1, random_state=0
    )
    shapes = [
        icc(long[1], scenarios=long[0]),
        icc(long[1], scenarios=long[0].astype(str).astype("category")),
        icc(pd.DataFrame(map(pd.Series, rows[::-1]))),
        icc(long.groupby(0)[1].apply(list)),
        icc([torch.tensor(row, dtype=torch.float64) for row in rows]),
    ]
    for result in shapes:
        assert (result.icc, *result.interval()) == approx((icc(rows).icc, *icc(rows).interval()), abs=1e-12)


def test_a_large_offset_costs_no_digits():
    assert icc(np.array(SHROUT_FLEISS) + 1e12).icc == approx(icc(SHROUT_FLEISS).icc, abs=1e-9)


def test_the_six_forms_of_shrout_and_fleiss():
    forms = icc(SHROUT_FLEISS).forms()
    by_psych = [0.165742, 0.289764, 0.714841, 0.442797, 0.620051, 0.909316]
    assert [form.icc for form in forms.values()] == approx(by_psych, abs=1e-6)
    ends = [end for form in list(forms.values())[:3] for end in (form.low, form.high)]
    assert ends == approx([-0.132932, 0.722560, 0.018787, 0.761084, 0.342465, 0.945858], abs=1e-6)
    assert "complete table" in icc(ragged(0)).forms()["ICC(2,1)"].icc.reason


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("seed", range(5))
def test_the_six_forms_agree_with_pingouin(seed):
    import pingouin

    rng = np.random.default_rng(seed)
    rows, columns = rng.integers(5, 30), rng.integers(2, 8)
    table = rng.normal(size=(rows, 1)) + rng.normal(size=columns) + rng.normal(size=(rows, columns))
    long = pd.DataFrame(table).reset_index().melt("index").sample(frac=1, random_state=seed)
    theirs = pingouin.intraclass_corr(long, "index", "variable", "value")
    ours = icc(long["value"], scenarios=long["index"], trials=long["variable"]).forms()
    for form, (_, value, f, df1, df2, p, ends) in zip(
        ours.values(), theirs.iloc[:, [0, *range(-6, 0)]].to_numpy(), strict=True
    ):
        assert (form.icc, form.f, form.df1, form.df2, form.p) == approx((value, f, df1, df2, p))
        assert [form.low, form.high] == approx(ends, abs=0.0051)  # pingouin rounds these.


def test_the_interval_of_many_distinct_scenarios_is_near_the_f_interval():
    rng = np.random.default_rng(0)
    result = icc(rng.normal(size=(3000, 1)) + rng.normal(size=(3000, 4)))
    form = result.forms()["ICC(1,1)"]
    assert result.interval() == approx((form.low, form.high), abs=0.002)


@pytest.mark.parametrize("scenarios", [60, 400])
def test_the_interval_covers_on_pass_fail_scores(scenarios):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(200):  # With pass rates from Beta(a, a), the ICC is 1 / (2a + 1).
        scores = rng.random((scenarios, 5)) < rng.beta(0.125, 0.125, (scenarios, 1))
        low, high = icc(scores).interval(resamples=400)
        covered += low <= 0.8 <= high
    assert 0.89 <= covered / 200 <= 0.99


def test_comparisons_are_paired_t_tests_with_holms_correction():
    rng = np.random.default_rng(1)
    hardness = rng.random((30, 1))
    tables = {name: hardness + lead + rng.normal(0, 0.2, (30, 4)) for name, lead in (("a", 0), ("b", 0.01), ("c", 0.2))}
    shuffled = {name: dict(sorted(enumerate(table), key=lambda _: rng.random())) for name, table in tables.items()}
    pairs = compare_agents(shuffled | {"c": shuffled["c"] | {"only c ran this": [9]}})
    for pair in pairs:
        test = scipy.stats.ttest_rel(tables[pair.first].mean(axis=1), tables[pair.second].mean(axis=1))
        assert (pair.n_shared, pair.p, pair.low, pair.high) == approx((30, test.pvalue, *test.confidence_interval()))
    assert [pair.better for pair in pairs] == [None, "c", "c"]
    ranked = sorted(pairs, key=lambda pair: pair.p)
    assert [pair.p_adjusted for pair in ranked] == approx(
        np.maximum.accumulate([3, 2, 1] * np.array([p.p for p in ranked]))
    )


def test_a_few_equal_differences_prove_nothing():
    assert compare_agents({"a": [[1, 1]] * 3, "b": [[0, 0]] * 3})[0].better is None
    assert compare_agents({"a": [[1, 1]] * 9, "b": [[0, 0]] * 9})[0].better == "a"
    assert compare_agents({"a": {"x": [1]}, "b": {"y": [0]}})[0].difference.reason == "no shared scenario"


def test_the_plan_gives_todays_error_and_the_least_that_reaches_another():
    result = icc(np.random.default_rng(0).normal(size=(50, 4)) + np.arange(50)[:, None] / 40)
    plan, wanted = result.plan, 0.85 * result.standard_error
    assert plan.standard_error(50, 4) == approx(result.standard_error)
    trials, scenarios = plan.trials_for(wanted, 50), plan.scenarios_for(wanted, 4)
    assert plan.standard_error(50, trials) <= wanted < plan.standard_error(50, trials - 1)
    assert plan.standard_error(scenarios, 4) <= wanted < plan.standard_error(scenarios - 1, 4)
    assert plan.trials_for(wanted / 100, 50).reason == "needs more scenarios"


def test_a_scenario_of_100_000_trials_takes_linear_memory():
    scores = {"long": np.arange(100_000) % 2, "short": np.ones(100_000)}
    icc(scores).to_frame()  # Loads the kernels.
    tracemalloc.start()
    result = icc(scores)
    figures = result.mean_agreement_rate, result.passes.all_of(100_000), result.passes.any_of(2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert figures == approx((0.75, 0.5, 0.875), abs=1e-5)
    assert peak < 40e6


def test_bad_input_is_named():
    for scores, message in (([], "no trials"), ([1, 0], "scenarios="), ([[1, math.inf]], "finite"), ([["a"]], "text")):
        with pytest.raises(InputError, match=message):
            icc(scores)
    with pytest.raises(InputError, match="tolerance must be 0 or more"):
        replace(icc([[1, 0]]), tolerance=-1)
    with pytest.raises(UnavailableError, match="tpu"):
        icc([[1, 0]], device="tpu")
