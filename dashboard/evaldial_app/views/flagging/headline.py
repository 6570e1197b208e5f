"""What the first screen says of a threshold, and the doubts that a whole curve raises."""

from collections.abc import Iterator, Sequence

from evaldial import FlaggingPoint
from evaldial.phrases import counted
from evaldial.readers import Notice
from evaldial_app.core.blocks import Headline
from evaldial_app.core.cache import cached
from evaldial_app.core.dial.board import BETWEEN
from evaldial_app.core.formats import decimal, exact, percent, span, whole_percent
from evaldial_app.inputs.scores import Scorer, Scorers
from evaldial_app.views.flagging import policy, slices, targets
from evaldial_app.views.flagging.options import FlaggingOptions
from evaldial_app.views.flagging.points import figures_at, from_score, with_interval
from evaldial_app.views.flagging.stops import thumbs
from evaldial_app.views.flagging.terms import FIGURES, TERMS


def headlines(dataset: Scorers, model: Scorer, options: FlaggingOptions, thresholds: Sequence[float]) -> list[Headline]:
    """The model's headline at each of the `thresholds`."""
    shown = [*FIGURES, "average_precision", "precision_at_prevalence" if options.prevalence else "auroc"]
    detail, made = targets.sentence(model, options), []
    if model.curve.n_positive in (0, model.curve.n):
        detail = "With one class only, these rows cannot show how well the score tells the two apart."
    warnings = slices.warnings(dataset, model, options, thresholds)
    for point, warning in zip(model.curve.operating_points(thresholds), warnings, strict=True):
        figures = figures_at(point, options) | summary(model, options.level)
        notes = {name: span(figures[f"{name}_low"], figures[f"{name}_high"], TERMS[name].format) for name in shown}
        warning = " ".join(filter(None, [_in_production(model, point, options), warning]))
        verdict = _verdict(model, dataset.subject(model, ""), point)
        made.append(Headline(verdict, detail, {name: figures[name] for name in shown}, TERMS, notes, warning))
    return made


def in_print(dataset: Scorers, options: FlaggingOptions) -> Iterator[Headline]:
    for model in dataset.focus_first(options.focus):
        flagged, *reviewed = model.curve.operating_points(thumbs(model, options))
        (headline,) = headlines(dataset, model, options, [flagged.threshold])
        if checked := options.checked_policy:
            headline = headline._replace(detail=policy.checked(checked, dataset, model, options).sentence)
        for stopped in reviewed:
            share = percent(stopped.flagged_share - flagged.flagged_share)
            headline = headline._replace(
                detail=f"{of_review(model, stopped).replace(BETWEEN, share)} {headline.detail}"
            )
        yield headline


def of_review(model: Scorer, stopped: FlaggingPoint) -> str:
    """The sentence of the second thumb, at which the rows of `stopped` are flagged or reviewed."""
    passed = f"{percent(1 - stopped.flagged_share)} pass"
    missed = f", with {percent(1 - stopped.recall)} of all positives" if stopped.n_positive else ""
    return f"Review {from_score(model, stopped.threshold)} takes {BETWEEN} of cases, and {passed}{missed}."


@cached
def summary(model: Scorer, level: float) -> dict[str, float]:
    curve = model.curve
    return {
        **{"n": curve.n, "n_positive": curve.n_positive, "prevalence": curve.prevalence},
        **with_interval("average_precision", curve.average_precision, curve.average_precision_interval(level)),
        **with_interval("auroc", curve.auroc, curve.auroc_interval(level)),
    }


def doubts(model: Scorer) -> Iterator[Notice]:
    """Warn where a model's figures suggest that its file is read the wrong way."""
    curve = model.curve
    if summary(model, 0.95)["auroc_high"] < 0.5:
        fact = f"{model.name} ranks negatives as the riskier, with an AUROC of {decimal(curve.auroc)}"
        yield Notice(
            f"{fact}. Its score may run the other way, or be of the other class.", True, "riskier", is_grave=True
        )
    if curve.auroc == 1 and min(curve.n_positive, curve.n - curve.n_positive) >= 20:
        fact = f"{model.name} tells the classes apart without a single error"
        yield Notice(
            f"{fact}. Check that the outcome is not a decision made from the score.", True, "outcome", is_grave=True
        )
    if 0.75 < curve.prevalence < 1 and curve.n >= 20:
        fact = f"{percent(curve.prevalence)} of the rows of {model.name} are positive"
        yield Notice(
            f"{fact}, so flagging at random has that precision. Is the other class the one to flag?", True, "positive"
        )


def _verdict(model: Scorer, subject: str, point: FlaggingPoint) -> str:
    opening = f"At {exact(point.threshold)}{' and below' * model.curve.lower_is_riskier},"
    noun, weighted = ("row", "by weight, ") if model.tally.is_weighted else ("case", "")
    cases = counted(point.n_flagged, noun) if point.n_flagged else f"no {noun}"
    flagged = f"{subject} flags {cases}" if subject else f"{cases} {'are' if point.n_flagged > 1 else 'is'} flagged"
    if point.n_positive in (0, point.n):
        return f"{'Every' if point.n_positive else 'No'} row is positive. {opening} {flagged} of {point.n:,}."
    if not point.n_flagged:
        return f"{opening} {flagged}, so every positive is missed."
    precision, recall = percent(point.precision), percent(point.recall)
    if point.n_flagged == 1:
        held = f"positive, and is {recall} of all positives" if point.true_positives else "negative"
        return f"{opening} {flagged}: it is {held}."
    return f"{opening} {flagged}: {weighted}{precision} of them are positive, and they hold {recall} of all positives."


def _in_production(model: Scorer, point: FlaggingPoint, options: FlaggingOptions) -> str:
    if not (options.prevalence and point.n_flagged and 0 < point.n_positive < point.n):
        return ""
    precision = span(*point.interval_at(options.prevalence, options.level), percent)
    there = f"Where {whole_percent(options.prevalence)} of cases are positive, precision at {exact(point.threshold)}"
    there += f" would be {precision}."
    return f"{there} The lines above are for these rows, of which {percent(model.curve.prevalence)} are."
