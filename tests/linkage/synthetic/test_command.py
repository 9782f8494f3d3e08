"""`manage.py synthesize`."""

import pytest
from django.core.management import CommandError, call_command


def synthesize(out, arguments):
    call_command("synthesize", str(out), *arguments.split())
    return {path.name: path.read_text(encoding="utf-8").splitlines() for path in out.iterdir()}


def test_one_row_count_for_each_party(tmp_path, capsys):
    files = synthesize(tmp_path / "new" / "folder", "--rows 30,5,12")
    assert {name: len(lines) - 1 for name, lines in files.items()} == {
        "a.csv": 30,
        "b.csv": 5,
        "c.csv": 12,
        "truth.csv": 47,
    }
    assert files["a.csv"][0] == "record_id,given_name,surname,sex,date_of_birth,street,city,postcode"
    assert files["truth.csv"][0] == "party,record_id,entity_id"
    assert "a.csv, b.csv, c.csv and truth.csv" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("fields", "headers"),
    [
        ("city,surname", "city,surname"),
        (
            "all",
            "given_name,middle_name,surname,sex,date_of_birth,birth_year,street,city,postcode,phone,email,"
            "birth_place,health_number,occupation",
        ),
    ],
)
def test_fields_choose_the_columns(tmp_path, fields, headers):
    assert synthesize(tmp_path, f"--rows 3 --fields {fields}")["b.csv"][0] == f"record_id,{headers}"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--rows many", "whole numbers"),
        ("--rows 5,", "whole numbers"),
        ("--rows 0", "at least one row"),
        ("--rows 20,000", "at least one row"),
        ("--rows 99999999999", "at most 20,000,000 rows"),
        ("--rows 5,6 --parties 3", "got 2 for 3"),
        ("--parties 0", "from 1 to 52 parties"),
        ("--parties 53", "from 1 to 52 parties"),
        ("--overlap 50", "overlap must be from 0 to 1"),
        ("--overlap nan", "overlap must be from 0 to 1"),
        ("--noise -1", "noise must be from 0 to 10"),
        ("--noise inf", "noise must be from 0 to 10"),
        ("--fields shoe_size", "no column 'shoe_size'; choose from given_name"),
        ("--fields sex,sex", "only once"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause_before_anything_is_written(tmp_path, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        synthesize(tmp_path / "out", arguments)
    assert not list(tmp_path.iterdir())


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "taken").write_text("mine")
    with pytest.raises(CommandError, match=r"Cannot write a set to .*taken"):
        synthesize(tmp_path / "taken", "--rows 3")
    assert (tmp_path / "taken").read_text() == "mine"
