"""The examples and commands of each released manual, run against today's code."""

import doctest
import json
import os
import shlex
import shutil
import subprocess
import sys
import urllib.request
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from pytest import approx

from tests.browser.server import free_port, running

ROOT = Path(__file__).parents[2]
MANUALS = sorted((ROOT / "tests" / "stored").glob("manual-*"))
WRITING = ("-o", "--save-policy", "--save-recalibrated")


@pytest.fixture(params=MANUALS, ids=lambda path: path.name)
def manual(request, tmp_path, monkeypatch):
    """Its commands run in a folder that has the samples, and the files that it leaves to the reader."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "sample_data", "sample_data")
    rows = pd.DataFrame({"confidence": [0.9, 0.8, 0.7], "correct": [1, 0, 1]})
    rows.to_csv("run.csv", index=False), rows.to_parquet("other.parquet")
    Path("names.txt").write_text("Amsterdam\nCopenhagen\nMontevideo\n")
    Path("big_run").mkdir()
    np.save("big_run/database_codes.npy", np.tri(4, 8)), np.save("big_run/database_labels.npy", [0, 0, 1, 1])
    return request.param


def test_the_python_examples_print_what_they_did(manual):
    failed, attempted = doctest.testfile(str(manual / "examples.txt"), module_relative=False, encoding="utf-8")
    text = (manual / "examples.txt").read_text(encoding="utf-8")
    assert (failed, attempted) == (0, text.count(">>> "))


@pytest.mark.slow
def test_the_commands_succeed_and_give_the_figures_that_they_did(manual, run, run_json, monkeypatch):
    browser = subprocess.check_output([sys.executable, "-m", "tests.browser.chromium"], cwd=ROOT, text=True)
    monkeypatch.setenv("BROWSER_PATH", browser.strip())  # It draws the images.
    figures = json.loads((manual / "figures.json").read_text())
    with LocalCluster(n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None) as dask:
        for line in (manual / "commands.txt").read_text().splitlines():
            words = shlex.split(line.replace("127.0.0.1:8786", dask.scheduler_address), comments=True)
            start = words.index("evaldial")
            variables, arguments = dict(word.split("=") for word in words[:start]), words[start + 1 :]
            if arguments[0] == "serve" or Path(arguments[0]).is_file():
                check_that_it_serves(arguments, variables)
                continue
            finished = run(*arguments)
            assert finished.status == 0, (line, finished.err)
            written = [path for flag, path in pairwise(arguments) if flag in WRITING]
            assert all(Path(path).stat().st_size for path in written), line
            if expected := figures.pop(line, None):
                results = run_json(*arguments)["results"]
                for result, released in zip(results, expected, strict=True):
                    assert {key: result[key] for key in released} == approx(released), line
    assert not figures


def check_that_it_serves(arguments, variables):
    port = free_port()
    base = arguments[arguments.index("--base-path") + 1] + "/" if "--base-path" in arguments else ""
    command = [sys.executable, "-m", "evaldial_app", *arguments, "--no-browser", f"--port={port}"]
    with running(command, port, env=os.environ | variables) as address:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"{address}/{base}_stcore/health") as answer:
            assert answer.status == 200
