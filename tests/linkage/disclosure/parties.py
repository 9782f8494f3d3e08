"""A linked project in which a reviewer asks for values, with each party's own side played by the real encoder."""

import csv
from uuid import UUID

from encoding.encoder.disclosure import allowance
from encoding.encoder.disclosure.answer import prepare
from encoding.encoder.disclosure.batch import Decisions, open_batch
from encoding.encoder.extract import load_extract
from encoding.encoder.pseudonyms import pseudonyms
from encoding.encoder.recipients import RecipientKeys, confirm_recipient
from linkage.disclosure import actions
from linkage.review.models import Pair, Queue
from tests.linkage.review.queues import add_reviewer, answer

COLUMNS = ["given_name", "surname", "sex", "birth_year", "birthday", "postcode"]
# By custodian and record id. No word of a surname occurs anywhere else.
PEOPLE = {
    "N1": ("Bob", "Varrowby", "M", "1984-03-11", "4102"),
    "N2": ("Yelena", "Thessalonne", "F", "1961-07-25", "2210"),
    "N3": ("Emeric", "Quillfeather", "M", "1950-01-22", "3055"),
    "S1": ("Robert", "Varorwby", "M", "1984-11-03", "4102"),
    "S2": ("Yelena", "Thessalone", "F", "1961-07-25", "2290"),
    "S3": ("Roberta", "Varrowby", "F", "1984-03-11", "4102"),
    "S4": ("Emeric", "Quillfeather", "M", "1950-01-22", "3056"),
    "W1": ("Yelena", "Tessalonne", "F", "1961-07-25", "2210"),
}
TERMS = {"review": "single", "disclosable": ["given_name", "surname", "birth_date"], "disclosure_budget": 20}


class Study:
    """A pair is named by its records, as in "N1-S2". Its evidence is written out, so that no test rests on a fit."""

    def __init__(self, world, folder, *, own_files=True, **terms):
        self.world, self.folder = world, folder
        self.parties = {party.member.custodian.name[0]: party for party in world.parties}
        for letter, party in self.parties.items() if own_files else ():
            party.file = folder / f"{letter}.csv"
            with party.file.open("w", newline="") as file:
                rows = ((name, *person) for name, person in PEOPLE.items() if name[0] == letter)
                csv.writer(file).writerows([("id", "given name", "surname", "sex", "birth date", "postcode"), *rows])
        world.set_up(**TERMS | terms).upload()
        self.reviewer = add_reviewer(world, "revel")
        self.keys = RecipientKeys.generate(actions.personal_pack(by=self.reviewer))

    def send_card(self):
        actions.send_card(self.keys.card.to_bytes(), by=self.reviewer)
        return self

    def enqueue(self, name, **facts):
        Queue.objects.get_or_create(project=self.world.project)
        first, second = sorted(map(self._record, name.split("-")))
        a, b = ((*person[:3], person[3][:4], person[3][5:], person[4]) for person in map(PEOPLE.get, name.split("-")))
        levels = ["same" if x == y else "different" for x, y in zip(a, b, strict=True)]
        facts = {
            "evidence": {"columns": COLUMNS, "levels": levels, "tags": 1, "score": None},
            "rank": Pair.objects.count(),
        } | facts
        key = dict(
            zip(
                ("first_custodian_id", "first_pseudonym", "second_custodian_id", "second_pseudonym"),
                first + second,
                strict=True,
            )
        )
        return self.world.project.pairs.create(**key, run_number=1, probability=0.5, **facts)

    def mark(self, *names, **facts):
        pairs = [self.enqueue(name, **facts) for name in names]
        answer(self.reviewer, *["disclose"] * len(pairs))
        return pairs

    def ask(self, *names):
        pairs = self.mark(*names)
        actions.ask(by=self.reviewer)
        return pairs

    def sealed(self, letter, number=1, code=""):
        party = self.parties[letter]
        request = actions.download_request(number, by=party.member)
        keys = allowance.approve(
            confirm_recipient(party.keys, request.reviewer, code or self.keys.card.safety_code), request.terms
        )
        party.keys, sealed = prepare(keys, request, party.file, load_extract(party.file).records).seal(keys)
        return sealed

    def answer(self, letters, number=1, code=""):
        for letter in letters:
            actions.answer_request(number, self.sealed(letter, number, code), by=self.parties[letter].member)

    def open(self, number=1):
        (path := self.folder / "batch").write_bytes(actions.download_batch(number, by=self.reviewer))
        return open_batch(path, self.keys)

    def decisions(self, verdicts, number=1):
        return Decisions.signed(self.open(number)[0], verdicts, self.keys).to_bytes()

    def _record(self, name):
        party = self.parties[name[0]]
        return party.member.custodian_id, UUID(bytes=pseudonyms(party.keys.pseudonym_key, [name]).tobytes())
