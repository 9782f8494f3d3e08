"""How well a file's records were grouped, judged from the evidence alone and counted in pairs of records."""

import numpy as np
from numpy.typing import NDArray

from ..records import LEAST_ESTIMATE
from .pairs import Pairs
from .scoring import STRONGEST, WEAKEST, chance

Floats = NDArray[np.float64]


def estimate(
    persons: NDArray[np.int32], row_of_record: NDArray[np.intp], pairs: Pairs, odds: Floats
) -> tuple[float, float]:
    """Precision and recall. `odds` are log odds by pair of rows, where a row with copies is also paired with itself."""
    sizes, copies = np.bincount(persons).astype(np.float64), np.bincount(row_of_record)
    person = np.zeros(len(copies), np.int64)
    np.maximum.at(person, row_of_record, persons)
    is_own = pairs[0] == pairs[1]
    own_pairs, own_chance = copies[pairs[0, is_own]] * (copies[pairs[0, is_own]] - 1.0) / 2, chance(odds[is_own])
    kept = odds[is_own] > 0
    joined = person[pairs[0]] == person[pairs[1]]
    inside, across = joined & ~is_own, ~joined

    false = (own_pairs * (1 - own_chance))[kept].sum() + _false(person, copies, sizes, pairs[:, inside], odds[inside])
    missed = (own_pairs * own_chance)[~kept].sum() + _missed(sizes, person[pairs[:, across]], odds[across])
    links = (sizes * (sizes - 1) / 2).sum()
    right = max(links - false, 0) + 1
    return _rounded(right / (links + 1)), _rounded(right / (right + missed))


def _rounded(share: float) -> float:
    return max(round(float(share), 4), LEAST_ESTIMATE)


def _false(person: NDArray[np.int64], copies: NDArray[np.intp], sizes: Floats, pairs: Pairs, odds: Floats) -> float:
    """A row that does not belong spoils all its pairs. Its best pair is too kind a judge, and the mean too harsh."""
    rows, both = pairs.ravel(), np.tile(odds, 2)
    best, seen = np.full(len(person), -np.inf), np.bincount(rows, minlength=len(person))
    np.maximum.at(best, rows, both)
    mean = np.bincount(rows, both.clip(WEAKEST, STRONGEST), len(person)) / seen.clip(1)
    doubt = np.where(seen > 0, 1 - (chance(best) + chance(mean)) / 2, 0)
    shared = np.where(np.bincount(person)[person] == 2, 0.5, 1)  # of two rows, both doubts are the same one
    return float((doubt * shared * copies * (sizes[person] - copies)).sum())


def _missed(sizes: Floats, persons: NDArray[np.int64], odds: Floats) -> float:
    """Two groups are one person as often as their compared pairs say on average. Then all their pairs are missed."""
    keys, places, counts = np.unique(persons.min(axis=0) << 32 | persons.max(axis=0), False, True, True)
    chances = np.bincount(places, chance(odds), len(keys)) / counts
    return float((chances * sizes[keys >> 32] * sizes[keys & 0xFFFFFFFF]).sum())
