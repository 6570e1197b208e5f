"""How good the first k results are: nDCG, recall and reciprocal rank, in expectation over the orders of ties."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from evaldial._core.data.arrays import Floats, Ints, check_count
from evaldial._core.data.codes import Codes, distances, runs
from evaldial._core.data.relevance import Lists
from evaldial._core.display import Plotted
from evaldial._core.statistics.undefined import Undefined
from evaldial.retrieval._batches import Batches
from evaldial.retrieval._radius import NO_RELEVANT

_PAIRS_AT_ONCE = 2**16


@dataclass(frozen=True, eq=False, repr=False)
class TopK(Plotted):
    """The quality of each query's first k results, in expectation over the orders of tied documents.

    `HammingRetrieval.top` and an `EmbeddingSearch` make one. A query with no relevant document has NaN, and is left
    out of the means.

    Attributes:
        k: how many results count.
        ndcgs: each query's nDCG: grades as gains and a discount of log2(rank + 1), over that of the best order.
        recalls: the share of each query's relevant documents that are among the k.
        reciprocal_ranks: one over the rank of each query's first relevant document, or 0 if it is not among the k.

    Example:
        >>> from evaldial import hamming_retrieval
        >>> top = hamming_retrieval([[0, 0], [0, 1], [1, 1]], [[0, 0]], relevances=[{1: 2, 2: 1}]).top(2)
        >>> round(top.ndcg, 3), top.recall, top.mrr
        (0.48, 0.5, 0.5)
    """

    k: int
    ndcgs: Floats
    recalls: Floats
    reciprocal_ranks: Floats

    @property
    def ndcg(self) -> float:
        """The mean nDCG@k."""
        return judged_mean(self.ndcgs)

    @property
    def recall(self) -> float:
        """The mean recall@k."""
        return judged_mean(self.recalls)

    @property
    def mrr(self) -> float:
        """The mean reciprocal rank within the first k."""
        return judged_mean(self.reciprocal_ranks)

    def _summary(self) -> dict[str, Any]:
        return self._attributes("k", "ndcg", "recall", "mrr")


class Grades(NamedTuple):
    """Each relevant pair's query, distance and grade, by ascending query."""

    query: Ints
    distance: Ints
    grade: Floats

    @classmethod
    def of(cls, lists: Lists, documents: Codes, queries: Codes | None, excluded: Lists | None) -> Self | None:
        """Measure the listed pairs that were compared, or return None if all have one grade."""
        if lists.grades is None:
            return None
        query, document = lists.rows()
        kept = np.ones(len(query), bool) if queries is not None else query != document
        if excluded is not None:
            kept &= ~excluded.holds(query, document)
        query, document = query[kept], document[kept]
        distance = np.empty(len(query), np.int64)
        for part in runs(len(query), _PAIRS_AT_ONCE):
            distance[part] = distances((queries or documents).words(query[part]), documents.words(document[part]))
        return cls(query, distance, lists.grades[kept])

    def gains(self, batches: Batches) -> Floats:
        """The sum of the grades in each of the `batches`, which are those of a run of queries, by distance."""
        width, own = self.distance.max(initial=0) + 1, np.isin(self.query, batches.query)
        places = np.searchsorted(batches.query * width + batches.place, self.query[own] * width + self.distance[own])
        return np.asarray(np.bincount(places, self.grade[own], len(batches.query)), np.float64)


class Scorer:
    """Adds up a `TopK` from the batches of any ranking. `n_relevant` and `grades` say what there is to find."""

    def __init__(self, k: int, n_documents: int, n_relevant: Ints, grades: Grades | None) -> None:
        check_count(k, "k")
        self._k, self._depth = k, min(k, n_documents)
        self._n_relevant, self._grades = n_relevant, grades
        self._discounts = np.append(0, np.cumsum(1 / np.log2(np.arange(2, self._depth + 2))))
        self._sums = np.zeros((3, len(n_relevant)))

    def add(self, batches: Batches, gains: Floats | Ints) -> None:
        """Count `batches`, in each of which the relevant documents' grades add up to its `gains`."""
        terms = (
            gains * self._worth(batches.before, batches.size) / batches.size,
            batches.hits_within(self._depth, "expected"),
            batches.reciprocal_ranks(self._depth),
        )
        for sums, term in zip(self._sums, terms, strict=True):
            np.add.at(sums, batches.query, term)

    def result(self, most_to_find: float = math.inf) -> TopK:
        """The figures so far. Recall is of all relevant documents, or of `most_to_find` where there are more."""
        most = np.broadcast_arrays(self._best_dcgs(), np.minimum(self._n_relevant, most_to_find), 1)
        return TopK(self._k, *(self._sums / np.where(self._n_relevant > 0, most, np.nan)))

    def _worth(self, before: Ints | int, size: Ints | int) -> Floats:
        """The sum of the discounts of the `size` ranks after `before`."""
        start, end = np.minimum(before, self._depth), np.minimum(before + size, self._depth)
        return np.asarray(self._discounts[end] - self._discounts[start])

    def _best_dcgs(self) -> Floats:
        """Each query's DCG with its highest grades first."""
        if self._grades is None:
            return self._worth(0, self._n_relevant)
        query, _, grade = self._grades
        gains = grade[np.lexsort((-grade, query))] * self._worth(
            np.arange(len(query)) - np.searchsorted(query, query), 1
        )
        return np.asarray(np.bincount(query, gains, len(self._n_relevant)), np.float64)


def judged_mean(values: Floats) -> float:
    """The mean over the queries that have a relevant document. The others have NaN."""
    judged = values[~np.isnan(values)]
    return math.fsum(judged) / len(judged) if len(judged) else Undefined(NO_RELEVANT)
