"""What an attack ends with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Places, numbered

CONFIDENT = 0.9


@dataclass(frozen=True)
class Guesses:
    """At most one for each person: a row of the register, and the chance that the attack itself gives it."""

    persons: Places
    names: Places
    chances: Floats

    @classmethod
    def joined(cls, parts: Sequence["Guesses"]) -> "Guesses":
        parts = [cls(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0)), *parts]
        persons, names = np.hstack([[part.persons, part.names] for part in parts])
        return cls(persons, names, np.concatenate([part.chances for part in parts]))

    @classmethod
    def of_only_fits(cls, learnt: NDArray[np.integer], register: NDArray[np.integer]) -> "Guesses":
        """Names each person whose learnt facts fit just one row of the register. Both have a row for each fact.

        A fact that was not learnt is -1.
        """
        parts, kinds = [], numbered(np.zeros(learnt.shape[1], np.intp), *(learnt >= 0))
        for kind in range(int(kinds.max()) + 1):
            persons = np.flatnonzero(kinds == kind)
            known = np.flatnonzero(learnt[:, persons[0]] >= 0)
            if len(known):
                facts = numbered(*(np.append(learnt[fact, persons], register[fact]) for fact in known))
                theirs, listed = np.split(facts, [len(persons)])
                name_of = np.zeros(len(facts), np.intp)
                name_of[listed] = np.arange(len(listed))
                only = np.bincount(listed, minlength=len(facts))[theirs] == 1
                parts.append(cls(persons[only], name_of[theirs[only]], np.ones(np.count_nonzero(only))))
        return cls.joined(parts)


@dataclass(frozen=True)
class Attempt:
    method: str
    guesses: Guesses
    tried: Places | None = None  # the persons, if only a random sample was tried
    clues: tuple[int, int] | None = None  # common values or tokens that it claims to recognise, and how many rightly
