"""Which of the lists inside a JSON file are its rows, and which only describe one row."""

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import Any, TypeAlias

from evaldial._core.limits import check_shape
from evaldial.phrases import counted, listed, quoted
from evaldial.readers._names import words
from evaldial.readers._notices import Notice

Record: TypeAlias = dict[str, Any]
KeyPath: TypeAlias = tuple[str, ...]

GROUP = "(group)"
GROUPS = (GROUP, "(subgroup)")
"""The columns for the keys that a row stood under."""

_HEAD_RECORDS = 1000
_MOST_SECTIONS = 20  # More keys than that are ids.

# A list is known by the last word of its name.
_RUNS = {"runs", "trials", "attempts", "repeats", "repetitions", "epochs", "rollouts", "episodes", "seeds"}
_ROWS = _RUNS | {"results", "rows", "records", "data", "items", "samples", "examples", "predictions", "outputs", "all"}
_ROWS |= {"task", "question", "case", "cases", "details"}
_ROWS |= {"tasks", "scenarios", "questions", "problems", "evaluations", "evals", "judgments", "generations"}
_TRANSCRIPTS = {"messages", "steps", "calls", "events", "turns", "actions", "history", "conversation", "transcript"}
_TRANSCRIPTS |= {"trajectory", "traj", "trace", "spans"}

# A field is known by any word of its name.
_OUTCOMES = {"correct", "pass", "passed", "success", "resolved", "solved", "reward", "score", "outcome", "verdict"}
_OUTCOMES |= {"confidence", "conf", "prob", "probability", "label", "prediction", "pred", "gold", "truth", "trial"}
_SUMMARIES = {"n", "num", "count", "total", "mean", "avg", "average", "rate", "at", "overall", "any", "all"}
_CLASS_FIELDS = {("label",), ("class",), ("class", "name"), ("class", "id"), ("category",), ("token",)}
_ROW_WORDS = {"correct", "passed", "prediction", "pred", "predicted", "trial", "run"}


def all_records(items: list[Any]) -> bool:
    return all(item is None or isinstance(item, dict) for item in items)


def single_values(record: Record, prefix: str = "") -> Record:
    """Return all that `record` holds outside of lists, by dotted names."""
    values: Record = {}
    for key, item in record.items():
        if isinstance(item, dict):
            values |= single_values(item, f"{prefix}{key}.")
        elif not isinstance(item, list):
            values[prefix + key] = item
    return values


def rows_under_keys(document: Record, file: str, notices: list[Notice]) -> list[Any]:
    """Return the longest list of records in `document`, joined with the lists like it under sibling keys."""
    lists = dict(_record_lists(document))
    details = [path for path, records in lists.items() if _is_detail(path, records)]
    tables = [path for path in lists if path not in details]
    # A list that only looks like a detail, as `events` may, is the table if nothing else could be.
    beside = single_values(document)
    if not _outcomes(beside) and not any(_is_named(path[-1], _ROWS) for path in tables):
        tables += [path for path in details if not (beside or tables) or _outcomes(_fields(lists[path]))]
    if not tables:
        return []
    longest = max(tables, key=lambda path: len(lists[path]))
    groups = {} if longest in details else _sibling_groups(document, longest, {path: lists[path] for path in tables})
    text = f"{file}: read the rows under {listed(['.'.join(path) for path in groups or [longest]])}"
    if groups:
        text += f", with those keys in the column{'s' * (len(groups[longest]) > 1)} {listed(groups[longest])}"
    others = [".".join(path) for path in lists if path != longest and path not in groups]
    notices.append(Notice(f"{text}, and not {listed(others)}." if others else f"{text}.", warning=bool(others)))
    return [keys | (row or {}) for path, keys in groups.items() for row in lists[path]] or lists[longest]


def is_one_trial(document: Record) -> bool:
    """Tell whether `document` is a single row with a transcript or scores per class, rather than lists of columns."""
    details = [path for path, records in _record_lists(document) if _is_detail(path, records)]
    columns = [key for key, item in document.items() if isinstance(item, list) and (key,) not in details]
    return bool(details) and not _outcomes(columns) and not all(isinstance(item, dict) for item in document.values())


def unnested(records: list[Any], file: str, notices: list[Notice]) -> list[Any]:
    """Replace records that each hold a list of runs with those runs, each with the single values of its record."""
    if (field := runs_field(records)) is None:
        return records
    outers = [single_values({key: item for key, item in record.items() if key != field}) for record in records]
    runs = [record.get(field) or [] for record in records]
    check_shape(file, sum(map(len, runs)), max(map(len, outers)))
    notices.append(Notice(f"{file}: read a row for each item of {quoted(field)}."))
    if empty := [number for number, record_runs in enumerate(runs, start=1) if not record_runs]:
        reason = f"{quoted(field)} is empty there (number {listed(empty, 5, quote=False)})"
        notices.append(
            Notice(
                f"{file}: {counted(len(empty), 'record')} left out, because {reason}.",
                warning=True,
                n_affected=len(empty),
            )
        )
    pairs = [(outer, run or {}) for outer, record_runs in zip(outers, runs, strict=True) for run in record_runs]
    if clashes := {name for outer, run in pairs for name in outer.keys() & run.keys() if outer[name] != run[name]}:
        text = f"{file}: read {listed(sorted(clashes))} from inside {quoted(field)}, and not from beside it."
        notices.append(Notice(text, warning=True))
    if "id" in clashes:  # Nothing else may say which record a run came from.
        pairs = [({GROUP: outer.get("id")} | outer, run) for outer, run in pairs]
    return unnested([outer | run for outer, run in pairs], file, notices)


def runs_field(records: list[Any]) -> str | None:
    """Name the one field in which the records plainly hold rows of their own."""
    if not records or None in records:
        return None
    names = [name for name in _fields(records[:_HEAD_RECORDS]) if _is_named(name, _ROWS) and _holds_rows(name, records)]
    return names[0] if len(names) == 1 else None


def _holds_rows(field: str, records: list[Record]) -> bool:
    """Tell whether the lists in `field` are the table's rows, and not details of each record."""
    lists = [record[field] for record in records if record.get(field)]
    if 2 * len(lists) < len(records) or not all(isinstance(items, list) and all_records(items) for items in lists):
        return False
    # A record with an outcome of its own is the row, unless that outcome only sums up those of its runs.
    outcomes = _outcomes({name for record in records for name in single_values(record)} - {field})
    if _is_named(field, _RUNS):
        outcomes -= _fields(run for items in lists for run in items).keys()
    return not outcomes and not all(_is_detail((field,), items) for items in lists)


def _record_lists(document: Record, above: KeyPath = ()) -> Iterator[tuple[KeyPath, list[Any]]]:
    """Yield each list of records in `document`, with the keys that lead to it."""
    for key, item in document.items():
        if isinstance(item, list) and item and all_records(item):
            yield (*above, key), item
        elif isinstance(item, dict) and (len(document) <= _MOST_SECTIONS or _only_names_lists(item)):
            yield from _record_lists(item, (*above, key))


def _only_names_lists(record: Record) -> bool:
    """Tell whether `record` is such as {"model_a": [...], "model_b": [...]}, and so is no row itself."""
    return all(
        isinstance(items, list) and all_records(items) and not (_is_named(key, _ROWS) or _is_detail((key,), items))
        for key, items in record.items()
    )


def _sibling_groups(document: Record, longest: KeyPath, lists: dict[KeyPath, list[Any]]) -> dict[KeyPath, Record]:
    """Give the lists with the fields of the `longest` the one or two keys that tell their paths apart."""
    if len(lists) == 1:
        return {}
    fields = {path: _fields(records).keys() for path, records in lists.items()}
    # A field that only some records have, such as an error, may be absent from a whole list.
    required = {path: set(fields[path]).intersection(*filter(None, records)) for path, records in lists.items()}
    alike = [path for path in lists if required[path] <= fields[longest] and required[longest] <= fields[path]]
    if not required[longest] or any(len(path) != len(longest) or GROUP in fields[path] for path in alike):
        return {}
    levels = [keys for keys in zip(*alike, strict=True) if len(set(keys)) > 1]
    # Beside `results`, a key such as `failures` names a part of them, and no other model or task.
    if len(levels) not in (1, 2) or any(key.casefold() in _ROWS for keys in levels for key in keys):
        return {}
    parents = [reduce(dict.__getitem__, path[:-1], document) for path in alike]
    is_one_parent = all(parent is parents[0] for parent in parents)
    if not (is_one_parent or all(map(_only_names_lists, parents)) or runs_field(parents) == longest[-1]):
        return {}
    return {path: dict(zip(GROUPS, keys, strict=False)) for path, *keys in zip(alike, *levels, strict=True)}


def _is_detail(path: KeyPath, records: list[Any]) -> bool:
    """Tell whether a list is a transcript, or has a record for each class, and so describes a single row."""
    fields = _fields(head := records[:_HEAD_RECORDS])
    if _is_named(path[-1], _TRANSCRIPTS) or ({"role", "content"} <= fields.keys() and not _outcomes(fields)):
        return True
    classes = [name for name in fields if words(name) in _CLASS_FIELDS]
    if not classes or "id" in fields or any(_ROW_WORDS.intersection(words(name)) for name in fields):
        return False
    return len({str(record.get(classes[0])) for record in head if record}) == len(head)


def _fields(records: Iterable[Any]) -> dict[str, None]:
    return dict.fromkeys(name for record in records if record for name in record)


def _outcomes(names: Iterable[str]) -> set[str]:
    """Pick the field names that hold one row's outcome, and not a summary of many."""
    return {name for name in names if _OUTCOMES.intersection(words(name)) and _SUMMARIES.isdisjoint(words(name))}


def _is_named(name: str, last_words: set[str]) -> bool:
    return not last_words.isdisjoint(words(name)[-1:])
