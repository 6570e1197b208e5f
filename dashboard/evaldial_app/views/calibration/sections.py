"""The sections of calibration."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from evaldial import InputError
from evaldial.phrases import listed
from evaldial.readers import Notice
from evaldial_app.core.blocks import Block, Control, Download, Figure, Row, Text, Values
from evaldial_app.core.formats import exact
from evaldial_app.core.view import Section
from evaldial_app.inputs.predictions import Dataset
from evaldial_app.views._thresholds import recalibration, rows, slices, slicing
from evaldial_app.views._thresholds.options import facts_of, shown_models
from evaldial_app.views.calibration import diagrams, figures
from evaldial_app.views.calibration.options import CalibrationOptions

_KINDS = {"positive-class": "probability against the outcome", "top-label": "confidence against being right"}


def _summary(dataset: Dataset, options: CalibrationOptions) -> Iterator[Block]:
    yield diagrams.summary_table(dataset, options).given(**_facts(options))
    for model in dataset.models:
        diagram = diagrams.diagram(model, options)
        yield Values({"name": model.name}, {"kind": diagram.kind, **diagrams.summary(model, diagram)})
    for kind, against in _KINDS.items():
        if names := [model.name for model in dataset.models if diagrams.kind_of(model, options) == kind]:
            subject = "This is" if len(names) == len(dataset.models) else f"For {listed(names, quote=False)}, this is"
            yield Notice(f"{subject} {kind} calibration: {against}.")


def _bins(dataset: Dataset, options: CalibrationOptions) -> Iterator[Block]:
    yield diagrams.bins_table(dataset, options).given(**_facts(options))
    for model in dataset.models:
        yield Values({"name": model.name}, {"bins": diagrams.bins(diagrams.diagram(model, options))})


def _recalibrate(dataset: Dataset, options: CalibrationOptions) -> Iterator[Block]:
    focus = dataset.focus(options.focus)
    for model in shown_models(dataset, options) if options.asks_to_recalibrate else [focus]:
        diagram = diagrams.diagram(model, options)
        held_out = partial(recalibration.held_out, model, diagram.kind, bins=options.bins, binning=options.binning)
        scores = recalibration.scores_by_method(model, diagram.kind, diagram.reliability, held_out)
        method = recalibration.chosen(model, diagram.kind, options.method)
        maps = Control("method", method, recalibration.TITLES, as_buttons=True, width=340)
        make_csv = partial(recalibration.csv, model, diagram.kind, method)
        yield Row([maps, Download("Download the recalibrated predictions", "recalibrated.csv", make_csv)])
        if options.in_print:
            yield Text(f"Recalibrating {model.name}", "strong")
        yield Text(recalibration.sentence(scores, method))
        if model is focus:
            chart = partial(figures.before_and_after, diagram.reliability, held_out(method), model, diagram.kind)
            yield Figure(f"{model.name} before and after recalibration", chart)
        yield recalibration.table(model, scores).given(kind=diagram.kind, **_facts(options))
        yield Values({"name": model.name}, {"recalibration": scores})


def _slices(dataset: Dataset, options: CalibrationOptions) -> Iterator[Block]:
    return slices.section(
        dataset, options, partial(diagrams.kind_of, options=options), bins=options.bins, binning=options.binning
    )


def _rows(dataset: Dataset, options: CalibrationOptions) -> Iterator[Block]:
    for model in shown_models(dataset, options):
        diagram = diagrams.diagram(model, options)
        edges, counts = diagram.reliability.edges.round(9), diagram.reliability.count
        filled = {int(place) + 1: " to ".join(map(exact, edges[place : place + 2])) for place in np.flatnonzero(counts)}
        opened = options.bin if options.bin and (options.in_print or options.bin in filled) else max(filled)
        if opened > len(counts):
            raise InputError(f"{model.name} has {len(counts):,} bins, so there is no bin {opened}.")
        yield Control("bin", opened, filled, width=300)
        if counts[opened - 1] > rows.MOST_ROWS:
            yield Text(f"The {rows.MOST_ROWS:,} most confident of its {counts[opened - 1]:,} rows.")
        yield from rows.listing(model, "rows", rows.bin_table(model, diagram.kind, diagram.reliability, opened - 1))


def _facts(options: CalibrationOptions) -> dict[str, Any]:
    return {"bins": options.bins, "binning": options.binning, **facts_of(options)}


SECTIONS: list[Section[Dataset, CalibrationOptions]] = [
    Section("Summary", _summary),
    Section("Bins", _bins),
    Section("Recalibrate", _recalibrate, lambda options: options.asks_to_recalibrate, flag="recalibrate"),
    Section("Slices", _slices, slicing.is_split),
    Section("Rows", _rows, lambda options: options.bin, in_report=False),
]
