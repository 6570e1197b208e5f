"""The risk-coverage board."""

from evaldial_app.core import style
from evaldial_app.core.cache import cached
from evaldial_app.core.dial.board import Band, Board, Chart, Point, legend, off_the_stops
from evaldial_app.inputs.predictions import Dataset
from evaldial_app.views._thresholds.options import ThresholdOptions
from evaldial_app.views._thresholds.stops import detents, starting_threshold, stops
from evaldial_app.views._thresholds.terms import TERMS
from evaldial_app.views.selective import curve, figures, targets
from evaldial_app.views.selective.histogram import histogram


def board(dataset: Dataset, options: ThresholdOptions) -> tuple[Board, float]:
    """The board, and the threshold that its dial stands at."""
    focus = dataset.focus(options.focus)
    threshold = starting_threshold(focus, options.threshold)
    board_options = options.narrowed(ThresholdOptions).but(threshold=None, focus=focus.name)
    return _board(dataset, board_options, off_the_stops(threshold, stops(focus))), threshold


@cached
def _board(dataset: Dataset, options: ThresholdOptions, typed: tuple[float, ...]) -> Board:
    focus = dataset.focus(options.focus)
    target = targets.target(focus, options)
    reached = [point.threshold for point in (target.certified, target.empirical) if point]
    thresholds = sorted({*stops(focus), *reached, *typed})
    dots = []
    for model in dataset.models:
        points = model.curve.operating_points(thresholds)
        coverage, risk = [point.coverage for point in points], [point.risk for point in points]
        dots.append(Point(coverage, risk, style.colour(model.place), model is focus))
    curves, confidences = _charts(dataset, options)
    return Board.of(
        TERMS["threshold"],
        thresholds,
        [*(detents(thresholds) if focus.is_probability else []), *reached],
        curve.headlines(dataset, focus, options, thresholds),
        [(curves, dots), (confidences, [Band("x", None, histogram(focus).position(thresholds))])],
        legend(dataset.models, focus),
        are_shares=focus.is_probability,
    )


@cached
def _charts(dataset: Dataset, options: ThresholdOptions) -> tuple[Chart, Chart]:
    focus = dataset.focus(options.focus)
    curves = curve.at_stops(dataset)
    return (
        Chart.of("Risk against coverage", figures.risk_coverage(curves, focus, targets.target(focus, options))),
        Chart.of("Right and wrong rows by confidence", figures.confidences(histogram(focus))),
    )
