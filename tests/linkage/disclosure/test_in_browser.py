"""The whole second layer in Chromium: the site's pages, and the offline page for both of its users."""

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from encoding.encoder.keyfile import KeyFile
from tests.encoding.encoder.ceremony import PASSPHRASE, read_csv
from tests.encoding.encoder.page_driver import EncoderPage
from tests.encoding.encoder.test_bias import write_files
from tests.encoding.encoder.test_page import html  # noqa: F401
from tests.linkage.disclosure.parties import Study
from tests.linkage.review.queues import states
from tests.pprl_site.browsing import DESKTOP, PHONE, RUN_AXE, WCAG_22_AA, Visitor, axe_source
from tests.world import signed_in

pytestmark = pytest.mark.usefixtures("database_beside_playwright")


class Person(Visitor):
    def __init__(self, browser, checked, member, site, folder):
        super().__init__(browser, checked)
        self.home, self.folder = site + member.project.get_absolute_url(), folder
        cookies = signed_in(member).cookies.items()
        self.page.context.add_cookies([{"name": name, "value": each.value, "url": site} for name, each in cookies])

    def take_turn(self, link):
        self.page.goto(self.home)
        self.press(link)
        self.look(link)

    def download(self, link):
        with self.page.expect_download() as started:
            self.page.get_by_role("link", name=link).click()
        started.value.save_as(path := self.folder / started.value.suggested_filename)
        return path

    def send(self, path, button):
        self.page.locator("input[type=file]").set_input_files(path)
        expect(self.page.locator("input[type=file]:valid")).to_be_attached()
        self.press(button)


def look(encoder, state):
    """The offline page, against WCAG and a phone's width."""
    page = encoder.page
    for size in (PHONE, DESKTOP):
        page.set_viewport_size(size)
        assert page.locator("html").evaluate("html => html.scrollWidth") <= size["width"], state
        if folder := os.environ.get("VEILMATCH_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"offline-{state}-{size['width']}.png"), full_page=True, caret="initial")
    assert page.evaluate(RUN_AXE, WCAG_22_AA) == [], state


def lines_of(encoder, field):
    return set(encoder.page.locator("#pair .field", has_text=field).locator(".values div").all_text_contents())


def test_from_a_marked_pair_to_its_decision(world, browser, live_server, html, tmp_path):  # noqa: F811
    study, checked, context = Study(world, tmp_path), set(), browser.new_context()
    context.add_init_script(f"window.loadAxe = () => {{ {axe_source()} }}")
    revel, north = (
        Person(browser, checked, each, live_server.url, tmp_path) for each in (study.reviewer, world.north.member)
    )

    revel.take_turn("Make your key file")
    encoder = EncoderPage(context, html, tmp_path, "I review pairs")
    page = encoder.page
    expect(page.get_by_role("navigation")).not_to_contain_text("Data file", use_inner_text=True)
    encoder.choose("Personal pack", revel.download("Download your personal pack"))
    encoder.field("New passphrase").fill(PASSPHRASE)
    encoder.field("Type it again").fill(PASSPHRASE)
    look(encoder, "key")
    own_key = encoder.save("Make and save")
    look(encoder, "card")
    code = " ".join(page.locator("#own-words li").all_text_contents())
    revel.send(encoder.save("Save the card"), "Send the card")

    pairs = study.mark("N1-S1", "N2-S2")
    pairs.append(study.enqueue("N1-S3"))
    study.enqueue("N1-S4", rank=None)
    revel.page.goto(live_server.url + world.url("review:desk"))
    revel.page.get_by_role("button", name="Go on reviewing").click()
    revel.page.locator("[data-key=v]").wait_for()
    revel.page.wait_for_load_state()
    revel.page.keyboard.press("v")
    revel.see("3 need values")
    revel.take_turn("Ask the custodians")
    revel.see("South for 5 values, of the 20")
    revel.press("Ask the custodians")

    north.take_turn("Answer or decline")
    (key := tmp_path / "north.key").write_bytes(KeyFile.lock(world.north.keys, PASSPHRASE, 1).to_bytes())
    encoder.go("Start")
    look(encoder, "start")
    encoder.press("I hold a data file")
    encoder.choose("Project pack", north.download("project pack"))
    encoder.unlock(key)
    encoder.go("Reviewer's request")
    encoder.choose("Request", north.download("the request"))
    look(encoder, "confirm")
    encoder.field("The eight words").fill(code.rpartition(" ")[0])
    encoder.press("Confirm the key")
    assert "not the safety code of Revel" in encoder.error
    encoder.field("The eight words").fill(code)
    encoder.press("Confirm the key")
    look(encoder, "approve")
    encoder.press("These are the limits")
    encoder.choose("Your data file", world.north.file)
    encoder.press("Show what would be sent")
    expect(encoder.step.get_by_role("row", name="N1")).to_contain_text("bobvarrowby1984-03-11")
    encoder.field("N2").uncheck()
    look(encoder, "draft")
    assert KeyFile.from_bytes(encoder.save("Seal these values").read_bytes()).unlock(PASSPHRASE).allowance.spent == 4
    look(encoder, "sealed")
    north.send(encoder.save("Save the sealed answer"), "Send the answer")
    study.answer("S", code=code)

    results, data = write_files(tmp_path, world.north.keys)
    encoder.go("Link rates")
    encoder.choose("Results file", results)
    encoder.choose("Your data file", data)
    encoder.press("Compare link rates")
    expect(encoder.step.get_by_role("row", name=re.compile("^Male"))).to_contain_text("43.1% to 56.9%Lower")
    encoder.field("Also compare by").select_option("income")
    encoder.press("Add this column")
    look(encoder, "rates")
    assert "Band 5: 1320 to 1399" in [row["Group"] for row in read_csv(encoder.save("Save the tables").read_bytes())]

    revel.take_turn("Get the batch")
    batch = revel.download("Download the batch")
    encoder.go("Start")
    encoder.press("I review pairs")
    encoder.choose("Key file", own_key)
    encoder.field("Passphrase").fill(PASSPHRASE)
    encoder.press("Unlock")
    encoder.choose("Batch file", batch)
    encoder.press("Open the batch")
    assert lines_of(encoder, "Surname") == {"•••ro•••", "•••or•••"}
    assert lines_of(encoder, "Birth date") == {"••••-03-11", "••••-11-03"}
    encoder.shows("A nickname")
    expect(page.locator("#rivals .pair")).to_have_count(2)
    assert not re.search("robert|wby|1984", encoder.step.inner_html())
    encoder.step.locator("#pair").get_by_role("button", name="Uncover Given name").click()
    assert lines_of(encoder, "Given name") == {"bob", "robert"}
    look(encoder, "pair")
    page.keyboard.press("v")
    assert lines_of(encoder, "Surname") == {"varrowby", "varorwby"}
    page.keyboard.press("y")
    encoder.shows("A rival below is already decided")
    encoder.go("Decisions")
    part_way = encoder.save("Save the decisions")
    encoder.go("Batch")
    encoder.choose("Batch file", batch)
    encoder.choose("Earlier decisions", part_way)
    encoder.press("Open the batch")
    encoder.shows("2 of 3")
    page.keyboard.press("n")
    assert lines_of(encoder, "Surname") == {"(not given)", "••••••"}
    page.keyboard.press("s")
    look(encoder, "decisions")
    revel.send(encoder.save("Save the decisions"), "Send the decisions")
    revel.see("The reviewer decided 2 of 3.")
    assert states(*pairs) == "decided+ open decided-"
    assert encoder.faults == []
    for each in (context, revel.page, north.page):
        each.close()
