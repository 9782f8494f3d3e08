import json
from dataclasses import replace
from math import prod

import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoding.encoder.errors import EncoderError
from encoding.encoder.fields import Field
from encoding.encoder.salted.atoms import ATOMS
from encoding.encoder.salted.schema import design_schema
from encoding.encoder.salted.spectrum import Spectrum
from encoding.encoder.schema import Schema, shared_fields
from tests.encoding.encoder.salted.invented import PARTS, SCHEMA, records_of

anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["given", "x"]), inner),
    max_leaves=5,
)


def spectrum(rows, surname=lambda n: f"s{n}", phone=str):
    people = [
        (f"g{n % 400}", surname(n), f"{1930 + n % 80}", "01", f"{1 + n % 28:02}", "", phone(n)) for n in range(rows)
    ]
    return Spectrum.of(records_of(people), PARTS)


def test_a_schema_survives_json_and_its_hash_follows_every_setting():
    assert Schema.from_dict(json.loads(json.dumps(SCHEMA.to_dict()))).hash == SCHEMA.hash
    changes = [{"population": 1001}, {"entries": 5}, {"rules": SCHEMA.rules[::-1]}, {"stand_ins": ("nobody",)}]
    assert len({SCHEMA.hash, *(replace(SCHEMA, **change).hash for change in changes)}) == 5


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rarity_limit": 0.31}, "rarity limit"),
        ({"rarity_limit": float("nan")}, "rarity limit"),
        ({"population": 10}, "population"),
        ({"entries": 31}, "entries"),
        ({"files": 1}, "files"),
        ({"rules": ["given+given_sound"]}, "predicts"),
        ({"rules": ["given+postcode+phone"]}, "predicts"),
        ({"rules": ["given+email"]}, "its own fields"),
        ({"rules": ["given+surname", "surname+given"]}, "all different"),
        ({"version": 2}, "another version"),
    ],
)
def test_a_weak_or_foreign_schema_is_refused(change, cause):
    with pytest.raises(EncoderError, match=cause):
        Schema.from_dict(SCHEMA.to_dict() | change)


@given(st.data())
def test_any_damage_gives_a_clear_refusal_or_something_that_reads_back(data):
    for whole in (SCHEMA, Spectrum(2000, {"given": (1500, 400)})):
        damaged = whole.to_dict() | {data.draw(st.sampled_from([*whole.to_dict()])): data.draw(anything)}
        try:
            read = whole.from_dict(damaged)
        except EncoderError:
            continue
        assert whole.from_dict(json.loads(json.dumps(read.to_dict()))) == read


@pytest.mark.parametrize("fields", [[], [Field.SEX, Field.BIRTH_YEAR], [Field.IDENTIFIER]])
def test_fields_that_cannot_tell_people_apart_are_refused(fields):
    with pytest.raises(EncoderError, match="cannot tell 50,000 people apart"):
        design_schema(fields, 50_000)


def test_the_shared_fields_are_those_that_two_files_hold():
    held = [{Field.SURNAME, Field.BIRTH_DATE, Field.PHONE}, {Field.SURNAME, Field.BIRTH_YEAR}, {Field.EMAIL}]
    assert shared_fields(held) == [Field.SURNAME, Field.BIRTH_YEAR]


def test_a_spectrum_hides_small_counts_and_a_small_file_shows_none():
    assert spectrum(2000, surname=lambda n: "marsk" if n < 5 else f"s{n}").bands["surname"] == (1995,)
    assert set(spectrum(999).bands.values()) == {()}
    assert "postcode" not in spectrum(999).bands


def test_rules_avoid_what_the_spectra_show_to_be_absent_or_common():
    def sources(*spectra):
        rules = design_schema(SCHEMA.fields, 2000, spectra=spectra).rules
        return {ATOMS[name].source for rule in rules for name in rule}, rules

    used, rules = sources(spectrum(2000), spectrum(50))
    assert "phone" in used
    assert "postcode" not in used
    assert ("surname", "given") in rules
    assert "phone" not in sources(spectrum(2000), spectrum(50, phone=lambda n: ""))[0]
    assert ("surname", "given") not in sources(spectrum(2000, surname=lambda n: f"s{n % 3}"))[1]


def test_rules_that_housemates_share_are_used_only_where_people_do_not_share_homes():
    def first_rules(phone):
        rules = design_schema(SCHEMA.fields, 2000, spectra=[spectrum(2000, phone=phone)]).rules[: SCHEMA.entries]
        return max(prod(ATOMS[name].at_home for name in rule) for rule in rules)

    assert first_rules(lambda n: f"2555{n:05}") > 0.5
    assert first_rules(lambda n: f"2555{n if n % 4 else n + 1:05}") < 0.2


def test_more_files_get_rarer_tags_and_fewer_again_need_consent():
    schema = design_schema(SCHEMA.fields, 1000, spectra=[spectrum(50)] * 5)
    assert schema.tag_limit == SCHEMA.tag_limit / 2
    assert not schema.weakenings(SCHEMA)
    assert "2 files instead of 5" in SCHEMA.weakenings(schema)[0]
