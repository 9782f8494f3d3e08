"""Link rates by group."""

from datetime import date
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from encoding.encoder.bias import SMALLEST_GROUP, compare_groups, link_rates
from encoding.encoder.errors import EncoderError
from encoding.encoder.groupings import MOST_GROUPS, groups_of
from encoding.encoder.keyfile import KeyFile, Keys
from encoding.encoder.pseudonyms import pseudonyms, sortable
from encoding.encoder.records import Column
from encoding.encoder.results import write_results
from tests.encoding.encoder.ceremony import PASSPHRASE, read_csv

KEYS = Keys("study", "clinic", b"c" * 32, b"p" * 32)


def write_files(folder, keys=KEYS, *, shown=True):
    """400 people, of whom nine women in ten link and five men in ten, and a record that came after the upload."""
    year, numbers = date.today().year, range(400)
    wards = ["=Hill", "Vale"]
    rows = [f"K{n},{'FM'[n % 2]},{year - (25, 95)[n // 200]}-02-17,{wards[n // 20 % 2]},{1000 + n}" for n in numbers]
    (folder / "data.csv").write_text("\n".join(["id,sex,birth date,ward,income", *rows, "late,F,1990-02-17,Vale,5"]))
    names = sortable(pseudonyms(keys.pseudonym_key, [f"K{n}" for n in numbers]))
    linked = np.array([n // 2 % 10 < (9, 5)[n % 2] for n in numbers])
    upload = SimpleNamespace(project=keys.project, custodian=keys.custodian, epoch=1, number=1, extract_check=bytes(16))
    write_results(folder / "results", upload, names, names, links=(linked, linked) if shown else None)
    return folder / "results", folder / "data.csv"


def compared(values, linked, persons=None):
    persons = np.arange(len(values)) if persons is None else np.array(persons)
    return compare_groups(Column.of(values), persons, np.array(linked, bool))


def test_a_gap_shows_in_the_grouping_that_has_it_and_in_no_other(tmp_path):
    report = link_rates(KEYS, *write_files(tmp_path), ["ward", "income"])
    sex, age, ward, income = (
        [(g.name, g.people, g.rate, g.against_rest) for g in groups] for _, groups in report.tables
    )
    assert sex == [("Female", 200, 0.9, "Higher"), ("Male", 200, 0.5, "Lower")]
    assert age == [("20 to 29", 200, 0.7, ""), ("90 and over", 200, 0.7, "")]
    assert ward == [("=Hill", 200, 0.7, ""), ("Vale", 200, 0.7, "")]
    assert (len(income), income[1]) == (5, ("Band 2: 1080 to 1159", 80, 0.7, ""))
    assert (report.overall.rate, report.left_out) == (0.7, 1)


@pytest.mark.parametrize("links", [0, 1, 9, 37])
def test_the_interval_is_wilsons(links):
    [group] = compared(["a"] * 37, [n < links for n in range(37)])
    assert (group.low, group.high) == pytest.approx(tuple(binomtest(links, 37).proportion_ci(method="wilson")))


def test_chance_alone_seldom_marks_any_of_many_groups():
    random, values = np.random.default_rng(6), [str(n % 20) for n in range(2000)]
    marked = [any(g.against_rest for g in compared(values, random.random(2000) < 0.7)) for _ in range(200)]
    assert sum(marked) <= 20


@given(st.lists(st.integers(1, 25), min_size=1, max_size=40).filter(lambda sizes: sum(sizes) >= SMALLEST_GROUP))
def test_everyone_is_in_one_group_and_no_group_is_small(sizes):
    values = [f"group {number}" for number, size in enumerate(sizes) for _ in range(size)]
    linked = [n % 3 == 0 for n in range(len(values))]
    groups = compared(values, linked)
    assert sum(group.people for group in groups) == len(values)
    assert sum(group.people * group.rate for group in groups) == pytest.approx(sum(linked))
    assert min(group.people for group in groups) >= SMALLEST_GROUP
    assert len(groups) <= MOST_GROUPS + 1


def test_a_person_with_many_records_counts_once():
    [group] = compared([""] * 60, [True] + [False] * 9, [0] * 51 + list(range(1, 10)))
    assert (group.name, group.people, group.rate) == ("Not recorded", 10, 0.1)


def test_spellings_of_one_value_are_one_group():
    assert list(groups_of(Column.of(["vale", "Vale", "Vale ", "Ｖａｌｅ.", "A+", "A-"]))) == [*["Vale"] * 4, "A+", "A-"]


@pytest.mark.parametrize(("layout", "marks"), [(",", ",."), (",", ".,"), (",.2f", ",."), (",.2f", " ,"), (".4E", ",.")])
def test_numbers_are_banded_by_size_however_they_are_written(layout, marks):
    cells = [format(500 + 20 * n, layout).translate(str.maketrans(",.", marks)) for n in range(50)]
    assert [name[:6] for name in groups_of(Column.of(cells))] == [f"Band {1 + n // 10}" for n in range(50)]


def test_results_that_do_not_show_links_and_a_missing_column_are_explained(tmp_path):
    with pytest.raises(EncoderError, match="does not let custodians learn"):
        link_rates(KEYS, *write_files(tmp_path, shown=False))
    with pytest.raises(EncoderError, match=r'no column "Ward"\. It has: id, sex'):
        link_rates(KEYS, *write_files(tmp_path), ["Ward"])


def test_the_command_prints_the_tables_and_saves_them_as_text(command, tmp_path):
    write_files(tmp_path)
    Path("key").write_bytes(KeyFile.lock(KEYS, PASSPHRASE, 1).to_bytes())
    printed = command("bias results data.csv --key key --by ward --out rates.csv")
    assert "Male 200 50.0% 43.1% to 56.9% Lower" in " ".join(printed.split())
    assert [row["Group"] for row in read_csv(Path("rates.csv").read_bytes()) if row["By"] == "ward"] == [
        "'=Hill",
        "Vale",
    ]
