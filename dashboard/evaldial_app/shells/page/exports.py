"""The ways out of a page: its link, its report, its charts, and the command that gives the same figures."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from evaldial.phrases import listed
from evaldial_app.core.cache import digest_of
from evaldial_app.core.input import Offer
from evaldial_app.core.options import POLICY_FILE, ViewOptions
from evaldial_app.core.pictures import pictures_of
from evaldial_app.core.reading import Read
from evaldial_app.core.view import AnyView, Results
from evaldial_app.sharing.offer import offer_of
from evaldial_app.shells.command import PLAN_FILE, command_for
from evaldial_app.shells.findings import scope_of
from evaldial_app.shells.page import made_shares, state
from evaldial_app.shells.page.charts import show_pictures
from evaldial_app.shells.page.copyable import show_copyable
from evaldial_app.shells.page.downloads import download_button
from evaldial_app.shells.page.files import OpenFiles
from evaldial_app.shells.page.made_shares import MadeShare
from evaldial_app.shells.page.messages import explained, say
from evaldial_app.shells.page.policy import policy_text
from evaldial_app.shells.page.selection import Selection, as_options, selection_of
from evaldial_app.shells.page.site import site
from evaldial_app.shells.page.state import Place
from evaldial_app.shells.report.contents import Report
from evaldial_app.shells.report.html import to_html


def show_exports(reading: Read, files: OpenFiles, results: Results) -> None:
    view = reading.view

    def report() -> bytes:
        return to_html(Report(view, files.request, results, state.unpinned(view.options)))

    file = f"{view.name}.html"
    with st.container(horizontal=True, key="exports", width="content", gap="xsmall"):
        charts = st.popover("Charts", icon=":material/image:", type="tertiary", key="charts panel", on_change="rerun")
        download_button("Report", report, file, key="report", type="tertiary", help="One HTML file that opens offline.")
        panel = st.popover("Share", icon=":material/share:", type="tertiary", key="share panel", on_change="rerun")
    if charts.open:
        options = view.dial.started(results, state.current(view.options))
        with charts:
            show_pictures(pictures_of(*view.dial.board(results, options), scope_of(view, results, options)), key="dial")
    if panel.open:
        with panel, st.container(width=460), explained():
            if site().is_local:
                say("This server is on your own machine, so a link reaches nobody else. Send the report instead.")
                download_button("Download the report", report, file, key="report too", type="primary")
            made_shares.show_revoked()
            with st.expander("A link for this machine") if site().is_local else st.container():
                shown = _show_link(reading, files)
            made_shares.show_others([share for share in made_shares.live_shares() if share.id != shown], _revoking_link)
            made_shares.sync_with_browser()
            _show_command(view, files, view.dial.started(results, state.unpinned(view.options)))


def show_revoking() -> bool:
    """The page of an owner's link. It asks first, since chat programs open links to preview them."""
    if (key := st.query_params.get("revoke")) is None:
        return False
    say("Revoking deletes the shared data, and its link stops working.")
    if st.button("Revoke the share", type="primary"):
        say("The share is revoked." if site().store.revoke(key) else "There is no such share. It may be gone already.")
    return True


def _show_command(view: AnyView, files: OpenFiles, options: ViewOptions) -> None:
    if len(files.paths) < len(files.items):
        st.caption("The command for these figures would need files that only the server has.")
    elif command := command_for(view, files.request, options, files.paths, state.current(Place).tab):
        show_copyable("The command for these figures", command.line, key="command")
        if command.plan:
            download_button(f"Download {PLAN_FILE}", command.plan.to_json, PLAN_FILE, key="plan", type="tertiary")
        if text := policy_text(view):
            st.caption("The command gives the figures at the policy's own threshold.")
            download_button(f"Download {POLICY_FILE}", lambda: text, POLICY_FILE, key="policy", type="tertiary")
    else:
        st.caption("The command for these figures needs every question about the files to be answered.")


@explained()
def _show_link(reading: Read, files: OpenFiles) -> str | None:
    """Returns the id of the share whose link it shows, if it shows one."""
    view = reading.view
    if not any(key.startswith(("upload:", "path:")) for key in files.items):
        show_copyable(
            "This link opens this view", _link(_query(view, selection_of(view.input), files.mark)), key="link"
        )
        return None
    if not site().settings.store_mb:
        say("This server stores no shares, so a link cannot carry your files. Send the report.")
        return None
    offer, n_own = offer_of(reading, dict(state.current(view.options)))
    if (share := _offer_to_store(files, offer, [file for side in reading.sides for file in side.data.errors])) is None:
        return None
    keys, usual = tuple(f"share:{share.id}/{place}" for place in range(share.n_files)), view.input.choices()
    by_key = {key: chosen for key, chosen in zip(keys, offer.choices, strict=False) if chosen != usual}
    stored = Selection(keys, usual, by_key, keys[n_own:] if files.request.baseline else ())
    made_shares.remember(share := share.but(link=_link(_query(view, stored, None, with_plan=False))))
    show_copyable(f"{site().audience} sees this view until {share.until}", share.link, key="link")
    show_copyable("Keep this one to yourself, to revoke the share later", _revoking_link(share), key="revoking")
    made_shares.show_revoke_button(share)
    return share.id


def _offer_to_store(files: OpenFiles, offer: Offer, unread: Sequence[str]) -> MadeShare | None:
    """The live share of just these files and columns: one from earlier, or one that is asked for now."""
    live, opening = made_shares.live_shares(), st.empty()
    chosen = st.multiselect("Also store", offer.optional, placeholder="Nothing else") if offer.optional else []
    items, columns = files.request.all_items, [*offer.needed, *sorted(chosen)]
    digest = digest_of(*items, files.request.usual, files.request.by_file, len(files.request.items), *columns)
    share = next((share for share in live if share.digest == digest), None)
    kind: Any = "secondary" if site().is_local else "primary"
    if share is None and (button := st.empty()).button("Store and make a link", type=kind):
        with st.spinner("Storing…", show_time=True):
            left_out = (*(name for name in offer.optional if name not in chosen), *unread)
            saved = site().store.save(bundle := offer.pack(chosen)._replace(left_out=left_out))
            share = MadeShare(
                owner_key=saved.owner_key,
                expires=saved.expires,
                digest=digest,
                n_files=len(bundle.files),
                contents=f"{listed(columns, 40)} of {listed((item.name for item in items), 4, quote=False)}",
            )
            made_shares.remember(share)
        button.empty()
    if share:
        say(f"This share holds {share.contents}.", opening.markdown)
    else:
        private = "Your files are private until you share them. That" if not live else "A new share"
        rest = " Of the rest it stores only the names, to tell its readers." * bool(
            unread or len(chosen) < len(offer.optional)
        )
        say(f"{private} stores {listed(columns, 40)} for {site().settings.share_days:g} days.{rest}", opening.markdown)
    return share


def _revoking_link(share: MadeShare) -> str:
    return _link({"revoke": [share.owner_key]})


def _query(view: AnyView, selection: Selection, mark: str | None, *, with_plan: bool = True) -> dict[str, list[str]]:
    """Only this view's part of the URL, since that of the others may name files that are private."""
    place = state.current(Place)
    plans = tuple(text for text in place.plan if with_plan and text.startswith(f"{view.input.kind}."))
    parts = (
        as_options(view.input, selection),
        state.current(view.options),
        place.but(data=(mark,) if mark else (), plan=plans, opening=()),
    )
    return {name: values for part in parts for name, values in part.to_query().items()}


def _link(query: Mapping[str, Sequence[str]]) -> str:
    return f"{st.context.url or ''}?{urlencode(query, doseq=True, safe=':/')}".removesuffix("?")
