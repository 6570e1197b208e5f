"""Making a flagging policy from a view, and checking one on new rows."""

from collections.abc import Sequence

from evaldial import FlaggingPoint, FlaggingPolicy, InputError, Undefined
from evaldial.flagging import Target
from evaldial_app.core.formats import exact, whole_percent
from evaldial_app.core.input import Request
from evaldial_app.inputs.scores import SCORES, Scorer, Scorers
from evaldial_app.views._thresholds import drift, policies
from evaldial_app.views._thresholds.cases import cases_of
from evaldial_app.views._thresholds.options import model_to_save
from evaldial_app.views._thresholds.unlabelled import Unlabelled
from evaldial_app.views.flagging import goals
from evaldial_app.views.flagging.options import TARGET_FIELDS, FlaggingOptions
from evaldial_app.views.flagging.points import figures_at, named, rate_in_words
from evaldial_app.views.flagging.stops import thumbs
from evaldial_app.views.flagging.targets import aims, caveat
from evaldial_app.views.flagging.terms import FIGURES


def policy_of(dataset: Scorers, model: Scorer, options: FlaggingOptions, *, is_certified: bool) -> FlaggingPolicy:
    """The policy of the certified thresholds; or else one for the dial's, without a guarantee."""
    points: Sequence[FlaggingPoint] = model.curve.operating_points(thumbs(model, options))
    if is_certified and not (points := aims(model, options).certified):
        fault = f"{model.name} has no certified threshold for {' and '.join(map(named, options.targets))}."
        raise InputError(f"{fault} A threshold that you choose can be saved without a guarantee.")
    observed = {name: getattr(points[0], name) for name in ("n", "n_positive", "n_flagged", "true_positives")}
    observed |= drift.observed(cases_of(SCORES, dataset, model), points[0].threshold)
    warning = caveat(model, options).strip() * is_certified
    return FlaggingPolicy(
        points[0].threshold,
        points[1].threshold if options.band else None,
        model.curve.lower_is_riskier,
        options.targets if is_certified or options.has_target else (),
        options.level if is_certified else None,
        model.tally.digest,
        policies.about_rows(dataset, model)
        | {"observed": observed, "is_probability": model.is_probability}
        | ({"caveat": warning} if warning else {}),
    )


def saved(dataset: Scorers, options: FlaggingOptions, results: object) -> bytes:
    model, is_placed = (
        model_to_save(dataset, options.focus),
        (options.threshold, options.review_threshold) != (None, None),
    )
    is_placed |= goals.is_asked_for(options) and not options.has_target
    return policy_of(dataset, model, options, is_certified=not is_placed).to_json().encode()


def read(request: Request, options: FlaggingOptions) -> Scorers:
    policy = options.checked_policy
    return policies.read_as_before(SCORES, request, policy.about) if policy else SCORES.read(request)


def with_policy(options: FlaggingOptions) -> FlaggingOptions:
    """`options` with their policy's thresholds; and with its slice, targets and level, where the user has set none."""
    if (policy := options.checked_policy) is None:
        return options
    if options.policy and not (policy.targets or options.given_figures):
        raise InputError(f"{options.policy} has no target. Name one to check it against, as with --target-precision.")
    from_policy = policies.slice_options(policy.about, options) | {"level": policy.level}
    from_policy |= {TARGET_FIELDS[target.figure]: target.value for target in policy.targets}
    from_policy |= {"goal": next(iter(options.given_figures), None) if policy.review_threshold is None else None}
    always = {
        "threshold": policy.threshold,
        "review_threshold": policy.review_threshold,
        "policy_text": policies.compact(policy.to_json()),
    }
    given = options.model_dump(exclude_unset=True, exclude_none=True)
    return FlaggingOptions.of(**from_policy | given | always | {"band": policy.review_threshold is not None})


def checked(policy: FlaggingPolicy, dataset: Scorers, model: Scorer, options: FlaggingOptions) -> policies.Check:
    check = policy.check_curve(model.curve, targets=options.targets, level=options.level)
    reached = "; and ".join(_reached(model, target, point) for target, point in check.points.items())
    figures = figures_at(model.curve.at(policy.threshold), options)
    reason = f"{model.name} has {reached}."
    if policy.about.get("is_probability") is True and not model.is_probability:
        reason += " It was made for scores from 0 to 1, and these are on another scale."
    made = policies.Check(model, check.verdict, reason, check.is_same_data, figures)
    return made.beside(cases_of(SCORES, dataset, model), policy.threshold, policy.about, "flags")


def unlabelled(policy: FlaggingPolicy) -> Unlabelled:
    choices = {"riskier": "lower" if policy.lower_is_riskier else "higher", "label_role": "outcome"}
    return Unlabelled(policy.threshold, policy.about, "flags", "score", choices)


def _reached(model: Scorer, target: Target, point: FlaggingPoint) -> str:
    if isinstance(value := getattr(point, target.figure), Undefined):
        return f"no {FIGURES[target.figure]} at {exact(point.threshold)}, as {value.reason}"
    rate = rate_in_words(model, point, target.figure)
    return f"{rate} at {exact(point.threshold)}, for a target of {whole_percent(target.value)}"
