"""Match keys, sound codes and reference-value embedding, against published values."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoding.encoder.classic.features import FEATURES
from encoding.encoder.embedding import edit_distances
from encoding.encoder.errors import EncoderError
from encoding.encoder.fields import Field, Part
from encoding.encoder.keyed.codes import soundex
from encoding.encoder.keyed.recipes import SLK_581, match_keys
from encoding.encoder.keyed.schema import keyed
from encoding.encoder.records import Column, Records
from encoding.encoder.rehearsal import encode_in_order
from encoding.encoder.schema import TEMPLATES, Schema, design

JOHN = {
    "given_name": "john",
    "surname": "smith",
    "sex": "m",
    "birth_year": "1980",
    "birth_month": "03",
    "birth_day": "07",
    "postcode": "4102",
}


def records_of(*changes):
    columns = {Part(name): Column.of((JOHN | each)[name] for each in changes) for name in JOHN}
    return Records((), np.arange(len(changes), dtype=np.int32), columns)


def encoded(encoding, *changes, key=b"test-key", **options):
    schema = design(encoding, TEMPLATES["minimal"], 1000, options=options)
    return encode_in_order(records_of(*changes), schema, shared_key=key, own_key=b"own")


def test_slk_581_skips_what_is_no_letter_and_pads_short_names():
    records = records_of({}, {"given_name": "jo", "surname": "o ma", "sex": "f"}, {"birth_day": ""})
    assert match_keys(records, [SLK_581]) == {"slk": ["slk\x1fMIHOH070319801", "slk\x1fMA2O2070319802", ""]}


def test_a_key_is_the_start_of_an_hmac():
    assert encoded("match_keys", {}, keys="slk581")[0]["keys"].tolist() == [[0x2757A3C2E029B88E]]
    assert keyed(b"test-key", ["soundex\x1fS530", ""]).tolist() == [0x4BF31665084C6706, 0]


def test_soundex_gives_the_published_codes():
    codes = {"smith": "S530", "smyth": "S530", "ashcraft": "A261", "pfister": "P236", "tymczak": "T522"}
    codes |= {"lee": "L000", "wright": "W623", "honeyman": "H555", "van deusen": "V532", "7": ""}
    assert {name: soundex(name) for name in codes} == codes


def test_an_error_or_a_gap_spoils_only_the_keys_that_hold_it():
    rows, encoding = encoded("match_keys", {}, {"postcode": "4120"}, {"surname": ""}, {"birth_year": "", "surname": ""})
    whole, moved, gap, thin = rows["keys"]
    assert (whole == moved).tolist() == [True, True, False, False, False, False]
    assert gap.tolist() == [0, 0, 0, 0, whole[4], 0]
    assert (thin.any(), encoding.unlinkable.tolist()) == (False, [3])


@pytest.mark.parametrize(("code", "spelt", "respelt"), [("soundex", "smith", "smyth"), ("bengali", "zaman", "jaman")])
def test_phonetic_keys_join_spellings_and_not_names(code, spelt, respelt):
    first, second, other = encoded("phonetic", *({"surname": s} for s in (spelt, respelt, "lee")), code=code)[0]["keys"]
    assert (first == second).all()
    assert (first == other).sum() == 1


@pytest.mark.parametrize("encoding", ["match_keys", "phonetic", "embedding", "blocked"])
def test_each_needs_consent_and_enough_fields_and_depends_on_the_secret(encoding):
    schema = design(encoding, TEMPLATES["minimal"], 1000)
    assert schema.exposure in schema.weakenings(None)
    assert Schema.from_dict(schema.to_dict()) == schema
    assert encoded(encoding, {})[0].tobytes() != encoded(encoding, {}, key=b"another")[0].tobytes()
    with pytest.raises(EncoderError, match="These fields"):
        design(encoding, [Field.SEX, Field.TOWN], 1000)


def test_distances_to_references_bound_the_true_distance():
    pete, pedro = edit_distances(["pete", "pedro"], ["peter", "maria", "pablo"])
    assert (pete.tolist(), pedro.tolist()) == ([1, 5, 4], [3, 5, 3])
    assert (abs(pete - pedro).max(), edit_distances(["pete"], ["pedro"])[0, 0], (pete + pedro).min()) == (2, 3, 4)


@given(st.lists(st.text("abcé陈", max_size=32), min_size=1, max_size=4), st.text("abc", min_size=1, max_size=32))
def test_edit_distances_are_those_of_the_plain_table(values, reference):
    def plain(value):
        row = [*range(len(reference) + 1)]
        for character in value:
            above, row = row, [row[0] + 1]
            for at, other in enumerate(reference):
                row.append(min(above[at] + (character != other), above[at + 1] + 1, row[-1] + 1))
        return row[-1]

    assert edit_distances(values, [reference])[:, 0].tolist() == [*map(plain, values)]


def test_the_references_come_from_the_secret_and_a_slip_moves_few_distances():
    schema = design("embedding", TEMPLATES["minimal"], 1000, options={"set_size": 2})
    assert set(schema.references(FEATURES[1], b"one")).isdisjoint(schema.references(FEATURES[1], b"two"))
    rows = encoded("embedding", *({"surname": name} for name in ("smith", "smyth", "garcia", "")), set_size=2)[0]
    smith, smyth, garcia, gap = rows["clk"][:, schema.field_words["surname"]]
    assert 0 < np.bitwise_count(smith ^ smyth).sum() < np.bitwise_count(smith ^ garcia).sum()
    assert not gap.any()
