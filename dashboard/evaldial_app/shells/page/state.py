"""One user's options. They are kept as a URL's query, and mirrored there so that a refresh restores them.

Widgets hold no state of their own: `controlled` sets them from the options, and hands their changes back.
"""

from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar

import streamlit as st

from evaldial import InputError
from evaldial_app.core.options import Options
from evaldial_app.shells.page.messages import forget_remarks, remark

_Options = TypeVar("_Options", bound=Options)


class Place(Options):
    """The open tab, and by kind a mark of what the server's own files held and the plan that they were read by.

    `opening` has a kind and the keys that are to be opened, while the visitor is asked how.
    """

    tab: str | None = None
    data: tuple[str, ...] = ()
    plan: tuple[str, ...] = ()
    opening: tuple[str, ...] = ()


class Machine(Options):
    """With no `device` it is the server's."""

    device: str | None = None


def restore(page: str, known: Collection[str]) -> None:
    """Follow the URL on a first visit and after Back, but not where a change of page has just emptied it."""
    is_first, is_same_page = "page" not in st.session_state, st.session_state.get("page") == page
    if is_first or (_url() != st.session_state["address"] and (_url() or is_same_page)):
        st.session_state["query"] = {name: values for name, values in _url().items() if name in known}
        st.session_state["has gone back"] = not is_first
        if unknown := [name for name in _url() if name not in known and not name.startswith(("utm_", "_"))]:
            remark(f"The link has options that this version does not know, and they are ignored: {', '.join(unknown)}.")
    if is_first or _url() != st.session_state["address"]:
        st.session_state["mirrored"] = None
    st.session_state["page"], st.session_state["address"] = page, _url()


def mirror() -> None:
    """Write the options into the URL. Each write is a step of the browser's history, so a run ends with just one.

    After Back there is none, or the next Back would lead to the same place.
    """
    query = st.session_state["query"]
    if not st.session_state.pop("has gone back", False) and query != st.session_state["mirrored"] and query != _url():
        st.query_params.from_dict(query)
        st.session_state["address"] = query
    st.session_state["mirrored"] = query


def current(options_type: type[_Options]) -> _Options:
    options, unusable = options_type.from_query(st.session_state["query"])
    if unusable:
        names = ", ".join(name.replace("_", " ") for name in unusable)
        remark(f"The link has no usable value for: {names}. The default is used instead.")
        save(options)
    return options


def values(name: str) -> list[str]:
    return list(st.session_state["query"].get(name, ()))


def has_changed(name: str, value: object) -> bool:
    """Whether `value` differs from the one that was last passed under `name`. The first has not changed."""
    before, st.session_state[f"last {name}"] = st.session_state.get(f"last {name}", value), value
    return bool(before != value)


def pin(options_type: type[Options], name: str, usual: Any) -> None:
    """Write an unset option's `usual` value into the address, so that no later file can take its place."""
    st.session_state.setdefault("pins", {})[options_type.link_keys()[name]] = usual
    if getattr(current(options_type), name) is None:
        change(options_type, **{name: usual})


def unpinned(options_type: type[_Options]) -> _Options:
    """The options without the values that were only pinned."""
    options, pins = current(options_type), st.session_state.get("pins", {})
    pinned = {name: pins[key] for name, key in options.link_keys().items() if key in pins}
    return options.but(**{name: None for name, usual in pinned.items() if getattr(options, name) == usual})


def save(options: Options) -> None:
    merged = st.session_state["query"] | options.to_query()
    st.session_state["query"] = {name: values for name, values in merged.items() if values}


def change(options_type: type[Options], **values: Any) -> None:
    save(current(options_type).but(**values))


def apply(options_type: type[_Options], changes: Callable[[_Options], Mapping[str, Any]]) -> None:
    """Make the changes of a widget, which is given the options as they are now. A value out of bounds is refused."""
    try:
        change(options_type, **changes(current(options_type)))
    except InputError as error:
        remark(str(error))


def controlled(name: str, shown: Any, on_change: Callable[[Any], None]) -> Any:
    """The arguments that make a widget show `shown`, and report a new value to `on_change`."""
    key = f"widget-{name}"
    st.session_state[key] = shown

    def report() -> None:
        forget_remarks()
        on_change(st.session_state[key])

    return {"key": key, "on_change": report}


def _url() -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in st.query_params}
