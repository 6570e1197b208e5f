"""The terms of consistency."""

from collections.abc import Iterable

from evaldial_app.core.formats import brief, count, exact, figure, p_value, percent, ratio, signed_points
from evaldial_app.core.term import Term
from evaldial_app.views.consistency.options import ConsistencyOptions
from evaldial_app.views.consistency.study import ScoredAgent

_AGENTS = {
    "agent": Term("Agent", "Named inside its files, or else by their path.", is_subject=True),
    "metric": Term("Metric", "The score that the figures are computed on."),
    "icc": Term("ICC", "The share of the scores' variance that lies between scenarios. At 1, reruns agree.", ratio),
    "icc_unclipped": Term("Unclipped ICC", "The ICC before it is floored at 0.", ratio),
    "icc_low": Term("Interval low", "The lower end of the ICC's 95% interval, for scenarios like these.", ratio),
    "icc_high": Term("Interval high", "The upper end of the ICC's 95% interval, for scenarios like these.", ratio),
    "band": Term(
        "Band", "Above 0.9 excellent, from 0.75 good, from 0.5 moderate. These are those that its interval spans."
    ),
    "flakiness_ratio": Term("Flakiness", "1 - ICC: the share of the variance that is luck between trials.", ratio),
    "msb": Term("MSB", "The mean square between scenarios.", figure),
    "msw": Term("MSW", "The mean square within scenarios.", figure),
    "mean": Term("Mean", "The mean score, with each scenario weighing the same.", figure),
    "standard_error": Term("Standard error", "That of the mean, over scenarios.", figure),
    "mean_within_std": Term("Deviation", "The standard deviation of a scenario's trials, on average.", figure),
    "mean_agreement_rate": Term("Agreement", "The share of a scenario's trial pairs within the tolerance.", percent),
    "repeatability_coefficient": Term("Repeatability", "Two trials differ by less about 95% of the time.", figure),
    "n_scenarios": Term("Scenarios", "The scenarios with at least one trial.", count),
    "n_scores": Term("Trials", "The trials that the figures are computed on.", count),
    "n_trials": Term("Trials each", "The trials per scenario: their effective number, k0, if unequal.", brief),
    "n_flaky_scenarios": Term("Flaky", "Scenarios whose trials' standard deviation is above the threshold.", count),
    "n_missing": Term("Crashes", "Trials without a score.", count),
    "k": Term("k", "The number of trials drawn.", count),
    "pass_hat_k": Term("pass^k", "The chance that all of k trials of a scenario pass.", percent),
    "pass_hat_k_low": Term(
        "Interval low", "The lower end of the 95% interval of pass^k, for scenarios like these.", percent
    ),
    "pass_hat_k_high": Term(
        "Interval high", "The upper end of the 95% interval of pass^k, for scenarios like these.", percent
    ),
    "alpha": Term("Alpha", "Krippendorff's alpha: 1 where the labels always agree, and 0 at chance.", ratio),
    "alpha_low": Term("Interval low", "The lower end of alpha's 95% interval, for items like these.", ratio),
    "alpha_high": Term("Interval high", "The upper end of alpha's 95% interval, for items like these.", ratio),
    "kappa": Term("Kappa", "The agreement beyond chance, over the most that there could be.", ratio),
    "kappa_kind": Term("Kappa of", "Cohen's kappa is for two judges, and Fleiss' for any number."),
    "pass_at_k": Term("pass@k", "The chance that at least one of k trials of a scenario passes.", percent),
}

_SCENARIOS = {
    "scenario": Term("Scenario", "A task that was run several times."),
    "flaky_for": Term("Flaky for", "Flaky for everyone points at the scenario, and flaky for one at the agent."),
    "is_flaky": Term("Flaky", "Whether the deviation is above the flakiness threshold."),
    "scenario_mean": Term("Mean", "The mean of the scenario's trials.", figure),
    "majority": Term("Majority", "The share of the judgements that give the commonest label.", percent),
    "std": Term("Deviation", "The standard deviation of the scenario's trials.", figure),
    "agreement_rate": Term("Agreement", "The share of the scenario's trial pairs within the tolerance.", percent),
    "scores": Term("Trials", "The score of each trial. A dash is a crash."),
    "file": Term("File", "Where the trials were read from."),
}

_COMPARISONS = {
    "first": Term("Agent", "The one with the higher mean on the shared scenarios."),
    "second": Term("Against", "The agent that it is compared with."),
    "n_shared": Term("Shared", "The scenarios that both ran.", count),
    "difference": Term("Ahead by", "The mean, over the shared scenarios, of the difference in score.", figure),
    "difference_low": Term("Interval low", "The lower end of the paired t 95% interval, for this pair alone.", figure),
    "difference_high": Term(
        "Interval high", "The upper end of the paired t 95% interval, for this pair alone.", figure
    ),
    "p_adjusted": Term("Adjusted p", "The paired t test's p, with Holm's correction for the number of pairs.", p_value),
    "better": Term("Better", "Named only where the adjusted p is at most 0.05."),
}

_FORMS = {
    "form": Term("Form", "1: one-way. 2: two-way, absolute agreement. 3: two-way, consistency. k: of the mean of k."),
    "form_icc": Term("ICC", "Not floored at 0.", ratio),
    "form_low": Term(
        "Interval low", "The lower end of the F 95% interval. On pass/fail scores it is too narrow.", ratio
    ),
    "form_high": Term(
        "Interval high", "The upper end of the F 95% interval. On pass/fail scores it is too narrow.", ratio
    ),
    "f": Term("F", "The test of whether the scenarios differ at all.", figure),
    "df1": Term("df1", "Its degrees of freedom between scenarios.", count),
    "df2": Term("df2", "Its degrees of freedom of the error.", count),
    "p": Term("p", "The chance of so large an F if the scenarios did not differ.", p_value),
}

_PLAN = {
    "planned_trials": Term("Trials each", "The trials of each scenario.", count),
    "planned_scenarios": Term("Scenarios needed", "The fewest that reach the wanted standard error.", count),
    "planned_runs": Term("Runs to pay for", "Scenarios times trials.", count),
    "planned_error": Term("Error on today's scenarios", "The standard error if none are added.", figure),
}

_DIAL = {"flaky_threshold": ConsistencyOptions.term("flaky_threshold")._replace(format=exact)}

TERMS = _AGENTS | _SCENARIOS | _COMPARISONS | _FORMS | _PLAN | _DIAL


_OF_SHARES = {
    **{name: TERMS[name]._replace(format=percent) for name in ("mean", "scenario_mean")},
    **{
        name: TERMS[name]._replace(format=signed_points) for name in ("difference", "difference_low", "difference_high")
    },
}


def terms_for(agents: Iterable[ScoredAgent]) -> dict[str, Term]:
    """Where every score is a pass or a fail, a mean is a pass rate, and is written as one."""
    return TERMS | _OF_SHARES if all(agent.is_pass_fail for agent in agents) else TERMS
