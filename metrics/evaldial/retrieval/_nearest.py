"""The exact search for each query's best documents, a tile of documents at a time.

Products in float32 find every document that rounding could put among the best. Only those are scored in float64, one
pair at a time, so the result is the same on every device and in every order of the rows, and equal vectors tie.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from evaldial._core.compute.threads import in_threads
from evaldial._core.data.arrays import Bools, Floats, Ints
from evaldial._core.data.codes import runs
from evaldial._core.data.relevance import Lists
from evaldial.retrieval._histograms import Progress
from evaldial.retrieval._vectors import Form

Sieve: TypeAlias = Callable[[Floats, Floats], tuple[Ints, Floats]]
"""Given a tile and each query's bar, finds the products that reach it: their ascending flat places and values."""

_MOST_QUERIES, _TILE, _SCORED_AT_ONCE = 1024, 2048, 1024
_MOST_HELD = 2**22


class Scored(NamedTuple):
    """Pairs of a query's row and a document's, with their scores."""

    query: Ints
    document: Ints
    score: Floats

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        query, document, score = zip(*parts, strict=True)
        return cls(np.concatenate(query), np.concatenate(document), np.concatenate(score))

    def only(self, chosen: Bools | Ints) -> Self:
        return type(self)(self.query[chosen], self.document[chosen], self.score[chosen])

    def order(self) -> Ints:
        """The order that has them by query, and each query's highest score first."""
        return np.lexsort((-self.score, self.query))

    def among_best(self, count: int) -> Bools:
        """Which pairs are among their query's best `count`, or tie with the last of those. They must be in `order`."""
        sizes = np.diff(np.flatnonzero(np.diff(self.query, prepend=-1, append=-1)))
        lasts = sizes.cumsum() - sizes + np.minimum(sizes, count) - 1
        return np.asarray(self.score >= np.repeat(self.score[lasts], sizes))

    def best(self, count: int) -> Self:
        return self.only(self.among_best(count))


@dataclass(frozen=True)
class Scan:
    """Queries and documents in one form. With `is_self`, no query meets the document of its own row."""

    queries: Form
    documents: Form
    n_queries: int
    n_documents: int
    is_self: bool
    excluded: Lists | None
    device: str

    def best(self, count: int, progress: Progress, *, is_whole: bool = False) -> Iterator[Scored]:
        """Yield each query's best `count` with their ties, in `order`, for a block of queries at a time.

        Scores that are small whole numbers, as `is_whole` says, are exact in float32 already.
        """
        count = min(count, self.n_documents)
        waiting = runs(self.n_queries, min(_MOST_QUERIES, _MOST_HELD // (4 * count)))[::-1]
        while waiting:
            rows = waiting.pop()
            if (found := self._likely(rows, count, progress)) is None:
                waiting += [slice(middle := (rows.start + rows.stop) // 2, rows.stop), slice(rows.start, middle)]
            elif len(found.query):
                found = found if is_whole else self.scored(found)
                yield found.only(found.order()).best(count)

    def scored(self, pairs: Scored) -> Scored:
        """The `pairs` of one block of queries, with their scores in float64."""
        first, scores = int(pairs.query.min()), np.empty(len(pairs.query))
        queries = self.queries(slice(first, int(pairs.query.max()) + 1), np.float64)

        def score(part: Ints) -> None:
            rows, places = np.unique(pairs.document[part], return_inverse=True)
            documents = self.documents(rows, np.float64)[places]
            scores[part] = np.einsum("ij,ij->i", queries[pairs.query[part] - first], documents)

        by_document = np.argsort(pairs.document, kind="stable")
        in_threads(score, [by_document[part] for part in runs(len(scores), _SCORED_AT_ONCE)])
        mantissa, exponent = np.frexp(scores)  # 40 bits are kept, so that a vector ties with its multiples.
        return pairs._replace(score=np.ldexp(np.rint(mantissa * 2**40), exponent - 40))

    def _likely(self, rows: slice, count: int, progress: Progress) -> Scored | None:
        """The pairs that may be among the best, or None if so many tie that fewer queries must be taken."""
        queries = self.queries(rows, np.float32)
        sieve, leaders = self._sieve(queries), np.full((len(queries), count), -np.inf, np.float32)
        # A product is off by at most a rounding for each term, and a few for making its factors. Two are compared.
        slack, longest = (queries.shape[1] + 8) * 2.0**-22 * np.linalg.norm(queries, axis=1), 0.0
        held, n_held, most_held = list[Scored](), 0, _MOST_HELD // 2
        for tile_rows in _tiles(self.n_documents):
            tile = self.documents(tile_rows, np.float32)
            longest = max(longest, float(np.einsum("ij,ij->i", tile, tile).max()) ** 0.5)
            bars = leaders[:, 0] - slack * longest
            places, scores = sieve(tile, bars)
            found = self._compared(
                Scored(places // len(tile) + rows.start, places % len(tile) + tile_rows.start, scores)
            )
            leaders = _with_leaders(leaders, found.query - rows.start, found.score)
            held, n_held = [*held, found], n_held + len(found.query)
            if n_held > most_held or tile_rows.stop == self.n_documents:
                bars = leaders[:, 0] - slack * longest
                held = [Scored.joined([part.only(part.score >= bars[part.query - rows.start]) for part in held])]
                if (n_held := len(held[0].query)) > _MOST_HELD and len(queries) > 1:
                    return None
                most_held = n_held + _MOST_HELD // 2
            progress((rows.start + len(queries) * tile_rows.stop / self.n_documents) / self.n_queries)
        return held[0]

    def _compared(self, pairs: Scored) -> Scored:
        pairs = pairs.only(pairs.query != pairs.document) if self.is_self else pairs
        return pairs.only(~self.excluded.holds(pairs.query, pairs.document)) if self.excluded else pairs

    def _sieve(self, queries: Floats) -> Sieve:
        if self.device != "cpu":
            from evaldial._torch.products import sieve_of

            return sieve_of(queries, self.device)

        def sieve(tile: Floats, bars: Floats) -> tuple[Ints, Floats]:
            products = queries @ tile.T
            places = np.flatnonzero(products >= bars[:, None])
            return places, products.ravel()[places]

        return sieve


def _tiles(size: int) -> Iterator[slice]:
    """Split the documents. The first tiles are small, since all their pairs pass while the bars are low."""
    start = 0
    while start < size:
        yield (rows := slice(start, min(start + min(max(start, 64), _TILE), size)))
        start = rows.stop


def _with_leaders(leaders: Floats, query: Ints, score: Floats) -> Floats:
    """Each query's highest scores with the lowest of them first, after more have come by ascending `query`."""
    places = np.arange(len(query)) - np.searchsorted(query, np.arange(len(leaders)))[query]
    more = np.full((len(leaders), places.max(initial=0) + 1), -np.inf, np.float32)
    more[query, places] = score
    return np.partition(np.hstack([leaders, more]), more.shape[1], axis=1)[:, more.shape[1] :]
