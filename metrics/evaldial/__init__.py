"""Exact, fast metrics for deciding where to draw a line through a model's results.

The most used names are here, and these packages have the rest:
    evaldial.selective: when should a model abstain?
    evaldial.calibration: can its confidence be believed?
    evaldial.flagging: from which score should a case be flagged?
    evaldial.consistency: does an agent score the same when it is run again?
    evaldial.retrieval: how well do binary codes retrieve?
    evaldial.decisions: comparing models, slices and policies.
    evaldial.readers: files and frames, read into arrays.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from evaldial._core.data.probability import fold
from evaldial._core.limits import Limits, check_limit, limits, set_limits
from evaldial._core.statistics.inference import Interval
from evaldial._core.statistics.tally import Tally, tally
from evaldial._core.statistics.undefined import Undefined
from evaldial._show import show
from evaldial.calibration import (
    BrierScore,
    Recalibration,
    Reliability,
    brier_score,
    recalibrate,
    recalibrate_logits,
    reliability,
    smooth_ece,
)
from evaldial.consistency import Consistency, compare_agents, icc
from evaldial.decisions import FlaggingPolicy, Policy, compare_models, slices
from evaldial.errors import ChoiceError, EvaldialError, InputError, UnavailableError
from evaldial.flagging import FlaggingCertificate, FlaggingPoint, PrecisionRecall, certify_flagging, precision_recall
from evaldial.retrieval import HammingRetrieval, hamming_retrieval
from evaldial.selective import (
    Certificate,
    OperatingPoint,
    Probe,
    RiskCoverage,
    certify_threshold,
    fuzzy_matcher,
    probe,
    risk_coverage,
)

__all__ = [
    "BrierScore",
    "Certificate",
    "ChoiceError",
    "Consistency",
    "EvaldialError",
    "FlaggingCertificate",
    "FlaggingPoint",
    "FlaggingPolicy",
    "HammingRetrieval",
    "InputError",
    "Interval",
    "Limits",
    "OperatingPoint",
    "Policy",
    "PrecisionRecall",
    "Probe",
    "Recalibration",
    "Reliability",
    "RiskCoverage",
    "Tally",
    "UnavailableError",
    "Undefined",
    "brier_score",
    "certify_flagging",
    "certify_threshold",
    "check_limit",
    "compare_agents",
    "compare_models",
    "fold",
    "fuzzy_matcher",
    "hamming_retrieval",
    "icc",
    "limits",
    "precision_recall",
    "probe",
    "recalibrate",
    "recalibrate_logits",
    "reliability",
    "risk_coverage",
    "set_limits",
    "show",
    "slices",
    "smooth_ece",
    "tally",
]

if not TYPE_CHECKING:  # To a type checker, this would make any misspelt name an attribute.

    def __getattr__(name: str) -> ModuleType:
        """Import these packages at their first use, since the readers load pandas."""
        if name in ("hardware", "phrases", "readers"):
            return importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
