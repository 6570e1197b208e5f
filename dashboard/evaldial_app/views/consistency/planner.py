"""How many trials and scenarios to pay for next time."""

import math

from evaldial import Undefined
from evaldial.phrases import counted
from evaldial_app.core.formats import brief, figure
from evaldial_app.core.table import Table
from evaldial_app.views.consistency.study import ScoredAgent
from evaldial_app.views.consistency.terms import TERMS

PLANNED_TRIALS = (1, 2, 3, 4, 5, 8, 10, 15, 20)


def wanted_error(agent: ScoredAgent, chosen: float | None) -> float:
    """The standard error to plan for: the user's choice, or a round figure about a quarter below today's."""
    today = agent.result.standard_error
    return chosen or (float(f"{0.75 * today:.1g}") if today > 0 else 0.01 * agent.scale)


def advice(agent: ScoredAgent, wanted: float) -> str:
    plan, scenarios = agent.result.plan, agent.result.n_scenarios
    if isinstance(plan.variance_between, Undefined):
        return f"There is nothing to plan from: {plan.variance_between.reason}."
    goal, trials = f"a standard error of {brief(wanted)}", plan.trials_for(wanted, scenarios)
    today = f"Today's is {figure(agent.result.standard_error)}."
    if not math.isnan(trials):
        return (
            f"On the same {counted(scenarios, 'scenario')}, {goal} takes {counted(int(trials), 'trial')} each. {today}"
        )
    floor, k = math.sqrt(plan.variance_between / scenarios), round(agent.result.n_trials)
    return (
        f"No number of trials gives {goal} on {counted(scenarios, 'scenario')}: it never falls under {figure(floor)}. "
        f"With {counted(k, 'trial')} each it takes {counted(int(plan.scenarios_for(wanted, k)), 'scenario')}. {today}"
    )


def plan_table(agent: ScoredAgent, wanted: float) -> Table:
    plan = agent.result.plan
    rows = (
        {"planned_trials": trials, "planned_error": plan.standard_error(agent.result.n_scenarios, trials)}
        | {"planned_scenarios": (needed := plan.scenarios_for(wanted, trials)), "planned_runs": needed * trials}
        for trials in (() if math.isnan(plan.variance_between) else PLANNED_TRIALS)
    )
    return Table.of(f"Plan for a standard error of {brief(wanted)}", rows, TERMS).about(agent.name)
