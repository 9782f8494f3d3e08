"""ln(matches / non-matches) among the pairs with some evidence: a logistic regression on bent lines.

It has a constant, a slope for each stretch of the score, and for each field a step for each stretch of its distance
and one for a gap. More likeness never counts against a pair.
"""

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from .filters import Floats

FAR = 20  # the distance of two unrelated values of a field; 0 is identical, and -1 a gap
_SCORE_KNOTS = np.array([-1, 0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1])
_DISTANCE_KNOTS = np.array([0, 1, 4, 8, 13, FAR])
_SLOPE, _SLOPE_SPREAD, _BEND_SPREAD, _FIELD_SPREAD = 15, 15, 8, 1  # the Gaussian prior
_MOST_STEPS = 25
_SETTLED = 0.1  # a step that gains less log-likelihood than this ends the fit

# By distance, with the gap last so that -1 finds it.
_STEPS = ((np.arange(FAR + 1)[:, None] - _DISTANCE_KNOTS[:-1]) / np.diff(_DISTANCE_KNOTS)).clip(0, 1)
_BY_DISTANCE = np.block([[_STEPS, np.zeros((FAR + 1, 1))], [np.zeros(_STEPS.shape[1]), 1]])


class Curve:
    def __init__(self, scores: Floats, distances: NDArray[np.int8]) -> None:
        self._design = np.hstack([_by_score(scores), _BY_DISTANCE[distances].reshape(len(scores), -1)])
        slopes, field_signs = len(_SCORE_KNOTS) - 1, ([-1] * _STEPS.shape[1] + [0]) * distances.shape[1]
        self._signs = np.array([0] + [1] * slopes + field_signs)
        self._mean = np.array([0.0] + [_SLOPE] * slopes + [0] * len(field_signs))
        spreads = np.array([100.0] + [_SLOPE_SPREAD] * slopes + [_FIELD_SPREAD] * len(field_signs))
        bends = np.diff(np.eye(len(spreads))[1 : 1 + slopes], axis=0) / _BEND_SPREAD
        self._precision = np.diag(spreads**-2) + bends.T @ bends
        self.weights = self._mean

    def fit(self, matches: Floats, others: Floats) -> None:
        """Takes how many of each kind every pair stands for, and goes on from the last fit by Newton's method."""
        pairs = matches + others
        with threadpool_limits(1):  # on a busy machine BLAS's threads only wait for each other
            loss = self._loss(self.weights, matches, pairs)
            for _ in range(_MOST_STEPS):
                step, before = self._step(matches, pairs), loss
                for size in 0.5 ** np.arange(40):
                    trial = self.weights - size * step
                    trial[trial * self._signs < 0] = 0
                    if (lower := self._loss(trial, matches, pairs)) < loss:
                        self.weights, loss = trial, lower
                        break
                if before - loss < _SETTLED:
                    break

    def _loss(self, weights: Floats, matches: Floats, pairs: Floats) -> float:
        ratios, moved = self._design @ weights, weights - self._mean
        return float(pairs @ np.logaddexp(0, ratios) - matches @ ratios + moved @ self._precision @ moved / 2)

    def _step(self, matches: Floats, pairs: Floats) -> Floats:
        chances = (1 + np.tanh(self._design @ self.weights / 2)) / 2
        gradient = (pairs * chances - matches) @ self._design + self._precision @ (self.weights - self._mean)
        scaled = self._design * np.sqrt(pairs * chances * (1 - chances))[:, None]
        free = (self.weights != 0) | (gradient * self._signs <= 0)  # the rest press against their bound
        step = np.zeros(len(free))
        step[free] = np.linalg.solve((scaled.T @ scaled + self._precision)[np.ix_(free, free)], gradient[free])
        return step


def log_ratios(scores: Floats, distances: NDArray[np.int8], weights: Floats) -> Floats:
    """By tables, since a matrix of all the pairs' features would not fit in memory."""
    of_score, of_fields = np.split(weights, [len(_SCORE_KNOTS)])
    ratios = np.asarray(np.interp(scores, _SCORE_KNOTS, _by_score(_SCORE_KNOTS) @ of_score))
    for column, own in zip(distances.T, of_fields.reshape(-1, _BY_DISTANCE.shape[1]), strict=True):
        ratios += (_BY_DISTANCE @ own)[column]
    return ratios


def _by_score(scores: Floats) -> Floats:
    """The constant, and how much of each stretch lies between 0 and the score."""
    lows, highs = _SCORE_KNOTS[:-1], _SCORE_KNOTS[1:]
    return np.column_stack([np.ones(len(scores)), scores[:, None].clip(lows, highs) - np.clip(0, lows, highs)])
