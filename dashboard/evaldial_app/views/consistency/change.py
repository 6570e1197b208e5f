"""An agent against its baseline, and over runs."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self

import pandas as pd

from evaldial import Consistency, InputError, icc
from evaldial.consistency import moved_scenarios
from evaldial.decisions import paired_means
from evaldial.phrases import counted, listed, quoted
from evaldial_app.core.blocks import Block, Control, Text
from evaldial_app.core.cache import cached, digest_of
from evaldial_app.core.change import parts
from evaldial_app.core.change.runs import MOST_RUNS, names_a_run
from evaldial_app.core.formats import brief, figure
from evaldial_app.core.measured import Estimate, Measured, Moves, Pairing
from evaldial_app.core.options import EACH_FILE
from evaldial_app.core.term import Term
from evaldial_app.core.view import NotThere
from evaldial_app.views.consistency.options import ConsistencyOptions
from evaldial_app.views.consistency.scenarios import details
from evaldial_app.views.consistency.study import ScoredAgent, Study
from evaldial_app.views.consistency.terms import TERMS, terms_for

_FAR_OVER_ONE = 2
_KINDS = {"broke": "broke", "became flaky": "became flaky", "fell": "fell", "fixed": "got fixed", "rose": "rose"}
_TERMS = {
    "scenario": TERMS["scenario"],
    "kind": Term("What", "A loss broke it, made it flaky, or only moved it. A gain fixed it, or only moved it."),
    "before": Term("Before", "The mean of its trials in the baseline.", figure),
    "after": Term("After", "The mean of its trials now.", figure),
    "trials_before": Term("Trials before", TERMS["scores"].help),
    "trials": Term("Trials now", TERMS["scores"].help),
    "reason": Term("Reason", "What the file says of its worst trial: now for a loss, and before for a gain."),
}


def measured(study: Study, options: ConsistencyOptions) -> list["MeasuredAgent"]:
    return [MeasuredAgent(study, agent, agent.at(options.flaky_threshold), options.better) for agent in study.agents]


def for_baseline(study: Study, options: ConsistencyOptions) -> ConsistencyOptions:
    """The options with the candidates' metric, and without what names one of them."""
    metric, *others = {agent.metric for agent in study.agents}
    return options.but(metric=None if others else metric, agent=None, models=None)


class MeasuredAgent(Measured):
    """`result` is that of all the agent's trials, or of one run's."""

    units = "scenario", "scenarios"

    def __init__(
        self, study: Study, agent: ScoredAgent, result: Consistency, better: str | None, run: str = ""
    ) -> None:
        self.study, self.agent, self.result, self.size = study, agent, result, result.n_scenarios
        self.subject = {"name": agent.name, "metric": agent.metric}
        self.figures = {"mean": terms_for([agent])["mean"]._replace(label=f"mean {quoted(agent.metric)}")}
        self.better, self.lower_is_better = better, better == "lower"
        self.span = 1.0 if agent.scale == 1 else math.inf
        self.digest = digest_of(study, agent.place, agent.metric, run, result.flaky_threshold, better)

    def estimates(self, level: float) -> list[Estimate]:
        return [Estimate(self.result.mean, *self.result.mean_interval(level))]

    def paired(self, baseline: Self, level: float) -> Pairing | str:
        if self.agent.has_labels or baseline.agent.has_labels:
            raise InputError(f"{self.agent.metric} holds labels without an order, so no run is better than another.")
        metric, means = quoted(self.agent.metric), (self.result.mean, baseline.result.mean)
        if min(self.agent.scale, baseline.agent.scale) == 1 and max(means) > _FAR_OVER_ONE:
            scales = "The mean of {} is {:.3g}, and {:.3g} in the baseline".format(metric, *means)
            raise InputError(f"{scales}. Only one of them lies from 0 to 1, so put both on the same scale.")
        suggested = self.study.roster.agents[self.agent.place].better_end(self.agent.metric)
        if self.better is None and suggested == "lower":
            ways_on: Any = {f"{end.capitalize()} is better": {"better": end} for end in ("lower", "higher")}
            raise NotThere(f"Is a lower or a higher {metric} better?", "better", ["lower", "higher"], ways_on=ways_on)
        pairing = _pairing(self, baseline, level)
        if isinstance(pairing, Pairing) and (self.better or not suggested):
            return pairing._replace(how=f"{pairing.how} A {self.better or 'higher'} {metric} is taken as better.")
        return pairing

    def moves(self, baseline: Self, level: float) -> Moves:
        moves = _moves(self, baseline, level)
        return moves._replace(blocks=[*moves.blocks, Control("better", self.better or "higher", width=200)])

    def runs(self, column: str | None) -> Iterator[tuple[str, Measured]]:
        parting = {recipe.options.get("agent_column") for recipe in self.study.roster.plan.recipes}
        if column not in (None, EACH_FILE, *parting):
            raise InputError(
                f"The runs of an agent are its files. To part them by {column}, make that the agent column."
            )
        for name, result in () if self.agent.has_labels else _runs(self).items():
            yield name, MeasuredAgent(self.study, self.agent, result, self.better, name)

    @property
    def frame(self) -> pd.DataFrame:
        return self.study.roster.agents[self.agent.place].to_frame(self.agent.metric)


@cached
def _pairing(new: MeasuredAgent, old: MeasuredAgent, level: float) -> Pairing | str:
    means = [
        pd.Series(side.result.trials.means, pd.Index(list(side.result.trials.scenarios), dtype=object))
        for side in (new, old)
    ]
    if (shared := means[0].index.intersection(means[1].index)).empty:
        return "The candidate and the baseline have no scenario in common."
    only_new, only_old = (own.index.difference(shared) for own in means)
    sentences = [f"{counted(len(shared), 'scenario')} in common."] + [
        f"Only the {side} has {len(alone):,} more, left out: {listed(alone, 5)}."
        for side, alone in (("candidate", only_new), ("baseline", only_old))
        if len(alone)
    ]
    difference = paired_means(
        means[0][shared], means[1][shared], span=max(new.agent.scale, old.agent.scale), level=level
    )
    difference = replace(difference, lower_is_better=new.lower_is_better)
    return Pairing(difference, len(shared), " ".join(sentences), len(only_new), len(only_old))


@cached
def _moves(new: MeasuredAgent, old: MeasuredAgent, level: float) -> Moves:
    moved = moved_scenarios(new.result, old.result, level=level, lower_is_better=new.lower_is_better)
    names = {kind: moved["scenario"][moved["kind"] == kind].tolist() for kind in _KINDS}
    figures: dict[str, Any] = {kind.replace(" ", "_"): own for kind, own in names.items()}
    figures |= {f"n_{kind}": len(own) for kind, own in figures.items()}
    figures["significant"] = moved["scenario"][moved["is_significant"]].tolist()
    if moved.empty:
        is_pass_fail = new.result.trials.is_pass_fail and old.result.trials.is_pass_fail
        beyond = "" if is_pass_fail else f" by more than the tolerance of {brief(new.result.tolerance)}"
        return Moves([Text(f"No scenario moved{beyond}.")], figures)
    rows: list[dict[Any, Any]] = moved[["scenario", "kind", "before", "after", "is_significant"]].to_dict("records")
    shown = moved.groupby("is_significant").head(parts.MOST_LISTED)
    scenarios = shown["scenario"].tolist()
    now, before = (details(side.study, side.agent, scenarios) for side in (new, old))
    reasons = _reasons(new), _reasons(old)
    for place, own, earlier in zip(shown.index, now, before, strict=True):
        row = rows[place]
        row |= {"trials_before": earlier["scores"], "trials": own["scores"]}
        row |= (
            {"reason": reasons[(row["after"] > row["before"]) != new.lower_is_better].get(row["scenario"], "")}
            if any(reasons)
            else {}
        )
    figures["scenarios"] = [rows[place] for place in shown.index]
    counts = listed([f"{len(own):,} {_KINDS[kind]}" for kind, own in names.items() if own], quote=False)
    sure = len(figures["significant"])
    verdict = f"Allowing for their number, {sure:,} moved by more than chance." if sure else "Each alone may be noise."
    blocks: list[Block] = [Text(f"Of the scenarios, {counts}. {verdict}")]
    write = terms_for([new.agent, old.agent])["mean"].format
    terms = _TERMS | {side: _TERMS[side]._replace(format=write) for side in ("before", "after")}
    private = ["trials_before", "trials", *["reason"] * any(reasons)]
    return Moves([*blocks, *parts.kept_apart("Scenarios that moved", rows, terms, private=private)], figures)


def _reasons(side: MeasuredAgent) -> dict[str, str]:
    """By scenario, the reason of its worst trial that has one. A trial at the best end of the scale did not fail."""
    trials = side.frame.join(side.study.roster.agents[side.agent.place].reasons.rename("reason"), how="inner")
    is_best = trials["score"] <= 0 if side.lower_is_better else trials["score"] >= side.agent.scale
    failed = trials[~is_best].sort_values(
        "score", ascending=not side.lower_is_better, na_position="first", kind="stable"
    )
    first = failed.drop_duplicates("scenario")
    return dict(zip(first["scenario"], first["reason"], strict=True))


def _named_as_runs(trials: list[str]) -> bool:
    """Trials that were saved as 1.0, 2.0 and 3.0 are repeats, though each name alone could be a version."""
    return all(map(names_a_run, trials)) and not all(re.fullmatch(r"\d+\.0+", name) for name in trials)


@cached
def _runs(own: MeasuredAgent) -> dict[str, Consistency]:
    """The agent's files, where those run the same scenarios; or else its trials, where they are named as runs."""
    trials = own.frame
    for column in ("file", "trial"):
        names = trials[column].unique().tolist() if column in trials else []
        are_runs = column == "file" or _named_as_runs([str(name) for name in names[: MOST_RUNS + 1]])
        if are_runs and 1 < len(names) <= MOST_RUNS:
            groups = trials.groupby(column, observed=True)
            if groups["scenario"].nunique().median() > max(own.size / 2, 1):
                missing = own.study.scoring.missing
                results = {
                    str(name): icc(run["score"], scenarios=run["scenario"], missing=missing) for name, run in groups
                }
                return {name: replace(own.result, trials=result.trials) for name, result in results.items()}
    return {}
