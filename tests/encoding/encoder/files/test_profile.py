import json

import pytest

from encoding.encoder.extract import load_extract
from encoding.encoder.fields import Field
from encoding.encoder.profile import profile
from encoding.encoder.salted.schema import design_schema
from encoding.encoder.schema import TEMPLATES


@pytest.fixture
def report(table):
    """Forty people on lines 2 to 41, without a postcode column."""
    letters = [
        "".join(chr(97 + number * step % 23) for step in (1, 3, 7)) + "aeiou"[number % 5] for number in range(40)
    ]
    columns = {
        "first": [f"Or{name}" for name in letters],
        "last": [f"Ve{name}" for name in letters],
        "sex": ["F", "M"] * 20,
        "born": [f"{1940 + number}-{1 + number % 12:02}-{1 + number % 28:02}" for number in range(40)],
    }
    columns["born"][3], columns["born"][5], columns["sex"][7] = "1990-14-02", "19x0-03-02", "Q"
    columns["first"][10:22] = ["Unknown"] * 12
    for name in ("first", "last", "born"):
        columns[name][30], columns[name][39] = columns[name][0], ""
    schema = design_schema(TEMPLATES["minimal"], 1000)
    return profile(load_extract(table(**columns), schema.fields), schema)


def test_one_pass_reports_every_bad_value_by_line_column_and_expected_form(report):
    problems = {(problem.column, problem.kind): problem for problem in report.problems}
    assert {key: problem.lines.tolist() for key, problem in problems.items()} == {
        ("born", "invalid"): [5, 7],
        ("sex", "invalid"): [9],
        ("first", "stand_in"): list(range(12, 24)),
    }
    assert "such as 1984-06-19" in problems["born", "invalid"].explanation


def test_completeness_repeats_and_thin_records_are_listed(report):
    assert (report.filled[Field.GIVEN_NAME], report.filled[Field.POSTCODE]) == (27, 0)
    assert report.repeats.tolist() == [32]
    assert 41 in report.unlinkable
    assert 3 not in report.unlinkable
    assert any("No values for: Postcode" in note for note in report.notes)


def test_the_local_views_give_lines_but_no_values(report):
    assert "on lines 5, 7" in str(report)
    assert report.to_dict(most_lines=2)["problems"][-1] | {"explanation": ""} == {
        "column": "first",
        "kind": "stand_in",
        "explanation": "",
        "count": 12,
        "lines": [12, 13],
    }
    assert "1990" not in str(report) + json.dumps(report.to_dict())
