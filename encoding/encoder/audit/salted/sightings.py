"""What the server sees of different people: the pairs that share a tag."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...salted.schema import SaltedSchema
from ..arrays import Places, best_of_each, equal_pairs
from .expected import GAP


@dataclass(frozen=True)
class Sightings:
    """Each two persons occur once, the lower first."""

    ends: Places
    evidence: NDArray[np.uint8]  # by pair: each field's distance or GAP, and last the number of shared tags
    groups: Places  # for each tag that different people share: how many they are

    @classmethod
    def of(cls, rows: NDArray[np.void], person_of_row: Places, schema: SaltedSchema) -> "Sightings":
        """The server is told which records are one person, which it could nearly always tell by itself."""
        rows_of, slots = np.divmod(equal_pairs(rows["tags"].ravel(), len(rows)), schema.entries)
        differ = np.not_equal(*person_of_row[rows_of])
        rows_of, slots = rows_of[:, differ], slots[:, differ]
        sharers = np.unique(rows["tags"][rows_of[0], slots[0]], return_inverse=True)[1].astype(np.int64)
        groups = np.bincount(np.unique(sharers << 32 | person_of_row[rows_of]) >> 32)
        _, first, tags = np.unique(rows_of[0].astype(np.int64) << 32 | rows_of[1], True, False, True)
        distances = schema.layout.distances(np.bitwise_xor(*rows["clks"][rows_of[:, first], slots[:, first]]))
        ends = np.sort(person_of_row[rows_of[:, first]], axis=0)
        return cls.joined([cls(ends, as_evidence(distances, tags), groups)])

    @classmethod
    def joined(cls, parts: Sequence["Sightings"]) -> "Sightings":
        """Of several sightings of two persons, the one with the most tags."""
        ends, evidence = np.hstack([part.ends for part in parts]), np.vstack([part.evidence for part in parts])
        best = best_of_each(ends[0].astype(np.int64) << 32 | ends[1], evidence[:, -1].astype(np.int16))
        return cls(ends[:, best], evidence[best], np.concatenate([part.groups for part in parts]))


def as_evidence(distances: NDArray[np.int8], tags: NDArray[np.integer]) -> NDArray[np.uint8]:
    return np.column_stack([np.where(distances < 0, GAP, distances), tags]).astype(np.uint8)
