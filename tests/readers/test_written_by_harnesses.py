"""Files that each harness's own classes write. A test is skipped unless its harness is installed."""

import pytest

from evaldial.readers import read_trials
from tests.readers.test_harnesses import CRASH, by_agent
from tests.readers.test_trials import EXPECTED, TRIALS, scores_of

pytestmark = pytest.mark.filterwarnings("ignore")  # Their imports warn of much that is not ours.


@pytest.mark.parametrize("log_format", ["json", "eval"])
def test_written_by_inspect(log_format, tmp_path):
    inspect_ai = pytest.importorskip("inspect_ai")
    from inspect_ai import dataset, log, scorer, solver

    outages = ["b"]

    @solver.solver
    def answers(text):
        async def solve(state, generate):
            if state.sample_id in outages:
                raise OSError(outages.pop())
            state.output.completion = text
            return state

        return solve

    @scorer.scorer(metrics=[scorer.mean()])
    def exact():
        async def score(state, target):
            right = state.output.completion == target.text
            return scorer.Score.unscored() if state.sample_id == "c" else scorer.Score(value="IC"[right])

        return score

    @inspect_ai.task
    def quiz(text):
        samples = [dataset.Sample("?", target=name, id=name) for name in "abc"]
        return inspect_ai.Task(samples, solver=answers(text), scorer=exact(), epochs=2)

    options = {"log_dir": str(tmp_path), "log_format": log_format, "display": "none"}
    [failed] = inspect_ai.eval(quiz("a"), "mockllm/model", max_samples=1, **options)
    [retried] = inspect_ai.eval_retry(failed, max_connections=3, **options)
    [other] = inspect_ai.eval(quiz("b"), "mockllm/model", **options)
    other = log.read_eval_log(other.location)
    spoiled = [sample.uuid for sample in other.samples if sample.id == "a"]
    log.write_eval_log(log.invalidate_samples(other, spoiled, log.ProvenanceData(author="test")), other.location)

    first, second = read_trials(tmp_path).agents
    assert (scores_of(first), scores_of(second)) == ({"a": [1, 1], "b": [0, 0]}, {"b": [1, 1]})
    assert first.to_frame()["score"].mean() == retried.results.scores[0].metrics["mean"].value


def test_written_by_harbor(write, tmp_path):
    trial = pytest.importorskip("harbor.models.trial.result")
    from harbor.models.job.result import JobResult, JobStats

    results = []
    for task, number, score in TRIALS:
        error = trial.ExceptionInfo.from_exception(OSError())
        error.exception_type = "ApiRateLimitError" if score is None else "AgentTimeoutError"
        result = trial.TrialResult(
            task_name=task,
            trial_name=f"{task}__{number}",
            trial_uri="",
            task_id={"path": task},
            task_checksum="",
            config={"task": {"path": task}},
            agent_info={"name": "bot", "version": "1"},
            verifier_result={"rewards": {"reward": 1 if score is None else score}},
            exception_info=error,
        )
        results.append(result)
        write(f"job/{result.trial_name}/result.json", result.model_dump_json())
        write(f"job/{result.trial_name}/config.json", result.config.model_dump_json())
    job = JobResult(id=result.id, started_at=0, n_total_trials=8, stats=JobStats.from_trial_results(results))
    write("job/result.json", job.model_dump_json())
    assert by_agent(read_trials(tmp_path / "job")) == {"bot": EXPECTED}


def test_written_by_terminal_bench(write):
    models = pytest.importorskip("terminal_bench.harness.models")
    rows = [models.TrialResults(trial_name=f"{t}.{n}", task_id=t, instruction="", is_resolved=s) for t, n, s in TRIALS]
    options = {"output_path": "", "no_rebuild": False, "cleanup": False, "log_level": 0}
    metadata = models.RunMetadata(run_id="r", agent_name="bot", model_name="m", **options)
    write("r/run_metadata.json", metadata.model_dump_json())
    results = write("r/results.json", models.BenchmarkResults(results=rows).model_dump_json())
    assert by_agent(read_trials(results)) == {"bot · m": EXPECTED}


def test_written_by_helm(write):
    metric = pytest.importorskip("helm.benchmark.metrics.metric")
    from helm.benchmark.augmentations.perturbation_description import PerturbationDescription
    from helm.common.general import asdict_without_nones

    def row(instance, number, score, perturbation=None):
        stat = metric.Stat(metric.MetricName("exact_match", "test", perturbation=perturbation)).add(score)
        return asdict_without_nones(metric.PerInstanceStats(instance, perturbation, number, [stat]))

    rows = [*(row(*trial) for trial in TRIALS), row("a", 0, 0, PerturbationDescription("typos", robustness=True))]
    read = read_trials(write("bot/per_instance_stats.json", rows))
    assert by_agent(read) == {"bot": EXPECTED}
    assert read.metrics == ("exact_match", "exact_match,typos")


def test_written_by_swebench(write, tmp_path, monkeypatch):
    reporting = pytest.importorskip("swebench.harness.reporting")
    monkeypatch.chdir(tmp_path)
    patches = {"a": "diff", "b": "diff", "c": "", "d": "diff"}
    predictions = {i: {"instance_id": i, "model_name_or_path": "org/m", "model_patch": p} for i, p in patches.items()}
    for instance in "ab":
        folder = reporting.RUN_EVALUATION_LOG_DIR / "run1" / "org__m" / instance
        write(folder / "report.json", {instance: {"patch_exists": True, "resolved": instance == "a"}})
    reporting.make_run_report(predictions, [{"instance_id": instance} for instance in "abcde"], "run1")
    assert by_agent(read_trials(tmp_path)) == {"org__m": {"a": [1], "b": [0], "c": [0], "d": [CRASH]}}


def test_written_by_openai_evals(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")  # Its import makes a client.
    record = pytest.importorskip("evals.record")
    spec = record.RunSpec(["m"], "quiz.dev.v0", "quiz", "dev", {}, "test")
    recorder = record.LocalRecorder(str(tmp_path / "run.jsonl"), spec)
    for sample in "ab":
        recorder.record_sampling("?", "a", sample_id=sample)
        recorder.record_match(sample == "a", sample_id=sample)
    recorder.record_final_report({"accuracy": 0.5})
    recorder.flush_events()
    assert by_agent(read_trials(tmp_path / "run.jsonl")) == {"m": {"a": [1], "b": [0]}}
