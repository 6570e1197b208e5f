"""What a command or a notebook checks of its reading, before any figure rests on it."""

from collections.abc import Callable, Sequence, Set
from dataclasses import replace
from pathlib import Path
from typing import Any

from evaldial import ChoiceError, InputError
from evaldial.phrases import listed
from evaldial.readers import Folder, Kind, Notice, Plan, Source, files_of, open_all
from evaldial_app.core.files import Opened, strays
from evaldial_app.core.input import Data, Request
from evaldial_app.core.reading import Read
from evaldial_app.core.view import AnyView
from evaldial_app.views import first_views


def suited_view(views: Sequence[AnyView], kinds: Callable[[], Set[Kind]]) -> AnyView:
    """The first of `views` that reads what the data holds. `kinds` tells that, and is asked only if it matters."""
    if len({view.input.kind for view in views}) == 1:
        return views[0]
    held = kinds()
    suited = [view for view in views if view.input.kind in held]
    if len(held) > 1:
        raise ChoiceError("The files are for different views.", {"view": [view.name for view in suited]})
    return (suited or views)[0]


def with_plan(request: Request, given: Plan | Path, view: AnyView) -> Request:
    if isinstance(given, Plan):
        plan, name = given, "That"
    else:
        file = Source.of(given, "The plan")
        plan, name = Plan.from_json(file.read(), file.name), file.name
    if plan.kind != view.input.kind:
        raise InputError(f"{name} is a plan for {plan.kind}, which `evaldial {view.name}` does not read.")
    if plan.recipes and not plan.questions and request.usual != view.input.choices():
        raise InputError(f"{name} already says how the files are read. Give either it or flags that say so.")
    return replace(request, plan=plan)


def with_baseline(request: Request, paths: Sequence[Any], view: AnyView) -> Request:
    try:
        baseline = view.input.baseline_of(open_all(paths), request)
    except InputError as error:
        raise InputError(f"The baseline cannot be opened. {error}") from error
    own, others = (
        {file.path.resolve() for item in side.items for file in files_of(item) if file.path}
        for side in (request, baseline)
    )
    if own > others > set():  # As where the baseline lies in the folder of all runs.
        kept = (_without(item, others) for item in request.items)
        request = replace(request, items=tuple(item for item in kept if files_of(item)))
    return replace(request, baseline=baseline)


def _without(item: Opened, paths: Set[Path]) -> Opened:
    kept = tuple(file for file in files_of(item) if not (file.path and file.path.resolve() in paths))
    return replace(item, files=kept) if isinstance(item, Folder) else item if kept else Folder(item.name, ())


def check_read(read: Read, way: str = "`evaldial {}`") -> tuple[AnyView, Data]:
    """Raise the first error. Files of another kind are led to its view, which `way` spells, even without one."""
    view, (request, data) = read.view, read.sides[0]
    view_kind, error = view.input.kind, next(iter(data.errors.values()), None)
    if error or (request.usual == view.input.choices() and not request.plan and data.is_doubtful):
        for kind, names in strays({item.name: item for item in request.items}, view_kind).items():
            other_view = way.format(first_views()[kind].name)
            if kind in view.input.neighbours and isinstance(error, ChoiceError) and error.readings:
                text = f"{error} If {names[0]} holds {kind}, use {other_view} instead."
            else:
                otherwise = f"As {view_kind}: {error}" if error else f"To read it as {view_kind}, name its columns."
                text = f"{names[0]} holds {kind}. Use {other_view}. {otherwise}"
            raise ChoiceError(text, getattr(error, "choices", {}), getattr(error, "readings", ()))
    if error := error or read.failure:
        raise error
    return view, data


def uncovered_files(request: Request, data: Data) -> list[Notice]:
    """A warning about the files that the given plan does not cover. A plan that covers none is an error."""
    if request.plan is None:
        return []
    planned, read = ([*dict.fromkeys(recipe.file for recipe in plan.recipes)] for plan in (request.plan, data.plan))
    uncovered = [file for file in read if file not in planned]
    if uncovered == read:
        raise InputError(f"The plan is for {listed(planned, 3) or 'no file'}, and not for {listed(read, 3)}.")
    text = f"The plan does not cover {listed(uncovered, 3)}, so how to read that was worked out afresh."
    return [Notice(text, warning=True)] if uncovered else []
