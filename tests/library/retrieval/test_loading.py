"""When a search takes the compiled kernel, and when numpy."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from evaldial.retrieval import _kernel, _loading


@pytest.fixture
def started(monkeypatch, tmp_path):
    """A process that has not searched yet, with an empty cache. Gives the commands that it starts."""
    commands = []
    monkeypatch.setattr(_kernel, "scan", SimpleNamespace(signatures=[], stats=SimpleNamespace(cache_path=tmp_path)))
    monkeypatch.setattr(_loading, "_spent_seconds", 0.0)
    monkeypatch.setattr(_loading, "_compiles_aside", False)
    monkeypatch.setattr(_loading.subprocess, "Popen", lambda command, **_: commands.append(command))
    return commands


def test_a_program_that_keeps_searching_comes_to_wait_for_the_compiler(started):
    assert [_loading.is_worth_it(2) for _ in range(2)] == [False, True]
    assert not started


def test_a_command_searches_with_numpy_while_one_process_compiles(started):
    _loading.compile_aside()
    assert [_loading.is_worth_it(seconds) for seconds in (4, 4, 60)] == [False, False, True]
    assert [command[0] for command in started] == [sys.executable]


@pytest.mark.parametrize(("age", "is_used"), [(1, True), (-1, False)])
def test_machine_code_is_used_unless_it_is_older_than_the_source(started, tmp_path, age, is_used):
    (code := tmp_path / "_kernel.scan-1.nbc").touch()
    os.utime(code, (Path(_kernel.__file__).stat().st_mtime + age,) * 2)
    assert (_loading.is_worth_it(0.001), _loading.is_worth_it(2)) == (False, is_used)
