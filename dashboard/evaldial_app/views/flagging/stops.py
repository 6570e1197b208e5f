"""The thresholds that the dial stops at, and where its thumbs stand."""

import numpy as np
from numpy.typing import NDArray

from evaldial_app.core.cache import cached
from evaldial_app.inputs.scores import Scorer, Scorers
from evaldial_app.views._thresholds.stops import printable, round_probabilities, rounded
from evaldial_app.views.flagging.goals import GOALS
from evaldial_app.views.flagging.options import FlaggingOptions
from evaldial_app.views.flagging.targets import aims

_STEPS_OF_RECALL, _STEPS_OF_FALSE_ALARMS, _STEPS_OF_ROWS = 300, 100, 40


@cached
def stops(model: Scorer) -> tuple[float, ...]:
    """Even steps of recall, which lie where the positives are; widening steps of false alarms; and round values."""
    curve, tally = model.curve, model.tally
    risks = [tally.order_statistics(np.linspace(0, curve.n - 1, _STEPS_OF_ROWS + 1).astype(np.int64))]
    if curve.n_positive:
        risks.append(risks_at(model, "recall", np.linspace(0, 1, _STEPS_OF_RECALL + 1)[1:]))
    if negatives := curve.n - curve.n_positive:
        risks.append(risks_at(model, "false_positive_rate", np.geomspace(1 / negatives, 1, _STEPS_OF_FALSE_ALARMS)))
    values = rounded(tally, np.concatenate(risks))
    if model.is_probability:
        values |= {value for value in round_probabilities(tally) if value <= tally.confidence[-1]}
    return tuple(sorted(map(model.turned, values)))


def risks_at(model: Scorer, figure: str, shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """The highest risks at which the recall, or the false-positive rate, reaches each of the `shares`."""
    return np.asarray(model.tally.confidence[::-1][np.searchsorted(getattr(model.curve, figure), shares)])


def starting_threshold(model: Scorer, options: FlaggingOptions) -> float:
    """The user's threshold; else that of what they are after; else 0.5 for probabilities, or that of the best F1."""
    if options.threshold is not None:
        return options.threshold
    points = [goal.point(model, options) for goal in GOALS if goal.is_given(options)]
    if options.has_target:
        sides, certified = aims(model, options)
        points = [*(certified[:1] if options.band else ()), sides[0].empirical, *points]
    if point := next(filter(None, points), None):
        return point.threshold
    if model.is_probability and model.curve.at(0.5).n_flagged:
        return 0.5
    best = GOALS[-1].point(model, options)
    return best.threshold if best else float(model.turned(printable(model.tally, float(model.tally.confidence[-1]))))


def aimed_threshold(dataset: Scorers, options: FlaggingOptions) -> float | None:
    """The focus model's certified threshold, or else its target's. None where the user is after another goal."""
    if not options.has_target and any(goal.is_given(options) for goal in GOALS):
        return None
    sides, certified = aims(dataset.focus(options.focus), options)
    point = certified[0] if certified else sides[0].empirical
    return point.threshold if point and point.n_flagged and point.n_positive else None


def thumbs(model: Scorer, options: FlaggingOptions) -> tuple[float, ...]:
    """The threshold, and in a band the review threshold, which is never the riskier of the two."""
    threshold, review = starting_threshold(model, options), options.review_threshold
    if not options.band:
        return (threshold,)
    if review is None:
        passing = aims(model, options).sides[1]
        review = point.threshold if (point := passing.certified or passing.empirical) else threshold
    return threshold, min(threshold, review, key=model.turned)


@cached
def usual_thresholds(model: Scorer) -> list[float]:
    """The operating points to list where none is asked for."""
    if model.is_probability and model.curve.at(0.5).n_flagged:
        return [0.1, 0.3, 0.5, 0.7, 0.9]
    if not model.curve.n_positive:
        return []
    risks = risks_at(model, "recall", np.array([0.25, 0.5, 0.75, 0.9, 0.99]))
    return sorted({model.turned(printable(model.tally, float(risk))) for risk in risks})
