"""Several tables at once: pairing them with labels files, and naming their models apart."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

from evaldial.errors import ChoiceError, InputError, Reading
from evaldial.readers._evidence import Evidence
from evaldial.readers._folder import Folder, open_all
from evaldial.readers._memory import check_order
from evaldial.readers._models._columns import ModelColumns
from evaldial.readers._models._dataset import ModelRows, ModelSet
from evaldial.readers._models._gold import holds_only_labels, join_gold, propose_join, without_one_hot
from evaldial.readers._models._propose import read_proposed, with_readings
from evaldial.readers._models._read import read_recipes
from evaldial.readers._models._reader import LacksTruth, Reader
from evaldial.readers._names import words
from evaldial.readers._notices import ErrorHandler, Notice, hand_over
from evaldial.readers._plan import Basis, Kind, Plan, Question, Recipe
from evaldial.readers._source import Source, SourceLike
from evaldial.readers._tables import ParquetSet, Table, open_table, tables_in

_Models: TypeAlias = ModelSet[ModelRows]


class _Unread(NamedTuple):
    """Why a table was not read, and the recipes of the likeliest answer if that is a question."""

    error: InputError
    guesses: Sequence[Recipe] = ()
    lacks_truth: bool = False


def read_models(
    reader: Reader,
    files: Sequence[SourceLike | Folder | Table],
    labels_file: SourceLike | Table | None,
    plan: Plan | None,
    for_all_files: ModelColumns,
    by_file: Mapping[str, ModelColumns] | None,
    on_error: ErrorHandler | None,
) -> _Models:
    """Open the files and read their models. `read_predictions` explains the arguments."""
    if not files:
        raise InputError(f"Name at least one {reader.kind} file.")
    if plan and plan.kind != reader.kind:
        raise InputError(f"The plan is for {plan.kind}, and not for {reader.kind}.")
    items = open_all([file for file in files if not isinstance(file, Table)])
    sources = [table for item in items for table in tables_in(item)]
    if large := [source.name for source in sources if isinstance(source, ParquetSet) and source.is_large]:
        raise InputError(f"{large[0]} is too large to hold. `tally_{reader.kind}` reduces it piece by piece.")
    tables = [*map(open_table, sources), *(file for file in files if isinstance(file, Table))]
    for file in files if getattr(getattr(labels_file, "index", None), "name", None) is None else ():
        check_order(file, labels_file)  # A named index is joined on.
    is_open = labels_file is None or isinstance(labels_file, Table)
    gold: Any = labels_file if is_open else open_table(Source.of(labels_file, "labels"))
    model_set, errors = _read_each(
        reader, {table: (by_file or {}).get(table.name, for_all_files) for table in tables}, gold, plan
    )
    hand_over(errors, on_error)
    return model_set


def _read_each(
    reader: Reader, tables: Mapping[Table, ModelColumns], gold: Table | None, plan: Plan | None
) -> tuple[_Models, dict[str, InputError]]:
    """Read the models of the tables that can be read, and return by name the error of each that cannot."""
    chosen = {without_one_hot(table): columns for table, columns in tables.items()}
    stated_gold = without_one_hot(gold) if gold else None
    by_name = {table.name: table for table in (*chosen, *filter(None, [stated_gold]))}
    outcomes: dict[Table, _Models | _Unread] = {}
    for table, columns in chosen.items():
        recipes = plan.recipes_of(table.name) if plan else []
        outcomes[table] = (
            _by_plan(reader, table, recipes, by_name)
            if recipes
            else _proposed(reader, table, columns, stated_gold, "stated")
        )

    labels_tables = [
        table
        for table, outcome in outcomes.items()
        if isinstance(outcome, _Unread) and holds_only_labels(reader.candidates(table), chosen[table])
    ]
    for table, outcome in outcomes.items():
        lacks_truth = isinstance(outcome, _Unread) and outcome.lacks_truth
        if lacks_truth and labels_tables and not stated_gold and table not in labels_tables:
            if len(nearest := _nearest(table, labels_tables)) == 1:
                outcomes[table] = _proposed(reader, table, chosen[table], nearest[0], "recognised")
            else:
                readings = [Reading({"labels_file": other.name}, f"the labels of {other.name}") for other in nearest]
                question = f"Several files could hold the labels of {table.name}. Name one, or open only that."
                outcomes[table] = _Unread(
                    ChoiceError(question, {"labels_file": [other.name for other in nearest]}, readings)
                )
    if len(labels_tables) < len(outcomes):
        outcomes = {table: outcome for table, outcome in outcomes.items() if table not in labels_tables}
    return _merged(reader.kind, outcomes, [table.name for table in labels_tables if table not in outcomes])


def _proposed(
    reader: Reader, table: Table, chosen: ModelColumns, gold: Table | None, basis: Basis
) -> _Models | _Unread:
    """Propose recipes for a table and read it by them, joined to the labels in `gold` if there are any.

    `basis` says whether the user named that labels file, or it was recognised.
    """
    try:
        join = propose_join(table, gold, chosen) if gold else None
        joined, rest = join_gold(table, gold, join.keys, join.truth) if gold and join else (table, None)
    except InputError as error:
        alone = _proposed(reader, table, chosen, None, basis) if basis == "stated" else None
        if not isinstance(alone, ModelSet):
            return _Unread(error)
        reason = Notice(f"{table.name} has a truth of its own, which is used, since the join fails: {error}", True)
        return replace(alone, notices=(*alone.notices, reason))
    evidence, choices = reader.candidates(joined, chosen.ignore), join.applied_to(chosen, joined) if join else chosen
    try:
        recipes = reader.recipes_for(evidence, choices)
        if gold and join:
            recipes = [join.added_to(recipe, gold.name, basis, chosen) for recipe in recipes]
        whole = evidence if (wide := _widened(joined, rest)) is joined else reader.candidates(wide, chosen.ignore)
        return read_proposed(reader, whole, choices, recipes)
    except ChoiceError as error:
        if not error.readings:  # What is missing may be an array of another length, which was passed over.
            error.args = (" ".join([str(error), *(notice.text for notice in table.notices if notice.warning)]),)
        return _Unread(*with_readings(reader, error, evidence, choices), isinstance(error, LacksTruth))
    except InputError as error:
        return _Unread(error)


def _by_plan(reader: Reader, table: Table, recipes: list[Recipe], tables: Mapping[str, Table]) -> _Models | _Unread:
    """Read a table by the `recipes` of a plan. `tables` has all that are open, among them its labels file."""
    options: Mapping[str, Any] = recipes[0].options
    try:
        if (gold := options.get("labels_file")) is not None and gold not in tables:
            raise InputError(f"The plan for {table.name} takes its labels from {gold}, which is not open.")
        joined, rest = join_gold(table, tables[gold], options["join"], options["truth"]) if gold else (table, None)
        return read_recipes(reader, Evidence(_widened(joined, rest)), recipes)
    except InputError as error:
        return _Unread(error)
    except (KeyError, TypeError, AttributeError) as error:
        return _Unread(InputError(f"The plan for {table.name} is damaged, or does not fit it: {error}."))


def _widened(table: Table, rest: Any) -> Table:
    """Add the `rest` of a labels file's columns. This comes last, so that none is taken for a prediction."""
    return table if rest is None or rest.empty else replace(table, frame=table.frame.join(rest))


def _nearest(table: Table, labels: list[Table]) -> list[Table]:
    """Pick the labels files that are named most as `table` is: val_labels.npy for val_probs.npy."""
    shared = [len(set(words(table.stem)) & set(words(other.stem))) for other in labels]
    return [other for other, count in zip(labels, shared, strict=True) if count == max(shared)]


def _merged(
    kind: Kind, outcomes: Mapping[Table, _Models | _Unread], labels_files: Sequence[str]
) -> tuple[_Models, dict[str, InputError]]:
    """Merge the tables' models into one set, in which a name that several files use is followed by its file's."""
    parts = {table: outcome for table, outcome in outcomes.items() if isinstance(outcome, ModelSet)}
    unread = {table.name: outcome for table, outcome in outcomes.items() if isinstance(outcome, _Unread)}
    models = [(table, model) for table, part in parts.items() for model in part.models]
    uses = Counter(model.name for _, model in models)
    named = (
        model
        if uses[model.name] == 1
        else replace(model, name=table.name if model.name == table.stem else f"{model.name} ({table.name})")
        for table, model in models
    )
    recipes = [recipe for part in parts.values() for recipe in part.plan.recipes]
    recipes += [recipe for outcome in unread.values() for recipe in outcome.guesses]
    questions = (Question.of(file, error) for file, (error, _, _) in unread.items() if isinstance(error, ChoiceError))
    notices = [notice for part in parts.values() for notice in part.notices]
    for file in (file for file in labels_files if all(file != recipe.options.get("labels_file") for recipe in recipes)):
        notices.append(Notice(f"{file} is passed over: it holds no {kind}, and no file is joined to it.", warning=True))
    plan = Plan(kind, tuple(recipes), tuple(questions))
    errors = {file: outcome.error for file, outcome in unread.items()}
    return ModelSet(tuple(named), tuple(dict.fromkeys(notices)), plan), errors
