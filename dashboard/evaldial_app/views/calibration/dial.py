"""The calibration board."""

from evaldial_app.core import style
from evaldial_app.core.cache import cached
from evaldial_app.core.dial.board import Band, Board, Chart, Point, legend, off_the_stops
from evaldial_app.inputs.predictions import Dataset
from evaldial_app.views._thresholds.stops import detents, starting_threshold, stops
from evaldial_app.views._thresholds.terms import TERMS
from evaldial_app.views.calibration import diagrams, figures
from evaldial_app.views.calibration.options import Binned


def board(dataset: Dataset, options: Binned) -> tuple[Board, float]:
    """The board, and the threshold that its dial stands at."""
    focus = dataset.focus(options.focus)
    threshold = starting_threshold(focus, options.threshold)
    board_options = options.narrowed(Binned).but(threshold=None, focus=focus.name)
    return _board(dataset, board_options, off_the_stops(threshold, stops(focus))), threshold


@cached
def _board(dataset: Dataset, options: Binned, typed: tuple[float, ...]) -> Board:
    focus = dataset.focus(options.focus)
    kind = diagrams.diagram(focus, options).kind
    thresholds = sorted({*stops(focus), *typed})
    points, claims = focus.curve.operating_points(thresholds), diagrams.claimed(focus, thresholds)
    coverage = [point.coverage for point in points]
    dots = [
        Point(coverage, claims, style.NEUTRAL),
        Point(coverage, [point.precision for point in points], style.colour(focus.place)),
    ]
    if kind == "positive-class":  # The model abstains where it is sure of neither class.
        ends = [max(threshold, 0.5) for threshold in thresholds]
        abstaining = Band("x", [1 - end for end in ends], ends)
    else:
        abstaining = Band("x", None, thresholds)
    reliability_chart, claims_chart = _charts(dataset, options)
    return Board.of(
        TERMS["threshold"],
        thresholds,
        detents(thresholds),
        diagrams.headlines(dataset, focus, options, thresholds),
        [(reliability_chart, [abstaining]), (claims_chart, dots)],
        legend(diagrams.alike(dataset, options), focus),
        are_shares=True,
    )


@cached
def _charts(dataset: Dataset, options: Binned) -> tuple[Chart, Chart]:
    focus = dataset.focus(options.focus)
    by_model = {model: diagrams.diagram(model, options) for model in diagrams.alike(dataset, options)}
    tables = {model: diagram.reliability for model, diagram in by_model.items()}
    points, claims = focus.curve.operating_points(stops(focus)), diagrams.claimed(focus, stops(focus))
    return (
        Chart.of("Reliability diagram", figures.reliability(tables, focus, by_model[focus].kind), clickable=True),
        Chart.of("Claimed and actual precision by coverage", figures.claimed_and_delivered(focus, points, claims)),
    )
