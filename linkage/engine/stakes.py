"""The separate bets that a linkage makes, and how many pairs of records ride on each."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from .linking import Linkage

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Stakes:
    chances: Floats  # that the records are one person
    pairs: Floats  # of records
    strengths: Floats  # how easily blocking found them
    open: NDArray[np.bool_]  # whether no reviewer has decided yet

    @classmethod
    def of(cls, linkage: Linkage, records: NDArray[np.int64]) -> tuple[Self, Self]:
        """That each linked row belongs to its person, and that two persons with a pair between them are two."""
        candidates, persons, linked = linkage.candidates, linkage.persons, linkage.linked
        chances = np.where(linkage.reviewed, linked, linkage.probabilities)
        strengths = (candidates.tags if candidates.scores is None else candidates.scores).astype(np.float64)
        ends = np.stack([candidates.first, candidates.second])
        members = np.bincount(persons, records, len(persons))

        # A row belongs as surely as its best pair there says. In a person of two rows, both bets are the same one.
        inside = ends[:, linked]
        rows = np.flatnonzero(np.bincount(inside.ravel(), minlength=len(persons)))
        best, strongest = (_highest(inside, each[linked], len(persons))[rows] for each in (chances, strengths))
        is_couple = np.bincount(persons)[persons[rows]] == 2
        pairs = records[rows] * (members[persons[rows]] - records[rows])
        once = ~is_couple | (persons[rows] == rows)
        made = cls(best[once], pairs[once], strongest[once], best[once] < 1)

        low, high = np.sort(persons[ends[:, ~linked]], axis=0)
        keys, places, counts = np.unique(low << 32 | high, return_inverse=True, return_counts=True)
        mean = np.bincount(places, chances[~linked], len(keys)) / counts
        low, high = keys >> 32, keys & 0xFFFFFFFF
        files = files_of_persons(linkage)
        # Persons with rows of one file cannot be one. At most a row of them is in the wrong place.
        pairs = np.where(files[low] & files[high], 1, members[low] * members[high])
        return made, cls(mean, pairs, _highest(places[None], strengths[~linked], len(keys)), mean > 0)

    @property
    def right(self) -> Floats:
        return self.pairs * self.chances

    @property
    def wrong(self) -> Floats:
        return self.pairs - self.right

    @property
    def variance(self) -> float:
        return float((self.right * self.wrong).sum())


def files_of_persons(linkage: Linkage) -> NDArray[np.uint64]:
    """By row: a bit for each file of the person that it names, or 0 if it is not its person's lowest row."""
    files = np.zeros(len(linkage.persons), np.uint64)
    for place, persons in enumerate(np.split(linkage.persons, np.cumsum(linkage.sizes[:-1]))):
        files[persons] |= np.uint64(1 << place)
    return files


def _highest(places: NDArray[np.int64], values: Floats, size: int) -> Floats:
    highest = np.zeros(size)
    for row in places:
        np.maximum.at(highest, row, values)
    return highest
