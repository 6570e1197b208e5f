"""The sections of codes without labels."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from evaldial import InputError
from evaldial.phrases import counted
from evaldial_app.core.blocks import Block, Text
from evaldial_app.core.table import Table
from evaldial_app.core.view import Section, on_request
from evaldial_app.views.retrieval import codes
from evaldial_app.views.retrieval.floats.section import pointer
from evaldial_app.views.retrieval.neighbours.near import NearSet, figures_at, radius_of, stops
from evaldial_app.views.retrieval.options import RetrievalOptions
from evaldial_app.views.retrieval.sets import Sets
from evaldial_app.views.retrieval.terms import TERMS


def _row(near: NearSet, radius: int) -> dict[str, Any]:
    return {"code_set": near.name, "bits": near.bits, "radius": radius, **figures_at(near, radius)}


def _summary(sets: Sets[NearSet], options: RetrievalOptions) -> Iterator[Block]:
    yield from pointer(sets, options)
    yield Table.of("At the radius", (_row(near, radius_of(near, options)) for near in sets.sets), TERMS)
    for near in sets.sets:
        radius = radius_of(near, options)
        sizes = {name: getattr(near, name) for name in ("bits", "n_queries", "n_documents")}
        by_radius = {name: getattr(near.result, name).tolist() for name in ("n_with_neighbour", "n_pairs")}
        yield from near.values(sizes | by_radius | {"at_radius": {"radius": radius, **figures_at(near, radius)}})


def _edge(sets: Sets[NearSet], options: RetrievalOptions) -> Iterator[Block]:
    near = sets.focus(options.code_set)
    radius, documents = radius_of(near, options), near.codes.documents
    if not len(within := np.flatnonzero(near.result.pair_counts[: radius + 1])):
        yield Text(f"No pair lies within radius {radius}.")
        return
    distance = int(within[-1])
    pairs, count = near.result.pairs_at(distance), int(near.result.pair_counts[distance])
    listed = "" if len(pairs.first) == count else f" Listed are {len(pairs.first):,}, at even steps through them."
    farthest = f"The farthest within radius {radius}: {counted(count, 'pair')} at distance {distance}."
    outcome = "the radius is too wide" if distance else "no radius can part them, since their codes are equal"
    yield Text(f"{farthest}{listed} If many of these are no true matches, {outcome}.")
    first = "query" if near.codes.queries else "item"
    second = "document" if near.codes.queries else "neighbour"
    columns = {
        first: list(map((near.codes.queries or documents).id_of, pairs.first.tolist())),
        second: list(map(documents.id_of, pairs.second.tolist())),
    }
    frame = pd.DataFrame(columns).assign(distance=distance)
    yield Table("Pairs at the edge", frame, TERMS, whose=near.name).given(code_set=near.name, radius=radius)


def _groups(sets: Sets[NearSet], options: RetrievalOptions) -> Iterator[Block]:
    near = sets.focus(options.code_set)
    if near.codes.queries:
        raise InputError("Groups are found within one set. To see those of the documents, leave the queries out.")
    groups = near.result.groups(radius := radius_of(near, options))
    sizes = np.bincount(groups)[groups]
    if not len(rows := np.lexsort((groups, -sizes))[: np.count_nonzero(sizes > 1)]):
        yield Text(f"No pair lies within radius {radius}.")
        return
    yield Text("A chain of pairs within the radius joins a group, so two of its items can be much farther apart.")
    columns = {
        "group": pd.factorize(groups[rows])[0] + 1,
        "group_size": sizes[rows],
        "item": list(map(near.codes.documents.id_of, rows.tolist())),
        "nearest_distance": near.result.nearest[rows],
    }
    yield Table("Groups", pd.DataFrame(columns), TERMS, whose=near.name).given(code_set=near.name, radius=radius)


def _by_radius(sets: Sets[NearSet], options: RetrievalOptions) -> Iterator[Block]:
    near = sets.focus(options.code_set)
    yield Table.of("By radius", (_row(near, radius) for radius in stops(near)), TERMS).without("bits")


SECTIONS: list[Section[Any, RetrievalOptions]] = [
    Section("Summary", _summary),
    Section("Pairs at the edge", _edge, on_request, in_report=False),
    Section("Groups", _groups, on_request, in_report=False),
    Section("By radius", _by_radius, on_request),
    Section("Bit balance", codes.bit_balance, on_request),
]
