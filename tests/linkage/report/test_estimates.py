"""The estimates, held against the truth."""

from math import erf

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkage.engine.uncertain import Count
from linkage.engine.unseen import unseen
from linkage.report.rates import for_target
from tests.linkage.report.runs import linked, messy, regrouped, report_of, reviewed
from tests.linkage.trials import Trial, invented


def assert_holds(report, widest):
    for name in ("precision", "recall"):
        low, high = report["estimated"][f"{name}_interval"]
        assert low <= report["measured"][name] <= high <= low + widest, name


@pytest.mark.parametrize(
    ("recipe", "widest"),
    [
        ({"rows": 4000, "overlap": 0.5, "noise": 3}, 0.13),
        ({"rows": 3000, "overlap": 0.8, "noise": 0.7}, 0.02),
        ({"rows": 1500, "parties": 4, "overlap": 0.6, "noise": 2.5}, 0.06),
    ],
)
def test_the_intervals_hold_the_real_rates(recipe, widest):
    assert_holds(report_of(*linked(**recipe)), widest)


def test_increments_leave_the_estimates_about_where_one_run_puts_them(tmp_path):
    whole, grown = (Trial(tmp_path, *invented(2000, noise=2), increments=n).report["estimated"] for n in (0, 2))
    for name in ("precision", "recall"):
        assert grown[name] == pytest.approx(whole[name], abs=0.01)


def test_true_pairs_that_were_never_compared_are_counted():
    linkage, truth = messy()
    compared = np.count_nonzero(truth[linkage.candidates.first] == truth[linkage.candidates.second])
    report = report_of(linkage)
    assert report["estimated"]["never_compared"] == pytest.approx(2000 - compared, rel=0.4)
    assert report["blocking"]["pairs_completeness"] == pytest.approx(compared / 2000, abs=0.025)
    assert report["blocking"]["pairs_quality"] == pytest.approx(compared / report["candidates"], abs=0.02)


def test_the_hidden_end_of_a_known_curve_is_found():
    tags = (np.random.default_rng(0).normal(5, 2.5, 200_000).clip(0) ** (1 / 0.6)).round().clip(max=30).astype(np.uint8)
    hidden = 200_000 * (1 + erf((0.5**0.6 - 5) / 2.5 / 2**0.5)) / 2
    seen = tags[tags > 0]
    assert unseen(seen, np.ones(len(seen)), len(seen)).expected == pytest.approx(hidden, rel=0.1)


def test_no_more_pairs_are_thought_missed_than_there_are_rows_left_over():
    report = report_of(*linked(1500, overlap=1, noise=2))
    assert report["estimated"]["missed_links"] <= 1500 - report["links"] + report["estimated"]["false_links"] + 0.2


@given(st.floats(0, 1e7), st.floats(0, 1e7), st.floats(0, 1))
def test_an_interval_holds_its_estimate_and_never_claims_certainty(expected, chance, model_error):
    low, high = Count.of(expected, chance, model_error).interval
    assert 0 <= low <= expected < high


@pytest.mark.parametrize("target", [2, 5, 25])
def test_the_threshold_for_a_target_gives_the_links_that_it_promises(target):
    linkage, truth = messy()
    promise = for_target(report_of(linkage), target)
    report = report_of(regrouped(linkage, promise["probability"]), truth, promise["probability"])
    assert report["links"] == pytest.approx(promise["links"], abs=3)
    assert report["estimated"]["false_per_1000"] == pytest.approx(promise["false_per_1000"], rel=0.1)
    low, high = report["estimated"]["false_per_1000_interval"]
    assert low <= 1000 * (1 - report["measured"]["precision"]) <= high
    assert promise["false_per_1000"] <= target


def test_a_review_does_about_what_was_promised_and_the_estimates_follow():
    linkage, truth = messy()
    before = report_of(linkage, truth)
    band = next(row for row in before["review"] if row["low"] == 0.1)
    chosen = np.flatnonzero(np.abs(linkage.probabilities - 0.5) <= 0.4)
    after = report_of(reviewed(linkage, truth, chosen), truth)
    removed = sum(before["measured"][name] - after["measured"][name] for name in ("false_links", "missed_links"))
    assert after["reviewed"] == len(chosen) == pytest.approx(band["pairs"], abs=3)
    assert removed == pytest.approx(band["errors_removed"], rel=0.4)
    assert after["estimated"]["false_links"] < before["estimated"]["false_links"] * 0.7
    assert_holds(after, 0.13)


def test_classic_filters_get_wide_intervals_and_are_called_rough(tmp_path):
    report = Trial(tmp_path, *invented(1000, noise=2), encoding="classic").report
    assert report["estimated"]["rough"]
    assert "estimates are rough" in (tmp_path / "out" / "report.html").read_text()
    assert_holds(report, 0.25)
