"""One file's filters, laid out for the kernels."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Words = NDArray[np.uint64]
Floats = NDArray[np.float64]

LANE_WORDS = 8  # the kernel takes a filter 512 bits at a time


@dataclass(frozen=True)
class Keys:
    """Which rows are in which blocks: `rows[i]` has the key `values[i]`. A row may have any number of keys."""

    rows: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    values: Words = field(default_factory=lambda: np.empty(0, np.uint64))

    @classmethod
    def of_table(cls, table: Words) -> Self:
        """From keys by row and slot, with 0 for none."""
        return cls(np.nonzero(table)[0], table[table != 0])


@dataclass(frozen=True)
class Filters:
    words: Words  # by row, padded with zeros to whole lanes
    keys: Keys

    @classmethod
    def of(cls, table: NDArray[np.unsignedinteger], keys: Keys | None = None) -> Self:
        """From one filter a row, as bytes or as words. The order of the bits changes no score."""
        lanes = -(-table.shape[1] * table.itemsize // (8 * LANE_WORDS))
        words = aligned(len(table) * lanes * LANE_WORDS).reshape(len(table), lanes * LANE_WORDS)
        words.view(table.dtype)[:, : table.shape[1]] = table
        return cls(words, keys or Keys())

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def counts(self) -> Ints:
        """By row: how many bits are set."""
        return popcounts(self.words)

    def take(self, rows: Ints) -> "Filters":
        """The given rows, which ascend, numbered from 0."""
        kept = np.isin(self.keys.rows, rows)
        return Filters.of(self.words[rows], Keys(np.searchsorted(rows, self.keys.rows[kept]), self.keys.values[kept]))

    def bits(self, rows: Ints) -> NDArray[np.uint8]:
        """By row and position: 0 or 1. Position p is bit p % 64 of word p // 64."""
        return np.unpackbits(self.words[rows].view(np.uint8), axis=1, bitorder="little")


def spaced(rows: int, most: int) -> Ints:
    """Evenly spaced rows. An upload's rows are in a random order, so they are a fair sample."""
    size = min(most, rows)
    return np.arange(size, dtype=np.int64) * rows // max(size, 1)


def popcounts(words: Words) -> Ints:
    return np.asarray(np.bitwise_count(words).sum(axis=-1, dtype=np.int64))


def aligned(size: int) -> Words:
    """Zeros that start on a cache line, since a vector load across two lines costs double."""
    spare = np.zeros(size + LANE_WORDS, np.uint64)
    return spare[-spare.ctypes.data % 64 // 8 :][:size]
