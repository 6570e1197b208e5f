"""A set of codes against its baseline, and over runs."""

from typing import Any, Self

import numpy as np
import pandas as pd

from evaldial import Undefined, icc
from evaldial.decisions import paired_means
from evaldial.phrases import listed
from evaldial_app.core.blocks import Block, Text
from evaldial_app.core.cache import cached
from evaldial_app.core.change import parts
from evaldial_app.core.measured import Estimate, Measured, Moves, Pairing
from evaldial_app.core.table import Table
from evaldial_app.views.retrieval.search import SearchedSet
from evaldial_app.views.retrieval.terms import TERMS

_FIGURES = {"map": TERMS["map"]}


class MeasuredCodes(Measured):
    figures, units = _FIGURES, ("query", "queries")

    def __init__(self, searched: SearchedSet) -> None:
        self.searched, self.subject, self.size = searched, {"name": searched.name}, searched.result.n_judged

    def estimates(self, level: float) -> list[Estimate]:
        if not self.size:
            return [Estimate(*[Undefined("no query has a relevant document")] * 3)]
        precisions = _queries(self.searched)["ap"].to_numpy()
        return [Estimate(self.searched.result.map, *icc(precisions[:, None]).mean_interval(level))]

    def paired(self, baseline: Self, level: float) -> Pairing | str:
        if isinstance(both := _shared(self.searched, baseline.searched), str):
            return both
        only_new, only_old = (_queries(side.searched).index.difference(both.index) for side in (self, baseline))
        sentences = [f"The queries are matched by {both.index.name}, with {len(both):,} in common."] + [
            f"Only the {side} has {len(alone):,} more, left out: {listed(alone, 5)}."
            for side, alone in (("candidate", only_new), ("baseline", only_old))
            if len(alone)
        ]
        if len({sizes := (self.searched.result.n_documents, baseline.searched.result.n_documents), sizes[::-1]}) > 1:
            sentences.append("The candidate searches {:,} documents, and the baseline {:,}.".format(*sizes))
        difference = paired_means(both["ap"], both["ap before"], level=level)
        return Pairing(difference, len(both), " ".join(sentences), len(only_new), len(only_old))

    def moves(self, baseline: Self, level: float) -> Moves:
        both = _shared(self.searched, baseline.searched)
        assert not isinstance(both, str)
        moves = (both["ap"] - both["ap before"]).round(12).sort_values(kind="stable")
        lost = both.loc[moves.index[moves < 0][: parts.MOST_LISTED]]
        rows = [
            {"query": query, "before": before, "after": after, "difference": after - before}
            for query, before, after in zip(lost.index, lost["ap before"], lost["ap"], strict=True)
        ]
        figures: dict[str, Any] = {
            "n_lost": int((moves < 0).sum()),
            "n_gained": int((moves > 0).sum()),
            "queries": rows,
        }
        counts = f"Average precision fell for {figures['n_lost']:,} of the queries"
        blocks: list[Block] = [Text(f"{counts}, and rose for {figures['n_gained']:,}.")]
        if 1 < both["label"].nunique() <= len(both) / 5:
            by_label = {
                str(label): (len(own), paired_means(own["ap"], own["ap before"], level=level))
                for label, own in both.groupby("label")
            }
            tables, figures["labels"] = parts.losses("label", by_label, level)
            blocks += tables
        if rows:
            blocks.append(Table.of("Queries that lost most: any one may be noise", rows, TERMS | parts.TERMS))
        return Moves(blocks, figures)


@cached
def _queries(searched: SearchedSet) -> pd.DataFrame:
    """Each judged query's average precision and label, by its id, or by its row where ids are lacking or repeat."""
    side, precisions = searched.codes.queries or searched.codes.documents, searched.result.average_precisions()
    rows = np.flatnonzero(~np.isnan(precisions)).tolist()
    ids = pd.Index(map(side.id_of, rows), name="row" if side.ids is None else "id")
    index = ids if ids.is_unique else pd.Index(map(str, rows), name="row")
    return pd.DataFrame({"ap": precisions[rows], "label": list(map(side.label_of, rows))}, index)


@cached
def _shared(new: SearchedSet, old: SearchedSet) -> pd.DataFrame | str:
    """The queries that both have, or else why there are none."""
    own, other = _queries(new), _queries(old)
    if "row" in (own.index.name, other.index.name):
        if own.index.name != other.index.name or new.result.n_queries != old.result.n_queries:
            return "The queries of the candidate and the baseline differ in number, or only one side has ids."
        if not own["label"].equals(other["label"]) and own["label"].notna().any() and other["label"].notna().any():
            return "The queries have no ids, and their labels differ row by row."
    both = own.join(other.add_suffix(" before"), how="inner")
    return "The candidate and the baseline have no query in common." if both.empty else both
