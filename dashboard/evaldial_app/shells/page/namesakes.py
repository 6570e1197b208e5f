"""An upload that is named as an open file is. Only its owner knows whether it is a correction, a rival or a rerun."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from typing import NamedTuple

import streamlit as st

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
from evaldial_app.views import first_views

_COPY_NUMBER = re.compile(r" \(\d+\)(?=(\.\w+)*$)")  # As browsers save a second download.


class _Question(NamedTuple):
    """`wanted` would open in place of `keys`. Each key of `namesakes` is named as the earlier ones that it lists."""

    keys: Sequence[str]
    wanted: Sequence[str]
    namesakes: Mapping[str, Sequence[str]]


def open_or_ask(view: AnyView, wanted: Sequence[str]) -> None:
    """Open the `wanted` keys, unless a new upload among them has a namesake. Then the page asks."""
    keys, wanted = state.values(view.input.kind), list(dict.fromkeys(wanted))
    items = _readable(wanted)
    namesakes = {}
    for place, key in enumerate(items):
        if key not in keys and uploads.parts_of(key)[0]:
            earlier = [other for other in list(items)[:place] if _is_namesake(items[key], items[other], other in keys)]
            if any(uploads.parts_of(other)[0] == uploads.parts_of(key)[0] for other in earlier):
                wanted.remove(key)  # It is that very file.
            elif earlier:
                namesakes[key] = [other for other in earlier if other in wanted]
    question = _Question(keys, wanted, namesakes)
    st.session_state["namesakes"] = None
    if not namesakes:
        change_files(view, wanted)
    elif len(ways := _ways_on(view, question, items)) == 1:
        ways.popitem()[1]()
    else:
        st.session_state["namesakes"] = question


def waiting_keys() -> Sequence[str]:
    return question.wanted if (question := st.session_state.get("namesakes")) else ()


def ask_about_namesakes(view: AnyView) -> None:
    """Raise the question, if there is one about the files of this page."""
    question: _Question | None = st.session_state.get("namesakes")
    if question is None or question.keys != state.values(view.input.kind):
        return
    items = _readable(question.wanted)
    if not all(key in items for new, earlier in question.namesakes.items() for key in (new, *earlier)):
        return
    names = listed(dict.fromkeys(items[key].name for key in question.namesakes), 4, quote=False)
    ways = _ways_on(view, question, items) | {"Cancel": lambda: None}
    raise DeadEnd(
        "Two files have one name",
        f"The new {names} differs from the other of that name. Compared files get a number, and can be renamed.",
        {label: partial(_answer, way) for label, way in ways.items()},
    )


def _ways_on(view: AnyView, question: _Question, items: Mapping[str, Opened]) -> dict[str, Callable[[], None]]:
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
    ways["Compare side by side"] = partial(_compare, view, question, items)
    if view.input.apart and all(uploads.parts_of(old)[0] for old in firsts.values()):
        whose = f" of {items[next(iter(firsts.values()))].name}" * (len(set(firsts.values())) == 1)
        ways[f"Add as more {view.input.kind}{whose}"] = partial(_pool, view, question, items)
    return ways


def rename(view: AnyView, upload: Upload, typed: str) -> None:
    """Give an upload another name, on every page that has it open. Its extension stays, since it says how to read."""
    if not (item := uploads.opened(uploads.key_of(upload.id, upload.name))):
        return
    ending = _ending(item)
    name = " ".join(re.sub(r"[/\\:]", " ", typed).split()).removesuffix(ending) + ending
    inputs = [own.input for own in first_views().values()]
    keys = [key for file_type in inputs for key in state.values(file_type.kind)]
    successors = {key: uploads.key_of(upload.id, name) for key in keys if uploads.parts_of(key)[0] == upload.id}
    if name == ending or any(uploads.parts_of(key)[1] == name for key in keys if key not in successors):
        remark(f"{upload.name} keeps its name, since the new one is empty or that of an open file.")
        return
    uploads.update(upload.but(name=name))
    for file_type in inputs:
        if successors.keys() & set(own := state.values(file_type.kind)):
            change = partial(change_files, view) if file_type is view.input else partial(open_keys, file_type)
            change([successors.get(key, key) for key in own], successors)


def _answer(way: Callable[[], None]) -> None:
    st.session_state["namesakes"] = None
    way()


def _replace(view: AnyView, question: _Question, successors: Mapping[str, str]) -> None:
    """Each new file takes the place of an old one, with its choices, and with its name if that is an upload's."""
    named = {
        old: _renamed(new, uploads.parts_of(old)[1] or uploads.parts_of(new)[1]) for old, new in successors.items()
    }
    change_files(view, [named.get(key, key) for key in question.wanted if key not in successors.values()], named)


def _compare(view: AnyView, question: _Question, items: Mapping[str, Opened]) -> None:
    numbered = _open_numbered(view, question, items, "{} ({})")
    if apart := view.input.apart:
        selection = selection_of(view.input)
        by_key = {key: view.input.choosing(selection.by_key.get(key, selection.usual), apart) for key in numbered}
        select(view.input, selection._replace(by_key={**selection.by_key, **by_key}))


def _pool(view: AnyView, question: _Question, items: Mapping[str, Opened]) -> None:
    """Name each new file as a further run of the old one, which is what makes the reader pool them."""
    numbered = _open_numbered(view, question, items, "{} run {}")
    selection = selection_of(view.input)
    by_key = dict(selection.by_key)
    for new, old in numbered.items():
        if by_key.keys() & {old, new}:
            by_key[new] = by_key[old] = view.input.choosing(
                by_key.get(old) or by_key[new], dict.fromkeys(view.input.apart)
            )
    select(view.input, selection._replace(by_key=by_key))


def _open_numbered(view: AnyView, question: _Question, items: Mapping[str, Opened], pattern: str) -> dict[str, str]:
    """Open the new files under their first namesakes' names with a number. Returns those namesakes by the new keys."""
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
