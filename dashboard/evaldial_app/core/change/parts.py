"""Which parts of the data lost most: slices of rows, or the queries of a class."""

from collections.abc import Mapping
from statistics import NormalDist
from typing import Any

from evaldial.decisions import Difference
from evaldial_app.core.blocks import Block, Text
from evaldial_app.core.formats import count, decimal, signed
from evaldial_app.core.table import Table
from evaldial_app.core.term import Term

MOST_LISTED = 50

TERMS = {
    "n": Term("Size", "How many both sides have of it.", count),
    "before": Term("Before", "The baseline's figure.", decimal),
    "after": Term("After", "The candidate's figure.", decimal),
    "difference": Term("Change", "After less before.", signed),
}


def loss(figures: Difference) -> float:
    return figures.difference if figures.lower_is_better else -figures.difference


def losses(
    noun: str, parts: Mapping[str, tuple[int, Difference]], level: float
) -> tuple[list[Block], list[dict[str, Any]]]:
    """Tables of the `parts` that lost, each given with its size and its interval at `level`; and all their rows.

    A loss is significant if its interval, stretched for the number of parts as Bonferroni would, still leaves out 0.
    """
    normal, tail = NormalDist(), (1 - level) / 2
    stretch, rows = normal.inv_cdf(tail / max(len(parts), 1)) / normal.inv_cdf(tail), []
    lost = [(name, size, figures) for name, (size, figures) in parts.items() if loss(figures) > 0]
    for name, size, figures in sorted(lost, key=lambda part: -loss(part[2])):
        doubt = figures.difference - figures.low if figures.lower_is_better else figures.high - figures.difference
        values = {"before": figures.second, "after": figures.first, "difference": figures.difference}
        rows.append({noun: name, "n": size, **values, "is_significant": bool(loss(figures) > stretch * doubt)})
    if not rows:
        return [Text(f"No {noun} lost.")], rows
    terms = TERMS | {noun: Term(noun.capitalize(), f"The {noun} that lost.")}
    return kept_apart(f"Losses by {noun}", rows, terms), rows


def kept_apart(title: str, rows: list[dict[str, Any]], terms: Mapping[str, Term], **settings: Any) -> list[Block]:
    """A table of the first `rows` that are significant, and another of the first that are not."""
    tables: list[Block] = []
    for is_significant, ending in ((True, "significant, allowing for their number"), (False, "may be noise")):
        if own := [row for row in rows if row["is_significant"] == is_significant]:
            note = f"The first {MOST_LISTED} of {len(own):,}." * (len(own) > MOST_LISTED)
            table = Table.of(f"{title}: {ending}", own[:MOST_LISTED], terms, note).without("is_significant")
            tables.append(Table(**vars(table) | settings))
    return tables
