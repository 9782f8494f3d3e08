"""The report's figures, words and file."""

import json
import re
from itertools import combinations

import numpy as np
import pytest

from linkage.engine.linking import Linkage
from linkage.engine.pairs import Candidates, Evidence
from linkage.report import Stratum, audited, render
from tests.linkage.report.runs import linked, messy, report_of


def by_hand(sizes, persons, pairs):
    """`pairs` gives the probability of each compared pair of rows."""
    keys = np.array([first << 32 | second for first, second in pairs], np.int64)
    candidates = Candidates(np.full(len(keys), 9, np.uint8), np.zeros((len(keys), 1), np.int8), keys)
    decoys = Evidence(np.empty(0, np.uint8), np.empty((0, 1), np.int8))
    return Linkage(sizes, ["surname"], candidates, decoys, np.array([*pairs.values()], float), np.array(persons))


def test_overlap_sizes_and_suspicious_persons_are_counted():
    pairs = {(0, 5): 0.99, (1, 6): 0.99, (1, 10): 0.02, (2, 7): 0.6, (3, 11): 0.99, (5, 9): 0.99, (6, 10): 0.99}
    report = report_of(by_hand([5, 4, 3], [0, 1, 2, 3, 4, 0, 1, 2, 8, 0, 1, 3], pairs))
    assert report["overlap"] == [[1, 3, 3], [3, 1, 2], [3, 2, 0]]
    assert [size["persons"] for size in report["person_sizes"]] == [2, 2, 2]
    assert report["suspicious_persons"] == {"doubtful": 1, "contradicted": 1, "chained": 1, "large": 0, "any": 3}
    assert (report["links"], report["blocking"]["possible_pairs"]) == (8, 47)


def test_thirty_files_fit_in_one_table():
    report = report_of(by_hand([1] * 30, [0] * 30, dict.fromkeys(combinations(range(30), 2), 0.999)))
    assert report["overlap"] == (1 - np.eye(30)).tolist()
    assert render(report).count('<td class="shade-4">') == 30 * 29


@pytest.mark.parametrize(
    ("sizes", "pairs"), [([3], {}), ([2, 1], {}), ([3, 0], {}), ([2, 1], {(0, 2): 1e-9}), ([2, 1], {(0, 2): 0.4})]
)
def test_a_run_without_links_still_has_a_report_and_claims_nothing(sizes, pairs):
    report = json.loads(json.dumps(report_of(by_hand(sizes, [0, 1, 2], pairs), np.arange(3)), allow_nan=False))
    page = render(report)
    assert "No records were linked." in page
    assert "Estimated precision" not in page


def test_the_verdict_follows_the_errors_and_says_what_would_help():
    clean, noisy = (report_of(each[0])["verdict"] for each in (linked(3000, overlap=0.8, noise=0.7), messy()))
    assert (clean["grade"], noisy["grade"]) == ("good", "fair")
    assert re.match(r"Of every 1,000 links, about [\d.]+ \(between [\d.]+ and [\d.]+\) join two", noisy["sentences"][0])
    assert "A review of the" in noisy["sentences"][2]
    assert "no review or threshold would find them" in noisy["sentences"][3]


def test_names_weigh_more_than_sex_and_agreeing_more_than_differing():
    fields = {field["name"]: field for field in report_of(messy()[0])["fields"]}
    assert fields["surname"]["weight_if_same"] > fields["sex"]["weight_if_same"] + 4
    assert all(field["weight_if_same"] > 0 > field["weight_if_different"] for field in fields.values())


def test_the_probabilities_mean_what_they_say():
    for band in report_of(*messy())["measured"]["calibration"]:
        stated = band["probability"]
        assert band["matches"] == pytest.approx(stated, abs=3 * (stated * (1 - stated) / band["pairs"]) ** 0.5 + 0.01)


def test_the_truth_only_adds_figures():
    with_truth = report_of(*messy())
    assert with_truth == report_of(messy()[0]) | {"measured": with_truth["measured"]}


def test_the_printable_file_needs_nothing_else_and_keeps_names_as_text():
    page = render(report_of(*messy()) | {"names": ["<script>a</script>", '"><b>']}, title="A & <i>B</i>")
    assert not re.search(r"<script|<link|<i>|<b>|src=|href=|url\(|@import", page)
    assert "&lt;script&gt;a" in page
    assert page.count('role="img"') == 6


def test_an_audit_sample_is_weighted_by_its_strata():
    strata = [
        Stratum("sure", True, 9_000, 300, 0),
        Stratum("doubtful", True, 1_000, 100, 10),
        Stratum("refused", False, 200, 200, 100),
        Stratum("empty", False, 0, 0, 0),
    ]
    report = audited(report_of(messy()[0]), strata)
    audit = report["audit"]
    low, high = audit["false_per_1000_interval"]
    assert 5 < low < audit["false_per_1000"] == 10 < high < 22
    assert [audit["missed_per_1000"], *audit["missed_per_1000_interval"]] == [10, 10, 10]  # all were reviewed
    assert "Reviewers have decided 600 " in render(report)


def test_an_audits_interval_holds_the_real_rate_in_repeated_samples():
    random, held = np.random.default_rng(0), 0
    for _ in range(100):
        sizes = ((5_000, 10, 200), (400, 80, 60))
        strata = [Stratum("", True, n, some, random.hypergeometric(bad, n - bad, some)) for n, bad, some in sizes]
        low, high = audited({}, strata)["audit"]["false_per_1000_interval"]
        held += low <= 1000 * 90 / 5_400 <= high
    assert held >= 90


def test_an_audit_gives_no_rate_while_a_stratum_is_unread():
    report = audited(report_of(messy()[0]), [Stratum("sure", True, 900, 20, 0), Stratum("refused", False, 50, 0, 0)])
    assert (report["audit"]["false_per_1000"], report["audit"]["missed_per_1000"]) == (0, None)
    assert "Not yet" in render(report)
