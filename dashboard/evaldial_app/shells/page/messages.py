"""Errors and notices, as plain text."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st

from evaldial import EvaldialError
from evaldial.phrases import counted
from evaldial.readers import Notice
from evaldial_app.core import escape
from evaldial_app.core.blocks import gravest_first
from evaldial_app.core.term import Term


@contextmanager
def explained() -> Iterator[None]:
    """Show any error as a message, never as a traceback. One that evaldial did not raise also goes to the log."""
    try:
        yield
    except EvaldialError as error:
        show_error(error)
    except MemoryError:
        st.error("There is not enough memory for these files. Close some, or open a part of them.")
    except Exception as error:
        logging.getLogger("evaldial").exception("A page failed.")
        st.error(f"evaldial itself failed here ({type(error).__name__}). The server's log has the details.")


def show_error(error: EvaldialError) -> None:
    st.error(escape.markdown(str(error)))


def say(text: str, element: Callable[[str], object] = st.markdown) -> None:
    element(escape.markdown(text))


def local_time(seconds: float, pattern: str) -> str:
    """Write a time as the visitor's clock has it."""
    return time.strftime(pattern, time.gmtime(seconds - 60 * (st.context.timezone_offset or 0)))


def remark(text: str) -> None:
    """Say something above the view, such as why a value was refused. It goes with the visitor's next change."""
    _remarks()[text] = None


def show_remarks(place: Any) -> None:
    """Draw the remarks in `place`. Call it at the run's end, when the address has settled."""
    query, st.session_state["remarks are shown"] = st.session_state.get("query"), True
    for text, made_at in list(_remarks().items()):
        if made_at in (None, query):
            _remarks()[text] = query
            place.info(escape.markdown(text), icon=":material/info:")
        else:
            del _remarks()[text]


@contextmanager
def remarks_on_top() -> Iterator[None]:
    """Draw the remarks above the block, unless it finds them a better place."""
    place, st.session_state["remarks are shown"] = st.container(key="remarks"), False
    yield
    if not st.session_state["remarks are shown"]:
        show_remarks(place)


def forget_remarks() -> None:
    _remarks().clear()


def show_warnings(notices: Sequence[Notice], choices: Mapping[str, Term]) -> None:
    """Show the gravest warning among `notices`, and fold the rest. One about a choice says where that is set."""
    warnings = [escape.markdown(_with_remedy(notice, choices)) for notice in gravest_first(notices) if notice.warning]
    if warnings := list(dict.fromkeys(warnings)):
        st.warning(warnings[0])
    if rest := warnings[1:]:
        st.expander(counted(len(rest), "more warning")).markdown("\n\n".join(rest))


def _with_remedy(notice: Notice, choices: Mapping[str, Term]) -> str:
    term = choices.get(notice.option or "")
    return f"{notice.text} See “{term.label}”, under how the file was read." if term else notice.text


def _remarks() -> dict[str, object]:
    """Each remark, with the address at which it was first shown."""
    remarks: dict[str, object] = st.session_state.setdefault("remarks", {})
    return remarks
