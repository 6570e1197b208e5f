"""The thresholds for a budget, for the best F-score and for the least cost, all read off these rows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from evaldial import FlaggingPoint, PrecisionRecall, Tally
from evaldial_app.core.blocks import Block, Button, Control, Row, Text, Values
from evaldial_app.core.cache import cached
from evaldial_app.core.formats import brief, percent, whole_percent
from evaldial_app.core.table import Table
from evaldial_app.inputs.scores import Scorer, Scorers
from evaldial_app.views._thresholds.options import facts_of, shown_models
from evaldial_app.views.flagging.options import USUAL, FlaggingOptions
from evaldial_app.views.flagging.points import as_printed, figures_or_absent, from_score
from evaldial_app.views.flagging.terms import TERMS

_CASES = 100_000
_MASS = 2**50


class Goal(NamedTuple):
    """`key` is its name in JSON, `fields` are its options, and `method` of the curve finds its point."""

    key: str
    title: str
    fields: tuple[str, ...]
    method: str

    def is_given(self, options: FlaggingOptions) -> bool:
        return any(getattr(options, name) is not None for name in self.fields)

    def point(self, model: Scorer, options: FlaggingOptions) -> FlaggingPoint | None:
        values = [options.value(name) / (_CASES if name == "budget" else 1) for name in self.fields]
        return _found(model, options.prevalence, self.method, *values)


_BUDGET = Goal("budget", "Within the budget", ("budget",), "for_budget")
_COST = Goal("cheapest", "Least cost", ("miss_cost", "false_alarm_cost"), "cheapest")
GOALS = (_BUDGET, _COST, Goal("best_f_score", "Best F-score", ("beta",), "best_f_score"))


def is_asked_for(options: FlaggingOptions) -> bool:
    return any(goal.is_given(options) for goal in GOALS)


def section(dataset: Scorers, options: FlaggingOptions) -> Iterator[Block]:
    rows = []
    for model in shown_models(dataset, options):
        for goal in GOALS:
            point = goal.point(model, options)
            yield _controls(goal, point)
            yield Text(_sentence(goal, model, dataset.subject(model), point, options))
            if goal is _COST and point is None:
                point = model.curve.at(_curve(model, options.prevalence).cheapest(*options.costs).threshold)
            judged = point and _curve(model, options.prevalence).at(point.threshold)
            merits = {
                "f_score": judged and judged.f_score(options.value("beta")),
                "cost": judged and judged.cost(*options.costs),
            }
            yield Values({"name": model.name}, {goal.key: figures_or_absent(point, options, **merits)})
            rows.append({"model": model.name, "goal": goal.title, **_figures(point, options), **merits})
    if share := options.prevalence:
        yield Text(f"The budget, the costs and the F-score are for {whole_percent(share)} positives.")
    settings = {name: options.value(name) for goal in GOALS for name in goal.fields}
    yield Table.of("Thresholds for other goals", rows, TERMS).given(
        **settings, prevalence=options.prevalence, **facts_of(options)
    )


def _controls(goal: Goal, point: FlaggingPoint | None) -> Row:
    controls = [Control(name, USUAL[name], width=200) for name in goal.fields]
    if point is None:
        return Row(controls)
    return Row(
        [*controls, Button(f"Go: {goal.title[0].lower()}{goal.title[1:]}", lambda now: {"threshold": point.threshold})]
    )


def _figures(point: FlaggingPoint | None, options: FlaggingOptions) -> dict[str, Any]:
    figures = {name: point and getattr(point, name) for name in ("n_flagged", "precision", "recall")}
    if options.prevalence:
        figures["precision_at_prevalence"] = point and point.precision_at(options.prevalence)
    return {"threshold": point.threshold if point and point.n_flagged else None, **figures}


def _sentence(goal: Goal, model: Scorer, subject: str, point: FlaggingPoint | None, options: FlaggingOptions) -> str:
    budget = f"{brief(options.value('budget'))} flags per {_CASES:,} cases"
    if point is None:
        if goal is _BUDGET:
            return f"No threshold of {subject} keeps to {budget}: too many rows tie at its riskiest score."
        return (
            f"At these costs it is cheapest for {subject} to flag nothing." if goal is _COST else "No row is positive."
        )
    curve = _curve(model, options.prevalence)
    reach, judged = f"{subject} flags {from_score(model, point.threshold)}", curve.at(point.threshold)
    if goal is _BUDGET:
        caught = f", and catches {percent(point.recall)} of the positives" * bool(point.n_positive)
        return f"Within {budget}, {reach}{caught}."
    if goal is _COST:
        cost, nothing = brief(judged.cost(*options.costs)), brief(curve.prevalence * options.costs[0])
        return f"For the least cost, {reach}: a case then costs {cost} on average, against {nothing} with no flags."
    beta = options.value("beta")
    return f"For the best F{beta:g} score, {TERMS['f_score'].write(judged.f_score(beta))}, {reach}."


@cached
def _found(model: Scorer, prevalence: float | None, method: str, *values: float) -> FlaggingPoint | None:
    return as_printed(model, getattr(_curve(model, prevalence), method)(*values))


@cached
def _curve(model: Scorer, prevalence: float | None) -> PrecisionRecall:
    """The curve with each class scaled to its share in production. Only the ratios of its counts mean anything."""
    if prevalence is None or model.curve.prevalence in (0, 1):
        return model.curve
    counts = model.tally.weighted
    positives, negatives = (
        np.ceil(sums / sums[0] * share * _MASS).astype(np.int64)
        for sums, share in ((counts.rows_from - counts.errors_from, prevalence), (counts.errors_from, 1 - prevalence))
    )
    scaled = Tally(counts.confidence, positives + negatives, negatives, 0, counts.float_type)
    return PrecisionRecall.from_tally(scaled, lower_is_riskier=model.curve.lower_is_riskier)
