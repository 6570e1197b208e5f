"""A view's outputs in Jupyter, and the way back from their dials to Python.

The outputs are plain HTML, since a widget's are blank in a notebook that is saved as JupyterLab saves by default.
"""

import secrets
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import anywidget
import traitlets
from IPython.core.getipython import get_ipython
from IPython.display import display

from evaldial import InputError
from evaldial_app.shells.notebook.cell import Cell


class _Run(NamedTuple):
    """One run of a cell. Not every front end tells the cell's id."""

    cell: str | None
    number: int

    @classmethod
    def now(cls) -> "_Run":
        shell: Any = get_ipython()
        request = shell.get_parent() if hasattr(shell, "get_parent") else {}
        return cls(request.get("metadata", {}).get("cellId"), getattr(shell, "execution_count", 0))


class _Channel(anywidget.AnyWidget):
    _esm = Path(__file__).with_name("link.js").read_text(encoding="utf-8")
    name = traitlets.Unicode().tag(sync=True)


class Link:
    """`cell` gives the view as it stands, `move` is told a thumb and its value, and `text` gives the plain output."""

    _carrier: ClassVar[_Run | None] = None
    """The run whose output holds plotly.js for the whole notebook."""

    def __init__(self, cell: Callable[[], Cell], move: Callable[[int, float], None], text: Callable[[], str]) -> None:
        self._cell, self._move, self._text = cell, move, text
        self._runs: list[_Run] = []
        self._is_ahead = False
        self._channel = _Channel(name=secrets.token_hex(8))
        self._channel.on_msg(lambda widget, message, buffers: self._hear(message))

    def display(self, *, is_ahead: bool = False) -> None:
        run, carrier = _Run.now(), Link._carrier
        is_replacing = carrier is not None and run.cell is not None and run.cell == carrier.cell and run != carrier
        is_alone = "google.colab" in sys.modules  # There each output has a frame of its own.
        self._runs.append(run)
        self._is_ahead = is_ahead
        self._draw(len(self._runs) - 1, has_plotly=carrier is None or is_replacing or is_alone, update=False)

    def was_just_drawn(self) -> bool:
        """Whether this run of the cell drew it ahead. It answers so only once."""
        was_ahead, self._is_ahead = self._is_ahead, False
        return was_ahead and self._runs[-1] == _Run.now()

    def _draw(self, output: int, *, has_plotly: bool, update: bool) -> None:
        if has_plotly:
            Link._carrier = self._runs[output]
        html = self._cell().to_html(has_plotly=has_plotly, link=self._channel.name, output=output)
        bundle = {"text/html": html, "text/plain": self._text()}
        name = f"{self._channel.name}-{output}"
        display(bundle, raw=True, display_id=name, update=update)  # type: ignore[no-untyped-call]

    def _hear(self, message: dict[str, Any]) -> None:
        if message["kind"] == "carry":
            self._draw(message["output"], has_plotly=True, update=True)
            return
        failure = None
        try:
            if message["kind"] == "moved":
                self._move(message["thumb"], message["value"])
        except InputError as error:
            failure = str(error)
        self._channel.send({"kind": "state", "error": failure, **self._cell().state})
