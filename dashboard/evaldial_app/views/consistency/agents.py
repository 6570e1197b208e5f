"""The agents side by side: the tables of ICC, agreement, pass rates and paired comparisons."""

from collections.abc import Sequence
from typing import Any

from evaldial import Consistency, Undefined
from evaldial_app.core.formats import figure
from evaldial_app.core.table import Table
from evaldial_app.core.term import Term
from evaldial_app.inputs.trials import Roster
from evaldial_app.views.consistency.options import Scoring
from evaldial_app.views.consistency.standings import comparisons, scales_differ
from evaldial_app.views.consistency.study import ScoredAgent, Study, study_of
from evaldial_app.views.consistency.terms import TERMS, terms_for

MOST_K = 100
"""The largest k in the table and the chart of pass rates."""


def icc_table(study: Study, threshold: float | None) -> Table:
    """The table of the agents whose scores are amounts."""
    scored = [agent for agent in study.agents if not agent.has_labels]
    k, rows = common_k(scored), []
    for agent in scored:
        result, (low, high) = agent.result, study.interval(agent)
        spread = ("flakiness_ratio", "mean_within_std", "mean_agreement_rate")
        rows.append(
            {"agent": agent.name, "metric": agent.metric, **_counts(result)}
            | {"mean": result.mean, "pass_hat_k": result.passes.all_of(k)}
            | {"icc": result.icc, "icc_low": low, "icc_high": high, "band": _band(study, agent)}
            | {name: getattr(result, name) for name in spread}
            | {"n_flaky_scenarios": flaky_count(agent.at(threshold)), "n_missing": result.n_missing}
        )
    metrics = {agent.metric for agent in scored}
    if len(metrics) > 1:
        return Table.of("ICC", rows, terms_at(k, scored)).given(k=k)
    return Table.of(f"ICC of {metrics.pop()}", rows, terms_at(k, scored)).without("metric").given(k=k)


def metrics_table(roster: Roster, scoring: Scoring) -> Table:
    """Each agent's ICC on each metric."""
    terms = {f"icc {metric}": Term(metric, f"The ICC of {metric}.", figure) for metric in roster.metrics}
    absent, studies = (
        Undefined("no such metric"),
        (study_of(roster, scoring.but(metric=name)) for name in roster.metrics),
    )
    iccs = {(agent.name, agent.metric): agent.result.icc for study in studies for agent in study.agents}
    rows = (
        {"agent": agent.name} | {f"icc {metric}": iccs.get((agent.name, metric), absent) for metric in roster.metrics}
        for agent in roster.agents
    )
    return Table.of("ICC by metric", rows, TERMS | terms)


def agreement_table(study: Study, agents: Sequence[ScoredAgent]) -> Table:
    """The table of how far the trials or judges agree, with each distinct score taken for a label."""
    rows = (
        {"agent": agent.name, "metric": agent.metric, **_counts(agent.result), **agreement_figures(study, agent)}
        for agent in agents
    )
    return Table.of("Agreement on labels", rows, TERMS)


def agreement_figures(study: Study, agent: ScoredAgent) -> dict[str, Any]:
    agreement = study.agreement(agent)
    low, high = agreement.interval()
    alpha = {"alpha": agreement.alpha, "alpha_low": low, "alpha_high": high}
    return {**alpha, "kappa": agreement.kappa, "kappa_kind": agreement.kappa_kind}


def passes_table(study: Study) -> Table:
    rows = []
    for agent in study.agents:
        passes = agent.result.passes
        ends = list(zip(*passes.intervals(), strict=True))[:MOST_K] or [(passes.all_of(1), passes.all_of(1))]
        for k, (low, high) in enumerate(ends, 1):
            all_pass = {"pass_hat_k": passes.all_of(k), "pass_hat_k_low": low, "pass_hat_k_high": high}
            rows.append({"agent": agent.name, "k": k, **all_pass, "pass_at_k": passes.any_of(k)})
    return Table.of("Pass rates", rows, TERMS)


def comparison_table(study: Study) -> Table:
    rows, agents = [], {agent.name: agent for agent in study.agents}
    for metric in dict.fromkeys(agent.metric for agent in study.agents):
        for pair in comparisons(study, metric):
            names, ends = (pair.first, pair.second), (pair.difference, pair.low, pair.high)
            if pair.difference < 0:
                names, ends = names[::-1], (-pair.difference, _negated(pair.high), _negated(pair.low))
            is_unlike = pair.n_shared and scales_differ([agents[name] for name in names])
            why_none = "the scales seem to differ" if is_unlike else "cannot tell"
            rows.append(
                dict(zip(("first", "second"), names, strict=True))
                | {"n_shared": pair.n_shared}
                | dict(zip(("difference", "difference_low", "difference_high"), ends, strict=True))
                | {"p_adjusted": pair.p_adjusted, "better": pair.better or Undefined(why_none)}
            )
    return Table.of("Paired comparison", rows, terms_for(study.agents))


def forms_table(agents: Sequence[ScoredAgent]) -> Table:
    rows = (
        {"agent": agent.name, "form": form.name, "form_icc": form.icc, "form_low": form.low, "form_high": form.high}
        | {name: getattr(form, name) for name in ("f", "df1", "df2", "p")}
        for agent in agents
        for form in agent.result.forms().values()
    )
    note = (
        "These are F intervals, which are too narrow on pass/fail scores. "
        "The two-way forms, 2 and 3, mean something only where each trial label is one judge or one batch."
    )
    return Table.of("Six forms", rows, TERMS, note)


def common_k(agents: Sequence[ScoredAgent]) -> int:
    """The most trials that every agent has of every scenario, not counting agents that have no repeats."""
    fewest = [int(agent.result.trials.counts.min()) for agent in agents if agent.result.n_scenarios]
    return min((trials for trials in fewest if trials > 1), default=1)


def terms_at(k: int, agents: Sequence[ScoredAgent]) -> dict[str, Term]:
    text = f"The chance that all of {k:,} trials of a scenario pass." if k > 1 else "The chance that a trial passes."
    return terms_for(agents) | {"pass_hat_k": TERMS["pass_hat_k"]._replace(label=f"pass^{k}", help=text)}


def flaky_count(result: Consistency) -> float:
    """The number of flaky scenarios. It is undefined without a repeated trial, where 0 would suggest steadiness."""
    repeated = (result.trials.counts > 1).any()
    return result.n_flaky_scenarios if repeated else result.mean_within_std


def spanned(study: Study, agent: ScoredAgent) -> str:
    bands = study.interval(agent).bands or (str(agent.result.band),)
    return bands[0] if len(bands) == 1 else f"{bands[0]} to {bands[-1]}"


def _counts(result: Consistency) -> dict[str, int]:
    return {"n_scenarios": result.n_scenarios, "n_scores": len(result.trials.scores)}


def _band(study: Study, agent: ScoredAgent) -> Any:
    return agent.result.icc if agent.result.band is None else spanned(study, agent)


def _negated(value: float) -> float:
    return value if isinstance(value, Undefined) else -value
