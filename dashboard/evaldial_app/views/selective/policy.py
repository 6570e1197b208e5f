"""Making a policy from a view, and checking one on new rows."""

from dataclasses import replace

from evaldial import InputError, Policy
from evaldial.decisions import Guarantee
from evaldial_app.core.formats import exact, percent, whole_percent
from evaldial_app.core.input import Request
from evaldial_app.inputs.predictions import PREDICTIONS, Dataset, Model
from evaldial_app.views._thresholds import drift, policies
from evaldial_app.views._thresholds.cases import cases_of
from evaldial_app.views._thresholds.options import model_to_save
from evaldial_app.views._thresholds.recalibration import recalibrated
from evaldial_app.views._thresholds.sampling import by_weight
from evaldial_app.views._thresholds.unlabelled import Unlabelled
from evaldial_app.views.selective import baseline
from evaldial_app.views.selective.options import SelectiveOptions
from evaldial_app.views.selective.targets import figures_at, target


def policy_of(dataset: Dataset, model: Model, options: SelectiveOptions, threshold: float | None = None) -> Policy:
    """The policy of the certified threshold; or, given a `threshold`, a policy for that without a guarantee."""
    thresholds, guarantee = target(model, options), None
    if threshold is None:
        if thresholds.certified is None:
            fault = f"{model.name} has no certified threshold for {whole_percent(options.target_precision)}."
            best = thresholds.certificate.best
            lower = f" It has one for {whole_percent(best.precision)}." if best else ""
            raise InputError(f"{fault}{lower} A threshold that you choose can be saved without a guarantee.")
        threshold, guarantee = (
            thresholds.certified.threshold,
            Guarantee(options.target_precision, options.level, model.tally.assumption),
        )
    point = model.curve.at(threshold)
    about = {
        **policies.about_rows(dataset, model),
        "target_precision": options.target_precision,
        "observed": {"n": point.n, "n_acted": point.n_acted, "n_errors": point.n_errors}
        | drift.observed(cases_of(PREDICTIONS, dataset, model), threshold),
    }
    if guarantee and (caveat := baseline.caveat(model, guarantee.precision)):
        about["caveat"] = caveat
    fitted = recalibrated(model, "top-label", options.policy_map).map if options.policy_map else None
    return Policy(threshold, guarantee, fitted, model.tally.digest, about, model.scale, model.positive is not None)


def saved(dataset: Dataset, options: SelectiveOptions, results: object) -> bytes:
    return policy_of(dataset, model_to_save(dataset, options.focus), options, options.threshold).to_json().encode()


def read(request: Request, options: SelectiveOptions) -> Dataset:
    policy = options.checked_policy
    return policies.read_as_before(PREDICTIONS, request, policy.about) if policy else PREDICTIONS.read(request)


def with_policy(options: SelectiveOptions) -> SelectiveOptions:
    """`options` with their policy's threshold; and with its slice, target and level, where the user has set none."""
    if (policy := options.checked_policy) is None:
        return options
    guarantee = policy.guarantee
    from_policy = policies.slice_options(policy.about, options) | {
        "target_precision": guarantee.precision if guarantee else policy.about.get("target_precision"),
        "level": guarantee and guarantee.level,
    }
    always = {
        "threshold": policy.threshold,
        "policy_text": policies.compact(replace(policy, recalibration=None).to_json()),
    }
    return SelectiveOptions.of(**from_policy | options.model_dump(exclude_unset=True) | always)


def checked(policy: Policy, dataset: Dataset, model: Model, options: SelectiveOptions) -> policies.Check:
    is_reversed = (policy.scale == "uncertainty") != (model.scale == "uncertainty")
    lacks_scale = policy.scale not in ("score", "uncertainty") and not model.is_probability
    if (model.positive is not None) != policy.positive_class or is_reversed or lacks_scale:
        raise InputError(f"The confidences of {model.name} are not of the kind that the policy was made for.")
    check = policy.check_tally(model.tally, precision=options.target_precision, level=options.level)
    point, outcome = check.point, "answers no case."
    if point.n_acted:
        share = f"{percent(point.precision)} of {point.n_acted:,} answers{by_weight(model)}"
        outcome = f"is right on {share}, for a target of {whole_percent(check.precision)}."
    figures = figures_at(point, options.level) | {"target_precision": check.precision}
    reason = f"at {exact(point.threshold)} {model.name} {outcome}"
    return policies.Check(model, check.verdict, reason, check.is_same_data, figures).beside(
        cases_of(PREDICTIONS, dataset, model), policy.threshold, policy.about, "answers"
    )


def unlabelled(policy: Policy) -> Unlabelled:
    choices = {"scale": policy.scale, "label_role": "outcome" if policy.positive_class else "correct"}
    return Unlabelled(policy.threshold, policy.about, "answers", "confidence", choices)
