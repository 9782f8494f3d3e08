"""How good a linkage is: estimated from its own probabilities, or measured against the truth of a test set."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .classify import SEED
from .linking import Linkage, Verdict

_THRESHOLDS = (0.1, 0.3, 0.5, 0.7, 0.9, 0.99)
_BINS = 20
_ENOUGH_DECOYS = 200
_ENOUGH_LINKS = 30


@dataclass(frozen=True)
class Repeated:
    """How many records each of a file's rows stands for, and how well its encoder thinks that it grouped them."""

    records: NDArray[np.int64]
    precision: float = 1
    recall: float = 1


def summarise(linkage: Linkage, files: Sequence[Repeated]) -> dict[str, Any]:
    persons, probabilities = linkage.persons, linkage.probabilities
    records = np.concatenate([file.records for file in files])
    members = np.bincount(persons, records)
    linked = records * (members[persons] > 1)
    verdicts = np.bincount(linkage.verdicts, minlength=len(Verdict))
    agreement = _agreement(linkage)
    return {
        "records": [int(file.records.sum()) for file in files],
        "linked_records": [int(part.sum()) for part in np.split(linked, np.cumsum(linkage.sizes[:-1]))],
        "persons": int(np.count_nonzero(members)),
        "links": _pairs(persons),
        "candidates": len(linkage.candidates),
        "decoys": len(linkage.decoys),
        "matches": int(verdicts[Verdict.MATCH]),
        "possible": int(verdicts[Verdict.POSSIBLE]),
        "non_matches": int(verdicts[Verdict.NON_MATCH]),
        "estimated": _estimate(linkage, files),
        "thresholds": [
            {
                "probability": threshold,
                "links": int((probabilities > threshold).sum()),
                "expected_false": round(float((1 - probabilities[probabilities > threshold]).sum()), 2),
            }
            for threshold in _THRESHOLDS
        ],
        "histogram": np.histogram(probabilities, _BINS, (0, 1))[0].tolist(),
        "fields": agreement,
        "notes": _notes(linkage, agreement),
        "seed": SEED,
    }


def _estimate(linkage: Linkage, files: Sequence[Repeated]) -> dict[str, float]:
    """Pairwise precision and recall, with no truth: the links across files, and those that the encoders made."""
    links, right, missed = _across_files(linkage)
    own = [int((file.records * (file.records - 1) // 2).sum()) for file in files]
    totals = np.bincount(linkage.persons, np.concatenate([file.records for file in files]))
    everything = float((totals * (totals - 1) / 2).sum())
    scale = (everything - sum(own)) / links if links else 1  # a link between rows stands for several between records
    right, real = right * scale, (right + missed) * scale
    for file, pairs in zip(files, own, strict=True):
        right, real = right + pairs * file.precision, real + pairs * file.precision / file.recall
    return {"precision": ratio(right, everything), "recall": ratio(right, real)}


def _across_files(linkage: Linkage) -> tuple[int, float, float]:
    """The links between rows, how many of them are expected to be right, and how many more to be missed."""
    candidates, probabilities, linked = linkage.candidates, linkage.probabilities, linkage.linked
    links = _pairs(linkage.persons)
    # A row belongs to its person as surely as its best pair there says. In a person of two, both doubts are the same.
    best = np.zeros(len(linkage.persons))
    for rows in (candidates.first, candidates.second):
        np.maximum.at(best, rows[linked], probabilities[linked])
    others = np.bincount(linkage.persons)[linkage.persons] - 1
    wrong = float(((1 - best) * np.where(others == 1, 0.5, others)).sum())
    # Chao's estimator: matches that share one tag or two tell how many share none. Some of those are linked anyway,
    # through a third file.
    once, twice = (float(probabilities[candidates.tags == tags].sum()) for tags in (1, 2))
    unseen = once * max(once - 1, 0) / (2 * (twice + 1))
    return links, links - wrong, float(probabilities[~linked].sum()) + max(unseen - (links - int(linked.sum())), 0)


def measure(persons: NDArray[np.integer], truth: NDArray[np.integer]) -> dict[str, float]:
    """Pairwise precision, recall and F1. Both arguments number the persons from 0, by record."""
    found, real = _pairs(persons), _pairs(truth)
    right = _pairs(persons.astype(np.int64) << 32 | truth)
    return {
        "precision": ratio(right, found),
        "recall": ratio(right, real),
        "f1": ratio(2 * right, found + real),
        "false_links": found - right,
        "missed_links": real - right,
    }


def blocking_measures(possible: int, candidates: int, matches: float, matches_compared: float) -> dict[str, float]:
    return {
        "reduction_ratio": 1 - candidates / possible,
        "pairs_completeness": ratio(matches_compared, matches),
        "pairs_quality": ratio(matches_compared, candidates),
    }


def _pairs(labels: NDArray[np.integer]) -> int:
    return pairs_in(np.unique(labels, return_counts=True)[1])


def pairs_in(sizes: NDArray[Any]) -> int:
    """How many pairs lie within groups of these sizes."""
    return int((sizes * (sizes - 1) // 2).sum())


def ratio(part: float, whole: float) -> float:
    """With nothing to get wrong, nothing is wrong."""
    return round(float(part / whole), 6) if whole else 1.0


def _agreement(linkage: Linkage) -> list[dict[str, Any]]:
    """By field: the share of linked pairs that agree, of those in which both records have it."""
    distances = linkage.candidates.distances[linkage.linked]
    return [
        {"name": name, "agreement": ratio(int(same), int(held)) if held else None}
        for name, same, held in zip(linkage.fields, (distances == 0).sum(0), (distances >= 0).sum(0), strict=True)
    ]


def _notes(linkage: Linkage, agreement: list[dict[str, Any]]) -> list[str]:
    if len(linkage.sizes) == 1:
        return []
    if not len(linkage.candidates):
        return [
            "No two records agree on anything rare. Either the files have nobody in common, or a custodian mapped a"
            " column to the wrong field."
        ]
    notes = []
    if len(linkage.decoys) < _ENOUGH_DECOYS or linkage.linked.sum() < _ENOUGH_LINKS:
        notes.append(
            "There were too few pairs to learn the weights from, so the run relied on safe defaults, and its"
            " estimates are rough."
        )
    if linkage.linked.sum() >= _ENOUGH_LINKS:
        notes += [
            f"Linked records seldom agree on the {field['name'].replace('_', ' ')}. Check that every custodian mapped"
            " the right column to it."
            for field in agreement
            if field["agreement"] is not None and field["agreement"] < 0.2
        ]
    return notes
