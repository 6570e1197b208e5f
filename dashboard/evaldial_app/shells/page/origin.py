"""The line above a view that says whose data it is, where that is not the visitor's."""

import streamlit as st

from evaldial.phrases import listed
from evaldial_app.core import escape
from evaldial_app.shells.page.files import OpenFiles
from evaldial_app.shells.page.keys import title_of
from evaldial_app.shells.page.messages import say

_MOST_NAMES = 12


def show_origin(files: OpenFiles) -> None:
    if files.items and all(key.startswith("sample:") for key in files.items):
        title = escape.html(title_of(next(iter(files.items))))
        st.container(key="sample").html(
            f'<p class="evaldial-sample">{title}. <button class="evaldial-upload">Upload your own</button></p>'
        )
    if any(share.left_out is None for share in files.shares):
        say(
            "This is shared data. It may lack columns of the original files that these figures do not need.", st.caption
        )
    elif names := [name for share in files.shares for name in share.left_out or ()]:
        say(f"This is shared data. Its owner left out {listed(dict.fromkeys(names), _MOST_NAMES)}.", st.caption)
