"""A chart's downloads: as it would be printed, and its numbers."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from evaldial_app.core.pictures import Picture, paper
from evaldial_app.core.pictures.data import to_csv
from evaldial_app.shells.page.downloads import Drawing, download_button, file_named
from evaldial_app.shells.page.messages import say


def show_chart_downloads(title: str, picture: Callable[[], Picture], *, key: str) -> None:
    kinds: dict[str, tuple[Callable[[], bytes | Drawing], str]] = {
        "SVG": (lambda: Drawing(paper.for_print(picture()), "svg", 1), "The chart for print, one column wide."),
        "PNG": (lambda: Drawing(paper.for_print(picture()), "png", paper.PNG_SCALE), "The same, at 384 dots an inch."),
        "CSV": (lambda: to_csv(picture()), "The numbers that the chart draws."),
    }
    with st.container(horizontal=True, gap="small"):
        for kind, (make, help) in kinds.items():
            file = file_named(f"{title} chart" if kind == "CSV" else title, kind.lower())
            download_button(kind, make, file, key=f"chart {key} {kind}", type="tertiary", help=help)


def show_pictures(pictures: Sequence[Picture], *, key: str) -> None:
    """List a dial's charts, each with its downloads."""
    for place, picture in enumerate(pictures):
        with st.container(gap=None):
            say(picture.title)
            show_chart_downloads(picture.title, partial(pictures.__getitem__, place), key=f"{key} {place}")
