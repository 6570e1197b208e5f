"""Risk-coverage: when should the model abstain?"""

from collections.abc import Iterator
from pathlib import Path

from evaldial import InputError
from evaldial_app.core.blocks import Block, Button, Changes, Control, Headline, Row, Text
from evaldial_app.core.change.runs import over_runs
from evaldial_app.core.view import AnyView, Dial, Export, Measuring, View, Watcher
from evaldial_app.inputs.predictions import PREDICTIONS, Dataset
from evaldial_app.views._thresholds import slicing
from evaldial_app.views._thresholds.change import for_baseline
from evaldial_app.views._thresholds.comparison import check_rival
from evaldial_app.views._thresholds.options import focus_control
from evaldial_app.views._thresholds.stops import aimed_threshold, starting_threshold
from evaldial_app.views.selective import baseline, curve, policy
from evaldial_app.views.selective.change import MeasuredCurve
from evaldial_app.views.selective.dial import board
from evaldial_app.views.selective.options import SelectiveOptions
from evaldial_app.views.selective.sections import SECTIONS


def _compute(whole: Dataset, options: SelectiveOptions, watch: Watcher) -> Dataset:
    dataset = slicing.filtered(whole, options)
    check_rival(dataset, options)
    return dataset


def _headlines(dataset: Dataset, options: SelectiveOptions) -> Iterator[Headline]:
    for model in dataset.focus_first(options.focus):
        (headline,) = curve.headlines(dataset, model, options, [starting_threshold(model, options.threshold)])
        checked = options.checked_policy
        yield (
            headline._replace(detail=policy.checked(checked, dataset, model, options).sentence) if checked else headline
        )


def _sidebar(whole: Dataset, dataset: Dataset | None, options: SelectiveOptions) -> Iterator[Block]:
    def aim(precision: float | None, now: SelectiveOptions) -> Changes:
        """Set the target, and let go of the dial, which then stands where that puts it."""
        return {"target_precision": precision, "threshold": None}

    yield focus_control(whole)
    go = Button(
        "Go", lambda now: aim(now.target_precision, now), "Move the dial to the target's threshold, if there is one."
    )
    yield Row([Control("target_precision", as_percent=True, changes=aim), go])


def _banner(dataset: Dataset, options: SelectiveOptions) -> Iterator[Block]:
    yield from slicing.banner(dataset, options)
    yield from baseline.lead(dataset, dataset.focus(options.focus))
    if checked := options.checked_policy:
        yield Text(policy.checked(checked, dataset, dataset.focus(options.focus), options).sentence, "strong")


def _from_command(paths: list[Path], options: SelectiveOptions) -> tuple[list[Path], SelectiveOptions]:
    if "thresholds" in options.model_fields_set:
        if options.save_policy and len(options.thresholds) > 1:
            raise InputError("A policy has one threshold, but several are given.")
        options = options.but(threshold=options.thresholds[0])
    return paths, policy.with_policy(options.with_policy_read())


def _stand_in(options: SelectiveOptions) -> AnyView | None:
    return policy.unlabelled(checked).in_place_of(VIEW, PREDICTIONS) if (checked := options.checked_policy) else None


_MEASURING = Measuring[Dataset, SelectiveOptions](
    lambda dataset, options: [MeasuredCurve(model, options) for model in dataset.models], for_baseline
)

VIEW = View[Dataset, Dataset, SelectiveOptions](
    name="selective",
    title="Risk-coverage",
    question="When should the model abstain? Risk against coverage, and a certified threshold for a target precision.",
    input=PREDICTIONS,
    options=SelectiveOptions,
    compute=_compute,
    focus="focus",
    headlines=_headlines,
    dial=Dial("threshold", board, start=aimed_threshold),
    sections=[*SECTIONS, over_runs(_MEASURING)],
    measuring=_MEASURING,
    sidebar=_sidebar,
    banner=_banner,
    exports=[Export("save_policy", "JSON", policy.saved)],
    reader=policy.read,
    from_command=_from_command,
    with_policy=policy.with_policy,
    stand_in=_stand_in,
)
