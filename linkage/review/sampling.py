"""The audit sample: pairs drawn at random from a whole run, more of them where it is less sure."""

from typing import NamedTuple, TypedDict

import numpy as np

from linkage.engine.linking import Linkage

from .ranking import Numbers, doubts

MOST_DRAWS = 1000
_BANDS = {"sure": 0, "likely": 0.01, "doubtful": 0.1}  # from this chance of being wrong
_SHARES = {True: 0.6, False: 0.4}  # of the draws, for linked and unlinked pairs
_LEAST_DOUBT = 0.005  # the sample checks the run's probabilities, so it cannot take them at their word


class Band(TypedDict):
    name: str
    linked: bool
    pairs: int
    known: bool  # its pairs had all been decided before the run, so none is drawn


class Drawn(NamedTuple):
    """The draws up to any place are a stratified random sample themselves."""

    strata: list[Band]
    pairs: Numbers
    stratum: Numbers  # of each draw


def draw(linkage: Linkage, seed: int) -> Drawn:
    """Within linked and unlinked pairs, draws are shared out by Neyman's rule."""
    random, doubt = np.random.default_rng(seed), doubts(linkage)
    band = np.where(linkage.reviewed, len(_BANDS), np.digitize(doubt, [*_BANDS.values()][1:]))
    strata: list[Band] = []
    draws: list[tuple[float, int, int]] = []
    for linked, share in _SHARES.items():
        *bands, known = (np.flatnonzero((linkage.linked == linked) & (band == at)) for at in range(len(_BANDS) + 1))
        side = "Linked" if linked else "Not linked"
        spreads = [np.sqrt(len(pairs) * doubt[pairs].clip(_LEAST_DOUBT, 0.5).sum()) for pairs in bands]
        for name, pairs, spread in zip(_BANDS, bands, spreads, strict=True):
            if len(pairs):
                chosen = random.choice(pairs, min(len(pairs), MOST_DRAWS), replace=False)
                due = np.arange(len(chosen)) * sum(spreads) / (share * spread)
                draws += [(when, len(strata), pair) for when, pair in zip(due, chosen, strict=True)]
                strata.append(Band(name=f"{side}, {name}", linked=linked, pairs=len(pairs), known=False))
        if len(known):
            strata.append(Band(name=f"{side}, already decided", linked=linked, pairs=len(known), known=True))
    stratum, pairs = np.array([each[1:] for each in sorted(draws)[:MOST_DRAWS]], np.int64).reshape(-1, 2).T
    return Drawn(strata, pairs, stratum)
