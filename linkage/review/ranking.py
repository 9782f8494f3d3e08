"""Which pairs are worth reviewing, and in what order: by the errors that deciding each is expected to remove."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from linkage.engine.linking import Linkage
from linkage.engine.measures import Repeated

Numbers = NDArray[np.int64]
Floats = NDArray[np.float64]

LEAST_GAIN = 0.02  # one error in fifty pairs
_ECHO = 0.05  # the weight of a pair whose question a likelier pair already asks
_NEAR_TIE = 0.5
_FAINTEST_RIVAL = 0.01
_RIVALS = 2  # kept for each record, and for each place


def doubts(linkage: Linkage) -> Floats:
    """By pair: the chance that the run got it wrong."""
    return np.where(linkage.linked, 1 - linkage.probabilities, linkage.probabilities)


def gains(linkage: Linkage, files: Sequence[Repeated]) -> Floats:
    """By pair: that chance, times the links between records that hang on it."""
    records = np.concatenate([file.records for file in files])
    first, second, persons = linkage.candidates.first, linkage.candidates.second, linkage.persons
    chances, linked = linkage.probabilities, linkage.linked
    size = np.bincount(persons, records)[persons]

    # A row hangs on its person by its likeliest pair there.
    best = np.zeros(len(persons))
    for rows in (first, second):
        np.maximum.at(best, rows[linked], chances[linked])
    held = records * (size - records)
    at_stake = np.maximum(*(held[rows] * (chances >= best[rows]) for rows in (first, second)))

    # Two persons would be joined by the likeliest pair between them.
    apart = np.flatnonzero(~linked)
    ends = np.sort([persons[first[apart]], persons[second[apart]]], axis=0)
    joining = apart[_likeliest(ends[0] << 32 | ends[1], chances[apart], 1)]
    at_stake[apart] = 0
    at_stake[joining] = size[first[joining]] * size[second[joining]]
    return np.where(linkage.reviewed, 0, doubts(linkage) * np.maximum(at_stake, _ECHO))


def ranked(linkage: Linkage, gain: Floats) -> Numbers:
    """The pairs worth reviewing, most useful first. One that nearly ties with a rival comes straight after it."""
    worthwhile = np.flatnonzero(gain >= LEAST_GAIN)
    pairs = worthwhile[np.argsort(-gain[worthwhile], kind="stable")]
    own = np.arange(len(pairs))
    _, firsts, place_of = np.unique(_places(linkage, pairs).T, return_index=True, return_inverse=True)
    leader = (firsts // 2)[place_of].reshape(-1, 2).min(axis=1)
    follows = gain[pairs] >= _NEAR_TIE * gain[pairs[leader]]
    return pairs[np.lexsort((own, np.where(follows, leader, own)))]


def neighbours(linkage: Linkage, pairs: Numbers) -> Numbers:
    """The pairs to show beside these: the likeliest that compete for the same places, or that share a record."""
    plausible = np.flatnonzero(linkage.probabilities >= _FAINTEST_RIVAL)
    places, wanted, found = _places(linkage, plausible).ravel(), _places(linkage, pairs), []
    for keys, asked in ((places, wanted), (places >> 32, wanted >> 32)):
        near = np.isin(keys, asked)
        others = np.tile(plausible, 2)[near]
        found.append(others[_likeliest(keys[near], linkage.probabilities[others], _RIVALS + 1)])
    return np.setdiff1d(np.concatenate(found), pairs)


def _places(linkage: Linkage, pairs: Numbers) -> Numbers:
    """The two places that each pair competes for. A place is a row, and the file in which it seeks a partner."""
    ends = np.array([linkage.candidates.first[pairs], linkage.candidates.second[pairs]])
    files = np.searchsorted(np.cumsum(linkage.sizes), ends, side="right")
    return np.asarray(ends << 32 | files[::-1])


def _likeliest(keys: Numbers, chances: Floats, count: int) -> Numbers:
    """Where the `count` highest chances of each key stand."""
    order = np.lexsort((-chances, keys))
    ordered = keys[order]
    return order[np.arange(len(order)) - np.searchsorted(ordered, ordered) < count]
