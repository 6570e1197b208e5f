"""The sections of consistency."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from evaldial.phrases import counted
from evaldial.readers import Notice
from evaldial_app.core.blocks import Block, Control, Figure, Text, Values, titled
from evaldial_app.core.table import Table
from evaldial_app.core.view import Section, on_request
from evaldial_app.views.consistency import agents, figures, planner, scenarios
from evaldial_app.views.consistency.cautions import cautions
from evaldial_app.views.consistency.dial import stops
from evaldial_app.views.consistency.options import ConsistencyOptions
from evaldial_app.views.consistency.study import ScoredAgent, Study, study_of
from evaldial_app.views.consistency.terms import terms_for

_MOST_HEATMAP_ROWS, _MOST_PRINTED_HEATMAP_ROWS, _MOST_CHOICES = 40, 20, 1000
_FLAKY_FOR = {
    "all": "All scenarios",
    scenarios.EVERYONE: "Everyone",
    scenarios.SEVERAL: "Several",
    scenarios.ONE: "One",
}
_FIGURES = (
    *("icc", "icc_unclipped", "flakiness_ratio", "msb", "msw", "mean", "standard_error", "mean_within_std"),
    *("mean_agreement_rate", "repeatability_coefficient", "n_scenarios", "n_trials", "n_flaky_scenarios", "n_missing"),
)


def _agents(main_study: Study, options: ConsistencyOptions) -> Iterator[Block]:
    for study in _studies(main_study, options):
        labelled = [agent for agent in study.agents if agent.has_labels]
        if len(labelled) < len(study.agents):
            yield agents.icc_table(study, options.flaky_threshold).given(**_facts(study, options))
        if labelled:
            yield agents.agreement_table(study, labelled)
        for agent in study.agents:
            result = _result(study, agent, options.flaky_threshold)
            yield Values({"name": agent.name, "metric": agent.metric}, result)
            if options.detailed:
                yield Table.of(
                    f"Report: {agent.name}, {agent.metric}",
                    [{key: result[key] for key in _FIGURES}],
                    terms_for([agent]),
                )
        for notice in cautions(study):
            if notice not in main_study.notices:
                yield replace(notice, text=f"On {study.scoring.metric}: {notice.text}")
    if not all(agent.has_labels for agent in main_study.agents):
        yield Notice("ICC bands: above 0.9 excellent, from 0.75 good, from 0.5 moderate, below that poor.")


def _all_metrics(study: Study, options: ConsistencyOptions) -> Iterator[Block]:
    yield agents.metrics_table(study.roster, options.scoring).given(missing=options.missing)


def _scenarios(study: Study, options: ConsistencyOptions) -> Iterator[Block]:
    focus = study.focus(options.agent)
    grid = scenarios.grid(study, focus.metric, options.flaky_threshold)
    if grid.kinds.empty:
        yield Text("No trial has a score.")
        return
    yield Text(grid.sentence)
    names = grid.kinds.index[slice(None) if options.flaky_for == "all" else grid.kinds == options.flaky_for].tolist()
    if is_grid := grid.flaky.shape[1] > 1:
        yield Control("flaky_for", choices=_FLAKY_FOR, as_buttons=True, width=420)
        yield from _heatmap(grid, names, stops(study, focus.name)[-1], focus, options)
    if options.detailed:  # Each agent's report has its ten flakiest.
        for scored in _studies(study, options):
            yield from (scenarios.flakiest_table(scored, agent, options.flaky_threshold, 10) for agent in scored.agents)
    elif options.in_print:
        yield scenarios.flakiest_table(study, focus, options.flaky_threshold, None)
    elif is_grid:
        if options.scenario is not None and options.scenario not in grid.kinds.index:
            yield Text(f"There is no scenario {options.scenario}.")
        if not names:
            yield Text("No scenario is of that kind.")
            return
        opened = str(options.scenario if options.scenario in names else names[0])
        choices = titled([*names[:_MOST_CHOICES], opened])
        yield Control("scenario", opened, choices, takes_text=len(grid.kinds) > _MOST_CHOICES, width=400)
        yield scenarios.trials_table(study, focus, opened).given(scenario=opened, **_facts(study, options))
        yield scenarios.grid_table(grid, names).given(**_facts(study, options))
    else:
        yield scenarios.lone_table(study, focus, grid).given(**_facts(study, options))


def _heatmap(
    grid: scenarios.Grid, names: list[str], top: float, focus: ScoredAgent, options: ConsistencyOptions
) -> Iterator[Block]:
    if shown := names[: _MOST_PRINTED_HEATMAP_ROWS if options.in_print else _MOST_HEATMAP_ROWS]:
        some, every = f"The {len(shown)} flakiest of ", counted(len(names), "scenario")
        title = some + every if len(shown) < len(names) else every + ", the flakiest first" * (len(names) > 1)
        height = max(22 * len(shown) + (60 if grid.flaky.shape[1] <= 5 else 150), 220)
        yield Figure(
            title, partial(figures.heatmap, grid, shown, top, focus), height, lambda y: {"scenario": shown[int(y)]}
        )
        yield Text(f"{title}. A dot marks a flaky one. Click a cell to see its trials below.", "hint")


def _pass_rates(main_study: Study, options: ConsistencyOptions) -> Iterator[Block]:
    focus = main_study.focus(options.agent)
    if rated := [agent for agent in main_study.peers(focus) if len(agent.result.passes.pass_hat_k)]:
        yield Figure("Pass rates", partial(figures.pass_rates, rated, focus))
    elif not focus.has_labels:
        yield Text("Scores other than 0 and 1 have pass rates once a pass mark is set, in the sidebar.", "hint")
    yield from (agents.passes_table(study).given(**_facts(study, options)) for study in _studies(main_study, options))


def _compare(main_study: Study, options: ConsistencyOptions) -> Iterator[Block]:
    for study in _studies(main_study, options):
        yield (table := agents.comparison_table(study).given(**_facts(study, options)))
        if table.frame.empty:
            yield Text(
                "A comparison needs two agents with amounts of the same metric. Open another agent's files too.", "hint"
            )


def _six_forms(main_study: Study, options: ConsistencyOptions) -> Iterator[Block]:
    for study in _studies(main_study, options) if options.detailed else [main_study]:
        shown = study.agents if options.detailed else [study.focus(options.agent)]
        yield agents.forms_table(shown).given(**_facts(study, options))


def _agreement(study: Study, options: ConsistencyOptions) -> Iterator[Block]:
    yield Text("Here each distinct score is a label, and a near miss counts as much as any other.", "hint")
    yield agents.agreement_table(study, study.agents)
    for agent in study.agents:
        yield Values({"name": agent.name, "metric": agent.metric}, agents.agreement_figures(study, agent))


def _planner(study: Study, options: ConsistencyOptions) -> Iterator[Block]:
    focus = study.focus(options.agent)
    for agent in study.agents if options.detailed else [focus]:
        if options.in_print:
            yield Text(f"Planning for {agent.name}", "strong")
        yield Text(planner.advice(agent, planner.wanted_error(agent, options.wanted_error)))
    wanted = planner.wanted_error(focus, options.wanted_error)
    if not math.isnan(focus.result.icc):
        yield Control("wanted_error", wanted, step=focus.scale / 200, width=220)
        yield Figure(f"The standard error of {focus.name}", partial(figures.plan, focus, wanted))
    yield planner.plan_table(focus, wanted).given(agent=focus.name, metric=focus.metric, wanted_error=wanted)


def _studies(main_study: Study, options: ConsistencyOptions) -> list[Study]:
    """A study for each metric that is to be shown. In print, metrics that are equally likely the main one all are."""
    roster = main_study.roster
    is_tied = options.in_print and options.metric is None and len(roster.main_metrics) > 1
    metrics = roster.metrics if options.all_metrics else roster.main_metrics if is_tied else ()
    return [study_of(roster, options.scoring.but(metric=metric)) for metric in metrics] or [main_study]


def _facts(study: Study, options: ConsistencyOptions) -> dict[str, Any]:
    """The settings behind a table. The defaults follow a metric's scale, so agents on several share none."""
    metric, result = study.agents[0].metric, study.agents[0].at(options.flaky_threshold)
    scaled = {"metric": metric, "flaky_threshold": result.flaky_threshold, "tolerance": result.tolerance}
    is_one_metric = len({(agent.metric, agent.scale, agent.has_labels) for agent in study.agents}) == 1
    given = {"flaky_threshold": options.flaky_threshold, "tolerance": options.tolerance}
    return (scaled if is_one_metric else given) | {"pass_mark": options.pass_mark, "missing": options.missing}


def _result(study: Study, agent: ScoredAgent, threshold: float | None) -> dict[str, Any]:
    result, passes, (low, high) = agent.at(threshold), agent.result.passes, study.interval(agent)
    return {
        **{name: getattr(result, name) for name in (*_FIGURES, "band", "tolerance", "flaky_threshold")},
        "icc_low": low,
        "icc_high": high,
        **dict(zip(("mean_low", "mean_high"), study.mean_interval(agent), strict=True)),
        "pass_hat_k": passes.pass_hat_k.tolist() or None,
        "pass_hat_k_low": passes.intervals()[0].tolist() or None,
        "pass_hat_k_high": passes.intervals()[1].tolist() or None,
        "pass_at_k": passes.pass_at_k.tolist() or None,
        "flaky_scenarios": result.flaky_scenarios,
        "runs_p": study.runs(agent).p,
        "runs_differ": int(study.runs_differ(agent)),
        **(agents.agreement_figures(study, agent) if agent.has_labels else {}),
    }


def _is_detailed(options: ConsistencyOptions) -> bool:
    return options.detailed


SECTIONS: list[Section[Study, ConsistencyOptions]] = [
    Section("Agents", _agents),
    Section("All metrics", _all_metrics, lambda options: options.all_metrics, flag="all_metrics"),
    Section("Scenarios", _scenarios, _is_detailed),
    Section("Pass rates", _pass_rates, _is_detailed),
    Section("Compare", _compare, lambda options: options.detailed or not options.all_metrics),
    Section("Six forms", _six_forms, _is_detailed, is_specialist=True),
    Section("Agreement", _agreement, on_request, in_report=False),
    Section("Planner", _planner, _is_detailed),
]
