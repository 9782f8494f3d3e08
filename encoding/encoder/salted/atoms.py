"""Atoms: the values, and coarser forms of them, that rules are made of."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..cleaning import formal_name
from ..fields import Part
from ..records import Column
from .rows import BIRTHDAY, Source

HOME = (Part.HOUSE_NUMBER, Part.ROAD, Part.POSTCODE, Part.TOWN, Part.PHONE)
_FAMILY_NAME, _TWINS = 0.8, 0.01  # of pairs of housemates
_PRIOR_ROWS = 200
_SOUNDS = str.maketrans("bfpvcgjkqsxzdtlmnraeiouy", "111122222222334556000000", "hw ")
_LOOK_ALIKES = ("lijt1", "mnwh", "o0qdu", "b8rp", "s5", "cg6", "z2", "vy", "ef")
_SHAPES = str.maketrans({character: alike[0] for alike in _LOOK_ALIKES for character in alike} | {" ": ""})


def sound(value: str) -> str:
    """Soundex, but with the first letter coded too, so that Catherine meets Katherine."""
    code = last = ""
    for digit in value.translate(_SOUNDS):
        if digit != last and (digit != "0" or not code):
            code += digit
        last = digit
    return code[:4]


def shape(value: str) -> str:
    """Characters that a scanner or a reader of handwriting mixes up count as one."""
    return value.translate(_SHAPES)


def joined(value: str) -> str:
    return value.replace(" ", "")


def initial(value: str) -> str:
    return value[:1]


def start(value: str) -> str:
    return joined(value)[:3]


def end(value: str) -> str:
    return joined(value)[-3:]


def exchange(value: str) -> str:
    return value[:-4]


def line(value: str) -> str:
    return value[-4:]


@dataclass(frozen=True)
class Atom:
    """A form of one value.

    No rule holds two atoms with a topic in common, since one would predict the other and their frequencies would not
    multiply. `share` is the part of a population that typically has any one person's value.
    """

    name: str
    source: Source
    form: Callable[[str], str]
    topics: frozenset[str]
    share: float

    @property
    def domain(self) -> str:
        """Both names hash alike, so a rule that holds the two still fits a record that has them swapped."""
        return "name" if self.name in ("given", "surname") else self.name

    @property
    def at_home(self) -> float:
        """The chance that a housemate has the same value."""
        if self.source in HOME:
            return 1
        return _FAMILY_NAME if self.source == Part.SURNAME else self.share + _TWINS * (self.source != Part.IDENTIFIER)

    def forms(self, column: Column) -> Column:
        """The form of each of the column's distinct values."""
        return column.changed_values(self.form)

    def frequency(self, counts: NDArray[Any], holders: int, population: int) -> NDArray[np.float64]:
        """How likely a stranger is to have a value that `counts` of a file's `holders` have.

        A small file says little about that, so there the typical share serves as a floor.
        """
        others, strangers = counts - 1, max(holders - 1, 1)
        typical = (others + _PRIOR_ROWS * self.share) / (strangers + _PRIOR_ROWS)
        return np.asarray(np.maximum(others / strangers, typical).clip(min=1 / population))


def _atoms(source: Source, topics: str, **forms: tuple[Callable[[str], str], float]) -> list[Atom]:
    return [Atom(name, source, form, frozenset(topics.split()), share) for name, (form, share) in forms.items()]


ATOMS = {
    atom.name: atom
    for atom in [
        *_atoms(
            Part.GIVEN_NAME,
            "given",
            given=(joined, 1e-3),
            given_formal=(formal_name, 1.5e-3),
            given_shape=(shape, 1.2e-3),
            given_sound=(sound, 4e-3),
            given_start=(start, 4e-3),
            given_end=(end, 5e-3),
            given_initial=(initial, 6e-2),
        ),
        *_atoms(
            Part.SURNAME,
            "surname",
            surname=(joined, 1.5e-4),
            surname_shape=(shape, 2e-4),
            surname_sound=(sound, 1.5e-3),
            surname_start=(start, 2e-3),
            surname_end=(end, 3e-3),
            surname_initial=(initial, 6e-2),
        ),
        *_atoms(Part.MIDDLE_NAME, "middle", middle_initial=(initial, 7e-2)),
        *_atoms(Part.SEX, "given", sex=(joined, 0.5)),
        *_atoms(Part.BIRTH_YEAR, "year", year=(joined, 1.3e-2)),
        *_atoms(BIRTHDAY, "birthday", birthday=(joined, 3.5e-3)),
        *_atoms(Part.BIRTH_MONTH, "birthday", month=(joined, 8.3e-2)),
        *_atoms(Part.BIRTH_DAY, "birthday", day=(joined, 3.3e-2)),
        *_atoms(Part.HOUSE_NUMBER, "house", number=(joined, 6e-3)),
        *_atoms(Part.ROAD, "place", road=(joined, 6e-4), road_start=(start, 3e-3), road_end=(end, 4e-3)),
        *_atoms(
            Part.POSTCODE, "place", postcode=(joined, 2e-3), postcode_start=(start, 2e-2), postcode_end=(end, 3e-3)
        ),
        *_atoms(Part.TOWN, "place", town=(joined, 1e-2), town_start=(start, 1.5e-2)),
        *_atoms(Part.BIRTH_PLACE, "place", birth_place=(joined, 4e-3)),
        *_atoms(Part.PHONE, "place house", phone=(joined, 1e-7), phone_start=(exchange, 1e-3), phone_end=(line, 1e-4)),
        *_atoms(Part.EMAIL, "email given surname", email=(joined, 1e-7)),
        *_atoms(Part.IDENTIFIER, "identifier", identifier=(joined, 1e-8)),
        *_atoms(Part.TEXT, "text", text=(joined, 2e-2)),
    ]
}

Rule = tuple[str, ...]
"""The names of a few atoms. Two records can be compared only if they agree on all the atoms of some rule."""


def atoms_of(sources: Collection[Source]) -> list[Atom]:
    return [atom for atom in ATOMS.values() if atom.source in sources]


def independent(rule: Rule) -> bool:
    topics = [topic for name in rule for topic in ATOMS[name].topics]
    return len(topics) == len(set(topics))
