"""Using the dashboard as a person does."""

from playwright.sync_api import expect

expect.set_options(timeout=30_000)


class Driver:
    def __init__(self, page):
        self.page = page
        self.slider = page.locator(".dial-slider")
        self.field = page.locator(".dial-field")
        self.verdict = page.locator(".dial-verdict")
        self.detail = page.locator(".dial-detail")
        self.warning = page.locator(".dial-warning")
        self.sent = []
        page.on("websocket", lambda socket: socket.on("framesent", lambda frame: self.sent.append(frame)))

    def number(self, term):
        return self.page.locator(f".dial-number[data-term={term}] .dial-value")

    def settle(self):
        expect(self.page.locator(".dial-plot .main-svg").first).to_be_visible()
        self.idle()

    def idle(self):
        self.page.wait_for_timeout(300)
        if not self.page.url.startswith("file:"):
            expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")

    def press(self, button, within=None):
        (within or self.page).get_by_role("button", name=button, exact=True).first.click()
        self.idle()

    def meets_dead_end(self, text):
        expect(self.page.get_by_role("main").get_by_text(text)).to_be_visible()
        expect(self.verdict).to_have_count(0)
        expect(self.page.get_by_role("tab")).to_have_count(0)

    def upload(self, *paths):
        self.page.set_input_files("input[type=file]", paths)
        expect(self.page.get_by_test_id("stMultiSelect").first).to_contain_text(paths[-1].name)
        self.idle()

    def upload_folder(self, path):
        self.page.get_by_text("Browse for a folder").click()
        self.page.set_input_files("input[type=file][webkitdirectory]", path)
        expect(self.page.get_by_test_id("stMultiSelect").first).to_contain_text(path.name)
        self.idle()

    def open_list(self, label, exact=False):
        box = self.page.get_by_role("combobox", name=label, exact=exact).first
        box.scroll_into_view_if_needed()
        self.idle()  # A scroll closes the list.
        box.click()
        return box

    def choose(self, label, option, exact=False):
        self.open_list(label, exact)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.idle()

    def answer(self, reading):
        """Answer a question with the first reading that starts so."""
        self.page.get_by_test_id("stMain").get_by_role("button", name=f"Read {reading}").first.click()
        self.idle()

    def open_plan(self):
        self.page.locator(".st-key-plan-line button").click()
        self.idle()
        return self.page.locator(".st-key-plan")

    def enter(self, field, text):
        field.fill(text)
        field.press("Enter")
        self.idle()

    def unfold(self, label):
        """Open an expander. While it slides, a button inside may move from under a click."""
        self.page.get_by_text(label, exact=True).click()
        self.idle()
        self.page.wait_for_function(
            "![...document.querySelectorAll('details')].some(one => one.getAnimations().length)"
        )

    def go_to(self, view):
        self.page.get_by_role("link", name=view).click()
        self.idle()

    def open_tab(self, tab):
        self.page.get_by_role("tab", name=tab, exact=True).click()
        self.idle()
        return self.page.get_by_role("tabpanel", name=tab, exact=True)

    def download(self, tab):
        return self.save("Download CSV", self.open_tab(tab))

    def save(self, button, within=None):
        return self.fetch(button, within).path()

    def fetch(self, button, within=None):
        with self.page.expect_download() as download:
            (within or self.page).get_by_role("button", name=button).first.click()
        return download.value

    def share(self):
        """The open Share panel."""
        self.page.get_by_role("button", name="Share").click()
        panel = self.page.get_by_test_id("stPopoverBody")
        expect(panel).to_contain_text("The command for these figures")
        self.idle()
        return panel

    def figures(self):
        return [
            self.verdict.inner_text(),
            *self.page.locator(".dial-detail, .dial-warning, .dial-line").all_inner_texts(),
        ]

    def tick(self, label):
        """The point of the track above a label of its scale."""
        box, track = (
            self.page.locator(".dial-tick").get_by_text(label, exact=True).bounding_box(),
            self.slider.bounding_box(),
        )
        return box["x"] + box["width"] / 2, track["y"] + track["height"] / 2

    def hold_at(self, label, miss=0):
        """Drag from the left end to `label`, and keep the button down."""
        x, y = self.tick(label)
        self.page.mouse.move(self.slider.bounding_box()["x"] + 12, y)
        self.page.mouse.down()
        self.page.mouse.move(x + miss, y, steps=12)
