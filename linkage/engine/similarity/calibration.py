"""From one similarity a pair to the probability of a match, with no labels. Any encoding that scores pairs can use it.

Scores run from about 0, as alike as near strangers, to 1, identical. Decoys are pairs within one file, found and scored
as the candidates were, so they show how often strangers and housemates reach each score. What the candidates hold
beyond that are matches. A logistic curve of matches against non-matches and the pairs' probabilities are estimated in
turn, and rivals explain each other away.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from ..pairs import Candidates, Classified, Decided, Evidence
from ..rivals import Rivals

Floats = NDArray[np.float64]

FAR = 20  # the distance of two unrelated values of a field; 0 is identical, and -1 a gap
_SCORE_KNOTS = np.array([-1, 0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1])
_DISTANCE_KNOTS = np.array([0, 1, 4, 8, 13, FAR])
_BAND_EDGES = np.linspace(-0.25, 0.95, 25)
_TAPER = 0.75  # from one band to the next below
_ROUNDS = 16
_MOST_TO_FIT = 100_000
_SUREST = 30  # log odds
_NEGLIGIBLE = 1e-4  # odds that take nothing from a rival

# What is believed before any data are seen, as imagined pairs. It decides tiny files.
_GRID = np.linspace(0.025, 0.975, 20)
_IMAGINED_MATCHES = 8 * _GRID**2 / (_GRID**2).sum()
_IMAGINED_STRANGERS = 8 * np.exp(-_GRID / 0.12) / np.exp(-_GRID / 0.12).sum()
_SLOPE, _SLOPE_SPREAD, _BEND_SPREAD, _FIELD_SPREAD = 15, 15, 8, 1


def classify(
    candidates: Candidates, decoys: Evidence, examined: float, sizes: Sequence[int], decided: Decided
) -> Classified:
    """`examined` is the number of pairs within files that the decoys were the best of."""
    files, first, second = len(sizes), *_files(candidates, sizes)
    sample, weight = _sample(candidates)
    some_decoys, decoy_weight = _sample(decoys)
    imagined = _features(_GRID, np.zeros((len(_GRID), 0), np.int8))
    seen = [_features(_scores(e)[some], e.distances[some]) for e, some in ((candidates, sample), (decoys, some_decoys))]
    curve = _Curve(candidates.distances.shape[1])
    design = np.concatenate([*seen, np.pad(imagined, [(0, 0), (0, len(curve.weights) - imagined.shape[1])])])
    examined += (sum(sizes) ** 2 - sum(size**2 for size in sizes)) / 2

    bands = np.digitize(_scores(candidates), _BAND_EDGES)
    probabilities = _first_guess(_scores(candidates), _scores(decoys))
    for _ in range(_ROUNDS):
        probabilities = _tapered(probabilities, bands)
        likely = probabilities[sample] * weight
        matches = np.concatenate([likely, np.zeros(len(some_decoys)), _IMAGINED_MATCHES])
        others = np.concatenate([weight - likely, np.full(len(some_decoys), decoy_weight), _IMAGINED_STRANGERS])
        curve.fit(design, matches, others)
        found = np.bincount(first * files + second, probabilities, files * files).reshape(files, files)
        learnt = {"weights": curve.weights, "shifts": _shifts(found, sizes, examined)}
        probabilities = reclassify(candidates, sizes, learnt, decided)
    return Classified(probabilities, learnt | {"unseen": np.array(_unseen(probabilities, bands))})


def reclassify(
    candidates: Candidates, sizes: Sequence[int], learnt: Mapping[str, Floats], decided: Decided
) -> NDArray[np.float64]:
    first, second = _files(candidates, sizes)
    log_odds = _log_ratios(candidates, learnt["weights"]) + learnt["shifts"][first, second]
    odds = np.exp(_SUREST * np.tanh(log_odds / _SUREST))
    for same, pinned in ((True, np.exp(2 * _SUREST)), (False, 0)):
        odds[np.isin(candidates.keys, decided.keys[decided.same == same])] = pinned
    live = np.flatnonzero(odds > _NEGLIGIBLE)
    places = candidates.first[live] * len(sizes) + second[live], candidates.second[live] * len(sizes) + first[live]
    odds[live] *= Rivals(*places).freedom(odds[live])
    # Rounding hides the last digits, which may differ from one processor to another.
    return np.asarray(odds / (1 + odds)).round(9).clip(1e-9, 1 - 1e-9)


class _Curve:
    """ln(matches / non-matches) among the pairs with some evidence: a logistic regression under a Gaussian prior."""

    def __init__(self, fields: int) -> None:
        slopes, by_field = len(_SCORE_KNOTS) - 1, fields * len(_DISTANCE_KNOTS)
        self._mean = np.concatenate([[0], np.full(slopes, _SLOPE), np.zeros(by_field)])
        spreads = np.concatenate([[100], np.full(slopes, _SLOPE_SPREAD), np.full(by_field, _FIELD_SPREAD)])
        bends = np.diff(np.eye(len(spreads))[1 : 1 + slopes], axis=0) / _BEND_SPREAD
        self._precision = np.diag(spreads**-2.0) + bends.T @ bends
        self.weights = self._mean.copy()

    def fit(self, design: Floats, matches: Floats, others: Floats) -> None:
        """Newton's method, going on from the last fit."""

        def loss(weights: Floats) -> float:
            ratios, moved = design @ weights, weights - self._mean
            return float(
                (matches + others) @ np.logaddexp(0, ratios) - matches @ ratios + moved @ self._precision @ moved / 2
            )

        with threadpool_limits(1):  # on a busy machine BLAS's threads only wait for each other
            before = loss(self.weights)
            for _ in range(25):
                chances = (1 + np.tanh(design @ self.weights / 2)) / 2
                gradient = ((matches + others) * chances - matches) @ design + self._precision @ (
                    self.weights - self._mean
                )
                curvature = (design.T * ((matches + others) * chances * (1 - chances))) @ design + self._precision
                step = np.linalg.solve(curvature, gradient)
                while (after := loss(self.weights - step)) > before + 1e-6:
                    step /= 2
                self.weights = self.weights - step
                if before - after < 0.1:
                    break
                before = after


def _features(scores: Floats, distances: NDArray[np.int8]) -> Floats:
    """A constant, a ramp for each stretch of the score, and for each field a ramp a stretch and whether it is a gap."""
    ramps = scores[:, None].clip(_SCORE_KNOTS[:-1], _SCORE_KNOTS[1:]) - _SCORE_KNOTS[:-1] * (_SCORE_KNOTS[:-1] >= 0)
    by_field = _FIELD_FEATURES[distances].reshape(len(scores), distances.shape[1] * len(_DISTANCE_KNOTS))
    return np.column_stack([np.ones(len(scores)), ramps, by_field])


def _field_features() -> Floats:
    """By distance, with the gap last so that -1 finds it."""
    ramps = ((np.arange(FAR + 1)[:, None] - _DISTANCE_KNOTS[:-1]) / np.diff(_DISTANCE_KNOTS)).clip(0, 1)
    return np.block([[ramps, np.zeros((FAR + 1, 1))], [np.zeros(ramps.shape[1]), 1]])


_FIELD_FEATURES = _field_features()


def _log_ratios(pairs: Evidence, weights: Floats) -> Floats:
    """`_features` times the weights, by tables. A higher score never counts against a pair."""
    of_score, of_fields = np.split(weights, [len(_SCORE_KNOTS)])
    heights = np.maximum.accumulate(_features(_SCORE_KNOTS, np.zeros((len(_SCORE_KNOTS), 0), np.int8)) @ of_score)
    ratios = np.interp(_scores(pairs), _SCORE_KNOTS, heights)
    for distances, own in zip(pairs.distances.T, of_fields.reshape(-1, len(_DISTANCE_KNOTS)), strict=True):
        ratios += (_FIELD_FEATURES @ own)[distances]
    return np.asarray(ratios)


def _shifts(found: Floats, sizes: Sequence[int], examined: float) -> Floats:
    """By two files: from the curve's log ratio to the log odds of two records that have no other partner."""
    free = (np.maximum(np.array(sizes)[:, None] - found, 0) + 1) * (np.maximum(np.array(sizes) - found, 0) + 1)
    return np.asarray(np.log((found + 0.5) / (found.sum() + _IMAGINED_MATCHES.sum()) * (examined + 1) / free))


def _tapered(probabilities: Floats, bands: NDArray[np.intp]) -> Floats:
    """Where strangers outnumber matches, the matches must thin out as the score falls.

    The data hardly tell a weak match from a record's best stranger. Left alone, each round would take a few more
    strangers for matches, find that more records have a partner, and so raise the odds of the next ones.
    """
    pairs, matches = _by_band(probabilities, bands)
    allowed = matches.copy()
    for band in reversed(range(len(_BAND_EDGES))):
        if matches[band] < pairs[band] / 2:
            allowed[band] = min(matches[band], _TAPER * (allowed[band + 1] + np.sqrt(allowed[band + 1])))
    return probabilities * (allowed / np.maximum(matches, 1e-9))[bands]


def _unseen(probabilities: Floats, bands: NDArray[np.intp]) -> float:
    """The matches that score too low to be candidates, if matches go on thinning out as they did while in sight."""
    pairs, matches = _by_band(probabilities, bands)
    # A match that outscores nine in ten of the strangers who were kept is all but sure to be kept itself.
    strangers = np.cumsum(pairs - matches)
    edge = min(int(np.searchsorted(strangers, 0.9 * strangers[-1])), len(_BAND_EDGES))
    lower, upper = matches[edge : edge + 2].sum(), matches[edge + 2 : edge + 4].sum()
    taper = min(np.sqrt(lower / (upper + 1)), _TAPER)
    return float(max(matches[edge] * taper / (1 - taper) - matches[:edge].sum(), 0))


def _by_band(probabilities: Floats, bands: NDArray[np.intp]) -> Floats:
    """The pairs, and the expected matches."""
    return np.array([np.bincount(bands, each, len(_BAND_EDGES) + 1) for each in (None, probabilities)], np.float64)


def _first_guess(scores: Floats, decoys: Floats) -> Floats:
    """A pair is a match if hardly any decoy scores as high."""
    return (scores > np.quantile(np.append(decoys, [0.4]), 0.995)).astype(np.float64)


def _sample(pairs: Evidence) -> tuple[NDArray[np.intp], float]:
    """Pairs to fit on, and how many each stands for."""
    size = min(len(pairs), _MOST_TO_FIT)
    return np.random.default_rng(0).permutation(len(pairs))[:size], len(pairs) / max(size, 1)


def _scores(pairs: Evidence) -> Floats:
    assert pairs.scores is not None
    return pairs.scores.astype(np.float64)


def _files(candidates: Candidates, sizes: Sequence[int]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    ends = np.cumsum(sizes)
    return np.searchsorted(ends, candidates.first, "right"), np.searchsorted(ends, candidates.second, "right")
