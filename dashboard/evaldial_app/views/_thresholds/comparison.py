"""Is one model better than another, on the rows that both have?"""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from evaldial import InputError
from evaldial.decisions import Difference
from evaldial.phrases import listed
from evaldial_app.core.blocks import Block, Control, Text, Values, titled
from evaldial_app.core.formats import decimal, percent, signed, signed_as
from evaldial_app.core.options import command_option, option
from evaldial_app.core.table import Table
from evaldial_app.core.term import Term, Written
from evaldial_app.core.view import NotThere
from evaldial_app.inputs.models.dataset import AnyData, AnyModel
from evaldial_app.views._thresholds.options import DECIDING, ModelOptions, facts_of
from evaldial_app.views._thresholds.terms import TERMS


class ComparingOptions(ModelOptions):
    compare: bool = command_option(False, "Compare the focus model with each other one.", panel=DECIDING)
    against: str | None = option(
        None, "Compare with", "The model that the focus model is compared with.", widget=False, panel=DECIDING
    )


class Compared(NamedTuple):
    """Two models' paired differences on the `n` rows that they share.

    Attributes:
        how: says how the rows were matched.
        figures: each difference by its key, with its label.
        overall: the keys of those that need no threshold.
        at_dial: the key of the one that tells the models apart where the dial is, unless it acts on nothing there.
        along: that same figure at places along the curves, by a phrase for each place.
    """

    first: AnyModel
    second: AnyModel
    n: int
    how: str
    figures: dict[str, tuple[str, Difference]]
    overall: Collection[str]
    at_dial: str
    along: Mapping[str, Difference]


def section(dataset: AnyData, options: ComparingOptions, compare: Callable[[Any, Any], Compared]) -> Iterator[Block]:
    """The section "Compare". `compare` is given the focus model and a rival."""
    focus = dataset.focus(options.focus)
    if len(dataset.models) == 1 and not options.compare:
        remedy = " ".join(dataset.left_out.values()) or "Open another file too."
        yield Text(f"A comparison needs two models. {remedy}", "hint")
        return
    others, rivals = (_rivals(dataset, focus, against) for against in (None, options.against))
    yield Control("against", others[0].name, titled(model.name for model in others), pins=True, width=400)
    results = []
    for rival in rivals if options.compare else rivals[:1]:
        paired = compare(focus, rival)
        if options.in_print:
            yield Text(f"{focus.name} against {rival.name}", "strong")
        yield Text(f"{_verdict(paired)} {paired.how}")
        yield _table(paired).given(first_model=focus.name, second_model=rival.name, **facts_of(options))
        results.append(_result(paired))
    yield Values({"name": focus.name}, {"comparisons": results})


def shared_sampling(first: AnyModel, second: AnyModel, places: tuple[Any, Any]) -> dict[str, Any]:
    """The weights and clusters of the rows that two models share, which are at `places` in each."""
    sides = list(zip((first.rows, second.rows), places, strict=True))
    weights = [np.ones(len(own)) if rows.weights is None else rows.weights[own] for rows, own in sides]
    if not np.allclose(weights[0] / weights[0].mean(), weights[1] / weights[1].mean(), rtol=1e-3, atol=0):
        raise InputError(
            f"{first.name} and {second.name} weight their shared rows differently, so they cannot be compared."
        )
    clusters = next((rows.clusters[own] for rows, own in sides if rows.clusters is not None), None)
    return {"weights": None if first.rows.weights is None else weights[0], "clusters": clusters}


def is_asked_for(options: ComparingOptions) -> bool:
    return options.compare or options.against is not None


def check_rival(dataset: AnyData, options: ComparingOptions) -> None:
    """Raise `NotThere` if the options name a rival that the data lacks."""
    if options.against is not None:
        _rivals(dataset, dataset.focus(options.focus), options.against)


def _rivals(dataset: AnyData, focus: AnyModel, against: str | None) -> list[Any]:
    """The models to compare `focus` with: the one that is named, or else all the others."""
    others = [model for model in dataset.models if model is not focus]
    if against == focus.name:
        question = f"{focus.name} is the focus model, and cannot be compared with itself."
        raise NotThere(question, "against", [model.name for model in others], lapses=True)
    if against is not None:
        return [replace(dataset, models=tuple(others)).named(against, option="against")]
    if not others:
        remedy = " ".join(dataset.left_out.values()) or "Open another model's file too."
        raise InputError(f"A comparison needs two models. {remedy}")
    return others


def _verdict(pair: Compared) -> str:
    overall = [pair.figures[key] for key in pair.overall]
    if all(math.isnan(difference.low) for _, difference in overall):
        return f"{pair.first.name} and {pair.second.name} share too few independent rows to tell them apart."
    names = {"first": pair.first.name, "second": pair.second.name}
    wholes = []
    for side, opening in (
        *((side, f"{name} is better on") for side, name in names.items()),
        (None, "these rows cannot tell them apart on"),
    ):
        if labels := [label for label, figure in overall if figure.better == side and not math.isnan(figure.low)]:
            wholes.append(f"{opening} {listed(labels, quote=False)}")
    return " ".join([*_at_dial(pair, names), *_crossing(pair, names), f"Over all thresholds, {'; '.join(wholes)}."])


def _at_dial(pair: Compared, names: Mapping[str, str]) -> Iterator[str]:
    if pair.at_dial in pair.figures and not math.isnan((figure := pair.figures[pair.at_dial][1]).difference):
        label, values = pair.figures[pair.at_dial][0], [percent(figure.first), percent(figure.second)]
        if figure.better:
            ahead, behind = values[:: 1 if figure.better == "first" else -1]
            yield f"Where the dial is, {names[figure.better]} has the better {label}: {ahead} against {behind}."
        else:
            yield f"Where the dial is, these rows cannot tell who has the better {label}: {' against '.join(values)}."


def _crossing(pair: Compared, names: Mapping[str, str]) -> Iterator[str]:
    """Say so if each model is significantly ahead somewhere, and name the place of its clearest lead."""
    leads = []
    for side, name in names.items():
        margins = {
            place: min(abs(figure.low), abs(figure.high))
            for place, figure in pair.along.items()
            if figure.better == side
        }
        leads += [f"{name} is ahead {max(margins, key=margins.__getitem__)}"] if margins else []
    if len(leads) == len(names):
        yield f"Their curves cross: {', and '.join(leads)}."


def _table(pair: Compared) -> Table:
    rows = []
    for key, (label, difference) in pair.figures.items():
        is_share = key == "accuracy" or key not in pair.overall
        figures, write = _figures(pair, difference), percent if is_share else decimal
        figures |= {side: Written.of(figures[side], write) for side in ("first", "second")}
        figures |= {end: Written.of(figures[end], signed_as(write)) for end in ("difference", "low", "high")}
        rows.append({"figure": label[0].upper() + label[1:], **figures, "better": figures["better"] or "cannot tell"})
    terms = {
        "figure": TERMS["figure"],
        "first": Term(pair.first.name, "The figure on the shared rows.", decimal),
        "second": Term(pair.second.name, "The figure on the shared rows.", decimal),
        "difference": Term("Difference", "The first less the second.", signed),
        "low": Term("Interval low", "The paired interval of the difference, for this figure alone.", signed),
        "high": Term("Interval high", "The paired interval of the difference, for this figure alone.", signed),
        "better": Term("Better", "The model that the interval favours, if it leaves out 0."),
    }
    return Table.of(f"Comparison with {pair.second.name}", rows, terms)


def _result(pair: Compared) -> dict[str, Any]:
    figures = {key: _figures(pair, difference) for key, (_, difference) in pair.figures.items()}
    return {"name": pair.second.name, "n_shared": pair.n, **figures}


def _figures(pair: Compared, difference: Difference) -> dict[str, Any]:
    numbers = {name: getattr(difference, name) for name in ("first", "second", "difference", "low", "high")}
    better = {"first": pair.first.name, "second": pair.second.name, None: None}[difference.better]
    return {**numbers, "better": better}
