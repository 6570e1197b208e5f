"""The warnings for where a consistency figure would mislead without a word beside it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from evaldial import Consistency
from evaldial.consistency import Missing
from evaldial.phrases import counted, listed, quoted
from evaldial.readers import Notice
from evaldial_app.core.cache import cached
from evaldial_app.core.formats import brief
from evaldial_app.inputs.trials import Roster
from evaldial_app.views.consistency.study import ScoredAgent, Study, reduced
from evaldial_app.views.consistency.terms import TERMS, terms_for

_FEW_SCENARIOS = 10
_MOST_CODES = 20


@cached
def cautions(study: Study) -> tuple[Notice, ...]:
    return (
        *_metrics(study),
        *(_crashes(study, agent) for agent in study.agents if agent.result.n_missing),
        *_gaps(study),
        *_shapes(study),
    )


def _switched_metrics(roster: Roster) -> Iterator[Notice]:
    """Name the agents whose default metric would be another if they were opened alone."""
    switched = defaultdict(list)
    for agent in roster.agents if roster.main_metrics else ():
        if (own := next(iter(agent.scores))) != roster.metric_of(agent, None):
            switched[own].append(agent.name)
    for own, names in switched.items():
        whose, usual = listed(names, 4, quote=False), quoted(roster.usual_metric)
        fact = f"The default metric of {whose} is {usual}, and not {quoted(own)}"
        yield Notice(f"{fact}, because more of the open agents have it.", option="metric")


def _metrics(study: Study) -> Iterator[Notice]:
    if study.scoring.metric is None:
        yield from _switched_metrics(study.roster)
    judged = {agent.name for agent in study.agents}
    if lacking := [agent.name for agent in study.roster.agents if agent.name not in judged]:
        text = f"Left out, for having no metric {quoted(study.scoring.metric)}: {listed(lacking)}."
        yield Notice(text, warning=True, option="metric")
    if study.scoring.metric is None and len(main := study.roster.main_metrics) > 1:
        text = f"Nothing says which of {listed(main)} is the main metric. The sentences are about {quoted(main[0])}."
        yield Notice(text, warning=True, option="metric", is_grave=True)
    if len(metrics := list(dict.fromkeys(agent.metric for agent in study.agents))) > 1:
        text = f"The agents share no metric, so they are judged on {listed(metrics)}, and compared only within each."
        yield Notice(text, warning=True, option="metric")
    for metric in metrics:
        yield from _scales(study, metric, [agent for agent in study.agents if agent.metric == metric])


def _scales(study: Study, metric: str, agents: list[ScoredAgent]) -> Iterator[Notice]:
    for scale in sorted((scales := {agent.scale for agent in agents}) - {1}):
        whose = f" of {listed((agent.name for agent in agents if agent.scale == scale), 4, quote=False)}"
        yield Notice(
            f"{quoted(metric)}{whose * (len(scales) > 1)} is not on a scale of 0 to 1, so the default tolerance and "
            f"flakiness threshold are multiplied by {brief(scale)}.",
            warning=len(scales) > 1,
        )
    if study.scoring.scores_are is None and any(agent.has_labels for agent in agents):
        yield Notice(f"{quoted(metric)} is taken for labels, which have no order.", option="scores_are")
    elif study.scoring.scores_are is None and any(map(may_be_codes, agents)):
        text = f"{quoted(metric)} is taken for amounts. If its numbers stand for categories, its ICC means nothing."
        yield Notice(text, option="scores_are")


def may_be_codes(agent: ScoredAgent) -> bool:
    scores = agent.result.trials.scores
    return not (scores % 1).any() and 2 < len(np.unique(scores)) <= _MOST_CODES


def _gaps(study: Study) -> Iterator[Notice]:
    """Name the scenarios that an agent lacks, and that others ran which share scenarios with it."""
    distinct: dict[frozenset[str], frozenset[str]] = {}  # Equal sets become one, which is then quick to compare.
    named = {agent: frozenset(map(str, agent.result.trials.scenarios)) for agent in study.agents}
    ran = {agent: distinct.setdefault(names, names) for agent, names in named.items()}
    for agent, own in ran.items():
        others = {ran[other] for other in study.peers(agent)} - {own}
        if lacking := sorted(
            set().union(*(theirs - own for theirs in others if theirs & own)), key=lambda name: (len(name), name)
        ):
            some = f"{len(own):,} of {counted(len(own) + len(lacking), 'scenario')}"
            fact = f"{agent.name} has {some}, and lacks {listed(lacking, 5)}"
            yield Notice(
                f"{fact}. Its own figures are for those that it has, so go by Compare.",
                warning=True,
                n_affected=len(lacking),
            )


def _crashes(study: Study, agent: ScoredAgent) -> Notice:
    if agent.has_labels:
        text = f"{agent.name}: {counted(agent.result.n_missing, 'judgement')} without a label, left out."
        return Notice(text, warning=True, n_affected=agent.result.n_missing)
    counts_as_zero = study.scoring.missing == "zero"
    other_way: Missing = "drop" if counts_as_zero else "zero"
    used, other = agent.result, reduced(study.roster, agent.place, agent.metric, other_way)
    all_trials, scored_trials = (used, other) if counts_as_zero else (other, used)
    text = (
        f"{agent.name}: no score for {used.n_missing:,} of {counted(len(all_trials.trials.scores), 'trial')}, "
        f"{'counted as 0' if counts_as_zero else 'dropped'}"
    )
    if not counts_as_zero and scored_trials.n_scenarios < all_trials.n_scenarios:
        text += f", which leaves {scored_trials.n_scenarios:,} of {counted(all_trials.n_scenarios, 'scenario')}"
    changes = [
        f"the {label} would be {_written(other, name, agent)}, not {_written(used, name, agent)}"
        for label, name in (("mean", "mean"), ("ICC", "icc"))
        if _written(other, name, agent) != _written(used, name, agent)
    ]
    if changes:
        text += f". {'Dropped' if counts_as_zero else 'Counted as 0'}, {', and '.join(changes)}"
    return Notice(f"{text}.", warning=True, option="missing", n_affected=used.n_missing)


def _shapes(study: Study) -> Iterator[Notice]:
    def names_where(test: Callable[[ScoredAgent], bool]) -> str:
        names = [
            agent.name for agent in study.agents if agent.result.n_scenarios and not agent.has_labels and test(agent)
        ]
        return listed(names, 4, quote=False)

    if names := names_where(_scenarios_hardly_differ):
        yield Notice(
            f"{names}: the scenarios hardly differ, so the ICC is low even though reruns mostly agree. "
            f"Go by the mean, {TERMS['mean_agreement_rate'].label.lower()} and pass^k.",
            warning=True,
        )
    if names := names_where(lambda agent: agent.result.n_scenarios < _FEW_SCENARIOS and _has_icc(agent.result)):
        yield Notice(f"{names}: with under {_FEW_SCENARIOS} scenarios the ICC is rough.", warning=True)
    if names := names_where(lambda agent: _is_lopsided(agent.result)):
        text = f"{names}: with a pass rate so near 0 or 1, the ICC's interval may cover nearer 85% than 95%."
        yield Notice(text, warning=True)
    if names := names_where(lambda agent: bool(agent.result.trials.counts.min() < agent.result.trials.counts.max())):
        yield Notice(
            f"{names}: the scenarios have unequal numbers of trials, and all are used. A tool that cuts each to the "
            "fewest, as ITBench's script does, gives other figures.",
            warning=True,
        )


def _has_icc(result: Consistency) -> bool:
    return not math.isnan(result.icc)


def _is_lopsided(result: Consistency) -> bool:
    return _has_icc(result) and result.trials.is_pass_fail and not 0.1 < round(result.mean, 12) < 0.9


def _scenarios_hardly_differ(agent: ScoredAgent) -> bool:
    result = agent.result
    is_low_despite_agreement = result.icc < 0.5 and result.mean_agreement_rate >= 0.8
    return is_low_despite_agreement and math.sqrt(result.plan.variance_between) < 0.15 * agent.scale


def _written(result: Consistency, name: str, agent: ScoredAgent) -> str:
    return "undefined" if math.isnan(value := getattr(result, name)) else terms_for([agent])[name].format(value)
