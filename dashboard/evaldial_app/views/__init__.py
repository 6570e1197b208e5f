"""The registry of views. Each is a package with a `VIEW`, which is imported only when it is needed."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # They would load pandas, before the server listens.
    from evaldial.readers import Kind
    from evaldial_app.core.view import AnyView

REGISTRY = {
    "selective": "evaldial_app.views.selective",
    "calibration": "evaldial_app.views.calibration",
    "flagging": "evaldial_app.views.flagging",
    "consistency": "evaldial_app.views.consistency",
    "retrieval": "evaldial_app.views.retrieval",
}
"""Each view's package, by the name of its command, in the order of the pages."""


def view_named(name: str) -> AnyView:
    view: AnyView = importlib.import_module(REGISTRY[name]).VIEW
    return view


def all_views() -> list[AnyView]:
    return list(map(view_named, REGISTRY))


def first_views() -> dict[Kind, AnyView]:
    """For each kind of file, the view that it opens in."""
    views: dict[Kind, AnyView] = {}
    for view in all_views():
        views.setdefault(view.input.kind, view)
    return views
