"""The audit finds what it should, on invented people."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from encoding.encoder.alternative import AlternativeSchema
from encoding.encoder.audit import audit, mining
from encoding.encoder.audit.people import identify, in_crowd, own_register, take
from encoding.encoder.audit.tokens import Tokens
from encoding.encoder.audit.uploads import upload
from encoding.encoder.classic.features import features_of
from encoding.encoder.errors import EncoderError
from encoding.encoder.extract import load_extract
from encoding.encoder.fields import Field, Part
from encoding.encoder.progress import silent
from encoding.encoder.salted.schema import LOOSEST_RARITY_LIMIT
from encoding.encoder.salted.selection import digests
from encoding.encoder.schema import design, parts_of
from linkage.synthetic import write_set
from linkage.synthetic.recipe import USUAL_FIELDS

NAMES = (Field.GIVEN_NAME, Field.SURNAME)


@pytest.fixture(autouse=True)
def one_thread():
    """BLAS's threads would wait for each other beside other tests."""
    with threadpool_limits(1):
        yield


@cache
def invented(rows):
    with TemporaryDirectory() as folder:
        files = [load_extract(path).records for path in write_set(Path(folder), rows=rows, seed=1)]
    return identify(files, None, parts_of(USUAL_FIELDS), silent)


def audited(people, encoding="salted", crowd=1, **options):
    schema = design(encoding, USUAL_FIELDS, len(people.files[0]), options=options, records=people.files)
    return audit(people.files, schema, people=people, crowd=crowd)


def test_a_loose_limit_exposes_people_whom_the_usual_one_and_a_larger_register_hide():
    loose, usual = audited(invented(3000), rarity_limit=LOOSEST_RARITY_LIMIT), audited(invented(3000))
    assert loose["reidentified"] > 0.03
    assert loose["named_wrongly"] < loose["reidentified"] / 9  # so its confidence is honest
    assert usual["reidentified"] < 0.005
    first_round, both_rounds = (attack["right"] for attack in loose["attacks"])
    assert both_rounds > first_round
    assert loose["visible_groups"][1]["largest"][0] > 3 * usual["visible_groups"][1]["largest"][0]
    crowded = audited(invented(3000), crowd=3, rarity_limit=LOOSEST_RARITY_LIMIT)
    assert 0 < crowded["reidentified"] < loose["reidentified"]


def test_classic_clks_give_nearly_everyone_away():
    report = audited(invented(3000), "classic")
    assert report["best_method"] == "Similarity-graph matching"
    assert report["reidentified"] > 0.8
    assert report["named_wrongly"] < 0.05
    assert min(field["relative_gain_by_attack"] for field in report["fields"]) > 0.6


def test_pattern_mining_finds_common_letter_pairs_unless_the_filters_are_salted():
    people = invented(3000).register

    def clues(**options):
        schema = design("classic", (*NAMES, Field.BIRTH_DATE), len(people), options={"bits_per_token": 10, **options})
        filters = np.ascontiguousarray(upload(people, schema, bytes(32), 0, silent)[0]["clk"])
        return mining.attack(filters, Tokens(people, features_of(schema.parts)), np.arange(len(people)), silent).clues

    claimed, right = clues()
    assert right >= max(10, 0.8 * claimed)
    assert clues(salt="birth_date")[1] == 0


@dataclass(frozen=True)
class HashedNames(AlternativeSchema):
    """An encoding of which the audit knows nothing but its rows."""

    encoding = label = exposure = "hashed names"
    row_dtype = np.dtype([("pseudonym", np.uint8, (16,)), ("keys", "<u8", (2,))])

    def unlinkable(self, records):
        return np.empty(0, np.intp)

    def _encode(self, records, shared_key, own_key, pseudonyms, progress):
        rows = np.zeros(len(records), self.row_dtype)
        for place, part in enumerate(self.parts):
            column = records.parts[part]
            rows["keys"][:, place] = digests(shared_key, part, column.values)[column.codes, 0] * (column.codes > 0)
        return type("Encoded", (), {"rows": lambda: [rows]})


def test_keyed_hashes_of_names_show_their_groups_and_fall_to_frequency_alignment():
    records = invented(3000).register
    people = own_register([records, records], np.tile(np.arange(len(records)), 2), parts_of(NAMES))
    report = audit(people.files, HashedNames(NAMES, len(records)), people=people)
    [attack] = report["attacks"]
    assert attack["clues"]["right"] == attack["clues"]["claimed"] > 2
    commonest = max(records.parts[part].counts()[1:].max() for part in parts_of(NAMES))
    assert report["visible_groups"][0]["largest"][0] == commonest


def test_a_register_is_matched_to_the_files_in_the_clear():
    people = invented(500)
    register = take(in_crowd(people, 2).register, np.arange(100, 2 * people.count))
    found = identify(people.files, register, [*register.parts], silent)
    wanted = people.of_row >= 100
    assert np.mean(found.names[found.of_row[wanted]] == people.of_row[wanted] - 100) > 0.97
    assert np.mean(found.names[found.of_row[~wanted]] == -1) > 0.97


def test_a_crowd_has_other_people_with_values_as_common():
    people = invented(500)
    own, others = (take(in_crowd(people, 2).register, half) for half in np.split(np.arange(2 * people.count), 2))
    surnames = own.parts[Part.SURNAME], others.parts[Part.SURNAME]
    assert sorted(surnames[0].counts()) == sorted(surnames[1].counts())
    assert np.mean(surnames[0].codes == surnames[1].codes) < 0.2


@pytest.mark.parametrize("encoding", ["salted", "classic"])
def test_three_people_who_lack_a_field_can_be_audited_and_two_cannot(encoding):
    schema, records = design(encoding, (*USUAL_FIELDS, Field.PHONE), 1000), invented(500).register
    assert audit([take(records, np.arange(3))], schema)["reidentified"] == 0
    with pytest.raises(EncoderError, match="at least 3 people"):
        audit([take(records, np.arange(2))], schema)
    with pytest.raises(EncoderError, match="at most 3,000,000 people"):
        audit([records], schema, crowd=10_000)
