import numpy as np
import pandas as pd
import pytest
from pytest import approx

from evaldial import Policy
from evaldial_app.core.bundled import SAMPLE_FOLDER

DIGITS = SAMPLE_FOLDER / "digits.csv"


def table(seed=0, size=2000, **columns):
    rng = np.random.default_rng(seed)
    confidence, topic = rng.random(size).round(3), np.where(np.arange(size) % 10, "easy", "hard")
    correct = rng.random(size) < np.where(topic == "hard", 0.5, confidence**0.1)
    return pd.DataFrame({"topic": topic, "confidence": confidence, "correct": correct, **columns})


@pytest.fixture
def save(write):
    return lambda name, frame: write(name, frame.to_csv(index=False))


def test_a_policy_is_saved_for_a_slice_and_checked_on_new_files(run, run_json, save, tmp_path):
    first, policy = save("a.csv", table(other_confidence=0.5)), tmp_path / "policy.json"
    assert "cannot be certified" in run("selective", save("all.csv", table())).out
    flags = ("--confidence", "confidence", "--by", "topic", "--slice", "easy", "--policy-map", "platt")
    (made,) = run_json("selective", first, *flags, "--save-policy", policy)["results"]
    assert (
        Policy.from_json(policy.read_text()).threshold == made["certified"]["threshold"] > made["target"]["threshold"]
    )
    assert "that the policy was made from" in run("selective", first, "--policy", policy).out
    (fresh,) = run_json("selective", save("b.csv", table(1, 20_000, other_confidence=0.5)), "--policy", policy)[
        "results"
    ]
    assert (fresh["n"], fresh["policy"]["verdict"], fresh["policy"]["is_same_data"]) == (18_000, "holds", False)
    assert "no longer holds" in run("selective", save("c.csv", table(1).assign(topic="easy")), "--policy", policy).out
    assert "is being read" in run("selective", first, *flags, "--save-policy", first).err
    assert "--focus" in run("selective", DIGITS, "--save-policy", policy).err


def test_slices_rows_and_costs(run, run_json, save):
    path = save("a.csv", frame := table(row="theirs"))
    (found,) = run_json("selective", path, "--by", "Topic", "--errors", 3, "--around", 2, "--error-cost", 9)["results"]
    hard = frame.query("topic == 'hard' and confidence >= 0.9")
    assert [(one["slice"], one["is_under"]) for one in found["slices"]] == [("hard", True), ("easy", False)]
    assert found["slices"][0]["precision"] == approx(hard.correct.mean())
    assert [one["row"] - 1 for one in found["errors"]] == frame[~frame.correct].confidence.nlargest(3).index.tolist()
    assert [(one["answered"], one["row (file)"]) for one in found["around"]] == [("yes", "theirs")] * 2 + [
        ("no", "theirs")
    ] * 2
    assert found["cheapest"]["cost"] < 1
    assert "The worst slice is hard" in run("calibration", path, "--by", "topic").out
    assert "easy | hard" in run("selective", path, "--by", "topic", "--slice", "medium").err


@pytest.mark.parametrize(
    ("n_wrong", "standing"),
    [
        (1, "it meets the {0} target on these rows."),
        (3, "it meets the {0} target on these rows."),
        (4, "{1} the {0} target, but not significantly."),
        (15, "significantly {1} the {0} target."),
    ],
)
def test_the_worst_slice_is_said_to_miss_a_target_only_if_it_does(run, save, n_wrong, standing):
    rows = pd.DataFrame({"topic": ["hard"] * 30 + ["easy"] * 30, "is_wrong": np.arange(60) < n_wrong})
    answers = save("a.csv", rows[["topic"]].assign(confidence=0.8, correct=~rows.is_wrong))
    out = run("selective", answers, "--by", "topic", "--threshold", 0.5, "--target-precision", 0.9).out
    assert f"of 30 answers: {standing.format('90%', 'under')}" in out

    negatives = rows[["topic"]].assign(score=np.where(rows.is_wrong, 0.8, 0.2), outcome=0)
    scores = save("b.csv", pd.concat([negatives, negatives.assign(score=0.9, outcome=1)]))
    out = run("flagging", scores, "--by", "topic", "--threshold", 0.5, "--target-fpr", 0.1).out
    assert f"of 30): {standing.format('10%', 'over')}" in out


def compared(run_json, *files):
    return run_json("selective", *files, "--compare")["results"][0]["comparisons"][0]


def test_models_are_joined_by_an_id_that_spans_columns(run, run_json, save):
    frame = table(id=np.arange(2000) // 10, part=np.arange(2000) % 10)
    files = save("a.csv", frame), save("b.csv", frame.iloc[100:].sample(frac=1, random_state=0))
    found = compared(run_json, *files)
    assert (found["n_shared"], found["aurc"]["difference"], found["accuracy"]["better"]) == (1900, 0, None)
    assert (
        "1,900 rows matched by 'id' and 'part', leaving out 100 that only a has"
        in run("selective", *files, "--compare").out
    )
    assert "more than once" in run("selective", *files, "--compare", "--id", "id").err


def test_rows_that_were_left_out_do_not_shift_a_join_by_row(run_json, save):
    frame = table()
    gappy = frame.assign(confidence=frame.confidence.mask(frame.index == 3))
    found = compared(run_json, save("a.csv", frame), save("b.csv", gappy))
    assert (found["n_shared"], found["aurc"]["difference"]) == (1999, 0)


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (table(id=range(2000)), table(id=range(5000, 7000)), "no 'id' in common"),
        (table(id=range(2000)), table(key=range(2000)), "Give the columns one name"),
        (table(), table(size=50), "share no id"),
        (
            *(table(label=labels, pred=1).drop(columns="correct") for labels in ([0, 1] * 1000, [1, 0] * 1000)),
            "different true labels",
        ),
    ],
)
def test_rows_that_cannot_be_matched_get_a_sentence(run, save, first, second, cause):
    finished = run("selective", save("a.csv", first), save("b.csv", second), "--compare")
    assert (finished.status, cause in finished.err) == (2, True)


def test_recalibration_uses_full_logits_and_writes_the_rows(run, run_json, tmp_path):
    rng = np.random.default_rng(0)
    logits = 6 * rng.normal(size=(1000, 4))
    np.savez(path := tmp_path / "m.npz", logits=logits, labels=(logits / 3 + rng.gumbel(size=(1000, 4))).argmax(axis=1))
    flags = "--method", "temperature", "--save-recalibrated", tmp_path / "new.csv", "--bin", 5
    (found,) = run_json("calibration", path, *flags)["results"]
    assert "full logits" in found["recalibration"]["temperature"]["fitted"]
    assert found["recalibration"]["temperature"]["ece"] < found["ece_low"] < found["recalibration"]["none"]["ece"]
    assert len(found["rows"]) == found["bins"][4]["count"]
    saved = pd.read_csv(tmp_path / "new.csv")
    assert saved.recalibrated_confidence.mean() == approx((logits.argmax(axis=1) == saved.labels).mean(), abs=0.03)


def test_one_class_only_gets_a_sentence(run, save):
    finished = run("calibration", save("a.csv", table().assign(correct=1)), "--recalibrate")
    assert (finished.status, "2,000 right and 0 wrong" in finished.err) == (2, True)


def test_published_llm_confidences(run_json, real_data):
    flags = real_data / "predictions" / "llm_confidence.csv", "--confidence", "stated_confidence", "--focus", "gpt-4o"
    results = run_json("selective", *flags, "--threshold", 0.95, "--by", "qset", "--against", "o3-2025-04-16")[
        "results"
    ]
    (found,) = (one for one in results if one["name"] == "gpt-4o")
    assert (found["slices"][0]["slice"], found["slices"][0]["precision"]) == (
        "lsat_ar_test",
        approx(0.307018, abs=1e-6),
    )
    assert (found["certified"], found["best_certifiable"]) == (None, 0.88)
    assert found["comparisons"][0]["n_shared"] > 6000


@pytest.mark.parametrize(
    ("column", "write_as", "flags"),
    [("confidence", lambda c: c * 100, []), ("confidence", np.log, ["--scale", "log"]), ("prob", lambda c: c, [])],
)
def test_a_policy_takes_new_numbers_as_the_file_had_them(run_json, save, tmp_path, column, write_as, flags):
    frame, policy = table().query("confidence > 0"), tmp_path / "policy.json"
    values = write_as(frame.confidence)
    path = save("a.csv", pd.DataFrame({column: values, "outcome" if column == "prob" else "correct": frame.correct}))
    (made,) = run_json(
        "selective", path, *flags, "--threshold", 0.8005, "--target-precision", 0.4, "--save-policy", policy
    )["results"]
    assert Policy.from_json(policy.read_text()).answers(values).sum() == made["operating_points"][0]["n_acted"]
    assert run_json("selective", path, "--policy", policy)["results"][0]["policy"]["verdict"] == "holds"


def test_a_policy_is_checked_on_every_file_and_on_its_own_range_of_numbers(run, save, tmp_path):
    old, policy = save("old.csv", table(age=np.arange(2000) % 100)), tmp_path / "policy.json"
    assert not run(
        "selective", old, "--by", "age", "--slice", "20 to 39", "--target-precision", 0.8, "--save-policy", policy
    ).status
    new = save("new.csv", table(age=np.arange(2000) % 31).assign(correct=False))
    finished = run("selective", old, new, "--policy", policy, "--require", "policy.broken==0")
    assert (finished.status, finished.err) == (1, "Failed: new: policy.broken is 1, which fails policy.broken==0\n")


def test_a_distinct_column_serves_as_an_id_and_a_labels_file_gives_slices(run_json, save):
    frame = table(prompt=[f"question {row}" for row in range(2000)])
    found = compared(run_json, save("a.csv", frame), save("b.csv", frame[::-1]))
    assert found["accuracy"]["high"] < 0.002
    files = (
        save("run.csv", frame[["prompt", "confidence"]].assign(pred=1)),
        save("gold.csv", frame[["prompt", "topic"]].assign(label=frame.correct * 1)),
    )
    assert run_json("selective", *files, "--by", "topic")["results"][0]["slices"][0]["slice"] == "hard"


def mended_sources():
    rng = np.random.default_rng(0)
    p = rng.random(600)
    won = 1 * (rng.random(600) < p**2)
    answers = np.where(rng.random(600) < 0.1, "idk", np.where(won, "a", "b"))
    yield pd.DataFrame({"prob_a": p, "prob_b": 1 - p, "label": np.where(won, "a", "b")}), []
    yield pd.DataFrame({"prob1": p, "prob1_outcome": won, "prob2": 1 - p, "prob2_outcome": 1 - won}), ["--focus=prob1"]
    yield pd.DataFrame({"confidence": p, "label": "a", "prediction": answers}), ["--abstain=idk"]


@pytest.mark.parametrize(("frame", "flags"), list(mended_sources()), ids=["classes", "outcomes", "abstentions"])
def test_recalibrated_rows_open_again_as_the_mended_model(run_json, save, tmp_path, frame, flags):
    mended = tmp_path / "mended.csv"
    saving = "--method=isotonic", "--save-recalibrated", mended
    before = run_json("calibration", save("a.csv", frame), *flags, *saving)["results"][0]
    found = run_json("calibration", mended)
    (after,) = found["results"]
    assert (after["kind"], after["n"], after["uncertainty"]) == (before["kind"], before["n"], before["uncertainty"])
    assert after["ece"] < 1e-9 < before["ece"]
    assert any("fitted on these rows" in notice for notice in found["notices"])
    assert run_json("selective", mended)["results"][0]["n"] == 600


def test_a_chosen_outcome_is_not_put_to_a_probability_that_has_its_own(run_json, save):
    frame = pd.DataFrame({"prob1": [0.2, 0.9], "prob1_outcome": [0, 1], "prob2": [0.8, 0.1], "prob2_outcome": [1, 0]})
    (found,) = run_json("calibration", save("a.csv", frame), "--outcome=prob2_outcome")["results"]
    assert found["brier"] == approx(0.025)
