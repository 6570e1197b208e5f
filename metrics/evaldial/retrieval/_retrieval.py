"""Everything that can be said of a Hamming ranking, from its histograms."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from evaldial._core.data.arrays import ArrayLike, Floats, Ints, as_vector, check_count, refuse
from evaldial._core.data.codes import row_blocks
from evaldial._core.display import Plotted
from evaldial._core.statistics.undefined import Undefined
from evaldial.errors import InputError
from evaldial.retrieval._batches import Batches, Ties
from evaldial.retrieval._histograms import Histograms
from evaldial.retrieval._radius import NO_RELEVANT, RadiusCurve
from evaldial.retrieval._top import Grades, Scorer, TopK, judged_mean

if TYPE_CHECKING:
    import pandas as pd

Divisor: TypeAlias = Literal["hits", "min", "all"]
"""What a query's sum of precisions is divided by. See `HammingRetrieval.average_precisions`."""

Engine: TypeAlias = Literal["free", "scan", "table"]
"""How a search engine's work is paid for. See `HammingRetrieval.total_cost_ratios`."""


class RankCurve(NamedTuple):
    """Precision and recall of the first results, in expectation over the orders of ties.

    `HammingRetrieval.by_rank` makes one. Its means leave out queries with no relevant document.

    Attributes:
        rank: how many results are read.
        precision: the mean precision of that many.
        recall: their mean recall.

    Example:
        >>> from evaldial import hamming_retrieval
        >>> curve = hamming_retrieval([[0, 0], [0, 1], [1, 1]], [[0, 0]], relevances=[[0, 2]]).by_rank([1, 2])
        >>> curve.precision.tolist(), curve.recall.tolist()
        ([1.0, 0.5], [0.5, 0.5])
    """

    rank: Ints
    precision: Floats
    recall: Floats


class UserCosts(NamedTuple):
    """How many results a user reads to find the k-th relevant document. `HammingRetrieval.user_costs` makes one.

    Attributes:
        k: the numbers that were asked for.
        cost: the mean expected rank of the k-th relevant document, over the queries that have so many. NaN if none has.
        n_queries: how many queries have so many.

    Example:
        >>> from evaldial import hamming_retrieval
        >>> costs = hamming_retrieval([[0, 0], [0, 1], [1, 1]], [[0, 0]], relevances=[[0, 2]]).user_costs([1, 2, 3])
        >>> costs.cost.tolist(), costs.n_queries.tolist()
        ([1.0, 3.0, nan], [1, 1, 0])
    """

    k: Ints
    cost: Floats
    n_queries: Ints


@dataclass(frozen=True, eq=False, repr=False)
class HammingRetrieval(Plotted, RadiusCurve):
    """The metrics of a search by Hamming distance, by rank and by radius. `hamming_retrieval` makes one.

    Means leave out queries with no relevant document, and are undefined if no query has one.

    Attributes:
        histograms: each query's documents by distance, from which every figure follows but nDCG with grades.
        device: where they were counted, or "cluster".

    Example:
        >>> from evaldial import hamming_retrieval
        >>> search = hamming_retrieval([[0, 1], [1, 0], [1, 1]], [[0, 0]], relevances=[[0]])
        >>> [round(value, 2) for value in (search.map_worst, search.map, search.map_best)]
        [0.5, 0.75, 1.0]
        >>> search.for_recall(1.0).radius
        1
    """

    device: str = "cpu"
    _grades: Grades | None = field(default=None, repr=False)

    @cached_property
    def map(self) -> float:
        """The mean AP, in expectation over the orders of tied documents."""
        return judged_mean(self.average_precisions())

    @cached_property
    def map_best(self) -> float:
        """The mean AP if every tie has its relevant documents first."""
        return judged_mean(self.average_precisions(ties="first"))

    @cached_property
    def map_worst(self) -> float:
        """The mean AP if every tie has its relevant documents last."""
        return judged_mean(self.average_precisions(ties="last"))

    @cached_property
    def map_by_chance(self) -> float:
        """The expected mean AP of a random ranking."""
        all_tied = Histograms(*(counts.sum(axis=1, keepdims=True) for counts in self.histograms))
        return HammingRetrieval(all_tied).map

    @cached_property
    def pre_map(self) -> float:
        """The mean of k / UC_k: precision at each hit's expected rank. Never above `map`."""
        return judged_mean(self._per_relevant(self._sums(Batches.pre_precisions)))

    def map_at(self, k: int, *, divisor: Divisor = "hits", ties: Ties = "expected") -> float:
        """Compute mAP@k, the mean of `average_precisions` over the first `k` results.

        Args:
            k: how many results count.
            divisor: "hits", "min" or "all", as in `average_precisions`.
            ties: "expected", "first" or "last", as in `average_precisions`.

        Returns:
            The mean over the queries that have a relevant document.
        """
        return judged_mean(self.average_precisions(k, divisor=divisor, ties=ties))

    def average_precisions(self, k: int | None = None, *, divisor: Divisor = "hits", ties: Ties = "expected") -> Floats:
        """Compute each query's average precision.

        Args:
            k: how many results count. By default all do.
            divisor: what the sum of precisions at hits is divided by: the "hits" among the k, the "min" of k and the
                number of relevant documents, or "all" of those.
            ties: the mean over all orders of tied documents ("expected"), or the relevant ones "first" or "last".

        Returns:
            Each query's AP. NaN where it has no relevant document.
        """
        _check_choice(divisor, Divisor, "divisor")
        _check_choice(ties, Ties, "ties")
        check_count(1 if k is None else k, "k")
        top = self.n_documents if k is None else min(k, self.n_documents)
        sums = self._sums(lambda batches: batches.precisions(top, ties))
        if divisor == "all" or top == self.n_documents:
            return self._per_relevant(sums)
        hits = self._sums(lambda batches: batches.hits_within(top, ties)) if divisor == "hits" else top
        precisions = sums / np.maximum(np.minimum(hits, self.n_relevant), 1)
        if divisor == "hits" and ties == "expected":
            for batches in self._batches():
                cut = batches.only((batches.before < top) & (top < batches.before + batches.size))
                precisions[cut.query] = cut.mean_precision_by_hits(top, sums[cut.query] - cut.precisions(top, ties))
        return np.where(self.n_relevant > 0, precisions, np.nan)

    def top(self, k: int) -> TopK:
        """Compute nDCG@k, recall@k and the reciprocal rank within k, in expectation over the orders of ties.

        Args:
            k: how many results count. With `n_documents` or more, all do.

        Returns:
            Each query's figures and their means, as a `TopK`.
        """
        return self._scored(k).result()

    def by_rank(self, ranks: ArrayLike) -> RankCurve:
        """Compute the mean precision and recall of the first results, in expectation over the orders of ties.

        Args:
            ranks: how many results are read: one number or several, from 1 to `n_documents`.

        Returns:
            A `RankCurve` with an entry for each.
        """
        checked_ranks = _counts(ranks, "ranks")
        refuse(checked_ranks > self.n_documents, checked_ranks, f"ranks must be at most {self.n_documents:,}")
        hits, recalls = np.zeros(len(checked_ranks)), np.zeros(len(checked_ranks))
        for batches in self._batches():
            shares = 1 / self.n_relevant[batches.query]
            for place, rank in enumerate(checked_ranks):
                within = batches.hits_within(rank, "expected")
                hits[place] += within.sum()
                recalls[place] += (within * shares).sum()
        judged = self.n_judged or math.nan
        return RankCurve(checked_ranks, hits / checked_ranks / judged, recalls / judged)

    def user_costs(self, ks: ArrayLike) -> UserCosts:
        """Compute how many results a user reads, on average, to find the k-th relevant document.

        Args:
            ks: one k or several, from 1.

        Returns:
            A `UserCosts` with an entry for each.
        """
        checked_ks = _counts(ks, "ks")
        costs, queries = np.zeros(len(checked_ks)), np.zeros(len(checked_ks), np.int64)
        for batches in self._batches():
            for place, k in enumerate(checked_ks):
                holding = batches.only((batches.hits_before < k) & (k <= batches.hits_before + batches.hits))
                costs[place] += holding.user_cost(k).sum()
                queries[place] += len(holding.query)
        return UserCosts(checked_ks, costs / np.where(queries, queries, np.nan), queries)

    def first_hits(self) -> Floats:
        """Each query's expected rank of its first relevant document, or NaN."""
        ranks = self._sums(lambda batches: np.where(batches.hits_before, 0, batches.user_cost(1)))
        return np.where(self.n_relevant > 0, ranks, np.nan)

    def total_cost_ratio(self, engine: Engine, *, radius: int | None = None) -> float:
        """Compute the mean cost of finding a relevant document, where reading in random order costs 1.

        Args:
            engine: "free", "scan" or "table", as in `total_cost_ratios`.
            radius: where the engine halts. By default it never does.

        Returns:
            The ratio. Under 1, the search beats reading at random.
        """
        ratios = self.total_cost_ratios(engine)
        return (
            float(ratios[-1 if radius is None else self._checked(radius)]) if self.n_judged else Undefined(NO_RELEVANT)
        )

    def total_cost_ratios(self, engine: Engine) -> Floats:
        """Compute the total cost ratio of an engine that halts at each radius, after which the user reads at random.

        Args:
            engine: a "scan" pays 1 per document before its first result, a hash "table" pays 1 per bucket probed, and
                "free" leaves the user's cost alone.

        Returns:
            The ratio for each radius from 0 to `bits`. A cost beyond the range of a float is infinite.
        """
        _check_choice(engine, Engine, "engine")
        user_costs, weight_at_radius = np.zeros(self.bits + 1), np.zeros(self.bits + 1)
        for rows in row_blocks(self.histograms.total):
            total, relevant = (counts[rows] for counts in self.histograms)
            n_relevant = self.n_relevant[rows, None]
            read, shares = total.cumsum(axis=1), relevant / np.maximum(n_relevant, 1)
            unseen = (n_relevant - relevant.cumsum(axis=1)) / np.maximum(n_relevant, 1)
            seen = (shares * (read - total + (total + 1) / 2)).cumsum(axis=1)
            at_random = (read[:, -1:] + 1) / 2  # By query, since excluded pairs leave some with fewer documents.
            user_costs += ((seen + unseen * (read / 2 + at_random)) / at_random).sum(axis=0)
            weight_at_radius += (shares / at_random).sum(axis=0)
        costs = _engine_costs(engine, self.bits, self.n_documents)
        weight_beyond = np.append(weight_at_radius[:0:-1].cumsum()[::-1], 0)
        with np.errstate(over="ignore"):
            paid_within = (weight_at_radius * np.where(weight_at_radius, costs, 0)).cumsum()
            engine_paid = paid_within + weight_beyond * np.where(weight_beyond, costs, 0)
        return np.asarray((user_costs + engine_paid) / (self.n_judged or math.nan))

    def query_frame(self) -> "pd.DataFrame":
        """A table with a row per query: n_relevant, average_precision and first_hit."""
        import pandas as pd

        columns = {"average_precision": self.average_precisions(), "first_hit": self.first_hits()}
        return pd.DataFrame({"n_relevant": self.n_relevant, **columns}).rename_axis("query")

    def _scorer(self, k: int) -> Scorer:
        """An empty scorer for any ranking of these documents."""
        return Scorer(k, self.n_documents, self.n_relevant, self._grades)

    def _scored(self, k: int) -> Scorer:
        """A scorer that has counted this ranking."""
        scorer = self._scorer(k)
        for batches in self._batches():
            scorer.add(batches, batches.hits if self._grades is None else self._grades.gains(batches))
        return scorer

    def _batches(self) -> Iterator[Batches]:
        for rows in row_blocks(self.histograms.total):
            batches = Batches.of(*(counts[rows] for counts in self.histograms))
            yield batches._replace(query=batches.query + rows.start)

    def _sums(self, term: Callable[[Batches], Any]) -> Floats:
        """For each query, the sum of `term` over its batches."""
        sums = np.zeros(self.n_queries)
        for batches in self._batches():
            np.add.at(sums, batches.query, term(batches))
        return sums

    def _per_relevant(self, sums: Floats) -> Floats:
        return sums / np.where(self.n_relevant, self.n_relevant, np.nan)

    def _summary(self) -> dict[str, Any]:
        return self._attributes("bits", "n_queries", "n_documents", "map", "map_by_chance")


def _engine_costs(engine: Engine, bits: int, documents: int) -> Floats:
    """What the engine has paid by the time that it has searched each radius."""
    if engine != "table":
        return np.full(bits + 1, float(documents * (engine == "scan")))
    shells = accumulate(range(bits), lambda buckets, radius: buckets * (bits - radius) // (radius + 1), initial=1)
    return np.array([float(buckets) if buckets.bit_length() < 1024 else math.inf for buckets in accumulate(shells)])


def _counts(values: ArrayLike, name: str) -> Ints:
    array = as_vector(np.atleast_1d(values) if np.isscalar(values) else values, name)
    refuse(~(array >= 1) | (array != np.rint(array)), array, f"{name} must be whole numbers from 1")
    return array.astype(np.int64)


def _check_choice(value: str, choices: Any, name: str) -> None:
    if value not in get_args(choices):
        raise InputError(f"{name} must be one of {', '.join(get_args(choices))}, but is {value!r}.")
