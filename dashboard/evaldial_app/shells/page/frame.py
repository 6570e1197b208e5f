"""What surrounds every page."""

import functools
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import streamlit as st

from evaldial import set_limits
from evaldial_app.core.cache import cached
from evaldial_app.core.table import Table
from evaldial_app.settings import Settings
from evaldial_app.sharing.store import Store
from evaldial_app.shells.page import state
from evaldial_app.shells.page.browser import greet
from evaldial_app.shells.page.dead_end import dead_ends_shown
from evaldial_app.shells.page.exports import show_revoking
from evaldial_app.shells.page.messages import explained, remarks_on_top
from evaldial_app.shells.page.password import is_admitted, password_in_secrets
from evaldial_app.shells.page.runs import lands_on_runs, show_runs
from evaldial_app.shells.page.selection import link_keys
from evaldial_app.shells.page.served import landing_view
from evaldial_app.shells.page.site import Site
from evaldial_app.shells.page.view import show_view
from evaldial_app.views import all_views

_HERE = Path(__file__).parent
_STYLE = f"<style>{(_HERE / 'frame.css').read_text(encoding='utf-8')}{Table.STYLE}</style>"
_LOGO = (_HERE / "logo.svg").read_text(encoding="utf-8")
_ICON = (_HERE / "icon.svg").read_text(encoding="utf-8")
_check_store_once = functools.cache(Store.check)


def show_dashboard(paths: Sequence[str] = (), *, hosted: bool = False) -> None:
    """For a script under `streamlit run`. A `hosted` one serves others, wherever it listens."""
    with explained():
        host = "0.0.0.0" if hosted else st.get_option("server.address") or "0.0.0.0"
        settings = Settings.load(
            password=password_in_secrets(), host=host, base_path=st.get_option("server.baseUrlPath")
        )
        _check_store_once(Store(settings))
        show_site(Site(tuple(paths), settings))


def show_site(site: Site) -> None:
    """Run the dashboard once, for one user."""
    st.session_state["site"] = site
    set_limits(site.settings.file_limits)
    cached.resize(site.settings.cache_mb * 10**6)
    st.set_page_config(page_title="evaldial", page_icon=_ICON, layout="wide", initial_sidebar_state=310)
    st.logo(_LOGO, icon_image=_ICON, size="large")
    st.html(_STYLE)
    views = all_views()
    pages = st.session_state["pages"] = {
        view.name: st.Page(
            partial(show_view, view),
            title=view.title,
            url_path=view.title.lower().replace(" ", "-"),
            default=view is views[0],
        )
        for view in views
    }
    runs = [st.Page(show_runs, title="Runs", url_path="runs")] if any(map(os.path.isdir, site.paths)) else []
    page = st.navigation([*runs, *pages.values()], position="top")
    with explained():
        if not is_admitted() or show_revoking():
            return
        is_bare = "page" not in st.session_state and not page.url_path and not st.query_params
        state.restore(page.title, link_keys())
        greet()
        if is_bare and lands_on_runs(site):
            st.switch_page(runs[0])
        with st.spinner("Reading the files…", show_time=True):
            landing = landing_view(site.paths) if is_bare else views[0]
        if landing is not views[0]:
            st.switch_page(pages[landing.name])
        with remarks_on_top(), explained(), dead_ends_shown():
            page.run()
        state.mirror()
