"""The consistency board."""

import math

import numpy as np

from evaldial.consistency import BANDS
from evaldial_app.core.cache import cached
from evaldial_app.core.dial.board import Band, Board, Chart, off_the_stops
from evaldial_app.views.consistency import figures, outcomes
from evaldial_app.views.consistency.headline import headline
from evaldial_app.views.consistency.options import ConsistencyOptions
from evaldial_app.views.consistency.standings import standings
from evaldial_app.views.consistency.study import ScoredAgent, Study
from evaldial_app.views.consistency.terms import TERMS

_ALPHA_BANDS = {"low": 0.0, "tentative": 0.667, "reliable": 0.8}
"""Where Krippendorff (2004) would start to rely on the labels."""


def board(study: Study, options: ConsistencyOptions) -> tuple[Board, float]:
    """The board, and the flakiness threshold that its dial stands at."""
    focus = study.focus(options.agent)
    threshold = focus.at(options.flaky_threshold).flaky_threshold
    return _board(study, focus.name, off_the_stops(threshold, stops(study, focus.name))), threshold


@cached
def stops(study: Study, name: str) -> tuple[float, ...]:
    """The dial's thresholds: round steps to past any agent's largest deviation, so a new focus keeps the scale."""
    focus = study.focus(name)
    top = max(focus.result.flaky_threshold * 1.2, *map(_largest_deviation, study.peers(focus)))
    step = 10.0 ** math.floor(math.log10(top / 30))
    steps = {float(f"{step * place:.12g}") for place in range(math.floor(top / step) + 2)}
    return tuple(sorted({*steps, focus.result.flaky_threshold}))


@cached
def _board(study: Study, name: str, typed: tuple[float, ...]) -> Board:
    focus, usual = study.focus(name), stops(study, name)
    thresholds, detail = sorted({*usual, *typed}), standings(study, focus)
    scenarios, forest = _charts(study, name)
    flaky = outcomes.flaky_band(focus, thresholds) if focus.is_pass_fail else Band("y", thresholds, None)
    state = "Disputed" if focus.has_labels else "Varying" if study.runs_differ(focus) else "Flaky"
    return Board.of(
        TERMS["flaky_threshold"]._replace(label=f"{state} above"),
        thresholds,
        [focus.result.flaky_threshold, *usual[:: 10 if len(usual) < 120 else 50]],
        [headline(study, focus, threshold, detail) for threshold in thresholds],
        [(scenarios, [flaky]), (forest, [])],
        [],
        least=0,
    )


@cached
def _charts(study: Study, name: str) -> tuple[Chart, Chart]:
    focus = study.focus(name)
    alike = [agent for agent in study.agents if agent.has_labels == focus.has_labels]
    if focus.has_labels:
        alphas = {agent: (study.agreement(agent).alpha, *study.agreement(agent).interval()) for agent in alike}
        figure, forest = "alpha", figures.forest(alphas, focus, "Krippendorff's alpha", _ALPHA_BANDS)
    else:
        iccs = {agent: (agent.result.icc, *study.interval(agent)) for agent in alike}
        figure, forest = "ICC", figures.forest(iccs, focus, "ICC", BANDS)
    if focus.is_pass_fail:
        scenarios = Chart.of("Scenarios by how many of their trials pass", outcomes.chart(focus))
    else:
        scenarios = Chart.of(
            "Each scenario's mean against its deviation", figures.spread(focus, stops(study, name)[-1])
        )
    return scenarios, Chart.of(f"Each agent's {figure} with its interval", forest)


def _largest_deviation(agent: ScoredAgent) -> float:
    return float(np.fmax.reduce(agent.result.trials.deviations, initial=0))
