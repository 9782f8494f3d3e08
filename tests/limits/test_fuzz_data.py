"""What custodians bring: data files and their values, linkage schemas, CLKs, tables of places and truth files."""

import csv
import json
from base64 import b64encode
from datetime import date
from encodings.aliases import aliases
from io import BytesIO, StringIO
from zipfile import ZipFile

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoding.encoder import rehearsal
from encoding.encoder.errors import EncoderError
from encoding.encoder.extract import load_extract
from encoding.encoder.mapping import Mapping
from encoding.encoder.mapping.model import DateOrder, Target
from encoding.encoder.ppirl.places import Places
from encoding.encoder.progress import silent
from encoding.encoder.schema import design
from linkage.rehearsal.inputs import read_truth
from tests.encoding.encoder.ceremony import invented
from tests.encoding.encoder.classic.linkage_schemas import DIGITS, PAIRS, TEXT, document, feature
from tests.limits.caps import PRIVATE, read_or_refused
from tests.limits.damage import PLACES, damaged_bytes, damaged_json, damaged_text, fuzz

HEADER = ["record_id", "given_name", "surname", "date_of_birth", "age", "sex"]
ROWS = [[f"r{n}", "Orla", PRIVATE, date(1980 + n, 6, 19), 40 + n, "F"] for n in range(4)]
_PIECES = """0 1 00 12 13 29 31 99 1900 1984 0000 9999 19840619 31000 1e9 1E+400 nan inf
    9999999999999999999999 ² ½ ٣ ১৯৮৪ Ⅷ
    Jan feb. June 1st T00:00:00 24:60 Z +14:00 AM y m d years months বছর Md Mst van Jr o' Flat St Road Vill: P.O. Dist:
    Shantipur Nodia Sadar - / . , : ; + @ ( ) # ' " = \u0301 \u200d \ufeff İ ß ﬃ 王 😀 \0"""
VALUES = st.lists(st.sampled_from([*_PIECES.split(), *"   \t\n", PRIVATE]) | st.characters(codec="utf-8"), max_size=7)
VALUES = VALUES.map("".join)
LINKAGE_SCHEMA = document(
    [
        {"identifier": "record_id", "ignored": True},
        feature("given_name", TEXT | {"case": "mixed", "maxLength": 20}, PAIRS, {"bitsPerToken": 5}),
        feature("surname", TEXT | {"pattern": "[A-Z].*"}, PAIRS, {"bitsPerFeature": 50}, hash={"type": "doubleHash"}),
        feature("date_of_birth", {"type": "date", "format": "%Y-%m-%d"}, DIGITS, {"bitsPerFeature": 50}),
        feature(
            "age",
            {"type": "integer", "minimum": 0},
            {"type": "numeric", "thresholdDistance": 2, "resolution": 3, "fractional_precision": 1},
            {"bitsPerToken": 2},
            missingValue={"sentinel": "", "replaceWith": "0"},
        ),
        feature("sex", {"type": "enum", "values": ["F", "M"]}, {"type": "exact"}, {"bitsPerToken": 3}),
    ],
    l=64,
    xor_folds=1,
    kdf={"type": "HKDF", "hash": "SHA256", "salt": "c2FsdA==", "keySize": 64},
)


def as_csv(rows):
    csv.writer(text := StringIO()).writerows(rows)
    return text.getvalue().encode()


def as_workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := BytesIO())
    return file.getvalue()


def as_parquet(rows):
    table = pyarrow.table({name: cells for name, *cells in zip(*rows, strict=True)})
    pyarrow.parquet.write_table(table, file := BytesIO(), compression="none", store_schema=False)
    return file.getvalue()


FILES = {write.__name__: write([HEADER, *ROWS]) for write in (as_csv, as_workbook, as_parquet)}
FILES["as_utf_16"] = FILES["as_csv"].decode().encode("utf-16")


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "file").write_bytes(content)
        return tmp_path / "file"

    return save


def hashed(path, linkage_schema=LINKAGE_SCHEMA, **options):
    schema = design("clkhash", (), 1000, options={"linkage_schema": linkage_schema, **options})
    records = schema.load(path, Mapping(), silent).records
    return rehearsal.encode_in_order(records, schema, shared_key=bytes(32), own_key=bytes(32))[0]


@pytest.mark.parametrize("name", FILES)
def test_the_undamaged_files_are_read(saved, name):
    assert len(load_extract(saved(FILES[name]), mapping=Mapping(age_year=2020, repeats=False)).records) == len(ROWS)
    assert len(hashed(saved(FILES[name]))) == len(ROWS)


@pytest.mark.parametrize("name", FILES)
@fuzz(40)
@given(data=st.data())
def test_a_damaged_data_file_is_read_or_refused(saved, name, data):
    path = saved(data.draw(damaged_bytes(FILES[name], same_length=data.draw(st.booleans()))))
    with read_or_refused():
        load_extract(path, mapping=Mapping(age_year=2020))


@fuzz(40)
@given(data=st.data())
def test_a_workbook_with_damaged_parts_in_a_sound_archive_is_read_or_refused(saved, data):
    chosen = data.draw(st.sampled_from(["sheet1", "sharedStrings", "styles", "workbook"]))
    with ZipFile(BytesIO(FILES["as_workbook"])) as good, ZipFile(file := BytesIO(), "w") as archive:
        for name in good.namelist():
            part = good.read(name)
            archive.writestr(name, data.draw(damaged_bytes(part)) if name.endswith(f"/{chosen}.xml") else part)
    with read_or_refused():
        load_extract(saved(file.getvalue()), mapping=Mapping(age_year=2020))


@pytest.mark.parametrize("row", [1, 30])
def test_a_date_on_which_the_workbooks_library_panics_is_refused(saved, row):
    rows = [HEADER, *ROWS * 10]
    rows[row] = ["r9", "Orla", PRIVATE, date(2000, 1, 1), 1, "F"]
    with ZipFile(BytesIO(as_workbook(rows))) as good, ZipFile(file := BytesIO(), "w") as archive:
        for name in good.namelist():
            archive.writestr(name, good.read(name).replace(b">36526<", b">-1e15<"))
    with pytest.raises(EncoderError, match="may be damaged"):
        load_extract(saved(file.getvalue()))


def test_a_mapping_may_name_any_text_encoding(saved):
    path = saved(b"record_id,surname\n+2AA-\\ud800,Pell\n")
    for encoding in sorted({*aliases.values(), "undefined", "unicode_escape", "punycode", "\0"}):
        with read_or_refused():
            "".join(load_extract(path, mapping=Mapping(encoding=encoding)).records.ids).encode()


@pytest.mark.parametrize("target", [target for target in Target if not target.is_former])
@fuzz(4)
@given(values=st.lists(VALUES, min_size=30, max_size=30), order=st.sampled_from(DateOrder))
def test_any_value_is_cleaned_or_counted_as_bad(saved, target, values, order):
    rows = [["record_id", "value", "age"], *([f"r{n}", value, "40"] for n, value in enumerate(values))]
    columns = {"value": target} | ({"age": Target.AGE} if target == Target.AGE_DATE else {})
    with read_or_refused():
        load_extract(saved(as_csv(rows)), mapping=Mapping(columns, "record_id", "utf-8", None, order, 2020, False))


@fuzz(30)
@given(st.lists(st.lists(VALUES, min_size=5, max_size=5), min_size=1, max_size=5), st.booleans())
def test_any_table_is_mapped_or_refused(saved, rows, has_header):
    header = HEADER if has_header else ["id", *"abcde"]
    path = saved(as_csv([header, *([f"r{n}", *row] for n, row in enumerate(rows))]))
    with read_or_refused():
        load_extract(path)
    with read_or_refused():
        hashed(path)


@fuzz(100)
@given(damaged_json(json.loads(LINKAGE_SCHEMA)))
def test_a_linkage_schema_hashes_a_file_or_is_refused(saved, plain):
    with read_or_refused():
        hashed(saved(FILES["as_csv"]), json.dumps(plain).replace(PRIVATE, "Name"))  # a schema's text may be quoted


_CLK = b64encode(b"12345678").decode()
_CLK_FILES = [{"clks": [_CLK] * 2}, {"clknblocks": [[_CLK, "a", 1]] * 2}, {"encodings": [_CLK], "blocks": {"0": ["a"]}}]


@fuzz(60)
@given(st.sampled_from(_CLK_FILES).flatmap(damaged_text), st.sampled_from([0, 2]))
def test_a_file_of_clks_is_read_or_refused(saved, file, block_keys):
    with read_or_refused():
        hashed(saved(file), source="clks", block_keys=block_keys)


@fuzz(80)
@given(st.just(PLACES.encode()) | damaged_bytes(PLACES.encode()), VALUES)
def test_a_table_of_places_is_refused_or_codes_any_address(table, address):
    with read_or_refused():
        Places(table.decode(errors="replace")).geocode(address)


@fuzz(40)
@given(damaged_bytes(as_csv([["party", "record_id", "entity_id"], *(["a", f"R{n}", PRIVATE] for n in range(3))])))
def test_a_truth_file_names_every_record_or_is_refused(saved, file):
    with read_or_refused():
        assert len(read_truth(saved(file), {"a": invented(range(3))})) == 3
