"""How results show themselves. What draws them is found through an entry point, so that nothing here imports it."""

import html
from functools import cache
from typing import Any

import numpy as np

from evaldial._core.statistics.undefined import Undefined
from evaldial.errors import UnavailableError

_MOST_ITEMS = 6


class Summarised:
    """A result whose repr, as text and as HTML, is the few figures of its `_summary`."""

    def _summary(self) -> dict[str, Any]:
        raise NotImplementedError

    def _attributes(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={text}' for name, text in self._shown().items())})"

    def _repr_html_(self) -> str:
        cell, shown = '<td style="padding-left: 1em">', self._shown().items()
        rows = "".join(f"<tr><th>{name}</th>{cell}{html.escape(text)}</td></tr>" for name, text in shown)
        head = f'<thead><tr><th colspan="2">{type(self).__name__}</th></tr></thead>'
        return f'<table class="mathjax_ignore tex2jax_ignore">{head}<tbody>{rows}</tbody></table>'

    def _shown(self) -> dict[str, str]:
        return {name: _written(value, is_exact=name.endswith("threshold")) for name, value in self._summary().items()}


class Plotted(Summarised):
    """A result that has a chart."""

    def plot(self, figure: Any = None, *, name: str | None = None) -> Any:
        """Draw the result as an ordinary Plotly figure.

        Args:
            figure: one that `plot` made for a result of this kind, to add this one to.
            name: what the legend calls this result.

        Returns:
            A `plotly.graph_objects.Figure`: a new one, or else `figure`.
        """
        return drawing("plot")(self, figure, name)


def _written(value: Any, *, is_exact: bool = False) -> str:
    """`value` in a few characters. A float has four digits, unless it `is_exact`, as one to be pasted back must be."""
    if isinstance(value, list | tuple | np.ndarray):
        more = [f"and {len(value) - _MOST_ITEMS:,} more"] * (len(value) > _MOST_ITEMS)
        return f"[{', '.join([*map(_written, value[:_MOST_ITEMS]), *more])}]"
    value = value.item() if isinstance(value, np.generic) else value
    if is_exact or not isinstance(value, float) or isinstance(value, Undefined):
        return repr(value)
    rounded = float(f"{value:.4g}")
    return repr(value if rounded == 1 else rounded)  # Nearly all is not all.


@cache
def drawing(name: str) -> Any:
    """Load the function that draws: "plot" or "show"."""
    from importlib.metadata import entry_points

    for entry in entry_points(group="evaldial.drawing", name=name):
        return entry.load()
    raise UnavailableError(f"`{name}` needs evaldial to be installed, and not only on the path. Run `pip install .`.")
