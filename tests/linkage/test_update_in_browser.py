"""A monthly update in Chromium: the site's pages, and the offline page."""

import pytest

from encoding.encoder.keyfile import KeyFile
from linkage import tasks
from tests.encoding.encoder.ceremony import PASSPHRASE
from tests.encoding.encoder.page_driver import EncoderPage
from tests.encoding.encoder.test_page import html  # noqa: F401
from tests.linkage.disclosure.test_in_browser import Person, look
from tests.monthly import next_month, read_csv, write_csv
from tests.pprl_site.browsing import axe_source

pytestmark = pytest.mark.usefixtures("database_beside_playwright")

WALKED = {"project", "encoding:upload", "linkage:run", "linkage:runs"}  # by keyboard, in the journey


def test_a_custodian_sends_its_changes_and_gets_its_change_file(browser, live_server, world, html, tmp_path):  # noqa: F811
    world.finish()
    month = next_month(
        world.north.file, world.south.file, world.north.file.with_name("truth.csv"), tmp_path / "may.csv"
    )
    (tmp_path / "key").write_bytes(KeyFile.lock(world.north.keys, PASSPHRASE, 10).to_bytes())
    north, corin = (
        Person(browser, set(WALKED), member, live_server.url, tmp_path)
        for member in (world.north.member, world.coordinator)
    )
    north.take_turn("Send an update, or see the receipt")
    pack, manifest = north.download("Download the project pack"), north.download("Download your manifest")

    context = browser.new_context()
    context.add_init_script(f"window.loadAxe = () => {{ {axe_source()} }}")
    encoder = EncoderPage(context, html, tmp_path)
    encoder.open_pack(pack.read_bytes())
    encoder.unlock(tmp_path / "key")

    def find_changes(data):
        encoder.read_columns(data)
        encoder.press("These are right")
        encoder.go("Encode")
        encoder.choose("Manifest", manifest)
        encoder.press("Work out the changes")

    find_changes(world.north.file)
    assert "nothing to send" in encoder.error
    find_changes(write_csv(tmp_path / "cut-short.csv", read_csv(month.file)[:50]))
    encoder.shows("It may be cut short")
    look(encoder, "update-warning")
    encoder.press("Save the update")
    assert "tick the box" in encoder.error
    find_changes(month.file)
    encoder.shows("3 new, 2 corrected, 1 withdrawn")
    update = encoder.save("Save the update")
    assert update.read_bytes() == world.north.encode_update(month.file)

    north.page.get_by_label("Upload file").set_input_files(update)
    north.page.locator("input[type=file]:valid").wait_for()
    north.page.get_by_role("button", name="Upload", exact=True).click()
    north.see("3 new, 2 corrected, 1 withdrawn")
    north.look("updated")
    corin.page.goto(corin.home)
    corin.see("Records withdrawn: 1")
    corin.look("updated")
    corin.press("Start a run")
    tasks.work()
    corin.see("Person ids since run 1")
    corin.look("increment")
    corin.press("Runs")
    corin.look("increment")

    north.take_turn("Get your results")
    encoder.go("Results")
    encoder.choose("Results file", north.download("Download your results"))
    encoder.choose("Your data file", month.file)
    people = {row["record_id"]: row["person_id"] for row in read_csv(encoder.save("Save the person ids"))}
    changes = {row["record_id"]: row["new_person_id"] for row in read_csv(encoder.save("Save the change file"))}
    assert changes == {name: people[name] for name in month.corrected}
    look(encoder, "changes")
    assert encoder.faults == []
    for page in (context, north.page, corin.page):
        page.close()
