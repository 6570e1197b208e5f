"""A report as one HTML file that opens offline, with its dials still live."""

from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from evaldial_app.core import dial
from evaldial_app.core.blocks import Figure, Text
from evaldial_app.core.dial import packed
from evaldial_app.core.dial.board import Chart
from evaldial_app.core.table import Table
from evaldial_app.shells.report.contents import MOST_ROWS, Report

_HERE = Path(__file__).parent


def to_html(report: Report) -> bytes:
    import jinja2

    charts: list[Any] = [vars(Chart.of(figure.title, figure.make())) | {"marks": []} for figure in report.figures]
    dials = [{"board": board.data, "value": value} for board, value in report.boards]
    template = jinja2.Template((_HERE / "report.html").read_text(encoding="utf-8"), autoescape=True, trim_blocks=True)
    html: str = template.render(
        title=report.view.title,
        version=version("evaldial"),
        findings=report.findings,
        parts=[(part.title, bool(part.dial), list(map(_shown, part.blocks))) for part in report.findings.parts],
        options=report.settings,
        files=report.files,
        style=dial.STYLE + Table.STYLE + (_HERE / "report.css").read_text(encoding="utf-8"),
        script=dial.SCRIPT + packed.SCRIPT + (_HERE / "report.js").read_text(encoding="utf-8"),
        data=packed.data({"dials": dials, "charts": charts}),
        plotly=packed.plotly(),
    )
    return html.encode(errors="replace")


def _shown(block: Text | Table | Figure) -> dict[str, Any]:
    """A block as the template takes it."""
    if isinstance(block, Table):
        table = block.brief()
        return {"table": replace(table, frame=table.frame.head(MOST_ROWS)), "more": len(table.frame) - MOST_ROWS}
    return {"chart": block.title} if isinstance(block, Figure) else block._asdict()
