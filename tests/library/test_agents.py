"""An agent's intervals, the test of its runs, and the agreement of judges' labels."""

import numpy as np
import pandas as pd
import pingouin
import pytest
from pytest import approx
from scipy.stats import binomtest, ttest_1samp
from sklearn.metrics import cohen_kappa_score

from benchmarks import agent_intervals
from evaldial import InputError, compare_agents, icc
from evaldial.consistency import _runs, compare_runs, label_agreement


@pytest.mark.slow
@pytest.mark.parametrize("setting", agent_intervals.SETTINGS, ids=str)
@pytest.mark.parametrize(("population", "least"), [("beta", 0.92), ("mixed", 0.85)])
def test_the_intervals_cover_in_simulation(setting, population, least):
    rates = agent_intervals.rates(setting, population, draws=1000)
    assert rates[["ICC", "mean", "pass^k"]].min() >= least - 2 * np.sqrt(least * (1 - least) / 1000)
    assert rates["no width"] == 0
    assert rates["runs differ"] <= 0.03


@pytest.mark.parametrize("values", [(0, 1), (0, 100), (1, 2, 3, 4, 5)])
def test_ten_steady_scenarios_do_not_prove_an_excellent_icc(values):
    low, high = icc([[values[scenario % len(values)]] * 3 for scenario in range(10)]).interval()
    assert (0.5 < low < 0.9, high) == (True, 1)


def test_the_interval_of_the_mean_is_exact_for_steady_passes_and_a_t_interval_for_other_scores():
    result = icc([[1, 1]] * 7 + [[0, 0]] * 3)
    exact = tuple(binomtest(7, 10).proportion_ci())
    assert result.mean_interval() == approx(exact)
    assert [ends[1] for ends in result.passes.intervals()] == approx(exact)
    scores = np.random.default_rng(0).random((12, 3))
    assert icc(scores).mean_interval() == approx(tuple(ttest_1samp(scores.mean(axis=1), 0).confidence_interval()))


def test_runs_are_compared_by_cochrans_q():
    scores = np.random.default_rng(0).random((40, 4)) < [0.7, 0.7, 0.7, 0.35]
    scenarios, runs = np.indices(scores.shape).reshape(2, -1)
    result = compare_runs(scores.ravel(), scenarios=scenarios, runs=runs)
    assert result.p == approx(pingouin.cochran(pd.DataFrame(1 * scores)).iloc[0, -1])
    assert list(result.means.values()) == approx(scores.mean(axis=0))


def test_a_run_of_only_the_easy_scenarios_is_no_better():
    result = compare_runs(
        [1, 1, 0, 0] * 2 + [1, 1], scenarios=[*"abcd"] * 2 + [*"ab"], runs=[1] * 4 + [2] * 4 + [3] * 2
    )
    assert result.means[3] == approx(result.means[1])
    assert result.p.reason == "no two runs differ on a scenario"


def test_runs_with_gaps_and_repeats_compare_alike_in_sparse_and_in_full_tables(monkeypatch):
    rng = np.random.default_rng(0)
    scenarios, runs = rng.integers(0, 30, 120), rng.integers(0, 6, 120)
    scores, results = rng.random(120) + runs / 10, []
    for cells in (0, 100):
        monkeypatch.setattr(_runs, "_MOST_CELLS_A_TRIAL", cells)
        results.append(compare_runs(scores, scenarios=scenarios, runs=runs))
    sparse, full = results
    assert (full.means, full.contrast) == (approx(sparse.means), approx(sparse.contrast))
    assert (full.p, full.n_shared) == (approx(sparse.p), sparse.n_shared)
    table = pd.Series(scores).groupby([scenarios, runs]).mean().unstack()[list(full.contrast)].dropna()
    assert (full.contrast, full.n_shared) == (approx(table.mean().to_dict()), len(table))


def test_alpha_is_that_of_krippendorffs_example():
    """Krippendorff (2011), Computing Krippendorff's alpha-reliability: four observers, twelve units, with gaps."""
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    table = [[None if value == "." else value for value in unit] for unit in zip(*observers, strict=True)]
    assert label_agreement(table).alpha == approx(0.743, abs=5e-4)


def test_kappa_is_that_of_the_usual_worked_example_and_of_scikit_learn():
    """The table of 14 raters and 10 subjects in Wikipedia's article on Fleiss' kappa."""
    counts = "0000e 02642 00356 03920 22811 77000 32630 25322 65210 02237"
    result = label_agreement([np.repeat(np.arange(5), [int(digit, 16) for digit in row]) for row in counts.split()])
    assert (result.kappa, result.kappa_kind) == (approx(0.210, abs=5e-4), "Fleiss")
    rng = np.random.default_rng(0)
    first = rng.choice(list("abc"), 80)
    second = np.where(rng.random(80) < 0.6, first, "c")
    result = label_agreement([*first, *second], scenarios=[*range(80)] * 2, trials=["x"] * 80 + ["y"] * 80)
    assert (result.kappa, result.kappa_kind) == (approx(cohen_kappa_score(first, second)), "Cohen")


@pytest.mark.parametrize(("items", "shares"), [(15, [0.4, 0.3, 0.3]), (100, [0.9, 0.05, 0.05])])
def test_alphas_interval_covers(items, shares):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(300):
        truth, noise = rng.choice(3, (items, 1), p=shares), rng.choice(3, (items, 3), p=shares)
        low, high = label_agreement(np.where(rng.random((items, 3)) < 0.8, truth, noise)).interval()
        covered += low <= 0.8**2 <= high
    assert covered >= 0.92 * 300


def test_labels_have_no_mean_and_no_better_agent():
    result = icc([[0, 0, 2], [7, 7, 7], [0, 2, 7]]).as_categories()
    assert {result.icc.reason, result.mean.reason, result.passes.all_of(1).reason} == {"labels have no order"}
    assert (result.flaky_scenarios, result.mean_agreement_rate) == ([2, 0], approx(4 / 9))
    assert label_agreement([["a", "a"]]).alpha.reason == "all labels are the same"
    with pytest.raises(InputError, match="labels without an order"):
        compare_agents({"a": result, "b": result})
