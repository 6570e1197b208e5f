"""A whole view at once, for the shells that print it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from evaldial import InputError
from evaldial.hardware import device_faults
from evaldial.readers import Notice
from evaldial_app.core.blocks import Figure, Headline, Row, Text, Values
from evaldial_app.core.options import ViewOptions
from evaldial_app.core.table import Table
from evaldial_app.core.view import AnyView, Dial, Results, Section, Watcher, unwatched


class Part(NamedTuple):
    """A section's sentences, tables and charts, in their order, and any dial of its own whose work is done."""

    title: str
    blocks: list[Text | Table | Figure]
    dial: Dial[Any, Any] | None = None


@dataclass(frozen=True)
class Findings:
    """All that a view has to say. `results` has an entry for each model, for programs to read."""

    headlines: list[Headline]
    parts: list[Part]
    results: list[dict[str, Any]]
    notices: list[Notice]


def findings_of(
    view: AnyView,
    results: Results,
    options: ViewOptions,
    sections: Iterable[Section[Any, Any]],
    *,
    is_strict: bool = True,
    watch: Watcher = unwatched,
) -> Findings:
    """Gather the `sections`. One that cannot be computed is an error if `is_strict`, and else says why."""
    options = options.but(in_print=True)
    parts, notices, by_subject = [], list(results.notices), dict[Any, dict[str, Any]]()
    for section in sections:
        dial = None
        try:
            if section.work:
                section.work.prepare(results, options, watch)
                dial = section.work.dial
            blocks = list(section.blocks(results, options))
        except InputError as error:
            if is_strict:
                raise
            blocks = [Text(str(error))]
        notices += [block for block in blocks if isinstance(block, Notice)]
        for subject, figures in (block for block in blocks if isinstance(block, Values)):
            by_subject.setdefault(tuple(subject.items()), dict(subject)).update(figures)
        if printed := [block for block in blocks if isinstance(block, Text | Table | Figure) and _is_printed(block)]:
            parts.append(Part(section.title, printed, dial))
    notices += (Notice(fault, warning=True) for fault in device_faults())
    headlines = list(view.headlines(results, options))
    return Findings(headlines, parts, list(by_subject.values()), list(dict.fromkeys(notices)))


def banner_of(view: AnyView, results: Results, options: ViewOptions) -> list[str]:
    """The sentences that stand above the dial."""
    return [f"{own.text}." if own.tone == "badge" else own.text for own in _banner(view, results, options)]


def scope_of(view: AnyView, results: Results, options: ViewOptions) -> str:
    """What a chart must say of itself: which rows it is cut down to, and any verdict on a baseline or a policy."""
    banner = _banner(view, results, options)
    return " ".join(own.text + "." * (own.tone == "badge") for own in banner if own.tone in ("badge", "strong"))


def _banner(view: AnyView, results: Results, options: ViewOptions) -> list[Text]:
    rows = (block.items if isinstance(block, Row) else [block] for block in view.banner(results, options))
    return [block for row in rows for block in row if isinstance(block, Text) and block.tone != "hint"]


def _is_printed(block: Text | Table | Figure) -> bool:
    if isinstance(block, Text):
        return block.tone in ("plain", "strong")
    return isinstance(block, Figure) or not block.frame.empty
