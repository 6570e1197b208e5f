"""What the first screen says of an agent: how well it does, and only then how steadily."""

import math

from evaldial import Consistency, Undefined
from evaldial.phrases import counted, quoted
from evaldial_app.core.blocks import Headline
from evaldial_app.core.formats import count, exact, figure, p_value, percent, ratio, span
from evaldial_app.views.consistency.agents import common_k, flaky_count, spanned, terms_at
from evaldial_app.views.consistency.study import ScoredAgent, Study
from evaldial_app.views.consistency.terms import TERMS, terms_for


def headline(study: Study, agent: ScoredAgent, threshold: float | None, standings: str = "") -> Headline:
    result, subject = agent.at(threshold), agent.name if len(study.roster.agents) > 1 else "The agent"
    if agent.has_labels:
        return _of_labels(study, agent, result)
    k, passes, changed = common_k([agent]), agent.result.passes, study.runs_differ(agent)
    rate, all_pass = passes.all_of(1), passes.all_of(k)
    if not math.isnan(rate):
        opening = f"{subject} passes {percent(rate)} of trials" + f" (pass^{k}: {percent(all_pass)})" * (k > 1)
    elif result.n_scenarios:
        opening = f"{subject} averages {figure(result.mean)} on {quoted(agent.metric)}"
    else:
        opening = f"{subject} has no trial with a score"
    if isinstance(result.icc, Undefined):
        steadiness = f"It has no ICC: {result.icc.reason.replace('needs', 'that needs')}."
    else:
        steadiness = f"Its ICC is {ratio(result.icc)} ({spanned(study, agent)})."
    numbers = {"mean": result.mean, "pass_hat_k": all_pass, "icc": result.icc}
    numbers |= {"n_flaky_scenarios": flaky_count(result), "n_missing": result.n_missing}
    write = terms_for([agent])["mean"].format
    notes = {"mean": span(*study.mean_interval(agent), write), "icc": span(*study.interval(agent), figure)}
    if not math.isnan(all_pass):
        lows, highs = passes.intervals()
        notes["pass_hat_k"] = span(lows[k - 1], highs[k - 1], percent)
    terms = terms_at(k, [agent]) | (
        {"n_flaky_scenarios": TERMS["n_flaky_scenarios"]._replace(label="Varying")} if changed else {}
    )
    verdict = (
        f"{opening}{_over_the_dial(result, 'scenario', ('varies', 'vary') if changed else ('is flaky', 'are flaky'))}."
    )
    return Headline(verdict, f"{steadiness} {standings}".strip(), numbers, terms, notes, _change(study, agent))


def _over_the_dial(result: Consistency, noun: str, verbs: tuple[str, str]) -> str:
    if math.isnan(number := flaky_count(result)):
        return ""
    some = f"{count(number) if number else 'none'} of its {counted(result.n_scenarios, noun)}"
    return f", and {some} {verbs[number > 1]} above {exact(result.flaky_threshold)}"


def _change(study: Study, agent: ScoredAgent) -> str:
    if not study.runs_differ(agent):
        return ""
    runs = study.runs(agent)
    means = ""
    if runs.contrast:
        (lowest, least), (highest, most) = runs.contrast.items()
        write = terms_for([agent])["mean"].format
        means = f": {quoted(lowest)} has a mean of {write(least)}, and {quoted(highest)} of {write(most)}"
        if runs.n_shared < agent.result.n_scenarios:
            means += f", on the {counted(runs.n_shared, 'scenario')} that both ran"
    p = p_value(runs.p) if runs.p < 1e-4 else f"= {p_value(runs.p)}"
    return f"Its runs or judges differ by more than chance{means} (p {p}). The ICC and pass^k mix that with luck."


def _of_labels(study: Study, agent: ScoredAgent, result: Consistency) -> Headline:
    agreement, subject = (
        study.agreement(agent),
        f"The judges of {agent.name}" if len(study.roster.agents) > 1 else "The judges",
    )
    numbers = {"mean_agreement_rate": result.mean_agreement_rate, "alpha": agreement.alpha, "kappa": agreement.kappa}
    numbers |= {"n_flaky_scenarios": flaky_count(result), "n_missing": result.n_missing}
    terms = TERMS | {
        "kappa": TERMS["kappa"]._replace(label=f"{agreement.kappa_kind} kappa"),
        "n_flaky_scenarios": TERMS["n_flaky_scenarios"]._replace(label="Disputed"),
        "n_missing": TERMS["n_missing"]._replace(
            label="No label", help="Judgements without a label, which are left out."
        ),
    }
    if isinstance(result.mean_agreement_rate, Undefined):
        return Headline(f"{subject} cannot be compared: no item has two labels.", "", numbers, terms)
    disputed = _over_the_dial(result, "item", ("is disputed", "are disputed")).replace("of its", "of the")
    verdict = f"{subject} agree on {percent(result.mean_agreement_rate)} of their pairs of labels{disputed}."
    if isinstance(agreement.alpha, Undefined):
        detail = f"That cannot be set against chance, since {agreement.alpha.reason}."
    else:
        detail = (
            f"Beyond chance that is an alpha of {ratio(agreement.alpha)}, where 1 is full agreement and 0 is chance."
        )
    return Headline(
        verdict,
        f"{detail} Labels have no order, so there is no ICC.",
        numbers,
        terms,
        {"alpha": span(*agreement.interval(), figure)},
    )
