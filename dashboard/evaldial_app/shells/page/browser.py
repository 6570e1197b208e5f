"""The visitor's browser, which is known by a token in its local storage."""

from pathlib import Path

import streamlit as st

from evaldial_app.hosting.workspace import Workspace, sweep
from evaldial_app.shells.page.site import site

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_KEY = "unseen browser"


@st.fragment
def greet() -> None:
    """Hear the browser's token. As a fragment, this costs no run of the page unless that has uploads to show."""
    mount = st.components.v2.component("evaldial_browser", js=_SCRIPT)
    settings, heard = site().settings, st.session_state.get("token")
    data = {
        "name": f"evaldial token /{settings.base_path}",
        "heard": st.session_state.get(_KEY, {}).get("token"),
        "isGuarded": site().is_guarded and bool(settings.password),
    }
    token = mount(key=_KEY, data=data, on_token_change=lambda: None).token
    if isinstance(token, str) and heard is None:
        st.session_state["token"] = token
        sweep(settings)
        if st.session_state.pop("awaits token", False) or ((own := workspace()) and own.uploads()):
            st.rerun()


def await_token() -> None:
    """End this run of the page, if the browser has yet to answer. Its answer starts the next."""
    if "token" not in st.session_state:
        st.session_state["awaits token"] = True
        st.caption("Opening your uploads…")
        st.stop()


def workspace() -> Workspace | None:
    """Where this browser's uploads are kept, if they are."""
    token, settings = st.session_state.get("token"), site().settings
    return Workspace(settings, token) if token and settings.keeps_uploads else None
