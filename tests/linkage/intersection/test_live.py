"""Whole exchanges through a live site: with the real command and a token, and with files carried from the pages."""

import re
import shlex
import shutil
import sys

import pytest

from encoding.encoder import keyfile
from encoding.encoder.cli import main
from linkage.intersection.actions import propose_exchange
from linkage.synthetic import write_set
from projects.actions import create_token
from tests.encoding.encoder.ceremony import read_csv
from tests.linkage.disclosure.test_in_browser import Person
from tests.live import PASSPHRASE, encoder
from tests.world import World

pytestmark = pytest.mark.usefixtures("database_beside_playwright")


@pytest.fixture
def study(live_server, storage_folder, tmp_path, monkeypatch):
    """Each custodian has a folder with its data and key file. Without noise, the intersection is the truth."""
    world = World(write_set(tmp_path, rows=[40, 30], noise=0)).set_up(shows_links=True).agree()
    monkeypatch.setattr(keyfile, "ITERATIONS", 1)
    truth = read_csv((tmp_path / "truth.csv").read_bytes())
    for side in world.parties:
        (folder := tmp_path / side.file.stem).mkdir()
        shutil.copy(side.file, folder / "YOUR-DATA.csv")
        (folder / "veilmatch.key").write_bytes(keyfile.KeyFile.lock(side.keys, PASSPHRASE).to_bytes())
        others = {row["entity_id"] for row in truth if row["party"] != side.file.stem}
        side.shared = {
            row["record_id"] for row in truth if row["party"] == side.file.stem and row["entity_id"] in others
        }
        side.folder = folder
    return world


@pytest.fixture
def command(monkeypatch, capsys):
    def run(side, *arguments, status=0):
        monkeypatch.chdir(side.folder)
        monkeypatch.setenv("VEILMATCH_PASSPHRASE", PASSPHRASE)
        monkeypatch.setenv("VEILMATCH_TOKEN", create_token("job", 1, ["read", "upload"], by=side.member))
        assert main(arguments) == status, capsys.readouterr().err
        return "".join(capsys.readouterr())

    return run


def ids_in(side):
    return {row["record_id"] for row in read_csv((side.folder / "in-both.csv").read_bytes())}


def test_with_a_token_the_first_custodian_alone_learns_the_count(study, live_server, command):
    north, south = study.parties
    propose_exchange(south.member.custodian, "count", False, by=north.member)
    turn = ["intersect", "YOUR-DATA.csv", "--key=veilmatch.key", f"--site={live_server.url}", "--exchange=1"]
    assert "waiting for North" in command(south, *turn, status=1)
    code = re.search(r"North alone.*add --agree (\S+)", command(north, *turn, status=1), re.S)[1]
    assert not study.stored()
    command(north, *turn, "--agree", code)
    assert "not agreed" in command(south, *turn, "--agree=yes", status=1)
    answered = command(south, *turn, "--agree", code)
    assert re.search("People in their file +40", answered) and "People in both files" not in answered
    printed = encoder(north.folder, *turn, "--out=in-both.csv", token=create_token("job", 1, by=north.member))
    assert f"People in both files: {len(north.shared)}." in printed and north.shared
    assert not (north.folder / "in-both.csv").exists() and not study.stored()
    assert "Exchange 1 is over" in command(north, *turn, status=1)


def test_with_carried_files_both_learn_their_ids(study, live_server, browser, command):
    checked = set()
    people = [Person(browser, checked, side.member, live_server.url, side.folder) for side in study.parties]
    people[0].page.goto(live_server.url + study.url("intersection:exchanges"))
    people[0].tick("Which people are in both files")
    people[0].look()
    people[0].press("Propose the exchange")
    for number, (side, person) in enumerate(zip(study.parties * 2, people * 2, strict=True), 1):
        person.page.goto(person.home)
        person.page.get_by_role("link", name="Read the terms" if number < 3 else "Get the result").click()
        if number == 2:
            person.look()
        for link in ["the terms", "project pack", "the other custodian's message"][: 1 + number]:
            person.download(link)
        turn = shlex.split(person.page.locator(".steps code").inner_text())[1:]
        if number < 3:
            assert "with --reply" in command(side, *turn[:-2], status=1)
            turn += re.search(r"add (--agree) (\S+)", command(side, *turn, status=1)).groups()
        else:
            assert "with --out" in command(side, *(word for word in turn if not re.match("--out|in-", word)), status=1)
        command(side, *turn)
        if number < 4:
            person.send(side.folder / f"exchange-1-message-{number}.sealed", "Send the message")
    person.press("Finish the exchange")
    person.see("Every message was delivered.")
    assert [ids_in(side) for side in study.parties] == [side.shared for side in study.parties]
    assert not study.stored()


def test_without_the_library_the_command_says_what_to_install(monkeypatch, capsys):
    for name in ("blinding", "party"):
        monkeypatch.delitem(sys.modules, f"encoding.encoder.intersection.{name}", raising=False)
        monkeypatch.delattr(f"encoding.encoder.intersection.{name}", raising=False)
    monkeypatch.setitem(sys.modules, "private_set_intersection.python", None)
    assert main(["intersect", "people.csv", "--key=a.key", "--pack=pack.json"]) == 1
    assert "pip install openmined-psi" in capsys.readouterr().err
