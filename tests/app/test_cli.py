import re
import socket
import subprocess
import sys

import pandas as pd
import pytest
from pytest import approx

from evaldial import InputError, set_limits

FOUR_ROWS = "confidence,correct\n.9,1\n.8,0\n.7,1\n.6,1\n"


def test_selective_prints_the_sentence_the_tables_and_what_it_read(run, write):
    printed = run("selective", write("run.csv", FOUR_ROWS), "--threshold", 0.8, "--threshold", 0.95)
    assert printed.status == 0
    assert "At 0.80 the model answers 50.0% of cases and is right on 50.0% of them." in printed.out
    assert "95% precision is reached from 0.90, at 25.0% coverage, but cannot be certified" in printed.out
    assert "0.2708" in printed.out
    assert "no row reaches the threshold" in printed.out
    assert "read 'confidence' as the confidence and 'correct' as right or wrong" in printed.out


def test_selective_json(run_json, write):
    output = run_json("selective", write("run.csv", "confidence,correct\n.9,0\n.8,0\n"))
    (result,) = output["results"]
    assert list(output) == ["schema_version", "results", "notices", "plan", "sections"]
    assert output["schema_version"] == 1
    assert (result["name"], result["n"], result["auroc"], result["target"]) == ("run", 2, None, None)
    assert [point["threshold"] for point in result["operating_points"]] == [0.7, 0.78, 0.84, 0.9, 0.95, 1]
    assert [point["precision"] for point in result["operating_points"]] == [0, 0, 0, 0, None, None]


@pytest.mark.parametrize(
    ("text", "options", "ece", "notice"),
    [
        ("confidence,correct\n95,0\n80,0\n60,0", "", 0.783333, "read as percent"),
        ("confidence,correct\nNaN,0\n.9,1", "", 0.1, "1 row left out"),
        ("z,y\n.5,1\n-3,0", "--probability z --outcome y --scale logit", 0.21248, "positive-class"),
        ("prob,label\n.2,1\n.8,1", "", 0.5, "positive-class"),
        ("prob,label\n.2,1\n.8,1", "--kind top-label", 0.3, "top-label"),
        ("confidence,correct\n" + ".8,1\n.8,0\n" * 5, "--bins 5 --binning mass", 0.3, "top-label"),
    ],
)
def test_calibration_json(run_json, write, text, options, ece, notice):
    output = run_json("calibration", write("run.csv", text), *options.split())
    (result,) = output["results"]
    assert result["ece"] == approx(ece, abs=1e-5)
    assert sum(row["count"] for row in result["bins"]) == result["n"]
    assert notice in " ".join(output["notices"])


@pytest.mark.parametrize(
    ("rows", "sentence"),
    [
        (".9,1\n.9,0\n" * 100, "The model is over-confident by 40.0 points: its ECE of 0.4000 is above the noise"),
        (".6,1\n" * 100, "is under-confident by 40.0 points"),
        (".9,1\n.9,0\n.6,1\n.6,1\n" * 100, "is over-confident in places and under-confident in others"),
        (".6,1\n.6,1\n", "looks under-confident by 40.0 points, but that may be chance"),
        (".5,1\n.5,0\n" * 5, "has too few rows in its bins to judge"),
        (".5,1\n.5,0\n" * 100, "but the true one may be up to 0.069"),
        (".5,1\n.5,0\n" * 500, "looks calibrated: its ECE of 0.0000 is within the chance limit of 0.03"),
    ],
    ids=range(7),
)
def test_the_calibration_sentence(run, write, rows, sentence):
    assert sentence in run("calibration", write("run.csv", f"confidence,correct\n{rows}")).out


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("a_conf,b_conf,correct\n.1,.2,1", "selective", "--confidence b_conf"),
        ("score,correct\n20,1\n30,0", "calibration", "first:\n  --scale percent"),
        ("entropy,correct\n.2,1\n.9,0", "calibration", "uncertainties, where lower is surer"),
        ("confidence,correct\n.5,2", "selective", "holds '2' in row 1"),
        (FOUR_ROWS, "selective --target-precision 95", "target precision should be less than or equal to 1"),
        (FOUR_ROWS, "selective --threshold nan", "finite"),
        (FOUR_ROWS, "calibration --bins 0", "bins should be greater"),
        (FOUR_ROWS, "calibration --kind positive-class", "needs a probability and an outcome"),
        (FOUR_ROWS, "selective --labels-file absent.csv", "There is no file absent.csv"),
        (FOUR_ROWS, "serve absent.csv", "There is no file absent.csv"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(run, write, text, arguments, message):
    printed = run(*arguments.split(), write("run.csv", text))
    assert (printed.status, printed.out) == (2, "")
    assert message in printed.err


def test_a_port_in_use_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        printed = run("serve", "--port", port, "--no-browser")
    assert printed.status == 2
    assert f"port {port}" in printed.err


def test_names_stay_text_in_the_terminal(run, write):
    printed = run("selective", write("run.csv", "model,confidence,correct\n[red]:x:\x1b[2J,.9,1\nb,.9,1\n"))
    assert "[red]:x:\\x1b[2J answers" in printed.out
    assert "\x1b" not in printed.out


@pytest.mark.parametrize(("name", "header"), [("names.txt", ""), ("names.csv", "name\n")])
def test_the_probe_writes_a_file_that_opens(run, run_json, write, tmp_path, name, header):
    reference, output = write(name, f"{header}Amsterdam\nCopenhagen\nReykjavík\n"), tmp_path / "out.csv"
    assert "3 damaged names, 3 of them matched" in run("probe", reference, "-o", output, "--traps", 7).out
    assert set(pd.read_csv(output).original.dropna()) == {"Amsterdam", "Copenhagen", "Reykjavík"}
    (result,) = run_json("selective", output)["results"]
    assert (result["n"], result["accuracy"], result["auroc"]) == (10, 0.3, 1)
    assert "is the reference list" in run("probe", reference, "-o", reference).err


def test_help_lists_the_commands_and_version_prints_one(run):
    assert all(command in run("--help").out for command in ("serve", "selective", "calibration", "probe"))
    assert run("--version").out.startswith("evaldial 0.")


def test_a_file_for_another_command_is_led_to_it(run):
    for command, sample, right in (
        ("selective", "hashes.csv", "retrieval"),
        ("calibration", "agents", "consistency"),
        ("retrieval", "digits.csv", "selective"),
        ("consistency", "hashes.csv", "retrieval"),
    ):
        finished = run(command, f"sample_data/{sample}")
        assert (finished.status, f"Use `evaldial {right}`" in finished.err) == (2, True), command


@pytest.mark.parametrize(
    ("scores", "scales"),
    [([n / 10 - 3 for n in range(100)], ["logit"]), ([-1] * 30 + [*range(2, 72)], ["percent", "logit"])],
    ids=["many are negative", "one sentinel"],
)
def test_only_scales_that_fit_are_offered_and_flagging_is_named(run, write, scores, scales):
    rows = (f"{score},{row % 3 // 2}" for row, score in enumerate(scores))
    asked = run("selective", write("fraud.csv", "\n".join(["score,is_fraud", *rows]))).err
    assert re.findall(r"--scale (\w+)", asked) == scales
    assert "use `evaldial flagging` instead" in asked


def test_the_limit_on_rows_is_told_with_their_number(run, write, monkeypatch):
    monkeypatch.setenv("EVALDIAL_LIMITS", "rows=10")
    assert "has 900 rows" in run("selective", write("run.csv", "confidence,correct\n" + "0.9,1\n" * 900)).err


def test_limits_of_another_type_are_refused_at_once():
    with pytest.raises(InputError, match="not as a dict"):
        set_limits({"rows": 10})


def test_the_readers_are_reached_from_a_plain_import_and_loaded_only_then():
    script = "import evaldial, sys; assert 'pandas' not in sys.modules; evaldial.readers.Source, evaldial.hardware"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("from evaldial_app.shells.cli import commands, serve; import evaldial_app.shells.page.server", {"pandas"}),
        ("main(['selective', 'sample_data/digits.csv', '--json'])", {"numba", "rich.table", "jinja2", "narwhals"}),
        ("main(['consistency', 'sample_data/agents'])", {"numba"}),
    ],
)
def test_a_start_loads_only_what_it_needs(code, unwanted):
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    script = f"{report}; from evaldial_app.cli import main; {code}"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr
    assert not unwanted & set(loaded.split())
