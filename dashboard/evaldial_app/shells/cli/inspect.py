"""`evaldial inspect`, which prints how files would be read, and the flags that fix that reading."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import typer

from evaldial import ChoiceError, InputError
from evaldial.phrases import listed
from evaldial.readers import Kind, Plan, Recipe, open_all
from evaldial_app.core import escape
from evaldial_app.core.blocks import to_json
from evaldial_app.core.files import by_kind
from evaldial_app.core.view import AnyView
from evaldial_app.shells.cli.flags import paths_argument, reading_flags
from evaldial_app.shells.cli.output import progress, reading_lines
from evaldial_app.shells.cli.signature import declare, flag
from evaldial_app.shells.cli.terminal import print_notices
from evaldial_app.shells.command import PLAN_FILE, choices_of, command_of, flag_named
from evaldial_app.views import first_views

_FLAGS = {kind: reading_flags(view.input, f"Reading {kind}") for kind, view in first_views().items()}


def inspect(*, paths: list[Path] | None, kind: Kind | None, as_json: bool | None, **values: Any) -> None:
    """How would these files be read? Each column's role, what is still a question, and the flags that fix it."""
    choices = {name: value for name, value in values.items() if value not in (None, [])}
    with progress("Reading"):
        groups = _paths_by_kind(paths or [], kind, choices)
        views = [first_views()[kind] for kind in groups]
        data_by_view = [view.input.read(view.input.open(groups[view.input.kind], choices)) for view in views]
    if as_json and len(groups) > 1:
        raise InputError(f"The files hold {listed(groups, quote=False)}. Choose one with --kind.")
    for view, data in zip(views, data_by_view, strict=True):
        if as_json:
            typer.echo(to_json(data.plan.to_dict()))
        else:
            lines = _lines(view, data.plan, list(map(str, groups[view.input.kind])), choices)
            typer.echo("\n".join(map(escape.terminal, lines)))
            print_notices([notice for notice in data.notices if notice.warning])
    for data in data_by_view:
        for error in data.errors.values():
            if not (isinstance(error, ChoiceError) and data.plan.questions):
                raise error


declare(
    inspect,
    [
        paths_argument("Files and folders."),
        flag("kind", Kind, "What to read them as. By default, what they plainly hold."),
        flag("as_json", bool, "Print the plan as JSON, which --plan reads.", written="json"),
        *{parameter.name: parameter for flags in _FLAGS.values() for parameter in flags}.values(),
    ],
)


def _paths_by_kind(paths: Sequence[Path], kind: Kind | None, choices: Collection[str]) -> dict[Kind, list[Path]]:
    """Group the paths by the kind of results that they hold. Flags that only one kind has decide the kind."""
    fitting = [other for other, flags in _FLAGS.items() if {parameter.name for parameter in flags}.issuperset(choices)]
    if not (fitting := [other for other in fitting if kind in (None, other)]):
        raise InputError(
            f"{listed(map(flag_named, choices), quote=False)} cannot all be said of {kind or 'one kind of file'}."
        )
    items = dict(zip(open_all(paths), paths, strict=False))
    groups = {other: [items[item] for item in members] for other, members in by_kind(list(items)).items()}
    return groups if groups and len(fitting) > 1 and set(groups) <= set(fitting) else {fitting[0]: list(paths)}


def _lines(view: AnyView, plan: Plan, paths: Sequence[str], choices: Mapping[str, Any]) -> Iterator[str]:
    alike = defaultdict(list)
    for recipe in plan.recipes:
        alike[recipe.format, recipe.text, recipe.names, recipe.is_guess].append(recipe)
    for first, *others in alike.values():
        files = listed([recipe.file for recipe in (first, *others)], 3, quote=False)
        yield f"{files} ({first.format}, {plan.kind}): {'a guess: ' * first.is_guess}{first.text}"
        yield from _roles(first)
        yield ""
    for question in plan.questions:
        yield f"Question: {question.text}"
        if question.readings:
            yield "Add the flags of one answer to this command, or to that of a view:"
            yield from reading_lines(question.readings)
        else:
            yield f"  It was taken for {plan.kind}. If it holds something else, say so with --kind."
        yield ""
    if plan.recipes and not plan.questions:
        stated = choices_of(plan, view.input.terms)
        yield "To pin this reading:"
        if stated is None:
            yield f"  {command_of('inspect', paths, {'kind': plan.kind, **choices, 'json': True})} > {PLAN_FILE}"
        yield f"  {command_of(view.name, paths, {'plan': PLAN_FILE} if stated is None else {**choices, **stated})}"
        yield ""


def _roles(recipe: Recipe) -> Iterator[str]:
    shown = {option: value for option, value in recipe.options.items() if value not in ("", ())}
    width = max(map(len, shown), default=0)
    for option, value in shown.items():
        written = listed(value, 6) if isinstance(value, tuple | dict) else listed([value])
        yield f"  {option.replace('_', ' '):{width}}  {written} ({recipe.basis.get(option, 'recognised')})"
    if recipe.names:
        yield f"  {'gives':{width}}  {listed(recipe.names)}"
