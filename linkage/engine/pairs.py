"""What the server knows of a pair of records. Records are numbered through all the files, in the files' order."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .errors import LinkageError

MOST_CANDIDATES = 40_000_000  # classifying takes about 170 bytes for each


@dataclass(frozen=True)
class Evidence:
    tags: NDArray[np.uint8]  # by pair: how many tags the two records share
    distances: NDArray[np.int8]  # by pair and field; negative where either record lacks the field
    scores: NDArray[np.float32] | None = field(default=None, kw_only=True)  # similarity of the whole records

    def __len__(self) -> int:
        return len(self.tags)

    @property
    def columns(self) -> dict[str, NDArray[Any]]:
        return {name: column for name, column in vars(self).items() if column is not None}

    def take(self, places: NDArray[np.integer]) -> Self:
        return type(self)(**{name: column.take(places, axis=0) for name, column in self.columns.items()})

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(**{name: np.concatenate([part.columns[name] for part in parts]) for name in parts[0].columns})


@dataclass(frozen=True)
class Candidates(Evidence):
    """Pairs of records in different files that were compared. Each occurs once, and they ascend by `keys`."""

    keys: NDArray[np.int64]  # the lower record's number, then the higher one's in the low 32 bits

    @property
    def first(self) -> NDArray[np.int64]:
        return self.keys >> 32

    @property
    def second(self) -> NDArray[np.int64]:
        return self.keys & 0xFFFFFFFF

    @classmethod
    def of(
        cls,
        keys: NDArray[np.int64],
        tags: NDArray[np.uint8],
        distances: NDArray[np.int8],
        scores: NDArray[np.float32] | None = None,
    ) -> Self:
        """Merge sightings of the same pair. Distances differ where a former name is seen, and the nearest counts."""
        seen = cls(tags, distances, keys, scores=scores)
        if (keys[1:] < keys[:-1]).any():
            seen = seen.take(np.argsort(keys, kind="stable"))
        starts = np.flatnonzero(np.diff(seen.keys, prepend=-1))
        if len(starts) == len(keys):
            return seen
        tags, distances = (
            np.add.reduceat(seen.tags, starts, dtype=np.uint8),
            np.minimum.reduceat(seen.distances, starts),
        )
        scores = None if seen.scores is None else np.maximum.reduceat(seen.scores, starts)
        return cls(tags, distances, seen.keys[starts], scores=scores)

    @classmethod
    def merge(cls, parts: Sequence["Candidates"]) -> Self:
        check_count(sum(map(len, parts)))
        return cls.of(**Candidates.joined(parts).columns)

    def between(self, first: NDArray[np.int64], second: NDArray[np.int64]) -> Self:
        """The same evidence, about records with other numbers. A pair with a negative number is left out."""
        kept = np.flatnonzero((first | second) >= 0)
        pairs = self.take(kept)
        return self.of(pair_keys(first[kept], second[kept]), pairs.tags, pairs.distances, pairs.scores)


@dataclass(frozen=True)
class Decided:
    """Pairs that a reviewer has decided, the lower record first. They need not be candidates."""

    first: NDArray[np.int64]
    second: NDArray[np.int64]
    same: NDArray[np.bool_]

    @classmethod
    def none(cls) -> Self:
        return cls(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.bool_))

    def __len__(self) -> int:
        return len(self.same)

    @property
    def keys(self) -> NDArray[np.int64]:
        return pair_keys(self.first, self.second)

    def where(self, kept: NDArray[np.bool_]) -> Self:
        return type(self)(self.first[kept], self.second[kept], self.same[kept])


@dataclass(frozen=True)
class Classified:
    probabilities: NDArray[np.float64]
    learnt: dict[str, NDArray[Any]]  # all that is needed to score more pairs


def pair_keys(first: NDArray[np.int64], second: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.asarray(np.minimum(first, second) << 32 | np.maximum(first, second))


def check_count(candidates: int) -> None:
    if candidates > MOST_CANDIDATES:
        raise LinkageError(
            f"This run has at least {candidates:,} candidate pairs, and the limit is {MOST_CANDIDATES:,}. Nothing was"
            " linked. Link fewer files at a time, or choose a schema that compares fewer pairs."
        )
