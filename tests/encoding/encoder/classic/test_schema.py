import pickle
import shutil
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest

from encoding.encoder.errors import EncoderError
from encoding.encoder.fields import Field
from encoding.encoder.mapping import Mapping
from encoding.encoder.progress import silent
from encoding.encoder.pseudonyms import pseudonyms
from encoding.encoder.rehearsal import encode_in_order
from encoding.encoder.schema import TEMPLATES, Schema, design

ROWS = """record_id,given_name,surname,sex,date_of_birth,postcode,Latitude,Longitude
a,Orla,Venning,F,1984-06-19,4102,23.81,90.41
b,Orla,Vening,F,1984-06-19,4102,23.82,90.43
c,Tobiah,Marsk,M,1950-02-14,2210,north,90
d,,,F,,,,
e,,,F,,,,
"""
VARIANTS = [
    {},
    {"bits": 1000, "bits_per_token": 10},
    {"structure": "field"},
    {"structure": "record"},
    {"hashing": "double"},
    {"year_reach": 2},
    {"day_reach": 3},
    {"cell_km": 1, "latitude": 23.7},
    {"salt": "birth_year"},
    {"xor_folds": 1},
    {"balancing": "rows"},
    {"rehash_window": 8},
    {"blip": 0.02},
    {"structure": "record", "salt": "sex", "xor_folds": 1, "balancing": "rows", "blip": 0.01},
]


def classic(fields=TEMPLATES["minimal"], **options):
    return design("classic", fields, 1000, options=options)


@pytest.fixture
def load(tmp_path):
    def load(schema, rows=ROWS):
        (tmp_path / "data.csv").write_text(rows)
        return schema.load(tmp_path / "data.csv", Mapping(repeats=False), silent)

    return load


@pytest.fixture
def clks(load):
    def clks(schema, rows=ROWS, shared=b"shared", own=b"own"):
        return encode_in_order(load(schema, rows).records, schema, shared_key=shared, own_key=own)[0]["clk"]

    return clks


def ones(words):
    return int(np.bitwise_count(words).sum())


@pytest.mark.parametrize("options", VARIANTS, ids=str)
def test_a_slip_moves_a_filter_less_than_another_person_or_key_and_thin_records_get_none(clks, options):
    schema = classic(**options)
    (orla, slip, other, *thin), rekeyed = clks(schema), clks(schema, shared=b"other")[0]
    assert 0 < ones(orla ^ slip) < min(ones(orla ^ other), ones(orla ^ rekeyed)) / 2
    assert ones(np.array(thin)) == 0
    assert not options or not np.array_equal(orla, clks(classic())[0])
    assert Schema.from_dict(schema.to_dict()).hash == pickle.loads(pickle.dumps(schema)).hash == schema.hash


@pytest.mark.parametrize("options", [{}, {"blip": 0.1, "balancing": "double"}], ids=str)
def test_a_row_is_the_same_whichever_others_are_sent(load, options):
    schema = classic(**options)
    records = load(schema).records
    encoded = schema.encode(records, shared_key=b"shared", own_key=b"own", pseudonyms=pseudonyms(b"key", records.ids))
    [whole], [some] = encoded.rows(), encoded.rows(np.array([2, 0]))
    assert len(some) == 2
    assert {row.tobytes() for row in some} < {row.tobytes() for row in whole}
    assert encoded.unlinkable.tolist() == [3, 4]


def test_flips_come_from_the_custodians_own_key_and_are_drawn_again_only_for_a_changed_record(clks):
    def flips(rows=ROWS, **keys):
        return (clks(classic(blip=0.2), rows, **keys) ^ clks(classic(), rows, **keys))[:3]

    assert np.array_equal(clks(classic()), clks(classic(), own=b"another"))
    assert (flips() != flips(own=b"another")).any(axis=1).all()
    assert (flips() != flips(ROWS.replace("Marsk", "Marks"))).any(axis=1).tolist() == [False, False, True]


def test_the_terms_give_blips_epsilon_for_a_whole_record():
    assert classic(blip=0.02).facts["BLIP's epsilon"] == "4,706 for a record (4.6 for a bit)"
    assert classic(blip=0.02, balancing="rows").facts["BLIP's epsilon"].startswith("9,412 ")


def test_a_field_level_filter_changes_only_in_the_field_that_differs(clks):
    schema = classic(structure="field")
    orla, slip, *_ = clks(schema)
    assert [name for name, words in schema.field_words.items() if (orla != slip)[words].any()] == ["surname"]
    assert not clks(schema, ROWS.replace("4102", ""))[0][schema.field_words["postcode"]].any()
    assert not classic(structure="field", xor_folds=1).field_words


def test_places_that_are_bad_or_absent_count_as_missing_and_are_told(load):
    schema = classic(cell_km=1)
    assert "latitude and longitude, which count as missing: line 4." in load(schema).notes[-1]
    assert 'No column is named "longitude"' in load(schema, ROWS.replace("Longitude", "x")).notes[-1]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"bits": 64}, "Filter length must be a whole number from 128 to 8,192"),
        ({"bits": True}, "Filter length must be"),
        ({"blip": "nan"}, "BLIP's f must be a number from 0 to 0.5"),
        ({"salt": "surname"}, "Salt must be one of: none, birth_year"),
        ({"colour": "red"}, "only these options: bits, "),
        ({"bits": 128, "structure": "field"}, "at least 384, in steps of 64"),
        ({"bits": 1001, "xor_folds": 1}, "multiple of 2"),
        ({"rehash_window": 4}, "would skip bits"),
        ({"fields": [Field.GIVEN_NAME, Field.SURNAME], "salt": "sex"}, "among the fields"),
        ({"fields": [Field.SEX, Field.TOWN]}, "cannot tell people apart"),
    ],
)
def test_options_that_cannot_work_are_refused(options, words):
    with pytest.raises(EncoderError, match=words):
        classic(**options)


def test_options_may_be_typed_and_defaults_leave_no_trace():
    assert classic(bits="2048", blip="0.02", salt="none").to_dict()["options"] == {"bits": 2048, "blip": 0.02}


def test_the_encoding_needs_consent_and_so_does_any_change_of_option():
    assert "re-identify most people" in " ".join(classic().weakenings(None))
    assert classic(blip=0.1).weakenings(classic(blip=0.1)) == []
    assert classic().weakenings(classic(blip=0.1)) == ["BLIP's f: 0 instead of 0.1."]


def test_a_new_variant_needs_only_its_own_file(tmp_path):
    root = Path(__file__).parents[4]
    shutil.copytree(
        root / "encoding/encoder", tmp_path / "copy_of_encoder", ignore=shutil.ignore_patterns("page", "__pycache__")
    )
    example = (root / "docs/classic.md").read_text().split("```python\n")[1].split("```")[0]
    (tmp_path / "copy_of_encoder/classic/variants/rule_90.py").write_text(example)
    script = """
import numpy as np
from copy_of_encoder.classic.plan import Chance
from copy_of_encoder.schema import TEMPLATES, design
schema = design("classic", TEMPLATES["minimal"], 1000, options={"rule_90": "yes"})
[step] = schema.plan(Chance(b""), Chance(b"")).steps
print(schema.facts["Rule 90"], np.flatnonzero(step(np.eye(1, 8, 3, np.uint8), None)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip() == "Yes [2 4]"


def test_the_bytes_stay_as_they_are_since_every_custodians_encoder_must_agree(clks):
    made = b"".join(clks(classic(**options)).tobytes() for options in VARIANTS)
    assert sha256(made).hexdigest()[:16] == "b07a79b77f36c749"
