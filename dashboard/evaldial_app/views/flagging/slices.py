"""One threshold, slice by slice."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from evaldial.decisions import FlaggingSlice, FlaggingSlices, flagging_slices
from evaldial.flagging import Target
from evaldial_app.core.blocks import Block
from evaldial_app.core.cache import cached
from evaldial_app.core.table import Table
from evaldial_app.inputs.scores import Scorer, Scorers
from evaldial_app.views._thresholds import slicing
from evaldial_app.views.flagging.options import FlaggingOptions
from evaldial_app.views.flagging.points import named, rate_in_words, with_interval
from evaldial_app.views.flagging.stops import starting_threshold, thumbs
from evaldial_app.views.flagging.terms import FIGURES, TERMS


def section(dataset: Scorers, options: FlaggingOptions) -> Iterator[Block]:
    def figures_of(model: Scorer, by: str, threshold: float) -> list[dict[str, Any]]:
        split = _split(dataset.whole, model, by)
        if not options.band:
            return [_figures(split, own, options) for own in split.at(threshold, options.target, options.level)]
        level, rows = _level(options), []
        stopped = {own.name: own for own in split.at(thumbs(model, options)[1], options.targets[1], level)}
        for own in split.at(threshold, options.target, level):
            misses = own.misses_target or stopped[own.name].misses_target
            rows.append(
                _figures(split, own, options) | {"band_recall": stopped[own.name].point.recall, "misses_target": misses}
            )
        return sorted(rows, key=lambda row: not row["misses_target"])

    def table_of(rows: list[dict[str, Any]]) -> Table:
        table = Table.of("Slices", (row | {"misses_target": "yes" * row["misses_target"]} for row in rows), TERMS)
        return table.given(target=" and ".join(map(named, options.targets)))

    return slicing.section(dataset, options, partial(starting_threshold, options=options), figures_of, table_of)


def warnings(dataset: Scorers, model: Scorer, options: FlaggingOptions, thresholds: Sequence[float]) -> list[str]:
    """For each threshold, a sentence on the worst slice, if the rows are split."""

    def of_worst(by: str) -> list[str]:
        worst_slices = _split(dataset, model, by).worst(thresholds, options.target, _level(options))
        return [_warning(model, worst, options.target) for worst in worst_slices]

    return slicing.warnings(dataset, model, options, len(thresholds), of_worst)


def _level(options: FlaggingOptions) -> float:
    """The level of the slices' tests. Each side of a band has half of the error budget."""
    return (1 + options.level) / 2 if options.band else options.level


def _figures(split: FlaggingSlices, row_slice: FlaggingSlice, options: FlaggingOptions) -> dict[str, Any]:
    point, figures = row_slice.point, dict[str, float]()
    for figure in FIGURES:
        value, is_tested = getattr(point, figure), figure == options.target.figure
        figures |= with_interval(figure, value, point.interval(figure, options.level)) if is_tested else {figure: value}
    counts = {"n": point.n, "n_positive": point.n_positive, "n_flagged": point.n_flagged}
    overall = {"average_precision": split.curves[row_slice.name].average_precision}
    return {"slice": row_slice.name, **counts, **figures, **overall, "misses_target": row_slice.misses_target}


def _warning(model: Scorer, worst: FlaggingSlice, target: Target) -> str:
    figure = getattr(worst.point, target.figure)
    if math.isnan(figure):
        return f"No slice has a {FIGURES[target.figure]} at this threshold."
    standing = slicing.against_target(
        figure, target.value, is_significant=worst.misses_target, is_ceiling=target.is_ceiling
    )
    fact = f"The worst slice is {worst.name}, with {rate_in_words(model, worst.point, target.figure)}"
    return f"{fact}: {standing}."


@cached
def _split(dataset: Scorers, model: Scorer, by: str) -> FlaggingSlices:
    rows, groups = model.rows, slicing.groups(dataset, by)[model.name]
    return flagging_slices(
        rows.score,
        rows.outcome,
        groups,
        lower_is_riskier=rows.lower_is_riskier,
        device=model.tally.device,
        **rows.sampling,
    )
