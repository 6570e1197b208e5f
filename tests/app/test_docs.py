"""The docs' commands run, and their links lead somewhere. Their Python runs as doctests."""

import re
import shlex
from pathlib import Path

import pytest

from docs.make_reference import PAGE, reference
from tests.app.test_surface import library

ROOT = Path(__file__).parents[2]
PAGES = {path: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}
COMMANDS = {
    path.name: found
    for path, text in PAGES.items()
    if (found := re.findall(r"(?m)^evaldial (\w+ sample_data.*)", text))
}


@pytest.mark.parametrize("page", COMMANDS)
def test_the_commands_on_the_samples(run, page, tmp_path, monkeypatch):
    (tmp_path / "sample_data").symlink_to(ROOT / "sample_data")
    monkeypatch.chdir(tmp_path)
    for command in COMMANDS[page]:
        finished = run(*shlex.split(command, comments=True))
        assert finished.status == 0, finished.err


def test_the_readme_answers_five_questions_as_the_commands_do(run, monkeypatch):
    monkeypatch.chdir(ROOT)
    examples = re.findall(r"(?m)^\$ evaldial (.*)\n(.*)", PAGES[ROOT / "README.md"])
    assert len({command.split()[0] for command, _ in examples}) == 5
    for command, answer in examples:
        assert answer in run(*shlex.split(command)).out


def test_the_links():
    for path, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
            target = (path.parent / file).resolve() if file else path
            headings = re.findall(r"(?m)^#+ (.*)", PAGES.get(target, ""))
            assert target.exists(), (path.name, file)
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings
            ], anchor


def test_the_reference_is_current_and_has_every_public_name():
    assert PAGES[PAGE] == reference(), "Run `python -m docs.make_reference`."
    public = {line.rpartition(".")[2] for line in library() if line.startswith("evaldial.")}
    assert public <= set(re.findall(r"(?m)^- `(\w+)", PAGES[PAGE]))
