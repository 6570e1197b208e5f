"""One of a report's charts as an image for print. Plotly draws only in a browser, which Kaleido runs unseen."""

from evaldial import ChoiceError, UnavailableError
from evaldial.phrases import quoted
from evaldial_app.core.blocks import Figure
from evaldial_app.core.pictures import Picture, paper, picture_of, pictures_of
from evaldial_app.core.view import Format
from evaldial_app.shells.findings import scope_of
from evaldial_app.shells.report.contents import Report

_NO_BROWSER = (
    "A {format} is drawn by Chrome, Chromium, Edge or Brave, and none was found. Install one, as with "
    "`apt install chromium` or `kaleido_get_chrome`, or set BROWSER_PATH to it. HTML and Markdown need none."
)


def to_image(report: Report, format: Format, chart: str | None) -> bytes:
    """`chart` is a title, or a number from 1."""
    import kaleido
    from kaleido.errors import BrowserClosedError, BrowserFailedError, ChromeNotFoundError

    figure = paper.for_print(_chosen(report, chart or "1"))
    size = {side: figure["layout"][side] for side in ("width", "height")}
    settings = {"format": format.lower(), "scale": paper.PNG_SCALE if format == "PNG" else 1, **size}
    try:
        # By default it would fetch MathJax from the web.
        content: bytes = kaleido.calc_fig_sync(figure, settings, kopts={"mathjax": False})
    except ChromeNotFoundError as error:
        raise UnavailableError(_NO_BROWSER.format(format=format)) from error
    except (BrowserClosedError, BrowserFailedError, TimeoutError, OSError) as error:
        raise UnavailableError(f"The browser for a {format} failed. Set BROWSER_PATH to one that runs.") from error
    return content


def _chosen(report: Report, chart: str) -> Picture:
    """The dials' charts come first, and of those a section's, since it is there only if it was asked for."""
    scope = scope_of(report.view, report.results, report.options)
    of_dials = [picture for board in reversed(report.boards) for picture in pictures_of(*board, scope)]
    charts: list[Picture | Figure] = [*of_dials, *report.figures]
    for number, own in enumerate(charts, start=1):
        if chart.casefold() in (str(number), own.title.casefold()):
            return picture_of(own, scope) if isinstance(own, Figure) else own
    titles = [own.title for own in charts]
    raise ChoiceError(f"There is no chart {quoted(chart)}. Give a title, or its number from 1.", {"figure": titles})
