"""The first screen, computed into the cache while the visitor's browser is still loading the page."""

import inspect
from contextlib import suppress

from evaldial import EvaldialError
from evaldial.readers import named_apart, open_path
from evaldial_app.core.bundled import SAMPLE_FOLDER
from evaldial_app.core.hardware import Hardware
from evaldial_app.core.input import Request
from evaldial_app.core.reading import read
from evaldial_app.shells.page.runs import lands_on_runs
from evaldial_app.shells.page.served import landing_view, served_paths
from evaldial_app.shells.page.site import Site
from evaldial_app.shells.page.waiting import TakesLongError, refuse


def work_ahead(site: Site) -> None:
    """Do what the first page will do, short of work that has a progress bar. The page reports whatever fails here."""
    inspect.stack()  # Streamlit asks for one in its first run, and the first has to look up every module's file.
    with suppress(EvaldialError, MemoryError, TakesLongError):
        paths = () if lands_on_runs(site) else site.paths
        view = landing_view(paths)
        sample = str(SAMPLE_FOLDER / next(iter(view.input.samples)))
        items = named_apart([open_path(path) for path in served_paths(view.input, paths) or [sample]])
        hardware, options = Hardware(site.settings.device, site.settings.scheduler), view.options()
        reading = read(view, Request(tuple(items), view.input.choices(), hardware=hardware), options)
        if not reading.data.is_empty:
            view, options = reading.view, reading.view.options()
            results = view.compute(reading.data, options, refuse)
            view.dial.board(results, view.dial.started(results, options))
