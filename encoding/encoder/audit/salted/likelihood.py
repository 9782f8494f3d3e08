"""How well each of the register's pairs explains a pair that the server sees.

A real server would have to estimate how often an expected pair shows up, and how far recording errors move its
distances. This one is told, as a few tables counted over all the pairs, so that poor tuning cannot make it fail.
"""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Places, numbered, runs, totals
from .expected import GAP, Expected

_VALUES = GAP + 1
_PRIOR_PAIRS = 20
_ERRORS = 0.05
_NEAR = 0.65  # of the usual distance between different values
_TELLING, _MOST_DECOYS, _DISCOUNT = 30, 5_000, 0.7
_CELLS = 1 << 22


class Likelihood:
    """Weights are expected numbers of sightings with a pair's evidence: a row of distances, then the shared tags."""

    def __init__(
        self, expected: Expected, evidence: NDArray[np.uint8], truth: Places, decoys: NDArray[np.uint8]
    ) -> None:
        """`truth` is the expected pair behind each sighting, or -1."""
        self._evidence, self._usual = np.vstack([evidence, decoys]), np.vstack([expected.usual, expected.tags])
        listed = truth >= 0
        tried = np.vstack([expected.tried, np.maximum(expected.tags // 2, 1)])
        self._tables = np.stack(
            [
                _table(usual, attempt, usual[truth[listed]], seen[listed], seen)
                for usual, attempt, seen in zip(self._usual, tried, evidence.T, strict=True)
            ]
        )
        self._sort_into_kinds(expected)
        self.chances = self._chances(truth[listed])
        self.unlisted = _density(evidence, (np.count_nonzero(~listed) + 1) / (len(truth) + 2))
        self._sum_kinds()
        self._discount(np.arange(len(evidence), len(self._evidence)))

    def _discount(self, decoys: Places) -> None:
        """A pair that shows as a decoy lies in one file, and so is seldom also a sighting. Only rare ones tell."""
        _, support = self.listed(decoys)
        claimed, before = np.zeros(len(self.chances)), self.chances.sum()
        telling = np.argsort(support)[: min(np.count_nonzero(support < _TELLING), _MOST_DECOYS)]
        for decoy in decoys[telling].tolist():
            pairs, weights, others = self.likeliest(decoy, 20 * _TELLING)
            claimed[pairs] += weights / (weights.sum() + others + 1e-30)
        self.chances *= 1 - _DISCOUNT * claimed.clip(max=1).astype(np.float32)
        self.chances *= before / max(self.chances.sum(), 1e-30)
        self._sum_kinds()

    def _sum_kinds(self) -> None:
        self._kind_totals = totals(self._kind, self.chances, len(self._sizes))
        self._kind_tables = np.stack(
            [table @ self._spread(usual) for table, usual in zip(self._tables, self._usual, strict=True)]
        )

    def _sort_into_kinds(self, expected: Expected) -> None:
        """Pairs of a kind have the same fields equal, near, far and missing, so most kinds can be ruled out whole."""
        steps = []
        for usual in expected.usual:
            differing = usual[(usual > 0) & (usual < GAP)]
            steps.append(np.digitize(usual, [0.5, max(_NEAR * differing.sum() / max(len(differing), 1), 1), GAP]))
        self._kind = numbered(*steps)
        self._by_kind, self._sizes = np.argsort(self._kind, kind="stable"), np.bincount(self._kind)
        self._starts = np.cumsum(self._sizes) - self._sizes

    def _chances(self, sighted: Places) -> NDArray[np.float32]:
        """That each expected pair is seen at all: by its tags, and less so by its kind."""
        seen, tags = np.bincount(sighted, minlength=len(self._kind)), self._usual[-1]
        chances = np.full(len(seen), (len(sighted) + 1) / (len(seen) + 2))
        for groups in (tags, self._kind):
            size = int(groups.max(initial=0)) + 1
            found, foreseen = (totals(groups, each, size) + _PRIOR_PAIRS / 2 for each in (seen, chances))
            chances *= (found / foreseen)[groups]
        return chances.astype(np.float32)

    def _spread(self, usual: NDArray[np.uint8]) -> NDArray[np.float32]:
        """By usual distance and kind: its share of the kind."""
        kinds = len(self._sizes)
        held = totals(usual.astype(np.intp) * kinds + self._kind, self.chances, _VALUES * kinds)
        return (held.reshape(_VALUES, kinds) / self._kind_totals).astype(np.float32)

    def of(self, sightings: Places | int, pairs: Places) -> NDArray[np.float32]:
        weights = self.chances.take(pairs)
        for table, seen, usual in zip(self._tables, self._evidence.T, self._usual, strict=True):
            weights *= table.take(seen[sightings].astype(np.intp) * _VALUES + usual.take(pairs))
        return weights

    def _by_kinds(self, sightings: Places) -> Floats:
        weights = np.tile(self._kind_totals.astype(np.float32), (len(sightings), 1))
        for table, seen in zip(self._kind_tables, self._evidence[sightings].T, strict=True):
            weights *= table[seen]
        return weights.astype(np.float64)

    def listed(self, sightings: Places) -> tuple[Floats, Floats]:
        """About what all the expected pairs weigh together, and among how many pairs that weight is shared."""
        total, shared = np.zeros((2, len(sightings)))
        step = max(_CELLS // max(len(self._sizes), 1), 1)
        for first in range(0, len(sightings), step):
            weights = self._by_kinds(sightings[first : first + step])
            total[first : first + step] = weights.sum(axis=1)
            shared[first : first + step] = (weights**2 / self._sizes).sum(axis=1)
        return total, total**2 / np.maximum(shared, 1e-300)

    def likeliest(self, sighting: int, most: int) -> tuple[Places, NDArray[np.float32], float]:
        """Up to `most` pairs of the kinds that fit best, their weights, and about what all the others weigh."""
        weights = self._by_kinds(np.array([sighting]))[0]
        order = np.argsort(-weights / self._sizes)
        before = np.cumsum(self._sizes[order]) - self._sizes[order]
        needed = np.cumsum(weights[order]) - weights[order] < 0.999 * weights.sum()
        taken = (most - before).clip(0, self._sizes[order]) * needed
        pairs = self._by_kind[runs(self._starts[order], taken)[1]]
        return pairs, self.of(sighting, pairs), float(weights[order] @ (1 - taken / self._sizes[order]))


def _table(
    usual: NDArray[np.uint8],
    tried: NDArray[np.uint8],
    usual_of_seen: NDArray[np.uint8],
    seen: NDArray[np.uint8],
    all_seen: NDArray[np.uint8],
) -> NDArray[np.float32]:
    """By value seen and usual value: its chance. Where sightings are few, the server's own trial stands in."""

    def counted(rows: NDArray[np.uint8], columns: NDArray[np.uint8]) -> Places:
        return np.bincount(rows.astype(np.intp) * _VALUES + columns, minlength=_VALUES**2).reshape(_VALUES, -1)

    anything = (np.bincount(all_seen, minlength=_VALUES) + 0.01)[:, None]
    anything /= anything.sum()
    trial = counted(tried, usual) + anything
    counts = counted(seen, usual_of_seen) + _PRIOR_PAIRS * (
        (1 - _ERRORS) * trial / trial.sum(axis=0) + _ERRORS * anything
    )
    return np.asarray(counts / counts.sum(axis=0), np.float32)


def _density(evidence: NDArray[np.uint8], share: float) -> Floats:
    """The weight of the chance that a sighting is none of the expected pairs, as errors in the files made it."""
    steps = np.digitize(evidence[:, :-1], [1, GAP])
    kinds = numbered(*steps.T)
    density = share * np.bincount(kinds)[kinds]
    for step, seen in zip([*steps.T, np.zeros(len(kinds), np.intp)], evidence.T, strict=True):
        density *= np.bincount(seen)[seen] / np.bincount(step)[step]
    return np.asarray(density, np.float64)
