"""What the encoder and the engine together make of whole files."""

import random

import pytest

from linkage.engine import blocking
from tests.linkage.trials import Trial, invented

COLUMNS = ("record_id", "given_name", "surname", "sex", "date_of_birth", "street", "city", "postcode")


def person(*cells):
    return dict(zip(COLUMNS, [*cells, *[""] * len(COLUMNS)], strict=False))


def one_a_household(rows):
    kept, seen = [], set()
    for row in rows:
        number, surname = row["street"].split(" ")[0], row["surname"].lower()
        homes = {(number, row["postcode"]), (surname, row["postcode"]), (surname, number)}
        if not homes & seen:
            kept.append(row)
            seen |= homes
    return kept


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    return Trial(tmp_path_factory.mktemp("usual"), *invented(4000))


def test_households_link_well_with_no_setting_and_the_estimates_are_close(usual):
    assert usual.measured["precision"] >= 0.99
    assert usual.measured["recall"] >= 0.985
    for name in ("precision", "recall"):
        assert usual.report["estimated"][name] == pytest.approx(usual.measured[name], abs=0.01)
    assert not usual.report["notes"]


def test_every_record_has_one_person_id_and_every_pair_is_counted_once(usual):
    report = usual.report
    assert len(usual.links) == len(usual.person) == 8000
    assert len({(party, person) for (party, _), person in usual.person.items()}) == 8000
    assert len(set(usual.person.values())) == report["persons"] == 8000 - report["linked_records"][0]
    assert report["matches"] + report["possible"] + report["non_matches"] == report["candidates"]
    assert report["matches"] < report["links"] == report["linked_records"][0]
    assert sum(report["histogram"]) == report["candidates"] < 2 * 4000


def test_the_report_shows_what_each_threshold_would_do(usual):
    links = {row["probability"]: row["links"] for row in usual.report["thresholds"]}
    assert [*links.values()] == sorted(links.values(), reverse=True)
    assert links[0.1] > links[0.5] == usual.report["linked_records"][0] > links[0.99]


def test_shuffled_rows_and_more_shards_change_nothing(usual, tmp_path, monkeypatch):
    monkeypatch.setattr(blocking, "BLOCK_ENTRIES", 70_000)
    again = Trial(tmp_path, *(random.Random(1).sample(rows, len(rows)) for rows in invented(4000)))
    assert again.person == usual.person
    assert all(again.report[key] == usual.report[key] for key in usual.report.keys() - {"seconds", "parties", "runs"})


@pytest.mark.parametrize("seed", [1, 2])
def test_quality_does_not_depend_on_the_secret(usual, tmp_path, seed):
    assert Trial(tmp_path, *invented(4000), seed=seed).measured["f1"] == pytest.approx(usual.measured["f1"], abs=0.003)


@pytest.mark.parametrize("rows", [10, 50, 500])
def test_a_small_file_links_against_a_large_one(tmp_path, rows):
    small, large = invented(4000)
    measured = Trial(tmp_path, small[:rows], large).measured
    assert measured["false_links"] + measured["missed_links"] <= rows // 100 + (rows > 10)


def test_four_files_link_at_once(tmp_path):
    assert Trial(tmp_path, *invented(1000, parties=4)).measured["f1"] >= 0.99


@pytest.mark.parametrize("sizes", [(1, 1), (2, 2), (30, 5)])
@pytest.mark.parametrize("shared", [False, True])
def test_tiny_files_link_full_agreement_and_no_strangers_and_say_that_defaults_were_used(tmp_path, sizes, shared):
    people = invented(200, noise=0)[0]
    first, second = people[: sizes[0]], people[100 : 100 + sizes[1] - shared] + people[:shared]
    trial = Trial(tmp_path, first, second)
    assert trial.report["linked_records"] == [shared, shared]
    assert trial.measured["f1"] == 1
    assert any("safe defaults" in note or "No two records agree" in note for note in trial.report["notes"])


def test_files_with_nobody_in_common_get_no_links(tmp_path):
    assert Trial(tmp_path, *invented(500, overlap=0)).report["linked_records"] == [0, 0]


def test_files_with_everybody_in_common_link_all_and_claim_no_certainty(tmp_path):
    trial = Trial(tmp_path, *invented(500, overlap=1, noise=0.3))
    assert trial.measured["f1"] == 1
    assert trial.report["matches"] == 500


def test_a_field_that_never_agrees_does_little_harm_and_is_named(tmp_path):
    first, second = invented(500, noise=0.3)
    trial = Trial(tmp_path, first, [row | {"postcode": f"ZX{n % 40} 9QQ"} for n, row in enumerate(second)])
    assert trial.measured["f1"] >= 0.99
    assert any("seldom agree on the postcode" in note for note in trial.report["notes"])


def test_housemates_are_not_linked_when_no_file_holds_two_of_them(tmp_path):
    first, second = (one_a_household(rows) for rows in invented(4000, overlap=0.2))
    measured = Trial(tmp_path, first, second).measured
    assert measured["precision"] >= 0.97
    assert measured["recall"] >= 0.9


def test_a_gap_is_no_evidence_and_records_too_empty_are_listed_and_never_linked(tmp_path):
    first, second = invented(500)
    orla = person("orla", "Orla", "Venning", "F", "", "", "", "4102")
    empty = [
        person("only-sex", "", "", "F"),
        person("blank"),
        person("dashes", *["--"] * 7),
        person("spaces", *" " * 7),
    ]
    trial = Trial(tmp_path, [orla, *empty, *first], [orla | {"date_of_birth": "1984-06-19"}, *empty, *second])
    assert trial.linked("orla")
    assert not any(trial.linked(a["record_id"], b["record_id"]) for a in empty for b in empty)
    assert trial.report["parties"]["a"]["unlinkable_lines"][:4] == [3, 4, 5, 6]


def test_stand_ins_and_babies_without_names_cause_no_links(tmp_path):
    first, second = invented(500)
    unknown = [[person(f"{side}{n}", "Unknown", "UNBEKANNT", "M") for n in range(40)] for side in "xy"]
    baby = person("baby", "Baby Boy", "Harrowgate", "M", "2024-03-09", "4 Tern Lane", "Selby", "4102")
    other = person("other", "Babyboy", "Harrowgate", "M", "2024-03-09", "71 Quay Road", "Aldmoor", "7730")
    trial = Trial(tmp_path, [baby, other, *unknown[0], *first], [baby | {"given_name": "Emeric"}, *unknown[1], *second])
    assert trial.linked("baby")
    assert not trial.linked("other", "baby")
    assert not any(trial.linked(a["record_id"], b["record_id"]) for a in unknown[0] for b in unknown[1])


def test_a_custodian_that_lacks_the_address_still_links_and_the_others_still_use_it(tmp_path):
    first, second, third = invented(1500, parties=3)
    thin = [{name: row[name] for name in COLUMNS[:5]} for row in third]
    trial = Trial(tmp_path, first, second, thin)
    assert "street" in trial.report["schema"]["fields"]
    assert trial.measured["precision"] >= 0.99
    assert trial.measured["recall"] >= 0.975


def test_conflicting_health_numbers_stop_a_link_but_a_missing_or_mistyped_one_does_not(tmp_path):
    first, second = ([row | {"health_number": ""} for row in rows] for rows in invented(500))
    numbers = {"conflict": "4862093175", "missing": "", "slip": "9434765819"}
    for row, (name, number) in zip(invented(200, noise=0, seed=7)[0], numbers.items(), strict=False):
        first.append(row | {"record_id": name, "health_number": f"94347659{len(name)}9"})
        second.append(row | {"record_id": name, "health_number": number})
    trial = Trial(tmp_path, first, second)
    assert [trial.linked(name) for name in numbers] == [False, True, True]
