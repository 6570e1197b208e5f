import pandas as pd
from playwright.sync_api import expect

from evaldial import FlaggingPolicy
from tests.app.test_flagging import EIGHTS, payments

FOREST = pd.read_csv(EIGHTS).query("model == 'Forest'")


def counts(*parts):
    """The confusion matrix's cells, for the rows of each of its columns."""
    return [f"{(part.outcome == outcome).sum():,}" for outcome in (1, 0) for part in parts]


def test_the_matrix_follows_the_thumb_and_a_cell_opens_its_rows(visit):
    app = visit("flagging")
    app.hold_at("0.30")
    flagged, passed = FOREST[FOREST.score >= 0.3], FOREST[FOREST.score < 0.3]
    cells = app.page.locator(".dial-count")
    expect(cells).to_have_text(counts(flagged, passed))
    expect(app.verdict).to_contain_text(f"At 0.30, Forest flags {len(flagged)} cases")
    app.page.mouse.up()
    app.idle()
    cells.nth(1).click()
    expect(app.page.get_by_role("tabpanel", name="Rows")).to_contain_text("Misses")
    assert set(pd.read_csv(app.download("Rows")).id) == set(passed.id[passed.outcome == 1])
    app.page.get_by_text("ROC", exact=True).first.click()
    expect(app.page.locator(".dial-plot").first).to_contain_text("False-positive rate")


def test_two_thumbs_make_a_band_that_a_link_and_a_policy_keep(visit):
    app = visit("flagging")
    app.page.get_by_text("Review band", exact=True).click()
    expect(app.field).to_have_count(2)
    app.enter(app.field.first, "0.6")
    app.enter(app.field.last, "0.2")
    is_flagged, is_passed = FOREST.score >= 0.6, FOREST.score < 0.2
    reviewed = FOREST[~is_flagged & ~is_passed]
    for page in (app, visit(app.page.url)):
        expect(page.page.locator(".dial-count")).to_have_text(counts(FOREST[is_flagged], reviewed, FOREST[is_passed]))
        expect(page.page.get_by_text(f"Review from 0.20 takes {len(reviewed) / len(FOREST):.1%} of")).to_be_visible()
    app.open_tab("Certify")
    policy = FlaggingPolicy.from_json(app.save("Policy at 0.60 and 0.20").read_text())
    assert (policy.threshold, policy.review_threshold, policy.level) == (0.6, 0.2, None)
    app.slider.last.press("End")
    expect(app.field.last).to_have_value("0.60")


def test_a_fraud_file_leads_from_risk_coverage_to_a_certified_policy(visit, write):
    frame = payments()
    app = visit()
    app.upload(write("payments.csv", frame.to_csv(index=False)))
    expect(app.verdict).to_contain_text("counting both classes")
    app.page.get_by_text("Open on the Flagging page").click()
    expect(app.verdict).to_contain_text("flagged")
    app.enter(app.field, "0.5")
    expect(app.number("precision")).to_have_text(f"{frame.is_fraud[frame.score >= 0.5].mean():.1%}")
    app.enter(app.page.get_by_label("Precision, %", exact=True), "80")
    expect(app.open_tab("Certify")).to_contain_text("at least 80% of the fresh cases")
    policy = FlaggingPolicy.from_json(app.save("Download the certified policy").read_text())
    assert frame.is_fraud[policy.flags(frame.score)].mean() > 0.8


def test_the_reports_band_moves_without_a_server(visit, run, tmp_path):
    report = tmp_path / "report.html"
    run("flagging", EIGHTS, "--threshold", 0.6, "--review-threshold", 0.2, "--report", report)
    app = visit(report.as_uri(), at="file:")
    app.enter(app.field.last, "0.1")
    expect(app.page.locator(".dial-count").nth(2)).to_have_text(counts(FOREST[FOREST.score < 0.1])[0])
