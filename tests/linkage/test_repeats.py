"""Files in which a person may have several records."""

import random
import re
import string

import pytest

from encoding.encoder.extract import load_extract
from encoding.encoder.mapping import Mapping
from encoding.encoder.profile import profile
from encoding.encoder.questions import Question
from encoding.encoder.salted.schema import design_schema
from linkage.rehearsal import rehearse
from tests.linkage.trials import invented, read_rows, write_rows


def admissions(*files):
    """Several files' records as one file. The part of an id before the slash tells the truth."""
    return [row | {"record_id": f"{row['record_id']}/{n}"} for n, rows in enumerate(files) for row in rows]


def trial(folder, repeats, **files):
    truth = [
        {"party": party, "record_id": row["record_id"], "entity_id": row["record_id"].split("/")[0]}
        for party, rows in files.items()
        for row in rows
    ]
    paths = [write_rows(folder / f"{party}.csv", rows) for party, rows in files.items()]
    report = rehearse(paths, folder, truth=write_rows(folder / "truth.csv", truth), repeats=repeats)
    return report, {(row["party"], row["record_id"]): row["person_id"] for row in read_rows(folder / "links.csv")}


def test_one_file_alone_is_deduplicated_the_same_in_any_order(tmp_path):
    rows = admissions(*invented(1000, parties=4))
    report, persons = trial(tmp_path, ["a"], a=rows)
    assert report["records"] == [4000]
    assert min(report["measured"]["precision"], report["measured"]["recall"]) >= 0.97
    for name in ("precision", "recall"):
        low, high = report["estimated"][f"{name}_interval"]
        assert low <= report["measured"][name] <= high
        assert report["estimated"][name] == pytest.approx(report["measured"][name], abs=0.02)
    assert trial(tmp_path, ["a"], a=random.Random(0).sample(rows, len(rows)))[1] == persons


def test_admissions_link_to_a_register_whose_rows_never_share_a_person(tmp_path):
    register, *years = invented(1000, parties=4)
    report, persons = trial(tmp_path, ["a"], a=admissions(*years), b=register)
    assert report["measured"]["f1"] >= 0.975
    assert len({person for (party, _), person in persons.items() if party == "b"}) == 1000


def test_a_person_with_500_admissions_still_links(tmp_path):
    first, second = invented(500)
    corwin = invented(200, noise=0, seed=7)[0][0] | {"record_id": "corwin", "given_name": "Corwin", "surname": "Adeyle"}
    slips = [{}, {}, {}, {"given_name": "Corwyn"}, {"street": ""}, {"surname": "Adeyel"}, {"date_of_birth": ""}]
    stays = [[corwin | slips[n % 7] | slips[n % 5]] for n in range(500)]
    persons = trial(tmp_path, ["a"], a=admissions(first, *stays), b=[corwin, *second])[1]
    assert len({person for (_, record), person in persons.items() if record.startswith("corwin")}) == 1


def test_identical_records_that_say_too_little_are_not_one_person(tmp_path):
    rows = invented(500)[0]
    john = dict.fromkeys(rows[0], "") | {"given_name": "John", "sex": "M"}
    persons = trial(tmp_path, ["a"], a=[*rows, john | {"record_id": "one"}, john | {"record_id": "two"}])[1]
    assert persons["a", "one"] != persons["a", "two"]


@pytest.mark.parametrize("rows", [1, 2, 500])
def test_saying_yes_for_a_file_without_repeats_groups_nobody(tmp_path, rows):
    assert trial(tmp_path, ["a"], a=invented(500)[0][:rows])[0]["persons"] == rows


def test_namesakes_of_one_generation_are_not_taken_for_one_person(tmp_path):
    dice = random.Random(1)

    def word():
        return "".join(dice.choices(string.ascii_lowercase, k=7))

    fashions = [(word(), [word(), word(), word()], dice.choice("FM"), dice.randrange(1930, 2010)) for _ in range(1000)]
    rows = [
        {
            "record_id": f"p{number}",
            "given_name": given,
            "middle_name": dice.choice(middles),
            "surname": word(),
            "sex": sex,
            "dob": f"{year + dice.randrange(3)}-{dice.randint(1, 12):02}-{dice.randint(1, 28):02}",
            "ssn": dice.randrange(10**8, 10**9),
        }
        for number, (given, middles, sex, year) in enumerate(dice.choices(fashions, k=6000))
    ]
    path = write_rows(tmp_path / "a.csv", admissions(rows, rows[:30]))
    assert 5950 <= len(load_extract(path, mapping=Mapping(repeats=True)).records.one_each) <= 6000


def test_the_encoder_asks_when_it_sees_repeats_and_its_profile_catches_a_wrong_answer(tmp_path):
    path = write_rows(tmp_path / "a.csv", admissions(*invented(500)))
    with pytest.raises(Question) as asked:
        load_extract(path)
    notes = {}
    for answer in asked.value.choices:
        extract = load_extract(path, mapping=Mapping().answered(asked.value.key, answer))
        assert Mapping.from_dict(extract.mapping.to_dict()).repeats == (answer == "yes")
        notes[answer] = " ".join(profile(extract, design_schema(extract.fields, 1000)).notes)
    assert 750 <= int(re.search(r"1,000 records were found to be (\d+) people", notes["yes"])[1]) <= 770
    assert "yet many seem to" in notes["no"]
