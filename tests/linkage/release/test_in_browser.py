"""A whole release in Chromium: the site's pages, and the offline page for a custodian and the analyst."""

import pytest
from playwright.sync_api import expect

from encoding.encoder.cli import main
from encoding.encoder.keyfile import KeyFile
from linkage.release import actions
from linkage.release.joining import join
from projects.actions import create_token
from tests.encoding.encoder.ceremony import PASSPHRASE
from tests.encoding.encoder.page_driver import EncoderPage
from tests.encoding.encoder.test_page import html  # noqa: F401
from tests.linkage.disclosure.test_in_browser import Person, look
from tests.linkage.release.parties import Study
from tests.pprl_site.browsing import axe_source

pytestmark = pytest.mark.usefixtures("database_beside_playwright")


def test_from_a_finished_run_to_a_joined_table(world, browser, live_server, html, tmp_path, monkeypatch):  # noqa: F811
    study, checked, context = Study(world, tmp_path, with_card=False), set(), browser.new_context()
    context.add_init_script(f"window.loadAxe = () => {{ {axe_source()} }}")
    members = world.coordinator, world.north.member, study.analyst
    corin, north, ana = (Person(browser, checked, each, live_server.url, tmp_path) for each in members)

    corin.page.goto(live_server.url + world.url("projects:edit_setup"))
    corin.page.get_by_label("Counts only").check()
    expect(corin.page.get_by_label("epsilon")).to_be_hidden()
    corin.page.get_by_label("Also a link table").check()
    corin.page.get_by_label("epsilon").fill("1.5")
    corin.look("link table")
    corin.press("Save the set-up")
    world.sign_off()

    ana.take_turn("Make your key file")
    encoder = EncoderPage(context, html, tmp_path, "I analyse linked data")
    encoder.choose("Personal pack", ana.download("Download your personal pack"))
    encoder.field("New passphrase").fill(PASSPHRASE)
    encoder.field("Type it again").fill(PASSPHRASE)
    own_key = encoder.save("Make and save")
    expect(encoder.page.get_by_role("button", name="Batch")).to_have_count(0)
    code = " ".join(encoder.page.locator("#own-words li").all_text_contents())
    ana.send(encoder.save("Save the card"), "Send the card")

    corin.take_turn("Propose a release")
    corin.press("Propose it to the custodians")
    corin.see("How many links are right")
    north.take_turn("Approve or decline")
    north.page.get_by_label("I have the authority").check()
    north.press("Approve release 1")
    actions.approve_release(1, world.project.releases.get().checksum, by=world.south.member)

    north.take_turn("Seal your columns")
    (key := tmp_path / "north.key").write_bytes(KeyFile.lock(world.north.keys, PASSPHRASE).to_bytes())
    encoder.go("Start")
    encoder.press("I hold a data file")
    encoder.choose("Project pack", north.download("project pack"))
    encoder.unlock(key)
    encoder.go("Analyst's columns")
    encoder.choose("Record list", north.download("your record list"))
    encoder.field("The eight words").fill(code)
    encoder.press("Confirm the key")
    encoder.choose("Your data file", world.north.file)
    encoder.press("List the columns")
    expect(encoder.page.locator("#release-columns label")).to_have_text(["remark"])
    encoder.field("remark").check()
    encoder.press("Show what would be sent")
    encoder.field("budget of epsilon 1.5 and delta 1e-08").check()
    look(encoder, "columns")
    sealed = [encoder.save("Seal and save"), tmp_path / "south.sealed"]

    key.write_bytes(KeyFile.lock(world.south.keys, PASSPHRASE).to_bytes())
    monkeypatch.setenv("VEILMATCH_PASSPHRASE", PASSPHRASE)
    monkeypatch.setenv("VEILMATCH_TOKEN", create_token("job", 1, ["results"], by=world.south.member))
    given = {"site": live_server.url, "release": 1, "key": key, "code": code, "approve": "1.5:1e-8", "out": sealed[1]}
    options = [f"--{name}={value}" for name, value in given.items()]
    assert main(["seal", str(world.south.file), "--columns", "remark", *options]) == 0

    ana.take_turn("Get the table")
    joined = join(ana.download("Download the link table"), sealed, own_key, PASSPHRASE)
    assert len(joined.table) == study.run.summary["links"]
    assert (joined.table["North.remark"] == joined.table["South.remark"]).mean() > 0.95
    assert joined.ledger.epsilon == 1.5

    north.page.get_by_text("Revoke it").click()
    north.press("End release 1")
    ana.take_turn("Confirm that they are deleted")
    ana.press("I have deleted them all")
    ana.see("the analyst confirmed")
    assert encoder.faults == []
    for each in (context, corin.page, north.page, ana.page):
        each.close()
