"""Give a run's pairs their probabilities: all of them, or those that an increment or a new decision affects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.linking import trusts_identifier
from ..engine.pairs import Candidates, Decided, Evidence
from .carrying import Carried
from .outcome import Fit, Roster
from .search import Search

# The model is fitted again once this share of the rows has changed, or so many decisions have.
REFIT_ROWS = 0.05
REFIT_DECISIONS = 20
REFIT_DECISIONS_A_PAIR = 0.001


@dataclass(frozen=True)
class Scored:
    candidates: Candidates
    probabilities: NDArray[np.float64]
    decoys: Evidence
    learnt: dict[str, NDArray[Any]]
    fit: Fit
    refitted: bool = True
    affected: NDArray[np.bool_] | None = None  # by row: whole connected components; None is all


def score_all(search: Search, roster: Roster, candidates: Candidates, decided: Decided) -> Scored:
    matcher, decoys = search.matcher, search.decoys()
    found = matcher.classify(candidates, decoys, roster.sizes, _across(roster, decided))
    fit = Fit(trusts_identifier(candidates, matcher.fields, found.probabilities))
    return Scored(candidates, found.probabilities, decoys, found.learnt, fit)


def score_affected(search: Search, roster: Roster, carried: Carried, decided: Decided) -> Scored:
    previous, found, redecided = carried.previous, search.of_fresh(carried.fresh), carried.redecided(decided)
    candidates, probabilities = carried.pairs(found)
    fit = replace(
        previous.fit,
        rows_since=previous.fit.rows_since + max(int(carried.fresh.sum()), len(carried.gone)),
        decisions_since=previous.fit.decisions_since + len(redecided),
    )
    enough_decisions = max(REFIT_DECISIONS, REFIT_DECISIONS_A_PAIR * len(candidates))
    # A model that saw no pair has learnt nothing.
    if (
        fit.rows_since > REFIT_ROWS * len(roster.names)
        or fit.decisions_since >= enough_decisions
        or not len(previous.linkage.candidates)
    ):
        return score_all(search, roster, candidates, decided)
    affected = carried.affected(_rows_in([redecided, *(pairs.keys for pairs in found)]))
    places, learnt = np.flatnonzero(affected.take(candidates.first)), previous.linkage.learnt
    if len(places):
        decided = _across(roster, decided.where(affected[decided.first]))
        probabilities[places] = search.matcher.reclassify(candidates.take(places), roster.sizes, learnt, decided)
    return Scored(candidates, probabilities, previous.linkage.decoys, learnt, fit, False, affected)


def _rows_in(keys: Sequence[NDArray[np.int64]]) -> NDArray[np.int64]:
    return np.concatenate(np.divmod(np.concatenate(keys), 1 << 32))


def _across(roster: Roster, decided: Decided) -> Decided:
    """Two records of one file cannot be told to be the same, but the classifier need not hear of it."""
    return decided.where(roster.file_of(decided.first) != roster.file_of(decided.second))
