"""What the scores of real matches look like, for the places where the decoys cannot tell."""

from collections.abc import Sequence

import numpy as np

from ..housemates import Housemates
from ..pairs import Candidates, Evidence
from ..patterns import DISTANCE_EDGES, patterns_of
from .curve import FAR
from .filters import Floats

_EDGES = np.linspace(-0.25, 0.95, 25)  # of the bands of the score
_TAPER, _SWELL = 0.75, 1.25  # the most that matches can change by, from one band to the next below
_WEAK = 0.525  # housemates score under this
_ELIMINATED = 0.75  # matches that are this share of the pairs with no rival are known by elimination
_FEW = 3


class Shape:
    def __init__(self, candidates: Candidates, fields: Sequence[str], sizes: Sequence[int]) -> None:
        self._bands = self.cells = np.digitize(scores_of(candidates), _EDGES)
        self._pairs = self._by_band(np.ones(len(candidates)))
        self._housemates = None
        if {"given_name", "birth_year"} <= {*fields}:
            # The salted encoding's guard needs to know only whether a field is the same, a slip apart, or different.
            distances = np.where(candidates.distances > FAR // 2, DISTANCE_EDGES[-1], candidates.distances.clip(-1, 1))
            patterns, (self._patterns,) = patterns_of(Evidence(candidates.tags, distances.astype(np.int8)))
            self._housemates = Housemates(patterns, fields, sizes)
            self.cells = self._housemates.cells[self._patterns]

    def credence(self, apparent: Floats) -> Floats:
        """By cell: the share of the apparent matches that can be real.

        Two lists of one person a household have no housemates among their decoys. With nothing but a score, those
        show as a heap of weak matches that far outnumber the better ones.
        """
        if self._housemates:
            counts = np.bincount(self._patterns, apparent, len(self._housemates.cells))
            return self._housemates.credence(counts.astype(np.float64))
        matches = self._by_band(apparent)
        allowed = matches.copy()
        for band in np.flatnonzero(_EDGES < _WEAK)[::-1]:
            allowed[band] = min(matches[band], max(_SWELL * allowed[band + 1 : band + 3].max(), _FEW))
        return _kept(allowed, matches)

    def tapered(self, probabilities: Floats, freedom: Floats) -> Floats:
        """Where strangers outnumber them, matches must thin out as the score falls, unless rivals explain those away.

        Otherwise each round of the fit would take a few more strangers for matches, find that more records have a
        partner, and so raise the odds of the next ones.
        """
        matches = self._by_band(probabilities)
        allowed = matches.copy()
        for band in np.flatnonzero(matches < np.minimum(self._pairs / 2, _ELIMINATED * self._by_band(freedom)))[::-1]:
            above = allowed[min(band + 1, len(_EDGES))]
            allowed[band] = min(matches[band], _TAPER * (above + np.sqrt(above)))
        return probabilities * _kept(allowed, matches)[self._bands]

    def unseen(self, probabilities: Floats) -> float:
        """The matches that score too low to be candidates, if they go on thinning out as they did while in sight."""
        matches = self._by_band(probabilities)
        # A match that outscores nine in ten of the strangers who were kept is all but sure to be kept itself.
        strangers = np.cumsum(self._pairs - matches)
        edge = min(int(np.searchsorted(strangers, 0.9 * strangers[-1])), len(_EDGES))
        taper = min(np.sqrt(matches[edge : edge + 2].sum() / (matches[edge + 2 : edge + 4].sum() + 1)), _TAPER)
        return float(max(matches[edge] * taper / (1 - taper) - matches[:edge].sum(), 0))

    def _by_band(self, weights: Floats) -> Floats:
        return np.bincount(self._bands, weights, len(_EDGES) + 1).astype(np.float64)


def scores_of(pairs: Evidence) -> Floats:
    assert pairs.scores is not None
    return pairs.scores.astype(np.float64)


def _kept(allowed: Floats, matches: Floats) -> Floats:
    return np.where(allowed < matches, allowed / np.maximum(matches, 1e-9), 1)
