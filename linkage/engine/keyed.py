"""The matcher of match keys and phonetic keys. Which keys agree, and which do not, shows which fields do."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from encoding.encoder.classic.features import FEATURES
from encoding.encoder.classic.tokens import ramps
from encoding.encoder.keyed.schema import KeySchema

from .pairs import Candidates, Classified, Decided, Evidence, check_count, pair_keys
from .similarity import calibration
from .similarity.curve import FAR
from .similarity.filters import Floats, Ints, Words

Rows = NDArray[np.void]

MOST_SHARING = 100  # a key that more rows of a file hold is passed over, which keeps the work linear
_PARTLY = FAR // 4  # the distance of two values that agree only in SLK-581's letters
_UNKNOWN = 0.5  # the likeness that a score gives a field of which the keys tell nothing
_TOGETHER = (("given_name", "surname"), ("birth_year", "birthday"), ("house_number", "road", "town", "postcode"))
_USUAL_MISHAP, _IMAGINED = 0.2, 10  # a key's chance of being spoilt before any data are seen, and as how many pairs
_ROUNDS = 200
_STEP = 1 << 17


class KeyMatcher:
    def __init__(self, schema: KeySchema) -> None:
        used = [{(piece.column, piece.is_partial) for piece in recipe.pieces} for recipe in schema.recipes]
        features = [each for each in FEATURES if any(each.name == name for pieces in used for name, _ in pieces)]
        self.fields = tuple(each.name for each in features)
        self._weights = np.array([each.weight for each in features]) / sum(each.weight for each in features)
        # By key: the fields that it holds whole, and then those that it holds a part of.
        pieces = [(name, is_partial) for is_partial in (False, True) for name in self.fields]
        self._holds = np.array([[piece in own for piece in pieces] for own in used], np.float32)

    def shard_count(self, files: Sequence[Rows]) -> int:
        return 1

    def compare(self, files: Sequence[Rows], shard: int = 0, shards: int = 1, among: Sequence[Rows] = ()) -> Candidates:
        starts, parts = np.cumsum([0, *map(len, files)]), []
        for a, b in combinations(range(len(files)), 2):
            left, right = _sharing(files[a]["keys"][shard::shards], files[b]["keys"])
            left = left * shards + shard
            evidence = self._evidence(files[a]["keys"], left, files[b]["keys"], right)
            parts.append(Candidates.of(pair_keys(left + starts[a], right + starts[b]), **evidence.columns))
            check_count(sum(map(len, parts)))
        nothing = np.empty(0, np.int64)
        empty = self._weighed(*np.empty((2, 0, len(self._holds)), np.uint64))
        return Candidates.merge([Candidates.of(nothing, **empty.columns), *parts])

    def decoys(self, files: Sequence[Rows], uploaded: Evidence) -> Evidence:
        """A row is one person, so those that share a key in one file are known non-matches."""
        found = []
        for keys in (rows["keys"] for rows in files):
            left, right = _sharing(keys, keys)
            found.append(self._evidence(keys, left[left < right], keys, right[left < right]))
        return Evidence.joined(found)

    def classify(self, candidates: Candidates, decoys: Evidence, sizes: Sequence[int], decided: Decided) -> Classified:
        examined = sum(size * (size - 1) / 2 for size in sizes)
        across = (sum(sizes) ** 2 - sum(size**2 for size in sizes)) / 2
        own, theirs = self._agreeing(candidates), self._agreeing(decoys)
        # Every pair that shares a key is here, so the decoys tell how many with the same keys are no match.
        pairs, strangers = (np.bincount(each, minlength=1 << len(self._holds)) for each in (own, theirs))
        guess = (1 - strangers[own] * across / max(examined, 1) / pairs[own]).clip(0)
        found = calibration.classify(candidates, decoys, examined, sizes, decided, self.fields, guess)
        unseen = _unseen(np.bincount(own, found.probabilities, len(pairs)).astype(np.float64), self._mishaps())
        return Classified(found.probabilities, found.learnt | {"unseen": np.array(unseen)})

    def reclassify(
        self, candidates: Candidates, sizes: Sequence[int], learnt: Mapping[str, Floats], decided: Decided
    ) -> Floats:
        return calibration.reclassify(candidates, sizes, learnt, decided, self.fields)

    def _agreeing(self, pairs: Evidence) -> Ints:
        """By pair: a bit for each key that agrees."""
        unknown = np.hstack([pairs.distances != 0, ~np.isin(pairs.distances, (0, _PARTLY))])
        agreeing = np.zeros(len(pairs), np.int64)
        for key, pieces in enumerate(self._holds > 0):
            agreeing |= ~unknown[:, pieces].any(axis=1) << key
        return agreeing

    def _mishaps(self) -> set[int]:
        """The ways in which a person's two records can differ, each with a bit for each key that it spoils."""
        bits = 1 << np.arange(len(self._holds))
        whole, partly = np.split(self._holds > 0, 2, axis=1)
        together = [np.isin(self.fields, names) for names in (*([name] for name in self.fields), *_TOGETHER)]
        return {int(bits @ keys[:, fields].any(axis=1)) for fields in together for keys in (whole, whole | partly)} - {
            0
        }

    def _evidence(self, left: Words, rows: Ints, right: Words, others: Ints) -> Evidence:
        steps = (slice(first, first + _STEP) for first in range(0, max(len(rows), 1), _STEP))
        return Evidence.joined([self._weighed(left[rows[step]], right[others[step]]) for step in steps])

    def _weighed(self, ours: Words, theirs: Words) -> Evidence:
        """A field is different where a key disagrees although all its other pieces are known to agree."""
        held = (ours != 0) & (theirs != 0)
        agree = held & (ours == theirs)
        whole, partly = np.split(agree @ self._holds > 0, 2, axis=1)
        unknown = ~np.hstack([whole, whole | partly])
        telling = held & ~agree & (unknown @ self._holds.T == 1)
        differs = np.logical_or(*np.split(unknown & (telling @ self._holds > 0), 2, axis=1))
        distances = np.select([whole, partly, differs], [0, _PARTLY, FAR], -1).astype(np.int8)
        likeness = (np.where(distances < 0, _UNKNOWN, 1 - distances / FAR) * self._weights).sum(axis=1)
        scores = (likeness - _UNKNOWN) / (1 - _UNKNOWN)
        return Evidence(agree.sum(axis=1, dtype=np.uint8), distances, scores=scores.astype(np.float32))


def _unseen(matches: Floats, mishaps: set[int]) -> float:
    """The matches in which no key agrees, if the mishaps are independent. Takes the others by their agreeing keys.

    The mishaps' rates are fitted by EM. One key alone tells nothing of them, and what was assumed then stands.
    """
    spoilt, everything = np.array(sorted(mishaps)), len(matches) - 1
    # Only the sets of keys that mishaps can spoil are followed, which are far fewer than all.
    states = np.zeros(1, np.int64)
    for keys in spoilt:
        states = np.union1d(states, states | keys)
    seen, then = matches[everything ^ states], np.searchsorted(states, states | spoilt[:, None])

    def chances(rates: Floats) -> Floats:
        """By row of rates, and state."""
        spread = np.zeros((len(rates), len(states)))
        spread[:, 0] = 1
        for rate, places in zip(rates.T[:, :, None], then, strict=True):
            struck, spread = spread * rate, spread * (1 - rate)
            np.add.at(spread.T, places, struck.T)
        return spread

    usual = 1 - (1 - _USUAL_MISHAP) ** (1 / np.count_nonzero(spoilt & 1))
    rates, each = np.full(len(spoilt), usual), np.eye(len(spoilt) + 1, len(spoilt), -1)
    for _ in range(_ROUNDS):
        overall, *if_struck = chances(np.maximum(rates, each))
        seen[-1] = seen[:-1].sum() * overall[-1] / (1 - overall[-1])
        rates = (rates * (if_struck / overall * seen).sum(axis=1) + _IMAGINED * usual) / (seen.sum() + _IMAGINED)
    return float(seen[-1])


def _sharing(left: Words, right: Words) -> tuple[Ints, Ints]:
    """The pairs of rows that share a key, once each."""
    pairs = np.empty(0, np.int64)
    for found in _by_key(left, right):
        pairs = np.union1d(pairs, found)
        check_count(len(pairs))
    return pairs >> 32, pairs & 0xFFFFFFFF


def _by_key(left: Words, right: Words) -> Iterator[Ints]:
    for ours, theirs in zip(left.T, right.T, strict=True):
        rows, others = np.argsort(ours), np.argsort(theirs)
        wanted, listed = ours[rows], theirs[others]
        starts = np.searchsorted(listed, wanted)
        counts = np.searchsorted(listed, wanted, "right") - starts
        counts[(counts > MOST_SHARING) | (wanted == 0)] = 0
        check_count(int(counts.sum()))
        yield np.repeat(rows, counts) << 32 | others[np.repeat(starts, counts) + ramps(counts)]
