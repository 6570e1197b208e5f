"""A team's host serves a folder that CI adds runs to."""

import os

import pytest
from playwright.sync_api import expect

from tests.browser.server import dashboard
from tests.browser.test_calm import check_with_axe
from tests.browser.test_pages import MARKUP
from tests.browser.test_sharing import HOSTED
from tests.browser.test_workspace import trials


def predictions(wrong):
    return "id,confidence,correct\n" + "".join(f"{row},0.9,{int(row >= wrong)}\n" for row in range(100))


@pytest.fixture
def folder(write, tmp_path):
    files = {
        "monday/bert.csv": predictions(10),
        "monday/svm.csv": predictions(20),
        "agents.json": trials(3),
        "unclear.csv": "a_conf,b_conf,correct\n.1,0,1\n.2,1,0\n.3,2,0\n",
        "friday/bert.csv": predictions(50),
        "friday/svm.csv": predictions(20),
    }
    for age, (name, content) in enumerate(reversed(files.items())):
        os.utime(write(f"runs/{name}", content), (10**9 - age,) * 2)
    write("runs/notes.md", "no run")
    write("secret.csv", predictions(1))
    (tmp_path / "runs" / "latest").symlink_to(tmp_path)
    return tmp_path / "runs"


def column(app, place):
    return app.page.locator(f".evaldial-table td:nth-child({place})")


def test_the_landing_page_lists_the_runs_and_a_new_one_appears(visit, folder, write):
    with dashboard(folder, *HOSTED) as address:
        app = visit(at=address, settle=False)
        expect(column(app, 1)).to_have_text(["friday", "unclear.csv", "agents.json", "monday"])
        expect(column(app, 3)).to_have_text(["0.2000 to 0.5000", "", "75.0%", "0.1000 to 0.2000"])
        expect(column(app, 6).nth(1)).to_have_text("Open it to answer a question.")
        check_with_axe(app)
        name = MARKUP.replace("/", "") + "&x=.csv"
        write(f"runs/{name}", predictions(30))
        expect(column(app, 3).first).to_have_text("0.3000")
        app.page.get_by_role("link", name=name, exact=True).click()
        expect(app.number("accuracy")).to_have_text("70.0%")


def test_any_two_runs_are_compared(visit, folder):
    with dashboard(folder) as address:
        app = visit("runs", at=address, settle=False)
        expect(column(app, 3).last).to_contain_text("0.1000")
        app.choose("With the baseline", "monday")
        app.press("Compare")
        expect(
            app.page.get_by_text("Worse than the baseline: the AURC of friday/bert went from 0.1000 to 0.5000")
        ).to_be_visible()


@pytest.mark.parametrize("name", ["../secret.csv", "..", "latest", "latest/secret.csv", "notes.md"])
def test_a_link_opens_only_what_the_folder_holds(visit, folder, name):
    with dashboard(folder, *HOSTED) as address:
        visit(f"?predictions=served:runs/{name}", at=address, settle=False).meets_dead_end("does not serve")
