"""How many true pairs were never compared, judged from how narrowly the others were found.

Errors wear down the number of tags that a true pair shares. That number is taken as a normal variable, on a scale near
its square root, which is cut off below one tag. The part of the curve that shows then tells how much lies below.
"""

from math import erf, sqrt

import numpy as np
from numpy.typing import NDArray

from .uncertain import Count

Floats = NDArray[np.float64]

_POWER = 0.57
_LOWER_PART = 0.4  # of the range of strengths; above it, pairs crowd against the most tags that a record has
_SCORE_STEPS = 30
_MODEL_ERROR = 0.3  # the standard deviation of ln(real / fitted) that remains in large sets
# The curves that are tried: where the cut and the top of the lower part lie, in standard deviations.
_CUTS, _SPANS = (grid.reshape(-1, 1) for grid in np.meshgrid(np.linspace(-4.5, 0, 181), np.linspace(0.05, 3.5, 140)))
_PRIOR = -(((_CUTS + 2.2) / 0.8) ** 2 + ((_SPANS - 1.3) / 0.6) ** 2).ravel() / 2  # decides where pairs are few
_DEVIATES = np.linspace(-6, 6, 6001)
_NORMAL = np.array([(1 + erf(deviate / sqrt(2))) / 2 for deviate in _DEVIATES])


def steps_of_scores(scores: Floats) -> Floats:
    """Whole-record similarities as if they were tags: 1 at the lowest that was kept."""
    lowest = scores.min(initial=1)
    return np.asarray(1 + np.floor((scores - lowest) / max(1 - lowest, 1e-6) * (_SCORE_STEPS - 1)))


def unseen(tags: Floats, matches: Floats, separate: float) -> Count:
    """Takes the expected true pairs with each count of tags, and how many separate observations they amount to."""
    found = float(matches.sum())
    if not found:
        return Count(0, 0)
    top = max(int(_LOWER_PART * tags.max()), 2)
    counts = np.bincount(tags.clip(1, top + 1).astype(np.intp), matches, top + 2)[1:] * separate / found
    edges = (np.arange(top + 1) + 0.5) ** _POWER
    below = np.interp(_CUTS + _SPANS * (edges - edges[0]) / (edges[-1] - edges[0]), _DEVIATES, _NORMAL)
    hidden = below[:, 0]
    belief = (np.log(np.diff(below, append=1) / (1 - hidden[:, None])) * counts).sum(axis=1) + _PRIOR
    weights, log_odds = np.exp(belief - belief.max()), np.log(hidden / (1 - hidden))
    middle = np.average(log_odds, weights=weights)
    spread = np.average((log_odds - middle) ** 2, weights=weights)
    pairs = found * float(np.exp(middle))
    return Count.of(pairs, pairs * found / separate, sqrt(spread + _MODEL_ERROR**2))
