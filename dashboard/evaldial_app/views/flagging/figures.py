"""The charts of flagging: the precision-recall or ROC curve, and the two classes' scores."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from evaldial import FlaggingPoint
from evaldial_app.core import escape, style
from evaldial_app.core.cache import cached
from evaldial_app.core.formats import exact, percent
from evaldial_app.inputs.scores import Scorer
from evaldial_app.views._thresholds.histogram import Histogram, counted, even_edges
from evaldial_app.views._thresholds.stops import rounded
from evaldial_app.views.flagging.stops import risks_at
from evaldial_app.views.flagging.targets import Aim
from evaldial_app.views.flagging.terms import TERMS

AXES = {"pr": ("recall", "precision"), "roc": ("false_positive_rate", "recall")}

_TITLES = {
    "recall": "Recall: positives that are flagged",
    "precision": "Precision: flagged that are positive",
    "false_positive_rate": "False-positive rate: negatives that are flagged",
}


def coordinates(points: Sequence[FlaggingPoint], chart: str) -> tuple[list[float], list[float]]:
    x, y = ([getattr(point, figure) for point in points] for figure in AXES[chart])
    return x, y


def curves(by_model: Mapping[Scorer, Sequence[FlaggingPoint]], focus: Scorer, aim: Aim, chart: str) -> go.Figure:
    traces, (across, up) = [], AXES[chart]
    for model in sorted(by_model, key=lambda model: model is focus):
        points = sorted(by_model[model], key=lambda point: point.n_flagged)
        x, y = coordinates(points, chart)
        trace = go.Scatter(
            x=np.array(x),
            y=np.array(y),
            text=[exact(point.threshold) for point in points],
            name=escape.plotly(model.name),
            mode="lines+markers" if len({point.n_flagged for point in points}) <= 30 and model is focus else "lines",
            marker={"size": 5},
            line=style.line(model.place, focus=model is focus),
            cliponaxis=False,
            hovertemplate=f"Threshold %{{text}}<br>{TERMS[across].label} %{{x:.2%}}<br>{TERMS[up].label} %{{y:.1%}}",
            meta=style.data({"model": model.name}, threshold="text", **{across: "x", up: "y"}),
        )
        traces.append(trace)
    share = focus.curve.prevalence
    chance = ((share, share), f"Chance: {percent(share)}") if chart == "pr" else ((0, 1), "")
    return style.figure(
        traces,
        xaxis=style.axis(_TITLES[across], range=[0, 1], tickformat=".0%"),
        yaxis=style.axis(_TITLES[up], range=[-0.02, 1.03], tickformat=".0%"),
        shapes=[style.guide((0, 1), *chance)],
        pins=_pins(aim, chart) if 0 < share < 1 else [],
    )


def _pins(aim: Aim, chart: str) -> list[go.Scatter]:
    points = {style.ON_THESE_ROWS: aim.empirical, style.CERTIFIED: aim.certified}
    across, up = AXES[chart]
    return [style.pin(getattr(own, across), getattr(own, up), label) for label, own in points.items() if own]


def classes(bins: Histogram) -> go.Figure:
    """The positives above the axis and the negatives under it, each on a scale of its own, since one may be rare."""
    positives = bins.bars("Positive", bins.right, style.ALARM)
    negatives = bins.bars("Negative", bins.wrong, style.faint(style.NEUTRAL, 0.7), yaxis="y2")
    return style.figure(
        [positives, negatives],
        bargap=0.08,
        xaxis=bins.axis("Score") | {"anchor": "y2"},
        yaxis=style.rows_axis(bins.right, 3, domain=[0.52, 1]) | {"title": {"text": "Positive", "standoff": 4}},
        yaxis2=style.rows_axis(bins.wrong, 3, domain=[0, 0.48], autorange="reversed", labelalias={"0": " "})
        | {"title": {"text": "Negative", "standoff": 4}},
    )


@cached
def histogram(model: Scorer) -> Histogram:
    """Count each class in even bins of the score. If one bin would hide most positives, use their quantiles too."""
    tally = model.tally
    bins = counted(tally, even_edges(tally, is_probability=model.is_probability), even=True)
    if bins.right.max() > max(0.75 * model.curve.n_positive, 10) and len(tally.confidence) > len(bins.right):
        of_all = tally.order_statistics(np.linspace(0, tally.n - 1, 9).astype(np.int64))
        of_positives = risks_at(model, "recall", np.linspace(0, 1, 13)[1:])
        bins = counted(tally, np.array(sorted(rounded(tally, np.concatenate([of_all, of_positives])))))
    if model.curve.lower_is_riskier:
        return Histogram(0 - bins.edges[::-1], bins.right[::-1], bins.wrong[::-1], bins.even)
    return bins
