"""The HTML of a cell's output. It needs no kernel, so its dial is live in a saved notebook too."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from evaldial.readers import Notice
from evaldial_app.core import dial
from evaldial_app.core.dial import packed
from evaldial_app.core.dial.board import Board, Position

_HERE = Path(__file__).parent
_SCRIPT = dial.SCRIPT + packed.SCRIPT + (_HERE / "cell.js").read_text(encoding="utf-8")
_STYLE = dial.STYLE + (_HERE / "cell.css").read_text(encoding="utf-8")
_TEMPLATE = jinja2.Template((_HERE / "cell.html").read_text(encoding="utf-8"), autoescape=True, trim_blocks=True)
# A notebook can hold the outputs of two releases, and an element's name can be defined only once.
_TAG = f"evaldial-{hashlib.sha256(_SCRIPT.encode()).hexdigest()[:8]}"


class Cell(NamedTuple):
    board: Board
    position: Position
    banner: Sequence[str]
    notices: Sequence[Notice]

    @property
    def sentences(self) -> list[str]:
        return self.board.sentences_at(self.position)

    @property
    def state(self) -> dict[str, Any]:
        """The arguments of the dial's `update`."""
        return {"board": self.board.data, "value": self.position}

    def to_html(self, *, has_plotly: bool, link: str = "", output: int = 0) -> str:
        """`link` names the way to Python, if there is one, and `output` tells this output from others of that link."""
        html: str = _TEMPLATE.render(
            cell=self,
            tag=_TAG,
            link=link,
            output=output,
            state=packed.data(self.state),
            plotly=packed.plotly() if has_plotly else None,
            script=_SCRIPT,
            style=_STYLE,
        )
        return html
