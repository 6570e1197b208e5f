"""Which files a page has open and what was said of them, as a link holds it.

A file is known by its key, `origin:name`. One inside a folder has the folder's key, a slash and its own name.
"""

import functools
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from types import MappingProxyType
from typing import Any, NamedTuple, Self

from pydantic import create_model

from evaldial.readers import Folder
from evaldial_app.core.files import Opened
from evaldial_app.core.input import Choices, Input
from evaldial_app.core.options import Options
from evaldial_app.shells.page import state
from evaldial_app.shells.page.state import Machine, Place
from evaldial_app.views import all_views


class Selection(NamedTuple):
    """`by_key` has the choices of single files or folders, in place of the `usual` ones. `baseline` is of `keys`."""

    keys: tuple[str, ...]
    usual: Choices
    by_key: Mapping[str, Choices]
    baseline: tuple[str, ...] = ()

    def with_keys(self, keys: Sequence[str], renamed: Mapping[str, str] = MappingProxyType({})) -> Self:
        """With other files open. Choices follow a key that is `renamed`, and go with one that is closed."""

        def moved(file: str) -> str:
            key = next((key for key in renamed if _is_within(file, key)), file)
            return renamed.get(key, key) + file.removeprefix(key)

        by_key = {moved(file): chosen for file, chosen in self.by_key.items()}
        kept = {file: chosen for file, chosen in by_key.items() if any(_is_within(file, key) for key in keys)}
        baseline = tuple(key for key in map(moved, self.baseline) if key in keys)
        return self._replace(keys=tuple(keys), by_key=kept, baseline=baseline if len(baseline) < len(keys) else ())

    def by_name(self, items: Mapping[str, Opened]) -> tuple[tuple[str, Choices], ...]:
        return tuple(
            (item.name if file == key else file.removeprefix(f"{key}/"), chosen)
            for file, chosen in self.by_key.items()
            for key, item in items.items()
            if _is_within(file, key)
        )


def selection_of(file_type: Input[Any]) -> Selection:
    return _selection(file_type, state.current(link_model(file_type)))


def from_query(file_type: Input[Any], query: Mapping[str, Sequence[str]]) -> Selection:
    return _selection(file_type, link_model(file_type).from_query(query)[0])


def _selection(file_type: Input[Any], options: Options) -> Selection:
    values = dict(options)
    usual = file_type.choosing(file_type.choices(), {name: values[name] for name in file_type.shared_choices})
    by_key = values[file_type.by_file_key] if file_type.by_file_key else {}
    return Selection(values[file_type.kind], usual, by_key, values[f"{file_type.kind}_baseline"])


def as_options(file_type: Input[Any], selection: Selection) -> Options:
    values = {
        file_type.kind: selection.keys,
        f"{file_type.kind}_baseline": selection.baseline,
        **{name: getattr(selection.usual, name) for name in file_type.shared_choices},
    }
    return link_model(file_type).of(
        **values, **({file_type.by_file_key: dict(selection.by_key)} if file_type.by_file_key else {})
    )


def select(file_type: Input[Any], selection: Selection) -> None:
    state.save(as_options(file_type, selection))


def open_keys(file_type: Input[Any], keys: Sequence[str], renamed: Mapping[str, str] = MappingProxyType({})) -> None:
    select(file_type, selection_of(file_type).with_keys(keys, renamed))


def choose_for(file_type: Input[Any], items: Mapping[str, Opened], files: Iterable[str], chosen: Choices) -> None:
    """Set the choices of the files or folders with these names, or of all where files of this type cannot differ."""
    selection = selection_of(file_type)
    if file_type.by_file_key is None:
        select(file_type, selection._replace(usual=chosen))
        return
    by_key = dict(selection.by_key)
    for file, (key, item) in product(files, items.items()):
        if file == item.name:
            by_key = {other: choices for other, choices in by_key.items() if not _is_within(other, key)}
            by_key |= {key: chosen} if chosen != selection.usual else {}
        elif isinstance(item, Folder) and file.startswith(f"{item.name}/"):
            by_key[f"{key}/{file}"] = chosen
    select(file_type, selection._replace(by_key=by_key))


def clear(file_type: Input[Any]) -> None:
    """Forget the open files of a kind, and all that was set for them."""
    for options in (link_model(file_type), *(view.options for view in all_views() if view.input is file_type)):
        state.save(options())
    place, prefix = state.current(Place), f"{file_type.kind}."
    marks = {
        name: tuple(mark for mark in getattr(place, name) if not mark.startswith(prefix)) for name in ("data", "plan")
    }
    state.save(Place.of(**marks))


def link_keys() -> set[str]:
    """All that a URL may hold."""
    models = [Place, Machine, *(model for view in all_views() for model in (view.options, link_model(view.input)))]
    return {key for model in models for key in model.link_keys().values()}


@functools.cache
def link_model(file_type: Input[Any]) -> type[Options]:
    """The options under which a link holds a `Selection`."""
    fields: dict[str, Any] = dict.fromkeys([file_type.kind, f"{file_type.kind}_baseline"], (tuple[str, ...], ()))
    fields |= {name: (file_type.types[name] | None, None) for name in file_type.shared_choices}
    if file_type.by_file_key:
        fields[file_type.by_file_key] = (dict[str, file_type.choices], {})  # type: ignore[name-defined]
    return create_model(f"{file_type.kind} files", __base__=Options, **fields)


def _is_within(file: str, key: str) -> bool:
    return f"{file}/".startswith(f"{key}/")
