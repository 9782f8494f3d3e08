"""How many true pairs were never compared, judged from how narrowly the others were found.

Errors wear down the number of tags that a true pair shares. That number is taken as a normal variable, on a scale near
its square root, which is cut off below one tag. The part of the curve that shows then tells how much lies below.
"""

from math import erf, sqrt

import numpy as np
from numpy.typing import NDArray

from .uncertain import Count

Floats = NDArray[np.float64]

_POWER = 0.6
_LOWER_PART = 0.4  # of the range of counts; higher up, pairs crowd against the most tags that a record has
_MODEL_ERROR = 0.28  # how far the fit strays in large sets, as a share of itself
_DEVIATES = np.linspace(-6, 7, 6501)
_NORMAL = np.array([(1 + erf(deviate / sqrt(2))) / 2 for deviate in _DEVIATES])


def _normal(deviates: Floats) -> Floats:
    return np.asarray(np.interp(deviates, _DEVIATES, _NORMAL))


# The curves that are tried: where the cut lies, and how far above it the most tags lie, in standard deviations.
_CUTS, _SPANS = (grid.reshape(-1, 1) for grid in np.meshgrid(np.linspace(-4.5, 0, 151), np.linspace(0.1, 6, 150)))
_PRIOR = -(((_CUTS + 2.2) / 0.8) ** 2 + ((_SPANS - 2.4) / 1.0) ** 2).ravel() / 2  # decides where pairs are few
_LOG_ODDS = np.log(_normal(_CUTS) / _normal(-_CUTS)).ravel()  # of a true pair being unseen


def unseen(tags: NDArray[np.uint8], matches: Floats, separate: float) -> Count:
    """Takes the expected true pairs with each count of tags, and how many separate observations they amount to."""
    found = float(matches.sum())
    if not found:
        return Count(0, 0)
    counts = np.bincount(tags, matches)[1:] * separate / found
    weights = _fit(counts, max(int(_LOWER_PART * len(counts)), 2))
    middle = np.average(_LOG_ODDS, weights=weights)
    spread = np.average((_LOG_ODDS - middle) ** 2, weights=weights)
    pairs = found * float(np.exp(middle))
    return Count.of(pairs, pairs * found / separate, sqrt(spread + _MODEL_ERROR**2))


def _fit(counts: Floats, top: int) -> Floats:
    """How probable each curve is, given the counts of 1 to `top` tags and the sum of the rest."""
    seen = np.bincount(np.arange(len(counts)).clip(max=top), counts, top + 1)
    edges = (np.arange(top + 1) + 0.5) ** _POWER
    below = _normal(_CUTS + _SPANS * (edges - edges[0]) / (max(len(counts), top) ** _POWER - edges[0]))
    belief = (np.log(np.diff(below, append=1) / (1 - below[:, :1])) * seen).sum(axis=1) + _PRIOR
    return np.asarray(np.exp(belief - belief.max()))
