import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import average_precision_score, roc_auc_score

from evaldial import FlaggingPolicy
from evaldial_app.core.bundled import SAMPLE_FOLDER
from evaldial_app.views.flagging.stops import stops
from tests.app.shells import results_of

EIGHTS = SAMPLE_FOLDER / "eights.csv"


def payments(seed=0, size=20_000, share=0.02, apart=3.5):
    rng = np.random.default_rng(seed)
    is_fraud = rng.random(size) < share
    score = 1 / (1 + np.exp(2 - rng.normal(size=size) - apart * is_fraud))
    return pd.DataFrame({"score": score.round(4), "is_fraud": 1 * is_fraud})


@pytest.fixture
def save(write):
    return lambda frame, name="payments.csv": write(name, frame.to_csv(index=False))


def test_a_fraud_file_opens_unaided_and_its_sentence_is_about_the_fraud(run, run_json, save):
    path = save(frame := payments())
    flagged = frame[frame.score >= 0.7]
    precision, recall = flagged.is_fraud.mean(), flagged.is_fraud.sum() / frame.is_fraud.sum()
    sentence = (
        f"At 0.70, {len(flagged)} cases are flagged: {precision:.1%} of them are positive, and they hold {recall:.1%}"
    )
    assert run("flagging", path, "--threshold", 0.7).out.startswith(sentence)
    (result,) = run_json("flagging", path, "--threshold", 0.7, "--threshold", 0.2, "--prevalence", 0.001)["results"]
    assert result["average_precision"] == approx(average_precision_score(frame.is_fraud, frame.score), abs=1e-9)
    assert result["auroc"] == approx(roc_auc_score(frame.is_fraud, frame.score), abs=1e-9)
    point, false_rate = result["operating_points"][0], (flagged.is_fraud == 0).sum() / (frame.is_fraud == 0).sum()
    assert [point["threshold"] for point in result["operating_points"]] == [0.7, 0.2]
    assert point["precision_at_prevalence"] == approx(recall / (recall + 999 * false_rate))


@pytest.mark.parametrize(
    ("flag", "figure", "value", "sign"),
    [("precision", "precision", 0.8, 1), ("recall", "recall", 0.9, 1), ("fpr", "false_positive_rate", 0.01, -1)],
)
def test_each_target_is_reached_and_certified_with_room(run_json, save, flag, figure, value, sign):
    (result,) = run_json("flagging", save(payments()), f"--target-{flag}", value)["results"]
    assert result["goal"] == {"figure": figure, "value": value}
    assert sign * value <= sign * result["target"][figure] < sign * result["certified"][figure]


def test_a_budget_a_cost_and_an_f_score_are_the_best_of_all_thresholds(run_json, save):
    frame = payments(size=2000)
    (result,) = run_json("flagging", save(frame), "--budget", 1000, "--miss-cost", 25, "--beta", 2)["results"]
    flags = frame.score.to_numpy() >= frame.score.unique()[:, None]
    flagged, caught, positives = flags.sum(axis=1), flags @ frame.is_fraud.to_numpy(), frame.is_fraud.sum()
    assert result["budget"]["n_flagged"] == flagged[flagged <= 20].max()
    assert result["cheapest"]["cost"] == approx((25 * (positives - caught) + flagged - caught).min() / 2000)
    assert result["best_f_score"]["f_score"] == approx((5 * caught / (4 * positives + flagged)).max())


def test_a_band_is_saved_and_checked_where_lower_is_riskier(run, run_json, save, tmp_path):
    def loans(name, **settings):
        frame = payments(**settings)
        return save(pd.DataFrame({"fico": (850 - 500 * frame.score).round(), "defaulted": frame.is_fraud}), name)

    first, path = loans("a.csv"), tmp_path / "policy.json"
    assert "--riskier lower" in run("flagging", first).err
    flags = ("--score", "fico", "--riskier", "lower", "--target-precision", 0.7, "--target-recall", 0.95)
    band = run_json("flagging", first, *flags, "--save-policy", path)["results"][0]["certified_band"]
    policy = FlaggingPolicy.from_json(path.read_text())
    decisions = policy.decide(pd.read_csv(first).fico)
    assert policy.threshold < policy.review_threshold
    assert (decisions == "review").sum() == band["n_reviewed"] > 0
    (fresh,) = run_json("flagging", loans("b.csv", seed=1, size=400_000), "--policy", path)["results"]
    assert fresh["policy"]["verdict"] == "holds"
    assert run("flagging", loans("c.csv", apart=2), "--policy", path, "--require", "policy.broken==0").status == 1
    assert run("selective", SAMPLE_FOLDER / "digits.csv", "--policy", path).status == 2


def test_no_policy_is_written_for_a_target_that_is_not_certified(run, tmp_path):
    finished = run("flagging", EIGHTS, "--focus", "Logistic", "--save-policy", tmp_path / "policy.json")
    assert "has no certified threshold for 90% precision" in finished.err
    assert not list(tmp_path.iterdir())


def test_slices_cells_and_a_comparison(run_json):
    forest = pd.read_csv(EIGHTS).query("model == 'Forest'")
    flags = ("--threshold", 0.4, "--by", "ink", "--cell", "false-positives", "--compare")
    first, second = run_json("flagging", EIGHTS, *flags)["results"]
    flagged = forest[forest.score >= 0.4]
    assert {row["slice"]: row["precision"] for row in first["slices"]} == approx(
        flagged.groupby("ink").outcome.mean().to_dict()
    )
    assert {row["row"] - 1 for row in first["rows"]} == set(flagged.index[flagged.outcome == 0])
    difference = first["comparisons"][0]["average_precision"]["difference"]
    assert difference == approx(first["average_precision"] - second["average_precision"])


@pytest.mark.parametrize(("outcome", "opening"), [(0, "No row is positive."), (1, "Every row is positive.")])
def test_one_class_gets_a_sentence(run, run_json, save, outcome, opening):
    path = save(payments(size=50).assign(is_fraud=outcome))
    assert run("flagging", path).out.startswith(opening)
    assert run_json("flagging", path)["results"][0]["average_precision"] is None


def test_most_stops_lie_among_rare_positives(save):
    frame = payments(size=200_000, share=0.001)
    (model,) = results_of("flagging", save(frame)).models
    assert np.mean(np.array(stops(model)) >= frame.score.quantile(0.98)) > 0.5
    assert max(np.diff([point.recall for point in model.curve.operating_points(stops(model)[::-1])])) < 0.02


def test_risk_coverage_says_what_right_means_for_two_classes(run, run_json, save):
    path = save(frame := payments(apart=2))
    printed, larger = run("selective", path, "--target-precision", 0.8).out, 1 - frame.is_fraud.mean()
    assert "of them, counting both classes." in printed
    assert f"But always answering the larger class reaches {larger:.1%}." in printed
    assert "use Flagging" in printed
    assert "no better than always answering" in run("selective", path, "--target-precision", 0.99).out
    assert run_json("selective", path)["results"][0]["larger_class_accuracy"] == approx(larger)


def test_a_share_in_production_moves_the_budget_and_qualifies_the_certificate(run, run_json, save, tmp_path):
    path, flags = save(payments(share=0.3)), ("--prevalence", 0.01, "--budget", 2000)
    assert "That does not hold at 1% positives" in run("flagging", path, *flags).out
    budget = run_json("flagging", path, *flags, "--save-policy", tmp_path / "policy.json")["results"][0]["budget"]
    assert 0.01 * budget["recall"] + 0.99 * budget["false_positive_rate"] == approx(0.02, abs=2e-4)
    policy = FlaggingPolicy.from_json((tmp_path / "policy.json").read_text())
    assert (policy.threshold, policy.targets, policy.level) == (budget["threshold"], (), None)


def test_a_bands_slices_are_held_to_its_recall_too(run_json, save):
    frame = pd.concat([payments().assign(shop="web"), payments(1, 3000, apart=1).assign(shop="app")])
    flags = ("--threshold", 0.9, "--review-threshold", 0.3, "--target-precision", 0.5, "--target-recall", 0.9)
    worst, other = run_json("flagging", save(frame), *flags, "--by", "shop")["results"][0]["slices"]
    assert (worst["slice"], worst["misses_target"], other["misses_target"]) == ("app", True, False)
    assert worst["band_recall"] == approx((frame.query("shop == 'app' and is_fraud == 1").score >= 0.3).mean())


def test_a_policys_verdict_comes_first_and_remarks_on_another_scale(run, save, tmp_path):
    policy, frame = tmp_path / "policy.json", payments()
    run("flagging", save(frame), "--target-recall", 0.9, "--save-policy", policy)
    verdict = run(
        "flagging", save(frame.assign(score=100 * frame.score), "new.csv"), "--policy", policy
    ).out.splitlines()[1]
    assert verdict.startswith("The policy holds")
    assert "on another scale" in verdict
