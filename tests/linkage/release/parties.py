"""A project whose files have content, with each party's own side played by the real tools."""

import csv

from encoding.encoder.keyfile import KeyFile
from encoding.encoder.mapping import Mapping
from encoding.encoder.recipients import RecipientKeys, confirm_recipient
from encoding.encoder.release.content import prepare
from encoding.encoder.release.files import RecordList
from linkage.disclosure.actions import personal_pack, send_card
from linkage.release import actions
from linkage.release.joining import join
from tests.encoding.encoder.ceremony import PASSPHRASE

TERMS = {"level": "table", "analyst": "ana@example.org", "epsilon": 2, "delta": 1e-8}


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [*csv.DictReader(file)]


def write_rows(path, rows, **dialect):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, [*rows[0]], **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


class Study:
    """Each file gains a column `remark`, which names the record's true person."""

    def __init__(self, world, folder, *, with_card=True):
        self.world, self.folder, self.key = world, folder, folder / "analyst.key"
        truth = read_rows(world.north.file.with_name("truth.csv"))
        remarks = {(row["party"], row["record_id"]): f"confided {row['entity_id']}" for row in truth}
        for party in world.parties:
            rows = [row | {"remark": remarks[party.file.stem, row["record_id"]]} for row in read_rows(party.file)]
            party.file = write_rows(folder / party.file.name, rows)
        self.run = world.set_up(**TERMS).finish()
        self.analyst = world.add_analyst()
        if with_card:
            self.new_key()

    def new_key(self):
        self.keys = RecipientKeys.generate(personal_pack(by=self.analyst))
        self.key.write_bytes(KeyFile.lock(self.keys, PASSPHRASE).to_bytes())
        send_card(self.keys.card.to_bytes(), by=self.analyst)

    def propose(self):
        return actions.propose_release(by=self.world.coordinator)

    def release(self):
        release = self.propose()
        for party in self.world.parties:
            release = actions.approve_release(release.number, release.checksum, by=party.member)
        return release

    def record_list(self, party, number=1):
        path = self.folder / f"{party.member.custodian}-{number}.list"
        path.write_bytes(actions.download_list(number, by=party.member).read())
        return path

    def seal(self, party, number=1, columns=("remark",), *, listed=None, code=None):
        listed = listed or RecordList.read(self.record_list(party, number))
        keys = confirm_recipient(party.keys, listed.header.analyst, code or self.keys.card.safety_code)
        with (path := self.folder / f"{party.member.custodian}-{number}.sealed").open("wb") as file:
            prepare(keys, listed, party.file, columns, Mapping()).seal(keys, file)
        return path

    def table(self, number=1):
        path = self.folder / f"{number}.links"
        path.write_bytes(actions.download_table(number, by=self.analyst).read_bytes())
        return path

    def join(self, number=1, sealed=None, **options):
        sealed = sealed or [self.seal(party, number) for party in self.world.parties]
        return join(self.table(number), sealed, self.key, PASSPHRASE, **options)
