"""What each format's reader gives: one agent's trials in one file."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import PurePath
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from evaldial._core.data.arrays import Floats
from evaldial._core.limits import check_limit
from evaldial.errors import InputError
from evaldial.readers._cells import Labels, flags, name_of


class NotTrials(Exception):
    """The file is sound, but is not one of trials. In a folder it is passed over."""


class SideFile(InputError):
    """The file is a harness's configuration or summary, which is an error only without the results that it is for."""

    def __init__(self, message: str, harness: str = "", *, warning: bool = False) -> None:
        super().__init__(message)
        self.harness, self.warning = harness, warning


_LONGEST_REASON = 300
UNRECORDED = "(not recorded)"
"""The value of a setting that a trial crashed too early to write down."""


class Trial(NamedTuple):
    """One run of one scenario.

    Attributes:
        scores: by metric; empty after a crash.
        uid: trials with one `uid` are one trial, saved twice.
        definition: a short mark of what the scenario asks, where different scenarios may share an id.
        reason: why it failed or crashed, in the harness's words.
    """

    scenario: object
    label: object
    scores: Mapping[str, Any]
    uid: object = None
    definition: str | None = None
    reason: object = None


class Revision(NamedTuple):
    """A version of a run that can be retried or graded again. The version with the highest `order` replaces the rest.

    A run that left nothing to retry has a `finished` id, and only a version with that id replaces it.
    """

    run: str
    order: tuple[float, ...]
    finished: str = ""


@dataclass(frozen=True, eq=False)
class Runs:
    """One agent's trials in one file.

    Attributes:
        trials: the text columns `scenario`, `trial`, `uid` and `reason`. All but the first may be empty.
        scores: by metric, a value for each trial.
        agent: its name, if the file has one. Else the file's path names it, less the parts in `not_names`.
        task: the benchmark or domain, within which scenarios have distinct ids.
        settings: what tells two agents of one name apart.
        remarks: what the user should be warned of.
        location: a path to use in place of the file's. Beside an `agent`, it tells those of that name apart.
        sparse: whether a trial that has some scores is left out of the other metrics, and is no crash in them.
        definitions: each trial's `definition`, if any has one.
        job: runs of one job and agent fill in each other's `UNRECORDED` settings.
        subfolders: the folders beside the file that belong to these runs, and hold no others.
        labels: for each metric of judges' labels, their names. Its `scores` are places among those.
    """

    trials: pd.DataFrame
    scores: Mapping[str, Floats]
    agent: str | None = None
    task: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    not_names: frozenset[str] = frozenset()
    remarks: tuple[str, ...] = ()
    location: PurePath | None = None
    sparse: bool = False
    definitions: Sequence[str | None] = ()
    revision: Revision | None = None
    job: str = ""
    subfolders: tuple[str, ...] = ()
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, trials: Iterable[Trial], agent: object = None, **about: Any) -> Self:
        """Gather `trials` into columns. `about` is as for `of_columns`."""
        columns: Any = list(zip(*trials, strict=True)) or [()] * len(Trial._fields)
        return cls.of_columns(*columns, agent=agent, **about)

    @classmethod
    def of_columns(
        cls,
        scenarios: Sequence[object],
        labels: Sequence[object],
        scored: Sequence[Mapping[str, Any]],
        uids: Sequence[object] = (),
        definitions: Sequence[str | None] = (),
        reasons: Sequence[object] = (),
        /,
        *,
        agent: object = None,
        task: str = "",
        first: Sequence[str] = (),
        **about: Any,
    ) -> Self:
        """Take a column for each field of `Trial`. The metrics in `first`, with their dotted parts, come first."""
        cells: dict[str, list[Any]] = {}
        _gather(scored, "", cells)
        reasons = [str(reason)[:_LONGEST_REASON] if reason else None for reason in reasons]
        texts = {"scenario": scenarios, "trial": labels, "uid": uids, "reason": reasons}
        frame = pd.DataFrame({name: _texts(values, len(scenarios)) for name, values in texts.items()})
        if frame["scenario"].hasnans:
            raise KeyError("scenario id")
        ranks = {name: rank for rank, name in enumerate(dict.fromkeys(first))}
        metrics = sorted(cells, key=lambda metric: ranks.get(metric, ranks.get(metric.partition(".")[0], len(ranks))))
        columns = {metric: _scores(cells[metric]) for metric in metrics}
        scores = {_printable(metric): column for metric, column in columns.items() if column is not None}
        name = None if agent is None else _printable(str(agent)) or None
        marks = [definition and _printable(definition) for definition in definitions] if any(definitions) else ()
        return cls(frame, scores, name, _printable(task), definitions=marks, **about)


def _gather(scored: Sequence[Mapping[str, Any]], prefix: str, cells: dict[str, list[Any]]) -> None:
    """Add to `cells` each metric's value in every trial. Nested scores get dotted names."""
    for name in dict.fromkeys(chain.from_iterable(scored)):
        check_limit("cells", (len(cells) + 1) * len(scored), "The trials have at least {} scores")
        values = [scores.get(name) for scores in scored]
        if dict in set(map(type, values)):
            inner = [value if isinstance(value, dict) else {} for value in values]
            values = [None if isinstance(value, dict) else value for value in values]
            has_own = any(name in scores and not isinstance(scores[name], dict) for scores in scored)
            cells |= {prefix + name: values} if has_own else {}
            _gather(inner, f"{prefix}{name}.", cells)
        elif earlier := cells.get(prefix + name):  # Some trials nest what others write with a dot.
            cells[prefix + name] = [old if new is None else new for old, new in zip(earlier, values, strict=True)]
        else:
            cells[prefix + name] = values


def _texts(values: Sequence[Any], size: int) -> "pd.Series[str]":
    """No `values` at all are `size` gaps."""
    if not values:
        return pd.Series(pa.nulls(size, pa.large_string()), dtype="str")
    codes, distinct = pd.factorize(np.fromiter(values, object, size))
    return pd.Series(Labels(codes, list(map(_printable, distinct))).spelled_out())


def _printable(value: object) -> str:
    if type(value) is str and value.isascii() and value.isalnum():  # Most ids are, and need no mending.
        return value
    whole = isinstance(value, float) and value.is_integer()
    return name_of(f"{value:.0f}" if whole else value).encode(errors="replace").decode()


def _scores(values: list[Any]) -> Floats | None:
    """Read a metric's values as numbers, with NaN for a gap. Remarks and lists are no metric, and give None."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {bool, int, float}:
        scores: Floats = np.array(values, np.float64)
    else:
        scores = flags(pd.Series([None if value is None else str(value)[:100] for value in values], dtype="str"))
        if not np.isfinite(scores).any():
            return None
    return np.where(np.isfinite(scores), scores, math.nan)
