"""A view as one file: HTML with its dial still live, Markdown, or a chart for print."""

from pathlib import Path

from evaldial import InputError
from evaldial_app.core.view import Format
from evaldial_app.shells.report.contents import Report
from evaldial_app.shells.report.html import to_html
from evaldial_app.shells.report.image import to_image
from evaldial_app.shells.report.markdown import to_markdown
from evaldial_app.shells.saving import Output, check_name

IMAGES: tuple[Format, ...] = ("PNG", "SVG", "PDF")


def format_of(path: Path, chart: str | None) -> Format:
    """The format that `path` is named for. A name that promises none gets HTML."""
    format = check_name(path, "HTML", "Markdown", *IMAGES)
    if chart is not None and format not in IMAGES:
        raise InputError(f"One chart is written as .png, .svg or .pdf, but {path} would be {format}.")
    return format


def output_of(report: Report, path: Path, chart: str | None = None) -> Output:
    if (format := format_of(path, chart)) in IMAGES:
        return Output(path, format, to_image(report, format, chart))
    return Output(path, format, to_html(report) if format == "HTML" else to_markdown(report))
