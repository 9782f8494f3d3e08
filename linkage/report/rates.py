"""Error counts as rates: as the run stands, at other thresholds, and after a review."""

from typing import Any

import numpy as np

from ..engine.estimates import Errors
from ..engine.measures import ratio
from ..engine.stakes import Floats, Stakes

Json = dict[str, Any]

USUAL_TARGET = 5  # false links per 1,000
TABLED = (0.1, 0.3, 0.5, 0.7, 0.9, 0.99)
_THRESHOLDS = np.array([*np.arange(10, 100) / 100, 0.995, 0.999])
_REVIEW_DOUBTS = (0.4, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01)


def per_1000(part: float, rest: float) -> float:
    return round(1000 * part / (part + rest), 2) if part > 0 else 0.0


def estimated(errors: Errors) -> Json:
    false, missed, links = errors.false, errors.missed, errors.links
    right = max(links - false.expected, 0)
    false_range = [min(count, links) for count in false.interval]
    return {
        "precision": ratio(right, links),
        "recall": ratio(right, right + missed.expected),
        "precision_interval": [ratio(links - count, links) for count in reversed(false_range)],
        "recall_interval": [ratio(right, right + count) for count in reversed(missed.interval)],
        "false_per_1000": per_1000(false.expected, right),
        "false_per_1000_interval": [per_1000(count, links - count) for count in false_range],
        "missed_per_1000": per_1000(missed.expected, right),
        "missed_per_1000_interval": [per_1000(count, right) for count in missed.interval],
        "false_links": round(false.expected, 1),
        "false_within_files": round(errors.false_within.expected, 1),
        "missed_links": round(missed.expected, 1),
        "missed_though_compared": round(errors.passed_over.expected, 1),
        "never_compared": round(errors.never_compared.expected, 1),
        "missed_within_files": round(errors.missed_within.expected, 1),
    }


def _up_to(stakes: Stakes, amounts: Floats, limits: Floats, *, of_doubt: bool = False) -> Floats:
    """The sum of the open stakes' amounts whose chance, or else whose certainty either way, is at most each limit."""
    values = np.maximum(stakes.chances, 1 - stakes.chances) if of_doubt else stakes.chances
    counted = stakes.open & (values <= limits[-1])
    return np.bincount(np.searchsorted(limits, values[counted]), amounts[counted], len(limits)).cumsum(dtype=np.float64)


def _row(errors: Errors, right: float, false: float) -> Json:
    """With that many right and false links. The number of true pairs stays the same."""
    real = errors.links - errors.false.expected + errors.missed.expected
    right, false = max(right, 0), max(false, 0)
    return {"false_per_1000": per_1000(false, right), "missed_per_1000": per_1000(real - right, right)}


def by_threshold(errors: Errors, used: float) -> list[Json]:
    """What a run would give that linked above each probability, where this one linked above `used`."""
    limits = np.unique([*_THRESHOLDS, used])
    at = int(np.searchsorted(limits, used))

    def totals(made: Floats, declined: Floats) -> Floats:
        lost, gained = _up_to(errors.made, made, limits), _up_to(errors.declined, declined, limits)
        return np.asarray(np.where(limits > used, lost[at] - lost, gained[at] - gained))

    false = errors.false.expected + totals(errors.made.wrong, errors.declined.wrong)
    right = errors.links - errors.false.expected + totals(errors.made.right, errors.declined.right)
    return [
        {"probability": limit, "links": max(round(good + bad), 0), "expected_false": round(max(bad, 0), 2)}
        | _row(errors, good, bad)
        for limit, good, bad in zip(limits.tolist(), right.tolist(), false.tolist(), strict=True)
    ]


def by_review(errors: Errors) -> list[Json]:
    """What is left if a reviewer who is always right decides the pairs in ever wider bands of doubt."""
    made, declined, limits = errors.made, errors.declined, 1 - np.array(_REVIEW_DOUBTS)
    work = sum(_up_to(each, np.ones(len(each.pairs)), limits, of_doubt=True) for each in (made, declined))
    undone, found = (
        _up_to(made, made.wrong, limits, of_doubt=True),
        _up_to(declined, declined.right, limits, of_doubt=True),
    )
    right = errors.links - errors.false.expected
    return [
        {"low": low, "high": round(1 - low, 2), "pairs": int(pairs), "errors_removed": round(fewer + more, 1)}
        | _row(errors, right + more, errors.false.expected - fewer)
        for low, pairs, fewer, more in zip(
            _REVIEW_DOUBTS, np.asarray(work), undone.tolist(), found.tolist(), strict=True
        )
    ]


def for_target(report: Json, false_per_1000: float) -> Json | None:
    """The lowest threshold that is expected to keep false links within a target, if any does."""
    return next((row for row in report["curve"] if row["false_per_1000"] <= false_per_1000), None)
