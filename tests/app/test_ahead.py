"""The server's work on the first screen, before its visitor has arrived."""

import subprocess
import sys
import textwrap

import pytest
from streamlit.testing.v1 import AppTest

from evaldial_app.core.dial.board import Board
from evaldial_app.settings import Settings
from evaldial_app.shells.page.ahead import work_ahead
from evaldial_app.shells.page.site import Site

RUNS = {
    "predictions": "confidence,correct\n0.913,1\n0.627,0\n0.731,1\n",
    "trials": "task,trial,reward\nahead,1,1\nahead,2,0\nb,1,1\nb,2,1\n",
}


def page(site):
    from evaldial_app.shells.page.frame import show_site

    show_site(site)


@pytest.fixture
def boards(monkeypatch):
    """The label of each board that gets computed."""
    made, make = [], Board.of
    monkeypatch.setattr(Board, "of", lambda term, *rest, **more: made.append(term.label) or make(term, *rest, **more))
    return made


@pytest.mark.parametrize(("kind", "label"), [("predictions", "Threshold"), ("trials", "Flaky above")])
def test_the_first_page_finds_its_board_ready(write, boards, kind, label):
    site = Site((str(write("run.csv", RUNS[kind])),), Settings.load())
    work_ahead(site)
    assert boards == [label]
    app = AppTest.from_function(page, args=(site,), default_timeout=60).run()
    assert app.tabs
    assert not app.exception
    assert boards == [label]


def test_a_folder_that_opens_as_a_list_of_runs_is_not_read_whole(write, boards):
    folder = write("runs/run.csv", RUNS["trials"].replace("ahead", "listed")).parent
    work_ahead(Site((str(folder),), Settings.load(runs=True)))
    assert "Flaky above" not in boards


def test_a_damaged_file_is_left_for_the_page_to_explain(write, boards):
    work_ahead(Site((str(write("run.json", '{"cut": ')),), Settings.load()))
    assert not boards


def test_a_server_frees_cycles_promptly_though_the_command_line_that_started_it_does_not():
    program = """
        import gc, threading, weakref
        from evaldial_app.settings import Settings
        from evaldial_app.shells.page import ahead, server
        from evaldial_app.shells.page.site import Site

        class Upload:
            pass

        gc.set_threshold(200_000)
        ahead.work_ahead = lambda site: None
        server._warm_up(Site((), Settings.load()), threading.Event())
        upload = Upload()
        upload.cycle = upload
        old, upload = weakref.ref(upload), None
        later_work = [[] for _ in range(5_000)]
        print(old() is None)
    """
    run = subprocess.run([sys.executable, "-c", textwrap.dedent(program)], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == "True"
