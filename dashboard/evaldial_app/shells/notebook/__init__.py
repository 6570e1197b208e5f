"""`evaldial.show`: any view in the cell of a notebook, or else in the browser."""

import sys
import tempfile
import webbrowser
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evaldial import EvaldialError
from evaldial_app.shells.notebook.keywords import report_for
from evaldial_app.shells.notebook.shown import ShownView


def show(data: Any, view: str | None, display: bool, keywords: Mapping[str, Any]) -> ShownView:
    try:
        shown = ShownView(*report_for(data, view, keywords))
    except EvaldialError as error:
        raise error.with_traceback(None) from None  # The frames in between say nothing of the input.
    if display:
        _display(shown)
    return shown


def _display(shown: ShownView) -> None:
    marimo, ipython = sys.modules.get("marimo"), sys.modules.get("IPython")
    if marimo and marimo.running_in_notebook():
        marimo.output.append(shown)
    elif ipython and hasattr(ipython.get_ipython(), "kernel"):
        shown._display_ahead()
    else:
        # It stays when Python ends, which may be before the browser has read it.
        path = Path(tempfile.mkdtemp(prefix="evaldial-"), "view.html")
        shown.save(path)
        if not webbrowser.open(path.as_uri()):
            print(f"No browser could be opened. The view is in {path}", file=sys.stderr)
