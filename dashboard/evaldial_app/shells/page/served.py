"""From a link's keys to the files that the server has today."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from evaldial.phrases import listed
from evaldial.readers import Kind
from evaldial_app.core.files import kinds_at
from evaldial_app.core.input import Input
from evaldial_app.core.view import AnyView
from evaldial_app.sharing import links
from evaldial_app.shells.page import state
from evaldial_app.shells.page.dead_end import DeadEnd
from evaldial_app.shells.page.selection import open_keys, selection_of
from evaldial_app.shells.page.site import site
from evaldial_app.shells.page.state import Place
from evaldial_app.views import all_views, first_views


def landing_view(paths: Sequence[str]) -> AnyView:
    """The view that a visitor of a server with these `paths` starts in: the first, unless none is for it."""
    kinds, first = [kind for path_kinds in kinds_at(paths) for kind in path_kinds], all_views()[0]
    return first_views()[kinds[0]] if kinds and first.input.kind not in kinds else first


def served_paths(file_type: Input[Any], paths: Sequence[str]) -> list[str]:
    """Those of the `paths` that hold data of this type."""
    return [path for path, kinds in zip(paths, kinds_at(paths), strict=True) if file_type.kind in kinds]


def served_for(file_type: Input[Any]) -> list[str]:
    """The keys of the served files that a page starts with."""
    served = links.served_keys(site().paths)
    with st.spinner("Reading the files…", show_time=True):
        paths = served_paths(file_type, list(served.values()))
    return [key for key, path in served.items() if path in paths]


def follow_link(file_type: Input[Any]) -> None:
    """Bring the keys in the URL up to date, where they are from 0.1.0 or from a server with other files."""
    keys, mark, paths = state.values(file_type.kind), _mark(file_type.kind), site().paths
    stale = [key for key in keys if links.is_of_the_server(key) and not links.served_path(key, paths)]
    if not stale and (keys or not mark):
        return
    named = [links.by_name(key, paths) or key if key in stale else key for key in keys] or served_for(file_type)
    may_open = site().is_local or not any(key.startswith("path:") for key in keys)
    marked = links.by_content(keys, named, mark, paths) if mark and may_open else None
    if marked and (renamed := _renamed(file_type, keys, marked)) is not None:
        open_keys(file_type, marked, renamed)
    elif mark and (not keys or any(key.startswith("given:") for key in stale)):
        choices = filter(None, [served_for(file_type), [key for key in named if key in links.served_keys(paths)]])
        raise DeadEnd(
            "The files have changed since this link was made",
            "The link does not name its files, and evaldial cannot find them by their content. "
            "They were changed or added to, or are no longer served.",
            {f"Open {_names(choice)} instead": partial(_take_instead, file_type, keys, choice) for choice in choices},
            file_type,
        )
    else:
        open_keys(file_type, named, dict(zip(keys, named, strict=True)))


def show_changes(kind: Kind, mark: str | None) -> None:
    """Warn for as long as the open files do not hold what they held when they were opened, or the link was made."""
    if state.has_changed(f"mark of {kind}", state.values(kind)) or not _mark(kind):
        _set_mark(kind, mark)
    if _mark(kind) != mark:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning("The files have changed since this view or its link was made, so the figures may differ.")
            st.button("Dismiss", on_click=_set_mark, args=(kind, mark), type="tertiary")


def _renamed(file_type: Input[Any], keys: Sequence[str], new_keys: Sequence[str]) -> dict[str, str] | None:
    """Today's key for each that the link's column choices may have. None if that cannot be told."""
    if keys:
        return dict(zip(keys, new_keys, strict=True))
    choices = selection_of(file_type).by_key
    places = sorted({int(place[1]) for key in choices if (place := re.match(r"given:(\d{1,9})", key))})
    chosen = [f"given:{place}" for place in places]
    if len(chosen) == len(new_keys):
        return dict(zip(chosen, new_keys, strict=True))
    in_place = {key: links.by_name(key, site().paths) or "" for key in chosen}
    is_unmoved = list(new_keys) == served_for(file_type) and set(in_place.values()) <= set(new_keys)
    return in_place if is_unmoved or not chosen else None


def _take_instead(file_type: Input[Any], keys: Sequence[str], named: Sequence[str]) -> None:
    open_keys(file_type, named, (_renamed(file_type, keys, named) if len(keys) in (0, len(named)) else None) or {})
    _set_mark(file_type.kind, None)


def _names(keys: Sequence[str]) -> str:
    return listed((key.removeprefix("served:") for key in keys), 3, quote=False)


def _mark(kind: Kind) -> str | None:
    return next((mark for mark in state.current(Place).data if mark.startswith(f"{kind}.")), None)


def _set_mark(kind: Kind, mark: str | None) -> None:
    others = [other for other in state.current(Place).data if not other.startswith(f"{kind}.")]
    state.change(Place, data=tuple(sorted([*others, *filter(None, [mark])])))
