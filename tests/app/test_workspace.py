"""The uploads that a server keeps."""

import os
import shutil
import time
from pathlib import Path

import pytest

from evaldial.readers import Source, read_trials
from evaldial_app.hosting.workspace import Upload, Workspace, sweep
from evaldial_app.settings import Settings

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def settings(tmp_path):
    return Settings(keep_folder=str(tmp_path / "kept"), keep_mb=0.01, keep_hours=1)


def upload(number, size=4000):
    return Upload(id=f"{number:012x}", name="a.csv", files=("a.csv",), size=size, uploaded=number), [b"x" * size]


def test_a_browser_finds_only_its_own_and_the_folder_does_not_hold_its_token(settings):
    own = Workspace(settings, "my token")
    assert own.keep([upload(1), upload(2)]) == {}
    assert list(own.uploads()) == [upload(2)[0].id, upload(1)[0].id]
    assert list(own.contents(upload(1)[0])) == upload(1)[1]
    assert Workspace(settings, "another").uploads() == {}
    root = Path(settings.keep_folder)
    assert not any(
        "my token" in str(path) or (path.is_file() and b"my token" in path.read_bytes()) for path in root.rglob("*")
    )
    assert root.stat().st_mode & 0o77 == 0


def test_the_quota_is_for_all_and_its_message_fits_the_case(settings):
    Workspace(settings, "first").keep([upload(1), upload(2)])
    own = Workspace(settings, "second")
    assert list(own.keep([upload(3), upload(4, 20_000), upload(5, 1000)]).values()) == [
        "it takes 4 kB, and this server has 2 kB left of 10 kB for uploads",
        "it takes 20 kB, and this server has 10 kB for uploads",
    ]
    assert list(own.uploads()) == [upload(5)[0].id]
    assert Workspace(settings, "first").keep([upload(1)]) == {}  # It takes its own place.


def test_what_has_expired_or_was_half_written_goes_and_other_files_stay(settings, monkeypatch):
    (own := Workspace(settings, "token")).keep([upload(1), upload(2)])
    root, start = Path(settings.keep_folder), time.time()
    (half := root / ("0" * 32) / ("0" * 12)).mkdir(parents=True)
    os.utime(half, (0, 0))
    (root / "notes.txt").write_text("mine")
    monkeypatch.setattr(time, "time", lambda: start + 3000)
    own.renew(upload(2)[0])
    monkeypatch.setattr(time, "time", lambda: start + 4000)
    assert (own.upload(upload(1)[0].id), list(own.uploads())) == (None, [upload(2)[0].id])
    sweep(settings)
    assert [path.name for path in root.glob("*/*")] == [upload(2)[0].id]
    assert (root / "notes.txt").exists()


def test_a_folder_that_cannot_be_written_is_named_as_the_cause(settings):
    Path(settings.keep_folder).write_text("a file")
    (fault,) = Workspace(settings, "token").keep([upload(1)]).values()
    assert "cannot write to its folder of uploads" in fault


def test_a_server_that_stores_no_shares_keeps_no_uploads_unless_told_to():
    assert (Settings(store_mb=0).keeps_uploads, Settings(store_mb=0, keep_mb=5).keeps_uploads) == (False, True)


def test_a_stored_upload_of_version_1_opens(settings):
    shutil.copytree(STORED / "uploads-1", settings.keep_folder)
    (kept,) = (own := Workspace(settings, "token")).uploads().values()
    assert (kept.name, list(own.contents(kept))) == ("run.csv", [b"confidence,correct,audit\n.9,1,0\n"])
    assert kept.choices["predictions"]["columns"] == ['{"upload:000000000001/run.csv": {"correct": "audit"}}']


@pytest.mark.parametrize("header", ["", "agent,"])
def test_trials_that_are_kept_apart_are_never_pooled(header):
    def file(name):
        return Source.from_bytes(name, f"{header}task,reward\n".encode() + (b"x," * bool(header) + b"a,1\n") * 2)

    files = file("tau.csv"), file("tau run 2.csv")
    assert [len(agent.trials) for agent in read_trials(*files).agents] == [4]
    assert [len(agent.trials) for agent in read_trials(*files, group="apart").agents] == [2, 2]
