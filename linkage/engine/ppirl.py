"""PPiRL's matcher: blocks of records that share codes, and a weighted mean of the fields' likeness."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from encoding.encoder.schema import Schema

from .pairs import Candidates, Classified, Decided, Evidence, check_count, pair_keys
from .similarity import calibration
from .similarity.curve import FAR

Rows = NDArray[np.void]
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Words = NDArray[np.uint64]

# The paper publishes no weights. These are Veilmatch's own, and were not tuned.
WEIGHTS = {"name": 0.40, "phone": 0.25, "birth_year": 0.15, "town": 0.10, "sex": 0.10}
FLOOR = 0.6  # pairs that are less alike are not kept
MOST_SHARING = 100  # a key that more rows of a file hold is passed over, which keeps the work linear
_GAP = 0.5  # the likeness that a score gives a missing field
_SHARD_ROWS = 1 << 18
_STEP_ROWS = 1 << 12
_DECOY_ROWS = 30_000  # of each file
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)


def likeness(left: Rows, right: Rows) -> Floats:
    """By pair and field, from 0 to 1, or NaN where either row lacks the field."""
    ours, theirs = left["name"], right["name"]
    common = ((ours[:, :, None] == theirs[:, None, :]) & (ours[:, :, None] != 0)).sum(axis=(1, 2))
    dice = 2 * common / np.maximum(np.count_nonzero(ours, axis=1) + np.count_nonzero(theirs, axis=1), 1)
    same = {name: left[name][:, 0] == right[name][:, 0] for name in ("phone", "band", "place", "sex")}
    columns = {"name": dice.clip(max=1), **same}  # only a row that repeats a word could pass 1
    columns["band"] = same["band"] + (left["band"] == right["band"][:, ::-1]).any(axis=1) / 2
    held = [(left[name][:, 0] != 0) & (right[name][:, 0] != 0) for name in columns]
    return np.where(held, [*columns.values()], np.nan).T


def similarity(fields: Floats) -> Floats:
    """The weighted mean over the fields that both rows have."""
    weights = np.array([*WEIGHTS.values()])
    return np.asarray((np.nan_to_num(fields) * weights).sum(1) / np.maximum((~np.isnan(fields) * weights).sum(1), 1e-9))


class Blocks:
    """One file's rows by their keys."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        keys, owners = _keys(rows)
        order = np.argsort(keys, kind="stable")
        self._keys, self._owners = keys[order], owners[order]

    def meet(self, others: Rows, asking: Ints) -> Iterator[tuple[Ints, Ints, Floats]]:
        """In pieces: those of the other rows that ask, the rows here that are like them, and the pairs' `likeness`."""
        for first in range(0, len(asking), _STEP_ROWS):
            some = asking[first : first + _STEP_ROWS]
            keys, owners = _keys(others[some])
            starts = np.searchsorted(self._keys, keys)
            counts = np.searchsorted(self._keys, keys, "right") - starts
            counts[counts > MOST_SHARING] = 0
            places = np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
            pairs = np.unique(np.repeat(some[owners], counts) << 32 | self._owners[places])
            left, right = pairs >> 32, pairs & 0xFFFFFFFF
            fields = likeness(others[left], self._rows[right])
            kept = similarity(fields) >= FLOOR
            yield left[kept], right[kept], fields[kept]


def _keys(rows: Rows) -> tuple[Words, Ints]:
    """Keys and their rows. The paper blocks by place alone, which would compare all of a city with itself."""
    phone, place, band = (rows[name][:, 0] for name in ("phone", "place", "band"))
    whole = rows["name"].sum(axis=1, dtype=np.uint64)
    recipes = [(whole, place), (whole, band), (phone, place, band)]
    for word in rows["name"].T:
        recipes += [(word, phone), (word, place, band)]
    keys = np.array([sum(part * mixer for part, mixer in zip(parts, _MIXERS, strict=False)) for parts in recipes])
    held = np.array([np.all(parts, axis=0) for parts in recipes])
    return keys[held], np.nonzero(held)[1]


class PpirlMatcher:
    fields = tuple(WEIGHTS)

    def __init__(self, schema: Schema) -> None:
        """Every PPiRL schema has the same rows."""

    def shard_count(self, files: Sequence[Rows]) -> int:
        return max(1, -(-max(map(len, files), default=0) // _SHARD_ROWS))

    def compare(self, files: Sequence[Rows], shard: int, shards: int, among: Sequence[Rows] = ()) -> Candidates:
        starts, nothing = np.cumsum([0, *map(len, files)]), np.empty(0, np.int64)
        parts, count = [_candidates(nothing, np.empty((0, len(WEIGHTS))))], 0
        for later in range(1, len(files)):
            blocks = Blocks(files[later])
            for earlier, rows in enumerate(files[:later]):
                for left, right, fields in blocks.meet(rows, np.arange(shard, len(rows), shards)):
                    parts.append(_candidates(pair_keys(left + starts[earlier], right + starts[later]), fields))
                    check_count(count := count + len(left))
        return Candidates.merge(parts)

    def decoys(self, files: Sequence[Rows], uploaded: Evidence) -> Evidence:
        """A row is one person, so those like it in its own file are known non-matches."""
        found = [np.empty((0, len(WEIGHTS)))]
        for rows in files:  # in order of pseudonym, so the first are a random sample
            asking = np.arange(min(len(rows), _DECOY_ROWS))
            found += [fields[left < right] for left, right, fields in Blocks(rows).meet(rows, asking)]
        return _evidence(np.concatenate(found))

    def classify(self, candidates: Candidates, decoys: Evidence, sizes: Sequence[int], decided: Decided) -> Classified:
        asked = [min(size, _DECOY_ROWS) for size in sizes]
        examined = sum(some * (size - (some + 1) / 2) for some, size in zip(asked, sizes, strict=True))
        return calibration.classify(candidates, decoys, examined, sizes, decided, self.fields)

    def reclassify(
        self, candidates: Candidates, sizes: Sequence[int], learnt: Mapping[str, Floats], decided: Decided
    ) -> Floats:
        return calibration.reclassify(candidates, sizes, learnt, decided, self.fields)


def _evidence(fields: Floats) -> Evidence:
    """A gap lowers the score, or two namesakes with nothing else would be as sure as any match."""
    scores = (similarity(np.nan_to_num(fields, nan=_GAP)) - FLOOR) / (1 - FLOOR)
    distances = np.nan_to_num(np.rint(FAR * (1 - fields)), nan=-1).astype(np.int8)
    return Evidence(np.ones(len(fields), np.uint8), distances, scores=scores.astype(np.float32))


def _candidates(keys: Ints, fields: Floats) -> Candidates:
    return Candidates.of(keys, **_evidence(fields).columns)
