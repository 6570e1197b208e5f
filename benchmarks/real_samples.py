"""How often each promise fails on clustered and weighted rows: `python -m benchmarks.real_samples [DRAWS]`.

A row has a confidence c and a luck u, both uniform, and is right if u < 1 - 0.6 (1 - c)^2. Each promise is made at a
level of 95%, and judged against a population of 200,000 clusters.
"""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import evaldial
from evaldial._core.data.arrays import Bools, Floats, Ints
from evaldial.decisions import compare_flagging

PRECISION, RECALL, THRESHOLD = 0.9, 0.8, 0.3


class World(NamedTuple):
    """How rows come about.

    Attributes:
        sizes: the number of rows of each cluster, given a uniform number and whether its first row is right.
        likeness: the chance that a row has its cluster's confidence, and independently its draw for being right.
        weights: each row's weight, given the same. A cluster is drawn with a chance of 1 / weight.
    """

    sizes: Callable[[Floats, Bools], Any] = lambda uniform, right: np.full(len(right), 10)
    likeness: float = 1
    weights: Callable[[Floats, Bools], Any] | None = None


def _unequal(uniform: Floats, right: Bools) -> Any:
    return 1 + 19 * uniform


def _single(uniform: Floats, right: Bools) -> Any:
    return np.ones(len(right))


WORLDS = {
    "10 exact copies": World(),
    "1 to 19 exact copies": World(_unequal),
    "10 partial copies": World(likeness=0.7),
    "1 to 19 partial copies": World(_unequal, 0.7),
    "errors in larger clusters": World(lambda uniform, right: 1 + np.where(right, 10, 20) * uniform, 0.9),
    "errors oversampled": World(_single, weights=lambda uniform, right: np.where(right, 5.0, 1)),
    "errors undersampled": World(_single, weights=lambda uniform, right: np.where(right, 1, 3.0)),
    "weights and partial copies": World(_unequal, 0.7, lambda uniform, right: 1 + 4 * uniform**2),
}


class Rows(NamedTuple):
    confidence: Floats
    correct: Bools
    clusters: Ints
    weights: Floats | None
    rival: Floats
    """A second score of the same rows. With the noise of `ranking`, it is exactly as good."""
    ranking: Floats


def chance(confidence: Floats) -> Floats:
    return 1 - 0.6 * (1 - confidence) ** 2


def draw(world: World, n_clusters: int, rng: np.random.Generator) -> Rows:
    shared = rng.random((6, 6 * n_clusters if world.weights else n_clusters))
    right = shared[1] < chance(shared[0])
    weights = world.weights(shared[4], right) if world.weights else np.ones(len(right))
    drawn = np.flatnonzero(rng.random(len(right)) < 1 / weights)[:n_clusters]
    clusters = np.repeat(drawn, world.sizes(shared[5], right)[drawn].astype(int))
    own = rng.random((4, len(clusters)))
    confidence, luck, *noises = np.where(rng.random(own.shape) < world.likeness, shared[:4, clusters], own)
    rival, ranking = (confidence + noise / 2 for noise in noises)
    return Rows(
        confidence, luck < chance(confidence), clusters, weights[clusters] if world.weights else None, rival, ranking
    )


class Truth(NamedTuple):
    curve: evaldial.RiskCoverage
    flagging: evaldial.PrecisionRecall
    ece: float
    is_calibrated: bool
    """Whether `chance` is. It is not where errors come in larger clusters."""

    @classmethod
    def of(cls, world: World) -> "Truth":
        rows = draw(world, 200_000, np.random.default_rng(0))
        counts = evaldial.tally(rows.confidence, rows.correct, weights=rows.weights)
        ece = evaldial.Reliability.from_tally(counts.weighted).ece
        is_calibrated = evaldial.reliability(chance(rows.confidence), rows.correct, weights=rows.weights).ece < 0.01
        return cls(
            evaldial.RiskCoverage.from_tally(counts), evaldial.PrecisionRecall.from_tally(counts), ece, is_calibrated
        )


def failures(rows: Rows, truth: Truth, *, is_aware: bool = True) -> dict[str, float]:
    """Whether each promise fails on this sample, and the true coverage of its certificate and of one row a cluster."""
    sampling: dict[str, Any] = {"weights": rows.weights, "clusters": rows.clusters} if is_aware else {}
    confidence, correct = rows.confidence, rows.correct
    counts = evaldial.tally(confidence, correct, **sampling)
    curve, true_precision = evaldial.RiskCoverage.from_tally(counts), truth.curve.at(THRESHOLD).precision
    firsts = np.unique(rows.clusters, return_index=True)[1]
    certified, of_firsts = (
        truth.curve.at(np.inf if certificate.threshold is None else certificate.threshold)
        for certificate in (
            evaldial.Certificate.from_tally(counts, PRECISION),
            evaldial.certify_threshold(confidence[firsts], correct[firsts], PRECISION),
        )
    )
    for_recall = evaldial.certify_flagging(confidence, correct, recall=RECALL, **sampling).threshold
    calibrated = evaldial.reliability(chance(confidence), correct, **sampling)
    split = evaldial.slices(confidence, correct, rows.clusters % 4, **sampling)
    paired = evaldial.compare_models((rows.ranking, correct), (rows.rival, correct), **sampling)

    def misses(interval: evaldial.Interval, true_value: float) -> bool:
        return interval.low > true_value or interval.high < true_value

    flagging = evaldial.PrecisionRecall.from_tally(counts)
    return {
        "certified precision": certified.precision < PRECISION,
        "certified recall": for_recall is not None and truth.flagging.at(for_recall).recall < RECALL,
        "precision's interval": misses(curve.at(THRESHOLD).interval(), true_precision),
        "AURC's interval": misses(curve.aurc_interval(), truth.curve.aurc),
        "ECE's interval": misses(evaldial.Reliability.from_tally(counts).ece_interval(), truth.ece),
        "average precision's interval": misses(flagging.average_precision_interval(), truth.flagging.average_precision),
        "better on AURC": paired.aurc.better is not None,
        "better on AUROC": compare_flagging(rows.ranking, rows.rival, correct, **sampling).auroc.better is not None,
        "slice under target": split.at(THRESHOLD, true_precision)[0].is_under,
        "miscalibrated": calibrated.ece > calibrated.noise_floor().upper if truth.is_calibrated else np.nan,
        "coverage": certified.coverage,
        "coverage of one row a cluster": of_firsts.coverage,
    }


def rates(world: World, n_clusters: int, draws: int, *, is_aware: bool = True) -> "pd.Series[float]":
    rng, truth = np.random.default_rng(n_clusters), Truth.of(world)
    return pd.DataFrame(failures(draw(world, n_clusters, rng), truth, is_aware=is_aware) for _ in range(draws)).mean()


def main(draws: str = "1000") -> None:
    for n_clusters in (100, 500):
        columns = {name: rates(world, n_clusters, int(draws)) for name, world in WORLDS.items()}
        columns["10 exact copies, as rows"] = rates(World(), n_clusters, int(draws), is_aware=False)
        print(
            f"\n{n_clusters} clusters, in percent\n{(100 * pd.DataFrame(columns).T).round(1).to_string()}", flush=True
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
