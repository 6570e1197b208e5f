"""Scores in any of their shapes, as one entry per trial."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evaldial._core.data.arrays import ArrayLike, Floats, Ints, as_array, as_key, as_keys, as_vector, float_type_of
from evaldial._core.data.tensors import first_tensor, is_tensor
from evaldial.errors import InputError


class Scores(NamedTuple):
    """Scores in long form, with one entry per trial.

    Attributes:
        names: the scenarios' names.
        scenario: each trial's scenario, as its place in `names`.
        column: the number of each trial's judge or batch, if known.
        value: each trial's score. A NaN is a crash.
        float_type: the float type that the scores came in.
    """

    names: Sequence[Hashable]
    scenario: Ints
    column: Ints | None
    value: Floats
    float_type: str


def flat_scores(scores: ArrayLike, scenarios: ArrayLike | None, trials: ArrayLike | None, *, padded: bool) -> Scores:
    """Bring scores of any shape into long form. With `padded`, a NaN in a table is an empty cell and no trial."""
    if scenarios is not None:
        return _from_long(scores, scenarios, trials)
    if trials is not None:
        raise InputError("trials needs scenarios beside it, and scores with one value per trial.")
    if isinstance(scores, Mapping) or (_is_pandas(scores) and scores.ndim == 1 and scores.dtype == object):
        return _from_named_rows(scores)
    if isinstance(scores, list | tuple) and _is_ragged(scores):
        return _from_rows(range(len(scores)), scores)
    return _from_table(scores, padded)


def _from_table(scores: ArrayLike, padded: bool) -> Scores:
    table = as_array(scores, "scores")
    if table.ndim != 2 and table.size:
        raise InputError(
            f"scores must have a row per scenario and a column per trial, but has the shape {table.shape}. "
            "For one score per row, pass each row's scenario as scenarios=."
        )
    rows, columns = table.shape if table.size else (0, 0)
    names = scores.index.tolist() if _is_pandas(scores) else range(rows)
    scenario, column = np.repeat(np.arange(rows), columns), np.tile(np.arange(columns), rows)
    value = table.astype(np.float64, copy=False).ravel()
    if padded and not (filled := ~np.isnan(value)).all():
        scenario, column, value = scenario[filled], column[filled], value[filled]
    if _is_pandas(scores) and not scores.index.is_unique:  # Rows of one name are trials of one scenario.
        codes, names = coded(scores.index, "The index of scores", rows)
        scenario = codes[scenario]
    return Scores(names, scenario, column, value, float_type_of(table if first_tensor(scores) is None else scores))


def _from_named_rows(scores: Any) -> Scores:
    """Read a mapping of scenarios to their scores. Rows of one name are trials of one scenario."""
    keys = [as_key(key, "The names of the scenarios") for key, _ in scores.items()]
    flat = _from_rows(keys, [row for _, row in scores.items()])
    places = {key: place for place, key in enumerate(dict.fromkeys(keys))}
    return flat._replace(names=list(places), scenario=np.array([places[key] for key in keys], np.int64)[flat.scenario])


def _from_rows(names: Sequence[Hashable], rows: Sequence[Any]) -> Scores:
    vectors = [as_vector(row, f"The scores of scenario {name!r}") for name, row in zip(names, rows, strict=True)]
    counts = np.array([len(vector) for vector in vectors], np.int64)
    scenario = np.repeat(np.arange(len(rows)), counts)
    column = np.arange(len(scenario)) - (np.cumsum(counts) - counts)[scenario]
    value = np.concatenate(vectors) if vectors else np.empty(0)
    float_type = float_type_of(value if first_tensor(rows) is None else rows)
    return Scores(names, scenario, column, value.astype(np.float64), float_type)


def _from_long(scores: ArrayLike, scenarios: ArrayLike, trials: ArrayLike | None) -> Scores:
    value = as_vector(scores, "scores")
    scenario, names = coded(scenarios, "scenarios", len(value))
    column = None if trials is None else coded(trials, "trials", len(value))[0]
    float_type = float_type_of(value if first_tensor(scores) is None else scores)
    return Scores(names, scenario, column, value.astype(np.float64, copy=False), float_type)


def coded(labels: ArrayLike, name: str, length: int) -> tuple[NDArray[np.int64], Sequence[Hashable]]:
    """Number the labels: each row's code, and the label that each code stands for."""
    import pandas as pd

    column = as_keys(as_vector(labels, name) if is_tensor(labels) else labels, name)
    if len(column) != length:
        raise InputError(f"scores has {length:,} rows, but {name} has {len(column):,}.")
    if column.dtype == np.int64 and length and int(column.max()) - (low := int(column.min())) < length:
        return column.to_numpy() - low, range(low, int(column.max()) + 1)  # Numbers that are not used do no harm.
    codes, names = pd.factorize(column)
    if (codes < 0).any():
        raise InputError(f"{name} has no value at index {int(codes.argmin())}.")
    return codes.astype(np.int64, copy=False), names.tolist()


def renumbered(codes: Ints, counts: Ints) -> Ints:
    """`codes` without the gaps that unused numbers leave. `counts` says how often each number is used."""
    return codes if counts.all() else (np.cumsum(counts > 0) - 1)[codes]


def _is_ragged(rows: Sequence[Any]) -> bool:
    """Whether `rows` are lists of trials rather than a table: of unequal lengths, or with a None for a crash."""
    if not all(hasattr(row, "__len__") and getattr(row, "ndim", 1) for row in rows):
        return False
    crashes = any(cell is None for row in rows if isinstance(row, list | tuple) for cell in row)
    return crashes or len({len(row) for row in rows}) > 1 or any(map(is_tensor, rows))


def _is_pandas(values: object) -> bool:
    return hasattr(values, "iloc")
