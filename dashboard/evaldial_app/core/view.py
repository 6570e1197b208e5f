"""The one shape of a view. A view fills it in, and the shells draw it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Literal, Protocol, TypeAlias, TypeVar

from evaldial import ChoiceError
from evaldial.readers import Notice
from evaldial_app.core.blocks import Block, Changes, Headline
from evaldial_app.core.dial.board import Board, Position
from evaldial_app.core.input import Data, Input, Request
from evaldial_app.core.measured import Measured
from evaldial_app.core.options import ViewOptions

_Data = TypeVar("_Data", bound=Data)
_Results = TypeVar("_Results", bound="Results")
_Options = TypeVar("_Options", bound=ViewOptions)

Format: TypeAlias = Literal["HTML", "Markdown", "PNG", "SVG", "PDF", "JSON", "CSV"]
Watcher: TypeAlias = Callable[[str, float], object]
"""A callback that is told what is being done, and the share of all the work that is done. It raises to stop it."""


class Results(Protocol):
    """What a view computes from its data."""

    @property
    def notices(self) -> Sequence[Notice]: ...

    @property
    def devices(self) -> Sequence[str]: ...


class NotThere(ChoiceError):
    """An option names a model, a metric or a slice that the data lacks. Nothing is shown in its place.

    On the page, `ways_on` are buttons, by default one for each of the `candidates`. The option is unset instead if
    it `lapses`, or if the visitor has just changed the files.
    """

    def __init__(
        self,
        reason: str,
        option: str,
        candidates: Sequence[str],
        *,
        ways_on: Mapping[str, Changes] | None = None,
        lapses: bool = False,
    ) -> None:
        super().__init__(reason, {option: candidates} if candidates else {})
        self.option, self.lapses = option, lapses
        self.ways_on = ways_on or {f"Show {name}": {option: name} for name in candidates[:8]}


@dataclass(frozen=True)
class Work(Generic[_Results, _Options]):
    """The long work of a section, which is done only where that section is asked for, and with progress.

    `prepare` does it and caches it. The `controls` stand above, and so can set right what made it fail. A page then
    shows the `dial`, and writes its value into the link, where it asks for the section in a report and a command.
    """

    prepare: Callable[[_Results, _Options, Watcher], None]
    controls: Callable[[_Results, _Options], Iterable[Block]]
    dial: "Dial[_Results, _Options]"


@dataclass(frozen=True)
class Section(Generic[_Results, _Options]):
    """A tab of the page, a part of the terminal's output and of the JSON, and a heading of the report.

    Attributes:
        is_printed: whether the command prints it unasked. `--section TITLE` prints any.
        flag: the option that asks for it on the command line, if it has one.
        in_report: whether the report has it. A report holds no rows of the data, and no `work` unless it `is_printed`.
        is_specialist: whether its tab stands behind the everyday ones.
    """

    title: str
    blocks: Callable[[_Results, _Options], Iterable[Block]]
    is_printed: Callable[[_Options], object] = lambda options: True
    flag: str | None = None
    in_report: bool = True
    work: Work[_Results, _Options] | None = None
    is_specialist: bool = False


@dataclass(frozen=True)
class Dial(Generic[_Results, _Options]):
    """The slider that sets `option`. `board` gives its stops and the value that it stands at.

    `on_click` is given the x of a click in a chart, or the number of a matrix's cell, and returns the changes and the
    section to open. A board with a second thumb comes with a pair of values, and that thumb sets `second_option`.
    `start` gives the value that the user is after, if there is one. The terminal, which has no dial, does not ask.
    """

    option: str
    board: Callable[[_Results, _Options], tuple[Board, Position]]
    on_click: Callable[[_Results, _Options, float], tuple[Changes, str]] | None = None
    second_option: str | None = None
    start: Callable[[_Results, _Options], float | None] = lambda results, options: None

    def started(self, results: _Results, options: _Options) -> _Options:
        """The options with the dial at its start, unless the user has set it."""
        is_unset = getattr(options, self.option) is None
        return options.but(**{self.option: self.start(results, options)}) if is_unset else options


@dataclass(frozen=True)
class Export(Generic[_Results, _Options]):
    """A file that the command writes where the path `option` says. `make` is also given the JSON results.

    `is_earlier_one` tells whether a file's content is from an earlier run with this option, and may be replaced.
    """

    option: str
    format: Format
    make: Callable[[_Results, _Options, Sequence[Mapping[str, Any]]], bytes]
    is_earlier_one: Callable[[bytes], bool] = lambda content: False


@dataclass(frozen=True)
class Measuring(Generic[_Results, _Options]):
    """How a view's models are `measured`, for a baseline and over runs.

    `for_baseline` gives the options that the baseline is computed with, given the candidate's results.
    """

    measured: Callable[[_Results, _Options], Sequence[Measured]]
    for_baseline: Callable[[_Results, _Options], _Options]


@dataclass(frozen=True, kw_only=True)
class View(Generic[_Data, _Results, _Options]):
    """One question about one kind of file.

    Attributes:
        name: its command.
        question: its command's help.
        compute: turns the data into results. It is called at each move of the dial, so it must cache its work.
        focus: the option that names the model that the dial is about.
        headlines: gives every model's headline, for the shells that have no dial.
        sidebar: its controls beside the general ones. It has no results where they could not be computed.
        banner: what stands above the dial.
        reader: reads the files, where the input's own way is not enough.
        from_command: completes the paths and the options that were typed.
        measuring: lets it take a baseline.
        variant: gives the view to draw for this data, where that has other sections or another dial.
        stand_in: gives the view to draw, under these options, where its own reading fails.
        with_policy: lets a page open a policy. It completes options whose `policy_text` is set.
    """

    name: str
    title: str
    question: str
    input: Input[_Data]
    options: type[_Options]
    compute: Callable[[_Data, _Options, Watcher], _Results]
    headlines: Callable[[_Results, _Options], Iterable[Headline]]
    dial: Dial[_Results, _Options]
    sections: Sequence[Section[_Results, _Options]]
    focus: str | None = None
    sidebar: Callable[[_Data, _Results | None, _Options], Iterable[Block]] = lambda data, results, options: ()
    banner: Callable[[_Results, _Options], Iterable[Block]] = lambda results, options: ()
    exports: Sequence[Export[_Results, _Options]] = ()
    reader: Callable[[Request, _Options], _Data] | None = None
    measuring: Measuring[_Results, _Options] | None = None
    variant: Callable[[_Data], "AnyView | None"] = lambda data: None
    stand_in: Callable[[_Options], "AnyView | None"] = lambda options: None
    with_policy: Callable[[_Options], _Options] | None = None
    from_command: Callable[[list[Path], _Options], tuple[list[Path], _Options]] = lambda paths, options: (
        paths,
        options,
    )

    def read(self, request: Request, options: _Options) -> _Data:
        return self.reader(request, options) if self.reader else self.input.read(request)


AnyView: TypeAlias = View[Any, Any, Any]


def unwatched(doing: str, done: float) -> None:
    """A `Watcher` that shows nothing."""


def on_request(options: object) -> bool:
    """The `is_printed` of a section that the command prints only when `--section` names it."""
    return False
