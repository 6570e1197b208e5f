"""Files of models: how they are opened, reduced and shown in their plan."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, TypeVar

from evaldial import InputError, check_limit
from evaldial.hardware import connected
from evaldial.readers import Notice, ParquetSet, Plan, PredictionSet, ScoreSet, Source, prediction_tables
from evaldial_app.core.cache import bare, cached
from evaldial_app.core.files import Opened, cached_table
from evaldial_app.core.input import Choices, Input, Offer, Panel, Request
from evaldial_app.core.term import Term
from evaldial_app.inputs.columns import (
    JOINED,
    JOINER,
    column_candidates,
    opened_table,
    previews,
    roles_of,
    without_role,
)
from evaldial_app.inputs.models.dataset import AnyModel, ModelData
from evaldial_app.inputs.models.offer import offer_of

_Model = TypeVar("_Model", bound=AnyModel)

SHARED_TERMS = {
    "model_column": Term("Model column", "The column that names each row's model, or several: 'model + prompt'."),
    "id": Term("Id", "The columns that identify a row, to join a file of labels or to compare models."),
    "cluster": Term("Cluster", "The id that rows share which are not independent, such as a question's. '' for none."),
    "weight": Term("Weight", "The column of how many cases each row stands for. '' for none."),
    "ignore": Term("Ignore", "A column that plays no part, whatever it is called."),
}


SHARED_ROLES = {"id": "Id", "model_column": "Model", "cluster": "Cluster", "weight": "Weight"}


class Reduced(NamedTuple):
    """Some of the open files' models, and how they were read."""

    models: Sequence[Any]
    notices: Sequence[Notice]
    plan: Plan


class ModelFiles(Input[ModelData[_Model]]):
    """A kind of file that holds models.

    Attributes:
        model_type: what a model is reduced to.
        read_tables: the library's reader.
        roles: the label of each role that a column can have.
        fields: the choices that the plan shows beside the columns.
    """

    model_type: type[_Model]
    read_tables: ClassVar[Callable[..., PredictionSet | ScoreSet]]
    roles: ClassVar[Mapping[str, str]]
    fields: ClassVar[Sequence[str]]
    path_flags = MappingProxyType({"labels_file": "A file of true labels, joined by id or else by row."})

    @abstractmethod
    def tallied(self, source: ParquetSet, digest: str, **settings: Any) -> Reduced:
        """Reduce the models of `source` piece by piece. `settings` are keywords for the library."""

    def open(self, paths: Sequence[Any], flags: Mapping[str, Any]) -> Request:
        request = super().open(paths, {name: value for name, value in flags.items() if name != "labels_file"})
        return replace(request, labels=Source.of(flags["labels_file"], "labels") if "labels_file" in flags else None)

    def choosing(self, chosen: Choices, changes: Mapping[str, Any]) -> Choices:
        return chosen.with_answer(changes)

    def with_labels_of(self, baseline: Request, request: Request) -> Request:
        used = {recipe.options.get("labels_file") for recipe in self.read(request).plan.recipes}
        return replace(baseline, items=(*baseline.items, *(item for item in request.items if item.name in used)))

    def subjects(self, data: ModelData[_Model]) -> list[tuple[str, str]]:
        return [(model.file, model.name) for model in data.models]

    def read(self, request: Request) -> ModelData[_Model]:
        return _load(self, request)

    def files(self, request: Request, data: ModelData[_Model]) -> list[str]:
        return list(data.sources)

    def panel(self, request: Request, data: ModelData[_Model], file: str) -> Panel:
        table, chosen = opened_table(data.sources[file]), request.chosen_for(file)
        roles = roles_of(table, [recipe for recipe in data.plan.recipes if recipe.file == file], chosen, self.roles)

        def with_role(column: str, role: str | None) -> Choices:
            changed = without_role(chosen, column, is_ignored=role is None)
            if role == "model_column":
                column = JOINER.join([*(other for other in roles if roles[other] == role), column])
            return changed.choosing(role, column) if role else changed

        more = [name for name in self.terms if name not in self.fields]
        typed = ("abstain", "classes", "softmax", "positive", *JOINED)
        return Panel(
            previews(table, roles, with_role), self.roles, self.fields, more, partial(column_candidates, table), typed
        )

    def offer(self, request: Request, options: Mapping[str, Any]) -> Offer:
        rivals = self.read(request.baseline).models if request.baseline else ()
        return offer_of(
            self, self.read(request), [options.get("by"), options.get("runs")], options.get("focus"), rivals
        )


@cached
def _load(file_type: ModelFiles[_Model], request: Request) -> ModelData[_Model]:
    sources, notices, errors = _sources(request.items, file_type.kind)
    columns = {name: request.chosen_for(name) for name in sources}
    prefers_scheduler = request.hardware.scheduler and not request.labels
    tables, parts = [], []
    for name, source in sources.items():
        try:
            if isinstance(source, ParquetSet) and (source.is_large or prefers_scheduler):
                parts.append(_tallied(file_type, source, request))
            else:
                tables.append(cached_table(source))
        except InputError as error:
            errors[name] = error

    models, plan = list[_Model](), Plan(file_type.kind)
    if tables:
        labels = cached_table(request.labels) if request.labels else None
        settings: dict[str, Any] = {"plan": request.plan, "by_file": columns, "on_error": errors.__setitem__}
        held = type(file_type).read_tables(*tables, labels_file=labels, **settings)
        check_limit("models", len(held.models), "The open files have {} models")
        reduce = partial(file_type.model_type.of, digest=request.digest, device=request.hardware.device)
        models, plan = [reduce(rows, place) for place, rows in enumerate(held.models)], held.plan
        notices += held.notices
    for part in parts:
        for model in part.models:
            name = f"{model.name} ({model.file})" if any(other.name == model.name for other in models) else model.name
            models.append(replace(model, name=name, place=len(models)))
        plan = replace(plan, recipes=(*plan.recipes, *part.plan.recipes))
        notices += part.notices
    errors = {name: bare(error) for name, error in errors.items()}
    return ModelData(request.digest, tuple(models), tuple(notices), errors, plan, sources, columns)


def _sources(
    items: Sequence[Opened], kind: str
) -> tuple[dict[str, Source | ParquetSet], list[Notice], dict[str, InputError]]:
    """The tables among `items` by their names, the warnings about other files, and the error of each empty folder."""
    sources: dict[str, Source | ParquetSet] = {}
    notices, errors = [], {}
    for item in items:
        tables, passed_over = prediction_tables(item, cached_table)
        sources |= {table.name: table for table in tables}
        notices += passed_over
        if not tables:
            errors[item.name] = InputError(f"The folder {item.name} has no file of {kind}.")
    return sources, notices, errors


def _tallied(file_type: ModelFiles[Any], source: ParquetSet, request: Request) -> Reduced:
    if request.labels:
        raise InputError(f"{source.name} is too large to join to a file of labels. Put the labels in it.")
    with connected(request.hardware.scheduler) as client:
        settings = {"device": request.hardware.device, "client": client, "plan": request.plan}
        return file_type.tallied(source, request.digest, **settings, **vars(request.chosen_for(source.name)))
