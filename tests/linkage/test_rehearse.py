import json
from io import StringIO

import pytest
from anyascii import anyascii
from django.core.management import CommandError, call_command

from tests.linkage.trials import read_rows, write_rows


def rehearse(*arguments):
    said = StringIO()
    call_command("rehearse", *map(str, arguments), stdout=said)
    return said.getvalue()


@pytest.fixture
def files(people_files, tmp_path):
    for path in people_files:
        (tmp_path / path.name).write_text(anyascii(path.read_text("utf-8")))
    return [tmp_path / path.name for path in people_files[:2]]


def test_it_writes_a_row_for_every_record_and_the_truth_only_adds_figures(files, people_files, tmp_path):
    rehearse(*files, "--out", tmp_path / "blind")
    said = rehearse(*files, "--out", tmp_path / "scored", "--truth", people_files[0].with_name("truth.csv"))
    links = read_rows(tmp_path / "blind" / "links.csv")
    assert links == read_rows(tmp_path / "scored" / "links.csv")
    assert [*links[0]] == ["party", "record_id", "person_id"]
    assert [(row["party"], row["record_id"]) for row in links] == [
        (path.stem, row["record_id"]) for path in files for row in read_rows(path)
    ]
    blind, scored = (json.loads((tmp_path / name / "report.json").read_text()) for name in ("blind", "scored"))
    assert scored.keys() - blind.keys() == {"measured"}
    assert min(blind["seconds"]["encode"], blind["seconds"]["link"], blind["seconds"]["report"]) > 0
    assert min(blind["estimated"]["precision"], blind["estimated"]["recall"]) > 0.9
    assert f"F1 {scored['measured']['f1']:.4f}" in said
    assert {path.name for path in (tmp_path / "blind").iterdir()} == {"links.csv", "report.json", "report.html"}


def test_a_windows_file_and_a_mapped_one_give_the_same_links(files, tmp_path):
    for path in files:
        write_rows(path, [*read_rows(path), read_rows(files[0])[0] | {"record_id": "r", "surname": "Søndergård"}])
    rehearse(*files, "--out", tmp_path / "clean")
    files[0].write_bytes(files[0].read_text("utf-8").encode("cp1252"))
    assert "read as windows-1252" in rehearse(*files, "--out", tmp_path / "windows")

    mapping = json.loads((tmp_path / "clean" / "report.json").read_text())["parties"]["b"]["mapping"]
    mapping["columns"]["q7"] = mapping["columns"].pop("surname")
    files[1].write_text(files[1].read_text("utf-8").replace("surname", "q7", 1), "utf-8")
    (tmp_path / "map.json").write_text(json.dumps({"b": mapping}))
    rehearse(*files, "--out", tmp_path / "mapped", "--map", tmp_path / "map.json")
    assert len({(tmp_path / name / "links.csv").read_text() for name in ("clean", "windows", "mapped")}) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a.csv"], "at least two files"),
        (["a.csv", "a.csv"], "same name"),
        (["a.csv", "absent.csv"], "absent.csv"),
        (["a.csv", "empty.csv"], "empty.csv: "),
        (["a.csv", "b.csv", "--map", "a.csv"], "must be a JSON file"),
        (["a.csv", "b.csv", "--truth", "a.csv"], "needs the columns"),
        (["a.csv", "b.csv", "--truth", "short.csv"], 'no person for 120 records of "a"'),
        (["a.csv", "b.csv", "--increments", "-1"], "from 0 to 100"),
    ],
)
def test_bad_input_is_refused_with_the_cause_and_earlier_results_stay(files, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.csv").touch()
    (tmp_path / "short.csv").write_text("party,record_id,entity_id\na,1,1\n")
    (tmp_path / "links.csv").write_text("earlier")
    with pytest.raises(CommandError, match=cause):
        rehearse(*arguments, "--out", tmp_path)
    assert (tmp_path / "links.csv").read_text() == "earlier"


def test_ids_and_parties_come_back_as_given_unless_a_spreadsheet_could_run_them(files, tmp_path):
    ids = ["007", "7", "-x_Y", "=12", "+a/b=", "MRN 12", 'a,"b"', "=SUM(A1)"]
    path = tmp_path / "St Anne's v1.2.csv"
    write_rows(path, [row | {"record_id": given} for row, given in zip(read_rows(files[0]), ids, strict=False)])
    rehearse(path, files[1], "--out", tmp_path)
    links = read_rows(tmp_path / "links.csv")
    assert [row["record_id"] for row in links if row["party"] == "St Anne's v1.2"] == [*ids[:-1], "'=SUM(A1)"]


def test_it_says_which_columns_were_lost(files, tmp_path):
    write_rows(files[0], [row | {"sex": "01"[at % 2], "q7": "x"} for at, row in enumerate(read_rows(files[0]))])
    said = rehearse(*files, "--out", tmp_path)
    assert 'Column "sex" has 120 bad values' in said
    assert 'Not used: "q7".' in said


def test_files_with_too_little_in_common_are_refused_with_what_each_has(files, tmp_path):
    write_rows(files[0], [{key: row[key] for key in ("record_id", "sex")} for row in read_rows(files[0])])
    with pytest.raises(CommandError, match="a has sex; b has given_name, "):
        rehearse(*files, "--out", tmp_path)


def test_a_truth_file_may_spell_its_headers_as_people_do(files, people_files, tmp_path):
    _, _, rows = people_files[0].with_name("truth.csv").read_text().partition("\n")
    (tmp_path / "truth.csv").write_text(f"Party,Record ID,Entity ID\n{rows}")
    assert "Measured:" in rehearse(*files, "--out", tmp_path, "--truth", tmp_path / "truth.csv")
