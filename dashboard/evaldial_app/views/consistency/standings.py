"""Which agent is better, and which is more dependable, as far as the scenarios that they share can tell."""

import math
from collections import Counter
from dataclasses import replace

from evaldial import compare_agents
from evaldial.consistency import Comparison
from evaldial.phrases import counted, listed
from evaldial_app.core.cache import cached
from evaldial_app.views.consistency.study import ScoredAgent, Study

_FEWEST_SHARED = 10
"""A lead that is not clear counts from this many shared scenarios, or from the most that any two agents share."""

_ROUNDING = 1e-12
"""Figures that differ by less are a tie."""


@cached
def comparisons(study: Study, metric: str) -> list[Comparison]:
    """Of two agents that seem to be on different scales, neither is called better."""
    scored = {agent.name: agent for agent in study.agents if agent.metric == metric and not agent.has_labels}
    return [
        replace(pair, better=None) if scales_differ([scored[pair.first], scored[pair.second]]) else pair
        for pair in compare_agents({name: agent.result for name, agent in scored.items()})
    ]


def scales_differ(agents: list[ScoredAgent]) -> bool:
    return max(agent.scale for agent in agents) > 4 * min(agent.scale for agent in agents)


def standings(study: Study, focus: ScoredAgent) -> str:
    """The sentences on the agents that share enough scenarios with `focus`, or else with the most others."""
    peers = [agent for agent in study.peers(focus) if agent.result.n_scenarios and not agent.has_labels]
    if len(peers) < 2:
        return ""
    every_pair = comparisons(study, focus.metric)
    if (most := max(pair.n_shared for pair in every_pair)) < 2:
        return f"The agents share {'only one' if most else 'no'} scenario, so they are not ranked."
    pairs = [pair for pair in every_pair if pair.better or pair.n_shared >= min(most, _FEWEST_SHARED)]
    partners = Counter(name for pair in pairs for name in (pair.first, pair.second))
    centre = focus.name if focus.name in partners else partners.most_common(1)[0][0]
    names = {name for pair in pairs if centre in (pair.first, pair.second) for name in (pair.first, pair.second)}
    ranked, sentences = [agent for agent in peers if agent.name in names], []
    if apart := [agent.name for agent in peers if agent.name not in names]:
        overlap = any(pair.n_shared for pair in every_pair if {pair.first, pair.second} - {*apart} == {centre})
        few = "too few scenarios" if overlap else "no scenario"
        sentences.append(f"Not ranked, for sharing {few} with {centre}: {listed(apart, 3, quote=False)}.")
    among = " of the rest" * bool(apart)
    sentences += [
        _by_mean(ranked, [pair for pair in pairs if {pair.first, pair.second} <= names], among),
        _by_icc(study, ranked, among),
    ]
    return " ".join(filter(None, sentences))


def _by_mean(agents: list[ScoredAgent], pairs: list[Comparison], among: str) -> str:
    """Name the agent that is behind the fewest others, each on the scenarios that both ran. Clear losses come first."""
    if scales_differ(agents):
        if win := _clearest_win(pairs):
            return f"Some agents' scores seem to be on another scale, so no mean is called the highest.{win}"
        return "The agents' scores seem to be on different scales, so their means are not ranked."
    behind = Counter(_loser(pair) for pair in pairs if pair.difference)
    lost = Counter(_loser(pair) for pair in pairs if pair.better)
    best = min(agents, key=lambda agent: (lost[agent.name], behind[agent.name], -agent.result.n_scenarios))
    beaten = {_loser(pair) for pair in pairs if pair.better == best.name}
    close = [agent.name for agent in agents if agent is not best and agent.name not in beaten]
    against = {pair.second: pair for pair in pairs if pair.first == best.name}
    against |= {pair.first: pair for pair in pairs if pair.second == best.name}
    shared = {pair.n_shared for pair in against.values()}
    where = f" on the {counted(min(shared), 'shared scenario')}" if len(shared) == 1 else " on shared scenarios"
    ran_all = shared == {max(agent.result.n_scenarios for agent in agents)}
    tied = [name for name in close if name in against and abs(against[name].difference) <= _ROUNDING * best.scale]
    highest = f"Highest mean{among}{where * (not ran_all)}: {_lead(best.name, tied, close, len(agents) - 1)}."
    return highest if beaten and not tied else highest + _clearest_win(pairs)


def _clearest_win(pairs: list[Comparison]) -> str:
    win = min((pair for pair in pairs if pair.better), key=lambda pair: pair.p, default=None)
    return f" {win.better} is clearly ahead of {_loser(win)}." if win else ""


def _loser(pair: Comparison) -> str:
    return pair.second if pair.difference > 0 else pair.first


def _by_icc(study: Study, agents: list[ScoredAgent], among: str) -> str:
    """An ICC depends on how much its scenarios differ, so agents are ranked by it only if all ran the same ones."""
    rated = [agent for agent in agents if not math.isnan(agent.result.icc)]
    if len(rated) < 2 or len({frozenset(agent.result.trials.scenarios) for agent in rated}) > 1:
        return ""
    low = study.interval(rated[0]).low
    close = [agent.name for agent in rated[1:] if not study.interval(agent).high < low]
    tied = [agent.name for agent in rated[1:] if rated[0].result.icc - agent.result.icc <= _ROUNDING]
    return f"Highest ICC{among}: {_lead(rated[0].name, tied, close, len(rated) - 1)}."


def _lead(best: str, tied: list[str], close: list[str], others: int) -> str:
    if tied:
        return f"a tie of {listed([best, *tied], 3, quote=False)}"
    if not close:
        return f"{best}, clearly ahead"
    if len(close) == others:
        return f"{best}, but not clearly ahead"
    return f"{best}, but not clearly ahead of {close[0] if len(close) == 1 else f'{len(close)} others'}"
