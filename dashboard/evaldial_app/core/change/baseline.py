"""A view against a baseline: the same view, with a verdict before its headlines and a section on the change."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from evaldial import InputError, Undefined
from evaldial.decisions import Change, unpaired
from evaldial.phrases import counted, listed
from evaldial.readers import Notice
from evaldial_app.core.blocks import Block, Control, Headline, Text, Values
from evaldial_app.core.formats import brief, percent, points, signed_as, whole_percent
from evaldial_app.core.input import Data
from evaldial_app.core.measured import Measured, Moves, Pairing
from evaldial_app.core.options import ViewOptions
from evaldial_app.core.table import Table
from evaldial_app.core.term import Term
from evaldial_app.core.view import AnyView, NotThere, Section, Watcher, unwatched

TITLE = "Change"
_FEW_SHARED = 0.1
"""Where less than this share of the smaller side is in both, the two are compared unpaired."""


class _Pair(NamedTuple):
    new: Measured
    old: Measured
    change: Change
    pairing: Pairing | str
    is_one_of_several: bool = False

    @property
    def term(self) -> Term:
        """That of the figure that the verdict is about."""
        return next(iter(self.new.figures.values()))

    def loss(self, size: float, write: Callable[[float], str]) -> str:
        """Write the size of a loss, which for a share is in points."""
        return points(size) if self.term.format is percent else write(size)

    @property
    def size(self) -> int:
        return self.pairing.size if isinstance(self.pairing, Pairing) else min(self.new.size, self.old.size)

    @property
    def more_needed(self) -> int | None:
        growth = self.change.growth_needed
        return None if growth is None else math.ceil(float(f"{(growth - 1) * self.size:.2g}"))


def against(view: AnyView, baseline: Data) -> AnyView:
    """`view`, with each of its models compared with the one in `baseline` that it is paired with."""
    assert view.measuring is not None
    measuring = view.measuring

    def sides(
        results: Any, options: ViewOptions, watch: Watcher = unwatched
    ) -> tuple[Sequence[Measured], Sequence[Measured], Sequence[Notice]]:
        own_options = measuring.for_baseline(results, options)
        try:
            before = view.compute(baseline, own_options, watch)
        except InputError as error:
            raise InputError(f"The baseline cannot be used. {error}") from error
        return measuring.measured(results, options), measuring.measured(before, own_options), before.notices

    def pairs(results: Any, options: ViewOptions, watch: Watcher = unwatched) -> list[_Pair]:
        return _pairs(*sides(results, options, watch)[:2], options)

    def compute(data: Data, options: ViewOptions, watch: Watcher) -> Any:
        pairs(results := view.compute(data, options, watch), options, watch)
        return results

    def headlines(results: Any, options: ViewOptions) -> Iterator[Headline]:
        every = pairs(results, options)
        yield from (Headline(_verdict(pair), _detail(pair), is_of_change=True) for pair in every)
        yield from view.headlines(results, options)

    def banner(results: Any, options: ViewOptions) -> Iterator[Block]:
        yield from view.banner(results, options)
        every = pairs(results, options)
        yield Text(_verdict(min(every, key=lambda pair: pair.change.verdict != "worse")), "strong")

    section = Section[Any, Any](TITLE, lambda results, options: _section(*sides(results, options), options))
    return replace(view, compute=compute, headlines=headlines, banner=banner, sections=[section, *view.sections])


def _pairs(candidates: Sequence[Measured], baselines: Sequence[Measured], options: ViewOptions) -> list[_Pair]:
    by_name = {old.name: old for old in baselines}
    matched = [(new, by_name[new.name]) for new in candidates if new.name in by_name]
    if not matched and len(by_inner := {_inside_folder(old.name): old for old in baselines}) == len(baselines):
        matched = [(new, by_inner[name]) for new in candidates if (name := _inside_folder(new.name)) in by_inner]
    if not matched and len(baselines) == 1:
        matched = [(new, baselines[0]) for new in candidates]
    if not matched:
        names = f"the candidate has {listed(new.name for new in candidates)}, and the baseline {listed(by_name)}"
        raise InputError(f"A baseline of several is paired by name, and no name is the same: {names}.")
    # A verdict of "worse" takes one tail of its interval, so two can share the error budget as they are.
    level = 1 - (1 - getattr(options, "level", 0.95)) / max(len(matched) / 2, 1)
    return [
        _pair(new, old, level, options.margin)._replace(is_one_of_several=len(candidates) > 1) for new, old in matched
    ]


def _inside_folder(name: str) -> str:
    """Two runs' folders name their models apart, as monday/bert and friday/bert."""
    return name.partition("/")[2] or name


def _pair(new: Measured, old: Measured, level: float, margin: float) -> _Pair:
    for key in (key for key in new.subject if key != "name" and new.subject[key] != old.subject[key]):
        raise InputError(f"The baseline of {new.name} has no {key} '{new.subject[key]}', but '{old.subject[key]}'.")
    if margin >= new.span:
        fault = f"A margin of {brief(margin)} allows any loss. It is in the figure's own unit, so 5 points are 0.05."
        raise NotThere(fault, "margin", [], ways_on={"Use no margin": {"margin": 0.0}})
    pairing = new.paired(old, level)
    if isinstance(pairing, Pairing) and pairing.size < _FEW_SHARED * min(new.size, old.size):
        pairing = f"The candidate and the baseline have only {_counted(pairing.size, new)} in common."
    if isinstance(pairing, Pairing):
        difference = pairing.difference
        if pairing.doubt and Change(difference, margin, level).verdict != "worse":
            difference = replace(difference, low=Undefined(pairing.doubt), high=Undefined(pairing.doubt))
    else:
        difference = unpaired(new.estimates(level)[0], old.estimates(level)[0], lower_is_better=new.lower_is_better)
    if not math.isnan(difference.low):  # From very few, it may reach further than the figure can move.
        difference = replace(difference, low=max(difference.low, -new.span), high=min(difference.high, new.span))
    return _Pair(new, old, Change(difference, margin, level), pairing)


def _counted(count: int, of: Measured, between: str = "") -> str:
    return f"{count:,} {between}{of.units[count != 1]}"


def _verdict(pair: _Pair) -> str:
    figures, term = pair.change.difference, pair.term
    opening = {
        "better": "Better than the baseline",
        "worse": "Worse than the baseline",
        "no worse": f"No worse than the baseline by more than {pair.loss(pair.change.margin, brief)}",
        "cannot tell": "Cannot tell it from the baseline",
    }[pair.change.verdict]
    low, high = map(signed_as(term.format), (figures.low, figures.high))
    interval = "" if math.isnan(figures.low) else f" (the change's interval is {low.removesuffix(' points')} to {high})"
    whose = f" of {pair.new.name}" * pair.is_one_of_several + ", unpaired," * isinstance(pair.pairing, str)
    if isinstance(pair.pairing, Pairing) and pair.size < pair.old.size / 2:
        whose += f", on only {pair.size:,} of the baseline's {_counted(pair.old.size, pair.old)},"
    before, after = (term.write(value) for value in (figures.second, figures.first))
    return f"{opening}: the {term.label}{whose} went from {before} to {after}{interval}."


def _detail(pair: _Pair) -> str:
    how = pair.pairing.how if isinstance(pair.pairing, Pairing) else f"{pair.pairing} So they are compared unpaired."
    change, units = pair.change, pair.new.units[1]
    if change.verdict != "cannot tell":
        return how
    if math.isnan(change.difference.low):
        return f"{how} There is no interval: {getattr(change.difference.low, 'reason', 'too few')}."
    if change.worst_loss >= pair.new.span:
        return f"{how} There are too few {units} to rule out any loss."
    ruled_out = f"A loss of over {pair.loss(change.worst_loss, pair.term.format)} is ruled out."
    if (more := pair.more_needed) is None:
        return f"{how} {ruled_out} No number of {units} can show that nothing changed, so set a margin."
    needed = _counted(more, pair.new, "more ")
    return f"{how} {ruled_out} If the change is as it looks, about {needed} would settle it."


def _section(
    candidates: Sequence[Measured], baselines: Sequence[Measured], notices: Sequence[Notice], options: ViewOptions
) -> Iterator[Block]:
    pairs = _pairs(candidates, baselines, options)
    yield from (Values(new.subject, {"change": None}) for new in candidates)  # Without a partner, no gate passes.
    (figure, term), level = next(iter(pairs[0].new.figures.items())), pairs[0].change.level
    note = f"The intervals are at {whole_percent(round(level, 4))}, to allow for {len(pairs)} verdicts." * (
        len(pairs) > 2
    )
    rows = [{"name": pair.new.name, **_figures(pair)} for pair in pairs]
    yield Control("margin", step=0.01, width=200)
    yield Table.of(f"Change in {term.label}", rows, _terms(term), note).given(
        figure=figure, level=level, margin=options.margin
    )
    for pair in pairs:
        moves = pair.new.moves(pair.old, level) if isinstance(pair.pairing, Pairing) else Moves((), {})
        if len(pairs) > 1:
            yield Text(pair.new.name, "strong")
        yield Text(_detail(pair), "hint")
        if math.isnan(pair.change.difference.low):
            yield Notice(f"The change of {pair.new.name} has no interval, so it cannot be called worse.", True)
        yield from moves.blocks
        yield Values(pair.new.subject, {"change": _result(pair, figure) | dict(moves.figures)})
    for side, every, paired in (
        ("candidate", candidates, [pair.new for pair in pairs]),
        ("baseline", baselines, [pair.old for pair in pairs]),
    ):
        if alone := [own.name for own in every if own not in paired]:
            yield Notice(f"Only the {side} has {listed(alone)}, so {counted(len(alone), 'name')} got no verdict.", True)
    yield from (replace(notice, text=f"In the baseline: {notice.text}") for notice in notices if notice.warning)


def _figures(pair: _Pair) -> dict[str, Any]:
    figures = pair.change.difference
    interval = {"difference": figures.difference, "low": figures.low, "high": figures.high}
    return {"before": figures.second, "after": figures.first, **interval, "verdict": pair.change.verdict}


def _result(pair: _Pair, figure: str) -> dict[str, Any]:
    pairing = pair.pairing if isinstance(pair.pairing, Pairing) else None
    return {
        "baseline": pair.old.name,
        "figure": figure,
        **_figures(pair),
        "worse": int(pair.change.verdict == "worse"),
        "worst_loss": pair.change.worst_loss,
        "is_paired": pairing is not None,
        "n_shared": pairing.size if pairing else 0,
        "n_only_candidate": pairing.only_new if pairing else None,
        "n_only_baseline": pairing.only_old if pairing else None,
        "more_needed": pair.more_needed,
    }


def _terms(figure: Term) -> dict[str, Term]:
    change = signed_as(figure.format)
    return {
        "name": Term("Candidate", "What is compared with its baseline."),
        "before": Term("Before", "The baseline's figure, on what both have.", figure.format),
        "after": Term("After", "The candidate's figure, on what both have.", figure.format),
        "difference": Term("Change", "After less before.", change),
        "low": Term("Interval low", "The lower end of the change's interval.", change),
        "high": Term("Interval high", "The upper end of the change's interval.", change),
        "verdict": Term("Verdict", "What the interval shows. 'No worse' is a loss under the margin."),
    }
