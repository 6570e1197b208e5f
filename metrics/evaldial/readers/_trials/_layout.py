"""Proposing which of a table's columns of numbers are metrics, and which are the trials of one."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from evaldial._core.data.arrays import Bools
from evaldial.phrases import listed
from evaldial.readers import _vocabulary as names
from evaldial.readers._evidence import Evidence, lean
from evaldial.readers._names import words
from evaldial.readers._plan import ask
from evaldial.readers._vocabulary import known_words, says

DEFAULT_METRIC = "score"
CRASH = re.compile(r"(?i)crash|error|time.?out|timed|exception|abort|kill|fail")
NAMED, UNNAMED, UNLIKELY = 100, 200, 300
"""The ranks of metrics after the usual ones: with a metric's word, with no known word, and with another role's."""

_USUAL = {known_words(name): place for place, name in reversed(list(enumerate(names.USUAL_METRICS)))}
_NUMBERED_METRICS = frozenset(
    {"f", "top", "at", "rouge", "bleu", "pass", "recall", "precision", "ndcg", "hit", "hits", "acc"}
)
_SUMMARIES = frozenset({"mean", "avg", "average", "std", "sd", "total", "sum", "median", "min", "max"})
_NOT_METRICS = (
    names.NO_ROLE - {"rate"} | names.COST | names.OTHER_SUBJECTS | names.SETTING | {"max", "n", "num", "seed", "lr"}
)


def metric_rank(metric: str) -> int:
    """Rank a metric by how likely its name makes it the main one. The lowest is the likeliest."""
    if known_words(metric) in _USUAL:
        return _USUAL[known_words(metric)]
    if says(metric, _NOT_METRICS | names.WRONG | names.MAYBE_WRONG | names.NEGATION - {"in"}):
        return UNLIKELY
    if says(metric, names.METRIC):
        return NAMED
    return UNLIKELY if says(metric, names.CLASS | names.TRUE | names.PREDICTED | names.CONFIDENCE) else UNNAMED


def numbered_groups(columns: list[str]) -> dict[str, str]:
    """Map the columns that differ in one number only to their metric: `run1_f1` and `run2_f1`, but not `top1`."""
    alike = defaultdict(list)
    for column in (column for column in columns if not says(column, names.MODEL_FAMILIES) and "]." not in column):
        for number in re.finditer(r"\d+", column):
            before, after = words(column[: number.start()]), words(column[number.end() :])
            if not _NUMBERED_METRICS.intersection(before[-1:]) or before == ("pass",):
                alike[before, after].append((int(number[0]), column))
    groups: dict[str, str] = {}
    for (before, after), members in alike.items():
        rest = [word for word in (*before, *after) if word not in names.TRIAL | {"column", "sample"}]
        metric = re.sub(r"_(?=\d)", "", "_".join(rest))
        if len(members) > 1:
            groups |= {column: metric if len(metric) > 1 else DEFAULT_METRIC for _, column in sorted(members)}
    return groups


def are_named_as_scenarios(columns: list[str]) -> bool:
    """Whether most of the columns are numbered as scenarios are: `task_1`, `task_2`, and so on."""
    named = [column for column in columns if re.search(r"\d", column) and says(column, names.SCENARIO - {"sample"})]
    return len(named) > max(2, len(columns) / 2) and not any(says(column, names.TRIAL) for column in named)


def scenario_columns(table: Evidence, columns: list[str], layout: str | None) -> tuple[str, ...]:
    """Pick the columns that are each a scenario, if the table is transposed. Ask where that is unclear."""
    scores = tuple(column for column in columns if not says(column, _SUMMARIES))
    if layout == "transposed" or (layout is None and are_named_as_scenarios(table.columns)):
        return scores
    is_unnamed = not any(
        (len(column) > 1 and says(column, names.TRIAL | names.METRIC | {"column", "sample"})) or column.isdigit()
        for column in scores
    )
    if layout is None and is_unnamed and len(scores) > len(table.sample) and table.table.format.startswith("JSON"):
        raise ask(
            f"In {table.file}, are {listed(scores, 4)} scenarios, trials or metrics?",
            [{"layout": layout} for layout in ("transposed", "wide", "long")],
        )
    return ()


def trial_columns(table: Evidence, columns: list[str], *, is_stated: bool, has_repeats: bool) -> dict[str, str]:
    """Map each column of a wide table to the metric that it is a trial of. A long table has no such columns."""
    groups, judges = numbered_groups(columns), [column for column in columns if not says(column, _SUMMARIES)]
    if is_stated:
        return groups or dict.fromkeys(without_consensus(judges) or columns, DEFAULT_METRIC)
    outranked = min(map(metric_rank, set(columns) - set(groups)), default=UNLIKELY) < NAMED
    are_named_as_scores = any(says(column, names.TRIAL | names.METRIC) for column in groups)
    if groups and (are_named_as_scores or not outranked):
        return groups
    judges = [column for column in judges if metric_rank(column) != UNLIKELY]
    shared = {frozenset((names.METRIC | _NUMBERED_METRICS).intersection(words(column))) for column in judges}
    if has_repeats or len(judges) < 2 or len(shared) > 1 or (any(shared) and re.search(r"\d", "".join(judges))):
        return {}
    if not _look_like_judges(table, judges):
        raise ask(
            f"In {table.file}, are {listed(judges, 4)} different metrics, or trials or judges of one metric?",
            [{"layout": "long"}, {"layout": "wide"}],
        )
    return dict.fromkeys(without_consensus(judges), DEFAULT_METRIC)


def without_consensus(judges: list[str]) -> list[str]:
    """Drop the columns that sum up the others. A lone judge stays beside them, to be compared with them."""
    own = [column for column in judges if not says(column, names.CONSENSUS)]
    return own if len(own) > 1 else judges


def _look_like_judges(table: Evidence, columns: list[str]) -> bool:
    """Whether the columns are named by one word each, score on one scale, and each agrees somewhat with the rest."""
    if any(len(set(words(column)) - names.METRIC) > 1 or says(column, names.MODEL_FAMILIES) for column in columns):
        return False
    scores = pd.DataFrame({column: table.flags_of(column) for column in columns}).replace([np.inf, -np.inf], np.nan)
    are_whole, highs = (scores.fillna(0) % 1 == 0).all(), scores.abs().max().clip(lower=1)
    agreement = [lean(scores[column].to_numpy(), _is_high(scores.drop(columns=column))) for column in columns]
    is_stray = any(ranking.auroc < 0.6 for ranking in agreement) and len(scores) >= 10
    return are_whole.nunique() == 1 and bool(highs.max() <= 4 * highs.min()) and not is_stray


def _is_high(scores: pd.DataFrame) -> Bools:
    means = scores.mean(axis=1)
    return np.asarray(means > means.mean())
