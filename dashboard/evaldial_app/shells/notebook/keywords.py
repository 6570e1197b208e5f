"""From the arguments of `evaldial.show` to a view's results. The keywords are the flags of the view's command."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_origin

import numpy as np

from evaldial import ChoiceError, InputError
from evaldial.hardware import resolve_device
from evaldial.phrases import listed, quoted
from evaldial.readers import Notice, Plan, open_all
from evaldial_app.core.checked import plain_type
from evaldial_app.core.files import by_kind
from evaldial_app.core.hardware import Hardware
from evaldial_app.core.options import ViewOptions
from evaldial_app.core.reading import read
from evaldial_app.core.view import AnyView, unwatched
from evaldial_app.shells.checks import check_read, suited_view, uncovered_files, with_baseline, with_plan
from evaldial_app.shells.report.contents import Report
from evaldial_app.views import REGISTRY, all_views, view_named

_OF_EVERY_VIEW = ("baseline", "plan", "device")


def report_for(data: Any, view_name: str | None, keywords: Mapping[str, Any]) -> tuple[Report, Plan, list[Notice]]:
    """The view's results, the plan that the data was read by, and any warning about a plan that was given."""
    keywords = {name: value for name, value in keywords.items() if value is not None}
    is_named = isinstance(view_name, str) and view_name in REGISTRY
    items = open_all([data], view_named(str(view_name)).input.kind if is_named else None)
    view = _view_for(items, view_name, keywords)
    try:
        resolve_device(device := keywords.get("device", "auto"))
        _, options = view.from_command([], _options(view, keywords))
        if options.margin and "baseline" not in keywords:
            raise InputError("A margin is against a baseline. Pass one as baseline=.")
        choices = {name: keywords[name] for name in (*view.input.terms, *view.input.path_flags) if name in keywords}
        request = replace(view.input.open(items, choices), hardware=Hardware(device))
        request = with_plan(request, keywords["plan"], view) if "plan" in keywords else request
        request = with_baseline(request, [keywords["baseline"]], view) if "baseline" in keywords else request
        view, rows = check_read(read(view, request, options), way="view={!r}")
        results = view.compute(rows, options, unwatched)
    except InputError as error:
        error.args = (_with_keywords(str(error), view),)
        raise
    return Report(view, request, results, options), rows.plan, uncovered_files(request, rows)


def _view_for(items: Any, name: Any, keywords: Mapping[str, Any]) -> AnyView:
    if name is not None and not (isinstance(name, str) and name in REGISTRY):
        if not isinstance(name, str):
            raise InputError("The second argument is the view. Pass a matrix with its labels as one: (matrix, labels).")
        raise ChoiceError(f"There is no view {quoted(name)}.", {"view": list(REGISTRY)})
    views = [view_named(name)] if name else all_views()
    known = sorted({keyword for view in views for keyword in _keywords_of(view)})
    for unknown in (keyword for keyword in keywords if keyword not in known):
        near = difflib.get_close_matches(unknown, known)
        way = f"Did you mean {listed(near).replace(' and ', ' or ')}?" if near else "They are the command's flags."
        if np.ndim(keywords[unknown]):
            way = "Pass a matrix with its true labels as one argument: (matrix, labels)."
        raise InputError(f"{f'The view {name}' if name else 'evaldial.show'} has no option {quoted(unknown)}. {way}")
    if not (views := [view for view in views if keywords.keys() <= _keywords_of(view)]):
        raise InputError(f"No view takes all of {listed(keywords)}.")
    if isinstance(plan := keywords.get("plan"), Plan):
        return suited_view(views, lambda: {plan.kind})
    return suited_view(views, lambda: set(by_kind(items)))


def fields_of(view: AnyView) -> dict[str, str]:
    """The name of each option's field, by its keyword. Of two fields with one flag, the later gets it."""
    written = {export.option for export in view.exports}
    names = (name for name in view.options.model_fields if name not in written)
    return {flag: name for name in names if (flag := view.options.flag_of(name))}


def _keywords_of(view: AnyView) -> set[str]:
    return {*fields_of(view), *view.input.terms, *view.input.path_flags, *_OF_EVERY_VIEW}


def _options(view: AnyView, keywords: Mapping[str, Any]) -> ViewOptions:
    values = {}
    for keyword, name in fields_of(view).items():
        if keyword in keywords:
            value = keywords[keyword].tolist() if hasattr(keywords[keyword], "tolist") else keywords[keyword]
            annotation = plain_type(view.options.model_fields[name].annotation)
            is_one_of_several = get_origin(annotation) is tuple and not isinstance(value, list | tuple | range)
            values[name] = (value,) if is_one_of_several else str(value) if annotation is str else value
    options: ViewOptions = view.options.of(**values)
    return options


def _with_keywords(message: str, view: AnyView) -> str:
    """`message`, with each flag of the command that it names written as a keyword."""
    keywords = {f"--{keyword.replace('_', '-')}": f"{keyword}=" for keyword in _keywords_of(view)}
    return re.sub(r"(?<= )--[a-z-]+", lambda flag: keywords.get(flag[0], flag[0]), message)
