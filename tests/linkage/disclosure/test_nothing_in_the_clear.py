"""The real command against the real site, and a search of all that the site keeps for the values that it relayed."""

import logging
from base64 import b64encode
from pathlib import Path

import pytest
from django.conf import settings
from django.db import connection

from encoding.encoder import crypto
from encoding.encoder.cli import main
from encoding.encoder.disclosure.batch import Verdict
from encoding.encoder.keyfile import KeyFile
from encoding.encoder.recipients import RecipientKeys
from linkage.disclosure import actions
from projects.actions import create_token
from tests.encoding.encoder.ceremony import PASSPHRASE
from tests.linkage.disclosure.parties import Study
from tests.world import signed_in

VALUES = {"robert", "varrowby", "varorwby", "thessalonne", "thessalone", "1984-03-11", "1984-11-03"}


def spellings(value):
    """As it is, in hex, and in base64 from each of the three places that it could start at."""
    raw = value.encode()
    return [
        raw,
        raw.hex().encode(),
        *(b64encode(raw[skip:][: (len(raw) - skip) // 3 * 3]).lower() for skip in range(3)),
    ]


def found(world, caplog, mailoutbox):
    kept = [caplog.text, *(mail.body for mail in mailoutbox), *(path.read_bytes() for path in world.stored())]
    on_disk = [*settings.MEDIA_ROOT.rglob("*"), *settings.FILE_UPLOAD_TEMP_DIR.rglob("*")]
    kept += [path.read_bytes() for path in on_disk if path.is_file()]
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            kept += [cell for row in cursor.fetchall() for cell in row]
    everything = b"\n".join(bytes(x) if isinstance(x, bytes | memoryview) else str(x).encode() for x in kept).lower()
    return {value for value in VALUES if any(spelling in everything for spelling in spellings(value))}


@pytest.mark.parametrize("sealed", [True, False], ids=["as it is", "with a cipher that hides nothing"])
def test_the_site_never_holds_a_disclosed_value(
    world, live_server, tmp_path, monkeypatch, capsys, caplog, mailoutbox, sealed
):
    def command(member, line, *more):
        monkeypatch.setenv("VEILMATCH_TOKEN", create_token("job", 1, by=member))
        assert main([*line.split(), *more, "--site", live_server.url]) == 0, capsys.readouterr().err
        return capsys.readouterr().out

    (own := tmp_path / "own machines").mkdir()
    monkeypatch.chdir(own)
    monkeypatch.setenv("VEILMATCH_PASSPHRASE", PASSPHRASE)
    monkeypatch.setattr("encoding.encoder.keyfile.ITERATIONS", 1)
    caplog.set_level(logging.DEBUG)
    study = Study(world, own)
    if not sealed:
        monkeypatch.setattr(crypto, "encrypt", lambda key, nonce, plain: plain + bytes(16))
        monkeypatch.setattr(crypto, "decrypt", lambda key, nonce, encrypted: encrypted[:-16])

    printed = command(study.reviewer, "card --key reviewer.key")
    study.keys = KeyFile.from_bytes(Path("reviewer.key").read_bytes()).unlock_as(RecipientKeys, PASSPHRASE)
    assert (code := study.keys.card.safety_code) in printed
    study.ask("N1-S1", "N2-S2")
    study.ask("N1-S3")
    for letter, party in study.parties.items():
        Path(f"{letter}.key").write_bytes(KeyFile.lock(party.keys, PASSPHRASE).to_bytes())
        line = f"disclose {letter}.csv --key {letter}.key --approve 20:given_name,surname,birth_date --yes --code"
        assert "You have used 4 of your budget of 20" in command(party.member, line, code)
    assert "Declined" in command(world.north.member, "decline 2")
    assert "No request is waiting" in command(world.south.member, "disclose S.csv --key S.key")

    assert {value for record in study.open()[1].values() for value in record.values()} >= VALUES
    assert signed_in(study.reviewer).get(world.url("disclosure:file", 1)).status_code == 200
    assert found(world, caplog, mailoutbox) == (set() if sealed else VALUES)
    actions.send_decisions(1, study.decisions({1: Verdict.SAME}), by=study.reviewer)
    assert found(world, caplog, mailoutbox) == set()
