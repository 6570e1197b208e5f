"""Each agent's consistency under one way of scoring."""

import math
from dataclasses import dataclass, replace

import numpy as np

from evaldial import Consistency, InputError, Interval, icc
from evaldial.consistency import (
    FLAKY_THRESHOLD,
    TOLERANCE,
    IccInterval,
    LabelAgreement,
    Missing,
    RunComparison,
    compare_runs,
    label_agreement,
    score_scale,
)
from evaldial.phrases import listed, quoted
from evaldial.readers import Notice
from evaldial_app.core.cache import cached, digest_of
from evaldial_app.core.view import NotThere
from evaldial_app.inputs.trials import Roster
from evaldial_app.views.consistency.options import Scoring

_RUNS_DIFFER = 0.01
"""The p-value from which runs are said to differ. It is strict, since every agent is tested without being asked."""


@dataclass(frozen=True, eq=False)
class ScoredAgent:
    """One agent on one metric. `place` fixes its colour. `scale` is the metric's, in its files."""

    name: str
    place: int
    metric: str
    scale: float
    result: Consistency

    @property
    def has_labels(self) -> bool:
        return self.result.trials.are_categories

    @property
    def is_pass_fail(self) -> bool:
        return not self.has_labels and bool(self.result.n_scenarios) and self.result.trials.is_pass_fail

    def at(self, flaky_threshold: float | None) -> Consistency:
        return self.result if flaky_threshold is None else replace(self.result, flaky_threshold=flaky_threshold)


@dataclass(frozen=True, eq=False)
class Study:
    """The agents that have the metric, the highest ICC first."""

    digest: str
    roster: Roster
    scoring: Scoring
    agents: tuple[ScoredAgent, ...]
    notices: tuple[Notice, ...] = ()

    @property
    def devices(self) -> list[str]:
        return [agent.result.trials.device for agent in self.agents]

    def focus(self, name: str | None) -> ScoredAgent:
        """The agent of that name, and never another in its place. With no name, that of the highest ICC."""
        agents = {agent.name: agent for agent in self.agents}
        if name is None or name in agents:
            return self.agents[0] if name is None else agents[name]
        if any(agent.name == name for agent in self.roster.agents):
            raise NotThere(f"{name} has no metric {quoted(self.scoring.metric)}.", "agent", list(agents))
        raise NotThere(f"There is no agent {quoted(name)}.", "agent", list(agents))

    def peers(self, focus: ScoredAgent) -> list[ScoredAgent]:
        """The agents that are scored on the metric of `focus`, and so can be compared with it."""
        return [agent for agent in self.agents if agent.metric == focus.metric]

    def interval(self, agent: ScoredAgent) -> IccInterval:
        if agent.has_labels:
            return agent.result.interval()
        return _intervals(self.roster, agent.place, agent.metric, self.scoring.missing)[0]

    def mean_interval(self, agent: ScoredAgent) -> Interval:
        if agent.has_labels:
            return agent.result.mean_interval()
        return _intervals(self.roster, agent.place, agent.metric, self.scoring.missing)[1]

    def runs(self, agent: ScoredAgent) -> RunComparison:
        if agent.has_labels:
            return RunComparison({}, agent.result.mean)
        return _runs(self.roster, agent.place, agent.metric, self.scoring.missing)

    def runs_differ(self, agent: ScoredAgent) -> bool:
        return self.runs(agent).p <= _RUNS_DIFFER

    def agreement(self, agent: ScoredAgent) -> LabelAgreement:
        return _agreement(self.roster, agent.place, agent.metric)


@cached
def study_of(roster: Roster, scoring: Scoring) -> Study:
    if scoring.metric not in (None, *roster.metrics):
        raise NotThere(f"No trial has the metric {quoted(scoring.metric)}.", "metric", roster.metrics)
    if scoring.metric is None and not roster.main_metrics:
        raise roster.plan.questions[-1].to_error()
    agents = []
    for place, agent in enumerate(roster.agents):
        metric = roster.metric_of(agent, scoring.metric)
        if metric in agent.scores:
            agents.append(_scored(roster, place, metric, scoring))
    agents.sort(key=lambda agent: math.inf if math.isnan(agent.result.icc) else -agent.result.icc_unclipped)
    return Study(digest_of(roster, scoring), roster, scoring, tuple(agents))


@cached
def reduced(roster: Roster, place: int, metric: str, missing: Missing) -> Consistency:
    agent = roster.agents[place]
    trials = agent.to_frame(metric)
    try:
        return icc(
            trials["score"],
            scenarios=trials["scenario"],
            trials=trials.get("trial"),
            missing=missing,
            device=roster.device,
        )
    except InputError as error:
        raise InputError(f"{agent.name}, {metric}: {error}") from None


def _scored(roster: Roster, place: int, metric: str, scoring: Scoring) -> ScoredAgent:
    agent = roster.agents[place]
    labels = agent.labels.get(metric, {})
    if scoring.scores_are == "amounts" and any(name != f"{code:g}" for code, name in labels.items()):
        fault = f"{quoted(metric)} of {agent.name} holds words, such as {listed(labels.values(), 3)}, and no amounts."
        raise NotThere(fault, "scores_are", [], lapses=True)
    if scoring.scores_are == "labels" or (labels and scoring.scores_are is None):
        result = reduced(roster, place, metric, "error" if scoring.missing == "error" else "drop").as_categories()
        return ScoredAgent(agent.name, place, metric, 1, result)
    scale = _scale(roster, place, metric)
    result = replace(
        reduced(roster, place, metric, scoring.missing),
        tolerance=_tidy(TOLERANCE * scale) if scoring.tolerance is None else scoring.tolerance,
        flaky_threshold=_tidy(FLAKY_THRESHOLD * scale),
        pass_mark=scoring.pass_mark,
    )
    return ScoredAgent(agent.name, place, metric, scale, result)


@cached
def _intervals(roster: Roster, place: int, metric: str, missing: Missing) -> tuple[IccInterval, Interval]:
    result = reduced(roster, place, metric, missing)
    return result.interval(), result.mean_interval()


@cached
def _runs(roster: Roster, place: int, metric: str, missing: Missing) -> RunComparison:
    trials = roster.agents[place].to_frame(metric)
    runs = trials.get("trial", trials["file"])
    return compare_runs(trials["score"], scenarios=trials["scenario"], runs=runs, missing=missing)


@cached
def _agreement(roster: Roster, place: int, metric: str) -> LabelAgreement:
    trials = roster.agents[place].to_frame(metric)
    return label_agreement(trials["score"], scenarios=trials["scenario"], trials=trials.get("trial"))


def _scale(roster: Roster, place: int, metric: str) -> float:
    """The scale of the metric in the agent's own files. Another file that is open must not change it."""
    files = set(roster.agents[place].trials["file"].cat.categories)
    return score_scale(np.array([ends for own, ends in _ranges(roster, metric) if own & files]).ravel())


@cached
def _ranges(roster: Roster, metric: str) -> list[tuple[set[str], tuple[float, float]]]:
    """Each agent's files, and its lowest and highest score."""
    scored = ((agent.trials["file"], agent.scores[metric]) for agent in roster.all_agents if metric in agent.scores)
    return [(set(files.cat.categories), (scores.min(), scores.max())) for files, scores in scored]


def _tidy(value: float) -> float:
    return float(f"{value:.12g}")
