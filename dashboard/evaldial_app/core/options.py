"""Options. One field makes an option's flag, its widget, its key in a link and its help."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeVar, get_args, get_origin

from pydantic import Field

from evaldial_app.core.checked import Checked, plain_type
from evaldial_app.core.term import Term

_Options = TypeVar("_Options", bound="Options")


EACH_FILE = "(file)"
POLICY_FILE = "policy.json"
CHANGING = "What changed"


class Use(NamedTuple):
    """Where an option can be set.

    Attributes:
        flag: whether it has a flag; or that flag's name, where it is not the field's.
        in_link: whether a URL holds it. A path must never be in one, since a link could then open any file.
        widget: whether the sidebar gets a general widget for it. Turn it off where a `Control` or the dial shows it.
        panel: the heading that its flag stands under in the help.
        takes_several: whether its flag takes several words at once, as `--models a b c`.
    """

    flag: bool | str = True
    in_link: bool = True
    widget: bool = True
    panel: str | None = None
    takes_several: bool = False


def option(default: Any, label: str, help: str, **settings: Any) -> Any:
    """A field of `Options`. `settings` are the fields of `Use`, and pydantic's bounds such as `ge`."""
    use = {name: settings.pop(name) for name in Use._fields if name in settings}
    return Field(default, title=label, description=help, json_schema_extra=use, **settings)


def command_option(default: Any, help: str, **settings: Any) -> Any:
    """A field that only the command line sets."""
    return option(default, "", help, in_link=False, widget=False, **settings)


class Options(Checked):
    """Frozen, checked values that travel in a URL.

    Classes that have a field of one name share its value there, unless they differ in their `link_prefix`.
    """

    link_prefix: ClassVar[str] = ""

    @classmethod
    def use(cls, name: str) -> Use:
        settings: Any = cls.model_fields[name].json_schema_extra or {}
        return Use(**settings)

    @classmethod
    def term(cls, name: str) -> Term:
        field = cls.model_fields[name]
        return Term(field.title or name.replace("_", " ").capitalize(), field.description or "")

    @classmethod
    @cache
    def link_keys(cls) -> dict[str, str]:
        """The fields that a link holds, each with its key there."""
        return {name: cls.link_prefix + name for name in cls.model_fields if cls.use(name).in_link}

    @classmethod
    def flag_of(cls, name: str) -> str | None:
        """The name of the field's flag, with underscores and without its dashes."""
        flag = cls.use(name).flag
        return name if flag is True else flag or None

    @classmethod
    def from_query(cls, query: Mapping[str, Sequence[str]]) -> tuple[Self, list[str]]:
        """The options in a URL's query, and the names of those that were unusable and fell back."""
        values, unusable = {}, []
        for name, key in cls.link_keys().items():
            try:
                if query.get(key):
                    cls(**{name: (value := cls._decoded(name, query[key]))})
                    values[name] = value
            except (ValueError, TypeError, RecursionError):
                unusable.append(name)
        return cls(**values), unusable

    def to_query(self) -> dict[str, list[str]]:
        """Every field that a link holds, as a URL's values. A field at its default has none."""
        keys = self.link_keys()
        query: dict[str, list[str]] = {key: [] for key in keys.values()}
        for name, value in self.model_dump(mode="json", include=set(keys), exclude_defaults=True).items():
            items = value if isinstance(value, list) else [value]
            query[keys[name]] = [item if isinstance(item, str) else json.dumps(item) for item in items]
        return query

    def narrowed(self, options_type: type[_Options]) -> _Options:
        """A copy with only the fields of `options_type`, so that what is cached under it outlasts other changes."""
        return options_type(
            **{name: getattr(self, name) for name in options_type.model_fields if name not in ViewOptions.model_fields}
        )

    @classmethod
    def _decoded(cls, name: str, texts: Sequence[str]) -> Any:
        kind = get_origin(plain_type(cls.model_fields[name].annotation))
        return json.loads(texts[-1]) if kind is dict else tuple(texts) if kind is tuple else texts[-1]


class ViewOptions(Options):
    """The base of a view's options.

    A shell sets `in_print` where nothing can be clicked, as in a terminal or a report. A section then shows every
    model, and not the focus alone.
    """

    in_print: bool = command_option(False, "", flag=False)
    margin: float = option(
        0.0,
        "Margin",
        "A loss against the baseline that does not matter, in the main figure's unit.",
        ge=0,
        widget=False,
        panel=CHANGING,
    )
    runs: str | None = option(
        None,
        "Runs by",
        f"The column that names each row's run, or {EACH_FILE} for one run a file.",
        widget=False,
        panel=CHANGING,
    )

    def for_command(self) -> Self:
        """The options as a command takes them."""
        return self


def fixed_choices(annotation: Any) -> tuple[Any, ...]:
    """The values of a `Literal`, or none for any other type."""
    return get_args(plain) if get_origin(plain := plain_type(annotation)) is Literal else ()
