"""The codes behind the figures: the worst queries with their neighbours, and the balance of the bits."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evaldial.phrases import counted
from evaldial_app.core.blocks import Block, Figure, Text
from evaldial_app.core.cache import cached
from evaldial_app.core.formats import percent
from evaldial_app.core.table import Table
from evaldial_app.views.retrieval import figures
from evaldial_app.views.retrieval.options import RetrievalOptions
from evaldial_app.views.retrieval.search import SearchedSet
from evaldial_app.views.retrieval.sets import Sets, ShownSet
from evaldial_app.views.retrieval.terms import TERMS

_WORST, _NEAREST = 10, 10
_LOPSIDED = 0.1


@cached
def worst_queries(searched: SearchedSet) -> pd.DataFrame:
    """The figures of the queries with the lowest AP, indexed by their rows, the worst first."""
    frame = searched.result.query_frame().dropna()
    return frame.sort_values("average_precision", kind="stable").head(_WORST)


def worst_table(searched: SearchedSet) -> Table:
    queries, rows = searched.codes.queries or searched.codes.documents, []
    for query, record in zip(worst_queries(searched).index, worst_queries(searched).to_dict("records"), strict=True):
        nearest = (
            f"{neighbour['document']} ({neighbour['distance']}){' ✓' * (neighbour['is_relevant'] == 'yes')}"
            for neighbour in _nearest(searched, query)[:3]
        )
        identity = {"query": queries.id_of(query), "label": queries.label_of(query)}
        scores = {str(name): value for name, value in record.items()}
        rows.append({**identity, **scores, "nearest": ", ".join(nearest)})
    return _with_labels_if_any(Table.of("Worst queries", rows, TERMS).about(searched.name), searched)


def nearest_table(searched: SearchedSet, query: int) -> Table:
    whose = f"query {(searched.codes.queries or searched.codes.documents).id_of(query)} in {searched.name}"
    return _with_labels_if_any(Table.of("Nearest documents", _nearest(searched, query), TERMS).about(whose), searched)


def bit_balance(sets: Sets[Any], options: RetrievalOptions) -> Iterator[Block]:
    focus = sets.focus(options.code_set)
    yield Text(balance_sentence(focus))
    yield Figure(f"The bit balance of {focus.name}", partial(figures.balance, focus, balance(focus)["document_share"]))
    yield balance_table(focus).about(focus.name).given(code_set=focus.name)


@cached
def balance(searched: ShownSet) -> dict[str, NDArray[Any]]:
    sides = {"document_share": searched.codes.documents, "query_share": searched.codes.queries}
    return {name: side.codes.balance() for name, side in sides.items() if side}


def balance_sentence(searched: ShownSet) -> str:
    shares = balance(searched)["document_share"]
    rarer = np.minimum(shares, 1 - shares)
    least, most = percent(float(shares.min())), percent(float(shares.max()))
    span = f"Each bit of {searched.name} is set in {least} to {most} of the documents."
    if not (lopsided := int(np.count_nonzero(rarer < _LOPSIDED))):
        return f"{span} A bit tells the most at 50%."
    constant = f" In {np.count_nonzero(rarer == 0):,} of those, all documents agree." if (rarer == 0).any() else ""
    return f"{span} Over 90% of the documents agree in {counted(lopsided, 'bit')}, which can tell little.{constant}"


def balance_table(searched: ShownSet) -> Table:
    return Table("Bit balance", pd.DataFrame({"bit": range(searched.bits), **balance(searched)}), TERMS)


@cached
def _nearest(searched: SearchedSet, query: int) -> list[dict[str, Any]]:
    """The documents that are nearest to a query. Tied ones stand in the order of their rows."""
    documents, queries = searched.codes.documents, searched.codes.queries
    distances = documents.codes.distances((queries or documents).codes, query)
    reach = np.searchsorted(searched.result.histograms.total[query].cumsum(), _NEAREST)
    rows = np.flatnonzero(distances <= reach)
    rows = rows if queries else rows[rows != query]
    if searched.codes.excluded:
        rows = rows[~searched.codes.excluded.holds(np.full(len(rows), query), rows)]
    rows = rows[np.argsort(distances[rows], kind="stable")[:_NEAREST]]
    assert searched.codes.relevance is not None
    relevant = searched.codes.relevance.holds(np.full(len(rows), query), rows)
    return [
        {
            "document": documents.id_of(row),
            "label": documents.label_of(row),
            "distance": int(distances[row]),
            "is_relevant": "yes" if hit else "no",
        }
        for row, hit in zip(rows.tolist(), relevant, strict=True)
    ]


def _with_labels_if_any(table: Table, searched: SearchedSet) -> Table:
    return table.without("label") if searched.codes.documents.labels is None and "label" in table.frame else table
