"""The odds that two rows are one person: Fellegi-Sunter with the values' frequencies, fitted by EM."""

import numpy as np
from numpy.typing import NDArray

from ..kinds import MATCHES, NON_MATCHES
from .likeness import GAP, Likeness

Floats = NDArray[np.float32]

_KINDS = [*MATCHES.values(), *NON_MATCHES.values()]
_HOUSEHOLD = np.array([kind.household for kind in _KINDS])
_SHARES = np.array([kind.share for kind in _KINDS])
_FIRST_NON_MATCH = len(MATCHES)
_USUAL_STEPS = np.array([85, 4, 4, 2, 2, 3])  # between two recordings of one value; worth a hundred pairs
_ROUNDS, _MOST_PAIRS_TO_FIT, _CHUNK = 12, 60_000, 1 << 16
_SURE = 0.999

WEAKEST, STRONGEST = -2, 12  # log odds; in a group, no one pair outweighs many


def chance(log_odds: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def log_odds(fields: dict[str, Likeness], rows: int, copies: NDArray[np.intp]) -> Floats:
    """`copies` gives, by pair, how many pairs of records it stands for."""
    pairs = len(copies)
    same = np.array([[kind.same(name) for kind in _KINDS] for name in fields], np.float32)[:, :, None]
    recorded = np.tile(_USUAL_STEPS / _USUAL_STEPS.sum(), (len(fields), 1))
    # How many pairs of each kind the file holds.
    counts = _SHARES * np.where(_HOUSEHOLD, rows, rows * rows / 2)
    counts[:_FIRST_NON_MATCH] = _SHARES[:_FIRST_NON_MATCH] * rows / 2

    def weigh(at: slice | NDArray[np.intp]) -> tuple[Floats, Floats]:
        """Each kind's score for these pairs, and by field and kind the chance that the true values are the same."""
        table = np.pad(recorded, [(0, 0), (0, 1)], constant_values=1).astype(np.float32)
        ratios = np.stack(
            [row[each.steps[at]] / each.chance[at] for row, each in zip(table, fields.values(), strict=True)]
        )
        alike = same * ratios[:, None]
        factors = alike + (1 - same)
        return np.log(counts, dtype=np.float32)[:, None] + np.log(factors).sum(axis=0), alike / factors

    sample = np.random.default_rng(0).permutation(pairs)[:_MOST_PAIRS_TO_FIT]
    scale = pairs / max(len(sample), 1)
    for _ in range(_ROUNDS):
        scores, alike = weigh(sample)
        kinds = np.exp(scores - scores.max(axis=0))
        kinds /= kinds.sum(axis=0)
        matches = kinds[:_FIRST_NON_MATCH]
        # Where repeats are few, namesakes could talk each other into being matches. The sure pairs set a ceiling.
        by_chance = kinds[_FIRST_NON_MATCH:][~_HOUSEHOLD[_FIRST_NON_MATCH:]].sum(axis=0)
        ceiling = 2 * copies[sample][(matches.sum(axis=0) > 0.5) & (by_chance < 1 - _SURE)].sum()
        found = (matches * copies[sample]).sum(axis=1)
        if found.sum() > ceiling:
            found *= ceiling / max(found.sum(), 1)
            matches = matches * (by_chance < 1 - _SURE)  # or they would teach that a match may differ in all else
        for field, each in enumerate(fields.values()):
            weights = (matches * alike[field, :_FIRST_NON_MATCH]).sum(axis=0)
            seen = np.bincount(each.steps[sample], weights, GAP)[:GAP] + _USUAL_STEPS
            recorded[field] = seen / seen.sum()
        counts[:_FIRST_NON_MATCH] = found * scale + _SHARES[:_FIRST_NON_MATCH]
        # Twins cannot be told from matches with a wrong given name, so their number follows the housemates'.
        if "road" in fields:  # without an address, housemates cannot be counted
            housemates = kinds[_HOUSEHOLD.argmax()].sum() * scale + 1
            counts[_HOUSEHOLD] = housemates * _SHARES[_HOUSEHOLD] / _SHARES[_HOUSEHOLD][0]

    odds = np.empty(pairs, np.float32)
    for first in range(0, pairs, _CHUNK):
        matching, other = np.split(weigh(slice(first, first + _CHUNK))[0], [_FIRST_NON_MATCH])
        odds[first : first + _CHUNK] = np.logaddexp.reduce(matching) - np.logaddexp.reduce(other)
    return odds
