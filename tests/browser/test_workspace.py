"""Uploads outlast their tab, stay private, and are never replaced by other data."""

import os
import re

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Driver
from tests.browser.server import dashboard, free_port

AUDITED = "confidence,correct,audit\n.9,1,0\n.8,1,0\n.7,0,1\n.6,1,0\n"


def rows(right):
    return "confidence,correct\n" + ".95,1\n" * right + ".95,0\n" * (10 - right)


def trials(passing, **more):
    return [{"task_id": task, "trial": n, "reward": int(task < passing), **more} for task in range(4) for n in range(3)]


def send(app, *paths):
    app.page.set_input_files("input[type=file]", paths)
    app.idle()


def audited(app, write):
    app.upload(path := write("run.csv", AUDITED))
    app.open_plan()
    app.choose("Role of audit", "Correct")
    app.enter(app.field, "0.65")
    expect(app.verdict).to_have_text("At 0.65 the model answers 75.0% of cases and is right on 33.3% of them.")
    return path


def test_an_upload_and_its_plan_outlast_a_reload_the_history_and_a_restart(visit, write):
    port = free_port()
    with dashboard(port=port) as address:
        audited(app := visit(at=address), write)
        verdict = app.verdict.inner_text()
        app.page.reload()
        expect(app.verdict).to_have_text(verdict)
        app.page.goto("about:blank")
        app.page.go_back()
        expect(app.verdict).to_have_text(verdict)
        link = app.page.url
        app.page.goto("about:blank")
    with dashboard(port=port) as address:
        app.page.goto(link)
        expect(app.verdict).to_have_text(verdict)
        visit(link, at=address, settle=False).meets_dead_end("An upload is private to the browser that sent it")
        app.page.goto(address)
        app.settle()
        app.open_list("Open files")
        app.page.get_by_role("option", name="run.csv, uploaded").click()
        expect(app.number("accuracy")).to_have_text("25.0%")
        app.page.close()


def test_an_open_tab_goes_through_the_login_back_to_its_upload(visit, write):
    def log_in():
        app.page.get_by_label("Password", exact=True).fill("right")
        app.page.get_by_role("button", name="Open", exact=True).click()
        app.settle()

    port = free_port()
    with dashboard("--password", "right", port=port) as address:
        app = visit(at=address, settle=False)
        log_in()
        audited(app, write)
        verdict = app.verdict.inner_text()
    with dashboard("--password", "right", port=port):
        log_in()
        expect(app.verdict).to_have_text(verdict)
        app.page.close()


def test_a_forgotten_upload_is_gone_and_the_same_file_gets_its_view_back(visit, write, tmp_path):
    with dashboard("--keep-folder", kept := tmp_path / "kept") as address:
        path = audited(app := visit(at=address), write)
        verdict = app.verdict.inner_text()
        expect(app.page.get_by_text("until 24 hours after their last use")).to_be_visible()
        app.press("Rename or forget 1 upload")
        app.press("Forget")
        app.meets_dead_end("run.csv was an upload")
        assert [file for file in kept.rglob("*") if file.is_file()] == []
        app.page.reload()
        app.meets_dead_end("run.csv was an upload")
        send(app, path.rename(path.with_name("again.csv")))
        expect(app.verdict).to_have_text(verdict)


def test_a_link_never_opens_another_upload_of_that_name(visit, write):
    (first := visit()).upload(write("a/run.csv", rows(1)))
    (second := visit()).upload(write("b/run.csv", rows(9)))
    second.page.goto(first.page.url)
    second.meets_dead_end("run.csv was an upload")


def test_an_upload_beyond_the_quota_works_and_says_that_it_is_not_kept(visit, thousand):
    with dashboard("--keep-mb", "0.001", env=os.environ | {"EVALDIAL_KEEP_FOLDER": str(thousand.parent)}) as address:
        (app := visit(at=address)).upload(thousand)
        expect(app.number("accuracy")).to_have_text("45.0%")
        expect(app.page.get_by_text(re.compile("is not kept.*this server has 1 kB for uploads"))).to_be_visible()
        app.page.reload()
        app.meets_dead_end("thousand.csv was an upload")


def test_a_corrected_file_replaces_the_old_one_at_the_same_threshold(visit, write):
    audited(app := visit(), write)
    send(app, write("new/run (1).csv", AUDITED.replace(".9,1,0", ".9,1,1")))
    app.page.reload()
    app.meets_dead_end("Two files have one name")
    app.press("Replace run.csv")
    expect(app.verdict).to_have_text("At 0.65 the model answers 75.0% of cases and is right on 66.7% of them.")
    expect(app.page.locator(".dial-key")).to_have_count(0)


@pytest.mark.parametrize("named", [{}, {"agent": "gpt"}], ids=["unnamed", "named"])
def test_trials_of_one_name_are_pooled_only_on_request(visit, write, named):
    (app := visit("consistency")).upload(write("a/results.json", trials(1, **named)))
    send(app, write("b/results.json", trials(3, **named)))
    app.press("Compare side by side")
    expect(app.verdict).to_contain_text(re.compile(r"results \(2\)\)? passes 75.0% of trials \(pass\^3"))
    send(app, write("c/results.json", trials(2, **named)))
    app.press("Add as more trials of results.json")
    expect(app.verdict).to_contain_text("passes 37.5% of trials (pass^6")
    expect(app.page.get_by_role("tabpanel").locator("tbody tr")).to_have_count(2)
    send(app, write("d/results.json", trials(2, **named)))
    expect(app.page.get_by_text("results.json is open already, as results run 2.json.")).to_be_visible()
    app.press("Rename or forget 3 uploads")
    app.enter(app.page.get_by_test_id("stPopoverBody").get_by_role("textbox").first, "tuned")
    expect(app.page.get_by_role("button", name="Remove tuned.json")).to_be_visible()
    expect(app.verdict).to_contain_text("passes 37.5% of trials (pass^6")


def test_three_files_of_one_name_can_be_renamed(visit, write):
    send(app := visit(), *(write(f"{right}/results.csv", rows(right)) for right in (1, 2, 3)))
    expect(app.page.locator(".dial-key")).to_have_text(["results", "results (2)", "results (3)"])
    app.choose("Focus model", "results (3)")
    app.enter(app.field, "0.5")
    app.press("Rename or forget 3 uploads")
    app.enter(app.page.get_by_test_id("stPopoverBody").get_by_role("textbox").first, "tuned")
    expect(app.verdict).to_have_text("At 0.50 tuned answers 100.0% of cases and is right on 30.0% of them.")
    app.page.reload()
    expect(app.page.locator(".dial-key")).to_have_text(["results", "results (2)", "tuned"])


def test_nothing_that_was_set_for_one_file_goes_to_another(visit, write, thousand):
    app = visit("?threshold=0.123&target_precision=0.8")
    app.upload(write("one.csv", rows(9)))
    expect(app.verdict).to_contain_text("At 0.90 the model")
    app.enter(app.field, "0.123")
    app.upload(thousand)
    expect(app.verdict).to_contain_text("At 0.991 thousand answers")
    app.page.get_by_role("button", name="Remove thousand.csv").click()
    expect(app.verdict).to_contain_text("At 0.90 the model")


def test_a_file_is_replaced_on_every_page_and_forgotten_in_every_tab(visit, write):
    def scores(outcomes):
        return "probability,outcome\n" + "".join(
            f"0.{digit},{own}\n" for digit, own in zip("9821", outcomes, strict=True)
        )

    (app := visit()).upload(write("a/s.csv", scores("1100")))
    app.go_to("Flagging")
    send(app, write("b/s.csv", scores("1110")))
    app.press("Replace s.csv")
    app.go_to("Risk-coverage")
    expect(app.number("accuracy")).to_have_text("75.0%")
    other = Driver(app.page.context.new_page())
    other.page.goto(app.page.url)
    other.settle()
    app.press("Rename or forget 2 uploads")
    app.press("Forget all")
    other.page.get_by_role("tab", name="Summary").click()
    other.meets_dead_end("s.csv was an upload")
