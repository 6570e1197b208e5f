"""The terms of flagging."""

from evaldial.flagging import Figure
from evaldial_app.core.formats import brief, count, decimal, exact, percent
from evaldial_app.core.term import Term
from evaldial_app.views._thresholds.terms import TERMS as _SHARED

FIGURES: dict[Figure, str] = {
    "precision": "precision",
    "recall": "recall",
    "false_positive_rate": "false-positive rate",
}
"""Each figure as a sentence names it."""

_OWN = {
    "n_positive": Term("Positives", "The rows whose outcome is the one to flag.", count),
    "prevalence": Term("Share positive", "The precision of flagging at random.", percent),
    "threshold": Term("Threshold", "Rows whose score is this risky, or more, are flagged.", exact),
    "review_threshold": Term("Review from", "Rows from here to the threshold go to review. The rest pass.", exact),
    "n_flagged": Term("Flagged", "The rows whose score reaches the threshold.", count),
    "precision": Term("Precision", "The share of the flagged rows that are positive.", percent),
    "recall": Term("Recall", "The share of the positive rows that are flagged.", percent),
    "false_positive_rate": Term("False-positive rate", "The share of the negative rows that are flagged.", percent),
    "band_recall": Term("Recall with review", "The share of the positive rows that are flagged or reviewed.", percent),
    "false_positives": Term("False alarms", "The negative rows that are flagged.", count),
    "false_negatives": Term("Misses", "The positive rows that are not flagged.", count),
    "precision_at_prevalence": Term(
        "Precision in production", "The precision at the share of positives that you gave.", percent
    ),
    "average_precision": Term(
        "Average precision", "The mean precision at the positives' scores. Chance gives the share positive.", decimal
    ),
    "auroc": Term("AUROC", "The chance that a positive row is riskier than a negative one.", decimal),
    "target": Term("Target", "What the threshold is to reach."),
    "basis": Term("Basis", "Read off these rows, or certified for fresh data."),
    "goal": Term("Goal", "What the threshold is chosen for, on these rows."),
    "f_score": Term("F-score", "The harmonic mean of precision and recall, weighted by beta.", decimal),
    "cost": Term("Cost", "The mean cost of a case.", brief),
    "misses_target": Term(
        "Misses target", "Whether it significantly misses the target, allowing for the number of slices."
    ),
    "is_positive": Term("Positive", "Whether the row's outcome is the one to flag."),
}

_INTERVALS = {
    f"{figure}_{end}": Term(label, f"The {word} end of the interval of the figure before.", _OWN[figure].format)
    for figure in (*FIGURES, "precision_at_prevalence", "average_precision", "auroc")
    for end, label, word in (("low", "Interval low", "lower"), ("high", "Interval high", "upper"))
}

TERMS = {name: _SHARED[name] for name in ("model", "n", "slice")} | _OWN | _INTERVALS
