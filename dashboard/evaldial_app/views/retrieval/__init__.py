"""Retrieval: which code length, which radius, and what mAP?"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

from evaldial import InputError
from evaldial_app.core.blocks import Block, Changes, Control, Headline, Row
from evaldial_app.core.change.runs import over_runs
from evaldial_app.core.view import AnyView, Dial, Measuring, View
from evaldial_app.inputs.codes import CODES, CodeCollection
from evaldial_app.views.retrieval import radius
from evaldial_app.views.retrieval.change import MeasuredCodes
from evaldial_app.views.retrieval.dial import board
from evaldial_app.views.retrieval.floats.section import SECTION as FLOATS
from evaldial_app.views.retrieval.neighbours import near
from evaldial_app.views.retrieval.neighbours.dial import board as near_board
from evaldial_app.views.retrieval.neighbours.sections import SECTIONS as NEAR_SECTIONS
from evaldial_app.views.retrieval.options import RetrievalOptions
from evaldial_app.views.retrieval.search import Search, search_of
from evaldial_app.views.retrieval.sections import SECTIONS


def _headlines(search: Search, options: RetrievalOptions) -> Iterator[Headline]:
    for searched in search.sets:
        yield radius.headline(search, searched, radius.radius_of(searched, options), radius.detail(searched, options))


def _sidebar(collection: CodeCollection, search: Search | None, options: RetrievalOptions) -> Iterator[Block]:
    if search is None:
        return
    focus = search.focus(options.code_set)

    def turn_to(name: str, now: RetrievalOptions) -> Changes:
        """Move the focus. The radius is kept only at the same code length, since at another it means something else."""
        is_alike = search.focus(name).result.bits == focus.result.bits
        return {"code_set": name, "radius": now.radius if is_alike else None, "query": None}

    def aim(name: str, share: float | None, now: RetrievalOptions) -> Changes:
        """Set one target in place of the other, and move the dial to it."""
        targets = {"wanted_precision": None, "wanted_recall": None, name: share}
        point = radius.target(focus, now.but(**targets))[0] if share else None
        return {**targets, "radius": point.radius if point else radius.radius_of(focus, now)}

    yield search.picker(options.code_set, turn_to)
    targets = ("wanted_precision", "wanted_recall")
    yield Row([Control(name, as_percent=True, placeholder="Target", changes=partial(aim, name)) for name in targets])


def _from_command(paths: list[Path], options: RetrievalOptions) -> tuple[list[Path], RetrievalOptions]:
    if options.wanted_precision and options.wanted_recall:
        raise InputError("Give --target-precision or --target-recall, not both.")
    return paths, options


_MEASURING = Measuring[Search, RetrievalOptions](
    lambda search, options: [MeasuredCodes(own) for searched in search.sets for own in searched.apart()],
    lambda search, options: options.but(code_set=None, rescore=None),
)


def _variant(collection: CodeCollection) -> AnyView:
    """Codes without labels get a view of their neighbours, and those with floats get one more section."""
    view: AnyView = _UNLABELLED if collection.is_doubtful else VIEW
    if not any(code_set.float_arguments for code_set in collection.usable):
        return view
    return replace(view, sections=[view.sections[0], FLOATS, *view.sections[1:]])


VIEW = View(
    name="retrieval",
    title="Retrieval",
    question="Which code length, and which radius? Precision and recall by radius, "
    "tie-aware mAP and nDCG, and what is lost against the floats. "
    "Without labels, it shows which codes are near each other, with the sections 'Pairs at the edge' and 'Groups'.",
    input=CODES,
    options=RetrievalOptions,
    compute=search_of,
    focus="code_set",
    headlines=_headlines,
    dial=Dial("radius", board),
    sections=[*SECTIONS, over_runs(_MEASURING)],
    measuring=_MEASURING,
    sidebar=_sidebar,
    from_command=_from_command,
    variant=_variant,
)

_UNLABELLED: AnyView = replace(
    cast(AnyView, VIEW),
    compute=near.compute,
    headlines=near.headlines,
    dial=Dial("radius", near_board),
    sections=NEAR_SECTIONS,
    sidebar=near.sidebar,
    measuring=None,
)
