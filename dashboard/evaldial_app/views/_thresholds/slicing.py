"""The rows split by a column, and cut down to one slice."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from evaldial import ChoiceError
from evaldial.decisions import MOST_NUMBERS, Groups
from evaldial.phrases import quoted
from evaldial.readers import Notice, find_column, typed_column
from evaldial_app.core.blocks import Block, Button, Changes, Control, Row, Text, Values, titled
from evaldial_app.core.cache import cached, digest_of
from evaldial_app.core.formats import whole_percent
from evaldial_app.core.table import Table
from evaldial_app.core.view import NotThere
from evaldial_app.inputs.models.dataset import AnyData, AnyModel
from evaldial_app.views._thresholds.options import ModelOptions, shown_models
from evaldial_app.views._thresholds.sampling import effective_sizes

_Data = TypeVar("_Data", bound=AnyData)

_SHOW_ALL = {"Show all rows": {"by": None, "slice": None}}


def _sliceable_columns(model: AnyModel) -> list[str]:
    """The columns that are not elements of a matrix, with those that the reading did not use first."""
    origin = model.rows.origin
    return sorted((name for name in origin.frame.columns if not name.endswith("]")), key=origin.used.__contains__)


def filtered(whole: _Data, options: ModelOptions) -> _Data:
    """The dataset cut down to the chosen slice, with notices of what its rows are worth.

    Raises `NotThere` if the focus model has no rows in it.
    """
    dataset = _chosen(whole, options)
    sizes = tuple(effective_sizes(dataset))
    return replace(dataset, notices=(*dataset.notices, *sizes)) if sizes else dataset


def _chosen(whole: _Data, options: ModelOptions) -> _Data:
    whole.focus(options.focus)
    if options.by is None:
        if options.slice is not None:
            raise NotThere("A slice needs the column that it is of.", "slice", [], lapses=True)
        return whole
    try:
        groups(whole, options.by)
    except ChoiceError as error:
        names, is_harmless = error.choices["by"], options.slice is None
        raise NotThere(str(error), "by", names, ways_on=_SHOW_ALL, lapses=is_harmless) from None
    dataset = whole if options.slice is None else cut_down(whole, options.by, options.slice)
    dataset.focus(options.focus)
    return dataset


def is_split(options: ModelOptions) -> bool:
    return options.by is not None and options.slice is None


def banner(dataset: AnyData, options: ModelOptions) -> Iterator[Block]:
    if dataset.only:
        badge = Text("Only the rows where {} is {}".format(*dataset.only), "badge")
        yield Row([badge, Button("Show all rows", lambda now: {"slice": None}, is_quiet=True)])


def section(
    dataset: AnyData,
    options: ModelOptions,
    threshold_of: Callable[[Any], float],
    figures_of: Callable[[Any, str, float], list[dict[str, Any]]],
    table_of: Callable[[list[dict[str, Any]]], Table],
) -> Iterator[Block]:
    """The section "Slices", which lists every slice even while one is chosen.

    `threshold_of` gives a model's threshold, and `figures_of` its slices' figures there, given the column.
    """
    for model in shown_models(dataset.whole, options):
        is_sliced = options.slice is not None and model.name not in dataset.left_out
        threshold, figures = threshold_of(dataset.focus(model.name) if is_sliced else model), []
        if options.by is not None and model.name in groups(dataset.whole, options.by):
            figures = figures_of(model, options.by, threshold)
        if not options.in_print:
            yield _controls(model, options, [row["slice"] for row in figures])
        if options.by is None:
            yield Text("A threshold that is right on the whole can be wrong for one kind of case.", "hint")
            continue
        table = table_of([{"model": model.name, **row} for row in figures])
        yield table.given(sliced_by=options.by, threshold=threshold, level=options.level)
        yield Values({"name": model.name}, {"slices": figures})


def warnings(
    dataset: AnyData, model: AnyModel, options: ModelOptions, n_stops: int, of_worst: Callable[[str], list[str]]
) -> list[str]:
    """For each stop, a sentence on the worst slice, if the rows are split. `of_worst` writes them, given the column."""
    if options.by is None or dataset.only:
        return [""] * n_stops
    if model.name not in groups(dataset, options.by):
        return [f"{model.name} has no column {quoted(options.by)} to slice by."] * n_stops
    return of_worst(options.by)


def against_target(figure: float, wanted: float, *, is_significant: bool, is_ceiling: bool = False) -> str:
    """How a slice's figure stands to its target. `is_significant` is whether the slice's test found a miss."""
    side, target = "over" if is_ceiling else "under", f"the {whole_percent(wanted)} target"
    if is_significant:
        return f"significantly {side} {target}"
    misses = figure > wanted if is_ceiling else figure < wanted
    return f"{side} {target}, but not significantly" if misses else f"it meets {target} on these rows"


def _controls(model: AnyModel, options: ModelOptions, names: Sequence[str]) -> Row:
    def slice_by(column: str | None, now: ModelOptions) -> Changes:
        return {"by": column, "slice": None}

    columns = titled([*_sliceable_columns(model), *filter(None, [options.by])])
    slices = titled([*names, *filter(None, [options.slice])])
    by = Control("by", choices=columns, placeholder="Choose a column", width=300, changes=slice_by)
    chosen = Control("slice", choices=slices, placeholder="All rows", width=300)
    return Row([by, chosen] if names else [by])


def _columns(dataset: AnyData, by: str) -> dict[str, Any]:
    """The column `by` of each model that has it, by the model's name."""
    columns, errors = {}, []
    for model in dataset.models:
        frame = model.rows.origin.frame
        try:
            columns[model.name] = frame[find_column(by, list(frame.columns), option="by", file=model.file)]
        except ChoiceError as error:
            errors.append(error)
    if not columns:
        raise errors[0]
    return columns


def _members(dataset: AnyData, by: str, name: str) -> dict[str, NDArray[np.bool_]]:
    """A mask of the slice's rows for each model.

    `name` may also be any range, such as "42 to 54", since other data has other quintiles.
    """
    members = {}
    for model, column in _columns(dataset, by).items():
        codes, names = groups(dataset, by)[model]
        if name in names:
            members[model] = codes == names.index(name)
            continue
        with suppress(ValueError, TypeError):
            (low, high), values = map(float, name.split(" to ")), typed_column(column, 0)
            members[model] = (low <= values) & (values <= high)
    if not any(mask.any() for mask in members.values()):
        known = sorted({name for its_groups in groups(dataset, by).values() for name in its_groups.names})
        raise NotThere(f"{quoted(by)} has no slice {quoted(name)}.", "slice", known, ways_on=_SHOW_ALL)
    return members


@cached
def groups(dataset: AnyData, by: str) -> dict[str, Groups]:
    """Each model's rows in groups. A model is cut alone, so that its slices do not depend on what else is open."""
    return {name: Groups.of(typed_column(column, MOST_NUMBERS)) for name, column in _columns(dataset, by).items()}


@cached
def cut_down(dataset: _Data, by: str, name: str) -> _Data:
    members = _members(dataset, by, name)
    digest, models, left_out = digest_of(dataset, by, name), [], {}
    for model in dataset.models:
        if (inside := members.get(model.name)) is not None and inside.any():
            models.append(model.of(model.rows.only(inside), model.place, digest, model.tally.device))
        else:
            left_out[model.name] = f"{model.name} has no row where {quoted(by)} is {quoted(name)}."
    notices = (
        *dataset.notices,
        *(Notice(reason, warning=True) for reason in left_out.values()),
        Notice(f"Only the rows where {quoted(by)} is {quoted(name)} are used."),
    )
    left_out = dataset.left_out | left_out
    sliced = replace(dataset, digest=digest, models=tuple(models), notices=notices, left_out=left_out)
    return replace(sliced, only=(by, name), unsliced=dataset)
