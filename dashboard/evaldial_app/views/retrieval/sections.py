"""The sections of retrieval."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from evaldial_app.core.blocks import Absent, Block, Control, Figure, Row, Text, titled
from evaldial_app.core.view import Section, on_request
from evaldial_app.views.retrieval import codes, figures, radius, ranking
from evaldial_app.views.retrieval.floats.section import pointer
from evaldial_app.views.retrieval.options import RetrievalOptions
from evaldial_app.views.retrieval.search import Search, SearchedSet

_FIGURES = ("bits", "n_queries", "n_documents", "n_judged", "map", "map_worst", "map_best", "pre_map")


def _summary(search: Search, options: RetrievalOptions) -> Iterator[Block]:
    yield from pointer(search, options)
    yield ranking.summary_table(search, options)
    yield radius.points_table(search, options)
    for searched in search.sets:
        yield from searched.values(_result(searched, options))


def _map(search: Search, options: RetrievalOptions) -> Iterator[Block]:
    divisors = Control("divisor", choices=titled(ranking.DIVISORS), as_buttons=True, width=260)
    yield Row([Control("top_k", options.map_cutoff, step=10, width=180), divisors])
    yield Text(
        "A script that sorts by distance leaves tied documents in some order, so a paper's figure can lie anywhere "
        "between those with the relevant ones last and first."
    )
    shown = search.sets if options.in_print else (search.focus(options.code_set),)
    yield ranking.conventions_table(shown, options.map_cutoff)
    if not options.in_print:  # It shows what the controls above it change.
        yield ranking.summary_table(search, options)


def _by_radius(search: Search, options: RetrievalOptions) -> Iterator[Block]:
    focus = search.focus(options.code_set)
    points = list(map(focus.result.at, radius.stops(focus)))
    yield Figure(f"The averages of {focus.name}", partial(figures.averages, focus, points))
    yield radius.radius_table(focus)


def _by_rank(search: Search, options: RetrievalOptions) -> Iterator[Block]:
    focus, curves = search.focus(options.code_set), {searched: ranking.by_rank(searched) for searched in search.sets}
    yield Figure("By rank", partial(figures.by_rank, curves, focus), height=420)
    yield ranking.rank_table(focus)


def _search_cost(search: Search, options: RetrievalOptions) -> Iterator[Block]:
    focus, curves = search.focus(options.code_set), {searched: ranking.user_costs(searched) for searched in search.sets}
    yield Text("How far down the results a user has to read, and what the search for them costs.", "hint")
    yield Figure("How far down the results a user has to read", partial(figures.user_costs, curves, focus))
    yield ranking.cost_table(search, options)
    for searched in search.sets:
        yield from searched.values({"cost": ranking.costs(searched, radius.radius_of(searched, options))})


def _worst_queries(search: Search, options: RetrievalOptions) -> Iterator[Block]:
    focus = search.focus(options.code_set)
    if not (worst := codes.worst_queries(focus).index.tolist()):
        yield Text("No query has a relevant document.")
        return
    opened = options.query if options.query is not None and options.query in worst else worst[0]
    queries = focus.codes.queries or focus.codes.documents
    yield codes.worst_table(focus).given(code_set=focus.name)
    yield Control("query", opened, {query: queries.id_of(query) for query in worst}, width=400)
    yield codes.nearest_table(focus, opened).given(code_set=focus.name, query=queries.id_of(opened))


def _result(searched: SearchedSet, options: RetrievalOptions) -> dict[str, Any]:
    result, (target, _) = searched.result, radius.target(searched, options)
    has_target = options.wanted_precision or options.wanted_recall
    return {
        **{name: getattr(result, name) for name in _FIGURES},
        "map_at_k": ranking.map_at(searched, options.map_cutoff, options.divisor),
        "top_k": options.map_cutoff,
        **ranking.top(searched, options.cutoff),
        "cutoff": options.cutoff,
        "divisor": options.divisor,
        "precision": result.precision.tolist(),
        "recall": result.recall.tolist(),
        "at_radius": vars(result.at(radius.radius_of(searched, options))),
        "target": vars(target) if target and has_target else Absent(tuple(vars(result.at(0)))),
    }


SECTIONS: list[Section[Search, RetrievalOptions]] = [
    Section("Summary", _summary),
    Section("mAP", _map),
    Section("By radius", _by_radius, on_request),
    Section("By rank", _by_rank, on_request),
    Section("Worst queries", _worst_queries, on_request, in_report=False),
    Section("Bit balance", codes.bit_balance, on_request),
    Section("Search cost", _search_cost, is_specialist=True),
    Section("Pre-mAP", lambda search, options: [ranking.pre_map_table(search)], is_specialist=True),
]
