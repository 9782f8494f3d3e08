"""How well a clustering fits the pairs' similarities. Lower is better, and a pair never compared counts as 0."""

import numpy as np
from numpy.typing import NDArray

from .measures import pairs_in
from .pairs import pair_keys

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

_ALPHA, _BETA = 0.01, 0.001  # keep the ratio of two lone or identical records finite


def correlation_penalty(clusters: Ints, first: Ints, second: Ints, similarities: Floats) -> float:
    """What the pairs within clusters lack in similarity, and what those across them have."""
    inside = clusters[first] == clusters[second]
    return float(pairs_in(np.bincount(clusters)) - similarities[inside].sum() + similarities[~inside].sum())


def davies_bouldin(clusters: Ints, first: Ints, second: Ints, similarities: Floats) -> float | None:
    """The mean over clusters of their spread against their distance to the closest other. A lone cluster has none."""
    sizes, one, other = np.bincount(clusters), clusters[first], clusters[second]
    if np.count_nonzero(sizes) < 2:
        return None
    inside = one == other
    within = np.bincount(one[inside], similarities[inside], len(sizes)) / np.maximum(sizes * (sizes - 1) / 2, 1)
    spread = np.where(sizes > 1, 1 - within, 0)
    # Clusters with no pair between them are at distance 1, so of those only the most spread out can matter.
    runner_up, widest = np.partition(spread, -2)[-2:]
    worst = (spread + np.where(spread == widest, runner_up, widest) + _ALPHA) / (1 + _BETA)
    keys, places = np.unique(pair_keys(one[~inside], other[~inside]), return_inverse=True)
    low, high = keys >> 32, keys & 0xFFFFFFFF
    distances = 1 - np.bincount(places, similarities[~inside], len(keys)) / (sizes[low] * sizes[high])
    for side in (low, high):
        np.maximum.at(worst, side, (spread[low] + spread[high] + _ALPHA) / (distances + _BETA))
    return float(worst[sizes > 0].mean())
