"""Works the offline page as a person would: by its labels and buttons."""

from pathlib import Path

from playwright.sync_api import expect

from tests.encoding.encoder.ceremony import PASSPHRASE


class EncoderPage:
    def __init__(self, context, html, folder, path="I hold a data file"):
        self.folder, self.requests, self.faults = folder, [], []
        context.set_offline(True)
        context.on("request", lambda request: self.requests.append(request.url[:100]))
        self.page = context.new_page()
        self.page.set_default_timeout(90_000)
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        self.page.goto(html.as_uri())
        self.page.locator("#readiness", has_not_text="Starting").wait_for()
        self.press(path, wait=False)

    @property
    def step(self):
        return self.page.locator("section:visible")

    @property
    def error(self):
        self.idle()
        return self.page.locator("#error-text").text_content()

    def idle(self):
        self.page.locator(".frame:not([inert])").wait_for()

    def field(self, label):
        return self.step.get_by_label(label).locator("visible=true").first

    def choose(self, label, path):
        self.field(label).set_input_files(path)
        self.idle()

    def press(self, name, *, wait=True):
        self.step.get_by_role("button", name=name).click()
        if wait:
            self.idle()

    def go(self, name):
        self.page.get_by_role("navigation").get_by_role("button", name=name).click()

    def save(self, button):
        with self.page.expect_download() as started:
            self.press(button)
            assert not self.error
        path = Path(self.folder, started.value.suggested_filename)
        started.value.save_as(path)
        return path

    def open_pack(self, data):
        (path := self.folder / "pack.json").write_bytes(data)
        self.go("Project pack")
        self.choose("Project pack", [])
        self.choose("Project pack", path)

    def unlock(self, key_file, passphrase=PASSPHRASE):
        self.go("Key file")
        self.choose("Key file", key_file)
        self.page.locator("#passphrase").fill(passphrase)
        self.press("Unlock")

    def read_columns(self, data, *, wait=True):
        self.go("Data file")
        self.choose("Data file", data)
        self.press("Read the columns", wait=wait)

    def shows(self, text):
        expect(self.step.get_by_text(text).locator("visible=true").first).to_be_visible()
