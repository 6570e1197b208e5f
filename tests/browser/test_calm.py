"""What surrounds the figures keeps out of their way, for the keyboard and on a phone too."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PAGES = ["", "calibration", "flagging", "consistency", "retrieval"]
PHONE = {"width": 400, "height": 800}


def check_with_axe(app):
    app.idle()
    rules = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"], "resultTypes": ["violations"]}
    found = Axe().run(app.page, options=rules).response["violations"]
    faults = [
        (rule["id"], node["html"][:200], node["failureSummary"][:300]) for rule in found for node in rule["nodes"]
    ]
    assert not faults, "\n".join(map(str, faults))


@pytest.mark.parametrize("page", PAGES)
def test_axe_finds_nothing_on_any_tab(visit, page):
    app = visit(page)
    for tab in app.page.get_by_role("tab").all_inner_texts():
        app.open_tab(tab)
        app.page.mouse.move(0, 0)
        check_with_axe(app)
    check_with_axe(visit(page, color_scheme="dark"))
    check_with_axe(visit(page, viewport=PHONE))


def test_axe_finds_nothing_around_the_files(visit, write):
    app = visit()
    app.upload(
        write("gaps.csv", "confidence,correct\n.9,1\n,0\n.5,\n.4,0\n"),
        write("q.csv", "a_conf,b_conf,correct\n.1,0,1\n.2,1,0\n.3,2,0\n"),
    )
    app.open_plan()
    check_with_axe(app)
    app.share()
    check_with_axe(app)
    (lost := visit("?predictions=upload:gone.csv", settle=False)).meets_dead_end("gone.csv was an upload")
    check_with_axe(lost)


def test_a_phone_is_told_of_the_sample_and_tab_skips_the_closed_sidebar(visit, thousand):
    app = visit(viewport=PHONE)
    expect(app.page.get_by_role("main").get_by_text("Sample: digit classifiers")).to_be_in_viewport()
    for _ in range(12):
        app.page.keyboard.press("Tab")
        assert not app.page.evaluate("Boolean(document.activeElement.closest('[data-testid=stSidebar]'))")
    with app.page.expect_file_chooser() as chooser:
        app.press("Upload your own")
    chooser.value.set_files(thousand)
    expect(app.number("accuracy")).to_have_text("45.0%")
    expect(app.page.get_by_role("button", name="Upload your own")).to_have_count(0)


def test_the_focus_outlasts_an_upload(visit, thousand):
    app = visit()
    button = app.page.get_by_test_id("stFileUploader").locator("button")
    with app.page.expect_file_chooser() as chooser:
        button.press("Enter")
    chooser.value.set_files(thousand)
    expect(app.number("accuracy")).to_have_text(["45.0%"])  # The earlier dial stays until the page is whole.
    app.idle()
    expect(button).to_be_focused()


def check_escape_keeps(app, label, keys):
    link, box = app.page.url, app.open_list(label)
    shown = box.input_value()
    for key in keys:
        app.page.keyboard.press(key)
    expect(box).to_have_attribute("aria-expanded", "true")
    for _ in range(3):
        app.page.keyboard.press("Escape")
    expect(box).to_have_attribute("aria-expanded", "false")
    expect(app.page.get_by_role("option")).to_have_count(0)
    expect(box).to_be_focused()
    app.page.keyboard.press("Tab")
    app.idle()
    expect(box).to_have_value(shown)
    assert app.page.url == link


@pytest.mark.parametrize("keys", [[], ["ArrowDown", "ArrowDown"], ["e"]], ids=["opened", "moved", "typed"])
def test_escape_closes_a_list_and_erases_no_choice(visit, keys):
    app = visit("flagging?scores=sample:eights.csv&tab=Slices&flag_by=ink")
    for label in ("Open files", "Slice by", "Focus model"):
        check_escape_keeps(app, label, keys)
    app.open_plan()
    check_escape_keeps(app, "Role of score", keys)


def test_escape_erases_no_number(visit):
    app = visit("flagging?scores=sample:eights.csv&flag_prevalence=0.02")
    link, field = app.page.url, app.page.get_by_label("Positives in production, %", exact=True)
    field.press("Escape")
    app.page.keyboard.press("Tab")
    app.idle()
    expect(field).to_have_value("2")
    assert app.page.url == link


def test_a_typed_90_is_90_percent_and_an_emptied_target_comes_back(visit, write):
    path = write("percent.csv", "confidence,correct\n95,1\n92,1\n85,0\n60,0\n")
    app = visit(f"?predictions=path:{path}&target_precision=0.57")
    app.enter(app.field, "90")
    expect(app.verdict).to_contain_text("At 0.90 the model answers 50.0%")
    target = app.page.get_by_label("Target precision, %", exact=True)
    expect(target).to_have_value("57")
    app.enter(target, "")
    expect(target).to_have_value("57")
    expect(app.detail).to_contain_text("57% precision")


@pytest.mark.parametrize("page", ["consistency?tolerance=0.025&pass_mark=0.875", "retrieval?wanted_precision=0.9995"])
def test_fields_side_by_side_show_all_their_digits(visit, page):
    fields = visit(page).page.get_by_test_id("stSidebar").get_by_role("spinbutton").all()
    filled = [field for field in fields if len(field.input_value()) == 5]
    assert filled
    assert all(field.evaluate("field => field.scrollWidth <= field.clientWidth") for field in filled)


def test_a_remark_covers_nothing_and_goes_with_the_next_change(visit):
    app = visit()
    app.enter(app.page.get_by_label("Target precision, %", exact=True), "0")
    remark = app.page.get_by_text("The target precision should be greater than 0")
    box = remark.bounding_box()
    assert box["y"] + box["height"] <= app.verdict.bounding_box()["y"]
    app.enter(app.field, "0.5")
    expect(remark).to_have_count(0)


def test_the_gravest_warning_comes_first_and_the_rest_fold(visit, write):
    lines = [f"{row / 100},{int(row < 50)}" for row in range(100)] + [",1"] * 2 + [".5,"] * 7
    app = visit(f"?predictions=path:{write('run.csv', chr(10).join(['confidence,correct', *lines]))}")
    expect(app.page.get_by_test_id("stAlert")).to_have_text([re.compile("this looks reversed")])
    expect(app.page.get_by_test_id("stAlert")).to_be_in_viewport()
    app.unfold("2 more warnings")
    expect(app.page.get_by_test_id("stExpanderDetails").locator("p")).to_contain_text(["7 rows", "2 rows"])


def test_a_filter_applies_to_the_table_under_it(visit):
    panel = visit("consistency?flaky_for=everyone").open_tab("Scenarios")
    expect(panel).to_contain_text("3 are flaky for everyone")
    expect(panel.locator("table").last.locator("td:nth-child(2)")).to_have_text(["everyone"] * 3)
