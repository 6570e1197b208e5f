"""Calibration: can the model's confidence be believed?"""

from collections.abc import Iterator

import numpy as np

from evaldial_app.core.blocks import Block, Changes, Control, Headline
from evaldial_app.core.change.runs import over_runs
from evaldial_app.core.input import Request
from evaldial_app.core.view import Dial, Export, Measuring, NotThere, View, Watcher
from evaldial_app.inputs.predictions import PREDICTIONS, Dataset
from evaldial_app.views._thresholds import recalibration, slicing
from evaldial_app.views._thresholds.change import for_baseline
from evaldial_app.views._thresholds.options import focus_control, model_to_save
from evaldial_app.views._thresholds.stops import certified_threshold, starting_threshold
from evaldial_app.views.calibration import diagrams
from evaldial_app.views.calibration.change import MeasuredCalibration
from evaldial_app.views.calibration.dial import board
from evaldial_app.views.calibration.options import CalibrationOptions
from evaldial_app.views.calibration.sections import SECTIONS


def _read(request: Request, options: CalibrationOptions) -> Dataset:
    return diagrams.calibratable(PREDICTIONS.read(request))


def _compute(whole: Dataset, options: CalibrationOptions, watch: Watcher) -> Dataset:
    dataset = diagrams.calibratable(slicing.filtered(whole, options))
    if dataset.is_empty:
        raise next(reversed(dataset.errors.values()))
    dataset.focus(options.focus)  # Raises if the focus model has no probabilities.
    if options.kind and not any(options.kind in diagrams.kinds(model) for model in dataset.models):
        reason = "Positive-class calibration needs a probability and an outcome."
        raise NotThere(reason, "kind", [], lapses=True)
    return dataset


def _headlines(dataset: Dataset, options: CalibrationOptions) -> Iterator[Headline]:
    for model in dataset.focus_first(options.focus):
        yield from diagrams.headlines(dataset, model, options, [starting_threshold(model, options.threshold)])


def _sidebar(whole: Dataset, dataset: Dataset | None, options: CalibrationOptions) -> Iterator[Block]:
    yield focus_control(whole)
    yield Control("bins")
    yield Control("binning", choices={"width": "Equal width", "mass": "Equal mass"}, as_buttons=True)
    kinds = diagrams.kinds(next((model for model in whole.models if model.name == options.focus), whole.models[0]))
    yield Control("kind", kinds[0], {kind: kind.capitalize() for kind in kinds}, as_buttons=True)


def _open_bin(dataset: Dataset, options: CalibrationOptions, stated: float) -> tuple[Changes, str]:
    edges = diagrams.diagram(dataset.focus(options.focus), options).reliability.edges
    return {"bin": int(np.searchsorted(edges[1:-1], stated, "right")) + 1}, "Rows"


def _recalibrated(dataset: Dataset, options: CalibrationOptions, results: object) -> bytes:
    model = model_to_save(dataset, options.focus)
    kind = diagrams.diagram(model, options).kind
    return recalibration.csv(model, kind, recalibration.chosen(model, kind, options.method))


_MEASURING = Measuring[Dataset, CalibrationOptions](
    lambda dataset, options: [MeasuredCalibration(model, options) for model in dataset.models], for_baseline
)

VIEW = View(
    name="calibration",
    title="Calibration",
    question="Can the model's confidence be believed? ECE beside its noise floor, the Brier score, and recalibration.",
    input=PREDICTIONS,
    options=CalibrationOptions,
    compute=_compute,
    focus="focus",
    headlines=_headlines,
    dial=Dial("threshold", board, _open_bin, start=certified_threshold),
    sections=[*SECTIONS, over_runs(_MEASURING)],
    measuring=_MEASURING,
    sidebar=_sidebar,
    banner=slicing.banner,
    exports=[Export("save_recalibrated", "CSV", _recalibrated)],
    reader=_read,
)
