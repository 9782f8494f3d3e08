"""The matcher of the classic encodings, in which a record is one filter."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from encoding.encoder.classic.base import FilterSchema

from ..pairs import Candidates, Classified, Decided, Evidence, pair_keys
from . import calibration
from .curve import FAR
from .filters import Filters, Floats, Ints, Keys, Words, popcounts, spaced

if TYPE_CHECKING:
    from .neighbours import Neighbours

Rows = NDArray[np.void]

SHARD_ROWS = 1 << 20
_DECOY_ROWS = (10_000, 30_000)  # of each file; the fewer where more would take over so many comparisons
_DECOY_COMPARISONS = 5 * 10**9


class FilterMatcher:
    def __init__(self, schema: FilterSchema) -> None:
        self._schema = schema
        self.fields = tuple(schema.field_words)

    def shard_count(self, files: Sequence[Rows]) -> int:
        return max(1, -(-sum(len(files[left]) for left, _ in _pairings(files)) // SHARD_ROWS))

    def compare(self, files: Sequence[Rows], shard: int = 0, shards: int = 1, among: Sequence[Rows] = ()) -> Candidates:
        """Each record's likeliest partners in every larger file."""
        (filters, held), neighbours = self._open(files), self._neighbours(among or files)
        starts = np.cumsum([0, *map(len, files)])
        slabs = [(*pair, begin) for pair in _pairings(files) for begin in range(0, len(filters[pair[0]]), SHARD_ROWS)]
        parts = [self._nothing()]
        for left, right, begin in slabs[shard::shards]:
            slab = filters[left].take(np.arange(begin, min(begin + SHARD_ROWS, len(filters[left]))))
            found = neighbours.between(slab, filters[right])
            a, b = held[left][found.left + begin], held[right][found.right]
            distances = self._distances(files[left]["clk"], a, files[right]["clk"], b)
            parts.append(_candidates(pair_keys(a + starts[left], b + starts[right]), distances, found.scores))
        return Candidates.merge(parts)

    def decoys(self, files: Sequence[Rows], uploaded: Evidence) -> Evidence:
        """A row is one person, so its likeliest partners in its own file are known non-matches."""
        (filters, held), neighbours = self._open(files), self._neighbours(files)
        distances, scores = [], []
        for rows, file, places in zip(files, filters, held, strict=True):
            some = spaced(len(file), _decoy_rows(len(rows)))
            found = neighbours.within(file, some)
            distances.append(self._distances(rows["clk"], places[some[found.left]], rows["clk"], places[found.right]))
            scores.append(found.scores.astype(np.float32))
        return Evidence(np.ones(sum(map(len, scores)), np.uint8), np.vstack(distances), scores=np.concatenate(scores))

    def classify(self, candidates: Candidates, decoys: Evidence, sizes: Sequence[int], decided: Decided) -> Classified:
        examined = sum(_decoy_rows(size) * max(size - 1, 0) for size in sizes)
        return calibration.classify(candidates, decoys, examined, sizes, decided, self.fields)

    def reclassify(
        self, candidates: Candidates, sizes: Sequence[int], learnt: Mapping[str, Floats], decided: Decided
    ) -> Floats:
        return calibration.reclassify(candidates, sizes, learnt, decided, self.fields)

    def _open(self, files: Sequence[Rows]) -> tuple[list[Filters], list[Ints]]:
        """The filters that are not empty, and their rows."""
        held = [np.flatnonzero(rows["clk"].any(axis=1)) for rows in files]
        filters = [
            Filters.of(rows["clk"][some], Keys.of_table(rows["blocks"][some]) if self._schema.block_keys else None)
            for rows, some in zip(files, held, strict=True)
        ]
        return filters, held

    def _neighbours(self, files: Sequence[Rows]) -> "Neighbours":
        # Only a process that compares filters pays for loading numba.
        from .blockings import BLOCKINGS
        from .neighbours import Neighbours

        schema = self._schema
        blocking = BLOCKINGS["keys" if schema.block_keys and schema.blocking == "auto" else schema.blocking]
        return Neighbours([rows["clk"] for rows in files], schema.bits, blocking, schema.mirrored)

    def _distances(self, left: Words, rows: Ints, right: Words, others: Ints) -> NDArray[np.int8]:
        distances = np.empty((len(rows), len(self.fields)), np.int8)
        for column, words in enumerate(self._schema.field_words.values()):
            a, b = left[rows, words], right[others, words]
            ours, theirs, differing = popcounts(a), popcounts(b), popcounts(a ^ b)
            by_chance = np.maximum(ours + theirs - 2 * ours * theirs / (64 * a.shape[1]), 1)
            steps = np.rint(FAR * differing / by_chance).clip(differing > 0, FAR)
            distances[:, column] = np.where((ours > 0) & (theirs > 0), steps, -1)
        return distances

    def _nothing(self) -> Candidates:
        return _candidates(np.empty(0, np.int64), np.empty((0, len(self.fields)), np.int8), np.empty(0))


def _pairings(files: Sequence[Rows]) -> list[tuple[int, int]]:
    """Every two files, the smaller first. More of its records have a partner, so it is the one that asks."""
    return [(a, b) if len(files[a]) <= len(files[b]) else (b, a) for a, b in combinations(range(len(files)), 2)]


def _decoy_rows(size: int) -> int:
    return min(size, int(np.clip(_DECOY_COMPARISONS // max(size, 1), *_DECOY_ROWS)))


def _candidates(keys: Ints, distances: NDArray[np.int8], scores: Floats) -> Candidates:
    return Candidates.of(keys, np.ones(len(keys), np.uint8), distances, scores.astype(np.float32))
