import re
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

from evaldial.hardware import likely_devices
from tests.browser.server import dashboard, free_port, relay, running, streamlit_command

MARKUP = "__a__ <b>b</b> ![c](c.png) :smile: :red[d] $e$ %{x} -> www.example.invalid"


def test_the_first_screen_holds_the_sentence_the_chart_and_the_dial(visit):
    app = visit()
    for view in ("Consistency", "Calibration", "Risk-coverage"):
        app.go_to(view)
        app.settle()
        expect(app.verdict).to_be_in_viewport(ratio=1)
        expect(app.page.locator(".dial-controls")).to_be_in_viewport(ratio=1)
    expect(app.page.locator(".dial-key")).to_have_text(["LogisticRegression", "NaiveBayes", "RandomForest"])
    app.choose("Open files", "Sample: city-name matchers")
    expect(app.page.locator(".dial-key")).to_have_text(["jaro-winkler", "ratio", "weighted"])


def test_data_and_options_survive_a_change_of_page_and_a_forgotten_upload(visit, thousand, write):
    app = visit()
    app.upload(thousand)
    app.enter(app.page.get_by_label("Path"), str(write("two.csv", "confidence,correct\n.9,1\n.5,0\n")))
    expect(app.page.locator(".dial-key")).to_have_text(["thousand", "two"])
    app.choose("Focus model", "two")
    app.enter(app.field, "0.5")

    app.go_to("Calibration")
    expect(app.detail).to_have_text(
        "At 0.50 its answers claim 70.0% on average, and 50.0% are right. "
        "Of the 2 models, thousand (0.2099) has the lowest ECE, but is not clearly ahead of two (0.3000)."
    )
    expect(app.number("ece")).to_have_text("0.3000")
    app.enter(app.page.get_by_label("Bins", exact=True), "1")
    expect(app.number("ece")).to_have_text("0.2000")
    app.page.go_back()
    expect(app.number("ece")).to_have_text("0.3000")
    app.page.get_by_text("Equal mass").click()
    expect(app.page).to_have_url(re.compile("binning=mass"))
    expect(app.page.locator(".dial-key")).to_have_text(["thousand", "two"])

    app.press("Rename or forget 1 upload")
    app.press("Forget")
    app.meets_dead_end("thousand.csv was an upload")
    app.press("Go on with the other files")
    expect(app.detail).to_contain_text("At 0.50 its answers claim 70.0%")


def test_questions_are_asked_in_place_and_a_bad_file_stops_no_other(visit, write):
    app = visit()
    app.upload(write("empty.csv", " "), write("run.csv", "a_conf,b_conf,correct\n.1,0,1\n.2,,0\n.3,2,0\n"))
    expect(app.page.get_by_text("empty.csv is empty.")).to_be_visible()
    app.answer("'b_conf' as the confidence")
    expect(app.number("accuracy")).to_have_text("50.0%")
    expect(app.page.get_by_text("1 row left out, because 'b_conf' is not a number (row 2)")).to_be_visible()

    app.go_to("Calibration")
    app.answer("the confidences as logits")
    expect(app.number("ece")).to_have_text("0.6904")
    app.open_plan()
    app.choose("File", "run.csv", exact=True)
    app.choose("Scale", "percent")
    expect(app.number("ece")).to_have_text("0.4900")


def test_every_table_downloads(visit, thousand):
    app = visit(f"?predictions=path:{thousand}&threshold=0.45")
    points = pd.read_csv(app.download("Operating points")).set_index("threshold")
    assert points.drop(columns=["precision_low", "precision_high"]).loc[0.45].tolist() == [
        "thousand",
        0.55,
        450 / 550,
        550,
        100,
        0.95,
    ]
    assert pd.read_csv(app.download("Summary")).accuracy.tolist() == [0.45]
    assert pd.read_csv(app.download("Curve")).coverage.is_monotonic_decreasing
    app.go_to("Calibration")
    assert pd.read_csv(app.download("Bins"))["count"].tolist() == [100] * 10
    assert pd.read_csv(app.download("Summary")).n.tolist() == [1000]


def test_names_full_of_markup_stay_text(visit, write):
    path = write("run.csv", f"model,confidence,correct\n{MARKUP},.9,1\n{MARKUP},,1\nz,.9,1\n")
    app = visit(f"?predictions=path:{path}")
    expect(app.verdict).to_contain_text(f"At 0.90 {MARKUP} answers")
    expect(app.page.locator(".evaldial-table td").first).to_have_text(MARKUP)
    warning = app.page.get_by_test_id("stAlert")
    assert f"{MARKUP}: 1 row left out" in warning.inner_text().replace("\N{WORD JOINER}", "")
    expect(warning.locator("a, img, b, strong")).to_have_count(0)
    box = app.page.locator(".dial-point-large").bounding_box()
    app.page.mouse.move(box["x"] + 4, box["y"] + 7)
    expect(app.page.locator(".hovertext .name")).to_have_text(MARKUP)


def test_paths_given_at_launch_open_and_are_read_again_when_they_change(visit, write):
    with dashboard(write("run.csv", "confidence,correct\n.9,1\n.5,0\n")) as address:
        app = visit(at=address)
        expect(app.number("accuracy")).to_have_text("50.0%")
        write("run.csv", "confidence,correct\n.9,1\n.5,1\n")
        app.page.reload()
        expect(app.number("accuracy")).to_have_text("100.0%")


def test_behind_a_proxy_no_path_can_be_named(visit, address, thousand):
    with relay(address, "X-Unrelated: 1") as direct:
        expect(visit(f"?predictions=path:{thousand}", at=direct).verdict).to_contain_text("answers 0.9% of cases")
    with relay(address, "X-Forwarded-For: 127.0.0.2") as proxy:
        app = visit(f"?predictions=path:{thousand}", at=proxy, settle=False)
        app.meets_dead_end("this server opens no path for a visit that comes through a proxy")
        expect(app.page.get_by_label("Path")).to_have_count(0)


def test_streamlit_run_starts_the_same_app(visit):
    port, script = free_port(), Path(__file__).parents[2] / "dashboard" / "app.py"
    with running(streamlit_command(script, port), port) as address:
        expect(visit(at=address).verdict).to_contain_text("LogisticRegression")


def test_the_device_picker_shows_what_is_in_use(visit):
    usual, app = visit("retrieval"), visit("retrieval?device=torch-cpu")
    has_gpu = not set(likely_devices()) <= {"cpu", "torch-cpu"}
    expect(usual.page.get_by_text("Device: cpu in use")).to_have_count(int(has_gpu))
    expect(app.page.get_by_text("Device: torch-cpu in use")).to_be_visible()
    assert app.figures() == usual.figures()
    app.choose("Device: torch-cpu in use", "cpu", exact=True)
    expect(app.page).to_have_url(re.compile("device=cpu"))


def test_a_file_on_the_wrong_page_is_led_to_the_right_one(visit, thousand, write):
    app = visit("retrieval")
    app.upload(thousand)
    app.page.get_by_role("button", name="Open on the Risk-coverage page").click()
    expect(app.number("accuracy")).to_have_text("45.0%")
    app.upload(write("tau.json", [{"task_id": task, "trial": n, "reward": task} for task in (0, 1) for n in (0, 1)]))
    expect(app.number("accuracy")).to_have_text("45.0%")
    app.page.get_by_role("button", name="Open on the Consistency page").click()
    expect(app.number("icc")).to_have_text("1.000")


def test_a_role_is_changed_above_the_first_rows_and_the_link_keeps_it(visit, write):
    path = write("run.csv", "confidence,correct,audit\n.9,1,0\n.8,1,0\n.7,0,1\n.6,1,0\n")
    app = visit(f"?predictions=path:{path}")
    expect(app.number("accuracy")).to_have_text("75.0%")
    expect(app.open_plan()).to_contain_text(".9")
    app.choose("Role of audit", "Correct")
    expect(app.number("accuracy")).to_have_text("25.0%")
    expect(app.page).to_have_url(re.compile("plan=predictions"))
    expect(visit(app.page.url).number("accuracy")).to_have_text("25.0%")
    app.press("Detect again")
    expect(app.number("accuracy")).to_have_text("75.0%")


def test_a_folder_of_several_kinds_is_on_each_of_their_pages(visit, write):
    write("work/run.csv", "confidence,correct\n.9,1\n.8,0\n")
    write("work/hashes/h.csv", "file,hash,group\na,00,x\nb,01,x\nc,ff,y\nd,fe,y\n")
    trials = write("work/tau.json", [{"task_id": task, "trial": n, "reward": task} for task in (0, 1) for n in (0, 1)])
    with dashboard(trials.parent) as address:
        app = visit(at=address)
        expect(app.number("accuracy")).to_have_text("50.0%")
        app.go_to("Consistency")
        expect(app.number("icc")).to_have_text("1.000")
        app.go_to("Retrieval")
        expect(app.detail).to_contain_text("mAP is 1.0000")
