"""The dial as a Streamlit component."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import streamlit as st
import streamlit.components.v1 as components

from evaldial_app.core import dial
from evaldial_app.core.bundled import PLOTLY_FOLDER
from evaldial_app.core.dial.board import Board, Position

_SCRIPT = dial.SCRIPT + dial.PLOTLY_LOADER + Path(__file__).with_name("dial_mount.js").read_text(encoding="utf-8")


@cache
def plotly_address() -> str:
    # The one way to serve a folder that works under every host: plotly.js is then fetched once, and
    # from the installed package. Inlined, its 4.7 MB would travel again at each move.
    return f"component/{components.declare_component('plotly', path=PLOTLY_FOLDER).name}/plotly.min.js"


def show_dial(
    key: str,
    board: Board,
    value: Position,
    on_move: Callable[[int, float], None],
    on_click: Callable[[float], None],
) -> None:
    """Show `board` at `value`. `on_move` is given the thumb and its value after each move, and not during a drag."""
    # Plotly cannot draw inside a shadow DOM.
    mount = st.components.v2.component("evaldial_dial", js=_SCRIPT, css=dial.STYLE, isolate_styles=False)

    def heard(event: str, listener: Callable[[float], None]) -> Callable[[], None]:
        def hear() -> None:
            if key in st.session_state:  # Else the page was left.
                st.session_state[f"{key} heard with"] = st.session_state.get(f"{key} sent")
                listener(st.session_state[key][event])

        return hear

    # A dial that has just spoken still has its board, and sending that again would double the cost of a move.
    has_board = st.session_state.pop(f"{key} heard with", None) == board.revision
    st.session_state[f"{key} sent"] = board.revision
    data = {
        "board": None if has_board else board.data,
        "value": value,
        "plotly": plotly_address(),
    }
    events: dict[str, Any] = {"moved": partial(on_move, 0), "second": partial(on_move, 1), "clicked": on_click}
    listeners: Any = {f"on_{event}_change": heard(event, listener) for event, listener in events.items()}
    mount(key=key, data=data, **listeners, on_lost_change=lambda: None)  # One that lost it gets a plain rerun.
