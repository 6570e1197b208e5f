"""The sections of risk-coverage."""

from collections.abc import Iterator
from functools import partial

from evaldial.readers import Notice
from evaldial_app.core.blocks import Block, Button, Control, Download, Figure, Row, Text, Values, titled
from evaldial_app.core.formats import exact
from evaldial_app.core.view import Section, on_request
from evaldial_app.inputs.predictions import Dataset
from evaldial_app.views._thresholds import recalibration, rows, slices, slicing
from evaldial_app.views._thresholds.comparison import is_asked_for
from evaldial_app.views._thresholds.options import facts_of, level_control, shown_models
from evaldial_app.views._thresholds.sampling import assumptions
from evaldial_app.views._thresholds.stops import starting_threshold
from evaldial_app.views.selective import comparison, costs, curve, figures, policy, targets
from evaldial_app.views.selective.options import SelectiveOptions
from evaldial_app.views.selective.targets import figures_at


def _operating_points(dataset: Dataset, options: SelectiveOptions) -> Iterator[Block]:
    yield curve.operating_table(dataset, options)
    for model in dataset.models:
        points = [figures_at(point, options.level) for point in model.curve.operating_points(options.thresholds)]
        yield Values({"name": model.name}, {"operating_points": points})
    if dataset.focus(options.focus).is_probability and (highest := max(options.thresholds)) > 1:
        meant = highest if highest <= 100 else 90
        yield Notice(f"The confidences run from 0 to 1, so {meant:g}% is the threshold {meant / 100:g}.", warning=True)


def _summary(dataset: Dataset, options: SelectiveOptions) -> Iterator[Block]:
    yield curve.summary_table(dataset, options)
    yield from (Values({"name": model.name}, curve.summary(model, options.level)) for model in dataset.models)


def _certify(dataset: Dataset, options: SelectiveOptions) -> Iterator[Block]:
    for model in shown_models(dataset, options):
        yield Text(targets.advice(model, targets.target(model, options)))
        yield Values({"name": model.name}, targets.result(model, options))
        if checked := options.checked_policy:
            yield from policy.checked(checked, dataset, model, options).blocks()
    yield from map(Notice, assumptions(dataset, options))
    yield Row(list(_policy_widgets(dataset, options)))
    yield targets.targets_table(dataset, options)


def _policy_widgets(dataset: Dataset, options: SelectiveOptions) -> Iterator[Control | Button | Download]:
    focus = dataset.focus(options.focus)
    threshold, certified = starting_threshold(focus, options.threshold), targets.target(focus, options).certified
    yield level_control(options)
    if focus.is_probability:
        yield Control("policy_map", choices=titled(recalibration.TITLES), placeholder="None", width=200)

    def as_json(policy_threshold: float | None) -> str:
        return policy.policy_of(dataset, focus, options, policy_threshold).to_json()

    if certified:
        yield Button("Move the dial there", lambda now: {"threshold": certified.threshold})
        label = "Download the certified policy"
        yield Download(label, "policy-certified.json", partial(as_json, None), is_primary=True)
    label = f"Policy at {exact(threshold)}, without a guarantee"
    yield Download(label, "policy-uncertified.json", partial(as_json, threshold))


def _rows(dataset: Dataset, options: SelectiveOptions) -> Iterator[Block]:
    around, errors = (options.around, options.errors) if options.around or options.errors else (5, rows.MOST_ROWS)
    for model in shown_models(dataset, options):
        threshold, n_wrong = starting_threshold(model, options.threshold), int(model.tally.errors_from[0])
        if around:
            yield Text(f"The dial is at {exact(threshold)}.", "hint")
            yield from rows.listing(model, "around", rows.around_table(model, threshold, around))
        if errors:
            if n_wrong > errors:
                yield Text(f"The {errors:,} most confident of {n_wrong:,} errors.", "hint")
            elif not n_wrong:
                yield Text("No answer is wrong.", "hint")
            yield from rows.listing(model, "errors", rows.errors_table(model, errors))


def _costs(dataset: Dataset, options: SelectiveOptions) -> Iterator[Block]:
    focus = dataset.focus(options.focus)
    cheapest = costs.cheapest(focus, options)
    prices = [Control("error_cost", width=200), Control("abstention_cost", width=200)]
    move = Button("Move the dial to the cheapest", lambda now: {"threshold": cheapest.threshold})
    yield Row([*prices, move] if cheapest.n_acted else prices)
    for model in shown_models(dataset, options):
        yield Text(costs.sentence(model, options))
        yield Values({"name": model.name}, {"cheapest": costs.result(model, options)})
    title = "Cost by coverage, at {:g} an error and {:g} an abstention".format(*options.costs)
    yield Figure(title, lambda: figures.costs(curve.at_stops(dataset), focus, cheapest, options.costs))
    yield costs.table(dataset, options, starting_threshold(focus, options.threshold))


def _curve(dataset: Dataset, options: SelectiveOptions) -> Iterator[Block]:
    for model in shown_models(dataset, options):
        yield curve.curve_table(model, options.level).given(**facts_of(options))


SECTIONS: list[Section[Dataset, SelectiveOptions]] = [
    Section("Operating points", _operating_points),
    Section("Summary", _summary),
    Section("Certify", _certify),
    Section("Compare", comparison.section, is_asked_for, flag="compare"),
    Section("Slices", slices.section, slicing.is_split),
    Section("Rows", _rows, lambda options: options.errors or options.around, in_report=False),
    Section("Costs", _costs, lambda options: options.model_fields_set & {"error_cost", "abstention_cost"}),
    Section("Curve", _curve, on_request, in_report=False),
]
