"""The built page in Chromium, opened from a file with the network off."""

import json
import os
import shutil
import subprocess
from dataclasses import replace
from datetime import date
from hashlib import sha256
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from openpyxl import Workbook

from encoding.encoder.keyfile import KeyFile
from encoding.encoder.salted.schema import design_schema
from encoding.encoder.schema import TEMPLATES
from encoding.encoder.upload_file import verify_upload
from linkage import tasks
from linkage.actions import runs
from linkage.synthetic import write_set
from tests.encoding.encoder.ceremony import PASSPHRASE, Relay, read_csv, stand_in_results
from tests.encoding.encoder.page_driver import EncoderPage
from tests.world import signed_in

pytestmark = pytest.mark.usefixtures("database_beside_playwright")

ROOT = Path(__file__).parents[3]
PAGE = "dist/veilmatch-encoder.html"
MESSY = """Patients seen in March

No;Name;Sex;Born;<img src=x>
1;"SMITH, John A.";M;03/06/1984;4102
2;"SØNDERGAARD, Renée";F;01/02/1950;2210
3;"QUILL, Yelena";F;11/12/2001;3055
"""


@pytest.fixture(scope="module")
def html():
    if not (shutil.which("npm") and shutil.which("make")):
        pytest.skip("Building the page needs npm and make")
    subprocess.run(["make", PAGE], cwd=ROOT, check=True)
    return ROOT / PAGE


@pytest.fixture
def open_page(browser, tmp_path):
    context, opened = browser.new_context(), []

    def open_one(html):
        opened.append(EncoderPage(context, html, tmp_path))
        assert not opened[-1].error
        return opened[-1]

    yield open_one
    context.close()
    for page in opened:
        assert {url.partition(":")[0] for url in page.requests} <= {"file", "data", "blob"}
        assert len({url for url in page.requests if url.startswith("file:")}) == 1


@pytest.fixture
def relay(tmp_path):
    relay = Relay(schema=design_schema(TEMPLATES["minimal"], 50_000)).agree()
    (tmp_path / "key").write_bytes(KeyFile.lock(relay.keys["clinic"], PASSPHRASE, 10).to_bytes())
    return relay


@pytest.fixture
def unlocked(open_page, html, relay, tmp_path):
    page = open_page(html)
    page.open_pack(relay.pack("clinic").to_bytes())
    page.unlock(tmp_path / "key")
    return page


def test_a_profile_of_every_field_is_made_without_a_key_and_is_the_commands(waiting, html, open_page, command):
    page = open_page(html)
    page.open_pack(signed_in(waiting.north.member).get(waiting.url("encoding:pack")).getvalue())
    page.press("Continue")
    page.choose("Data file", waiting.north.file)
    page.press("Read the columns")
    page.press("These are right")
    page.shows("Street address: filled")
    command("profile --pack pack.json --out profile.json", waiting.north.file)
    assert page.save("Save the profile").read_bytes() == Path("profile.json").read_bytes()


def test_from_the_download_to_translated_results(world, html, open_page, command, tmp_path):
    site, data = signed_in(world.north.member), world.north.file

    def send(view, path):
        response = site.post(world.url(view), {"file": SimpleUploadedFile(path.name, path.read_bytes())})
        assert response.status_code == 302

    downloaded = tmp_path / "veilmatch-encoder.html"
    downloaded.write_bytes(site.get(reverse("encoding:encoder_file", args=["page"])).getvalue())
    assert sha256(downloaded.read_bytes()).hexdigest() in site.get(reverse("encoding:encoder")).text
    page = open_page(downloaded)

    world.south.send_reply()
    page.open_pack(site.get(world.url("encoding:pack")).getvalue())
    page.shows("Falls study")
    page.press("Continue")
    page.field("New passphrase").fill(PASSPHRASE)
    page.field("Type it again").fill(PASSPHRASE)
    page.save("Make and save")
    page.press("Continue")
    send("encoding:agreement", page.save("Save the reply"))
    assert page.step.locator("#words li").all_inner_texts() == world.south.encoder().safety_code.split()
    page.press("Confirm")
    assert "tick the box" in page.error
    page.field("Every other custodian").check()
    key_file = page.save("Confirm")
    send("encoding:agreement", page.save("Save the reply"))
    world.south.send_reply(confirm=True)

    page.go("Data file")
    page.field("Make a profile").check()  # which reads fields outside the schema, and must not change the upload
    page.read_columns(data)
    page.press("These are right")
    page.shows("of your 120 records can be linked")
    page.go("Encode")
    upload = page.save("Encode and save")
    send("encoding:upload", upload)
    page.shows(world.project.epochs.get().uploads.get().checksum)
    command("encode --pack pack.json --out by-command --key", key_file, data)
    assert Path("by-command").read_bytes() == upload.read_bytes()

    world.south.upload()
    run = runs.start_run(by=world.coordinator)
    tasks.work()
    Path("results").write_bytes(site.get(world.url("linkage:results", run.pk)).getvalue())
    assert page.faults == []
    page = open_page(downloaded)
    page.open_pack(site.get(world.url("encoding:pack")).getvalue())
    page.unlock(key_file)
    page.go("Results")
    page.choose("Results file", "results")
    page.choose("Your data file", data)
    page.field("Keep all").check()
    people = page.save("Save the person ids")
    page.shows("120 of the file's 120 records have a person id")
    command("results results --join --out by-command --key", key_file, data)
    assert Path("by-command").read_bytes() == people.read_bytes()
    assert len({row["person_id"] for row in read_csv(people.read_bytes())}) == 120
    assert page.faults == []


def test_a_wrong_passphrase_and_an_altered_or_weakened_pack_are_refused(open_page, html, relay, tmp_path):
    page, pack = open_page(html), relay.pack("clinic")
    weakened = replace(pack, schema=replace(pack.schema, rarity_limit=0.3))
    page.open_pack(pack.to_bytes().replace(b"Upland", b"Lowland"))
    assert "altered" in page.error
    page.open_pack(pack.to_bytes())
    page.unlock(tmp_path / "key", "not the passphrase")
    assert "does not open the key file" in page.error
    page.unlock(tmp_path / "key")
    assert not page.error
    page.open_pack(weakened.to_bytes())
    assert "weaker than you agreed" in page.error
    page.open_pack(replace(pack, deal=replace(pack.deal, signature=bytes(64))).to_bytes())
    assert "This pack was altered" in page.error

    relay.new_epoch(schema=weakened.schema)
    page.open_pack(relay.pack("clinic").to_bytes())
    page.press("Continue")
    page.shows("Its rarity limit is 0.3 instead of 0.01")
    page.field("Every other custodian").check()
    page.press("Confirm")
    assert "needs your consent" in page.error
    page.field("consents to the weaker schema").check()
    assert KeyFile.from_bytes(page.save("Confirm").read_bytes()).unlock(PASSPHRASE).agreed.epoch == 2


def test_a_copy_of_the_key_file_from_before_the_confirmation_is_pointed_out(open_page, html, relay, tmp_path):
    (tmp_path / "key").write_bytes(KeyFile.lock(replace(relay.keys["clinic"], agreed=None), PASSPHRASE, 10).to_bytes())
    page = open_page(html)
    page.open_pack(relay.pack("clinic").to_bytes())
    page.unlock(tmp_path / "key")
    page.shows("from before you confirmed")


def test_a_messy_export_is_asked_about_corrected_and_joined(unlocked, relay, tmp_path):
    page, data = unlocked, tmp_path / "export.csv"
    data.write_text(MESSY, "utf-8")
    page.read_columns(data, wait=False)
    page.page.get_by_role("dialog").get_by_role("combobox").select_option("dmy")
    page.page.get_by_role("button", name="Use this answer").click()
    page.idle()
    page.field("What <img src=x> holds").select_option("postcode")
    page.idle()
    page.field("Record id").select_option("No")
    page.idle()
    assert {"john", "smith", "06", "4102"} <= set(page.step.locator("#preview td").all_inner_texts())
    page.press("These are right")
    mapping = json.loads(page.save("Save the mapping").read_bytes())
    assert (mapping["date_order"], mapping["columns"]["<img src=x>"]) == ("dmy", "postcode")
    page.press("Continue")
    upload = page.save("Encode and save")
    assert verify_upload(upload, relay.pack("clinic")).records == 3

    data.write_text(MESSY.replace("SMITH", "PELL"), "utf-8")
    page.go("Results")
    page.choose("Results file", stand_in_results(upload, tmp_path / "results"))
    page.choose("Your data file", data)
    page.press("Save the person ids")
    assert "only count its rows" in page.error
    page.field("I am sure").check()
    assert len(read_csv(page.save("Save the person ids").read_bytes())) == 3
    assert page.faults == []


def test_a_workbook_gives_the_same_bytes_as_in_the_command(unlocked, command, tmp_path):
    book = Workbook()
    book.active.append(["Record ID", "First name", "Last name", "Date of birth", "Postcode"])
    book.active.append([41, "Дарья", "Ветрова", date(1976, 3, 9), 4102])
    book.active.append([87, "Bill", "O'Harrow", date(1951, 12, 30), "0810"])
    book.save(data := tmp_path / "Übersicht (2).xlsx")
    unlocked.read_columns(data)
    unlocked.press("These are right")
    unlocked.press("Continue")
    upload = unlocked.save("Encode and save")
    command("encode --pack pack.json --key key --out by-command", data)
    assert Path("by-command").read_bytes() == upload.read_bytes()


def test_a_data_file_edited_after_it_was_chosen_is_asked_for_again(unlocked, people_files, tmp_path):
    data = Path(shutil.copy(people_files[0], tmp_path))
    unlocked.read_columns(data)
    shutil.copy(people_files[1], data)
    os.utime(data, (0, data.stat().st_mtime + 60))
    unlocked.press("These are right")
    assert "choose it again" in unlocked.error


def test_a_large_file_can_be_cancelled_and_then_equals_the_commands(unlocked, command, tmp_path):
    page, data = unlocked, write_set(tmp_path / "set", rows=[20_000, 1])[0]
    page.read_columns(data)
    page.press("These are right")
    page.press("Continue")
    # Pressed from inside the page at the first sign of progress, so that the test does not race the encoder.
    page.page.evaluate("""() => {
        const cancel = document.getElementById("cancel");
        const watch = new MutationObserver(() => cancel.hidden || (watch.disconnect(), cancel.click()));
        watch.observe(cancel, { attributes: true });
    }""")
    page.press("Encode and save")
    assert "cancelled" in page.error
    upload = page.save("Encode and save")
    command("encode --pack pack.json --key key --out by-command", data)
    assert Path("by-command").read_bytes() == upload.read_bytes()


def test_the_policy_stops_the_page_and_its_worker_from_connecting(browser, html, live_server, tmp_path):
    context = browser.new_context()
    page = EncoderPage(context, html, tmp_path).page
    context.set_offline(False)
    attempt = """url => new Promise(done => {
        self.addEventListener("securitypolicyviolation", event => done(event.effectiveDirective));
        Object.assign(new EventSource(url), { onopen: () => done("connected") });
    })"""
    assert [place.evaluate(attempt, live_server.url) for place in (page, *page.workers)] == 2 * ["connect-src"]
    context.close()


def test_the_build_is_reproducible_from_another_folder_and_time_zone(html, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "encoding/encoder", tmp_path / "encoding/encoder")
    shutil.copytree(ROOT / "node_modules", tmp_path / "node_modules", symlinks=True)
    shutil.copy(ROOT / "package.json", tmp_path)
    monkeypatch.setenv("TZ", "Pacific/Chatham")
    build = ["node", "encoding/encoder/page/build.js", ROOT / "build/wheels", "again.html"]
    subprocess.run(build, cwd=tmp_path, check=True)
    assert sha256((tmp_path / "again.html").read_bytes()).digest() == sha256(html.read_bytes()).digest()
