import itertools
import math
import pickle

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from evaldial import Undefined, fold, risk_coverage

pytestmark = pytest.mark.usefixtures("any_blocks")


def test_the_areas_of_four_rows():
    curve = risk_coverage([0.9, 0.8, 0.7, 0.6], [1, 0, 1, 1])
    assert curve.aurc == approx((0 + 1 / 2 + 1 / 3 + 1 / 4) / 4)
    assert curve.excess_aurc == approx(curve.aurc - 1 / 16)
    assert curve.augrc == approx(2.5 / 16)
    assert curve.auroc == approx(1 / 3)
    assert curve.to_frame().to_dict("list") == {
        "threshold": [0.9, 0.8, 0.7, 0.6],
        "coverage": [0.25, 0.5, 0.75, 1],
        "precision": [1, 0.5, 2 / 3, 0.75],
        "risk": [0, 0.5, 1 / 3, 0.25],
    }


@pytest.mark.parametrize("correct", sorted(set(itertools.permutations([1, 1, 0, 0]))))
def test_a_tie_has_no_order(correct):
    assert risk_coverage([0.9] * 4, correct).aurc == approx(0.5)


def test_precision_is_undefined_when_nothing_is_answered():
    curve = risk_coverage([0.9, 0.8], [0, 0])
    assert curve.for_precision(0.95) is None
    precision = curve.at(0.95).precision
    assert isinstance(precision, Undefined)
    assert math.isnan(precision)
    assert pickle.loads(pickle.dumps(precision)).reason == "no row reaches the threshold"
    assert curve.auroc.reason == "no row is right"


@pytest.mark.parametrize(
    ("confidence", "correct", "target", "threshold", "coverage"),
    [
        ([0.6, 0.5, 0.4], [1, 1, 1], 0.95, 0.4, 1),
        ([0.999, 0.998, 0.992, 0.991], [1, 1, 0, 0], 0.95, 0.998, 0.5),
        ([5, 4, 3, 2, 1], [0, 1, 1, 1, 0], 0.75, 2, 0.8),  # Precision dips, then recovers.
        (range(20), [0] + [1] * 19, 0.95, 0, 1),  # Exactly on the target.
        (range(60), [0] * 40 + [1] * 20, 0.8, 35, 25 / 60),  # In a later block.
    ],
)
def test_the_threshold_for_a_target(confidence, correct, target, threshold, coverage):
    point = risk_coverage(confidence, correct).for_precision(target)
    assert (point.threshold, point.coverage) == (threshold, coverage)


def test_ranking_scores_are_not_squashed():
    curve = risk_coverage([20, 25, 30], [0, 1, 1])
    assert (curve.auroc, curve.aurc, curve.excess_aurc) == approx((1, 1 / 9, 0))


def test_abstentions_count_in_the_total_and_rank_last_as_errors():
    curve = risk_coverage([0.9, np.nan, 0.6, 1.0], [1, np.nan, 1, 1], abstained=[0, 1, 0, 1])
    last = risk_coverage([0.9, -1, 0.6, -1], [1, 0, 1, 0])
    assert (curve.n, curve.n_abstained, curve.accuracy) == (4, 2, 0.5)
    assert (curve.at(-5).coverage, curve.at(-5).precision) == (0.5, 1)
    assert (curve.aurc, curve.augrc, curve.auroc) == approx((last.aurc, last.augrc, last.auroc))


def test_a_model_that_always_abstains():
    curve = risk_coverage([0.5, 0.5], [1, 1], abstained=[True, True])
    assert (curve.aurc, curve.at(0).coverage, curve.for_precision(0.5)) == (1, 0, None)


def test_the_two_zeros_tie():
    assert risk_coverage([-0.0, 0.0, -1.0], [1, 0, 1]).coverage.tolist() == [2 / 3, 1]


@pytest.mark.parametrize("seed", range(25))
def test_aurc_is_the_mean_over_every_order_of_the_ties(seed):
    rng = np.random.default_rng(seed)
    confidence, correct = rng.integers(0, 3, 6), rng.integers(0, 2, 6)
    orders = [sorted(order, key=lambda row: -confidence[row]) for order in itertools.permutations(range(6))]
    risks = np.cumsum(1 - correct[orders], axis=1) / np.arange(1, 7)
    assert risk_coverage(confidence, correct).aurc == approx(risks.mean())


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16, np.int32])
@pytest.mark.parametrize("seed", range(8))
def test_against_a_brute_force_in_any_row_order(seed, dtype):
    rng = np.random.default_rng(seed)
    confidence = (rng.normal(seed % 3, 4, 150).round(seed % 4)).astype(dtype)
    correct = rng.random(150) < 0.7
    curve = risk_coverage(confidence, correct)

    acted = confidence >= np.unique(confidence)[::-1, None]
    coverage, errors = acted.mean(axis=1), (acted & ~correct).mean(axis=1)
    assert curve.coverage == approx(coverage)
    assert curve.risk == approx(errors / coverage)
    assert [curve.at(threshold).coverage for threshold in curve.thresholds] == approx(coverage)
    assert curve.augrc == approx(np.trapezoid([0, *errors], [0, *coverage]))
    assert curve.auroc == approx(roc_auc_score(correct, confidence))
    assert curve.excess_aurc == approx(curve.aurc - risk_coverage(correct, correct).aurc)

    order = rng.permutation(150)
    shuffled = risk_coverage(confidence[order], correct[order])
    assert (shuffled.aurc, shuffled.augrc, shuffled.auroc) == (curve.aurc, curve.augrc, curve.auroc)


def test_folding_keeps_written_decimals():
    hundredths = np.arange(101) / 100
    for dtype in (np.float64, np.float32, np.float16):
        confidence, correct = fold(hundredths.astype(dtype), np.ones(101))
        assert confidence.tolist() == confidence[::-1].tolist()  # 1 - 0.07 ties with 0.93.
        assert correct.tolist() == (hundredths >= 0.5).tolist()
        assert risk_coverage(confidence, correct).at(0.93).n_acted == 16
