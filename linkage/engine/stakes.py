"""The separate bets that a linkage makes, and how many pairs of records ride on each."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .linking import DOUBTFUL, Linkage
from .pairs import pair_keys

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Stakes:
    chances: Floats  # that the records are one person
    pairs: Floats  # of records
    tags: NDArray[np.uint8]  # the most that any of the compared pairs shares

    @property
    def open(self) -> NDArray[np.bool_]:
        """Whether no reviewer has decided yet."""
        return (self.chances > 0) & (self.chances < 1)

    @property
    def right(self) -> Floats:
        return self.pairs * self.chances

    @property
    def wrong(self) -> Floats:
        return self.pairs - self.right

    @property
    def variance(self) -> float:
        return float((self.right * self.wrong).sum())


def _linked_ends(linkage: Linkage) -> NDArray[np.int64]:
    return np.concatenate([linkage.candidates.first[linkage.linked], linkage.candidates.second[linkage.linked]])


def belonging(linkage: Linkage) -> Floats:
    """By row: the chance that it belongs to its person, by its pairs there on average, as in the clustering."""
    linked, ends, size = linkage.linked, _linked_ends(linkage), len(linkage.persons)
    probabilities = linkage.probabilities[linked].clip(DOUBTFUL[0])  # one garbled record is no veto
    evidence = np.tile(np.log(probabilities / (1 - probabilities)), 2)
    chances = 1 / (1 + np.exp(-np.bincount(ends, evidence, size) / np.bincount(ends, minlength=size).clip(1)))
    confirmed = linkage.decided.where(linkage.decided.same & ~linkage.contradicted)
    chances[confirmed.first] = chances[confirmed.second] = 1
    return np.asarray(chances)


def links_made(linkage: Linkage, records: NDArray[np.int64]) -> Stakes:
    """That each linked row belongs to its person."""
    persons, linked, ends, size = linkage.persons, linkage.linked, _linked_ends(linkage), len(linkage.persons)
    compared, rows_in_person = np.bincount(ends, minlength=size), np.bincount(persons, minlength=size)[persons]
    # In a person of two rows, both bets are the same one.
    rows = np.flatnonzero((compared > 0) & ((rows_in_person > 2) | (persons == np.arange(size))))
    chances = belonging(linkage)[rows]
    pairs = records[rows] * (np.bincount(persons, records)[persons[rows]] - records[rows])
    return Stakes(chances, pairs, _most(ends, np.tile(linkage.candidates.tags[linked], 2), size)[rows])


def links_declined(linkage: Linkage, records: NDArray[np.int64]) -> Stakes:
    """That two persons are not one: as their rows' pairs say on average, where one that was never compared says 0."""
    candidates, persons, apart = linkage.candidates, linkage.persons, ~linkage.linked
    one, other = persons[candidates.first[apart]], persons[candidates.second[apart]]
    keys, places = np.unique(pair_keys(one, other), return_inverse=True)
    low, high, rows, files = keys >> 32, keys & 0xFFFFFFFF, np.bincount(persons), files_of_persons(linkage)
    chances = np.bincount(places, linkage.probabilities[apart], len(keys)) / (rows[low] * rows[high])
    chances[places[linkage.reviewed[apart]]] = 0
    members = np.bincount(persons, records)
    # Persons with rows of one file cannot be one. At most a row of them is in the wrong place.
    pairs = np.where(files[low] & files[high], 1.0, members[low] * members[high])
    return Stakes(chances, pairs, _most(places, candidates.tags[apart], len(keys)))


def files_of_persons(linkage: Linkage) -> NDArray[np.uint64]:
    """By row: a bit for each file of the person that it names, or 0 if it is not its person's lowest row."""
    files = np.zeros(len(linkage.persons), np.uint64)
    for place, persons in enumerate(np.split(linkage.persons, np.cumsum(linkage.sizes[:-1]))):
        files[persons] |= np.uint64(1 << place)
    return files


def _most(places: NDArray[np.int64], tags: NDArray[np.uint8], size: int) -> NDArray[np.uint8]:
    most = np.zeros(size, np.uint8)
    np.maximum.at(most, places, tags)
    return most
