"""How good a linkage is, where the truth is known."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Repeated:
    """How many records each of a file's rows stands for, and how well its encoder thinks that it grouped them."""

    records: NDArray[np.int64]
    precision: float = 1
    recall: float = 1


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
