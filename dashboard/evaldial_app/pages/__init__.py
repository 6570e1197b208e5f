"""The Streamlit pages: widgets in, findings and figures out."""

from evaldial_app.pages.frame import show_dashboard, show_site
from evaldial_app.pages.selective import rehearse
from evaldial_app.pages.site import Site

__all__ = ["Site", "rehearse", "show_dashboard", "show_site"]
