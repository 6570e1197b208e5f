"""The blocks of a section or a sidebar, as Streamlit's elements."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import Any

import streamlit as st

from evaldial.readers import Notice
from evaldial_app.core import escape
from evaldial_app.core.blocks import Block, Button, Control, Download, Figure, Lead, Row, Text
from evaldial_app.core.input import Data
from evaldial_app.core.pictures import picture_of
from evaldial_app.core.table import Table
from evaldial_app.core.view import AnyView, Results
from evaldial_app.shells.page import state
from evaldial_app.shells.page.charts import show_chart_downloads
from evaldial_app.shells.page.controls import show_control
from evaldial_app.shells.page.downloads import download_button
from evaldial_app.shells.page.leads import show_lead
from evaldial_app.shells.page.messages import say
from evaldial_app.shells.page.tables import show_table
from evaldial_app.views import view_named

_MOST_CHART_HEIGHT = 420


def show_sidebar(view: AnyView, data: Data, results: Results | None) -> None:
    """The view's own controls, and then a general one for each option that asks for it."""
    options = state.current(view.options)
    general = [Control(name) for name in options.link_keys() if options.use(name).widget]
    show_blocks(view, [*view.sidebar(data, results, options), *general], key="sidebar", wraps=False)


def show_blocks(view: AnyView, blocks: Iterable[Block], *, key: str, wraps: bool = True, scope: str = "") -> None:
    """A widget's key is made from `key` and its kind, so that it outlasts the changes that come with a click.

    In a tab, `key` is the tab's title. `scope` says which rows the blocks are about, for a chart that leaves the page.
    """
    counts = Counter[type]()
    for block in blocks:
        counts[type(block)] += 1
        block_key = f"{key} {type(block).__name__} {counts[type(block)]}"
        match block:
            case Text(text, "badge"):
                st.badge(escape.markdown(text), icon=":material/filter_alt:")
            case Text(text, tone):
                st.markdown(f"**{escape.markdown(text)}**" if tone == "strong" else escape.markdown(text))
            case Notice():
                say(block.text, st.warning if block.warning else st.caption)
            case Table():
                show_table(block, key=block_key, tab=key)
            case Figure():
                _show_figure(view, block, block_key)
                show_chart_downloads(block.title, partial(picture_of, block, scope), key=block_key)
            case Control():
                show_control(view.options, block)
            case Button(label, changes, help, is_quiet):
                press = partial(state.apply, view.options, changes)
                st.button(label, help=help, type="tertiary" if is_quiet else "secondary", on_click=press)
            case Download(label, file, make, is_primary):
                download_button(label, make, file, key=file, type="primary" if is_primary else "secondary")
            case Lead(name, choices):
                show_lead(view.input, view_named(name), choices)
            case Row(items):
                with st.container(horizontal=True, vertical_alignment="bottom", wrap=wraps):
                    show_blocks(view, items, key=block_key)


def _show_figure(view: AnyView, figure: Figure, key: str) -> None:
    def open_clicked() -> None:
        for point in st.session_state[key].selection.points[:1]:
            state.change(view.options, **(figure.on_click(point["y"]) if figure.on_click else {}))

    clicks: Any = {"on_select": open_clicked, "selection_mode": "points"} if figure.on_click else {}
    config = {"displayModeBar": False, "showSendToCloud": False}
    with st.container(height=_MOST_CHART_HEIGHT if figure.height > _MOST_CHART_HEIGHT else "content", border=False):
        st.plotly_chart(figure.make(), key=key, height=figure.height, config=config, **clicks)
