"""Each model's reliability table, what it comes to in words, and its tables."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from evaldial import BrierScore, ChoiceError, InputError, Interval, OperatingPoint, Reliability, Undefined
from evaldial.calibration import NoiseFloor, smooth_ece_from_tally
from evaldial.phrases import listed
from evaldial.readers import Reading
from evaldial_app.core.blocks import Headline
from evaldial_app.core.cache import cached
from evaldial_app.core.formats import decimal, exact, percent, points, span
from evaldial_app.core.table import Table
from evaldial_app.inputs.predictions import Dataset, Model
from evaldial_app.views._thresholds import slices
from evaldial_app.views._thresholds.sampling import by_weight
from evaldial_app.views._thresholds.stops import printable
from evaldial_app.views._thresholds.terms import TERMS
from evaldial_app.views.calibration.options import Binned

_CHANCE_LEVEL = 0.95
_MOST_HIDDEN_ECE = 0.05
"""Where its interval reaches higher, an ECE within the noise is no sign of calibration."""


class Diagram(NamedTuple):
    """A model's reliability table of one `kind`, and what it comes to in words."""

    kind: str
    reliability: Reliability
    noise: NoiseFloor
    interval: Interval
    level: float
    finding: str


def calibratable(dataset: Dataset) -> Dataset:
    """The dataset with only the models whose confidences are probabilities. The others' files get an error."""
    errors = dict(dataset.errors)
    for model in dataset.models:
        if not model.is_probability:
            errors[model.file] = _which_scale(model)
        elif not model.tally.n_answered:
            errors[model.file] = InputError(f"{model.name} abstains on every row, so it has no calibration.")
    usable = tuple(model for model in dataset.models if model.is_probability and model.tally.n_answered)
    left_out = dataset.left_out | {
        model.name: f"{model.name} has no probabilities to calibrate."
        for model in dataset.models
        if model not in usable
    }
    return replace(dataset, models=usable, digest=f"{dataset.digest}, calibratable", left_out=left_out, errors=errors)


def _which_scale(model: Model) -> InputError:
    """The question for scores that only rank. Its readings are the scales that most of them lie on."""
    opening = f"Calibration needs probabilities, and the confidences of {model.name} are read as"
    if model.scale == "uncertainty":
        return InputError(f"{opening} uncertainties, where lower is surer. Choose a column of probabilities.")
    middle = np.median(model.tally.confidence) if len(model.tally.confidence) else 0
    scales = {
        "probability": ("the confidences as probabilities, leaving out what is not from 0 to 1", 0 <= middle <= 1),
        "percent": ("the confidences as percent", 1 < middle <= 100),
        "log": ("the confidences as log-probabilities", model.tally.confidence.max(initial=0) <= 1e-3),
        "logit": ("the confidences as logits", True),
    }
    return ChoiceError(
        f"{opening} scores that only rank. Say what their scale is.",
        {"scale": ["probability", "percent", "logit", "log"]},
        [Reading({"scale": scale}, text) for scale, (text, fits) in scales.items() if fits],
    )


def kinds(model: Model) -> list[str]:
    """The kinds of calibration that the model has, its default first."""
    return ["positive-class", "top-label"] if model.positive else ["top-label"]


def kind_of(model: Model, options: Binned) -> str:
    return options.kind if options.kind in kinds(model) else kinds(model)[0]


def diagram(model: Model, options: Binned) -> Diagram:
    kind = kind_of(model, options)
    return _diagram(model, Binned.of(bins=options.bins, binning=options.binning, kind=kind, level=options.level))


def alike(dataset: Dataset, options: Binned) -> list[Model]:
    """The models whose calibration is of the focus model's kind, and so can share its diagram."""
    kind = kind_of(dataset.focus(options.focus), options)
    return [model for model in dataset.models if kind_of(model, options) == kind]


def claimed(model: Model, thresholds: Sequence[float]) -> list[float]:
    """The mean confidence of the rows answered at each of the ascending `thresholds`."""
    cuts, tally = model.tally.cut(thresholds), model.tally.weighted
    totals = np.cumsum(tally.sums(cuts)[0][::-1])[::-1].tolist()
    rows = tally.rows_from[cuts].tolist()
    nothing = Undefined("no row reaches the threshold")
    return [total / count if count else nothing for total, count in zip(totals, rows, strict=True)]


def headlines(dataset: Dataset, model: Model, options: Binned, thresholds: Sequence[float]) -> list[Headline]:
    """The model's headline at each of the ascending `thresholds`."""
    model_diagram, warnings = diagram(model, options), slices.warnings(dataset, model, options, thresholds)
    stops = zip(model.curve.operating_points(thresholds), claimed(model, thresholds), warnings, strict=True)
    ranking = standings(dataset, options) if model is dataset.focus(options.focus) else ""
    made = (_headline(dataset, model, model_diagram, *stop) for stop in stops)
    return [headline._replace(detail=f"{headline.detail} {ranking}".strip()) for headline in made]


def standings(dataset: Dataset, options: Binned) -> str:
    """How the models compare. One is clearly ahead of another only where their intervals do not meet."""
    diagrams = {model.name: diagram(model, options) for model in alike(dataset, options)}
    if len(diagrams) < 2:
        return ""
    best, *others = sorted(diagrams, key=lambda name: diagrams[name].reliability.ece)
    close = [name for name in others if not diagrams[best].interval.high < diagrams[name].interval.low]

    def with_ece(names: Sequence[str]) -> str:
        return listed((f"{name} ({decimal(diagrams[name].reliability.ece)})" for name in names), 2, quote=False)

    lead = f"but is not clearly ahead of {with_ece(close)}" if close else f"clearly ahead of {with_ece(others)}"
    return f"Of the {len(diagrams):,} models, {with_ece([best])} has the lowest ECE, {lead}."


def _headline(
    dataset: Dataset, model: Model, diagram: Diagram, point: OperatingPoint, claim: float, warning: str
) -> Headline:
    subject = dataset.subject(model, "The model")
    opening = f"At {exact(point.threshold)}"
    if point.n_acted:
        right = f"{percent(point.precision)} are right{by_weight(model)}"
        detail = f"{opening} its answers claim {percent(claim)} on average, and {right}."
    else:
        detail = f"{opening} it answers no case."
    numbers = {
        "ece": diagram.reliability.ece,
        "noise_floor": diagram.noise.mean,
        "coverage": point.coverage,
        "answered_confidence": claim,
        "precision": point.precision,
    }
    notes = {"ece": span(*diagram.interval, decimal), "precision": span(*point.interval(diagram.level), percent)}
    notes["noise_floor"] = f"limit {decimal(diagram.noise.upper)}"
    return Headline(f"{subject} {diagram.finding}", detail, numbers, TERMS, notes, warning)


def summary_table(dataset: Dataset, options: Binned) -> Table:
    rows = (
        {"model": model.name, "kind": kind_of(model, options), **summary(model, diagram(model, options))}
        for model in dataset.models
    )
    return _with_one_kind_as_a_fact(Table.of("Summary", rows, TERMS))


def bins_table(dataset: Dataset, options: Binned) -> Table:
    renamed = {"accuracy": "observed", "accuracy_low": "observed_low", "accuracy_high": "observed_high"}
    rows = []
    for model in dataset.focus_first(options.focus):
        model_diagram = diagram(model, options)
        for row in bins(model_diagram):
            if options.binning == "mass":
                row |= {edge: printable(model.tally_of(model_diagram.kind), row[edge]) for edge in ("low", "high")}
            rows.append(
                {"model": model.name, "kind": model_diagram.kind}
                | {renamed.get(name, name): value for name, value in row.items()}
            )
    return _with_one_kind_as_a_fact(Table.of("Bins", rows, TERMS))


def _with_one_kind_as_a_fact(table: Table) -> Table:
    first, *others = set(table.frame["kind"])
    return table if others else table.without("kind").given(kind=first)


@cached
def _diagram(model: Model, options: Binned) -> Diagram:
    kind = str(options.kind)
    reliability = Reliability.from_tally(model.tally_of(kind), bins=options.bins, binning=options.binning)
    noise, interval = reliability.noise_floor(_CHANCE_LEVEL), reliability.ece_interval(options.level)
    ece, floor = f"its ECE of {decimal(reliability.ece)}", f"the noise floor of {decimal(noise.mean)}"
    lean = _lean(model, reliability, kind)
    within_noise = f"{ece} is within the chance limit of {decimal(noise.upper)}"
    if reliability.ece > noise.upper:
        finding = f"is {lean or 'over-confident in places and under-confident in others'}: {ece} is above {floor}."
    elif lean:
        finding = f"looks {lean}, but that may be chance: {within_noise}."
    elif interval.high <= _MOST_HIDDEN_ECE:
        finding = f"looks calibrated: {within_noise}."
    else:
        units = "rows" if model.tally.n_clusters == model.tally.n else "clusters"
        hidden = "" if np.isnan(interval.high) else f", but the true one may be up to {decimal(interval.high)}"
        finding = f"has too few {units} in its bins to judge: {within_noise}{hidden}."
    return Diagram(kind, reliability, noise, interval, options.level, finding)


def _lean(model: Model, reliability: Reliability, kind: str) -> str | None:
    """The direction that accounts for at least half of the ECE, if one does."""
    too_sure = Reliability.from_tally(model.tally.weighted, bins=1).bias
    leans = [(abs(too_sure), "over-confident" if too_sure > 0 else "under-confident")]
    if kind == "positive-class":
        leans.append((abs(reliability.bias), f"too {'high' if reliability.bias > 0 else 'low'} on the positive class"))
    size, direction = max(leans, key=lambda lean: round(lean[0], 12))
    return f"{direction} by {points(size)}" if size >= max(reliability.ece / 2, 1e-5) else None


def summary(model: Model, diagram: Diagram) -> dict[str, float]:
    reliability = diagram.reliability
    noise = {"noise_floor": diagram.noise.mean, "noise_ceiling": diagram.noise.upper}
    ece = {"ece": reliability.ece, "ece_low": diagram.interval.low, "ece_high": diagram.interval.high}
    return {"n": reliability.n, **ece, **noise, "mce": reliability.mce, **_unbinned(model, diagram.kind)}


@cached
def _unbinned(model: Model, kind: str) -> dict[str, float]:
    tally = model.tally_of(kind)
    brier = BrierScore.from_tally(tally)
    parts = {name: getattr(brier, name) for name in ("miscalibration", "discrimination", "uncertainty")}
    return {"smooth_ece": smooth_ece_from_tally(tally), "brier": brier.score, **parts}


def bins(diagram: Diagram) -> list[dict[Any, Any]]:
    return diagram.reliability.to_frame().to_dict("records")
