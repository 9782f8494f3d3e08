"""Similarity-graph matching. The server encodes its register under a key of its own.

Both sets of filters then have nearly the same graph of similarities, so in its leading eigenvectors they are one cloud
of points, turned. A rough turn gives rough matches, and those a better turn. There are two ways to a first one: the
records' nearest neighbours, in a small set, and the clouds' independent components, which are their common values.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..progress import Progress
from .arrays import Floats, Places
from .guesses import CONFIDENT, Attempt, Guesses

Points = NDArray[np.float32]
Features = Callable[[NDArray[Any]], Points]

_SAMPLE, _TRIED, _FEWEST = 40_000, 2_000, 30
_DIMENSIONS, _COMPONENTS, _NEIGHBOURS, _SMALL = 256, 128, 20, 3_000
_ROUNDS, _CELLS = 12, 1 << 24
_WHITENING = 0.4  # below a half, so that the noisiest directions count for less


@dataclass(frozen=True)
class _Cloud:
    points: Points  # in a random order, the leading direction first, and each of variance 1
    order: Places
    variances: Points
    lengths: Points  # of the points before they were centred

    @classmethod
    def of(cls, rows: NDArray[Any], features: Features, seed: int) -> "_Cloud":
        order = np.random.default_rng(seed).permutation(len(rows))
        sample = features(rows[order[: _SAMPLE // 2]])
        mean, lengths = sample.mean(axis=0), np.linalg.norm(sample[:_SMALL], axis=1)
        sample -= mean
        variances, directions = np.linalg.eigh(sample.T @ sample / len(sample))
        kept = np.flatnonzero(variances > 1e-5 * variances[-1])[::-1][:_DIMENSIONS]
        basis, points = directions[:, kept] / np.sqrt(variances[kept]), np.empty((len(rows), len(kept)), np.float32)
        for first in range(0, len(rows), _SAMPLE):
            points[first : first + _SAMPLE] = (features(rows[order[first : first + _SAMPLE]]) - mean) @ basis
        return cls(points, order, variances[kept], lengths)


def attack(seen: NDArray[Any], listed: NDArray[Any], features: Features, progress: Progress) -> Attempt:
    """Takes each person's encoding, and the register's. A large set is scored on a random sample."""
    progress("Matching similarity graphs", 0, 1)
    found, tried = [Guesses.joined([])], None
    if min(len(seen), len(listed)) >= _FEWEST:
        ours, theirs = _Cloud.of(seen, features, 0), _Cloud.of(listed, features, 1)
        starts = [_by_components] + [_by_neighbours] * (max(len(seen), len(listed)) <= _SMALL)
        if min(len(ours.variances), len(theirs.variances)) > 1:
            found += [_refine(ours, theirs, start(ours, theirs), progress) for start in starts]
        tried = ours.order[:_TRIED] if len(seen) > _TRIED else None
    return Attempt("Similarity-graph matching", max(found, key=_confident), tried)


def _confident(guesses: Guesses) -> int:
    return int(np.count_nonzero(guesses.chances >= CONFIDENT))


def _refine(ours: _Cloud, theirs: _Cloud, maps: tuple[Points, Points], progress: Progress) -> Guesses:
    """Takes a map from each cloud into one space. Each round matches other people, so it cannot echo the last."""
    weights = [cloud.variances ** np.float32(0.5 - _WHITENING) for cloud in (ours, theirs)]
    is_small, named = len(ours.points) <= _TRIED, 0
    for turn in range(1, (3 if is_small else 1) * _ROUNDS + 1):
        progress("Matching similarity graphs", turn % _ROUNDS, _ROUNDS)
        rows = np.random.default_rng(turn).permutation(len(ours.points))[
            : len(ours.points) // 2 if is_small else _TRIED
        ]
        names, chances = _nearest(ours.points[rows], theirs.points, maps)
        left, strengths, right = np.linalg.svd(
            _unit(ours.points[rows] * weights[0]).T @ _unit(theirs.points[names] * weights[1]), full_matrices=False
        )
        maps = left * weights[0][:, None] * np.sqrt(strengths), right.T * weights[1][:, None] * np.sqrt(strengths)
        before, named = named, int(np.count_nonzero(chances >= CONFIDENT))
        if named > 0.3 * len(rows) and named < 1.02 * before:
            break
    names, chances = _nearest(ours.points[:_TRIED], theirs.points, maps)
    return Guesses(ours.order[:_TRIED], theirs.order[names], chances)


def _nearest(ours: Points, theirs: Points, maps: tuple[Points, Points]) -> tuple[Places, Floats]:
    """Each person's likeliest name, and its chance: how rarely a lead so large arises among the names behind it."""
    ours, each = _unit(ours[:, : len(maps[0])] @ maps[0]), np.arange(len(ours))
    scores, names, step = [], [], max(_CELLS // len(ours), 3)
    for first in range(0, len(theirs), step):
        alike = ours @ _unit(theirs[first : first + step, : len(maps[1])] @ maps[1]).T
        for _ in range(3):
            best = alike.argmax(axis=1)
            scores.append(alike[each, best])
            names.append(first + best)
            alike[each, best] = -2
    third, second, highest = np.sort(scores, axis=0)[-3:]
    leads, by_chance = highest - second, 2 * (second - third)  # by chance, the first gap is twice the second
    as_large = [len(ours) - np.searchsorted(np.sort(gaps), leads) for gaps in (by_chance, leads)]
    return np.array(names)[np.argmax(scores, axis=0), each], (1 - (as_large[0] + 1) / as_large[1]).clip(min=0)


def _by_neighbours(ours: _Cloud, theirs: _Cloud) -> tuple[Points, Points]:
    """A record is known by its weight and by how alike its nearest neighbours are."""
    clouds, marks = [cloud.points * np.sqrt(cloud.variances) for cloud in (ours, theirs)], []
    for points, cloud in zip(clouds, (ours, theirs), strict=True):
        alike = np.sort(_unit(points) @ _unit(points).T, axis=1)[:, -_NEIGHBOURS - 1 : -1]
        mark = np.column_stack([cloud.lengths, np.linalg.norm(points, axis=1), alike])
        marks.append((mark - mark.mean(axis=0)) / (mark.std(axis=0) + 1e-9))
    fit = marks[0] @ marks[1].T - sum(np.ix_(*((mark**2).sum(axis=1) / 2 for mark in marks)))
    shares = _balanced(fit / 2)
    for _ in range(_ROUNDS * 2):
        turn = _unit(clouds[0]).T @ shares @ _unit(clouds[1])
        alike = _unit(clouds[0] @ turn) @ _unit(clouds[1]).T
        shares = _balanced(fit / 8 + 2.5 * alike / alike.std())
    return np.sqrt(ours.variances)[:, None] * turn, np.diag(np.sqrt(theirs.variances))


def _by_components(ours: _Cloud, theirs: _Cloud) -> tuple[Points, Points]:
    """Matches the components by their shapes, and then by how each goes with the others."""
    size = min(_COMPONENTS, len(ours.variances), len(theirs.variances), min(len(ours.points), len(theirs.points)) // 15)
    (turn, shapes, ties), (other_turn, other_shapes, other_ties) = (_components(each, size) for each in (ours, theirs))
    fit = -2 * np.log1p(4 * (((shapes[:, None] - other_shapes) / (shapes.std(axis=0) + 1e-9)) ** 2).sum(axis=2))
    shares = _balanced(fit)
    for trust in np.linspace(1, 4, 30):
        support = (ties @ shares @ other_ties.transpose(0, 2, 1)).sum(axis=0)
        support += support.mean() - support.mean(axis=0) - support.mean(axis=1, keepdims=True)
        shares = _balanced(fit + trust * support / (support.std() + 1e-9))
    return turn @ shares, other_turn


def _components(cloud: _Cloud, size: int) -> tuple[Points, Floats, Floats]:
    """The turn to the most skewed directions, each one's shape, and several measures of the ties between them."""
    points, turn = cloud.points[:_SAMPLE, :size], np.eye(size, dtype=np.float32)
    for _ in range(25):
        values = np.abs(points @ turn)
        left, _, right = np.linalg.svd(points.T @ (values * values.clip(max=4)))
        turn = left @ right
    values, overlaps = points @ turn, turn.T @ (turn * cloud.variances[:size, None])
    squares, spreads = values * values, np.sqrt(overlaps.diagonal())
    shapes = [np.abs((squares * values).mean(axis=0)) + 0.3, (squares * squares).mean(axis=0), spreads]
    shapes.append((values > 2).mean(axis=0) + 0.002)
    peaks = values.clip(0, 4) ** 2
    peaks = _unit((peaks - peaks.mean(axis=0)).T)
    ties = np.array([peaks @ peaks.T, peaks @ values, values.T @ peaks.T, overlaps / spreads / spreads[:, None]])
    ties *= 1 - np.eye(size)
    return turn, np.log(shapes).T, np.tanh(ties / (2 * ties.std(axis=(1, 2), keepdims=True) + 1e-9))


def _balanced(scores: NDArray[Any]) -> Points:
    """A soft one-to-one matching, by Sinkhorn's scaling."""
    shares = np.exp((scores - scores.max(axis=1, keepdims=True)).clip(min=-40), dtype=np.float32)
    columns = np.ones(shares.shape[1], np.float32)
    for _ in range(20):
        rows = 1 / (shares @ columns)
        columns = len(rows) / len(columns) / (rows @ shares)
    return np.asarray(shares * rows[:, None] * columns)


def _unit(points: Points) -> Points:
    return np.asarray(points / (np.linalg.norm(points, axis=1, keepdims=True) + np.float32(1e-9)))
