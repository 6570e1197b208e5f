"""Coverage, precision and ECE, slice by slice."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import evaldial
from evaldial.decisions import Slice, Slices
from evaldial.phrases import counted
from evaldial_app.core.blocks import Block
from evaldial_app.core.cache import cached
from evaldial_app.core.formats import percent
from evaldial_app.core.table import Table
from evaldial_app.inputs.predictions import Dataset, Model
from evaldial_app.views._thresholds import slicing
from evaldial_app.views._thresholds.options import ThresholdOptions
from evaldial_app.views._thresholds.sampling import by_weight
from evaldial_app.views._thresholds.stops import starting_threshold
from evaldial_app.views._thresholds.terms import TERMS


def section(
    dataset: Dataset,
    options: ThresholdOptions,
    kind_of: Callable[[Model], str] = lambda model: "top-label",
    **binning: Any,
) -> Iterator[Block]:
    """The section "Slices". `kind_of` gives a model's kind of ECE, and `binning` says how that is binned."""

    def figures_of(model: Model, by: str, threshold: float) -> list[dict[str, Any]]:
        worst_first = _split(dataset.whole, model, by).at(threshold, options.target_precision, options.level)
        return [
            _figures(
                row_slice, _ece(dataset.whole, model, by, row_slice.name, kind_of(model), **binning), options.level
            )
            for row_slice in worst_first
        ]

    def table_of(rows: list[dict[str, Any]]) -> Table:
        table = Table.of("Slices", (row | {"is_under": "yes" * row["is_under"]} for row in rows), TERMS)
        return table.given(target_precision=options.target_precision, **binning)

    return slicing.section(
        dataset, options, partial(starting_threshold, chosen=options.threshold), figures_of, table_of
    )


def warnings(dataset: Dataset, model: Model, options: ThresholdOptions, thresholds: Sequence[float]) -> list[str]:
    """For each threshold, a sentence on the worst slice, if the rows are split."""

    def of_worst(by: str) -> list[str]:
        worst_slices = _split(dataset, model, by).worst(thresholds, options.target_precision, options.level)
        return [_warning(model, worst, options.target_precision) for worst in worst_slices]

    return slicing.warnings(dataset, model, options, len(thresholds), of_worst)


def _figures(row_slice: Slice, ece: float, level: float) -> dict[str, Any]:
    point, (low, high) = row_slice.point, row_slice.point.interval(level)
    figures = {"n": point.n, "coverage": point.coverage, "n_acted": point.n_acted, "precision": point.precision}
    tested = {"precision_low": low, "precision_high": high, "ece": ece, "is_under": row_slice.is_under}
    return {"slice": row_slice.name, **figures, **tested}


def _warning(model: Model, worst: Slice, wanted: float) -> str:
    point = worst.point
    if math.isnan(point.precision):
        return "No slice has an answer at this threshold."
    answers = counted(point.n_acted, "answer") + by_weight(model)
    figures = f"The worst slice is {worst.name}, right on {percent(point.precision)} of {answers}"
    return f"{figures}: {slicing.against_target(point.precision, wanted, is_significant=worst.is_under)}."


@cached
def _split(dataset: Dataset, model: Model, by: str, kind: str = "top-label") -> Slices:
    rows, groups = model.rows, slicing.groups(dataset, by)[model.name]
    judged = (rows.probability, rows.outcome) if kind == "positive-class" else (rows.confidence, rows.correct)
    return evaldial.slices(*judged, groups, abstained=rows.abstained, device=model.tally.device, **rows.sampling)


@cached
def _ece(dataset: Dataset, model: Model, by: str, name: str, kind: str, **binning: Any) -> float:
    if not model.is_probability:
        return evaldial.Undefined("needs probabilities")
    return _split(dataset, model, by, kind).ece(name, **binning)
