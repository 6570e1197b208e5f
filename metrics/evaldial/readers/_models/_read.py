"""One table's models, read by their recipes with nothing inferred."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from evaldial._core.data.probability import Scale
from evaldial._core.limits import check_limit
from evaldial.errors import InputError
from evaldial.phrases import listed, quoted
from evaldial.readers._evidence import Evidence
from evaldial.readers._models._classes import columns_of
from evaldial.readers._models._columns import RECALIBRATED_COLUMNS
from evaldial.readers._models._dataset import ModelRows, ModelSet, Origin
from evaldial.readers._models._ledger import Ledger
from evaldial.readers._models._reader import Reader
from evaldial.readers._models._sampling import counted_clusters, leave_out_weightless, unused_weights, with_sampling
from evaldial.readers._names import split_columns
from evaldial.readers._notices import Notice, left_out, near_namesakes
from evaldial.readers._plan import Plan, Recipe

_COLUMNS = (
    "score",
    "confidence",
    "probability",
    "correct",
    "wrong",
    "label",
    "outcome",
    "prediction",
    "abstained",
    "weight",
)


class NoUsableRows(InputError):
    """Every row of a table was left out. `notices` say why."""

    notices: tuple[Notice, ...] = ()


def score_of(options: Mapping[str, Any]) -> str:
    """Return the name of a recipe's column, or set of columns, of scores."""
    return next(str(options[name]) for name in ("score", "confidence", "probability", "classes") if name in options)


def read_recipes(reader: Reader, evidence: Evidence, recipes: Sequence[Recipe]) -> ModelSet[ModelRows]:
    """Read a model for each recipe and each value of the model columns."""
    table = evidence.table
    for recipe in recipes:
        _check(reader, evidence, recipe.options)
    reading = "; ".join(recipe.text for recipe in recipes[:3]) + ("; and so on" if recipes[3:] else "")
    notices = [*table.notices, Notice(f"{table.name}: read {reading}.")]
    for score in {score_of(recipe.options) for recipe in recipes} & set(map(score_of, RECALIBRATED_COLUMNS.values())):
        text = f"{table.name}: {quoted(score)} was fitted on these rows, so its figures flatter. Judge it on new ones."
        notices.append(Notice(text, warning=True, is_grave=True))

    notices += unused_weights(evidence, recipes[0].options)
    models, unusable = [], []
    for group, rows in groups_of(evidence, recipes[0].options, notices):
        frame = table.frame if isinstance(rows, slice) else table.frame[rows]
        for recipe in recipes:
            name = " · ".join(filter(None, [group, score_of(recipe.options) if len(recipes) > 1 else None]))
            ledger = Ledger(f"{table.name}, {name}" if name else table.name, frame)
            leave_out_weightless(evidence, recipe.options, rows, ledger)
            if model := reader.read_model(evidence, recipe, group, rows, ledger):
                model = with_sampling(model, evidence, recipe.options, rows, ledger)
                models.append(replace(model, name=name or table.stem, file=table.name))
            else:
                unusable += ledger.notices
            notices += ledger.notices
    if not models:
        error = NoUsableRows(f"{table.name} has no usable rows. {' '.join(map(str, unusable[:3]))}")
        error.notices = tuple(notices)
        raise error
    notices += counted_clusters(table.name, models, recipes[0].options)
    return ModelSet(tuple(models), tuple(notices), Plan(reader.kind, tuple(recipes)))


def _check(reader: Reader, evidence: Evidence, options: Mapping[str, Any]) -> None:
    """Refuse options that are incomplete or name a missing column. A plan may be edited, or older than its file."""
    if not any({*shape, "model_column"} <= options.keys() for shape in reader.shapes):
        raise InputError(f"The plan for {evidence.file} is not whole.")
    columns = evidence.table.columns
    needed = _named_columns(options, columns)
    needed += [*(columns_of(evidence.table, options) or [options["classes"]])] if "classes" in options else []
    if missing := [column for column in needed if column not in evidence.table.frame.columns]:
        raise InputError(f"The plan for {evidence.file} needs {listed(missing)}, which it does not have.")


def _named_columns(options: Mapping[str, Any], columns: list[str]) -> list[str]:
    joined = (split_columns(options.get(name, ""), columns) for name in ("model_column", "cluster"))
    return [*chain(*joined), *(options[name] for name in _COLUMNS if options.get(name))]


def groups_of(evidence: Evidence, options: Mapping[str, Any], notices: list[Notice]) -> Iterator[tuple[str, Any]]:
    """Yield each model's name in the model columns, and its rows as a mask or a slice."""
    if not (by := options["model_column"]):
        yield "", slice(None)
        return
    file, (codes, names) = evidence.file, evidence.whole_groups(split_columns(by, evidence.table.columns), " · ")
    check_limit("models", len(names), f"{file}: {quoted(by)} has {{}} values, each a model")
    if (codes < 0).any():
        notices.append(left_out(file, evidence.table.frame.index[codes < 0], f"{quoted(by)} has no value"))
    notices += near_namesakes(file, names, "models")
    for name in sorted(names, key=lambda name: (name.casefold(), name)):
        yield name, codes == names.index(name) if codes.any() else slice(None)


def origin_of(
    ledger: Ledger, options: Mapping[str, Any], group: str, scale: Scale, class_columns: Sequence[str]
) -> Origin:
    """Describe the rows that the `ledger` has kept of one model."""
    frame = ledger.frame if ledger.kept.all() else ledger.frame[ledger.kept]
    used = (*class_columns, *_named_columns(options, list(frame.columns)))
    ids, label = options.get("id") or options.get("id_columns", ()), options.get("label") or options.get("outcome")
    ids = [column for column in ids if column in frame.columns]  # A share may have left them out.
    return Origin(frame, ledger.kept, group or None, used, tuple(ids), "id" in options, label, scale)
