import math

import numpy as np
import pytest
from pytest import approx
from scipy.stats import binomtest, norm
from sklearn.isotonic import IsotonicRegression

from evaldial import Reliability, brier_score, fold, reliability, smooth_ece, tally


def rows(seed, size=200, places=2):
    rng = np.random.default_rng(seed)
    confidence = rng.beta(3, 1, size).round(places)
    return confidence, rng.random(size) < confidence**1.5


@pytest.mark.usefixtures("any_blocks")
@pytest.mark.parametrize(
    ("confidence", "correct", "ece"),
    [([0.92, 1.0], [1, 0], 0.46), ([0, 0, 0.5, 0.5], [1, 0, 1, 0], 0.25), ([0.25, 0.3], [1, 0], 0.525)],
)
def test_the_edges_of_bins(confidence, correct, ece):
    assert reliability(confidence, correct).ece == approx(ece)
    assert Reliability.from_tally(tally(confidence, correct)).ece == approx(ece)


@pytest.mark.usefixtures("any_blocks")
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16])
def test_every_hundredth_opens_its_own_bin(dtype):
    confidence = (np.arange(100) / 100).astype(dtype)
    assert reliability(confidence, np.ones(100), bins=100).count.tolist() == [1] * 100
    assert Reliability.from_tally(tally(confidence, np.ones(100)), bins=100).count.tolist() == [1] * 100


@pytest.mark.parametrize("bins", [1, 7, 1000, 10_000])
def test_rows_and_their_tally_fill_the_same_bins_even_where_edges_round_to_one_value(bins):
    confidence = np.arange(0x3C01, dtype=np.uint16).view(np.float16)  # Every one from 0 to 1.
    correct = np.arange(len(confidence)) % 3 > 0
    from_rows, tallied = reliability(confidence, correct, bins=bins), tally(confidence, correct)
    assert from_rows.count.tolist() == Reliability.from_tally(tallied, bins=bins).count.tolist()


def test_a_million_float32_rows_are_summed_in_float64():
    assert reliability(np.full(10**6, 0.9, np.float32), np.arange(10**6) % 2).ece == approx(0.4, abs=1e-7)


def test_positive_class_and_top_label_differ():
    assert reliability([0.2, 0.8], [1, 1]).ece == approx(0.5)
    assert reliability(*fold([0.2, 0.8], [1, 1])).ece == approx(0.3)


def test_equal_mass_never_splits_a_tie():
    table = reliability([0.8] * 10, [1, 0] * 5, bins=5, binning="mass")
    assert (table.count.tolist(), table.ece) == ([10], approx(0.3))


def test_an_empty_bin_has_no_figures():
    first = reliability([0.95], [1]).to_frame().iloc[0]
    assert first["count"] == 0
    assert first[["mean_confidence", "accuracy", "accuracy_low", "accuracy_high", "gap"]].isna().all()


def test_abstentions_are_left_out():
    assert reliability([0.9, 7, 0.9], [1, 0, 0], abstained=[0, 1, 0]).ece == approx(0.4)


@pytest.mark.usefixtures("any_blocks")
@pytest.mark.parametrize("binning", ["width", "mass"])
@pytest.mark.parametrize("seed", range(10))
def test_against_a_brute_force_in_any_row_order(seed, binning):
    (confidence, correct), bins = rows(seed, places=1 + seed % 3), 3 + 2 * seed
    lows = [k / bins for k in range(bins)]
    if binning == "mass":
        lows = sorted({sorted(confidence)[k * 200 // bins] for k in range(bins)})
    index = np.array([sum(value >= low for low in lows) - 1 for value in confidence])
    gaps = {k: abs(confidence[index == k].mean() - correct[index == k].mean()) for k in set(index)}

    order = np.random.default_rng(seed).permutation(200)
    table = reliability(confidence[order], correct[order], bins=bins, binning=binning)
    assert table.count.tolist() == np.bincount(index, minlength=len(lows)).tolist()
    assert table.ece == approx(sum(gap * (index == k).mean() for k, gap in gaps.items()), abs=1e-12)
    assert table.mce == approx(max(gaps.values()), abs=1e-12)
    assert table.bias == approx(confidence.mean() - correct.mean())


def test_intervals_are_scipys_exact_ones():
    table = reliability(*rows(0), bins=20)
    for count, right, low, high in zip(table.count, table.n_right, *table.interval(0.9), strict=True):
        expected = binomtest(right, count).proportion_ci(0.9) if count else (math.nan, math.nan)
        assert (low, high) == approx(tuple(expected), nan_ok=True)


@pytest.mark.parametrize("seed", range(5))
def test_the_corp_split(seed):
    confidence, correct = rows(seed)
    score = np.mean((confidence - correct) ** 2)
    recalibrated = np.mean((IsotonicRegression().fit_transform(confidence, correct) - correct) ** 2)
    found = brier_score(confidence, correct).to_frame().iloc[0]
    assert found.tolist() == approx([score, score - recalibrated, correct.var() - recalibrated, correct.var()])


@pytest.mark.parametrize("seed", range(5))
def test_smooth_ece_equals_its_own_width_when_integrated_directly(seed):
    rng = np.random.default_rng(seed)
    confidence = np.append(rng.random(80), [0, 0, 1, 1, 1])
    correct = rng.random(85) < 0.3 + 0.4 * confidence
    width, grid = smooth_ece(confidence, correct), np.linspace(0, 1, 4001)
    images = [sign * confidence + 2 * shift for sign in (1, -1) for shift in range(-2, 3)]
    kernel = sum(norm.pdf(grid[:, None], image, width) for image in images)
    assert np.trapezoid(np.abs(kernel @ (correct - confidence)) / 85, grid) == approx(width, abs=1e-6)


def test_smooth_ece_at_its_extremes():
    assert smooth_ece([1, 1], [0, 0]) == approx(1)
    assert smooth_ece([0.5, 0.5, 1], [1, 0, 1]) == 0


@pytest.mark.parametrize(("size", "bins"), [(60, 10), (600, 10), (600, 1)])
@pytest.mark.slow
def test_the_noise_floor_is_what_a_calibrated_model_shows(size, bins):
    rng = np.random.default_rng(0)
    confidence = rng.beta(2, 1, size)
    shown = [reliability(confidence, rng.random(size) < confidence, bins=bins).ece for _ in range(1500)]
    floor = reliability(confidence, np.ones(size), bins=bins).noise_floor()
    assert floor.mean == approx(np.mean(shown), rel=0.06)
    assert 0.025 < np.mean(np.array(shown) > floor.upper) < 0.075
