import csv
import io
import os
import subprocess
import sys
from datetime import date, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from encoding.encoder.errors import EncoderError
from encoding.encoder.extract import load_extract, original_rows, read_ids
from encoding.encoder.mapping import Mapping
from encoding.encoder.questions import Question

with_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])

HEADER = "id,given_name,surname,dob,postcode\n"
BODY = "1,Renée,Søndergaard,1984-06-19,04335\n2,Tobiah,Marsk,1976-03-09,75606\n"
PLAIN = HEADER + BODY
TYPED = [
    [1, "Renée", "Søndergaard", date(1984, 6, 19), 4335],
    [2.0, "Tobiah", "Marsk", datetime(1976, 3, 9, 23, 30), 75606.0],
]
RIGHT = {
    "id": ["1", "2"],
    "given_name": ["renee", "tobiah"],
    "surname": ["sondergaard", "marsk"],
    "birth_year": ["1984", "1976"],
    "birth_month": ["06", "03"],
    "birth_day": ["19", "09"],
    "postcode": ["4335", "75606"],
}
LAYOUTS = {
    "semicolons": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", " | "),
    "windows line ends": PLAIN.replace("\n", "\r\n") + "\x1a",
    "mac line ends": PLAIN.replace("\n", "\r"),
    "separator line": "sep=;\n" + PLAIN.replace(",", ";"),
    "title": "Patients, by ward, 2024\nExported,2024-01-31\n\n" + PLAIN,
    "groups above the header": ",Person,,,Address\n" + PLAIN,
    "labels below the header": HEADER + "Record,First name,Last name,Born,ZIP\n" + BODY,
    "units below the header": HEADER + ",,,(yyyy-mm-dd),\n" + BODY,
    "database listing": HEADER + "--,----,----,---,---\n" + BODY + "\n(2 rows affected)\n",
    "empty rows": PLAIN.replace("\n", "\n,,,,\n  \n"),
    "total": PLAIN + "Total,,,,2\n",
    "header on each page": PLAIN.replace("\n2,", f"\n{HEADER}2,"),
    "trailing separators": HEADER + BODY.replace("\n", ",\n"),
    "padded with nul": PLAIN.replace("Marsk", "Marsk\0\0"),
}


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return workbook


@pytest.mark.parametrize("layout", LAYOUTS)
def test_usual_layouts_give_the_same_records(save, cleaned, layout):
    assert cleaned(save(LAYOUTS[layout])) == RIGHT


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_unicode_needs_no_setting(save, cleaned, encoding):
    assert cleaned(save(PLAIN, encoding)) == RIGHT


def test_the_system_locale_does_not_matter(save):
    code = "import sys, encoding.encoder.extract as e; print(e.load_extract(sys.argv[1]).records.parts['surname'][0])"
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    shown = subprocess.check_output([sys.executable, "-c", code, save(PLAIN)], env=os.environ | locale, text=True)
    assert shown == "sondergaard\n"


def test_an_older_encoding_is_asked_for_and_never_replaced(save, cleaned):
    path = save(PLAIN, "cp1252")
    with pytest.raises(Question, match=r'Line 2 .* Set "encoding" in the mapping') as asked:
        load_extract(path)
    assert cleaned(path, mapping=Mapping().answered(asked.value.key, next(iter(asked.value.choices)))) == RIGHT


def test_a_bad_byte_deep_in_a_file_is_placed(save):
    rows = "".join(f"{number},Orla,Venning,1984-06-19,4102\n" for number in range(3, 5003))
    with pytest.raises(Question, match="Line 5,002 "):
        load_extract(save(HEADER + rows + BODY, "cp1252"))


@pytest.mark.parametrize("name", ["klingon", "base64"])
def test_an_unknown_encoding_is_asked_again(save, name):
    with pytest.raises(Question, match="unknown text encoding"):
        load_extract(save(PLAIN), mapping=Mapping(encoding=name))


def test_lines_count_titles_gaps_and_line_breaks_in_values(save):
    read = load_extract(save('Title\n\nid,surname,street\n1,Pell,"Flat 2\n4 Mill Lane"\n\n2,Quill\nEnd of report\n'))
    assert read.records.lines.tolist() == [4, 7]
    assert [note.rpartition(": ")[2] for note in read.notes] == ["line 8.", "line 7."]


def test_a_row_with_only_an_id_is_a_record(save):
    assert list(read_ids(save(PLAIN + "3,,,,\n"))) == ["1", "2", "3"]


def test_values_that_look_like_headers_are_not_taken_for_them(save):
    with original_rows(save("id,kenimi,tapa,lupa,muu\n1,Pell,Mobile,No,Email\n")) as original:
        assert original.header[1] == "kenimi"


def test_the_first_person_of_a_file_without_a_header_is_a_record(save):
    read = load_extract(save("r1,Mary,Venning,F\nr2,Robert,Marsk,M\n"))
    assert list(read.records.ids) == ["r1", "r2"]
    assert read.mapping.columns == {"Column 2": "given_name", "Column 3": "surname", "Column 4": "sex"}


def test_a_workbook_gives_the_same_records_as_text(workbook, cleaned):
    rows = [[], [None, "Patients"], [None, *HEADER.strip().split(",")], *([None, *row] for row in TYPED)]
    path = workbook(Notes=[["Exported by the ward"]], People=rows)
    assert cleaned(path) == RIGHT
    assert load_extract(path).records.lines.tolist() == [4, 5]


def test_the_sheet_is_asked_for_where_several_list_people(workbook):
    header = HEADER.strip().split(",")
    path = workbook(North=[header, TYPED[0]], South=[header, TYPED[1]])
    with pytest.raises(Question) as asked:
        load_extract(path)
    assert list(asked.value.choices) == ["North", "South"]
    assert list(read_ids(path, Mapping().answered(asked.value.key, "South"))) == ["2"]
    with pytest.raises(Question, match='no sheet "West"'):
        load_extract(path, mapping=Mapping(sheet="West"))


def test_a_number_too_long_for_a_workbook_is_a_bad_value(workbook):
    path = workbook(People=[["id", "surname", "national_id"], [1, "Pell", 110101199003071234]])
    assert [(found.column, found.flaw) for found in load_extract(path).findings] == [("national_id", "invalid")]


def test_parquet_gives_the_same_records_as_text(tmp_path, cleaned):
    columns = dict(zip(HEADER.strip().split(","), map(list, zip(*TYPED, strict=True)), strict=True))
    columns |= {"dob": [date(1984, 6, 19), date(1976, 3, 9)], "phone": [None, float("nan")]}
    pq.write_table(pa.table(columns), path := tmp_path / "people.parquet")
    assert cleaned(path) == RIGHT
    path.write_bytes(b"PAR1" + bytes(40) + path.read_bytes()[44:])
    with pytest.raises(EncoderError, match="damaged"):
        load_extract(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (HEADER, "no records"),
        (PLAIN + "3,Orla,Venning, Jr,1984-06-19,4102\n", "Line 4 has 6 values"),
        (PLAIN + '3,"Orla,Venning,,\n4,Orla,Venning,,\n', "Line 4 has a quotation mark"),
        (PLAIN + "1,Orla,Venning,,\n", "repeated values, on lines 2, 4"),
        (PLAIN + " ,Orla,Venning,,\n", "empty on line 4"),
        ("given_name,surname\nOrla,Venning\n", "No column holds a record id"),
        ("row,given_name,surname\n1,Orla,Venning\n2,Orla,Pell\n", "never by position"),
        ("id,diagnosis\n1,Venning\n", "No column was recognised"),
        (PLAIN + f"3,Orla,{'Venning' * 200},,\n", 'Line 4 has over 1,000 characters in column "surname"'),
        (PLAIN + f"3,Orla,{'Venning' * 20_000},,\n", "Line 4 .* over 131,072 characters"),
        ("id,surname" + ",x" * 1000 + "\n1,Venning\n", "over 1,000 columns"),
        (b"PK\x03\x04Venning", "cannot be opened as a workbook"),
        (b"PAR1Venning", "Parquet file is damaged"),
        (b"%PDF-1.7", "This is a PDF"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_refusal_names_the_cause_and_no_value(save, content, cause):
    with pytest.raises(EncoderError, match=cause) as refusal:
        load_extract(save(content))
    assert "Venning" not in str(refusal.value)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(EncoderError, match=r"Cannot read .*absent\.csv"):
        load_extract(tmp_path / "absent.csv")


def test_too_many_records_are_refused(save, monkeypatch):
    monkeypatch.setattr("encoding.encoder.reading.source.MAX_RECORDS", 1)
    with pytest.raises(EncoderError, match="over 1 records"):
        load_extract(save(PLAIN))


def test_progress_moves_forward_and_can_cancel(table):
    path, seen = table(surname=[f"Pell{number}" for number in range(30_000)]), []

    def stop_when_cleaning(stage, done, total):
        if stage == "cleaning":
            raise KeyboardInterrupt
        seen.append(done / total)

    with pytest.raises(KeyboardInterrupt):
        load_extract(path, progress=stop_when_cleaning)
    assert seen == sorted(seen)
    assert seen[0] < 0.5 < seen[-1] <= 1


@with_files
@given(
    st.lists(st.lists(st.text('aé,;"\t|\n', max_size=6), min_size=2, max_size=2), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
)
def test_original_rows_come_back_as_they_were_written(save, cells, separator):
    rows = [[f"r{number}", *row] for number, row in enumerate(cells)]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([["id", "surname", "town"], *rows])
    with original_rows(save(text.getvalue())) as original:
        assert list(original.rows) == [(row[0], row) for row in rows]


@with_files
@given(st.integers(0, len(PLAIN)), st.integers(0, 9), st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused_clearly(save, at, lost, added):
    content = PLAIN.encode()
    try:
        records = load_extract(save(content[:at] + added + content[at + lost :])).records
    except EncoderError as refusal:
        assert "Marsk" not in str(refusal)
    else:
        assert len(set(records.ids)) == len(records)
