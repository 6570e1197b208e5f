"""The server as the pages see it, and what its visitor may do."""

from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import streamlit as st

from evaldial_app.settings import Settings, is_loopback

if TYPE_CHECKING:  # It would load pandas, before the server listens.
    from evaldial_app.sharing.store import Store

_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip", "Via")


@dataclass(frozen=True)
class Site:
    """A server's settings and the `paths` named at its launch. If it `is_guarded`, it has asked for the password."""

    paths: tuple[str, ...]
    settings: Settings
    is_guarded: bool = False

    @property
    def store(self) -> "Store":
        from evaldial_app.sharing.store import Store

        return Store(self.settings)

    @property
    def is_local(self) -> bool:
        """Whether the visitor sits at the server's machine, and so may name any of its files."""
        return self.why_no_paths is None

    @property
    def why_no_paths(self) -> str | None:
        """Why the visitor may name no path, as a clause."""
        headers = st.context.headers
        host = headers.get("Host", "localhost")
        is_proxied = any(map(headers.get, _PROXY_HEADERS))
        is_direct = urlsplit(headers.get("Origin", f"//{host}")).netloc == host and not is_proxied
        if self.settings.serves_others:
            return "this server opens no path, since it is set up for others to reach"
        if not (is_loopback(urlsplit(f"//{host}").hostname) and is_direct):
            return "this server opens no path for a visit that comes through a proxy or under another name"
        return None

    @property
    def audience(self) -> str:
        """Who can follow a link to this server."""
        who = "Anyone on this machine" if self.is_local else "Anyone who can reach this server"
        return f"{who}, with this link{' and the password' * bool(self.settings.password)},"


def site() -> Site:
    current: Site = st.session_state["site"]
    return current
