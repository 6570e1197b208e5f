"""Flags that are made from the fields of options and of choices."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from evaldial.phrases import listed
from evaldial_app.core.input import Input
from evaldial_app.core.options import Options
from evaldial_app.shells.cli.signature import flag

READING = "Reading the files (only where detection cannot tell)"


def paths_argument(help: str) -> Parameter:
    annotation = Annotated[list[Path] | None, typer.Argument(help=help)]
    return Parameter("paths", Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def option_flags(options: type[Options]) -> list[Parameter]:
    """A flag for each field that has one. Of two fields with one flag, the later gets it."""
    flags = {}
    for name, field in options.model_fields.items():
        if written := options.flag_of(name):
            defaults = field.default if isinstance(field.default, tuple) else [field.default] * bool(field.default)
            usual = f" By default {listed(defaults, quote=False)}." if defaults else ""
            help = f"{field.description or ''}{' Repeats.' * isinstance(field.default, tuple)}{usual}"
            flags[written] = flag(
                name, field.annotation, help, written=written, rich_help_panel=options.use(name).panel
            )
    return list(flags.values())


def reading_flags(file_type: Input[Any], panel: str = READING) -> list[Parameter]:
    """A flag for each choice of how to read files of this type."""
    choices = [
        flag(name, file_type.types[name], term.help, rich_help_panel=panel) for name, term in file_type.terms.items()
    ]
    return [*choices, *(flag(name, Path, help, rich_help_panel=panel) for name, help in file_type.path_flags.items())]


def given(values: Mapping[str, Any], flags: Iterable[Parameter]) -> dict[str, Any]:
    """The values of those of the `flags` that were typed."""
    return {flag.name: values[flag.name] for flag in flags if values[flag.name] not in (None, [])}


def taking_several(flags: Collection[str]) -> type[TyperCommand]:
    """A command in which each of `flags` takes several words, as argparse's can. A path that exists ends the list."""

    def with_a_flag_each(words: list[str]) -> Iterator[str]:
        open_flag = None
        for before, word in zip(["", *words], words, strict=False):
            if open_flag and not (word.startswith("-") or Path(word).exists()):
                yield open_flag
            else:
                open_flag = before if before in flags else None
            yield word

    class TakingSeveral(TyperCommand):
        def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
            return super().parse_args(ctx, list(with_a_flag_each(args)))

    return TakingSeveral
