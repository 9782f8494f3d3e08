"""From compared pairs to persons."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from encoding.encoder.kinds import forbidden_by_identifier

from .classify import classify
from .clustering import cluster
from .pairs import Candidates, Decided, Evidence

DOUBTFUL = (0.1, 0.9)
LIKELY = 0.5  # the default rule: link a pair that is more likely right than wrong
_SLIP = 4  # the distance of two wrong or swapped characters in an identifier
_WEAKEST = -2  # log odds; one garbled record does not veto what several others agree on
INERTIA = 0.5  # log odds; a pair on the threshold must not change sides, and person ids, with every new fit


class Verdict(IntEnum):
    NON_MATCH = 0
    POSSIBLE = 1  # worth a reviewer's time; until then it follows the project's rule
    MATCH = 2


@dataclass(frozen=True)
class Linkage:
    sizes: Sequence[int]
    fields: Sequence[str]
    candidates: Candidates
    decoys: Evidence
    probabilities: NDArray[np.float64]
    persons: NDArray[np.int64]  # by record: the lowest record of its person
    decided: Decided = field(default_factory=Decided.none)
    learnt: dict[str, NDArray[Any]] = field(default_factory=dict)

    @cached_property
    def linked(self) -> NDArray[np.bool_]:
        """By candidate pair: whether its records ended in one person."""
        return np.equal(self.persons[self.candidates.first], self.persons[self.candidates.second])

    @cached_property
    def reviewed(self) -> NDArray[np.bool_]:
        """By candidate pair: whether a reviewer decided it."""
        return np.isin(self.candidates.keys, self.decided.keys)

    @cached_property
    def contradicted(self) -> NDArray[np.bool_]:
        """By decision: whether it had to give way to another, or to the rule of one row a file."""
        return np.equal(self.persons[self.decided.first], self.persons[self.decided.second]) ^ self.decided.same

    @cached_property
    def verdicts(self) -> NDArray[np.uint8]:
        """A pair is also in doubt where its person says one thing and its own probability another."""
        verdicts = np.full(len(self.candidates), Verdict.POSSIBLE, np.uint8)
        verdicts[~self.linked & (self.reviewed | (self.probabilities < DOUBTFUL[0]))] = Verdict.NON_MATCH
        verdicts[self.linked & (self.reviewed | (self.probabilities > DOUBTFUL[1]))] = Verdict.MATCH
        return verdicts


def link(candidates: Candidates, decoys: Evidence, sizes: Sequence[int], fields: Sequence[str]) -> Linkage:
    """Links salted files that each have one row a person, for the first time and with no review."""
    found = classify(candidates, decoys, sizes, fields)
    forbidden = conflicts(candidates, fields) & trusts_identifier(candidates, fields, found.probabilities)
    persons = group(candidates, found.probabilities, forbidden, sizes, Decided.none())
    return Linkage(sizes, fields, candidates, decoys, found.probabilities, persons, learnt=found.learnt)


def conflicts(candidates: Candidates, fields: Sequence[str]) -> NDArray[np.bool_]:
    """The pairs whose identifiers differ by more than a slip."""
    return _identifiers(candidates, fields) > _SLIP


def trusts_identifier(candidates: Candidates, fields: Sequence[str], probabilities: NDArray[np.float64]) -> bool:
    distances = _identifiers(candidates, fields)
    return np.array_equal(forbidden_by_identifier(distances >= 0, distances > _SLIP, probabilities), distances > _SLIP)


def _identifiers(candidates: Candidates, fields: Sequence[str]) -> NDArray[np.int8]:
    if "identifier" not in fields:
        return np.full(len(candidates), -1, np.int8)
    return candidates.distances[:, fields.index("identifier")]


def group(
    candidates: Candidates,
    probabilities: NDArray[np.float64],
    forbidden: NDArray[np.bool_],
    sizes: Sequence[int],
    decided: Decided,
    doubtful: float = LIKELY,
    earlier: NDArray[np.int64] | None = None,
) -> NDArray[np.int64]:
    """Each record's person. A lone pair is linked if its probability is above `doubtful`.

    `earlier` is each record's person in the last run, or -1 where that should not count.
    """
    first, second = candidates.first, candidates.second
    evidence = np.log(probabilities / (1 - probabilities) * ((1 - doubtful) / doubtful))
    if earlier is not None:
        a, b = earlier[first], earlier[second]
        evidence += np.where(a == b, INERTIA, -INERTIA) * (np.minimum(a, b) >= 0)
    return cluster(first, second, np.where(forbidden, -np.inf, evidence.clip(_WEAKEST)), sizes, decided)
