import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from select import select

import pytest

from encoding.encoder import vectors
from encoding.encoder.errors import EncoderError
from encoding.encoder.keyfile import KeyFile
from encoding.encoder.upload_file import verify_upload
from tests.encoding.encoder.ceremony import PASSPHRASE, Relay, read_csv, stand_in_person, stand_in_results

DATA = """Patient ID;Forename;Surname;Sex;DOB;Postcode
P1;Orla;Venning;F;03/06/1984;4102
P2;Tobiah;Marsk;M;01/02/1950;2210
P3;Zoë;Quill;F;11/12/2001;3055
"""
ENCODE = "encode data.csv --mapping mapping.json --pack pack --key key --out upload"


@pytest.fixture
def relay(command):
    """An agreed project, with the clinic's files in the command's folder."""
    relay = Relay().agree()
    Path("pack").write_bytes(relay.pack("clinic").to_bytes())
    Path("key").write_bytes(KeyFile.lock(relay.keys["clinic"], PASSPHRASE, 10).to_bytes())
    Path("data.csv").write_text(DATA, "utf-8")
    Path("mapping.json").write_text('{"version": 1, "date_order": "dmy"}')
    return relay


def test_two_custodians_agree_by_carrying_files(command):
    relay = Relay()

    def step(name, line, *more):
        Path("pack").write_bytes(relay.pack(name).to_bytes())
        printed = command(f"{line} --pack pack --key {name}.key", *more)
        if "Wrote reply.json" in printed:
            relay.take(name, Path("reply.json").read_bytes())
        return printed

    assert "Waiting for Upland Registry" in step("clinic", "agree")
    codes = [re.search("Safety code: (.*)", step(name, "agree"))[1] for name in ("registry", "clinic")]
    assert "not your safety code" in command("confirm --pack pack --key clinic.key --code wrong", status=1)
    step("clinic", "confirm", "--code", codes[0].upper())
    step("registry", "confirm", "--code", codes[1])
    assert relay.state.confirmed
    assert "You have confirmed" in step("clinic", "agree")
    assert os.name == "nt" or Path("clinic.key").stat().st_mode & 0o077 == 0


def test_a_job_goes_from_a_data_file_to_person_ids_and_logs_no_value(command, relay):
    log = command("map data.csv --mapping mapping.json --out mapping.json")
    assert json.loads(Path("mapping.json").read_bytes())["columns"]["Forename"] == "given_name"
    log += command("profile data.csv --mapping mapping.json --pack pack --out counts.json")
    assert json.loads(Path("counts.json").read_bytes())["content"]["records"] == 3
    log += command(ENCODE, "--number", 7)
    assert verify_upload(Path("upload"), relay.pack("clinic")).number == 7
    stand_in_results(Path("upload"), Path("results"))
    log += command("results results data.csv --key key --out people.csv --join")
    last = read_csv(Path("people.csv").read_bytes(), ";")[2]
    assert (last["Forename"], last["person_id"]) == ("Zoë", stand_in_person(relay.keys["clinic"], "P3"))
    assert not re.search("venning|marsk|quill|P1|quite unrelated", log, re.IGNORECASE)


def test_a_job_is_never_left_waiting_for_an_answer(command, relay, monkeypatch):
    assert 'Set "date_order"' in command("encode data.csv --pack pack --key key --out upload", status=1)
    assert "--code" in command("confirm --pack pack --key key", status=1)
    monkeypatch.delenv("VEILMATCH_PASSPHRASE")
    assert "Set VEILMATCH_PASSPHRASE" in command(ENCODE, status=1)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no pseudo-terminals")
def test_a_person_at_a_terminal_is_asked_and_shown_cleaned_values(relay, pytestconfig):
    person, terminal = os.openpty()
    os.write(person, b"dmy\n")
    arguments = [sys.executable, "-m", "encoding.encoder", "map", Path("data.csv").absolute()]
    subprocess.run(arguments, stdin=terminal, stdout=terminal, cwd=pytestconfig.rootpath, check=True, timeout=60)
    shown = b""
    while b"06 | 02 | 12" not in shown and select([person], [], [], 5)[0]:
        shown += os.read(person, 4096)
    assert re.search(rb"How are they written\?.*Birth month +06 \| 02 \| 12", shown, re.DOTALL)


@pytest.mark.parametrize("text", [f"{PASSPHRASE}\n", f"\ufeff{PASSPHRASE} \r\n"])
def test_a_passphrase_file_from_any_editor_gives_the_same_upload(command, relay, text):
    command(ENCODE)
    expected = Path("upload").read_bytes()
    Path("passphrase").write_bytes(text.encode())
    command(ENCODE, "--passphrase-file", "passphrase")
    assert Path("upload").read_bytes() == expected


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("--pack missing", "missing: No such file"),
        ("--pack key", "is a key file, not a project pack"),
        ("--key data.csv", "not a key file"),
        ("--passphrase-file data.csv", "does not open the key file"),
        ("--mapping data.csv", "mapping file is not JSON"),
        ("--out data.csv", "one of this command's inputs"),
        ("--out key", "never overwritten"),
        ("--out nowhere/upload", "a folder that exists"),
    ],
)
def test_bad_input_is_named_and_changes_no_file(command, relay, change, cause):
    Path("upload").write_bytes(b"last month's")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in command(f"{ENCODE} {change}", status=1)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_weakened_pack_is_refused(command, relay):
    pack = relay.pack("clinic")
    Path("pack").write_bytes(replace(pack, schema=replace(pack.schema, rarity_limit=0.3)).to_bytes())
    assert "weaker than you agreed" in command(ENCODE, status=1)


def test_a_servers_text_cannot_steer_the_terminal(command, relay):
    Path("pack").write_bytes(replace(relay.pack("clinic"), project_name="\x1b[2Jx\nSafety code: no").to_bytes())
    printed = command("agree --pack pack --key key")
    assert "\x1b" not in printed
    assert len(re.findall("^Safety code", printed, re.MULTILINE)) == 1


def test_the_fixed_vectors_hold_and_a_drift_is_caught(command, monkeypatch):
    assert "passed" in command("self-check")
    monkeypatch.setattr("encoding.encoder.salted.salt.PASSES", 1)
    with pytest.raises(EncoderError, match="upload_sha256"):
        vectors.self_check()


def test_an_unexpected_fault_quotes_no_value(command, relay, monkeypatch):
    monkeypatch.setattr("encoding.encoder.cli.uploads.fingerprint", lambda path, ids: int(ids[0]))
    printed = command(ENCODE, status=1)
    assert "failed unexpectedly (ValueError in" in printed
    assert "P1" not in printed
