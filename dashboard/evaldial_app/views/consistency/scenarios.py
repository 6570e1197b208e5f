"""Scenario by scenario: which are flaky, for whom, and what their trials were."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from evaldial import Undefined
from evaldial.phrases import counted, listed
from evaldial_app.core.cache import cached
from evaldial_app.core.formats import count, figure
from evaldial_app.core.table import Table
from evaldial_app.core.term import Term
from evaldial_app.views.consistency.study import ScoredAgent, Study
from evaldial_app.views.consistency.terms import TERMS, terms_for

EVERYONE, SEVERAL, ONE, NOBODY = "everyone", "several", "one agent", "nobody"

_MOST_SCORES = 50


@dataclass(frozen=True, eq=False)
class Grid:
    """Frames of a row per scenario, the flakiest first, and a column per agent. `kinds` says for whom each is flaky.

    A deviation is NaN where the agent has no two trials of the scenario.
    """

    means: pd.DataFrame
    deviations: pd.DataFrame
    flaky: pd.DataFrame
    kinds: "pd.Series[str]"

    @property
    def sentence(self) -> str:
        n_by_kind = self.kinds.value_counts()
        if self.flaky.shape[1] == 1:
            return f"Flaky scenarios: {count(len(self.kinds) - n_by_kind.get(NOBODY, 0))} of {count(len(self.kinds))}."
        everyone, several, one = (n_by_kind.get(kind, 0) for kind in (EVERYONE, SEVERAL, ONE))
        of_all = f"{count(everyone)} {'is' if everyone == 1 else 'are'} flaky for everyone"
        return (
            f"Of {counted(len(self.kinds), 'scenario')}, {of_all}, "
            f"{count(several)} for several and {count(one)} for one agent. "
            "Flaky for everyone points at the scenario, and flaky for one at the agent."
        )


@cached
def grid(study: Study, metric: str, threshold: float | None) -> Grid:
    agents = [agent for agent in study.agents if agent.metric == metric]
    means, deviations, slack = (_by_scenario(study, metric, name) for name in ("means", "deviations", "slack"))
    flaky = deviations > slack + [agent.at(threshold).flaky_threshold for agent in agents]
    n_flaky, n_repeated = flaky.sum(axis=1).to_numpy(), deviations.count(axis=1).to_numpy()
    kinds = np.select([n_flaky == 0, n_flaky == 1, n_flaky == n_repeated], [NOBODY, ONE, EVERYONE], SEVERAL)
    order = np.lexsort((-deviations.mean(axis=1).fillna(-1).round(12).to_numpy(), -n_flaky))
    return Grid(means.iloc[order], deviations.iloc[order], flaky.iloc[order], pd.Series(kinds, means.index).iloc[order])


def grid_table(grid: Grid, scenarios: Sequence[str]) -> Table:
    """Each agent's deviation on each of the `scenarios`."""
    agents = grid.flaky.columns
    terms = {f"std {name}": Term(name, f"The standard deviation of {name}'s trials.", figure) for name in agents}
    who = grid.kinds.where(grid.kinds != ONE, "only " + grid.flaky.idxmax(axis=1).astype("str"))
    once, never = Undefined("one trial"), Undefined("not run")
    frame = pd.DataFrame({"scenario": grid.kinds.index, "flaky_for": who.to_numpy()}, dtype=object)
    for key, name in zip(terms, agents, strict=True):
        cells = grid.deviations[name].to_numpy().astype(object)
        cells[grid.deviations[name].isna()] = once
        cells[grid.means[name].isna()] = never
        frame[key] = pd.Series(cells, dtype=object)
    return Table("Deviation by scenario", frame[frame["scenario"].isin(scenarios)], TERMS | terms)


def lone_table(study: Study, agent: ScoredAgent, grid: Grid) -> Table:
    """The table of each scenario with its trials, which takes the grid's place where there is one agent."""
    names, marks = grid.kinds.index.tolist(), np.where(grid.kinds == NOBODY, "no", "yes")
    rows = zip(names, marks, details(study, agent, names), strict=True)
    marked = ({"scenario": name, "is_flaky": mark, **row} for name, mark, row in rows)
    return Table.of("Scenarios", marked, terms_for([agent])).about(agent.name)


def trials_table(study: Study, focus: ScoredAgent, scenario: str) -> Table:
    """Every agent's trials of one scenario."""
    agents = [agent for agent in study.peers(focus) if scenario in agent.result.trials.scenarios]
    rows = ({"agent": agent.name, **details(study, agent, [scenario], files=True)[0]} for agent in agents)
    return Table.of(f"Trials of {scenario}", rows, terms_for(agents))


def flakiest_table(study: Study, agent: ScoredAgent, threshold: float | None, most: int | None) -> Table:
    names = [str(name) for name in agent.at(threshold).flaky_scenarios[:most]]
    rows = ({"scenario": name, **row} for name, row in zip(names, details(study, agent, names), strict=True))
    return replace(Table.of(f"Flakiest scenarios: {agent.name}", rows, terms_for([agent])), private=["scores"])


def details(study: Study, agent: ScoredAgent, scenarios: list[str], *, files: bool = False) -> list[dict[str, object]]:
    trials = study.roster.agents[agent.place].to_frame(agent.metric)
    trials = trials[trials["scenario"].isin(scenarios)]
    if "trial" in trials:
        trials = trials.sort_values("trial", key=_by_number, kind="stable")
    rows_by_scenario, values = trials.groupby("scenario", observed=True).indices, trials["score"].to_numpy()
    by_scenario = agent.result.to_frame().set_index("scenario").loc[scenarios]
    once, rows, labels = Undefined("one trial"), [], study.roster.agents[agent.place].labels.get(agent.metric, {})
    centre = "majority" if agent.has_labels else "scenario_mean"
    for name, figures in zip(scenarios, by_scenario.to_dict("records"), strict=True):
        trial_rows = rows_by_scenario[name]
        scores = [
            "—" if np.isnan(score) else labels.get(score, f"{score:.4g}") for score in values[trial_rows[:_MOST_SCORES]]
        ]
        more = f" and {count(len(trial_rows) - _MOST_SCORES)} more" if len(trial_rows) > _MOST_SCORES else ""
        spread = {key: figures[key] if figures["trials"] > 1 else once for key in ("std", "agreement_rate")}
        where = {"file": listed(trials["file"].iloc[trial_rows].unique(), 2, quote=False)} if files else {}
        rows.append({centre: figures["mean"], **spread, "scores": ", ".join(scores) + more, **where})
    return rows


@cached
def _by_scenario(study: Study, metric: str, figure: str) -> pd.DataFrame:
    trials = {agent.name: agent.result.trials for agent in study.agents if agent.metric == metric}
    columns = {
        name: pd.Series(getattr(agent_trials, figure), pd.Index(list(agent_trials.scenarios), dtype="str"))
        for name, agent_trials in trials.items()
    }
    return pd.DataFrame(columns).sort_index().sort_index(key=_by_number, kind="stable")


def _by_number(names: Any) -> Any:
    """A sort key under which 10 follows 9, and s10 follows s9."""
    return names.map(lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)).astype("str")
