"""What float embeddings retrieve, and what is kept of that in int8, in binary codes, and with rescoring."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, get_args

import numpy as np

from evaldial._core.compute.device import PRODUCT_SECONDS, resolve_device
from evaldial._core.data.arrays import ArrayLike, Ints, check_count
from evaldial._core.data.relevance import Lists, Relevance
from evaldial._core.display import Summarised
from evaldial._core.limits import check_limit
from evaldial.errors import InputError
from evaldial.retrieval._batches import Batches
from evaldial.retrieval._histograms import Progress
from evaldial.retrieval._nearest import Scan, Scored
from evaldial.retrieval._retrieval import HammingRetrieval
from evaldial.retrieval._search import excluded_of, hamming_retrieval, relevance_of
from evaldial.retrieval._top import Scorer, TopK
from evaldial.retrieval._vectors import Form, Similarity, Vectors


def _unwatched(done: float) -> None:
    """A `Progress` that does nothing."""


class Rescored(NamedTuple):
    """The first results of binary codes after rescoring. `EmbeddingSearch.rescored` makes one.

    Attributes:
        by_floats: with the candidates ranked by their floats, which must be stored for that.
        by_signs: with the candidates ranked by the float query against their signs, which needs no stored floats.
        mean_candidates: how many documents a query rescores on average. It is more than was asked for where they tie.

    Example:
        >>> from evaldial.retrieval import embedding_search
        >>> search = embedding_search([[9.0, 1.0], [1.0, 9.0], [-1.0, -1.0]], [[1.0, 2.0]], relevances=[[1]], k=1)
        >>> rescored = search.rescored([1])[1]
        >>> rescored.by_floats.recall, rescored.by_signs.recall, rescored.mean_candidates
        (1.0, 0.5, 2.0)
    """

    by_floats: TopK
    by_signs: TopK
    mean_candidates: float


@dataclass(frozen=True, eq=False, repr=False)
class EmbeddingSearch(Summarised):
    """Float embeddings, ready to be searched in each form that an index may keep. `embedding_search` makes one.

    Each method makes an exact pass over the documents, in bounded memory. Its `progress` is called with the share that
    is done, and may raise to end the pass.

    Attributes:
        k: how many results of each query count.
        device: where the products are taken.

    Example:
        >>> from evaldial.retrieval import embedding_search
        >>> search = embedding_search([[9.0, 1.0], [1.0, 9.0], [-1.0, -1.0]], [[1.0, 2.0]], relevances=[[1]], k=1)
        >>> search.floats().ndcg, search.int8().ndcg, search.binary().ndcg
        (1.0, 1.0, 0.5)
    """

    k: int
    device: str
    _documents: Vectors
    _queries: Vectors | None
    _relevance: Relevance | None
    _excluded: Lists | None
    _most_to_find: float = math.inf

    @property
    def dimensions(self) -> int:
        """How many dimensions are compared."""
        return self._documents.dimensions

    def truncated(self, dimensions: int) -> Self:
        """Keep only the first dimensions, which the cosine normalises again.

        Args:
            dimensions: how many to keep.

        Returns:
            The search of those, with the same relevant documents.
        """
        check_count(dimensions, "dimensions")
        if dimensions > self.dimensions:
            raise InputError(f"The vectors have {self.dimensions:,} dimensions, so {dimensions:,} cannot be kept.")
        queries = self._queries and replace(self._queries, dimensions=dimensions)
        return replace(self, _documents=replace(self._documents, dimensions=dimensions), _queries=queries)

    def nearest(self, progress: Progress = _unwatched) -> list[Ints]:
        """Find each query's best `k` documents by the floats.

        Args:
            progress: hears of the share that is done.

        Returns:
            Each query's row numbers, the best first. There are more than `k` where others tie with the last.
        """
        blocks, size = [Scored(np.empty(0, int), np.empty(0, int), np.empty(0))], 0
        for pairs in self._scan(self._asking.floats, self._documents.floats).best(self.k, progress):
            check_limit("cells", size := size + len(pairs.query), "With their ties, the best documents are over {}")
            blocks.append(pairs)
        query, document, _ = Scored.joined(blocks)
        return np.split(document, np.searchsorted(query, np.arange(1, len(self._asking))))

    def judged_by_floats(self, progress: Progress = _unwatched) -> Self:
        """Take the floats' best `k` as the relevant documents, as benchmarks of nearest-neighbour search do.

        A document that ties with the last of them is as good, so recall is the share of the `k` places that are right.

        Args:
            progress: hears of the share that is done.

        Returns:
            The same search with that truth, which its `truncated` forms keep.
        """
        nearest = self.nearest(progress)
        queries = np.repeat(np.arange(len(nearest)), list(map(len, nearest)))
        truth = Lists.of(queries, np.concatenate(nearest), len(self._documents))
        return replace(self, _relevance=truth, _most_to_find=self.k)

    def floats(self, progress: Progress = _unwatched) -> TopK:
        """Rank by the floats.

        Args:
            progress: hears of the share that is done.

        Returns:
            The quality of the first `k` results.
        """
        return self._top(self._documents.floats, progress)

    def int8(self, progress: Progress = _unwatched) -> TopK:
        """Rank by the float query against documents of a byte a dimension, at 256 even steps over its range.

        Args:
            progress: hears of the share that is done.

        Returns:
            The quality of the first `k` results.
        """
        return self._top(self._documents.int8(), progress)

    def binary(self) -> TopK:
        """Rank by the Hamming distance of the signs."""
        return self._hamming._scored(self.k).result(self._most_to_find)

    def rescored(self, candidates: Sequence[int], progress: Progress = _unwatched) -> dict[int, Rescored]:
        """Rank by Hamming distance, and then rank the nearest again.

        So that no tie is cut, the whole of the smallest radius that holds enough documents is rescored. The others
        follow by distance.

        Args:
            candidates: how many documents to rescore at least. One pass serves all these numbers.
            progress: hears of the share that is done.

        Returns:
            A `Rescored` for each of the numbers.
        """
        for count in candidates:
            check_count(count, "Each number of candidates")
        scorers = {count: (self._scorer(), self._scorer()) for count in candidates}
        sizes, documents = dict.fromkeys(candidates, 0), self._documents
        by_distance = self._scan(self._asking.signs, documents.signs)
        for near in by_distance.best(max([self.k, *candidates]), progress, is_whole=True):
            leading = near.among_best(self.k)
            by_score = [self._reordered(near, form) for form in (documents.floats, documents.signs)]
            for count, own_scorers in scorers.items():
                inside = near.among_best(count)
                sizes[count] += int(inside.sum())
                rest = near.only(leading & ~inside)
                rest = rest._replace(score=rest.score - self.dimensions - 1)  # Now below 0, and so behind the others.
                for scorer, (order, ranked) in zip(own_scorers, by_score, strict=True):
                    first = Scored.joined([ranked.only(inside[order]).best(self.k), rest])
                    self._add(scorer, first.only(first.order()))
        most, n_queries = self._most_to_find, len(self._asking)
        return {
            count: Rescored(by_floats.result(most), by_signs.result(most), sizes[count] / n_queries)
            for count, (by_floats, by_signs) in scorers.items()
        }

    @property
    def _asking(self) -> Vectors:
        return self._queries or self._documents

    @cached_property
    def _hamming(self) -> HammingRetrieval:
        """The search of the signs, which also counts what each query has to find."""
        if self._relevance is None:
            raise InputError("Say which documents are relevant: give labels or relevances, or use judged_by_floats().")
        sides = (side and side.codes() for side in (self._documents, self._queries))
        return hamming_retrieval(*sides, relevances=self._relevance, excluded=self._excluded, device=self.device)

    def _scorer(self) -> Scorer:
        return self._hamming._scorer(self.k)

    def _scan(self, queries: Form, documents: Form) -> Scan:
        sizes = len(self._asking), len(self._documents)
        return Scan(queries, documents, *sizes, self._queries is None, self._excluded, self.device)

    def _top(self, documents: Form, progress: Progress) -> TopK:
        scorer = self._scorer()
        for pairs in self._scan(self._asking.floats, documents).best(self.k, progress):
            self._add(scorer, pairs)
        return scorer.result(self._most_to_find)

    def _reordered(self, pairs: Scored, documents: Form) -> tuple[Ints, Scored]:
        """The order of `pairs` by the float query's scores, and the pairs in it, with ranks from 0 up as scores."""
        scored = self._scan(self._asking.floats, documents).scored(pairs)
        ordered = scored.only(order := scored.order())
        steps_down = np.cumsum(np.diff(ordered.score, prepend=np.nan) != 0)
        return order, ordered._replace(score=(steps_down[-1] - steps_down).astype(float))

    def _add(self, scorer: Scorer, pairs: Scored) -> None:
        """Count the first results of some queries, which are in order. Equal scores make a batch."""
        query, document, score = pairs
        assert self._relevance is not None  # Else there would be no scorer.
        is_hit = self._relevance.holds(query, document)
        gains = is_hit.astype(float)
        if isinstance(self._relevance, Lists):
            gains[is_hit] = self._relevance.grades_of(query[is_hit], document[is_hit])
        starts = np.flatnonzero((np.diff(query, prepend=-1) != 0) | (np.diff(score, prepend=np.nan) != 0))
        firsts, hits_so_far = np.searchsorted(query, query[starts]), np.append(0, is_hit.cumsum())
        batches = Batches(
            query=query[starts],
            place=np.arange(len(starts)) - np.searchsorted(starts, firsts),
            before=starts - firsts,
            hits_before=hits_so_far[starts] - hits_so_far[firsts],
            size=np.diff(starts, append=len(query)),
            hits=np.diff(hits_so_far[starts], append=hits_so_far[-1]),
        )
        scorer.add(batches.only(batches.hits > 0), np.add.reduceat(gains, starts)[batches.hits > 0])

    def _summary(self) -> dict[str, Any]:
        return self._attributes("k", "dimensions")


def embedding_search(
    documents: ArrayLike,
    queries: ArrayLike | None = None,
    *,
    document_labels: ArrayLike | None = None,
    query_labels: ArrayLike | None = None,
    relevances: Any = None,
    excluded: Any = None,
    k: int = 10,
    similarity: Similarity = "cosine",
    device: str = "auto",
) -> EmbeddingSearch:
    """Prepare to compare float embeddings with the int8 and the binary codes that can be made of them.

    Nothing is searched until a method of the result is called. Without labels or `relevances`, go on with its
    `judged_by_floats`.

    Args:
        documents: a row of floats per document. It may be a memory map or `readers.Shards`.
        queries: the same for each query. Without them, each document is a query to all the others.
        document_labels: as for `hamming_retrieval`.
        query_labels: as for `hamming_retrieval`.
        relevances: as for `hamming_retrieval`, with or without grades.
        excluded: as for `hamming_retrieval`.
        k: how many results of each query count.
        similarity: "cosine" or "dot".
        device: where the products are taken: "auto", "cpu", "cuda", "cuda:N", "mps" or "torch-cpu".

    Returns:
        An `EmbeddingSearch`.

    Raises:
        InputError: if the two sides differ in width. A pass raises it at NaN, and for the cosine at a zero vector.

    Example:
        >>> from evaldial.retrieval import embedding_search
        >>> search = embedding_search([[9.0, 1.0], [1.0, 9.0], [-1.0, -1.0]], [[1.0, 2.0]], k=1).judged_by_floats()
        >>> search.binary().recall, search.rescored([2])[2].by_floats.recall
        (0.5, 1.0)
    """
    check_count(k, "k")
    if similarity not in get_args(Similarity):
        raise InputError(f"similarity must be cosine or dot, but is {similarity!r}.")
    searched = Vectors.of(documents, "documents", similarity)
    asking = None if queries is None else Vectors.of(queries, "queries", similarity)
    if asking and asking.dimensions != searched.dimensions:
        widths = f"{searched.dimensions:,} dimensions, but the queries have {asking.dimensions:,}"
        raise InputError(f"The documents have {widths}. Both must come from one model.")
    if not asking and len(searched) < 2:
        raise InputError("A set that is searched against itself needs at least two vectors.")
    sizes, truths = (len(searched), len(asking or searched)), (document_labels, query_labels, relevances)
    relevance = relevance_of(*truths, sizes, bool(asking)) if any(truth is not None for truth in truths) else None
    device = resolve_device(device, documents, math.prod(sizes) * searched.dimensions * PRODUCT_SECONDS)
    return EmbeddingSearch(k, device, searched, asking, relevance, excluded_of(excluded, sizes))
