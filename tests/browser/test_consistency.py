import pandas as pd
import pytest
from playwright.sync_api import expect
from pytest import approx

from tests.browser.server import dashboard
from tests.browser.test_pages import MARKUP

STEADY = {"easy": [1, 1, 1], "hard": [0, 0, 0], "coin": [1, 0, 1], "near": [0.5, 0.7, 0.9], "calm": [1, 1, 1]}
SHAKY = STEADY | {"easy": [1, None, 1]}


@pytest.fixture
def runs(write):
    for name, scores in (("steady", STEADY), (MARKUP, SHAKY)):
        scenarios = {key: {"runs": [{"scores": {"f1": s, MARKUP: 1}} for s in own]} for key, own in scores.items()}
        write(f"runs/{len(name)}/out.json", {"agent_name": name, "scenarios": scenarios})
    return write("runs/notes.md", "not a result").parent


def test_an_uploaded_folder_gives_the_table_and_the_flaky_count_follows_the_thumb(visit, runs):
    app = visit("consistency")
    expect(app.verdict).to_contain_text("SmolLM2")
    app.upload_folder(runs)
    expect(app.detail).to_contain_text("Its ICC is 0.655")
    expect(app.open_plan()).to_contain_text("passed over 1 file without trials")
    app.press("Close")
    expect(app.number("n_flaky_scenarios")).to_have_text("1")
    sent = len(app.sent)
    app.hold_at("0.10")
    expect(app.verdict).to_contain_text("2 of its 5 scenarios are flaky above 0.10")
    assert len(app.sent) == sent
    app.page.mouse.up()
    app.idle()
    table = pd.read_csv(app.download("Agents")).set_index("agent")
    assert table.n_flaky_scenarios.to_dict() == {"steady": 2, MARKUP: 3}

    app.choose("Focus agent", MARKUP)
    expect(app.number("n_missing")).to_have_text("1")
    expect(app.number("mean")).to_have_text("0.607")
    app.page.get_by_role("radio", name="Drop").click()
    expect(app.number("mean")).to_have_text("0.673")
    expect(app.number("pass_hat_k")).to_have_text("needs a pass mark")
    app.enter(app.page.get_by_label("Pass mark", exact=True), "0.5")
    expect(app.number("pass_hat_k")).to_have_text("66.7%")
    app.page.get_by_role("radio", name="Error").click()
    expect(app.page.get_by_text("No score for 1 of 15 trials")).to_be_visible()
    app.page.get_by_role("radio", name="Zero").click()
    app.choose("Metric", MARKUP)
    expect(app.number("icc")).to_have_text("all scores are equal")


def test_a_folder_given_at_launch_opens_its_page_and_every_tab_works(visit, runs):
    with dashboard(runs) as address:
        app = visit(at=address)
        expect(app.verdict).to_contain_text("steady averages 0.673 on 'f1'")
        expect(app.open_tab("All metrics").locator("th")).to_have_text(["Agent", "f1", MARKUP])
        expect(app.open_tab("Compare")).to_contain_text("cannot tell")
        expect(app.open_tab("Pass rates")).to_contain_text("needs a pass mark")
        assert pd.read_csv(app.download("Six forms")).form_icc[0] == approx(0.655, abs=5e-4)
        expect(app.open_tab("Planner")).to_contain_text("never falls under")

        panel = app.open_tab("Scenarios")
        expect(panel).to_contain_text("1 is flaky for everyone, 0 for several and 1 for one agent")
        expect(panel).to_contain_text(f"only {MARKUP}")
        panel.locator(".main-svg").first.scroll_into_view_if_needed()
        row, chart = (
            panel.locator(".ytick", has_text="near").bounding_box(),
            panel.locator(".main-svg").first.bounding_box(),
        )
        app.page.mouse.move(chart["x"] + chart["width"] / 3, row["y"] + row["height"] / 2, steps=5)
        expect(panel.locator(".hovertext")).to_contain_text("near")
        app.page.mouse.down()
        app.page.mouse.up()
        expect(panel).to_contain_text("0.5, 0.7, 0.9")


def test_a_table_in_doubt_gets_a_question(visit, write):
    app = visit("consistency")
    app.upload(write("t.csv", "task,question_id,score\nx,1,1\nx,1,0\ny,1,1\ny,2,1\n"))
    app.answer("'question_id + task' as the scenario")
    expect(app.verdict).to_contain_text("1 of its 3 scenarios is flaky")


def test_judges_labels_get_alpha_and_their_trials_are_shown_as_words(visit, write):
    rows = (
        f"{item},{judge},{('cat', 'dog', 'bird')[(item + (item < 4 and judge)) % 3]}"
        for item in range(20)
        for judge in range(2)
    )
    app = visit("consistency")
    app.upload(write("judges.csv", "\n".join(["item,judge,label", *rows])))
    expect(app.verdict).to_contain_text("The judges agree on 80.0% of their pairs of labels, and 4 of the 20 items")
    expect(app.page.locator(".dial-number[data-term=kappa]")).to_contain_text("Cohen kappa")
    expect(app.open_tab("Scenarios")).to_contain_text("cat, dog")
