"""From one similarity a pair to the probability of a match, with no labels. Any encoding that scores pairs can use it.

Scores run from about 0, as alike as near strangers, to 1, identical. Decoys are pairs within one file, found and scored
as the candidates were, so they show how often strangers and housemates reach each score. What the candidates hold
beyond that are matches. A logistic curve of matches against non-matches and the pairs' probabilities are estimated in
turn, and rivals explain each other away.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ..pairs import Candidates, Classified, Decided, Evidence
from ..rivals import Rivals
from .curve import Curve, log_ratios
from .filters import Floats
from .shape import Shape, scores_of

_ROUNDS = 16
_MOST_TO_FIT = 100_000
_SUREST = 30  # log odds
_NEGLIGIBLE = 1e-4  # odds that take nothing from a rival

# What is believed before any data are seen, as imagined pairs. It decides tiny files.
_GRID = np.linspace(0.025, 0.975, 20)
_IMAGINED_MATCHES = 8 * _GRID**2 / (_GRID**2).sum()
_IMAGINED_STRANGERS = 8 * np.exp(-_GRID / 0.12) / np.exp(-_GRID / 0.12).sum()


def classify(
    candidates: Candidates,
    decoys: Evidence,
    examined: float,
    sizes: Sequence[int],
    decided: Decided,
    fields: Sequence[str] = (),
    guess: Floats | None = None,
) -> Classified:
    """`examined` is the number of pairs within files that the decoys were the best of. `guess` starts the fit."""
    (sample, weight), (some_decoys, decoy_weight) = _sample(candidates), _sample(decoys)
    seen = [(scores_of(e)[some], e.distances[some]) for e, some in ((candidates, sample), (decoys, some_decoys))]
    curve = Curve(*map(np.concatenate, zip(*seen, (_GRID, np.zeros((len(_GRID), len(fields)), np.int8)), strict=True)))
    contest, shape = _Contest(candidates, sizes, decided), Shape(candidates, fields, sizes)
    examined += (sum(sizes) ** 2 - sum(size**2 for size in sizes)) / 2

    probabilities = _first_guess(scores_of(candidates), scores_of(decoys)) if guess is None else guess
    for _ in range(_ROUNDS):
        probabilities = shape.tapered(probabilities, contest.freedom(probabilities))
        likely = probabilities[sample] * weight
        matches = np.concatenate([likely, np.zeros(len(some_decoys)), _IMAGINED_MATCHES])
        others = np.concatenate([weight - likely, np.full(len(some_decoys), decoy_weight), _IMAGINED_STRANGERS])
        curve.fit(matches, others)
        shifts = _shifts(contest.by_files(probabilities), sizes, examined)
        apparent = contest.apparent(curve.weights, shifts)
        credence = shape.credence(apparent)
        probabilities = contest.final(apparent * credence[shape.cells])
    unseen = np.array(shape.unseen(probabilities))
    return Classified(
        probabilities, {"weights": curve.weights, "shifts": shifts, "credence": credence, "unseen": unseen}
    )


def reclassify(
    candidates: Candidates,
    sizes: Sequence[int],
    learnt: Mapping[str, Floats],
    decided: Decided,
    fields: Sequence[str] = (),
) -> Floats:
    contest, cells = _Contest(candidates, sizes, decided), Shape(candidates, fields, sizes).cells
    return contest.final(contest.apparent(learnt["weights"], learnt["shifts"]) * learnt["credence"][cells])


class _Contest:
    """The candidates, as rivals for each record's one partner in each other file."""

    def __init__(self, candidates: Candidates, sizes: Sequence[int], decided: Decided) -> None:
        self._scores, self._distances, self._files = scores_of(candidates), candidates.distances, len(sizes)
        rows = np.array([candidates.first, candidates.second])
        files = np.searchsorted(np.cumsum(sizes), rows, "right")
        self._between, self._places = files[0] * len(sizes) + files[1], rows * len(sizes) + files[::-1]
        self._same, self._different = (np.isin(candidates.keys, decided.keys[decided.same == same]) for same in (1, 0))

    def by_files(self, probabilities: Floats) -> Floats:
        return np.bincount(self._between, probabilities, self._files**2).reshape(self._files, -1).astype(np.float64)

    def freedom(self, probabilities: Floats) -> Floats:
        """By pair: about the chance that neither of its records has another partner."""
        taken = np.bincount(self._places.ravel(), np.tile(probabilities, 2))
        return np.asarray((1 - taken[self._places] + probabilities).clip(0).prod(axis=0))

    def apparent(self, weights: Floats, shifts: Floats) -> Floats:
        log_odds = log_ratios(self._scores, self._distances, weights) + shifts.take(self._between)
        odds = np.exp(_SUREST * np.tanh(log_odds / _SUREST))
        odds[self._same], odds[self._different] = np.exp(2 * _SUREST), 0
        live = np.flatnonzero(odds > _NEGLIGIBLE)
        odds[live] *= Rivals(*self._places[:, live]).freedom(odds[live])
        return np.asarray(odds / (1 + odds))

    def final(self, probabilities: Floats) -> Floats:
        """Rounding hides the last digits, which may differ from one processor to another."""
        return np.asarray(np.maximum(probabilities, self._same).round(9).clip(1e-9, 1 - 1e-9))


def _shifts(found: Floats, sizes: Sequence[int], examined: float) -> Floats:
    """By two files: from the curve's log ratio to the log odds of two records that have no other partner."""
    free = (np.maximum(np.array(sizes)[:, None] - found, 0) + 1) * (np.maximum(np.array(sizes) - found, 0) + 1)
    return np.asarray(np.log((found + 0.5) / (found.sum() + _IMAGINED_MATCHES.sum()) * (examined + 1) / free))


def _first_guess(scores: Floats, decoys: Floats) -> Floats:
    """A pair is a match if hardly any decoy scores as high."""
    return np.asarray(scores > np.quantile(np.append(decoys, [0.4]), 0.995), np.float64)


def _sample(pairs: Evidence) -> tuple[NDArray[np.intp], float]:
    """Pairs to fit on, and how many each stands for."""
    size = min(len(pairs), _MOST_TO_FIT)
    return np.random.default_rng(0).permutation(len(pairs))[:size], len(pairs) / max(size, 1)
