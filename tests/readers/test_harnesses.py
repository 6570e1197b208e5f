"""Each harness's files and traps, as plain data."""

import io
import json
import subprocess
import sys
import zipfile
from itertools import permutations

import pytest

from evaldial import InputError
from evaldial.readers import Source, read_trials
from evaldial.readers._folder import Folder, open_path
from evaldial.readers._kinds import kinds_of
from tests.conftest import as_bytes
from tests.readers.test_trials import EXPECTED, TRIALS, lines, names, promptfoo, scores_of, tau, tau2, terminal_bench

CRASH = 9  # As `scores_of` shows one.
DATE = "2026-01-01T10-00-00.5"


def uploaded(files):
    return Folder.from_sources("up", [Source.from_bytes(f"up/{name}", as_bytes(files[name])) for name in files])


def by_agent(read, metric=None):
    return {agent.name: scores_of(agent, metric) for agent in read.agents}


def warnings(read):
    return " ".join(notice.text for notice in read.notices if notice.warning)


@pytest.fixture(params=["on disk", "uploaded"])
def read_folder(request, write, tmp_path):
    def read_folder(files):
        if request.param == "uploaded":
            return read_trials(uploaded(files))
        for name, content in files.items():
            write(f"up/{name}", content)
        return read_trials(tmp_path / "up")

    return read_folder


def harbor_trial(task, number, reward, version="1.0", **more):
    return {
        "schema_version": 1,
        "id": f"{task}{number}",
        "task_name": task,
        "task_id": {"path": task},
        "config": {"job_id": "job", "agent": {"kwargs": {"api_key": f"secret{number}"}}},
        "agent_info": {"name": "bot", "version": version, "model_info": {"name": "m"}},
        "verifier_result": None if reward is None else {"rewards": {"reward": reward}},
        "exception_info": {"exception_type": "AgentTimeoutError"},
    } | more


def helm_row(instance, number, stats, split="test", **more):
    stats = [{"name": {"name": name, "split": split}, "count": 1, "mean": mean} for name, mean in stats.items()]
    return {"instance_id": instance, "train_trial_index": number, "stats": stats} | more


def helm_spec(subject="law", **adapter):
    scenario = {"class_name": "Quiz", "args": {"subject": subject}}
    return {"name": "quiz:model=m", "scenario_spec": scenario, "adapter_spec": {"model": "m"} | adapter}


def swebench_report(**ids):
    return {"resolved_ids": [], "unresolved_ids": [], "submitted_ids": []} | {f"{k}_ids": [*v] for k, v in ids.items()}


def junit(*cases, suite='name="s"'):
    body = "".join(f'<testcase classname="t" name="{name}">{inside}</testcase>' for name, inside in cases)
    return f"<testsuite {suite}>{body}</testsuite>"


def inspect_log(values, *, params=None, config=None, status="success", **about):
    samples = [
        {"id": name, "epoch": 1} | ({"error": "x"} if value is None else {"scores": {"match": {"value": value}}})
        for name, value in values.items()
    ]
    plan = {"steps": [{"solver": "agent", "params": params or {}}], "config": config or {}}
    return {"status": status, "eval": {"model": "m", "task": "quiz"} | about, "plan": plan, "samples": samples}


def lm_eval_rows(scores, **more):
    return [{"doc_id": doc, "filtered_resps": ["1"], "em": score} | more for doc, score in enumerate(scores)]


def openai_record(events, run="r1", command=""):
    spec = {"completion_fns": ["m"], "eval_name": "quiz.dev", "run_id": run, "run_config": {"command": command}}
    rows = [{"sample_id": sample, "type": kind, "data": data} for sample, kind, data in events]
    return lines([{"spec": spec}, {"final_report": {"accuracy": 0.5}}, *rows])


def tau2_folder():
    run = tau2()
    simulations = run.pop("simulations")
    index = [{**entry, "reward": entry["reward_info"]["reward"], "reward_info": None} for entry in simulations]
    files = {f"simulations/{simulation['id']}.json": simulation for simulation in simulations}
    return run, index, files


def test_a_harbor_job_keeps_early_crashes_and_reads_nothing_inside_a_trial(read_folder):
    files = {"result.json": {"n_total_trials": 9, "stats": {"n_completed_trials": 8}}}
    for task, number, score in TRIALS:
        folder = f"{task}__{number}"
        files[f"{folder}/result.json"] = harbor_trial(task, number, score, "unknown" if score is None else "1.0")
        files[f"{folder}/config.json"] = {"task": {"path": task}, "trial_name": folder, "trials_dir": "up"}
        files[f"{folder}/verifier/report.xml"] = junit(("x", ""))
        files[f"{folder}/artifacts/scores.csv"] = "task,run,score\nx,1,1\nx,2,1\n"
    read = read_folder(files)
    assert by_agent(read) == {"bot · m": EXPECTED}
    assert read.metrics == ("reward",)
    assert warnings(read) == "up/result.json is the summary of an unfinished Harbor job: 8 of 9 trials ran."


def test_harbor_voids_spoiled_rewards_and_counts_a_regraded_trial_once():
    regraded = harbor_trial("b", 1, 1, config={"source_trial": {"trial_id": "b0"}})
    trials = [harbor_trial("a", 0, 1, reward_valid=False), harbor_trial("b", 0, 0), regraded]
    read = read_trials(uploaded({f"{number}/result.json": trial for number, trial in enumerate(trials)}))
    assert by_agent(read) == {"bot · m": {"a": [CRASH], "b": [1]}}
    assert "not valid" in warnings(read)
    assert "'up/1/result.json', retried or graded again in 'up/2/result.json'" in warnings(read)


def test_harbor_agents_differ_by_version():
    read = read_trials(uploaded({f"{v}/result.json": harbor_trial("a", v, 1, version=v) for v in "12"}))
    assert names(read) == ["bot · m (version=1)", "bot · m (version=2)"]


def test_helm_joins_rows_and_sets_perturbations_splits_and_bookkeeping_aside(read_folder):
    rows = [
        helm_row("id0", 0, {"num_prompt_tokens": 80, "max_prob": 1}),
        helm_row("id0", 0, {"wer": 0.25}, perturbation={"name": "typos", "computed_on": "perturbed", "prob": 0.1}),
        helm_row("id0", 0, {"wer": 1}),
        helm_row("id0", 1, {"wer": 0}),
        helm_row("id1", 0, {"wer": 0.5}, split="valid"),
    ]
    read = read_folder({"run/per_instance_stats.json": rows, "run/run_spec.json": helm_spec()})
    assert {metric: by_agent(read, metric)["m"] for metric in read.metrics} == {
        "wer": {"id0": [0, 1]},
        "wer,typos,prob=0.1": {"id0": [0.25]},
        "wer,valid": {"id1": [0.5]},
    }
    assert read.metrics[0] == "wer"
    assert "left 1 trial out of 'wer'" in warnings(read)


def test_helm_scenarios_share_ids_and_adapters_are_agents(read_folder):
    specs = [helm_spec("law", temperature=0), helm_spec("art", temperature=0), helm_spec("law", temperature=1)]
    files = {f"{number}/run_spec.json": spec for number, spec in enumerate(specs)}
    files |= {f"{n}/per_instance_stats.json": [helm_row("id0", 0, {"exact_match": n % 2})] for n in range(3)}
    assert by_agent(read_folder(files)) == {
        "m (temperature=0)": {"quiz,subject=art/id0": [1], "quiz,subject=law/id0": [0]},
        "m (temperature=1)": {"quiz,subject=law/id0": [0]},
    }


def test_swebench_outcomes(write):
    report = swebench_report(
        resolved="a", unresolved="b", empty_patch="c", error="d", incomplete="e", submitted="abcdf"
    )
    read = read_trials(write("m.run1.json", report))
    assert by_agent(read) == {"m": {"a": [1], "b": [0], "c": [0], "d": [CRASH]}}
    assert "1 instance left out as not run ('e')" in warnings(read)
    assert "1 prediction left out as not evaluated ('f')" in warnings(read)


@pytest.mark.parametrize(
    ("files", "agents"),
    [
        (["gpt-4.1.run1", "gpt-4.1.run2", "gpt-4.5.run1"], ["gpt-4.1", "gpt-4.5"]),
        (["gpt-4.1", "gpt-4.5"], ["gpt-4.1", "gpt-4.5"]),
        (["m.1", "m.2", "m.nightly_1", "m.nightly_2"], ["m", "m.nightly"]),
        (["m.short_prompt", "m.long_prompt"], ["m.long_prompt", "m.short_prompt"]),
    ],
)
def test_swebench_runs_are_pooled_where_only_a_counter_differs(files, agents):
    assert names(read_trials(uploaded({f"{file}.json": swebench_report(resolved="a") for file in files}))) == agents


@pytest.mark.parametrize("older", [False, True])
def test_evalplus_plus_needs_both_to_pass(older, write):
    statuses = [("pass", "pass"), ("fail", "pass"), ("pass", "timeout")]
    samples = [{"base_status": base, "plus_status": plus} for base, plus in statuses]
    if older:
        tests = {
            key: [[row[f"{key}_status"].replace("pass", "success"), []] for row in samples] for key in ("base", "plus")
        }
        samples = {"nfiles": 3} | tests
    read = read_trials(write("m_eval_results.json", {"eval": {"T/0": samples}}))
    assert by_agent(read) == {"m": {"T/0": [0, 0, 1]}}
    assert by_agent(read, "base") == {"m": {"T/0": [0, 1, 1]}}


def test_evalplus_with_base_tests_only(write):
    assert read_trials(write("m.json", {"eval": {"T/0": [{"base_status": "pass", "plus_status": None}]}})).metrics == (
        "base",
    )


def test_openai_evals_counts_only_scores():
    events = [
        *((sample, "sampling", {"sampled": "1"}) for sample in "abcd"),
        ("a", "match", {"correct": True}),
        ("a", "metrics", {"f1": 0.5, "choice": "Yes"}),
        ("b", "match", {"correct": False}),
        ("c", "error", {"message": "x"}),
    ]
    commands = ["", "", "oaieval m quiz --completion_args temperature=1"]
    read = read_trials(
        uploaded({f"{n}.jsonl": openai_record(events, n, command) for n, command in enumerate(commands)})
    )
    assert by_agent(read) == {
        "m": {"a": [1, 1], "b": [0, 0], "c": [CRASH, CRASH]},
        "m (temperature=1)": {"a": [1], "b": [0], "c": [CRASH]},
    }
    assert read.metrics == ("correct", "f1")
    assert "1 sample left out as unscored ('d')" in warnings(read)


def test_junit_as_pytest_writes_it(write, tmp_path):
    source = """
import pytest
@pytest.fixture
def broken(): raise OSError
@pytest.fixture
def untidy():
    yield
    raise OSError
def test_passes(): pass
def test_fails(): assert False
def test_fails_twice(untidy): assert False
def test_crashes(broken): pass
def test_skipped(): pytest.skip()
"""
    write("test_it.py", source)
    for run in "12":
        command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", f"--junitxml=ci/junit-{run}.xml"]
        subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    read = read_trials(tmp_path / "ci")
    outcomes = {"passes": 1, "fails": 0, "fails_twice": 0, "crashes": CRASH}
    assert by_agent(read) == {"ci": {f"test_it::test_{name}": [score] * 2 for name, score in outcomes.items()}}
    assert "1 test left out as skipped ('test_it::test_skipped')" in warnings(read)
    assert kinds_of([open_path(tmp_path / "ci")])[0][0] == "trials"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "iso-8859-1"])
def test_junit_repeats_are_trials_and_suites_are_set_ups(encoding, write):
    suites = junit(("é", ""), ("é", "<failure/>"), ("b", ""), suite='name="x"') + junit(("b", "<error/>"))
    text = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?><testsuites>{suites}</testsuites>'
    read = read_trials(write("bot.xml", text.encode(encoding)))
    assert by_agent(read) == {"bot": {"t::é": [0, 1], "t::b (x)": [1], "t::b (s)": [CRASH]}}


def test_junit_attempts_that_the_suite_does_not_count_are_no_passes(write):
    read = read_trials(write("bot.xml", junit(("a", ""), ("a", "<failure/>"), suite='tests="1"')))
    assert by_agent(read) == {"bot": {"t::a": [0]}}
    assert "1 attempt left out" in warnings(read)


def test_junit_files_of_classes_are_one_run_and_other_xml_is_passed_over(read_folder):
    files = {"TEST-A.xml": junit(("a", "<flakyFailure/>")), "TEST-B.xml": junit(("b", "")), "pom.xml": "<project/>"}
    read = read_folder(files)
    assert by_agent(read) == {"up": {"t::a": [1], "t::b": [1]}}
    assert warnings(read) == "up/TEST-A.xml: 1 attempt left out as run again ('t::a')."


def test_a_promptfoo_run_in_both_forms_counts_once():
    rows = [row | {"promptIdx": 0, "id": row["testIdx"]} for row in promptfoo()["results"]["results"]]
    read = read_trials(uploaded({"out.jsonl": lines(rows), "out.json": {"results": {"results": rows}}}))
    assert by_agent(read) == {"bot": EXPECTED}


def test_promptfoo_lines_and_tests_that_share_variables(write):
    rows = [row | {"promptIdx": 0} for row in promptfoo()["results"]["results"]]
    assert by_agent(read_trials(write("p.jsonl", lines(rows)))) == {"bot": EXPECTED}

    def test(wanted, success):
        scores = {"success": success, "score": 1, "failureReason": 0, "namedScores": {wanted: 1}}
        return rows[0] | scores | {"testCase": {"assert": [{"value": wanted}]}}

    for files in ([[test("p", True), test("q", False)] * 2], [[test("p", True)] * 2, [test("q", False)] * 2]):
        [agent] = read_trials(uploaded({f"{n}.jsonl": lines(file) for n, file in enumerate(files)})).agents
        assert sorted(scores_of(agent).values()) == [[0, 0], [1, 1]]
        assert list(scores_of(agent, "p").values()) == [[1, 1]]


@pytest.mark.parametrize("indexed", [0, 3, 8])
def test_tau2_directory_whatever_its_index_has(indexed, read_folder):
    run, index, files = tau2_folder()
    assert by_agent(read_folder({"results.json": run | {"simulation_index": index[:indexed]}} | files)) == {
        "bot": EXPECTED
    }


def test_tau2_directory_by_any_of_its_files(write):
    run, index, files = tau2_folder()
    results = write("run/results.json", run | {"simulation_index": index})
    assert by_agent(read_trials(results)) == {"bot": EXPECTED}
    simulations = [write(f"run/{name}", content) for name, content in files.items()]
    for paths in (simulations, [results, *simulations]):
        assert by_agent(read_trials(*paths)) == {"bot": EXPECTED}


def test_agentbeats_pools_by_participant_and_parts_domains():
    def assessment(agent, domain, reward):
        result = {"domain": domain, "score": 7, "task_rewards": {"0": reward}}
        return {"participants": {"green": domain, "agent": agent}, "results": [result]}

    runs = [("x", "air", 1), ("x", "air", 0), ("x", "shop", 1), ("y", "air", 0)]
    read = read_trials(uploaded({f"team-{number}.json": assessment(*run) for number, run in enumerate(runs)}))
    assert by_agent(read) == {"x": {"air/0": [0, 1], "shop/0": [1]}, "y": {"air/0": [0]}}


@pytest.mark.parametrize("sign", ["policy", "tools", "path", "user"])
def test_tau_domains_share_ids_but_no_scenarios(sign):
    def run(domain, tool):
        signs = {
            "policy": {"traj": [{"role": "system", "content": f"# {domain.title()} Agent Policy\nBe kind."}]},
            "tools": {"info": {"task": {"actions": [{"name": tool}]}}},
            "user": {"info": {"task": {"user_id": domain}}},
        }
        return [row | signs.get(sign, {}) for row in tau()[:2]]

    runs = {"airline": run("airline", "book_reservation"), "retail": run("retail", "cancel_pending_order")}
    files = {f"{domain if sign == 'path' else len(domain)}.json": rows for domain, rows in runs.items()}
    [agent] = read_trials(uploaded(files), group="folder").agents
    assert scores_of(agent) == {f"a ({domain})" if sign == "user" else f"{domain}/a": [1, 1] for domain in runs}


def terminal_bench_runs(models):
    files = {}
    for folder, model in models.items():
        rows = [row | {"id": folder + row["id"]} for row in terminal_bench()]
        files[f"{folder}/results.json"] = {"results": rows}
        files[f"{folder}/run_metadata.json"] = {"run_id": folder, "agent_name": "bot", "model_name": model}
        files |= {f"{folder}/{row['task_id']}/{row['trial_name']}/results.json": row for row in rows}
    return files


@pytest.mark.parametrize(
    ("models", "runs"),
    [
        ({"first": "m", "second": "m", "third": "n"}, {"bot · m": 2, "bot · n": 1}),
        ({"big_1": None, "big_2": None, "small_1": None}, {"bot (big)": 2, "bot (small)": 1}),
    ],
)
def test_terminal_bench_agents_come_from_the_metadata(models, runs, read_folder):
    read = read_folder(terminal_bench_runs(models))
    assert {agent.name: len(agent.trials) / len(TRIALS) for agent in read.agents} == runs
    assert not warnings(read)


def test_terminal_bench_metadata_beside_named_files(write):
    files = terminal_bench_runs({"run": "m"})
    results, metadata, trial, *_ = (write(name, content) for name, content in files.items())
    loose = [Source.from_bytes(path.name, path.read_bytes()) for path in (results, metadata)]
    for paths in ([results], [metadata, results], [trial], loose):
        assert names(read_trials(*paths)) == ["bot · m"]
    assert "bot · m" not in names(read_trials(*loose, loose[0]))  # It could be the metadata of either.
    metadata.write_text("{")
    assert "run_metadata.json is not valid JSON" in warnings(read_trials(results))


@pytest.mark.parametrize(
    ("change", "label"),
    [
        ({"params": {"timeout": 5}}, "agent.timeout=5"),
        ({"task_args": {"level": 2}}, "level=2"),
        ({"task_args": {"solver": "x"}}, "task.solver=x"),
        ({"config": {"temperature": 1}}, "temperature=1"),
        ({"model_args": {"revision": "b"}}, "model.revision=b"),
        ({"config": {"max_connections": 3, "stream_idle_timeout": 5, "cache_prompt": True, "seed": 4}}, None),
        ({"model_args": {"api_key": "secret"}, "model_base_url": "elsewhere"}, None),
    ],
)
def test_inspect_experiments_differ_by_all_but_transport(change, label):
    read = read_trials(uploaded({"1.json": inspect_log({"a": "C"}), "2.json": inspect_log({"a": "I"}, **change)}))
    assert names(read) == (["m", f"m ({label})"] if label else ["m"])


def test_finished_inspect_logs_of_one_task_id_are_trials_unless_they_are_of_one_run(write):
    runs = [("first", "I"), ("second", "I"), ("second", "C")]
    logs = [
        inspect_log({"a": grade}, task_id="t", run_id=run, created=f"2026-01-0{day}T10:00:00+00:00")
        for day, (run, grade) in enumerate(runs, 1)
    ]
    assert by_agent(read_trials(*(write(f"{n}.json", log) for n, log in enumerate(logs)))) == {"m": {"a": [0, 1]}}


def test_an_inspect_retry_replaces_the_first_log_in_any_order(write):
    logs = [
        inspect_log({"a": "C", "b": None}, status="error", task_id="t", created="2026-01-01T12:00:00+03:00"),
        inspect_log({"a": "C", "b": "C"}, task_id="t", created="2026-01-01T10:00:00+00:00"),
        inspect_log({"a": "I", "b": "C"}, task_id="other"),
    ]
    for paths in permutations(write(f"{number}.json", log) for number, log in enumerate(logs)):
        read = read_trials(*paths)
        assert by_agent(read) == {"m": {"a": [0, 1], "b": [1, 1]}}
        assert "Left out: '0.json', retried or graded again in '1.json'." in warnings(read)


@pytest.mark.parametrize("archived", [False, True])
def test_inspect_leaves_out_invalidated_and_unscored_samples(archived, write):
    log = inspect_log({"a": "C", "b": "I", "c": float("nan"), "d": None, "e": "C"}) | {"invalidated": True}
    samples = log["samples"]
    samples[0]["scores"]["judge"], samples[4]["scores"]["judge"] = {"value": 0.5}, {"value": float("nan")}
    summaries = json.dumps(samples)
    samples[1]["invalidation"] = {"author": "someone"}
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("header.json", json.dumps(log | {"samples": None}))
        archive.writestr("summaries.json", summaries)
        for sample in samples:
            archive.writestr(f"samples/{sample['id']}_epoch_1.json", json.dumps(sample))
    read = read_trials(write("log.dat", buffer.getvalue() if archived else log))
    assert by_agent(read) == {"m": {"a": [1], "d": [CRASH], "e": [1]}}
    assert by_agent(read, "judge") == {"m": {"a": [0.5], "d": [CRASH]}}
    for words in ("as invalidated ('b')", "as unscored ('c')", "left 1 trial out of 'judge'"):
        assert words in warnings(read)


@pytest.mark.parametrize("filters", [("filter 1", "filter 2"), ("strict", "loose")])
def test_an_older_lm_eval_log_has_filters_and_no_trials(filters, read_folder):
    files = {f"m/samples_sums_{DATE}.jsonl": lines(lm_eval_rows([0, 1]) + lm_eval_rows([1, 1]))}
    if "strict" in filters:
        configs = {"sums": {"filter_list": [{"name": name} for name in filters]}}
        files[f"m/results_{DATE}.json"] = {"results": {}, "n-shot": {}, "configs": configs}
    read = read_folder(files)
    assert [by_agent(read, f"em,{name}")["m"] for name in filters] == [{"0": [0], "1": [1]}, {"0": [1], "1": [1]}]


@pytest.mark.parametrize("with_results", [False, True])
def test_lm_eval_runs_with_other_shots_are_other_agents(with_results, read_folder):
    files = {}
    for run, shots in enumerate([0, 0, 5]):
        files[f"m/samples_sums_{DATE}{run}.jsonl"] = lines(lm_eval_rows([1, 0], prompt_hash=f"with {shots}"))
        if with_results:
            config = {"model_args": f"pretrained=m,batch_size={run}"}
            files[f"m/results_{DATE}{run}.json"] = {"results": {}, "n-shot": {"sums": shots}, "config": config}
    read = read_folder(files)
    assert sorted(len(agent.trials) for agent in read.agents) == [2, 4]
    assert not with_results or names(read) == ["m (shots=0)", "m (shots=5)"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ({"n_total_trials": 2, "stats": {"n_trials": 2}}, "the summary of a Harbor job"),
        ({"job_name": "j", "jobs_dir": "jobs", "agents": [{"name": "a", "n": 1}]}, "a configuration of Harbor's"),
        ({"task_name": "a", "agent_info": {}}, "Harbor output, but a trial has no 'name'"),
        ({"run_id": "r", "agent_name": "a", "n_concurrent_trials": 4}, "the description of a Terminal-Bench run"),
        (helm_spec(), "a HELM run's specification"),
        ([{"name": {"name": "em"}, "count": 1, "sum": 1, "sum_squared": 1}], "a HELM run's totals"),
        ([{"instance_id": "i", "train_trial_index": 0, "predicted_text": "", "stats": {"em": 1}}], "for display"),
        ([helm_row("id0", 0, {"num_bytes": 3})], "only bookkeeping"),
        ({"results": {"sums": {"em": 1}}, "n-shot": {}}, "lm-evaluation-harness's totals"),
        ({"a.eval": {"status": "success", "eval": {}}}, "a list of Inspect logs"),
        (inspect_log({"a": float("nan")}), "without a single trial: 1 sample left out as unscored"),
        ({"a": {"patch_exists": True, "resolved": True}}, "report on single instances"),
        ([{"instance_id": "a", "model_patch": "diff"}], "patches for SWE-bench"),
        ({"resolved_ids": "a", "unresolved_ids": []}, "'resolved_ids' is no list"),
        ({"participants": {}, "results": [{"score": 1}]}, "no reward for each task"),
        ({"results": {"version": 3, "stats": {}, "results": []}}, "promptfoo output without a single trial"),
        (junit(("a", "<skipped/>")), "without a single trial: 1 test left out as skipped"),
        (junit(("a", ""))[:-5], "damaged or cut-off XML"),
        ('<project name="a"><task score="1"/></project>', "no JUnit report"),
        ('<!DOCTYPE t [<!ENTITY e "x">]>' + junit(("&e;", "")), "declares XML entities"),
    ],
)
def test_a_harness_file_without_results_is_refused_with_the_reason(content, reason, write):
    with pytest.raises(InputError, match=reason):
        read_trials(write("file.dat", content))


def test_a_side_file_without_its_results_is_a_warning_in_a_folder():
    read = read_trials(uploaded({"bot.json": tau(), "results.json": {"results": {}, "n-shot": {}}}))
    assert "up/results.json is lm-evaluation-harness's totals" in warnings(read)
