"""The terms of risk-coverage and calibration."""

from evaldial_app.core.formats import brief, count, decimal, exact, percent, signed_points
from evaldial_app.core.term import Term

_PREDICTIONS = {
    "model": Term("Model", "Named by its file, its column or the file's model column.", is_subject=True),
    "n": Term("Rows", "The rows that the figures are computed on.", count),
    "n_abstained": Term("Abstentions", "Rows on which the model itself declined to answer.", count),
    "threshold": Term("Threshold", "Rows with at least this confidence are answered.", exact),
    "coverage": Term("Coverage", "The share of all rows that are answered at the threshold.", percent),
    "precision": Term("Precision", "The share of the answered rows that are right, with its interval.", percent),
    "n_acted": Term("Answered", "Rows whose confidence reaches the threshold.", count),
    "n_errors": Term("Wrong answers", "Rows that reach the threshold and are wrong.", count),
    "accuracy": Term("Accuracy", "The share of all rows that are right, with no threshold.", percent),
}

_SELECTIVE = {
    "aurc": Term(
        "AURC", "Area under the risk-coverage curve: the mean risk over all coverages. Lower is better.", decimal
    ),
    "excess_aurc": Term("Excess AURC", "AURC less that of a perfect ranking of the same answers.", decimal),
    "augrc": Term("AUGRC", "The mean, over all coverages, of the share of rows that are answered and wrong.", decimal),
    "auroc": Term("AUROC", "The chance that a right row is more confident than a wrong one.", decimal),
    "target_threshold": Term(
        "Target threshold", "The lowest threshold that reaches the target precision on these rows.", exact
    ),
    "target_coverage": Term("Target coverage", "The coverage at that threshold.", percent),
}

_CALIBRATION = {
    "ece": Term("ECE", "Expected calibration error: the mean gap between confidence and accuracy, over bins.", decimal),
    "kind": Term("Of", "Top-label: confidence against being right. Positive-class: probability against the outcome."),
    "mce": Term("MCE", "Maximum calibration error: the largest gap of any bin, however few rows it has.", decimal),
    "noise_floor": Term(
        "Noise floor", "The ECE that a perfectly calibrated model would show here, on average, by chance.", decimal
    ),
    "noise_ceiling": Term(
        "Chance limit", "A perfectly calibrated model stays under this ECE in 95% of samples.", decimal
    ),
    "smooth_ece": Term("Smooth ECE", "A calibration error that smooths with a kernel and needs no bins.", decimal),
    "brier": Term("Brier", "Mean squared error: miscalibration - discrimination + uncertainty.", decimal),
    "miscalibration": Term("Miscalibration", "How much of the Brier score recalibration could remove.", decimal),
    "discrimination": Term("Discrimination", "What the recalibrated model gains over stating the base rate.", decimal),
    "uncertainty": Term("Uncertainty", "The Brier score of always stating the base rate.", decimal),
    "answered_confidence": Term(
        "Claimed", "The mean confidence of the answered rows: the precision that the model promises.", percent
    ),
    "low": Term("Bin start", "The bin holds confidences from this one up.", exact),
    "high": Term("Bin end", "The bin ends just under this confidence. The last one includes 1.", exact),
    "count": Term("Rows", "The rows in the bin.", count),
    "mean_confidence": Term("Stated", "The mean confidence, or probability, of the bin's rows.", percent),
    "observed": Term("Observed", "The share of the bin's rows that were right, or came true.", percent),
    "observed_low": Term("Interval low", "The lower end of the 95% interval of the observed share.", percent),
    "observed_high": Term("Interval high", "The upper end of the 95% interval of the observed share.", percent),
    "gap": Term("Gap", "Stated less observed: above 0 where the model claims too much.", signed_points),
}

_INTERVALS = {
    f"{figure}_{end}": Term(
        label, f"The {word} end of the interval of the {name}: at 95%, unless another level is set.", write
    )
    for figure, name, write in (("precision", "precision", percent), ("aurc", "AURC", decimal), ("ece", "ECE", decimal))
    for end, label, word in (("low", "Interval low", "lower"), ("high", "Interval high", "upper"))
}

_DECISIONS = {
    "certified_threshold": Term(
        "Certified threshold", "The lowest that is guaranteed to reach the target on fresh data.", exact
    ),
    "certified_coverage": Term("Certified coverage", "The coverage at that threshold.", percent),
    "best_certifiable": Term(
        "Best certifiable", "Where the target cannot be certified, the highest that can.", percent
    ),
    "rows_needed": Term("Rows needed", "About how many labelled rows in all would certify the target.", count),
    "figure": Term("Figure", "What is compared, on the rows that both models have."),
    "slice": Term("Slice", "The rows that have one value, or one range, in the column."),
    "is_under": Term(
        "Under target", "Whether it is significantly under the target, allowing for the number of slices."
    ),
    "cost": Term("Least cost", "The mean cost of a case at the cheapest threshold.", brief),
    "dial_cost": Term("Cost at the dial", "The mean cost of a case at the dial's threshold.", brief),
    "method": Term("Map", "The recalibration map."),
    "fitted": Term(
        "Fitted on all rows", "The map that the download uses. The figures are from five-fold cross-validation."
    ),
}

TERMS = _PREDICTIONS | _SELECTIVE | _CALIBRATION | _INTERVALS | _DECISIONS
