"""The flagging board."""

from evaldial_app.core import style
from evaldial_app.core.cache import cached
from evaldial_app.core.dial.board import Band, Board, Chart, Point, SecondThumb, legend
from evaldial_app.inputs.scores import Scorers
from evaldial_app.views._thresholds.stops import detents
from evaldial_app.views.flagging import cells, figures, headline, targets
from evaldial_app.views.flagging.goals import GOALS
from evaldial_app.views.flagging.options import FlaggingOptions
from evaldial_app.views.flagging.stops import stops, thumbs
from evaldial_app.views.flagging.terms import TERMS

_OF_GOALS = [field for goal in GOALS for field in goal.fields]
_NOT_ON_THE_BOARD = dict.fromkeys(["threshold", "thresholds", "review_threshold", "against", "cell", *_OF_GOALS])


def board(dataset: Scorers, options: FlaggingOptions) -> tuple[Board, float | tuple[float, float]]:
    """The board, and where its thumb stands, or its two."""
    focus = dataset.focus(options.focus)
    values = thumbs(focus, options)
    if options.band and options.review_threshold is not None:  # It returns there when the first thumb lets it.
        values = values[0], options.review_threshold
    typed = tuple(value for value in values if value not in stops(focus))
    position = (values[0], values[1]) if options.band else values[0]
    return _board(dataset, options.but(**_NOT_ON_THE_BOARD, focus=focus.name), typed), position


@cached
def _board(dataset: Scorers, options: FlaggingOptions, typed: tuple[float, ...]) -> Board:
    focus = dataset.focus(options.focus)
    sides, is_lower = targets.aims(focus, options).sides, focus.curve.lower_is_riskier
    reached = [point.threshold for side in sides for point in (side.certified, side.empirical) if point]
    thresholds = sorted({*stops(focus), *reached, *typed})
    points, places = focus.curve.operating_points(thresholds), figures.histogram(focus).position(thresholds)
    x, y = figures.coordinates(points, options.chart)
    dots = [Point(x, y, style.colour(focus.place), not thumb, thumb) for thumb in range(len(sides))]
    shades = [
        Band("x", None, places, thumb) if is_lower else Band("x", places, None, thumb) for thumb in range(len(sides))
    ]
    second = None
    if options.band:
        term = TERMS["review_threshold"]._replace(label="Review up to") if is_lower else TERMS["review_threshold"]
        second = SecondThumb(
            term,
            is_lower,
            [headline.of_review(focus, point) for point in points],
            [point.flagged_share for point in points],
        )
    curves, classes = _charts(dataset, options)
    return Board.of(
        TERMS["threshold"],
        thresholds,
        [*detents(thresholds), *reached] if focus.is_probability and len(detents(thresholds)) > 5 else reached[:2],
        headline.headlines(dataset, focus, options, thresholds),
        [(curves, dots), (classes, shades)],
        legend(dataset.models, focus),
        are_shares=focus.is_probability,
        matrix=cells.matrix(points, options),
        second=second,
    )


@cached
def _charts(dataset: Scorers, options: FlaggingOptions) -> tuple[Chart, Chart]:
    focus = dataset.focus(options.focus)
    points = {model: model.curve.operating_points(stops(model)) for model in dataset.models}
    across, up = (TERMS[figure].label for figure in figures.AXES[options.chart])
    curves = figures.curves(points, focus, targets.aims(focus, options).sides[0], options.chart)
    return (
        Chart.of(f"{up} against {across.lower()}", curves),
        Chart.of("Positive and negative rows by score", figures.classes(figures.histogram(focus))),
    )
