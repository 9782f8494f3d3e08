"""A custodian's tool, against requests from a site that may lie."""

from dataclasses import replace
from io import BytesIO
from pathlib import Path

import pytest

from encoding.encoder.disclosure import allowance
from encoding.encoder.disclosure.answer import prepare
from encoding.encoder.disclosure.request import MAX_PAIRS, Asked, Request, Terms, unpad
from encoding.encoder.errors import EncoderError
from encoding.encoder.extract import load_extract
from encoding.encoder.fields import Field
from encoding.encoder.keyfile import KeyFile, Keys
from encoding.encoder.mapping import Mapping
from encoding.encoder.pseudonyms import pseudonyms
from encoding.encoder.recipients import Recipient, RecipientCard, RecipientKeys, RecipientPack, confirm_recipient
from encoding.encoder.sealed_file import Address, open_sealed
from encoding.encoder.translation import RenumberedError
from tests.encoding.encoder.ceremony import PASSPHRASE, small_schema

SURNAME, BORN = Field.SURNAME, Field.BIRTH_DATE
REVIEWER = RecipientKeys("Wintering study", Recipient("study", "r1", "Revel Ashgrove", "reviewer"), b"r" * 32)
TERMS = Terms((SURNAME, BORN), 7)
NEW = Keys("study", "clinic", b"c" * 32, b"p" * 32)
KEYS = allowance.approve(confirm_recipient(NEW, REVIEWER.card, REVIEWER.card.safety_code), TERMS)
DATA = """id,given name,surname,sex,birth date,postcode
K7,Ottoline,Varrowby,F,1984-03-11,4102
K8,Emeric,Søndergaard,M,1950-01-22,2210
K9,Yelena,Quill,F,,3055
"""
DISCLOSE = "disclose data.csv --request request.json --key key --out answer"


def request(number=1, ids=None, **changes):
    ids = ids or {"K7": (SURNAME, BORN), "K8": (SURNAME,)}
    records = tuple(Asked(pseudonyms(NEW.pseudonym_key, [name]).tobytes(), fields) for name, fields in ids.items())
    made = Request("study", "clinic", number, REVIEWER.card, TERMS, 0, small_schema(), bytes(16), records)
    return Request.from_bytes(replace(made, **changes).to_bytes())


def values(sealed, asked):
    address = Address(NEW.signing_key, REVIEWER.card.fingerprint, asked.subject)
    return list(unpad(b"".join(open_sealed(BytesIO(sealed), address, REVIEWER))))


@pytest.fixture
def draft(tmp_path):
    def make(asked, data=DATA, repeats=False, **options):
        (path := tmp_path / "data.csv").write_text(data, "utf-8")
        records = load_extract(path, asked.schema.fields, Mapping(repeats=repeats)).records
        return prepare(KEYS, asked, path, records, **options)

    return make


def test_only_the_values_asked_for_are_sent_and_they_are_those_shown(draft):
    made = draft(asked := request())
    keys, sealed = made.seal(KEYS)
    assert made.table()[1:] == [["K7", "varrowby", "1984-03-11"], ["K8", "sondergaard", ""]]
    assert values(sealed, asked) == ["varrowby", "1984-03-11", "sondergaard"]
    assert keys.allowance.spent == 3


def test_size_and_cost_show_nothing_of_lengths_gaps_or_records_that_are_gone_or_left_out(draft):
    asked = request(ids={"K7": (SURNAME,), "K9": (SURNAME, BORN)})
    gone = draft(asked, DATA.replace("K9", "K10"))
    drafts = [
        draft(asked),
        draft(asked, DATA.replace("Varrowby", "V" + "arro" * 40)),
        gone,
        draft(asked).without(["K7"]),
    ]
    answers = [each.seal(KEYS) for each in drafts]
    assert len({(keys.allowance.spent, len(sealed)) for keys, sealed in answers}) == 1
    assert [values(sealed, asked) for _, sealed in answers[2:]] == [["varrowby", "", ""], ["", "quill", ""]]
    assert "no longer in this file, and go as blanks: 1" in gone.notes()[0]


def test_the_same_answer_is_counted_once_and_new_values_are_counted_again(draft):
    keys, _ = draft(request()).seal(KEYS)
    again, _ = draft(request(spent=3)).seal(keys)
    changed, _ = draft(request(), DATA.replace("Varrowby", "Teasel")).seal(again)
    assert [each.allowance.spent for each in (keys, again, changed)] == [3, 3, 6]


def test_a_site_that_reports_a_low_count_cannot_get_past_the_budget(draft):
    keys = KEYS
    for number in (1, 2):
        keys, _ = draft(request(number, spent=0)).seal(keys)
    with pytest.raises(EncoderError, match="asks for 3 values, and 1 of your budget of 7"):
        draft(request(3, spent=0)).seal(keys)


def test_an_old_copy_of_the_key_file_takes_the_sites_count(draft):
    assert draft(request(2, spent=3)).seal(KEYS)[0].allowance.spent == 6
    with pytest.raises(EncoderError, match="1 of your budget"):
        draft(request(3, spent=6)).seal(KEYS)


def test_narrower_terms_take_the_place_of_wider_ones(draft):
    keys, _ = draft(request(terms=replace(TERMS, budget=4))).seal(KEYS)
    with pytest.raises(EncoderError, match="not approved"):
        draft(request(2)).seal(keys)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"ids": {"K7": (Field.POSTCODE,)}}, "more than the project's terms allow: Postcode"),
        ({"terms": Terms((*TERMS.fields, Field.POSTCODE), 7)}, "not approved"),
        ({"terms": replace(TERMS, budget=8)}, "not approved"),
        ({"reviewer": replace(REVIEWER, seed=b"i" * 32).card}, "First compare the safety code"),
        ({"custodian": "registry"}, "another project or custodian"),
        ({"ids": {"K7": (SURNAME, SURNAME)}}, "no value twice"),
        ({"ids": {f"K{n}": (SURNAME,) for n in range(MAX_PAIRS + 1)}}, "from 1 to 500 records"),
        ({"ids": {"Z1": (SURNAME,)}}, "None of the records"),
    ],
)
def test_a_request_beyond_what_the_custodian_allowed_is_refused(draft, changes, message):
    with pytest.raises(EncoderError, match=message):
        draft(request(**changes)).seal(KEYS)


def test_someone_confirmed_for_another_role_gets_no_values(draft):
    card = replace(REVIEWER, holder=replace(REVIEWER.holder, role="analyst")).card
    with pytest.raises(EncoderError, match="not from a reviewer"):
        draft(request(reviewer=card)).seal(confirm_recipient(KEYS, card, card.safety_code))


def test_ids_that_only_count_rows_are_trusted_in_no_other_file_than_the_encoded_one(draft):
    asked, numbered = request(ids={"1": (SURNAME,)}), DATA.replace("K7", "1").replace("K8", "2").replace("K9", "3")
    with pytest.raises(RenumberedError):
        draft(asked, numbered)
    assert draft(asked, numbered, ids_are_stable=True).table()[1] == ["1", "varrowby"]


def test_a_file_with_repeats_gives_the_persons_values_as_they_were_encoded(draft, people_files):
    head, first, *others = people_files[0].read_text("utf-8").splitlines()
    cells, at = first.split(","), head.split(",").index("surname")
    thin = ["thin", *cells[1:at], "", *cells[at + 1 :]]
    data = "\n".join([head, ",".join(thin), *others, first])
    asked = request(ids={"thin": (SURNAME,), cells[0]: (SURNAME,)})
    [[_, without], [_, surname]] = draft(asked, data).table()[1:]
    assert surname and not without
    assert [row[1] for row in draft(asked, data, repeats=True).table()[1:]] == [surname, surname]


@pytest.fixture
def folder(command, monkeypatch):
    monkeypatch.setattr("encoding.encoder.keyfile.ITERATIONS", 1)
    Path("data.csv").write_text(DATA, "utf-8")
    Path("request.json").write_bytes(request().to_bytes())
    Path("key").write_bytes(KeyFile.lock(NEW, PASSPHRASE).to_bytes())


@pytest.mark.usefixtures("folder")
def test_the_command_asks_for_the_code_and_the_terms_and_seals_only_when_told(command):
    assert "Phone them" in command(f"{DISCLOSE} --yes", status=1)
    assert "not the safety code" in command(f"{DISCLOSE} --yes --code wrong", status=1)
    refusal = command(f"{DISCLOSE} --yes --approve 9:surname --code", REVIEWER.card.safety_code, status=1)
    assert "--approve 7:surname,birth_date" in refusal
    assert "varrowby" not in command(f"{DISCLOSE} --approve 7:surname,birth_date")
    assert "varrowby" in command(f"{DISCLOSE} --show")
    assert "Check it for a slip" in command(f"{DISCLOSE} --yes --leave-out K9", status=1)
    assert not Path("answer").exists()
    assert "used 3 of your budget of 7" in command(f"{DISCLOSE} --yes --leave-out K8")
    assert values(Path("answer").read_bytes(), request()) == ["varrowby", "1984-03-11", ""]
    assert KeyFile.from_bytes(Path("key").read_bytes()).unlock(PASSPHRASE).allowance.spent == 3


@pytest.mark.usefixtures("folder")
def test_the_command_makes_a_reviewers_key_file_once_and_shows_its_code_again(command):
    Path("pack.json").write_bytes(RecipientPack("Wintering study", REVIEWER.holder).to_bytes())
    printed = [command("card --pack pack.json --key own.key") for _ in range(2)]
    card = RecipientCard.from_bytes(Path("card.json").read_bytes())
    assert card.is_signed
    assert all(card.safety_code in each for each in printed)
    assert "not the key file of a reviewer" in command("card --pack pack.json --key key", status=1)
