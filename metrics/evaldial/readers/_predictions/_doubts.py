"""Warnings about a model that was read as planned, and whose figures suggest that the plan is wrong."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from evaldial.phrases import quoted
from evaldial.readers import _cells as cells
from evaldial.readers._evidence import lean, sampled
from evaldial.readers._models._ledger import Ledger
from evaldial.readers._predictions._dataset import Predictions


def warn_of_doubts(model: Predictions, options: Mapping[str, Any], ledger: Ledger) -> None:
    """Warn if the model's scores look reversed, or if it is right far less often than chance."""
    rows = np.arange(len(model.correct))[:: max(len(model.correct) // 10**5, 1) | 1]
    rows = sampled(rows if model.abstained is None else rows[~model.abstained[rows]])
    if model.probability is not None and model.outcome is not None:
        ranking, option = lean(model.probability[rows], model.outcome[rows]), "positive"
        remedy = f"{quoted(options['probability'])} may be the probability of the other class"
    else:
        ranking, option = lean(model.confidence[rows], model.correct[rows]), "scale"
        remedy = "the score may run the other way, or the marks of right and wrong may be swapped"
    if ranking.is_reversed:
        text = f"this looks reversed, with an AUROC of about {ranking.auroc:.2f} where chance gives 0.5: {remedy}."
        ledger.say(text, warning=True, option=option, is_grave=True)
    elif "label" in options and len(rows):
        _warn_if_under_chance(
            model.correct[rows].mean(), cells.labels(model.origin.frame[options["label"]].iloc[rows]), ledger
        )


def _warn_if_under_chance(accuracy: float, truth: cells.Labels, ledger: Ledger) -> None:
    chance = 1 / max(len(truth.names), 2)
    if accuracy < chance / 2 and accuracy < chance - 3 * math.sqrt(chance * (1 - chance) / len(truth.codes)):
        ledger.say(
            f"this looks reversed or shifted: about {accuracy:.0%} of the predictions are right, where chance gives "
            f"{chance:.0%}. The labels may be numbered differently from the predictions.",
            warning=True,
            option="label",
            is_grave=True,
        )
