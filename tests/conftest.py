import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from evaldial import set_limits
from evaldial._core.compute import threads
from evaldial_app.cli import main

REAL_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA.is_dir():
        pytest.skip("the published result files are not beside this checkout")
    return REAL_DATA


@pytest.fixture(scope="session", autouse=True)
def _own_store(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EVALDIAL_STORE", str(tmp_path_factory.mktemp("store")))
        patch.setenv("EVALDIAL_KEEP_FOLDER", str(tmp_path_factory.mktemp("uploads")))
        yield


@pytest.fixture(autouse=True)
def _usual_limits():
    """`serve` sets them for the whole process."""
    yield
    set_limits(None)


@pytest.fixture(params=["one block", "many blocks"])
def any_blocks(request, monkeypatch):
    """Small inputs fit one block. This holds them to the same answers when they are cut up, as large ones are."""
    if request.param == "many blocks":
        monkeypatch.setattr(threads, "_BLOCK", 16)


def as_bytes(content):
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    return text.encode() if isinstance(text, str) else text


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
        return path

    return write


@pytest.fixture
def run(capsys):
    """Runs `evaldial ...` in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as exit_:
            main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        return SimpleNamespace(status=exit_.value.code, out=printed.out, err=printed.err)

    return run


@pytest.fixture
def run_json(run):
    def refuse(constant):
        raise AssertionError(f"{constant} is not strict JSON")

    def run_json(*arguments):
        finished = run(*arguments, "--json")
        assert finished.status == 0, finished.err
        return json.loads(finished.out, parse_constant=refuse)

    return run_json
