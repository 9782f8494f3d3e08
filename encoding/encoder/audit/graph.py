"""Similarity-graph matching. The server encodes its register under a key of its own.

Both sets of filters then have nearly the same graph of similarities, so in its leading eigenvectors they are one cloud
of points, turned. A rough turn gives rough matches, and those a better turn. A first one comes from other attacks'
guesses, from the records' nearest neighbours, or from the clouds' independent components, which are common values.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..progress import Progress
from .arrays import Floats, Places
from .guesses import CONFIDENT, Attempt, Guesses

Points = NDArray[np.float32]
Maps = tuple[Points, Points]  # from each cloud into one space
Features = Callable[[NDArray[Any]], Points]

_SAMPLE, _TRIED, _FEWEST = 40_000, 2_000, 30
_DIMENSIONS, _COMPONENTS, _NEIGHBOURS, _SMALL = 256, 128, 20, 3_000
_ROUNDS, _FOLDS, _CELLS = 12, 5, 1 << 24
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


def attack(seen: NDArray[Any], listed: NDArray[Any], features: Features, seeds: Guesses, progress: Progress) -> Attempt:
    """Takes each person's encoding, the register's, and other attacks' guesses. A large set is scored on a sample."""
    progress("Matching similarity graphs", 0, 1)
    best, tried = Guesses.joined([]), None
    if min(len(seen), len(listed)) >= _FEWEST:
        ours, theirs = _Cloud.of(seen, features, 0), _Cloud.of(listed, features, 1)
        for maps in _starts(ours, theirs, seeds):
            best = max(_refine(ours, theirs, maps, progress), best, key=_confident)
            if _confident(best) > len(best.persons) / 2:
                break
        tried = ours.order[:_TRIED] if len(seen) > _TRIED else None
    return Attempt("Similarity-graph matching", best, tried)


def _confident(guesses: Guesses) -> int:
    return int(np.count_nonzero(guesses.chances >= CONFIDENT))


def _starts(ours: _Cloud, theirs: _Cloud, seeds: Guesses) -> Iterator[Maps]:
    directions, records = min(len(ours.variances), len(theirs.variances)), min(len(ours.points), len(theirs.points))
    if directions < 4:
        return
    if len(seeds.persons) >= _FEWEST:
        yield _fitted(ours, theirs, np.argsort(ours.order)[seeds.persons], np.argsort(theirs.order)[seeds.names])
    if max(len(ours.points), len(theirs.points)) <= _SMALL:
        yield _by_neighbours(ours, theirs)
    components = min(_COMPONENTS, directions, records // 7)
    for size in (components, components // 2):
        yield _by_components(ours, theirs, size)


def _fitted(ours: _Cloud, theirs: _Cloud, rows: Places, names: Places) -> Maps:
    """The maps under which these matches lie closest."""
    own, other = (cloud.variances ** np.float32(0.5 - _WHITENING) for cloud in (ours, theirs))
    together = _unit(ours.points[rows] * own).T @ _unit(theirs.points[names] * other)
    left, strengths, right = np.linalg.svd(together, full_matrices=False)
    return left * own[:, None] * np.sqrt(strengths), right.T * other[:, None] * np.sqrt(strengths)


def _refine(ours: _Cloud, theirs: _Cloud, maps: Maps, progress: Progress) -> Guesses:
    """Each round matches other people than the last was fitted to, so that it cannot merely echo it."""
    size, named = len(ours.points), 0
    for turn in range(_ROUNDS):
        progress("Matching similarity graphs", turn, _ROUNDS)
        if turn % 2 == 0:
            halves = np.array_split(np.random.default_rng(turn).permutation(size)[: 2 * _TRIED], 2)
        rows = halves[turn % 2]
        names, chances = _nearest(ours.points[rows], theirs.points, maps)
        maps, before, named = _fitted(ours, theirs, rows, names), named, int(np.sum(chances >= CONFIDENT))
        if 0.3 * len(rows) < named < 1.02 * before:
            break
    rows = np.arange(min(size, _TRIED))
    names, chances = _nearest(ours.points[rows], theirs.points, maps)
    if size < 2 * _TRIED:  # half of a small set is too little to fit to
        for fold in np.array_split(rows, _FOLDS):
            maps = _fitted(ours, theirs, np.delete(rows, fold), np.delete(names, fold))
            names[fold], chances[fold] = _nearest(ours.points[fold], theirs.points, maps)
    return Guesses(ours.order[rows], theirs.order[names], chances)


def _nearest(ours: Points, theirs: Points, maps: Maps) -> tuple[Places, Floats]:
    """Each person's likeliest name, and its chance, from how far it leads the next."""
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
    return np.array(names)[np.argmax(scores, axis=0), each], _chances(highest - second, 2 * (second - third))


def _chances(leads: Points, by_chance: Points) -> Floats:
    """One less the false discovery rate. Among wrong names, the first gap is about twice the second."""
    wrong = min(2 * (np.count_nonzero(leads <= np.median(by_chance)) + 1) / len(leads), 1)
    expected, found = (len(gaps) - np.searchsorted(np.sort(gaps), leads) for gaps in (by_chance, leads))
    return np.asarray((1 - wrong * (expected + 1) / found).clip(min=0) * (leads > 0), np.float64)


def _by_neighbours(ours: _Cloud, theirs: _Cloud) -> Maps:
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


def _by_components(ours: _Cloud, theirs: _Cloud, size: int) -> Maps:
    """Matches the components by their shapes, and then by how each goes with the others."""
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
