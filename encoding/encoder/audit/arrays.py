"""Small array tools that the attacks share."""

from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

Places = NDArray[np.intp]
Floats = NDArray[np.float64]


def runs(starts: Places, lengths: Places) -> tuple[Places, Places]:
    """Every place in these runs, after the number of the run that it is in."""
    run = np.repeat(np.arange(len(starts)), lengths)
    return run, np.arange(len(run)) + (starts - np.cumsum(lengths) + lengths)[run]


def totals(groups: NDArray[np.integer], weights: NDArray[Any], size: int) -> Floats:
    return np.bincount(groups, weights, size).astype(np.float64)


def numbered(*columns: NDArray[Any]) -> Places:
    """Numbers the distinct rows of columns of small whole numbers, from 0."""
    keys = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        width = int(column.max(initial=0)) + 1
        if int(keys.max(initial=0)) * width >> 62:
            keys = np.unique(keys, return_inverse=True)[1].astype(np.int64)
        keys = keys * width + column
    return np.unique(keys, return_inverse=True)[1]


def find(ordered: NDArray[np.int64], wanted: NDArray[np.int64]) -> Places:
    """Each wanted key's place among keys in ascending order, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1, np.intp)
    places = np.searchsorted(ordered, wanted).clip(max=len(ordered) - 1)
    return np.where(ordered[places] == wanted, places, -1)


def equal_pairs(words: NDArray[np.uint64], most_apart: int) -> Places:
    """Two rows: the places of every two equal words, the lower first. Of a long run, only the near ones pair up."""
    order = np.argsort(words)
    words, found = words[order], [np.empty((2, 0), np.intp)]
    same = np.flatnonzero(words[1:] == words[:-1])
    for gap in count(1):
        if not len(same) or gap > most_apart:
            break
        found.append(order[np.stack([same, same + gap])])
        same = same[same + gap + 1 < len(words)]
        same = same[words[same] == words[same + gap + 1]]
    return np.sort(np.hstack(found), axis=0)


def best_of_each(groups: NDArray[np.integer], scores: NDArray[Any]) -> Places:
    """The place of each group's highest score, in the groups' order."""
    order = np.lexsort((-scores, groups))
    return order[np.diff(groups[order], prepend=-1) > 0]


def components(size: int, ends: Places) -> Places:
    """For each item, the lowest item that a chain of these pairs joins it to."""
    lowest = np.arange(size)
    while (lowest[ends[0]] != lowest[ends[1]]).any():
        roots = lowest[ends]
        np.minimum.at(lowest, roots.max(axis=0), roots.min(axis=0))
        while (lowest != lowest[lowest]).any():
            lowest = lowest[lowest]
    return lowest
