import pytest

from encoding.encoder.salted.filters import FILTERS
from linkage.comparison import Row, Unit, compare
from linkage.report.fields import field_label
from linkage.templatetags.runs import change, duration
from tests.world import signed_in


def test_runs_with_different_custodians_line_up_by_name(world):
    first = world.finish()
    world.add("East")
    second = world.finish()
    sections = {section.title: section.rows for section in compare(first, second, by=world.coordinator)}
    assert [(row.label, row.first, row.second, row.change) for row in sections["Records uploaded"]] == [
        ("North", 120, 120, 0),
        ("South", 100, 100, 0),
        ("East", None, 80, None),
    ]
    links = sections["Outcome"][0]
    assert links.change == second.summary["links"] - first.summary["links"] > 0

    browser, url = signed_in(world.coordinator), world.url("linkage:compare")
    assert url in browser.get(world.url("linkage:runs")).text
    assert f"<td>+{links.change}</td>" in browser.get(url).text
    assert f"<td>−{links.change}</td>" in browser.get(url, {"first": 2, "second": 1}).text
    for wrong in ("3", "x", "9" * 30):
        assert "Choose one of this project" in browser.get(url, {"first": wrong}).text


def test_comparing_needs_two_finished_runs(world):
    world.finish()
    assert "needs two finished runs" in signed_in(world.coordinator).get(world.url("linkage:compare")).text


@pytest.mark.parametrize(
    ("row", "text"),
    [
        (Row("", Unit.COUNT, 1, 1201), "+1,200"),
        (Row("", Unit.SHARE, 0.99, 0.975), "−1.5 pts"),
        (Row("", Unit.SHARE, 0.99, 0.9901), "same"),
        (Row("", Unit.SHARE, None, 0.5), "–"),
    ],
)
def test_a_change_is_written_with_its_sign_and_unit(row, text):
    assert change(row) == text


def test_durations_are_rounded_to_what_matters():
    assert [*map(duration, (0.26, 42.4, 59.7, 3725))] == ["0.3 s", "42 s", "1 min 0 s", "1 h 2 min"]


def test_what_a_run_compares_is_named_in_the_schemas_words(world):
    labels = {each.name: field_label(each.name) for each in FILTERS}
    assert (labels["surname"], labels["road"]) == ("Surname", "Street address: road")
    run = world.finish()
    assert "Birth date: day and month" in signed_in(world.coordinator).get(world.url("report:page", run.pk)).text
