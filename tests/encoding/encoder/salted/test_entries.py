from collections import Counter
from math import prod

import numpy as np
import pytest
from hypothesis import given, settings

from encoding.encoder.errors import EncoderError
from encoding.encoder.extract import load_extract
from encoding.encoder.fields import Field
from encoding.encoder.salted.atoms import ATOMS
from encoding.encoder.salted.layout import MISSING
from encoding.encoder.salted.rows import Rows
from encoding.encoder.salted.schema import design_schema
from encoding.encoder.salted.selection import RuleValues, select
from encoding.encoder.schema import TEMPLATES
from linkage.synthetic import write_set
from tests.encoding.encoder.salted.invented import PARTS, SCHEMA, encoded, files, records_of, sightings

ORLA = ("orla", "venning", "1984", "06", "19", "4102", "255501234")


def pair(first, second, **former):
    return encoded(records_of([first], **former))[0][0], encoded(records_of([second]), own=2)[0][0]


@settings(max_examples=30)
@given(files)
def test_a_record_gets_the_first_rules_under_which_it_is_rare_and_alone(people):
    rows = Rows.of(records_of(people), PARTS)
    forms = {
        name: [atom.form(value) if (value := rows.columns[atom.source][row]) else "" for row in range(len(rows))]
        for name, atom in ATOMS.items()
        if atom.source in rows.columns
    }

    def strangers(rule, row):
        """By the published test, which the encoder may only tighten."""
        holders = {name: max(sum(map(bool, forms[name])) - 1, 1) for name in rule}
        shares = [max((forms[n].count(forms[n][row]) - 1) / holders[n], 1 / SCHEMA.population) for n in rule]
        return SCHEMA.population * prod(shares)

    values = RuleValues(SCHEMA.rules, rows, SCHEMA.population, bytes(32))
    chosen = select(values, SCHEMA.entries, SCHEMA.rarity_limit, lambda done: None).chosen
    rare = values.rare(SCHEMA.rarity_limit)
    expected = [[] for _ in people]
    for number, rule in enumerate(SCHEMA.rules):
        keys = [tuple(sorted((ATOMS[name].domain, forms[name][row]) for name in rule)) for row in range(len(rows))]
        holders = Counter(keys)
        for row in np.flatnonzero(rare.under(number)):
            assert all(forms[name][row] for name in rule)
            assert strangers(rule, row) <= SCHEMA.rarity_limit * (1 + 1e-9)
            if holders[keys[row]] == 1:
                expected[row].append(number)
    for row, first in enumerate(expected):
        assert chosen.of(np.array([row]))[1].tolist() == first[: SCHEMA.entries]


@settings(max_examples=30)
@given(files)
def test_no_tag_occurs_twice_and_each_record_has_its_tags_in_order(people):
    tags = encoded(records_of(people, surname=[row[0] for row in people]))[0]["tags"]
    assert len(np.unique(tags)) == len(people) * SCHEMA.entries
    assert (tags[:, :-1] < tags[:, 1:]).all()


def test_an_upload_of_households_has_no_tag_twice_looks_random_and_stays_under_1500_bytes_a_record(tmp_path):
    extract = load_extract(write_set(tmp_path, rows=3000, noise=3)[0])
    rows, encoding = encoded(extract.records, schema=design_schema(extract.fields, 3000))
    assert len(np.unique(rows["tags"])) == rows["tags"].size
    assert rows.nbytes + encoding.decoys.nbytes <= 1500 * 3000
    bits = np.unpackbits(rows["clks"].reshape(rows["tags"].size, -1).view(np.uint8), axis=1)
    assert np.abs(bits.mean(axis=0) - 0.5).max() < 5 * 0.5 / np.sqrt(len(bits))


@pytest.mark.parametrize("fields", [*TEMPLATES.values(), list(Field)])
def test_every_schema_leaves_room_for_decoys_within_1500_bytes(fields):
    schema = design_schema(fields, 10_000)
    assert schema.row_dtype.itemsize + schema.decoy_dtype.itemsize <= 1500


def test_every_shared_tag_shows_the_same_distances():
    seen = sightings(*pair(ORLA, ("orlah", "venning", "1984", "06", "19", "7730", "")))
    assert len(seen) > 3
    assert all(distances == seen[0] for distances in seen)
    assert 0 < seen[0].pop("given_name") <= 12
    assert seen[0].pop("postcode") > 0
    assert seen[0] == {"surname": 0, "birth_year": 0, "birthday": 0, "phone": MISSING}


def test_a_gap_on_both_sides_shows_as_a_gap_and_not_as_agreement():
    gappy = (*ORLA[:5], "", "")
    assert Counter(seen["phone"] for seen in sightings(*pair(gappy, gappy)))[MISSING] >= SCHEMA.entries - 1


def test_swapped_names_and_a_swapped_day_and_month_still_share_tags():
    assert sightings(*pair((*ORLA[:2], *[""] * 5), ("venning", "orla", *[""] * 5)))
    seen = sightings(*pair(("orla", "", "1984", "06", "11", "", ""), ("orla", "", "1984", "11", "06", "", "")))
    assert {distances["birthday"] for distances in seen} == {0}


def test_a_former_surname_finds_the_earlier_record_and_todays_finds_a_later_one():
    now, before = ("orla", "quill", *[""] * 5), ("orla", "venning", *[""] * 5)
    for other in (now, before):
        assert {seen["surname"] for seen in sightings(*pair(now, other, surname=["venning"]))} == {0}


def test_empty_and_nearly_empty_records_get_only_fillers_and_are_listed():
    records = records_of([ORLA, ("",) * 7, ("", "", "1984", "", "", "", "")])
    (here, encoding), (there, _) = encoded(records), encoded(records, own=2)
    assert encoding.unlinkable.tolist() == SCHEMA.unlinkable(records).tolist() == [1, 2]
    assert [len(sightings(a, b)) for a, b in zip(here, there, strict=True)] == [SCHEMA.entries, 0, 0]


def test_what_two_people_in_a_file_share_is_withheld_and_becomes_one_decoy():
    twin = ("yelena", *ORLA[1:])
    others = [(f"g{n}", f"s{n}", f"{1900 + n % 80}", "01", f"{1 + n % 28:02}", "", f"{n}") for n in range(300)]
    rows, encoding = encoded(records_of([ORLA, twin, *others]))
    decoys = [dict(zip(SCHEMA.layout.names, row.tolist(), strict=True)) for row in encoding.decoys["distances"]]
    (decoy,) = [each for each in decoys if each["postcode"] != MISSING]
    assert decoy.pop("given_name") > 8
    assert set(decoy.values()) == {0}
    only_twin = encoded(records_of([twin]), own=2)[0][0]
    assert not sightings(rows[0], only_twin)
    assert sightings(rows[1], only_twin)


def test_the_same_file_gives_the_same_bytes_and_another_secret_shares_nothing():
    records = records_of([ORLA, ("",) * 7])
    first = encoded(records)[0]
    assert first.tobytes() == encoded(records)[0].tobytes()
    assert not np.isin(first["tags"], encoded(records, shared=9)[0]["tags"]).any()


def test_a_file_larger_than_the_population_is_refused():
    with pytest.raises(EncoderError, match=r"1,001 records.*at most 1,000"):
        encoded(records_of([ORLA] * 1001))
