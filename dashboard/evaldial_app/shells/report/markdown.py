"""Findings in Markdown: a whole report, or a short summary for a pull request's comment or a CI job's page."""

from collections.abc import Iterator, Sequence

from evaldial_app.core import escape
from evaldial_app.core.blocks import Headline, Text
from evaldial_app.core.table import Table
from evaldial_app.shells.findings import Findings
from evaldial_app.shells.report.contents import MOST_ROWS, Report

_MOST_HEADLINES, _MOST_ROWS, _LONGEST_CELL = 5, 20, 160
_MOST_CHARACTERS = 60_000  # GitHub refuses a comment of over 65,536.


def to_markdown(report: Report) -> bytes:
    """All of a report but its charts."""
    findings, notices = report.findings, report.findings.notices
    paragraphs = [f"# {escape.comment(report.view.title)}", *map(_headline, findings.headlines)]
    paragraphs += _bullets([notice.text for notice in notices if notice.warning], "Warning: ")
    parts = {part.title: [text for own in part.blocks for text in _block(own, MOST_ROWS)] for part in findings.parts}
    parts["Options"] = _bullets([f"{name}: {value}" for name, value in report.settings])
    files = [f"{file.name}: SHA-256 {file.digest}" for file in report.files]
    parts["Data"] = _bullets([*files, *(notice.text for notice in notices if not notice.warning)])
    for title, texts in parts.items():
        paragraphs += [f"## {escape.comment(title)}", *texts] if texts else []
    return ("\n\n".join(paragraphs) + "\n").encode(errors="replace")


def summary(title: str, findings: Findings, failures: Sequence[str]) -> str:
    """The verdict and the first table, and then all else folded. Columns that hold the data itself are kept."""
    leading = ([own for own in findings.headlines if own.is_of_change] or findings.headlines)[:_MOST_HEADLINES]
    tables = (block for part in findings.parts for block in part.blocks if isinstance(block, Table))
    first, warnings = next(tables, None), [notice.text for notice in findings.notices if notice.warning]
    paragraphs = [f"### {escape.comment(title)}", *map(_headline, leading)]
    paragraphs += [f"**Failed:** {escape.comment(line)}" for line in failures[:_MOST_HEADLINES]]
    paragraphs += [
        *(_table(first, _MOST_ROWS, is_titled=False) if first else ()),
        *_bullets(warnings[:_MOST_HEADLINES], "Warning: "),
    ]
    folded = {
        "Other findings": [_headline(own) for own in findings.headlines if own not in leading],
        **{
            part.title: [text for block in part.blocks if block is not first for text in _block(block)]
            for part in findings.parts
        },
        "Notes": _bullets(
            [notice.text for notice in findings.notices if notice.text not in warnings[:_MOST_HEADLINES]]
        ),
    }
    for name, texts in folded.items():
        details = "\n\n".join([f"<details><summary>{escape.html(name)}</summary>", *texts, "</details>"])
        if sum(map(len, paragraphs)) + len(details) > _MOST_CHARACTERS:
            paragraphs.append(f"{escape.comment(name)} is left out for its length.")
        elif texts:
            paragraphs.append(details)
    return "\n\n".join(paragraphs)


def _headline(headline: Headline) -> str:
    return f"**{escape.comment(headline.verdict)}** {escape.comment(f'{headline.detail} {headline.warning}')}".strip()


def _bullets(texts: Sequence[str], opening: str = "") -> list[str]:
    return ["\n".join(f"- {opening}{escape.comment(text)}" for text in texts)] if texts else []


def _block(block: object, most_rows: int = _MOST_ROWS) -> Iterator[str]:
    if isinstance(block, Text):
        yield f"**{escape.comment(block.text)}**" if block.tone == "strong" else escape.comment(block.text)
    elif isinstance(block, Table):
        yield from _table(block, most_rows, is_titled=True)


def _table(table: Table, most_rows: int, *, is_titled: bool) -> Iterator[str]:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |"

    terms, more = list(map(table.term, table.frame.columns)), len(table.frame) - most_rows
    cells = Table(table.title, table.frame.head(most_rows), table.terms).written().to_numpy()
    rows = [[escape.comment(cell[:_LONGEST_CELL] + "…" * (len(cell) > _LONGEST_CELL)) for cell in row] for row in cells]
    head = [[escape.comment(term.label) for term in terms], ["---:" if term.is_number else "---" for term in terms]]
    if is_titled:
        yield f"*{escape.comment(table.brief().title if table.whose else table.title)}*"
    yield "\n".join(map(line, [*head, *rows]))
    if note := f"{table.note} {f'{more:,} more rows are left out here.' * (more > 0)}".strip():
        yield escape.comment(note)
