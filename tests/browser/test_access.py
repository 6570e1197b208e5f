"""Who can see and download what, and for how long."""

import json
import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.server import dashboard, free_port, running, streamlit_command
from tests.browser.test_sharing import HOSTED, links, log_in, store

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def hosted():
    with dashboard(*HOSTED) as address:
        yield address


def test_secrets_that_may_hide_a_password_keep_the_app_closed(visit, write):
    port, secrets = free_port(), write("secrets.toml", "EVALDIAL_PASSWORD = hunter2\n")
    command = [*streamlit_command("streamlit_app.py", port), f"--secrets.files={secrets}"]
    with running(command, port, cwd=ROOT, env=os.environ) as address:
        for content, cause in (
            (b"EVALDIAL_PASSWORD = hunter2\n", "cannot be read at line 1"),
            ('EVALDIAL_PASSWORD = "hunter2"\n'.encode("utf-8-sig"), "cannot be read"),
            (b'[general]\nEVALDIAL_PASSWORD = "hunter2"\n', "not in effect"),
        ):
            secrets.write_bytes(content)
            (app := visit(at=address, settle=False)).meets_dead_end(cause)
            assert "hunter2" not in app.page.content()
        secrets.write_text('EVALDIAL_PASSWORD = "right"\n')
        for _ in range(20):  # Streamlit polls the file.
            app.page.reload()
            expect(app.page.get_by_role("main")).to_contain_text(re.compile("not in effect|Password"))
            if app.page.get_by_label("Password", exact=True).count():
                break
        log_in(app)
        app.settle()
        requests = []
        app.page.on("request", lambda request: requests.append(request.url))
        assert app.fetch("Report").url.startswith("blob:")
        assert [url for url in requests if url.startswith(f"{address}/media/")] == []


def test_a_download_holds_what_was_typed_just_before_the_click(visit):
    app = visit("?tab=Certify")
    for target in (97, 96, 98):
        app.page.get_by_label("Target precision, %", exact=True).fill(str(target))
        download = app.fetch("Download the certified policy")
        assert download.suggested_filename == "policy-certified.json"
        assert json.loads(download.path().read_text())["guarantee"]["precision"] == target / 100
        app.idle()
    for threshold in (0.777, 0.5, 0.612):
        app.field.fill(str(threshold))
        download = app.fetch("without a guarantee")
        assert download.suggested_filename == "policy-uncertified.json"
        assert json.loads(download.path().read_text())["threshold"] == threshold
        app.idle()
    panel = app.open_tab("Operating points")
    app.field.fill("0.4321")
    assert "0.4321" in app.save("Download CSV", panel).read_text()


def test_the_next_action_after_a_revoke_ends_the_share(visit, hosted, thousand):
    (owner := visit(at=hosted)).upload(thousand)
    link, _ = store(owner)
    actions = [
        lambda app: app.enter(app.field, "0.5"),
        lambda app: app.page.get_by_role("tab", name="Rows").click(),
        lambda app: app.page.get_by_role("button", name="Report").click(),
        lambda app: app.page.get_by_role("button", name="Download CSV").click(),
    ]
    readers, downloads = [visit(link, at=hosted) for _ in actions], []
    owner.press("Revoke…")
    owner.press("Revoke now")
    expect(owner.page.get_by_text("The share is revoked")).to_be_visible()
    for reader, act in zip(readers, actions, strict=True):
        reader.page.on("download", lambda download: downloads.append(download))
        act(reader)
        reader.meets_dead_end("expired or been revoked")
    assert downloads == []


def test_every_live_share_is_listed_with_its_revoke_even_after_a_reload(visit, hosted, write):
    (app := visit(at=hosted)).upload(write("run.csv", "note,confidence,correct\na,.9,1\nb,.5,0\n"))
    first, _ = store(app)
    panel = app.page.get_by_test_id("stPopoverBody")
    app.choose("Also store", "note")
    expect(panel).to_contain_text("Still shared until")
    panel.get_by_text("A new share stores").click()  # Closes the list of columns.
    app.press("Store and make a link", panel)
    expect(panel).to_contain_text("Keep this one to yourself")
    second = links(panel)[0]
    app.press("Revoke…", panel)
    app.press("Revoke now", panel)
    expect(panel).to_contain_text(re.compile("The share is revoked.* and 'note' of run.csv"))
    expect(panel).not_to_contain_text("private")
    visit(second, at=hosted, settle=False).meets_dead_end("revoked")
    expect(visit(first, at=hosted).verdict).to_contain_text("50.0%")

    app.page.goto(hosted)
    app.settle()
    expect(panel := app.share()).to_contain_text("'confidence' and 'correct' of run.csv")
    expect(panel.get_by_role("button", name="Revoke…")).to_have_count(1)
    app.press("Revoke…", panel)
    app.press("Revoke now", panel)
    expect(panel).not_to_contain_text("Still shared")
    visit(first, at=hosted, settle=False).meets_dead_end("revoked")
    expect(visit(at=hosted).share()).not_to_contain_text("Revoke")
