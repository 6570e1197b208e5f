"""A table on a page, with its download."""

from typing import Any

import pandas as pd
import streamlit as st

from evaldial_app.core import escape
from evaldial_app.core.table import Table
from evaldial_app.shells.page.downloads import download_button, file_named
from evaldial_app.shells.page.messages import say

_MOST_PLAIN_ROWS = 50
_MOST_GRID_ROWS = 2000
_MOST_COLUMNS = 50


def show_table(table: Table, *, key: str, tab: str) -> None:
    """Show a short table as plain HTML, which loads at once, and a long one as a grid that scrolls and sorts."""
    if table.frame.empty:
        return
    if (brief := table.brief()).title != tab:
        st.html(f'<h2 class="evaldial-title">{escape.html(brief.title)}</h2>')
    if table.note:
        say(table.note)
    if len(table.frame) <= _MOST_PLAIN_ROWS and table.frame.shape[1] <= _MOST_COLUMNS:
        st.html(brief.to_html())
    else:
        _show_grid(brief)
    download_button("Download CSV", table.to_csv, file_named(table.title, "csv"), key=f"table {key}", type="tertiary")


def _show_grid(table: Table) -> None:
    # Numbers stay numbers, so that they sort as such, unless a reason has to stand among them.
    shown, formats, settings = {}, dict[Any, Any](), {}
    for name in table.frame.columns[:_MOST_COLUMNS]:
        term, column = table.term(name), table.frame[name].iloc[:_MOST_GRID_ROWS]
        if term.is_number and not column.isna().any():
            shown[name], formats[name] = column.astype(float), term.write
        else:
            shown[name] = column.map(term.write)
        alignment: Any = "right" if term.is_number else "left"
        settings[name] = st.column_config.Column(term.label, help=escape.markdown(term.help), alignment=alignment)
    st.dataframe(pd.DataFrame(shown).style.format(formats), column_config=settings, hide_index=True, alt=table.title)
    if table.frame.shape[1] > _MOST_COLUMNS:
        st.caption(f"The first {_MOST_COLUMNS} of {table.frame.shape[1]:,} columns. The download has them all.")
    if len(table.frame) > _MOST_GRID_ROWS:
        st.caption(f"The first {_MOST_GRID_ROWS:,} of {len(table.frame):,} rows. The download has them all.")
