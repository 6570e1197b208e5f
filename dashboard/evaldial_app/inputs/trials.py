"""Trial files: agents that ran the same scenarios several times."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from types import MappingProxyType
from typing import Any

import pandas as pd

from evaldial import InputError
from evaldial.phrases import listed
from evaldial.readers import Agent, AgentSet, Notice, Plan, TrialColumns, files_of, read_trials, store_trials
from evaldial_app.core.bundle import Bundle
from evaldial_app.core.cache import bare, cached
from evaldial_app.core.input import Choices, Input, Offer, Panel, Preview, Request, warnings_among
from evaldial_app.core.term import Term
from evaldial_app.inputs.columns import (
    JOINED,
    JOINER,
    PREVIEW_ROWS,
    column_candidates,
    opened_table,
    previews,
    roles_of,
    without_role,
)

_TERMS = {
    "agent_column": Term("Agent column", "The column of a table that names each row's agent."),
    "scenario_column": Term(
        "Scenario column",
        "The column that names each row's scenario, or several: 'task + id'. With '(file)', the file is one scenario.",
    ),
    "trial_column": Term("Trial column", "The column that names each row's trial, judge or batch."),
    "layout": Term(
        "Layout", "A long table has a row per trial. A wide one has a column per trial, a transposed one per scenario."
    ),
    "group": Term(
        "An agent is each",
        "Make an agent of each file, or of each folder that you opened. 'apart' only keeps those from being pooled.",
    ),
    "ignore": Term("Ignore", "A column that plays no part, whatever it is called."),
}
_KEYS = ("agent_column", "scenario_column", "trial_column")
_ROLES = dict(zip((*_KEYS, "metrics"), ("Agent", "Scenario", "Trial", "Metric"), strict=True))


@dataclass(frozen=True, eq=False)
class Roster:
    """The agents that could be read, and by name the error of each file or folder that could not.

    `all_agents` has those too that the user has not asked for.
    """

    digest: str
    agents: tuple[Agent, ...]
    notices: tuple[Notice, ...]
    errors: dict[str, InputError]
    metrics: tuple[str, ...]
    main_metrics: tuple[str, ...]
    plan: Plan
    device: str
    all_agents: tuple[Agent, ...]

    @property
    def is_empty(self) -> bool:
        return not self.agents

    @property
    def is_doubtful(self) -> bool:
        repeats = (len(agent.trials) > agent.trials["scenario"].nunique() for agent in self.agents)
        return not any(repeats) or any(notice.warning and notice.option == "layout" for notice in self.notices)

    @cached_property
    def usual_metric(self) -> str:
        """The metric that the most agents have. Of several, it is the likeliest by its name."""
        return max(self.metrics, key=lambda metric: sum(metric in agent.scores for agent in self.agents))

    def metric_of(self, agent: Agent, chosen: str | None) -> str:
        """The metric that `agent` is judged on: the chosen one; else the usual one; else its own first."""
        return chosen or (self.usual_metric if self.usual_metric in agent.scores else next(iter(agent.scores)))


@cached
def load(request: Request) -> Roster:
    errors: dict[str, InputError] = {}
    read = (
        read_trials(
            *request.items,
            plan=request.plan,
            by_file=dict(request.by_file),
            on_error=lambda file, error: errors.update({file: bare(error)}),
            **vars(request.usual),
        )
        if request.items
        else AgentSet((), (), ())
    )
    device = request.hardware.device
    return Roster(
        request.digest,
        read.agents,
        read.notices,
        errors,
        read.metrics,
        read.main_metrics,
        read.plan,
        device,
        read.agents,
    )


class TrialFiles(Input[Roster]):
    kind = "trials"
    paths_help = "Trial files, and folders to search."
    samples = MappingProxyType({"agents": "small language models"})
    choices = TrialColumns
    terms = _TERMS
    shared_choices = (*_KEYS, "layout", "group")
    by_file_key = "trial_columns"
    apart = MappingProxyType({"group": "apart"})
    takes_scheduler = False

    def open(self, paths: Sequence[Any], flags: Mapping[str, Any]) -> Request:
        named = (path for path in paths if isinstance(path, Path) and str(path) != "-")
        for path in (path for path in named if not path.expanduser().exists()):
            above = next(folder for folder in (*path.parents, Path()) if folder.is_dir())
            entries = sorted(entry.name for entry in above.iterdir() if not entry.name.startswith("."))
            contents = listed(entries, 20) or "nothing"
            raise InputError(f"There is no file or folder {path}. {above.resolve()} holds {contents}.")
        return super().open(paths, flags)

    def read(self, request: Request) -> Roster:
        return load(request)

    def files(self, request: Request, data: Roster) -> list[str]:
        used = {recipe.file for recipe in data.plan.recipes}
        return sorted(
            (file.name for item in request.items for file in files_of(item)), key=lambda file: file not in used
        )

    def panel(self, request: Request, data: Roster, file: str) -> Panel:
        recipes, chosen = [recipe for recipe in data.plan.recipes if recipe.file == file], request.chosen_for(file)
        if any("layout" not in recipe.options for recipe in recipes):  # A harness's format decides the roles.
            return Panel(_as_read(file, data.agents), _ROLES, ["group"], [], lambda option: {}, ())
        table = opened_table(next(source for item in request.items for source in files_of(item) if source.name == file))
        roles = roles_of(table, recipes, chosen, _ROLES)

        def with_role(column: str, role: str | None) -> Choices:
            changed, before = without_role(chosen, column, is_ignored=role is None), roles.get(column)
            if role == "metrics":  # A column of scores is a metric unless it has another role, which is now stated.
                rest = JOINER.join(other for other in roles if roles[other] == before and other != column)
                return replace(changed, **{before: rest}) if before in _KEYS else changed
            beside = [other for other in roles if roles[other] == role == "agent_column"]
            return replace(changed, **{role: JOINER.join([*beside, column])}) if role else changed

        columns, candidates = previews(table, roles, with_role), partial(column_candidates, table)
        return Panel(columns, _ROLES, ["layout", "group"], [*_KEYS, "ignore"], candidates, JOINED)

    def offer(self, request: Request, options: Mapping[str, Any]) -> Offer:
        roster = load(request)
        shown = list(dict.fromkeys(roster.metric_of(agent, options.get("metric")) for agent in roster.agents))

        def pack(chosen: Collection[str]) -> Bundle:
            stored = store_trials("shared", roster.agents, roster.metrics, {*shown, *chosen})
            return Bundle((stored,), warnings_among(roster.notices))

        others = [metric for metric in roster.metrics if metric not in shown]
        return Offer(["agent", "scenario", "trial", "file name", *shown], others, pack)


TRIALS = TrialFiles()


def _as_read(file: str, agents: Sequence[Agent]) -> list[Preview]:
    """Previews of the first trials that came from `file`, for a harness's format, which has no columns."""
    for agent in agents:
        if len(trials := agent.trials[agent.trials["file"] == file].head(PREVIEW_ROWS)):
            keys = [Preview("agent", [agent.name] * len(trials), "agent_column")]
            keys += [
                Preview(key, trials[key].tolist(), f"{key}_column") for key in ("scenario", "trial") if key in trials
            ]
            scores = pd.DataFrame(agent.scores).reindex(trials.index).astype("str").fillna("")
            return [*keys, *(Preview(metric, scores[metric].tolist(), "metrics") for metric in scores.columns)]
    return []
