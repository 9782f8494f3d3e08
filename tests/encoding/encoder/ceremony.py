"""A small project and a stand-in for the site's part in it, for the encoder's tests."""

import csv
from dataclasses import replace
from functools import cache
from io import StringIO

import numpy as np

from encoding.encoder.custodian import Custodian
from encoding.encoder.fields import Part
from encoding.encoder.keyfile import Keys
from encoding.encoder.pack import Member, Pack, Reply
from encoding.encoder.pseudonyms import pseudonyms
from encoding.encoder.records import Column, Records
from encoding.encoder.results import write_results
from encoding.encoder.salted.schema import design_schema
from encoding.encoder.schema import TEMPLATES
from encoding.encoder.upload_file import open_upload

NAMES = {"clinic": "Harbour Clinic", "registry": "Upland Registry", "school": "Moor School"}
PASSPHRASE = "four quite unrelated words"


@cache
def small_schema():
    return design_schema(TEMPLATES["minimal"], 10_000)


class Relay:
    """Keeps a pack and takes replies as bytes, as the site does."""

    def __init__(self, custodians=("clinic", "registry"), schema=None, project="wintering-study"):
        members = tuple(Member(name, NAMES[name]) for name in custodians)
        self.state = Pack(project, "Wintering study", 1, schema or small_schema(), members, None, custodians[0])
        self.keys = {name: Keys.generate(self.pack(name)) for name in custodians}

    def pack(self, name):
        return Pack.from_bytes(replace(self.state, recipient=name).to_bytes())

    def custodian(self, name):
        return Custodian(self.keys[name], self.pack(name))

    def take(self, name, reply):
        self.state = self.pack(name).accept(Reply.from_bytes(reply))

    def send(self, name):
        self.take(name, self.custodian(name).reply().to_bytes())

    def confirm(self, name):
        custodian = self.custodian(name)
        custodian.confirm(custodian.safety_code)
        self.keys[name] = custodian.keys
        self.send(name)

    def agree(self):
        for step in (self.send, self.confirm):
            for name in self.keys:
                step(name)
        return self

    def new_epoch(self, **changes):
        members = tuple(replace(member, confirmation=None) for member in self.state.members)
        self.state = replace(self.state, epoch=self.state.epoch + 1, members=members, deal=None, **changes)


def invented(numbers):
    """One record for each number. The same number is always the same person."""

    def word(number):
        return "".join("bdfgklmnprstvz"[int(digit)] + "aeiou"[int(digit) % 5] for digit in str(number))

    parts = {
        Part.GIVEN_NAME: Column.of(word(n % 97 + 100) for n in numbers),
        Part.SURNAME: Column.of(word(n // 2 + 1000) for n in numbers),
        Part.SEX: Column.of("fm"[n % 2] for n in numbers),
        Part.BIRTH_YEAR: Column.of(str(1940 + n % 71) for n in numbers),
        Part.BIRTH_MONTH: Column.of(f"{1 + n % 12:02}" for n in numbers),
        Part.BIRTH_DAY: Column.of(f"{1 + n % 23:02}" for n in numbers),
        Part.POSTCODE: Column.of("" if n % 9 == 0 else str(4000 + n // 2) for n in numbers),
    }
    return Records([f"R{n}" for n in numbers], np.arange(2, len(numbers) + 2, dtype=np.int32), parts)


def stand_in_results(upload_path, path):
    """Results in which each record's person id is its pseudonym reversed, so that a test can tell whose it is."""
    upload = open_upload(upload_path)
    write_results(path, upload.header, upload.pseudonyms, upload.pseudonyms.view(np.uint8).reshape(-1, 16)[:, ::-1])
    return path


def stand_in_person(keys, record_id):
    return pseudonyms(keys.pseudonym_key, [record_id]).tobytes()[::-1].hex("-", 4)


def read_csv(data, separator=","):
    return list(csv.DictReader(StringIO(data.decode("utf-8-sig"), newline=""), delimiter=separator))
