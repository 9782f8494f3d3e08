"""The offline page writes the command's bytes."""

import json
from pathlib import Path

import pytest

from encoding.encoder.keyfile import KeyFile
from encoding.encoder.rehearsal import agree
from encoding.encoder.schema import design
from linkage.synthetic import USUAL_FIELDS
from tests.encoding.encoder.ceremony import PASSPHRASE
from tests.encoding.encoder.classic.linkage_schemas import PEOPLE
from tests.encoding.encoder.page_driver import EncoderPage
from tests.encoding.encoder.test_page import html  # noqa: F401

HARDENED = {
    "structure": "record",
    "day_reach": 2,
    "rehash_window": 8,
    "xor_folds": 1,
    "balancing": "double",
    "blip": 0.02,
}


@pytest.fixture(scope="module")
def page(browser, html, tmp_path_factory):  # noqa: F811
    return EncoderPage(browser.new_context(), html, tmp_path_factory.mktemp("page"))


def test_the_page_hashes_as_the_command_does(page, command, people_files, monkeypatch):
    schema = json.loads(PEOPLE)
    schema["clkConfig"]["kdf"] |= {"hash": "SHA512", "salt": "c2FsdA==", "info": "aW5mbw=="}
    schema["features"][1]["hashing"]["hash"] = {"type": "doubleHash"}
    schema["features"][2]["format"]["encoding"] = "utf-16"
    Path("schema.json").write_text(json.dumps(schema))
    monkeypatch.setenv("VEILMATCH_SECRET", "sécret")
    command("hash --schema schema.json --out clks.json", people_files[0])
    page.go("Start")
    page.press("I use clkhash")
    page.choose("Data file to hash", people_files[0])
    page.choose("Linkage schema", "schema.json")
    page.field("Secret").fill("sécret")
    assert page.save("Save the CLKs").read_bytes() == Path("clks.json").read_bytes()
    page.shows("120 CLKs of 1,024 bits")


@pytest.mark.parametrize(
    ("encoding", "options"),
    [("classic", HARDENED), ("clkhash", {"linkage_schema": PEOPLE, "source": "clks", "block_keys": 1})],
)
def test_the_page_warns_and_uploads_as_the_command_does(page, command, people_files, encoding, options):
    custodian, data = (
        agree([encoding, "other"], design(encoding, USUAL_FIELDS, 1000, options=options))[0],
        people_files[0],
    )
    if encoding == "clkhash":
        (data := Path("clks.json")).write_text(json.dumps({"clknblocks": [[f"{n:0>170}A=", n % 3] for n in range(50)]}))
    Path("key").write_bytes(KeyFile.lock(custodian.keys, PASSPHRASE, 10).to_bytes())
    Path("pack").write_bytes(custodian.received.to_bytes())
    command("encode --pack pack --key key --out upload", data)

    page.go("Start")
    page.press("I hold a data file")
    page.open_pack(Path("pack").read_bytes())
    page.shows("re-identify most people")
    page.unlock("key")
    page.read_columns(data)
    if encoding == "classic":
        page.press("These are right")
    page.press("Continue")
    page.shows("re-identify most people")
    assert page.save("Encode and save").read_bytes() == Path("upload").read_bytes()
