"""Risk-coverage, flagging and reliability at 10M rows, beside scikit-learn."""

import numpy as np
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_recall_curve

import evaldial
from benchmarks.timing import chosen_device, describe_machine, race
from evaldial._core.data.arrays import Bools, Floats

ROWS = 10_000_000
DEVICE = chosen_device()


def compare(kind: str, confidence: Floats, correct: Bools) -> None:
    race(
        f"Curve and AURC, {kind}",
        lambda: evaldial.risk_coverage(confidence, correct, device=DEVICE).aurc,
        lambda: precision_recall_curve(correct, confidence),
        target=15,
    )
    race(
        f"Precision-recall curve and both areas, {kind}",
        lambda: (
            (curve := evaldial.precision_recall(confidence, correct, device=DEVICE)).average_precision,
            curve.auroc,
        ),
        lambda: precision_recall_curve(correct, confidence),
        target=15,
    )
    race(
        f"Reliability table and ECE, {kind}",
        lambda: ((table := evaldial.reliability(confidence, correct, device=DEVICE)).to_frame(), table.ece),
        lambda: calibration_curve(correct, confidence, n_bins=10),
        target=10,
    )


def main() -> None:
    describe_machine()
    rng = np.random.default_rng(0)
    confidence = rng.beta(5, 2, ROWS)
    correct = rng.random(ROWS) < confidence
    keys = confidence.view(np.uint64) << 1 | correct
    race(
        "Curve and AURC, beside a bare sort of as many keys",
        lambda: evaldial.risk_coverage(confidence, correct, device=DEVICE).aurc,
        lambda: np.sort(keys),
        target=1 / 1.4,
        rounds=9,
    )
    compare("float64", confidence, correct)
    compare("float32", confidence.astype(np.float32), correct)


if __name__ == "__main__":
    main()
