"""Flagging: from which score should a case be flagged?"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from evaldial import InputError
from evaldial_app.core.blocks import Block, Text
from evaldial_app.core.change.runs import over_runs
from evaldial_app.core.view import AnyView, Dial, Export, Measuring, View, Watcher
from evaldial_app.inputs.scores import SCORES, Scorers
from evaldial_app.views._thresholds import slicing
from evaldial_app.views._thresholds.change import for_baseline
from evaldial_app.views._thresholds.comparison import check_rival
from evaldial_app.views.flagging import cells, headline, policy
from evaldial_app.views.flagging.change import MeasuredScorer
from evaldial_app.views.flagging.dial import board
from evaldial_app.views.flagging.options import FlaggingOptions
from evaldial_app.views.flagging.sections import SECTIONS
from evaldial_app.views.flagging.sidebar import sidebar
from evaldial_app.views.flagging.stops import aimed_threshold


def _compute(whole: Scorers, options: FlaggingOptions, watch: Watcher) -> Scorers:
    dataset = slicing.filtered(whole, options)
    check_rival(dataset, options)
    doubts = (doubt for model in whole.models for doubt in headline.doubts(model))
    return replace(dataset, notices=(*dataset.notices, *doubts))


def _banner(dataset: Scorers, options: FlaggingOptions) -> Iterator[Block]:
    yield from slicing.banner(dataset, options)
    if checked := options.checked_policy:
        yield Text(policy.checked(checked, dataset, dataset.focus(options.focus), options).sentence, "strong")


def _from_command(paths: list[Path], options: FlaggingOptions) -> tuple[list[Path], FlaggingOptions]:
    if options.thresholds:
        if options.save_policy and len(options.thresholds) > 1:
            raise InputError("A policy has one threshold, but several are given.")
        options = options.but(threshold=options.thresholds[0])
    figures = [] if options.goal else options.given_figures
    if {"precision", "false_positive_rate"} <= set(figures):
        raise InputError("A threshold has one target. Give --target-precision or --target-fpr, not both.")
    if len(figures) > 1 or options.review_threshold is not None:
        options = options.but(band=True)
    return paths, policy.with_policy(options.with_policy_read())


def _stand_in(options: FlaggingOptions) -> AnyView | None:
    return policy.unlabelled(checked).in_place_of(VIEW, SCORES) if (checked := options.checked_policy) else None


_MEASURING = Measuring[Scorers, FlaggingOptions](
    lambda dataset, options: [MeasuredScorer(model, options) for model in dataset.models], for_baseline
)

VIEW = View[Scorers, Scorers, FlaggingOptions](
    name="flagging",
    title="Flagging",
    question="From which score should a case be flagged? Precision, recall, and a certified threshold for a target.",
    input=SCORES,
    options=FlaggingOptions,
    compute=_compute,
    focus="focus",
    headlines=headline.in_print,
    dial=Dial("threshold", board, cells.open_clicked, "review_threshold", aimed_threshold),
    sections=[*SECTIONS, over_runs(_MEASURING)],
    measuring=_MEASURING,
    sidebar=sidebar,
    banner=_banner,
    exports=[Export("save_policy", "JSON", policy.saved)],
    reader=policy.read,
    from_command=_from_command,
    with_policy=policy.with_policy,
    stand_in=_stand_in,
)
