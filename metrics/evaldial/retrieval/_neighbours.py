"""What can be known of codes without labels: which lie within a radius of each other."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from evaldial._core.data.arrays import ArrayLike, Ints, check_count
from evaldial._core.data.codes import Codes, runs
from evaldial._core.data.relevance import Lists
from evaldial._core.display import Plotted
from evaldial.errors import InputError
from evaldial.retrieval._histograms import Progress
from evaldial.retrieval._search import both_sides, excluded_of

_MOST_KEPT = 2000
_WORD_PAIRS_AT_ONCE = 2**27


class Pairs(NamedTuple):
    """Pairs of codes by their rows. `Neighbours.pairs_at` makes one.

    Attributes:
        first: each pair's query; or, within one set, its earlier row.
        second: each pair's document; or its later row.

    Example:
        >>> from evaldial.retrieval import hamming_neighbours
        >>> pairs = hamming_neighbours([[0, 0], [1, 1], [0, 0]]).pairs_at(0)
        >>> pairs.first.tolist(), pairs.second.tolist()
        ([0], [2])
    """

    first: Ints
    second: Ints


@dataclass(frozen=True, eq=False, repr=False)
class Neighbours(Plotted):
    """Which codes lie near each other, at every radius. `hamming_neighbours` makes one.

    An item is a query, or without queries any code. Nothing here says whether a near pair is a true match.

    Attributes:
        nearest: each item's distance to its nearest neighbour. It is over `bits` where it was compared with none.
        pair_counts: the pairs at each distance. Within one set, a pair counts once.

    Example:
        >>> from evaldial.retrieval import hamming_neighbours
        >>> found = hamming_neighbours([[0, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 1], [1, 1, 0, 0]])
        >>> found.n_with_neighbour[1].item(), found.n_pairs[1].item(), found.groups(1).tolist()
        (3, 2, [0, 0, 0, 1])
    """

    nearest: Ints
    pair_counts: Ints
    _samples: list[Ints]
    _links: Ints | None
    """The spanning tree of one set, as three rows: two codes and their distance."""

    @property
    def bits(self) -> int:
        """The length of the codes."""
        return len(self.pair_counts) - 1

    @property
    def n_pairs(self) -> Ints:
        """The pairs within each radius from 0 to `bits`."""
        return self.pair_counts.cumsum()

    @property
    def n_with_neighbour(self) -> Ints:
        """The items that have a neighbour within each radius from 0 to `bits`."""
        return np.bincount(self.nearest, minlength=self.bits + 1)[: self.bits + 1].cumsum()

    def groups(self, radius: int) -> Ints:
        """Join the codes that a chain of pairs within a radius leads through. Two in one group may be far apart.

        Args:
            radius: the most bits in which a pair may differ.

        Returns:
            Each code's group, numbered from 0 in the order of the rows. A code without a neighbour has its own.

        Raises:
            InputError: if there were queries, since documents are then not compared with each other.
        """
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        check_count(radius, "radius", least=0)
        if self._links is None:
            raise InputError("Groups are found within one set. Leave the queries out.")
        first, second, _ = self._links[:, self._links[2] <= radius]
        graph = coo_array((np.ones(len(first), bool), (first, second)), shape=(len(self.nearest),) * 2)
        return np.asarray(connected_components(graph, directed=False)[1], np.int64)

    def pairs_at(self, distance: int) -> Pairs:
        """List the pairs at exactly one distance: all of up to 2,000, and else over 1,000 at even steps through them.

        Args:
            distance: from 0 to `bits`.

        Returns:
            The `Pairs`, in the order of their rows.
        """
        check_count(distance, "distance", least=0)
        if distance > self.bits:
            raise InputError(f"distance must be at most {self.bits:,}, but is {distance:,}.")
        pairs = self._samples[distance] if self._links is None else np.sort(self._samples[distance], axis=1)
        return Pairs(*pairs[np.lexsort(pairs.T[::-1])].T.astype(np.int64))

    def _summary(self) -> dict[str, Any]:
        return self._attributes("bits", "n_with_neighbour", "n_pairs")


def hamming_neighbours(
    documents: ArrayLike,
    queries: ArrayLike | None = None,
    *,
    excluded: Any = None,
    packed: bool = False,
    bits: int | None = None,
    progress: Progress | None = None,
) -> Neighbours:
    """Find which codes lie near each other, where there are no labels, as in a search for duplicates.

    Every pair is compared, on one core of the CPU, in memory that grows only with the codes.

    Args:
        documents: the codes, as for `hamming_retrieval`.
        queries: the codes to find neighbours for. Without them, the documents are compared with each other.
        excluded: the documents that a query is not compared with, as for `hamming_retrieval`. It needs `queries`.
        packed: whether the codes are rows of bytes or integer hashes.
        bits: how many of the packed bits are in use. By default all.
        progress: is called with the share that is done, and may raise to end the pass.

    Returns:
        The counts by radius, the groups and some of the pairs, as `Neighbours`.

    Example:
        >>> from evaldial.retrieval import hamming_neighbours
        >>> hamming_neighbours([0b0000, 0b0001, 0b1111], packed=True).nearest.tolist()
        [1, 1, 3]
    """
    from evaldial.retrieval._spanning import Met

    document_codes, query_codes = both_sides(documents, queries, packed, bits)
    width, tell = document_codes.bits + 2, progress or (lambda _: None)
    met = Met(np.zeros(width, np.int64), np.ones(width, np.int64), np.empty((width, _MOST_KEPT, 2), np.int32))
    if query_codes is not None:
        left_out = excluded_of(excluded, (len(document_codes), len(query_codes)))
        nearest, links = _across(document_codes, query_codes, left_out, met, tell), None
    elif excluded is not None:
        raise InputError("Pairs can be excluded only between queries and documents.")
    else:
        nearest, links = np.full(len(document_codes), width), _within(document_codes, met, tell)
        for side in links[:2]:  # A spanning tree links each code with a nearest one.
            np.minimum.at(nearest, side, links[2])
    samples = [kept[:size].copy() for kept, size in zip(met.samples, -(-met.counts // met.strides), strict=True)]
    return Neighbours(nearest, met.counts[:-1], samples[:-1], links)


def _within(codes: Codes, met: Any, progress: Progress) -> Ints:
    """Meet each pair of one set, and return the links of its spanning tree."""
    from evaldial.retrieval._spanning import Open, span

    size = left = len(codes)
    open_codes = Open(codes.words().T.copy(), np.arange(size), np.full(size, codes.bits + 1, np.int16), np.arange(size))
    while left:
        steps = min(_WORD_PAIRS_AT_ONCE // (left * codes.n_words) + 1, left)
        span(open_codes, left, steps, met)
        progress(1 - ((left := left - steps) / size) ** 2)
    return np.stack([open_codes.rows, open_codes.nearest, open_codes.gaps])[:, :-1]  # The last went first, unlinked.


def _across(documents: Codes, queries: Codes, excluded: Lists | None, met: Any, progress: Progress) -> Ints:
    """Meet each pair of a query and a document, and return each query's distance to its nearest."""
    from evaldial.retrieval._spanning import cross

    query_words, gaps = queries.words().copy(), np.full(len(queries), documents.bits + 1, np.int16)
    for rows in runs(len(documents), min(_WORD_PAIRS_AT_ONCE // query_words.size, 2**14)):
        left_out = excluded.window(rows).pairs if excluded else np.empty(0, np.int64)
        cross(query_words, documents.words(rows).T.copy(), rows.start, left_out, gaps, met)
        progress(rows.stop / len(documents))
    return gaps.astype(np.int64)
