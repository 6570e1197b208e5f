import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from pytest import approx
from scipy.stats import ttest_rel

from evaldial_app.core.bundled import SAMPLE_FOLDER

GATE = ("--require", "change.worse==0")
MAIN_FIGURES = {"selective": "aurc", "calibration": "ece", "flagging": "average_precision", "retrieval": "map"}


def trials(chances, seed=0, n_trials=4, **columns):
    passes = np.random.default_rng(seed).random((len(chances), n_trials)) < np.array(chances)[:, None]
    scenario, trial = np.indices(passes.shape).reshape(2, -1)
    return pd.DataFrame(
        {"scenario": [f"s{n}" for n in scenario], "trial": trial, "score": 1 * passes.ravel(), **columns}
    )


def predictions(seed=0, size=4000):
    rng = np.random.default_rng(seed)
    confidence = rng.beta(5, 1, size).round(4)
    columns = {"confidence": confidence, "correct": 1 * (rng.random(size) < confidence)}
    return pd.DataFrame({"id": [f"q{n}" for n in range(size)], **columns, "lang": rng.choice(["en", "de", "fr"], size)})


def damaged(frame):
    """A third of the German rows are now wrong."""
    return frame.assign(correct=frame.correct.mask((frame.lang == "de") & (frame.index % 3 == 0), 0))


def runs_of(view):
    """A baseline and a worse candidate."""
    if view == "consistency":
        return trials([0.9] * 50), trials([0.6] * 50, seed=1)
    if view == "retrieval":
        hashes = pd.read_csv(SAMPLE_FOLDER / "hashes.csv", dtype=str)
        return [hashes[["id", "split", "label"]].assign(hash=hashes[f"{name} 32 hash"]) for name in ("ITQ", "Random")]
    if view == "flagging":
        old = predictions().rename(columns={"confidence": "score", "correct": "is_fraud"})
        return old, old.assign(score=old.score.mask(old.lang == "de", predictions(1).confidence))
    return predictions(), damaged(predictions())


@pytest.fixture
def save(write):
    return lambda frame, name: write(name, frame.to_csv(index=False))


@pytest.fixture
def change(run_json, save):
    """The change of a lone candidate against a baseline whose file has the same name."""

    def change(view, old, new, *flags):
        baseline = save(old, "main/results.csv")
        (result,) = run_json(view, save(new, "pr/results.csv"), "--baseline", baseline, *flags)["results"]
        return result["change"]

    return change


@pytest.mark.parametrize("view", [*MAIN_FIGURES, "consistency"])
def test_every_view_gives_its_own_figure_before_and_after_and_gates_on_it(run, run_json, save, change, view):
    old, new = runs_of(view)
    found, paths = change(view, old, new), (save(old, "a/results.csv"), save(new, "b/results.csv"))
    figure = MAIN_FIGURES.get(view, "mean")
    before, after = (run_json(view, path)["results"][0][figure] for path in paths)
    assert (found["figure"], found["verdict"], found["is_paired"]) == (figure, "worse", True)
    assert (found["before"], found["after"]) == approx((before, after))
    assert found["low"] < after - before < found["high"]
    assert change(view, new, old)["verdict"] == "better"
    assert change(view, old, new, "--margin", 0.9)["verdict"] == "no worse"
    failed = run(view, paths[1], "--baseline", paths[0], *GATE, "--markdown")
    assert (failed.status, "**Worse than the baseline" in failed.out) == (1, True)
    assert run(view, paths[0], "--baseline", paths[0], *GATE).status == 0


def test_the_interval_is_the_paired_t_interval_of_the_shared_scenarios(run, change, tmp_path):
    old, new = trials([0.7] * 42), trials([0.65] * 45, seed=1).query("scenario != 's0'")
    means = [frame.groupby("scenario").score.mean().reindex([f"s{n}" for n in range(1, 42)]) for frame in (new, old)]
    found = change("consistency", old, new)
    assert (found["low"], found["high"]) == approx(tuple(ttest_rel(*means).confidence_interval()))
    assert (found["n_shared"], found["n_only_candidate"], found["n_only_baseline"]) == (41, 3, 1)
    out = run("consistency", tmp_path / "pr", "--baseline", tmp_path / "main").out
    assert "'s42', 's43' and 's44'" in out
    assert f"about {found['more_needed']:,} more scenarios would settle it" in out


def test_from_two_scenarios_the_interval_stays_on_the_scale_and_rules_nothing_out(run, save, change):
    old, new = trials([1, 1]), trials([1, 0])
    assert [change("consistency", old, new)[key] for key in ("low", "high", "verdict")] == [-1, 1, "cannot tell"]
    printed = run("consistency", save(new, "new.csv"), "--baseline", save(old, "old.csv")).out
    assert "too few scenarios to rule out any loss" in printed


def test_with_nothing_in_common_it_is_unpaired_and_says_so(run, change, tmp_path):
    new = trials([0.3] * 40).assign(scenario=lambda frame: "other " + frame.scenario)
    found = change("consistency", trials([0.9] * 40), new)
    assert (found["is_paired"], found["n_shared"], found["verdict"]) == (False, 0, "worse")
    assert "compared unpaired" in run("consistency", tmp_path / "pr", "--baseline", tmp_path / "main").out


def test_the_scenarios_that_moved_are_named_with_their_reasons(change):
    old, new = trials([1, 1, 0, 1, 1], n_trials=10), trials([0, 1, 1, 1, 1], n_trials=10)
    new.loc[[10, 11, 12], "score"] = 0
    found = change("consistency", old, new.assign(reason=np.where(new.score, "", "Timed out")))
    assert (found["broke"], found["became_flaky"], found["fixed"]) == (["s0"], ["s1"], ["s2"])
    assert found["significant"] == ["s0", "s2"]
    assert {row["scenario"]: row["reason"] for row in found["scenarios"]}["s0"] == "Timed out"


def test_the_rows_and_the_slice_that_lost_are_found_in_any_order_of_rows(change):
    old, new = predictions(), damaged(predictions())
    found = change("selective", old, new.sample(frac=1, random_state=0), "--by=lang", "--threshold=0.8")
    assert found["n_right_to_wrong"] == ((old.correct > new.correct) & (new.confidence >= 0.8)).sum()
    assert [(row["slice"], row["is_significant"]) for row in found["slices"]] == [("de", True)]


def test_copies_of_a_row_are_no_more_evidence_and_weights_count(change):
    old = predictions(size=600)
    new = damaged(old)
    alone = change("selective", old, new)
    copies = [pd.concat([frame.assign(sample=n) for n in range(10)]) for frame in (old, new)]
    tenfold = change("selective", *copies, "--cluster=id", "--id=id", "--id=sample")
    assert tenfold["n_shared"] == 600
    assert tenfold["high"] - tenfold["low"] > 0.8 * (alone["high"] - alone["low"])
    weighted = (frame.assign(sample_weight=np.where(frame.lang == "de", 1, 20)) for frame in (old, new))
    assert change("selective", *weighted)["difference"] < alone["difference"] / 4


def test_several_are_paired_by_name_and_one_without_a_partner_is_named(run_json, save):
    def of(seed, **chances):
        return pd.concat([trials([chance] * 40, seed, agent=name) for name, chance in chances.items()])

    found = run_json(
        "consistency", save(of(1, b=0.2, a=0.9, c=0.5), "new.csv"), "--baseline", save(of(2, a=0.3, b=0.9), "old.csv")
    )
    verdicts = {result["name"]: (result["change"] or {}).get("verdict") for result in found["results"]}
    assert verdicts == {"a": "better", "b": "worse", "c": None}
    assert any("Only the candidate has 'c'" in notice for notice in found["notices"])


def test_a_baseline_inside_the_folder_of_the_candidate_is_not_pooled_with_it(run_json, save, tmp_path):
    baseline = save(trials([1] * 30, agent="a"), "runs/old.csv")
    save(trials([0] * 30, agent="a"), "runs/new.csv")
    (result,) = run_json("consistency", tmp_path / "runs", "--baseline", baseline)["results"]
    assert (result["mean"], result["change"]["before"]) == (0, 1)


@pytest.mark.parametrize(
    ("baseline", "cause"),
    [
        (None, "The baseline cannot be opened"),
        (predictions(), "holds predictions, and not trials"),
        (trials([0.5] * 9).rename(columns={"score": "reward"}), "score"),
    ],
)
def test_a_baseline_that_cannot_serve_is_an_error(run, save, tmp_path, baseline, cause):
    path = tmp_path / "gone.csv" if baseline is None else save(baseline, "old.csv")
    finished = run("consistency", save(trials([0.5] * 9), "new.csv"), "--baseline", path, *GATE)
    assert (finished.status, finished.out) == (2, "")
    assert "baseline" in finished.err
    assert cause in finished.err


def test_a_gate_on_the_change_needs_a_baseline(run):
    finished = run("consistency", SAMPLE_FOLDER / "agents", *GATE)
    assert (finished.status, "--baseline" in finished.err) == (2, True)


def test_users_text_stays_text_in_markdown(run, save):
    names = ["@team", "[a](http://x.invalid)", "a|b", "<img src=x>", "#12", "www.x.invalid", "`a` *b*", "</details>"]
    old, new = (trials([chance] * 8).assign(scenario=np.repeat(names, 4), agent="@bot_1") for chance in (1, 0))
    out = run("consistency", save(new, "new.csv"), "--baseline", save(old, "old.csv"), "--markdown").out
    html = MarkdownIt("commonmark").enable("table").render(out)
    assert {"a", "img"}.isdisjoint(re.findall(r"<(\w+)", html))
    assert html.count("</details>") == html.count("<details>") > 0
    assert not re.search(r"@\w|#\d|www\.\w|http://", re.sub(r"<code>.*?</code>", "", html))
    assert "a|b" in html


@pytest.mark.parametrize("answer", [None, "--model-column=version", "--model-column="])
def test_three_runs_are_followed_in_their_order(run_json, save, answer):
    runs = {name: predictions(seed) for seed, name in enumerate(["v10", "v2", "v9"])}
    paths = [save(frame, f"model-{name}.csv") for name, frame in runs.items()]
    aurcs = [run_json("selective", path)["results"][0]["aurc"] for path in paths]
    together = pd.concat([frame.assign(version=name) for name, frame in runs.items()]).drop(columns="id")
    found = run_json("selective", *([save(together, "all.csv"), answer] if answer else paths))
    (table,) = next(part for part in found["sections"] if part["title"] == "Over runs")["tables"]
    assert [row["run"] for row in table["rows"]] == ["v2", "v9", "v10"]
    assert [row["aurc"] for row in table["rows"]] == approx([*aurcs[1:], aurcs[0]])
    assert all(row["aurc_low"] < row["aurc"] < row["aurc_high"] for row in table["rows"])


@pytest.mark.parametrize(("chance", "status", "opening"), [(0.9, 0, "Cannot tell"), (0.5, 1, "Worse")])
def test_the_recipe_for_ci(save, tmp_path, chance, status, opening):
    recipe = (Path(__file__).parents[2] / "docs" / "baselines.md").read_text(encoding="utf-8")
    script = re.search(r"(?s)name: Compare\n.*?run: \|\n(.*?)\n      - ", recipe)[1]
    save(trials([0.9] * 50), "baseline/trials.csv"), save(trials([chance] * 50, seed=1), "results/trials.csv")
    environment = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin", "GITHUB_STEP_SUMMARY": "page.md"}
    finished = subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=tmp_path, env=environment, check=False)
    assert finished.returncode == status
    assert f"**{opening}" in (tmp_path / "summary.md").read_text() == (tmp_path / "page.md").read_text()


def test_a_metric_that_may_be_a_fault_is_asked_about_and_then_judged_that_way(run, save, change):
    old, new = (frame.rename(columns={"score": "hallucinated"}) for frame in (trials([0.0] * 50), trials([0.5] * 50)))
    flags = ("--metric=hallucinated",)
    asked = run("consistency", save(new, "new.csv"), "--baseline", save(old, "old.csv"), *flags)
    assert (asked.status, "--better lower" in asked.err) == (2, True)
    found = change("consistency", old, new, *flags, "--better=lower")
    assert (found["verdict"], found["n_fixed"]) == ("worse", 0)
    assert found["worst_loss"] == found["high"] > found["difference"] > 0.3
    assert change("consistency", old, new, *flags, "--better=higher")["verdict"] == "better"


def test_an_agent_without_a_partner_fails_the_gate_and_each_agent_has_its_own_change(run, run_json, save):
    def agents(**chances):
        return pd.concat(trials([chance] * 50, agent=name) for name, chance in chances.items())

    files = (save(agents(a=0.9, b=0.3, c=0.1), "new.csv"), "--baseline", save(agents(a=0.9, b=0.9, d=0.9), "old.csv"))
    changes = {result["name"]: result["change"] for result in run_json("consistency", *files)["results"]}
    assert (changes["a"]["difference"], changes["b"]["verdict"], changes["c"]) == (0, "worse", None)
    assert "c, score: change.worse is undefined" in run("consistency", *files, *GATE).err


def test_a_candidate_that_gives_no_number_for_its_errors_is_not_called_better(change):
    old = predictions()
    new = old.assign(confidence=old.confidence.mask((old.correct == 0) & (old.index % 2 == 0)))
    found = change("selective", old, new, "--margin=0.01")
    assert (found["verdict"], found["worst_loss"]) == ("cannot tell", None)


def test_sides_with_hardly_anything_in_common_are_compared_unpaired(change):
    old, new = runs_of("consistency")
    found = change(
        "consistency", old, new.assign(scenario=new.scenario.where(new.scenario == "s0", new.scenario + "x"))
    )
    assert (found["verdict"], found["is_paired"]) == ("worse", False)


def test_rows_without_an_id_in_another_order_are_compared_unpaired(change):
    old = predictions().drop(columns="id")
    found = change("selective", old, old.sample(frac=1, random_state=0))
    assert (found["difference"], found["is_paired"], "rows" in found) == (0, False, False)


@pytest.mark.parametrize(
    ("view", "new", "flags", "cause"),
    [
        ("consistency", trials([0.6] * 50).eval("score = 100 * score"), (), "same scale"),
        ("consistency", trials([0.6] * 50), ("--margin=5",), "0.05"),
        ("selective", pd.concat(predictions(n).assign(date=f"2026-01-0{n}") for n in (1, 2, 3)), (), "several runs"),
    ],
)
def test_a_comparison_that_would_mislead_is_refused(run, save, view, new, flags, cause):
    result = run(view, save(new, "new.csv"), "--baseline", save(runs_of(view)[0], "old.csv"), *flags)
    assert (result.status, cause in " ".join(result.err.split())) == (2, True)


@pytest.mark.parametrize(
    "dates",
    [
        ("11/30/2025", "12/7/2025", "1/4/2026"),
        ("30.11.2025", "07.12.2025", "04.01.2026"),
        ("Nov 2025", "Dec 2025", "Jan 2026"),
    ],
)
def test_runs_are_in_the_order_of_their_dates_however_those_are_written(run_json, save, dates):
    log = save(
        pd.concat(predictions(n, 200).drop(columns="id").assign(date=date) for n, date in enumerate(dates)), "log.csv"
    )
    assert tuple(row["run"] for row in run_json("selective", log)["results"][0]["runs"]) == dates
    log = save(pd.concat(trials([0.5] * 20, date=date) for date in dates), "agent.csv")
    found = run_json("consistency", log, "--agent-column=date", "--runs=date")
    (table,) = next(part for part in found["sections"] if part["title"] == "Over runs")["tables"]
    assert tuple(row["run"] for row in table["rows"]) == dates
