"""What the commands write, and how they end."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from evaldial_app.core.bundled import SAMPLE_FOLDER

COMMAND = [sys.executable, "-m", "evaldial_app"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SAMPLE_FOLDER / "agents", "runs")
    shutil.copy(SAMPLE_FOLDER / "hashes.csv", "hashes")
    shutil.copy(Path(__file__).parents[1] / "stored" / "policy-1.json", "policy.json")
    Path("run.csv").write_text("confidence,correct\n" + ".9,1\n" * 190 + ".6,0\n" * 10)
    Path("runs/config.json").write_text('{"seed": 1}')
    Path("link.json").symlink_to("runs/SmolLM2-135M-t0.7.json")
    Path("twin.csv").hardlink_to("run.csv")
    return lambda: {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("consistency runs --output-json runs/SmolLM2-135M-t0.7.json", "is being read"),
        ("consistency runs --output-json runs/../runs/config.json", "is being read"),
        ("consistency runs --output-json link.json --report r.html", "is being read"),
        ("selective run.csv --policy policy.json --save-policy policy.json", "is being read"),
        ("calibration run.csv --save-recalibrated twin.csv", "is being read"),
        ("retrieval --documents hashes --report hashes", "is being read"),
        ("selective run.csv --save-policy out --report ./out", "two outputs"),
        *((f"report run.csv -o r.{suffix}", "or end it in one of .md, .png") for suffix in ("docx", "JPG", "eps")),
        ("report run.csv -o r.md --figure 2", "One chart is written as .png"),
        ("report run.csv -o r.svg --figure 9", "Risk against coverage"),
        ("selective run.csv --figure 2", "Name that file too"),
        ("selective run.csv --report r.json", "Name it r.html"),
        ("calibration run.csv --save-recalibrated r.parquet", "what is written is CSV"),
        ("consistency runs --output-json r.csv", "what is written is JSON"),
        ("probe run.csv -o r.xlsx", "what is written is CSV"),
        ("selective run.csv --save-policy absent/p.json", "cannot be written"),
        ("selective run.csv --save-policy runs", "cannot be written"),
    ],
)
def test_a_refused_output_changes_no_file(run, folder, arguments, cause):
    before, finished = folder(), run(*arguments.split())
    assert (finished.status, cause in finished.err, folder() == before) == (2, True, True), finished.err


def test_a_job_renews_its_own_figures_in_the_folder_that_it_reads(run, folder):
    for missing in ("zero", "drop"):
        assert run("consistency", "runs", "--missing", missing, "--output-json", "runs/out.json").status == 0
    assert len(json.loads(Path("runs/out.json").read_text())) == 3


def test_a_failed_write_leaves_the_old_file_and_a_good_one_keeps_its_link_and_mode(run, folder, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    Path("latest.json").symlink_to("policy.json")
    Path("policy.json").chmod(0o640)
    before = folder()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        assert "No space left" in run("selective", "run.csv", "--save-policy", "latest.json").err
    assert folder() == before
    assert run("selective", "run.csv", "--save-policy", "latest.json").status == 0
    assert (Path("latest.json").is_symlink(), Path("policy.json").stat().st_mode & 0o777) == (True, 0o640)
    assert json.loads(Path("policy.json").read_text())["about"]["observed"]["n"] == 200


def test_a_device_is_written_to(folder):
    arguments = ["selective", "run.csv", "--quiet", "--save-policy", "/dev/stdout"]
    assert json.loads(subprocess.check_output([*COMMAND, *arguments]))["format"] == "evaldial-policy"


@pytest.mark.parametrize("encoding", ["cp932", "ascii"])
@pytest.mark.parametrize("arguments", ["calibration é.csv", "retrieval hashes", "selective é.csv run.csv --compare"])
@pytest.mark.slow
def test_a_narrow_encoding_prints_everything(folder, encoding, arguments):
    shutil.copy("run.csv", "é.csv")
    finished = subprocess.run(
        [*COMMAND, *arguments.split()], env=os.environ | {"PYTHONIOENCODING": encoding}, capture_output=True
    )
    assert (finished.returncode, finished.stderr, b"\\u" in finished.stdout) == (0, b"", False)
    assert (b"\\xe9" in finished.stdout) == ("é" in arguments)


@pytest.mark.parametrize("fault", [ZeroDivisionError("oops"), SystemExit(1), EOFError()])
def test_only_a_failed_requirement_exits_with_1(run, folder, monkeypatch, fault):
    def fail(*_):
        raise fault

    assert run("selective", "run.csv", "--require", "accuracy>0.999").status == 1
    monkeypatch.setattr("evaldial_app.shells.cli.analysis.findings_of", fail)
    finished = run("selective", "run.csv", "--require", "accuracy>0.9")
    assert (finished.status, "Traceback" in finished.err) == (3, False)


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_closed_pipe_is_no_failed_requirement(folder, flags):
    reading, writing = os.pipe()
    os.close(reading)
    finished = subprocess.run([*COMMAND, "selective", "run.csv", *flags], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (finished.returncode, finished.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("consistency runs --agent nope", "There is no agent 'nope'"),
        ("retrieval hashes --code-set nope", "There is no set of codes 'nope'"),
        ("selective two.csv --against nope", "There is no model 'nope'.\nChoose with:\n  --against B"),
        ("selective two.csv --against A", "cannot be compared with itself"),
        ("selective two.csv --by topic --slice x --against B", "B has no row where 'topic' is 'x'"),
        ("selective two.csv --by topic --slice x --focus B", "B has no row where 'topic' is 'x'"),
        ("calibration two.csv --by topic --slice x --focus B", "B has no row where 'topic' is 'x'"),
    ],
)
def test_no_model_stands_in_for_the_one_that_is_named(run, folder, arguments, message):
    Path("two.csv").write_text("model,topic,confidence,correct\nA,x,.95,1\nA,y,.95,1\nB,y,.95,0\n")
    finished = run(*arguments.split())
    assert (finished.status, finished.out, message in finished.err) == (2, "", True), finished.err
    assert "At 0.90 A answers" in run("selective", "two.csv", "--by", "topic", "--slice", "x").out
