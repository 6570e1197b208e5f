import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.app.test_decisions import table
from tests.browser.server import dashboard, free_port, running, streamlit_command
from tests.browser.test_pages import MARKUP

ROOT = Path(__file__).parents[2]
HOSTED = ("--allowed-hosts", "dial.example.invalid")


def links(panel):
    return panel.locator("code").all_inner_texts()


def store(app):
    (panel := app.share()).get_by_role("button", name="Store and make a link").click()
    expect(panel).to_contain_text("Keep this one to yourself")
    return links(panel)[:2]


def test_a_share_opens_elsewhere_after_a_restart_until_it_is_revoked(visit, write):
    path, port = write("run.csv", table(secret="hidden", other_confidence=0.5).to_csv(index=False)), free_port()
    with dashboard(*HOSTED, port=port) as address:
        owner = visit(at=address)
        owner.upload(path)
        owner.answer("'confidence' as the confidence")
        owner.enter(owner.field, "0.777")
        owner.open_tab("Slices")
        owner.choose("Slice by", "topic")
        expect(owner.warning).to_contain_text("hard")
        stranger = visit(owner.page.url, at=address, settle=False)
        stranger.meets_dead_end("An upload is private")
        figures, (link, revoking) = owner.figures(), store(owner)
        owner.page.close(), stranger.page.close()
    with dashboard(*HOSTED, port=port) as address:
        reader = visit(link, at=address)
        assert reader.figures() == figures
        expect(reader.page.get_by_text(re.compile("Its owner left out .*'secret'"))).to_be_in_viewport()
        reader.page.get_by_role("button", name="Share").click()
        expect(reader.page.get_by_text("would need files that only the server has")).to_be_visible()
        reader.page.keyboard.press("Escape")
        expect(reader.page.get_by_role("tabpanel", name="Slices")).to_contain_text("hard")
        assert reader.download("Rows").read_text().splitlines()[0] == "row,answered,is_right,topic,confidence,correct"
        owner = visit(revoking, at=address, settle=False)
        owner.page.get_by_role("button", name="Revoke the share").click()
        expect(owner.page.get_by_text("The share is revoked.")).to_be_visible()
        for _ in range(2):
            reader.page.reload()
            reader.meets_dead_end("expired or been revoked")
        reader.press("Start afresh")
        expect(reader.verdict).to_contain_text("At 0.7425 LogisticRegression")


@pytest.mark.parametrize(
    "query",
    [
        "?predictions=path:{}/digits.csv&focus=NaiveBayes&threshold=0.97&target_precision=0.9&by=label&slice=3",
        "calibration?predictions=path:{}/digits.csv&bins=7&binning=mass&threshold=0.6",
        "consistency?trials=path:{}/agents&metric=word_f1&flaky_threshold=0.05&agent=SmolLM2-360M-t1.0",
        "retrieval?codes=path:{}/hashes.csv&code_set=Random+32&radius=7&wanted_recall=0.5",
    ],
    ids=["selective", "calibration", "consistency", "retrieval"],
)
def test_the_link_the_report_and_the_command_give_the_pages_figures(visit, query, tmp_path):
    app = visit(query.format(ROOT / "sample_data"))
    figures, panel = app.figures(), app.share()
    shutil.copy(app.save("Download the report", panel), report := tmp_path / "report.html")
    app.unfold("A link for this machine")
    panel.get_by_role("button", name="Store and make a link").click()
    expect(panel).to_contain_text("Keep this one to yourself")
    link, _, command = links(panel)
    assert "sample_data" not in link
    assert visit(link).figures() == figures
    assert visit(report.as_uri(), at=report.as_uri(), offline=True).figures() == figures
    command = command.replace("evaldial", f"{sys.executable} -m evaldial_app", 1)
    assert figures[0] in subprocess.run(["bash", "-c", command], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("has_clipboard", [True, False])
def test_the_command_is_copied_by_keyboard(visit, has_clipboard):
    app = visit("?threshold=0.5&target_precision=0.9", permissions=["clipboard-read", "clipboard-write"])
    if not has_clipboard:
        app.page.evaluate("navigator.clipboard.writeText = undefined")
    panel = app.share()
    panel.get_by_role("button", name="Copy").last.press("Enter")
    expect(panel).to_contain_text("Copied")
    copied = app.page.evaluate("navigator.clipboard.readText()")
    assert copied == links(panel)[-1]
    assert copied.endswith("digits.csv --threshold 0.5 --target-precision 0.9")


def test_a_report_is_live_offline_and_a_typed_threshold_snaps(visit, run, write, tmp_path):
    frame = table(model=MARKUP + "</script><!--", secret="hidden").replace("hard", MARKUP)
    path = write("<b>$(x) 'y'.csv", frame.to_csv(index=False))
    report = tmp_path / "r.html"
    assert run("report", path, "-o", report, "--by", "topic", "--errors", 5).status == 0
    assert "hidden" not in re.sub(r"<(script|style).*?</\1>", "", report.read_text(), flags=re.S)
    app = visit(report.as_uri(), at=report.as_uri(), offline=True)
    app.hold_at("0.50")
    expect(app.number("coverage")).to_have_text(f"{(frame.confidence >= 0.5).mean():.1%}")
    expect(app.warning).to_contain_text(MARKUP)
    app.page.mouse.up()
    app.enter(app.field, "0.70001")
    expect(app.field).to_have_value("0.70")
    expect(app.page.get_by_role("status")).to_have_text("The nearest stop to 0.70001")
    expect(app.page.get_by_role("cell", name=MARKUP + "</script><!--", exact=True).first).to_be_attached()
    expect(app.page.locator(".facts").last).to_contain_text(path.name)
    expect(app.page.locator("body :is(b, img, a)")).to_have_count(0)


def test_a_damaged_or_outdated_link_falls_back_with_a_notice(visit, write):
    app = visit("?threshold=high&colour=red&columns={")
    expect(app.verdict).to_contain_text("At 0.7425 LogisticRegression")
    for text in ("no usable value for: threshold", "ignored: colour"):
        expect(app.page.get_by_text(text)).to_have_count(1)
    with dashboard(write("run.csv", "confidence,correct\n.9,1\n")) as address:
        link = visit(at=address).page.url
        write("run.csv", "confidence,correct\n.9,0\n")
        expect(visit(link, at=address).page.get_by_text("The files have changed")).to_be_visible()


def log_in(app):
    for guess in ("wrong", "right"):
        app.page.get_by_label("Password", exact=True).fill(guess)
        app.page.get_by_role("button", name="Open", exact=True).click()
        if guess == "wrong":
            expect(app.page.get_by_text("That is not the password.")).to_be_visible()
            expect(app.verdict).to_have_count(0)
    expect(app.page.get_by_label("Password", exact=True)).to_have_count(0)
    expect(app.page.get_by_text("Open files")).to_be_visible()
    app.idle()


def test_a_hosts_script_asks_for_the_password_and_opens_no_path(visit, thousand):
    port, variables = free_port(), os.environ | {"EVALDIAL_PASSWORD": "right"}
    with running(streamlit_command("streamlit_app.py", port), port, cwd=ROOT, env=variables) as address:
        log_in(app := visit(f"calibration?predictions=path:{thousand}", at=address, settle=False))
        app.meets_dead_end("this server opens no path")
        expect(app.page.get_by_label("Path")).to_have_count(0)


@pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not installed")
def test_behind_nginx_under_a_sub_path(visit, thousand, tmp_path):
    port = free_port()
    with dashboard("--base-path", "evaldial", "--password", "right") as behind:
        location = re.search(r"```nginx\n(.*?)```", (ROOT / "docs" / "sharing.md").read_text(), re.S)[1]
        folders = "".join(
            f"{name}_temp_path {tmp_path}/{name};" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        server = f"listen 127.0.0.1:{port}; {location.replace('http://127.0.0.1:8501', behind)}"
        main = f"daemon off; master_process off; pid {tmp_path}/pid; error_log stderr; events {{}}"
        (tmp_path / "nginx.conf").write_text(f"{main} http {{ access_log off; {folders} server {{ {server} }} }}")
        with running(["nginx", "-e", "stderr", "-c", tmp_path / "nginx.conf"], port) as proxy:
            log_in(app := visit("evaldial/?target_precision=0.8", at=proxy, settle=False))
            app.upload(thousand)
            app.hold_at("0.90")
            expect(app.number("coverage")).to_have_text("10.0%")
            app.page.mouse.up()
            assert "thousand" in app.download("Summary").read_text()
            link, _ = store(app)
            expect(app.page.get_by_text("who can reach this server, with this link and the password")).to_be_visible()
            assert link.startswith(f"{proxy}/evaldial")
            log_in(reader := visit(link, at=proxy, settle=False))
            reader.settle()
            assert reader.figures() == app.figures()
