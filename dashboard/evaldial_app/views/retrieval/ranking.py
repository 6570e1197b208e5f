"""What reading the results in order finds, and what it costs."""

import math
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from evaldial import Undefined
from evaldial.retrieval import Divisor, RankCurve, Ties, UserCosts
from evaldial_app.core.cache import cached
from evaldial_app.core.formats import decimal
from evaldial_app.core.table import Table
from evaldial_app.core.term import Term
from evaldial_app.views.retrieval.options import RetrievalOptions
from evaldial_app.views.retrieval.radius import radius_of
from evaldial_app.views.retrieval.search import Search, SearchedSet
from evaldial_app.views.retrieval.terms import TERMS, top_figures, top_terms

DIVISORS: dict[Divisor, tuple[str, str]] = {
    "hits": ("the hits in the top k", "deep-hashing papers"),
    "min": ("min(k, relevant)", "sentence-transformers"),
    "all": ("all relevant", "ranx, trec_eval"),
}


@cached
def map_at(searched: SearchedSet, k: int, divisor: Divisor, ties: Ties = "expected") -> float:
    return searched.result.map_at(k, divisor=divisor, ties=ties)


@cached
def top(searched: SearchedSet, k: int) -> dict[str, float]:
    return top_figures(searched.result.top(k))


def summary_table(search: Search, options: RetrievalOptions) -> Table:
    rows = []
    for searched in search.sets:
        result, best = searched.result, searched.result.best_f1()
        sizes = {name: getattr(result, name) for name in ("bits", "n_queries", "n_documents")}
        map_at_k = map_at(searched, options.map_cutoff, options.divisor)
        maps = {"map": result.map, "map_at_k": map_at_k}
        maps |= top(searched, options.cutoff)
        rows.append({"code_set": searched.name, **sizes, **maps, "best_f1": best.f1, "best_radius": best.radius})
    cut = f"mAP over the first {options.map_cutoff:,} results, each AP divided by {DIVISORS[options.divisor][0]}."
    terms = (
        TERMS
        | top_terms(options.cutoff)
        | {"map_at_k": Term(f"mAP@{options.map_cutoff} by {options.divisor}", cut, decimal)}
    )
    return Table.of("Summary", rows, terms).given(
        top_k=options.map_cutoff, cutoff=options.cutoff, divisor=options.divisor
    )


def conventions_table(sets: tuple[SearchedSet, ...], k: int) -> Table:
    rows: list[dict[str, Any]] = []
    for searched in sets:
        result = searched.result
        figures = {"mAP, over all results": (result.map, result.map_worst, result.map_best, "most tools")}
        for divisor, (by, users) in DIVISORS.items():
            expected, best, worst = (map_at(searched, k, divisor, ties) for ties in get_args(Ties))
            figures[f"mAP@{k}, divided by {by}"] = (expected, worst, best, users)
        for convention, values in figures.items():
            columns = dict(zip(("expected", "relevant_last", "relevant_first", "used_by"), values, strict=True))
            rows.append({"code_set": searched.name, "convention": convention, **columns})
    return Table.of("Conventions", rows, TERMS)


def pre_map_table(search: Search) -> Table:
    rows = ({"code_set": own.name, "map": own.result.map, "pre_map": own.result.pre_map} for own in search.sets)
    return Table.of("Pre-mAP", rows, TERMS, "The figure that radbm gives, for setting these codes beside its results.")


@cached
def by_rank(searched: SearchedSet) -> RankCurve:
    return searched.result.by_rank(_round_counts(searched.result.n_documents))


def rank_table(searched: SearchedSet) -> Table:
    rows = (
        {"code_set": searched.name, "rank": rank, "precision_at_rank": precision, "recall_at_rank": recall}
        for rank, precision, recall in zip(*by_rank(searched), strict=True)
    )
    return Table.of("By rank", rows, TERMS)


@cached
def user_costs(searched: SearchedSet) -> UserCosts:
    return searched.result.user_costs(_round_counts(max(int(searched.result.n_relevant.max()), 1)))


def costs(searched: SearchedSet, radius: int) -> dict[str, float]:
    """The set's search costs by their terms' keys. Only the hash table halts at `radius`: the others rank all."""
    if not searched.result.n_judged:  # The mAP is then undefined, with the reason that holds for the costs too.
        keys = ("first_hit", "free", "scan", "table", "cheapest_table", "cheapest_radius")
        return dict.fromkeys(keys, searched.result.map)
    without_radius, table_by_radius = _costs(searched)
    table = table_by_radius[radius] if math.isfinite(table_by_radius[radius]) else Undefined("over 1e308")
    cheapest = {"cheapest_table": min(table_by_radius), "cheapest_radius": int(np.argmin(table_by_radius))}
    return {**without_radius, "table": table, **cheapest}


def cost_table(search: Search, options: RetrievalOptions) -> Table:
    radii = {searched: radius_of(searched, options) for searched in search.sets}
    rows = (
        {"code_set": searched.name, "radius": radius, **costs(searched, radius)} for searched, radius in radii.items()
    )
    note = "The ratios are the mean cost of reaching a relevant document, where reading in random order costs 1."
    return Table.of("Search cost", rows, TERMS, note)


@cached
def _costs(searched: SearchedSet) -> tuple[dict[str, float], list[float]]:
    result = searched.result
    ratios = {"free": result.total_cost_ratio("free"), "scan": result.total_cost_ratio("scan")}
    return {"first_hit": float(user_costs(searched).cost[0]), **ratios}, result.total_cost_ratios("table").tolist()


def _round_counts(most: int) -> NDArray[np.int64]:
    """The counts 1, 2, 3, 5, 7, 10, 20 and so on, ending with `most`."""
    counts = np.outer(10 ** np.arange(len(str(most))), [1, 2, 3, 5, 7]).ravel()
    return np.append(counts[counts < most], most)
