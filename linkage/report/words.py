"""What the figures come to, in plain words."""

from typing import Any

from ..engine.linking import Linkage
from .fields import field_label

Json = dict[str, Any]

_ENOUGH_DECOYS, _ENOUGH_LINKS = 200, 30
_SELDOM = 0.2
# The most false and missed links per 1,000 for each grade.
_GRADES = (
    (10, 30, "good", "The links look reliable."),
    (30, 100, "fair", "The links are usable, but have enough errors to matter in some analyses."),
    (1000, 1000, "poor", "Many links are wrong or missing. Look into the cause before using them."),
)


def rate(per_1000: float) -> str:
    """With no more digits than an estimate can bear."""
    return f"{per_1000:,.0f}" if per_1000 >= 9.95 else f"{per_1000:.1f}".removesuffix(".0")


def percent(share: float | None, digits: int = 1) -> str:
    return "–" if share is None else f"{share:.{digits}%}"


def threshold(probability: float) -> str:
    return f"{100 * probability:g}%"


def roughness(linkage: Linkage) -> list[str]:
    """The reasons, if any, why the estimates deserve less trust than usual."""
    reasons = []
    if linkage.candidates.scores is not None:
        reasons.append(
            "This encoding gives one score for a whole pair of records, which hides look-alikes such as twins. The"
            " estimates are rough."
        )
    elif len(linkage.candidates) and (len(linkage.decoys) < _ENOUGH_DECOYS or linkage.linked.sum() < _ENOUGH_LINKS):
        reasons.append(
            "There were too few pairs to learn the weights from, so the run relied on safe defaults, and its"
            " estimates are rough."
        )
    return reasons


def warnings(report: Json) -> list[str]:
    if len(report["records"]) > 1 and not report["candidates"]:
        return [
            "No two records agree on anything rare. Either the files have nobody in common, or a custodian mapped a"
            " column to the wrong field."
        ]
    return [
        f"Linked records seldom agree on the {field_label(field['name']).lower()}. Check that every custodian mapped"
        " the right column to it."
        for field in report["fields"]
        if report["links"] >= _ENOUGH_LINKS and field["agreement"] is not None and field["agreement"] < _SELDOM
    ]


def verdict(report: Json) -> Json:
    estimated = report["estimated"]
    if not report["links"]:
        return {"grade": "none", "headline": "No records were linked.", "sentences": _advice(report)}
    false, missed = estimated["false_per_1000"], estimated["missed_per_1000"]
    grade, headline = next(
        words for most_false, most_missed, *words in _GRADES if false <= most_false and missed <= most_missed
    )
    if estimated["rough"] and grade == "good":
        grade, headline = "fair", "The links look reliable, but the estimates are rough."
    sentences = [
        f"Of every 1,000 links, {_about(estimated, 'false')} join two different people.",
        f"Of every 1,000 pairs that should be linked, {_about(estimated, 'missed')} were missed.",
    ]
    return {"grade": grade, "headline": headline, "sentences": sentences + _advice(report)}


def _about(estimated: Json, kind: str) -> str:
    low, high = map(rate, estimated[f"{kind}_per_1000_interval"])
    return f"about {rate(estimated[f'{kind}_per_1000'])} (between {low} and {high})"


def _advice(report: Json) -> list[str]:
    estimated, advice = report["estimated"], []
    errors = estimated["false_links"] + estimated["missed_links"]
    band = next(row for row in report["review"] if row["low"] == report["doubtful_band"][0])
    if band["errors_removed"] >= max(1, errors / 10):
        advice.append(
            f"A review of the {band['pairs']:,} doubtful pairs could put right about {band['errors_removed']:,.0f} of"
            f" the {errors:,.0f} errors."
        )
    if estimated["never_compared"] > max(estimated["missed_links"] / 2, report["links"] / 100, 1):
        advice.append(
            "Most missed pairs differ too much to be compared at all, so no review or threshold would find them."
            " Fuller or cleaner data, or one more field, would."
        )
    return advice
