"""The one shape of a kind of result file: how it is opened, read, shown in its plan and stored in a share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeAlias, TypeVar, get_type_hints

from evaldial import InputError
from evaldial.readers import Kind, Notice, Plan, Source, open_all
from evaldial_app.core.bundle import Bundle
from evaldial_app.core.cache import digest_of
from evaldial_app.core.checked import plain_type
from evaldial_app.core.files import Opened
from evaldial_app.core.hardware import USUAL, Hardware
from evaldial_app.core.term import Term

_Data = TypeVar("_Data", bound="Data")

Choices: TypeAlias = Any
"""What a user says of how to read files: a frozen dataclass of the library, such as `PredictionColumns`."""


@dataclass(frozen=True)
class Request:
    """Files, and all that was said of how to read them.

    Attributes:
        usual: the choices for every file that has none in `by_file`.
        by_file: choices for single files or folders, by their names.
        plan: decides how the files that it covers are read.
        labels: a file of true labels that was named as such.
        baseline: the files that these are compared with. They are never read together.
    """

    items: tuple[Opened, ...]
    usual: Choices
    by_file: tuple[tuple[str, Choices], ...] = ()
    plan: Plan | None = None
    hardware: Hardware = USUAL
    labels: Source | None = None
    baseline: "Request | None" = None

    @cached_property
    def digest(self) -> str:
        return digest_of(*(getattr(self, field.name) for field in fields(self) if field.name != "baseline"))

    @property
    def all_items(self) -> list[Opened]:
        return [*self.items, *filter(None, [self.labels]), *(self.baseline.items if self.baseline else ())]

    def chosen_for(self, file: str) -> Choices:
        by_file = dict(self.by_file)
        return by_file.get(file) or by_file.get(file.partition("/")[0]) or self.usual


class Data(Protocol):
    """What could be read, and by name the error of each file that could not."""

    @property
    def plan(self) -> Plan: ...

    @property
    def notices(self) -> Sequence[Notice]: ...

    @property
    def errors(self) -> Mapping[str, InputError]: ...

    @property
    def is_empty(self) -> bool: ...

    @property
    def is_doubtful(self) -> bool:
        """Whether a file that gave no error may still be of another kind."""


class Preview(NamedTuple):
    """A column or an array, with its first values and its role.

    `with_role` returns the choices that give it another role. It has none where the file's format decides.
    """

    name: str
    values: Sequence[str]
    role: str | None
    with_role: Callable[[str | None], Choices] | None = None


class Panel(NamedTuple):
    """One file's part of the plan.

    Attributes:
        roles: the label of each role that a column can have.
        fields: the choices that are shown beside the columns. `more_fields` are behind a button.
        candidates: for a choice, the values to offer, each with its examples.
        typed: the choices that also take any text.
    """

    columns: Sequence[Preview]
    roles: Mapping[str, str]
    fields: Sequence[str]
    more_fields: Sequence[str]
    candidates: Callable[[str], Mapping[str, Sequence[str]]]
    typed: Collection[str]


class Offer(NamedTuple):
    """What a share would store. `needed` always is, and `pack` is given those of the `optional` that are too.

    `choices` are those that the stored files are to be opened with, in their order.
    """

    needed: Sequence[str]
    optional: Sequence[str]
    pack: Callable[[Collection[str]], Bundle]
    choices: Sequence[Choices] = ()


class Input(ABC, Generic[_Data]):
    """A kind of result file.

    Attributes:
        neighbours: the kinds whose files it can often read too.
        paths_help: the help of the command's paths.
        samples: the titles of its sample files, by their names. A new visitor gets the first.
        choices: the dataclass of its `Choices`. `terms` has a label and a help for each field.
        path_flags: the help of further flags, which name files.
        shared_choices: the choices that a link holds for all files, each under its own name.
        by_file_key: the key under which a link holds the choices of single files, if files can differ.
        apart: the choices that keep a file from being pooled with the others, if files of this kind ever are.
    """

    kind: ClassVar[Kind]
    neighbours: ClassVar[Sequence[Kind]] = ()
    paths_help: ClassVar[str]
    samples: ClassVar[Mapping[str, str]]
    choices: ClassVar[type[Any]]
    terms: ClassVar[Mapping[str, Term]]
    path_flags: ClassVar[Mapping[str, str]] = {}
    shared_choices: ClassVar[Sequence[str]] = ()
    by_file_key: ClassVar[str | None] = None
    apart: ClassVar[Mapping[str, Any]] = {}
    takes_scheduler: ClassVar[bool] = True

    @cached_property
    def types(self) -> dict[str, Any]:
        """The type of each choice."""
        hints = get_type_hints(self.choices)
        return {field.name: plain_type(hints[field.name]) for field in fields(self.choices)}

    def open(self, paths: Sequence[Any], flags: Mapping[str, Any]) -> Request:
        """Open paths, or data in memory. `flags` are those of its choices and `path_flags` that were given."""
        if not paths:
            raise InputError(f"Name at least one file or folder of {self.kind}.")
        return Request(tuple(open_all(paths, self.kind)), self.choices(**flags))

    def baseline_of(self, items: Sequence[Opened], request: Request) -> Request:
        """The request that reads `items` as the files of `request` are read."""
        return replace(request, items=tuple(items))

    def with_labels_of(self, baseline: Request, request: Request) -> Request:
        """`baseline` with those files of `request` that hold only the truth, which it may need too."""
        return baseline

    def choosing(self, chosen: Choices, changes: Mapping[str, Any]) -> Choices:
        """`chosen` with `changes`, in which None and () unset a choice."""
        defaults = self.choices()
        values = {name: getattr(defaults, name) if value in (None, ()) else value for name, value in changes.items()}
        return replace(chosen, **values)

    def subjects(self, data: _Data) -> list[tuple[str, str]]:
        """Each file that was read, with the name of each model, agent or set of codes in it."""
        return [(recipe.file, name) for recipe in data.plan.recipes for name in recipe.names]

    @abstractmethod
    def read(self, request: Request) -> _Data:
        """Read what can be read. It is called at each rerun of a page, so it must cache its work."""

    @abstractmethod
    def files(self, request: Request, data: _Data) -> list[str]:
        """The names of the files that have a panel."""

    @abstractmethod
    def panel(self, request: Request, data: _Data, file: str) -> Panel: ...

    @abstractmethod
    def offer(self, request: Request, options: Mapping[str, Any]) -> Offer:
        """What a share needs to give the figures of a view with these `options`."""


def warnings_among(notices: Sequence[Notice], repeated: Sequence[Notice] = ()) -> tuple[str, ...]:
    """The warnings that a share must carry as text, since its stored files would not give them again."""
    return tuple(notice.text for notice in notices if notice.warning and notice not in repeated)
