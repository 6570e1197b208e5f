"""An upload that is named as an open file is. Only its owner knows whether it is a correction, a rival or a rerun."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from typing import NamedTuple, Self

from evaldial import EvaldialError
from evaldial.phrases import listed
from evaldial.readers import Folder
from evaldial_app.core.files import Opened
from evaldial_app.core.view import AnyView
from evaldial_app.hosting.workspace import Upload
from evaldial_app.shells.page import state, uploads
from evaldial_app.shells.page.dead_end import DeadEnd
from evaldial_app.shells.page.keys import file_of
from evaldial_app.shells.page.messages import remark
from evaldial_app.shells.page.opening import change_files
from evaldial_app.shells.page.selection import open_keys, select, selection_of
from evaldial_app.shells.page.state import Place
from evaldial_app.views import first_views

_COPY_NUMBER = re.compile(r" \(\d+\)(?=(\.\w+)*$)")  # As browsers save a second download.
_RUN_NUMBER = re.compile(r" run \d+(?=(?:\.\w+)*$)")
_COMPARE = "Compare side by side"


class _Question(NamedTuple):
    """`wanted` would open in place of `keys`. Each key of `namesakes` is named as the earlier ones that it lists."""

    keys: Sequence[str]
    wanted: Sequence[str]
    items: Mapping[str, Opened]
    namesakes: Mapping[str, Sequence[str]]

    @classmethod
    def of(cls, keys: Sequence[str], wanted: Sequence[str]) -> Self:
        items, namesakes = _readable(wanted), {}
        for place, key in enumerate(items):
            earlier = [other for other in list(items)[:place] if _is_namesake(items[key], items[other], other in keys)]
            if earlier and key not in keys and uploads.parts_of(key)[0]:
                namesakes[key] = earlier
        return cls(keys, wanted, items, namesakes)


def open_or_ask(view: AnyView, wanted: Sequence[str]) -> None:
    """Open the `wanted` keys, unless a new upload among them has a namesake. Then the page asks."""
    question = _Question.of(state.values(view.input.kind), list(dict.fromkeys(wanted)))
    state.change(Place, opening=())
    if not question.namesakes:
        change_files(view, question.wanted)
    elif list(_ways_on(view, question)) == [_COMPARE]:
        _compare(view, question)
    else:
        state.change(Place, opening=(view.input.kind, *question.wanted))


def ask_about_namesakes(view: AnyView) -> None:
    """Raise the question, if the address has one about the files of this page."""
    kind, *wanted = state.current(Place).opening or [None]
    if kind != view.input.kind:
        return
    question = _Question.of(state.values(view.input.kind), list(map(str, wanted)))
    if question.namesakes:
        names = listed(dict.fromkeys(question.items[key].name for key in question.namesakes), 4, quote=False)
        ways = _ways_on(view, question) | {"Cancel": lambda: None}
        reason = f"The new {names} differs from the other of that name."
        reason += " Compared files get a number, and can be renamed." * (_COMPARE in ways)
        raise DeadEnd("Two files have one name", reason, {label: partial(_answer, way) for label, way in ways.items()})
    state.change(Place, opening=())


def _ways_on(view: AnyView, question: _Question) -> dict[str, Callable[[], None]]:
    items = question.items
    firsts = {new: earlier[0] for new, earlier in question.namesakes.items()}
    ways: dict[str, Callable[[], None]] = {}
    if len(firsts) == 1:
        ((new, earlier),) = question.namesakes.items()
        ways = {
            f"Replace {items[old].name}": partial(_replace, view, question, {old: new})
            for old in earlier
            if old in question.keys
        }
    elif len(set(firsts.values()) & set(question.keys)) == len(firsts):
        ways["Replace the open ones"] = partial(_replace, view, question, {old: new for new, old in firsts.items()})
    # Where files cannot differ in how they are read, several loose ones make one whole, and a part has no figures.
    involved = {key for new, earlier in question.namesakes.items() for key in (new, *earlier)}
    if view.input.by_file_key or involved == items.keys() or all(isinstance(items[key], Folder) for key in involved):
        ways[_COMPARE] = partial(_compare, view, question)
    if view.input.apart and all(uploads.parts_of(old)[0] for old in firsts.values()):
        whose = f" of {items[next(iter(firsts.values()))].name}" * (len(set(firsts.values())) == 1)
        ways[f"Add as more {view.input.kind}{whose}"] = partial(_pool, view, question)
    return ways


def rename(view: AnyView, upload: Upload, typed: str) -> None:
    """Give an upload another name, on every page that has it open. Its extension stays, since it says how to read.

    Files that were added as its further runs follow it, or else they would no longer be pooled.
    """
    if not (item := uploads.opened(uploads.key_of(upload.id, upload.name))):
        return
    ending, keys = _ending(item), [key for kind in first_views() for key in state.values(kind)]
    stem = " ".join(re.sub(r"[/\\:]", " ", typed).split()).removesuffix(ending)
    names = {key: uploads.parts_of(key)[1] for key in (uploads.key_of(upload.id, upload.name), *keys)}
    new_names = {key: stem + ending for key in names if uploads.parts_of(key)[0] == upload.id}
    runs = [key for key in keys if _RUN_NUMBER.sub("", names[key]) == _RUN_NUMBER.sub("", upload.name)]
    if len(set(runs)) > 1 and new_names.keys() & runs:
        new_names = {key: _RUN_NUMBER.sub("", stem) + "".join(_RUN_NUMBER.findall(names[key])) + ending for key in runs}
    if not stem or set(new_names.values()) & {name for key, name in names.items() if key not in new_names}:
        remark(f"{upload.name} keeps its name, since the new one is empty or that of an open file.")
    else:
        _succeed(view, {key: _renamed(key, name) for key, name in new_names.items()})


def _succeed(view: AnyView, successors: Mapping[str, str], wanted: Sequence[str] = ()) -> None:
    """Put each successor in its file's place on every page. This page then has the `wanted` keys, if any are given."""
    for file_type in (own.input for own in first_views().values()):
        keys = wanted if wanted and file_type is view.input else state.values(file_type.kind)
        if successors.keys() & set(keys):
            change = partial(change_files, view) if file_type is view.input else partial(open_keys, file_type)
            change([successors.get(key, key) for key in keys], successors)


def _answer(way: Callable[[], None]) -> None:
    state.change(Place, opening=())
    way()


def _replace(view: AnyView, question: _Question, successors: Mapping[str, str]) -> None:
    """Each new file takes the place of an old one, with its choices, and with its name if that is an upload's."""
    named = {
        old: _renamed(new, uploads.parts_of(old)[1] or uploads.parts_of(new)[1]) for old, new in successors.items()
    }
    _succeed(view, named, [key for key in question.wanted if key not in successors.values()])


def _compare(view: AnyView, question: _Question) -> None:
    numbered = _open_numbered(view, question, "{} ({})")
    if apart := view.input.apart:
        selection = selection_of(view.input)
        by_key = {key: view.input.choosing(selection.by_key.get(key, selection.usual), apart) for key in numbered}
        select(view.input, selection._replace(by_key={**selection.by_key, **by_key}))


def _pool(view: AnyView, question: _Question) -> None:
    """Name each new file as a further run of the old one, which is what makes the reader pool them."""
    numbered = _open_numbered(view, question, "{} run {}")
    selection = selection_of(view.input)
    by_key = dict(selection.by_key)
    for new, old in numbered.items():
        if by_key.keys() & {old, new}:
            by_key[new] = by_key[old] = view.input.choosing(
                by_key.get(old) or by_key[new], dict.fromkeys(view.input.apart)
            )
    select(view.input, selection._replace(by_key=by_key))


def _open_numbered(view: AnyView, question: _Question, pattern: str) -> dict[str, str]:
    """Open the new files under their first namesakes' names with a number. Returns those namesakes by the new keys."""
    items = question.items
    taken, keys = {item.name for key, item in items.items() if key not in question.namesakes}, {}
    for new, (old, *_) in question.namesakes.items():
        ending = _ending(items[old])
        names = (pattern.format(items[old].name.removesuffix(ending), number) + ending for number in count(2))
        taken.add(name := next(name for name in names if name not in taken))
        keys[new] = _renamed(new, name)
    change_files(view, [keys.get(key, key) for key in question.wanted])
    return {keys[new]: earlier[0] for new, earlier in question.namesakes.items()}


def _renamed(key: str, name: str) -> str:
    if upload := uploads.record_of(key):
        uploads.update(upload.but(name=name))
    return uploads.key_of(uploads.parts_of(key)[0], name)


def _is_namesake(new: Opened, old: Opened, is_open: bool) -> bool:
    """Files that come together, as "run (1)" and "run (2)", are told apart by their numbers."""
    return new.name == old.name or (is_open and _COPY_NUMBER.sub("", new.name) == _COPY_NUMBER.sub("", old.name))


def _ending(item: Opened) -> str:
    return "" if isinstance(item, Folder) else item.name.removeprefix(item.stem)


def _readable(keys: Collection[str]) -> dict[str, Opened]:
    items = {}
    for key in keys:
        with suppress(EvaldialError):
            items[key] = file_of(key)
    return {key: item for key, item in items.items() if item}
