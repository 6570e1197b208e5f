"""The threshold for a target precision: as read off these rows, and as certified for fresh ones."""

from typing import Any, NamedTuple

import numpy as np

from evaldial import Certificate, OperatingPoint, Undefined
from evaldial_app.core.blocks import Absent
from evaldial_app.core.cache import cached
from evaldial_app.core.formats import exact, percent, whole_percent
from evaldial_app.core.table import Table
from evaldial_app.inputs.predictions import Dataset, Model
from evaldial_app.views._thresholds import sampling
from evaldial_app.views._thresholds.options import ThresholdOptions, facts_of
from evaldial_app.views._thresholds.stops import certificate_of, printable
from evaldial_app.views._thresholds.terms import TERMS
from evaldial_app.views.selective import baseline


class Target(NamedTuple):
    """The operating points that reach a target precision: on these rows, and certified for fresh ones.

    The thresholds of both points are as printed. `sentence` is for the first screen.
    """

    empirical: OperatingPoint | None
    certified: OperatingPoint | None
    certificate: Certificate
    sentence: str


def target(model: Model, options: ThresholdOptions) -> Target:
    return _target(model, options.target_precision, options.level)


def advice(model: Model, model_target: Target) -> str:
    """What the certified threshold guarantees; or, where there is none, what can be done."""
    certificate, point = model_target.certificate, model_target.certified
    wanted, level = whole_percent(certificate.precision), whole_percent(certificate.level)
    if point:
        return (
            f"With {level} confidence, {model.name} is right on at least {wanted} of the fresh cases that it "
            f"answers from {exact(point.threshold)}. That is {percent(point.coverage)} of these rows"
            f"{sampling.by_weight(model)}. {baseline.caveat(model, certificate.precision)}"
        ).strip()
    sentences = [f"No threshold of {model.name} can be certified for {wanted} precision at {level} confidence."]
    sentences += filter(None, [sampling.cluster_remark(model)])
    if (best := certificate.best) and best.point:
        threshold = exact(printable(model.tally, best.point.threshold))
        sentences.append(
            f"The best target that can is {whole_percent(best.precision)}, from {threshold}, "
            f"at {percent(best.point.coverage)} coverage."
        )
        sentences += filter(None, [baseline.caveat(model, best.precision)])
    if certificate.rows_needed:
        sentences.append(f"{sampling.more_rows(model, certificate.rows_needed)} would certify {wanted}.")
    elif certificate.precision == 1:
        sentences.append("No number of rows can certify 100%.")
    elif model.tally.n_clusters < min(model.tally.n, 100):
        sentences.append("It is too early to say how many would.")
    elif model.tally.n_answered < 100:
        sentences.append(f"With {model.tally.n_answered:,} answered rows, it is too early to say how many would.")
    else:
        sentences.append(f"These rows do not suggest that more of them would certify {wanted}.")
    return " ".join(sentences)


def targets_table(dataset: Dataset, options: ThresholdOptions) -> Table:
    rows = []
    for model in dataset.focus_first(options.focus):
        model_target = target(model, options)
        empirical, certified = model_target.empirical, model_target.certified
        figures = {
            "target_threshold": empirical.threshold if empirical else Undefined("not reached"),
            "target_coverage": empirical.coverage if empirical else Undefined("not reached"),
            "certified_threshold": certified.threshold if certified else Undefined("none"),
            "certified_coverage": certified.coverage if certified else Undefined("none"),
        }
        rows.append({"model": model.name, **figures, **_limits(model_target)})
    table = Table.of("Thresholds for the target", rows, TERMS)
    return table.given(target_precision=options.target_precision, **facts_of(options))


def result(model: Model, options: ThresholdOptions) -> dict[str, Any]:
    """The target and the certified point for JSON, with their thresholds unrounded."""
    model_target = target(model, options)
    absent = Absent(tuple(figures_at(model.curve.at(0), options.level)))
    points = model.curve.for_precision(options.target_precision), model_target.certificate.point
    empirical, certified = (figures_at(point, options.level) if point else absent for point in points)
    trivial = {"larger_class_accuracy": baseline.larger_class(model)}
    return {"target": empirical, "certified": certified, **_limits(model_target), **trivial}


def _limits(model_target: Target) -> dict[str, Any]:
    best = None if model_target.certified else model_target.certificate.best
    return {"best_certifiable": best.precision if best else None, "rows_needed": model_target.certificate.rows_needed}


@cached
def _target(model: Model, precision: float, level: float) -> Target:
    certificate, wanted = certificate_of(model, precision, level), whole_percent(precision)
    empirical, certified = (
        model.curve.at(printable(model.tally, point.threshold)) if point else None
        for point in (model.curve.for_precision(precision), certificate.point)
    )
    if empirical is None:
        best = f"; the best is {percent(float(np.max(model.curve.precision)))}" if model.tally.n_answered else ""
        return Target(None, None, certificate, f"No threshold reaches {wanted} precision{best}.")
    reached = (
        f"{wanted} precision is reached from {exact(empirical.threshold)}, at {percent(empirical.coverage)} coverage"
    )
    if certified is None:
        return Target(empirical, None, certificate, f"{reached}, but {sampling.uncertified(model)}.")
    sure = "there" if certified == empirical else f"from {exact(certified.threshold)}, at {percent(certified.coverage)}"
    sentence = f"{reached}, and is certified for fresh data {sure}. {baseline.caveat(model, precision)}"
    return Target(empirical, certified, certificate, sentence.strip())


def figures_at(point: OperatingPoint, level: float) -> dict[str, Any]:
    low, high = point.interval(level)
    shares = {"coverage": point.coverage, "precision": point.precision, "precision_low": low, "precision_high": high}
    return {"threshold": point.threshold, **shares, "n_acted": point.n_acted, "n_errors": point.n_errors}
