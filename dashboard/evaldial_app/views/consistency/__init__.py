"""Consistency: which agent can be depended on?"""

from collections.abc import Iterator
from dataclasses import replace

from evaldial_app.core.blocks import Block, Changes, Control, Headline, Row, titled
from evaldial_app.core.change.runs import over_runs
from evaldial_app.core.view import Dial, Export, Measuring, View, Watcher
from evaldial_app.inputs.trials import TRIALS, Roster
from evaldial_app.views.consistency import change, itbench
from evaldial_app.views.consistency.cautions import cautions, may_be_codes
from evaldial_app.views.consistency.dial import board
from evaldial_app.views.consistency.headline import headline
from evaldial_app.views.consistency.options import ConsistencyOptions
from evaldial_app.views.consistency.sections import SECTIONS
from evaldial_app.views.consistency.standings import standings
from evaldial_app.views.consistency.study import Study, study_of


def _compute(roster: Roster, options: ConsistencyOptions, watch: Watcher) -> Study:
    roster = itbench.matching(roster, options.models) if options.models else roster
    lacks_metric = options.all_metrics and not (options.metric or roster.main_metrics)
    study = study_of(roster, options.scoring.but(metric=roster.metrics[0]) if lacks_metric else options.scoring)
    study.focus(options.agent)  # Raises if there is no such agent.
    return replace(study, notices=(*roster.notices, *cautions(study)))


def _headlines(study: Study, options: ConsistencyOptions) -> Iterator[Headline]:
    ranking = standings(study, study.focus(options.agent))
    for agent in study.agents:
        yield headline(study, agent, options.flaky_threshold, ranking if agent is study.agents[-1] else "")


def _sidebar(roster: Roster, study: Study | None, options: ConsistencyOptions) -> Iterator[Block]:
    def measure(metric: str, now: ConsistencyOptions) -> Changes:
        """Change the metric, and unset what may not suit it: the options on its scale, and a focus on the top agent."""
        scaled = dict.fromkeys(("tolerance", "pass_mark", "flaky_threshold", "wanted_error", "scores_are", "better"))
        return {"metric": metric, "agent": None if study and now.agent == study.agents[0].name else now.agent, **scaled}

    focus = study.focus(options.agent) if study else None
    if study:
        yield Control("agent", study.agents[0].name, titled(agent.name for agent in study.agents), pins=True)
    yield Control("metric", focus.metric if focus else None, titled(roster.metrics), changes=measure)
    if focus and (focus.has_labels or may_be_codes(focus) or options.scores_are):
        yield Control(
            "scores_are",
            "labels" if focus.has_labels else "amounts",
            {"amounts": "Amounts", "labels": "Labels"},
            as_buttons=True,
        )
    if focus and not focus.has_labels:
        step = focus.scale / 20
        tolerance = Control("tolerance", focus.result.tolerance, step=step)
        yield Row([tolerance, Control("pass_mark", step=step, placeholder="None")])


_MEASURING = Measuring(change.measured, change.for_baseline)

VIEW = View(
    name="consistency",
    title="Consistency",
    question="Which agent can be depended on? Pass rates, pass^k, flaky scenarios, ICC and paired comparisons.",
    input=TRIALS,
    options=ConsistencyOptions,
    compute=_compute,
    focus="agent",
    headlines=_headlines,
    dial=Dial("flaky_threshold", board),
    sections=[*SECTIONS, over_runs(_MEASURING)],
    measuring=_MEASURING,
    sidebar=_sidebar,
    exports=[Export("output_json", "JSON", itbench.output, itbench.is_output)],
    from_command=itbench.from_command,
)
