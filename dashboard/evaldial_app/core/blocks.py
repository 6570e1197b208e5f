"""What a section is made of. Each shell draws the blocks that suit it, and passes over the rest."""

import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, TypeAlias

import plotly.graph_objects as go

from evaldial.readers import Notice
from evaldial_app.core.table import Table
from evaldial_app.core.term import Term

Changes: TypeAlias = Mapping[str, Any]
"""New values for options, by their names. None stands for the default."""


class Headline(NamedTuple):
    """The sentence that answers a view's question, one more beside it, and at most five numbers.

    `terms` says how each of the `numbers` is labelled and written. `notes` stand beside them. One that
    `is_of_change` is the verdict against a baseline.
    """

    verdict: str
    detail: str = ""
    numbers: Mapping[str, Any] = MappingProxyType({})
    terms: Mapping[str, Term] = MappingProxyType({})
    notes: Mapping[str, str] = MappingProxyType({})
    warning: str = ""
    is_of_change: bool = False


class Text(NamedTuple):
    """A sentence or two. A "hint" is about using the page, and so is a "badge": only the page shows those."""

    text: str
    tone: Literal["plain", "strong", "hint", "badge"] = "plain"


class Figure(NamedTuple):
    """A chart, which is made only where it is shown. `on_click` is given the y of the point that was clicked."""

    title: str
    make: Callable[[], "go.Figure"]
    height: int = 340
    on_click: Callable[[float], Changes] | None = None


class Values(NamedTuple):
    """Unrounded `figures` for programs. Those of one `subject`, such as {"name": "bert"}, make one JSON result."""

    subject: Mapping[str, str]
    figures: Mapping[str, Any]


@dataclass(frozen=True)
class Absent:
    """A part of a result that does not exist. It is null in JSON, but a requirement can still name its `keys`."""

    keys: tuple[str, ...]


@dataclass(frozen=True)
class Control:
    """A widget for an option. The option's type and bounds pick the widget, unless it has `choices`.

    Attributes:
        usual: what is shown while the option is unset. With none, a list of choices can be cleared.
        choices: the values to pick from, each with its title.
        pins: whether `usual` is written into the link, so that no later file can take its place.
        changes: given a new value and the options, all that changes with it. By default, only the option does.
    """

    option: str
    usual: Any = None
    choices: Mapping[Any, str] | None = None
    pins: bool = False
    as_buttons: bool = False
    as_percent: bool = False
    takes_text: bool = False
    placeholder: str | None = None
    step: float | None = None
    width: int | None = None
    changes: Callable[[Any, Any], Changes] | None = None


class Button(NamedTuple):
    """A button that sets options. `changes` is given the options as they are when it is pressed."""

    label: str
    changes: Callable[[Any], Changes]
    help: str | None = None
    is_quiet: bool = False


class Download(NamedTuple):
    label: str
    file: str
    make: Callable[[], bytes | str]
    is_primary: bool = False


class Lead(NamedTuple):
    """A button that opens the same files in another `view`, where `choices` say how to read each."""

    view: str
    choices: Mapping[str, Any]


class Row(NamedTuple):
    """Widgets that stand side by side."""

    items: Sequence[Control | Button | Download | Lead | Text]


Block: TypeAlias = Text | Notice | Table | Figure | Values | Control | Button | Download | Lead | Row


def gravest_first(notices: Iterable[Notice]) -> list[Notice]:
    """Warnings by how much they bear on the figures, and then the other notices."""
    return sorted(notices, key=lambda notice: (not notice.warning, not notice.is_grave, -notice.n_affected))


def titled(names: Iterable[str]) -> dict[str, str]:
    """Choices that are their own titles."""
    return {name: name for name in names}


def to_json(value: Any) -> str:
    """`value` as strict JSON, in which whatever is absent or not finite is null."""
    return json.dumps(plain_json(value), allow_nan=False, indent=2, default=str)


def plain_json(value: Any) -> Any:
    """`value` in dicts and lists, with None for whatever is absent or not finite."""
    if isinstance(value, Mapping):
        return {key: plain_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain_json(item) for item in value]
    return None if isinstance(value, Absent) or (isinstance(value, float) and not math.isfinite(value)) else value
