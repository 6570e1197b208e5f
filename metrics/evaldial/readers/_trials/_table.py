"""A table of trials, read by its recipe: long, with a row for each trial, or wide, with a column for each."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from evaldial._core.data.arrays import Bools, Floats
from evaldial._core.limits import check_limit
from evaldial.errors import InputError
from evaldial.phrases import counted, listed, quoted
from evaldial.readers import _cells as cells
from evaldial.readers._evidence import Evidence
from evaldial.readers._names import split_columns
from evaldial.readers._notices import Notice, left_out, near_namesakes, rows_named
from evaldial.readers._plan import Recipe
from evaldial.readers._trials._columns import WHOLE_FILE
from evaldial.readers._trials._labels import numbered
from evaldial.readers._trials._layout import CRASH, DEFAULT_METRIC, NAMED, UNLIKELY, metric_rank
from evaldial.readers._trials._runs import Runs
from evaldial.readers._vocabulary import CONSENSUS, says


def read_table(table: Evidence, recipe: Recipe) -> tuple[list[Runs], list[Notice]]:
    """Read a table by its recipe into each agent's runs, and the warnings."""
    options: Mapping[str, Any] = recipe.options
    wide, notices = options.get("trial_columns", {}), list[Notice]()
    key_columns = [
        split_columns(options[f"{part}_column"], table.table.columns) for part in ("agent", "scenario", "trial")
    ]
    key_columns[1] = [] if options["scenario_column"] == WHOLE_FILE else key_columns[1]
    columns = list(wide or options.get("scenario_columns") or options["metrics"])
    if missing := [
        name for names in (*key_columns, columns) for name in names if name not in table.table.frame.columns
    ]:
        raise InputError(f"The plan for {table.file} needs {listed(missing)}, which it does not have.")
    keys = _keys(table, options, key_columns, notices)
    values, labels = _values(table, columns, keys.index, options, notices)
    if options["layout"] == "transposed":
        keys = pd.concat([keys.assign(scenario=column) for column in values])
        ran = ~np.isnan(scored := np.concatenate(list(values.values())))
        keys, scores = keys.iloc[np.flatnonzero(ran)], {DEFAULT_METRIC: scored[ran]}
    elif wide:
        keys, scores = _from_wide(keys, wide, values)
        unread = (column for column in table.columns if column not in (*wide, *chain(*key_columns)))
        if consensus := [
            column for column in unread if says(column, CONSENSUS) and (labels or table.is_numeric(column))
        ]:
            notices.append(Notice(f"{table.file}: left out {listed(consensus)}, since a consensus is no judge."))
        if recipe.basis.get("layout") != "stated" and not re.search(r"\d", columns[0]):
            text = f"{listed(wide, 4)} are taken for trials or judges of one metric, not for several metrics."
            notices.append(Notice(f"{table.file}: {text}", warning=True, option="layout"))
    else:
        keys, scores = (
            _from_tidy(table, keys, options["metric_column"], values) if "metric_column" in options else (keys, values)
        )
    reason = table.table.frame.get(options.get("reason_column"))  # A plan may outlive it, and no figure needs it.
    reasons = None if reason is None else reason.astype("str").loc[keys.index].str[:300]
    if keys["trial"].notna().any() and len(repeats := keys.index[keys.duplicated() & keys["trial"].notna()].unique()):
        text = f"{table.file}: an agent, scenario and trial come again, and count again, in {rows_named(repeats)}."
        notices.append(Notice(text, warning=True, option="agent_column", n_affected=len(repeats)))
    return [
        replace(runs, labels=dict.fromkeys(scores, labels) if labels else {})
        for runs in _by_agent(
            table.file, keys.assign(reason=None if reasons is None else reasons.array), scores, options
        )
    ], notices


def _keys(
    table: Evidence,
    options: Mapping[str, Any],
    key_columns: list[list[str]],
    notices: list[Notice],
) -> pd.DataFrame:
    """Name each row's agent, scenario and trial. A row that lacks one of the first two is left out."""
    keys, (agent, scenario, trial) = pd.DataFrame(index=table.table.frame.index), key_columns
    for part, columns, joiner in (("agent", agent, " · "), ("scenario", scenario, "/"), ("trial", trial, "/")):
        groups = table.whole_groups(columns, joiner) if columns else None
        keys[part] = pd.Series(groups.spelled_out() if groups else options.get(part), keys.index, dtype="str")
        notices += near_namesakes(table.file, groups.names, f"{part}s") if groups and part != "trial" else []
    for part, columns in (("agent", agent), ("scenario", scenario)):
        if columns and (empty := keys[part].isna()).any():
            notices.append(left_out(table.file, keys.index[empty], f"{quoted(options[f'{part}_column'])} has no value"))
            keys = keys[~empty]
    if keys.empty:
        raise InputError(f"{table.file} has no row with both an agent and a scenario.")
    return keys if scenario or "scenario" in options else keys.assign(scenario=keys.index.astype("str"))


def _values(
    table: Evidence, columns: list[str], rows: "pd.Index[int]", options: Mapping[str, Any], notices: list[Notice]
) -> tuple[dict[str, Floats], list[str]]:
    """Read the columns as scores, or else as places in a list of labels, which is returned too."""
    if options.get("has_labels"):
        return numbered(table.table.frame[columns].loc[rows])
    best = min(map(metric_rank, columns), default=NAMED)
    scores = {column: _scores(table, column, rows, best, notices) for column in columns}
    return {column: values for column, values in scores.items() if values is not None}, []


def _scores(table: Evidence, name: str, rows: "pd.Index[int]", best: int, notices: list[Notice]) -> Floats | None:
    """Read a column of scores, with NaN for a gap and inf for other text.

    Return None for a column that cannot be read, and is hardly the metric. Oddities are warnings only in a column that
    may well be shown. `best` is the rank of the likeliest metric.
    """
    column = table.table.frame[name].loc[rows]
    try:
        values = cells.flags(column.astype("str") if column.dtype in (np.float32, np.float16) else column)
    except InputError as error:
        if metric_rank(name) != UNLIKELY:
            raise
        notices.append(Notice(f"{table.file}: passed over {quoted(name)}. {error}"))
        return None
    is_likeliest = (rank := metric_rank(name)) == best != UNLIKELY
    if (is_text := np.isinf(values)).any():
        example = f"such as {quoted(column.iloc[int(is_text.argmax())])} in {rows_named(rows[is_text])}"
        message = f"{table.file}: {quoted(name)} has {counted(int(is_text.sum()), 'cell')} with no number, {example}."
        notices.append(Notice(f"{message} Those are trials without a score.", warning=is_likeliest, option="missing"))
    if rank != UNLIKELY and (odd := _strays(values)).any():
        holds = f"{quoted(name)} holds {listed((f'{value:g}' for value in np.unique(values[odd])), 3, quote=False)}"
        oddity = f"{holds} in {rows_named(rows[odd])}{_status(table, rows[odd])}, unlike its other scores"
        notices.append(
            Notice(f"{table.file}: {oddity}. If that is no score, empty those cells.", is_likeliest or rank <= NAMED)
        )
    return values


def _strays(values: Floats) -> Bools:
    """Mark what may be no scores: a few values outside a column of 0 to 1, or its one negative value, such as -1."""
    finite = np.isfinite(values)
    outside, negative = finite & ((values < 0) | (values > 1)), finite & (values < 0)
    if not outside.any():
        return outside
    if outside.sum() <= max(0.05 * finite.sum(), 1) and finite.sum() > 3:
        return outside
    is_sentinel = negative.any() and np.ptp(values[negative]) == 0 and (values == 0).any()
    return negative & is_sentinel


def _status(table: Evidence, rows: "pd.Index[int]") -> str:
    """Quote, for a message, a column such as `status` that speaks of a crash in the first of `rows`."""
    for column in table.columns:
        value = str(table.table.frame.at[rows[0], column])
        if len(value) < 40 and CRASH.search(value):
            return f", where {quoted(column)} is {quoted(value)}"
    return ""


def _from_wide(
    keys: pd.DataFrame, metrics: Mapping[str, str], values: Mapping[str, Floats]
) -> tuple[pd.DataFrame, dict[str, Floats]]:
    """Stack a wide table into a row per trial. An empty cell (NaN) is no trial at all, where a crash (inf) is one."""
    groups = defaultdict(list)
    for column in values:
        groups[metrics[column]].append(column)
    longest = max(groups.values(), key=len)
    gap = np.full(len(keys), np.nan)
    scores = {
        metric: np.concatenate([*(values[column] for column in group), *[gap] * (len(longest) - len(group))])
        for metric, group in groups.items()
    }
    labels = longest if len(groups) == 1 else [str(place + 1) for place in range(len(longest))]
    ran = ~np.isnan(list(scores.values())).all(axis=0)
    trials = pd.concat([keys.assign(trial=label) for label in labels]).iloc[np.flatnonzero(ran)]
    return trials, {metric: metric_scores[ran] for metric, metric_scores in scores.items()}


def _from_tidy(
    table: Evidence, keys: pd.DataFrame, naming: str, values: dict[str, Floats]
) -> tuple[pd.DataFrame, dict[str, Floats]]:
    """Fold a tidy table, with one column of values and one `naming` their metric, into a row per trial."""
    [value] = values.values()
    tidy = keys.assign(
        metric=pd.Series(table.whole_names(naming).spelled_out(), table.table.frame.index).fillna(DEFAULT_METRIC)
    )
    tidy["repeat"] = tidy.groupby(list(tidy.columns), dropna=False).cumcount()
    trial = tidy.groupby([*keys.columns, "repeat"], dropna=False, sort=False).ngroup().to_numpy()
    scores = {}
    for metric, rows in tidy.groupby("metric", sort=False).indices.items():
        scores[str(metric)] = np.full(trial.max() + 1, np.nan)
        scores[str(metric)][trial[rows]] = value[rows]
    return keys.iloc[np.unique(trial, return_index=True)[1]], scores


def _by_agent(
    file: str, keys: pd.DataFrame, scores: Mapping[str, Floats], options: Mapping[str, Any]
) -> Iterator[Runs]:
    """Split the rows into each agent's runs. From here on, a trial without a score is NaN."""
    agents = keys.groupby(keys["agent"].fillna(""), sort=False).indices
    check_limit("models", len(agents), f"{file} names {{}} agents")
    for agent, rows in agents.items():
        trials = keys.iloc[rows][["scenario", "trial", "reason"]].astype({"reason": "str"}).reset_index(drop=True)
        trials["uid"] = pd.Series(index=trials.index, dtype="str")
        agent_scores = {
            metric: np.where(np.isinf(values[rows]), np.nan, values[rows]) for metric, values in scores.items()
        }
        yield Runs(trials, agent_scores, str(agent) or None, options.get("task", ""), options.get("settings", {}))
