"""Starting the dashboard's server."""

import gc
import importlib
import socket
import threading
import tomllib
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from evaldial import InputError
from evaldial_app.core.bundled import STREAMLIT_CONFIG
from evaldial_app.hosting.access import AccessMiddleware
from evaldial_app.hosting.head_start import HeadStart
from evaldial_app.settings import LOOPBACK_NAMES, Settings, is_loopback
from evaldial_app.shells.page.site import Site

_USUAL_PORTS = range(8501, 8601)
_SHARED_UPLOAD_MB = 200
# Python's own figure. The command line collects rarely, for a quick start, and a server that did so would hold
# on to hundreds of MB of old uploads, which sit in cycles.
_OBJECTS_BETWEEN_COLLECTIONS = 700


def serve(paths: Sequence[str], settings: Settings, *, browser: bool, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` is given the dashboard's address."""
    _check_store(settings)
    host, port = settings.host, _free_port(settings.host, settings.port)
    settings = settings.but(port=port)
    name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    hosts = [*LOOPBACK_NAMES, host, *settings.allowed_hosts] if is_loopback(host) or settings.allowed_hosts else []
    config = dict(_flattened(tomllib.loads(STREAMLIT_CONFIG.read_text(encoding="utf-8"))))
    config |= {
        "server.address": host,
        "server.port": port,
        "server.baseUrlPath": settings.base_path,
        "server.allowedHosts": hosts,
        "server.maxUploadSize": settings.upload_mb
        or (_SHARED_UPLOAD_MB if settings.serves_others else config["server.maxUploadSize"]),
        "server.headless": not browser,
        "logger.hideWelcomeMessage": True,  # To print it, Streamlit may ask a web service for our address.
        "logger.level": "warning",
    }
    if settings.embedded:
        config |= {"server.xsrfCookieSameSite": "none", "server.xsrfCookiePartitioned": True}

    site, browser_is_busy = Site(tuple(paths), settings, is_guarded=True), threading.Event()
    warm_up = threading.Thread(target=_warm_up, args=(site, browser_is_busy), daemon=True)

    def run_once() -> None:
        browser_is_busy.set()
        warm_up.join()
        from evaldial_app.shells.page.frame import show_site

        show_site(site)

    @asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[None]:
        warm_up.start()
        announce(f"http://{name}:{port}/{settings.base_path}".removesuffix("/"))
        yield

    middleware = [Middleware(AccessMiddleware, settings, hosts)]
    if not settings.serves_others:
        middleware.append(Middleware(HeadStart, sent=browser_is_busy))
    st.App(run_once, lifespan=lifespan, middleware=middleware).run(config=config)


def _check_store(settings: Settings) -> None:
    if ":" in settings.store:  # A folder needs no check, and the import would hold up every start.
        from evaldial_app.sharing.store import Store

        Store(settings).check()


def _warm_up(site: Site, browser_is_busy: threading.Event) -> None:
    """Import the pages, and start on the first. That holds up requests, so those of a first visit go first."""
    browser_is_busy.wait(timeout=1)
    importlib.import_module(f"{__package__}.frame")
    from evaldial_app.shells.page.ahead import work_ahead

    gc.freeze()  # Collections need not walk all that is imported, again and again.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    threading.Thread(target=work_ahead, args=(site,), daemon=True).start()


def _free_port(host: str, wanted: int | None) -> int:
    for port in _USUAL_PORTS if wanted is None else [wanted]:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            with socket.create_server((host, port), family=family):
                return port
        except OSError as error:
            reason = error.strerror
    raise InputError(f"Cannot listen on {host}, port {port}: {reason}. Try another --host or --port.")


def _flattened(section: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in section.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
