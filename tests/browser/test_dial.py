import re

import pytest
from playwright.sync_api import expect
from pytest import approx


@pytest.fixture
def app(visit, thousand):
    return visit(f"?predictions=path:{thousand}")


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_an_upload_follows_the_thumb_mid_drag_without_the_server(visit, thousand):
    app = visit()
    expect(app.verdict).to_contain_text("At 0.7425 LogisticRegression answers")
    app.upload(thousand)
    expect(app.verdict).to_have_text("At 0.991 the model answers 0.9% of cases and is right on 100.0% of them.")

    app.sent.clear()
    app.hold_at("0.40", miss=3)
    app.page.wait_for_timeout(400)
    assert app.verdict.inner_text() == "At 0.40 the model answers 60.0% of cases and is right on 75.0% of them."
    assert [app.number(term).inner_text() for term in ("coverage", "precision", "n_errors")] == [
        "60.0%",
        "75.0%",
        "150",
    ]
    assert app.sent == []

    # The marks lie where Plotly's own ticks say, which pins the private fields that they are placed by.
    for size in (1366, 1100):
        app.page.set_viewport_size({"width": size, "height": 768})
        app.page.wait_for_timeout(700)
        curve, histogram = app.page.locator(".dial-chart").all()
        x, y = centre(curve.locator(".dial-point"))
        low, high = (centre(curve.locator(".ytick").get_by_text(tick, exact=True))[1] for tick in ("20%", "30%"))
        assert (x, y) == approx((centre(curve.locator(".xtick").get_by_text("60%"))[0], (low + high) / 2), abs=2)
        band = histogram.locator(".dial-band").bounding_box()
        assert band["x"] + band["width"] == approx(centre(histogram.locator(".xtick").get_by_text("0.4"))[0], abs=2)

    app.page.mouse.up()
    expect(app.page).to_have_url(re.compile(r"threshold=0\.4(&|$)"))
    expect(app.number("coverage")).to_have_text("60.0%")


def test_imagenet_settles_at_the_known_figures(visit, real_data):
    app = visit("?threshold=0.5")
    app.upload(real_data / "predictions" / "imagenet_resnet34.csv")
    expect(app.number("aurc")).to_have_text("0.0814")
    app.hold_at("0.90", miss=-3)
    assert app.verdict.inner_text() == "At 0.90 the model answers 25.5% of cases and is right on 97.5% of them."


def test_the_keyboard(app):
    app.enter(app.field, "0.9")
    app.slider.press("PageDown")
    expect(app.field).to_have_value("0.85")
    app.slider.press("ArrowRight")
    threshold = float(app.field.input_value())
    assert 0.85 < threshold < 0.855
    expect(app.number("coverage")).to_have_text(f"{1 - threshold:.1%}")
    app.slider.press("End")
    expect(app.number("precision")).to_have_text("no row reaches the threshold")
    expect(app.slider).to_have_attribute("aria-valuetext", re.compile("^1.00. At 1.00 the model answers no case"))
    expect(app.page).to_have_url(re.compile("threshold=1"))
    for _ in range(8):  # Answers to earlier moves arrive while later ones are made.
        app.slider.press("PageDown", delay=170)
    app.idle()
    expect(app.field).to_have_value("0.80")
    expect(app.slider).to_be_focused()
    expect(app.page).to_have_url(re.compile(r"threshold=0\.8$"))


def test_touch_on_a_phone(visit, thousand):
    app = visit(f"?predictions=path:{thousand}", viewport={"width": 400, "height": 800}, has_touch=True, is_mobile=True)
    touch = app.page.context.new_cdp_session(app.page)
    (start, y), (end, _) = app.tick("0.90"), app.tick("0.50")
    touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": start, "y": y}]})
    for x in ((start + end) / 2, end):
        touch.send("Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": [{"x": x, "y": y}]})
    expect(app.number("coverage")).to_have_text("50.0%")
    assert app.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 400


def test_a_typed_threshold_is_exact(app):
    app.enter(app.field, "0,87654")
    expect(app.verdict).to_have_text("At 0.87654 the model answers 12.3% of cases and is right on 90.2% of them.")
    app.enter(app.field, "high")
    assert app.field.evaluate("field => field.validationMessage") == "Type a number, such as 0.9."
    app.enter(app.field, "55%")
    expect(app.number("coverage")).to_have_text("45.0%")


def test_the_target_moves_the_dial(app):
    app.enter(app.page.get_by_label("Target precision, %", exact=True), "75")
    expect(app.detail).to_contain_text("75% precision is reached from 0.40, at 60.0% coverage, and is certified")
    expect(app.detail).to_contain_text("for fresh data from 0.427")
    expect(app.field).to_have_value("0.427")
    app.slider.press("Home")
    app.idle()
    app.page.get_by_role("button", name="Go", exact=True).click()
    expect(app.field).to_have_value("0.427")


def test_the_calibration_dial(visit, thousand):
    app = visit(f"calibration?predictions=path:{thousand}", color_scheme="dark")
    expect(app.verdict).to_contain_text("The model is over-confident in places and under-confident in others")
    app.hold_at("0.60")
    # The mean is 79.95%, which may round either way.
    assert re.fullmatch(
        "At 0.60 its answers claim (79.9|80.0)% on average, and 90.0% are right.", app.detail.inner_text()
    )
    text = app.verdict.evaluate("element => getComputedStyle(element).color")
    assert app.page.locator(".xtick text").first.evaluate("element => element.style.fill") == text
