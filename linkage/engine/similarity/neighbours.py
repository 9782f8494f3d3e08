"""Each record's few likeliest partners, scored by how far they stand out from the strangers around them.

A plain Dice score misleads. A record with a common name or a full filter is fairly like everyone, and balancing,
folding and noise each move the whole scale. So a pair's *margin* runs from 0, no more alike than the two records are
to their nearest strangers, to 1, identical.
"""

from collections.abc import Sequence
from math import ceil

import numpy as np

from .blockings import Blocking
from .filters import Filters, Floats, Ints, Keys, Words, spaced
from .search import Pairs, search

KEPT = 3  # partners a record and file, by margin
_FETCHED = 12  # by Dice, to choose those from
_REFERENCE = 8192  # records that stand for everyone
_CROWD = 8  # how many of them are a record's nearest strangers
_APART = 0.2  # the margin from which one of them is taken for the record itself, or its partner
_FLOOR_SAMPLE = 512


class Neighbours:
    """Takes every file's filters. If they are `mirrored`, the better of a filter and its complement counts."""

    def __init__(self, everyone: Sequence[Words], bits: int, blocking: Blocking, mirrored: bool) -> None:
        self._blocking, self._mirrored, self._bits = blocking, mirrored, bits
        total = sum(map(len, everyone))
        share = min(1, _REFERENCE / max(total, 1))
        some = np.concatenate([file[spaced(len(file), ceil(len(file) * share))] for file in everyone])
        sample = Filters.of(some[some.any(axis=1)])
        self._reference = self._readings(sample)
        self._own = 1 + ceil((len(everyone) - 1) * share)  # the record itself and its partners may be in the sample
        self._chance = float(sample.counts.sum()) / max(len(sample) * bits, 1)

    def between(self, left: Filters, right: Filters) -> Pairs:
        return self._best(left, right, None)

    def within(self, file: Filters, rows: Ints) -> Pairs:
        """For some of a file's rows, the likeliest of its other rows. The left rows are places in `rows`."""
        return self._best(file.take(rows), file, rows)

    def _best(self, left: Filters, right: Filters, itself: Ints | None) -> Pairs:
        stored = self._readings(right)
        floor, aim = _levels(stored)
        found = Pairs.join(search(left, stored, floor, k=_FETCHED, blocking=self._blocking, aim=aim))
        rows, others, scores = found.left, found.right % max(len(right), 1), found.scores
        if itself is not None:
            rows, others, scores = (each[itself[rows] != others] for each in (rows, others, scores))
        crowd = (self._crowd(left, rows) + self._crowd(right, others)) / 2
        margins = ((scores - crowd) / np.maximum(1 - crowd, 1e-6)).clip(-1, 1)
        order = np.lexsort((-margins, rows))
        order = order[np.arange(len(rows)) - np.searchsorted(rows, rows) < KEPT]
        return Pairs.join([Pairs(rows[order] << 32 | others[order], margins[order])])

    def _crowd(self, file: Filters, rows: Ints) -> Floats:
        """The mean Dice score of each row's nearest strangers. With too few, that of unrelated filters stands in."""
        k = min(self._own + _CROWD, len(self._reference))
        if k <= self._own:
            return np.full(len(rows), self._chance)
        distinct, crowd = np.flatnonzero(np.bincount(rows)), np.zeros(len(file))
        for some in np.split(distinct, range(1 << 17, len(distinct), 1 << 17)):
            scores = Pairs.join(search(Filters.of(file.words[some]), self._reference, 0, k=k)).scores
            scores = np.sort(scores.reshape(-1, k))[:, ::-1]
            # Only those that stand out are passed over, or a record with no partner would seem to have a thin crowd.
            least = scores[:, self._own :].mean(axis=1, keepdims=True)
            passed = (scores[:, : self._own] >= least + _APART * (1 - least)).sum(axis=1, keepdims=True)
            crowd[some] = np.take_along_axis(scores, passed + np.arange(k - self._own), axis=1).mean(axis=1)
        return crowd[rows]

    def _readings(self, file: Filters) -> Filters:
        if not self._mirrored:
            return file
        words = file.words[:, : self._bits // 64]
        keys = Keys(np.concatenate([file.keys.rows, file.keys.rows + len(file)]), np.tile(file.keys.values, 2))
        return Filters.of(np.concatenate([words, ~words]), keys)


def _levels(file: Filters) -> tuple[float, float]:
    """Two Dice scores: one at which nearly every record has several strangers, and one that a fifth still have one at.

    Under the first, a pair tells nothing. Under the second it is seldom linked, so a blocking need not promise it.
    """
    if len(file) <= _FLOOR_SAMPLE:
        return 0, 0
    k = KEPT + 2
    scores = Pairs.join(search(file.take(spaced(len(file), _FLOOR_SAMPLE)), file, 0, k=k)).scores
    last, *_, nearest, _itself = np.sort(scores.reshape(-1, k)).T
    return float(np.quantile(last, 0.05)), float(np.quantile(nearest, 0.8))
