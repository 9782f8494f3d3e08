"""Simulated pairs of records of one person, with values from common to rare and with errors, to try rules on."""

from collections.abc import Sequence
from functools import reduce
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from ..fields import Part
from .atoms import ATOMS, HOME, Atom, Rule, shape
from .rows import BIRTHDAY, Source
from .spectrum import Spectrum

Flags = NDArray[np.bool_]

PAIRS = 16_000
_ERROR_RATE = 0.3  # well above life, because only pairs with several errors are hard to cover
_SEX_ERROR_RATE = 0.05
_MOVE_RATE = 0.15
_SWAP_RATE = 0.03
_WITHHELD = 0.15  # how often one side withholds a tag that the other sends
_HOUSEHOLD_WITHHELD = 0.5  # the same, for a value that housemates share

# An error in a word is a point on a line from 0 to 1: a slip in the first letter (to 0.1), early (to 0.35) or late
# (to 0.65), a nickname or a second surname (to 0.8), or all lost. These are the stretches that coarser forms survive.
_SURVIVES = {
    "given_end": (0.0, 0.3),
    "given_initial": (0.1, 0.75),
    "given_sound": (0.22, 0.52),
    "given_start": (0.35, 0.72),
    "given_formal": (0.65, 0.78),
    "surname_end": (0.0, 0.3),
    "surname_initial": (0.1, 0.68),
    "surname_sound": (0.22, 0.52),
    "surname_start": (0.35, 0.68),
    "road_start": (0.35, 0.7),
    "road_end": (0.0, 0.3),
    "town_start": (0.35, 0.7),
    "postcode_start": (0.4, 0.7),
    "postcode_end": (0.0, 0.3),
    "phone_start": (0.35, 0.65),
    "phone_end": (0.0, 0.35),
}
_SLIP, _MISREAD, _NOT_ALL_LOST = 0.65, 0.3, 0.8  # of the slips, some only confuse two shapes
_DATE = (Part.BIRTH_YEAR, Part.BIRTH_MONTH, Part.BIRTH_DAY)
_NAMES = (Part.GIVEN_NAME, Part.SURNAME)
_EVEN = (*_DATE, BIRTHDAY, Part.SEX)  # their values are all about as common


class SimulatedPairs:
    def __init__(self, atoms: Sequence[Atom], population: int, limit: float, spectra: Sequence[Spectrum]) -> None:
        random = np.random.default_rng(0)
        self._limit = np.float32(limit / population)
        self._unswapped = random.random(PAIRS) >= _SWAP_RATE
        self._agrees = _agreement(atoms, random)
        self._shares: dict[str, NDArray[np.float32]] = {}
        # All forms of one value are common or rare together, and missing together.
        draws = {source: random.random((3, PAIRS)) for source in (*Part, BIRTHDAY)}
        for atom in atoms:
            commonness, here, there = draws[atom.source]
            shares = _typical_shares(atom, commonness, population)
            for share_of_pairs, larger, smaller in _file_pairs(spectra):
                known = larger.frequencies(atom, commonness[share_of_pairs], population)
                if known is not None:
                    shares[share_of_pairs] = known
                shares[share_of_pairs][here[share_of_pairs] >= larger.completeness(atom)] = np.inf
                self._agrees[atom.name][share_of_pairs] &= there[share_of_pairs] < smaller.completeness(atom)
            self._shares[atom.name] = shares.astype(np.float32)

    def is_close_to_limit(self, rule: Rule) -> bool:
        """Whether a further atom would make the rule rare, or much safer, for more than a few records."""
        shares = reduce(np.multiply, [self._shares[name] for name in rule])
        held = np.count_nonzero(shares < np.inf)
        return bool(np.count_nonzero(shares <= self._limit / 4) < 0.8 * held)

    def under(self, rule: Rule) -> tuple[Flags, Flags, float]:
        """Which pairs are rare under a rule, which of those agree, and the chance that both sides then send the tag."""
        shares, agrees = self._shares[rule[0]], self._agrees[rule[0]]
        for name in rule[1:]:
            shares, agrees = shares * self._shares[name], agrees & self._agrees[name]
        names = {name for name in rule if ATOMS[name].source in _NAMES}
        if names and names != {"given", "surname"}:
            agrees = agrees & self._unswapped
        of_household = all(ATOMS[name].source in (*HOME, Part.SURNAME) for name in rule)
        rare = shares <= self._limit
        return rare, rare & agrees, 1 - (_HOUSEHOLD_WITHHELD if of_household else _WITHHELD)


def _file_pairs(spectra: Sequence[Spectrum]) -> list[tuple[slice, Spectrum, Spectrum]]:
    """Deals the simulated pairs evenly among the pairs of files."""
    ordered = sorted(spectra, key=lambda spectrum: (-spectrum.records, sorted(spectrum.bands.items())))
    files = [*combinations(ordered, 2)] or [(only, only) for only in ordered]
    return [(slice(turn, None, len(files)), *pair) for turn, pair in enumerate(files)]


def _typical_shares(atom: Atom, quantiles: NDArray[np.float64], population: int) -> NDArray[np.float64]:
    """The rarer a kind of value typically is, the more its frequencies vary."""
    spread = 0 if atom.source in _EVEN else -0.15 * np.log(atom.share)
    return np.asarray(atom.share * (quantiles / (1 - quantiles)) ** spread).clip(1 / population, 1)


def _agreement(atoms: Sequence[Atom], random: np.random.Generator) -> dict[str, Flags]:
    error: dict[Source, NDArray[np.float64]] = {part: random.random(PAIRS) / _ERROR_RATE for part in Part}
    error[Part.SEX] *= _ERROR_RATE / _SEX_ERROR_RATE
    intact = {source: point >= 1 for source, point in error.items()}
    for part in _DATE:  # one error befalls the date, and each part has an even chance of coming through it
        date = error[Part.BIRTH_YEAR]
        intact[part] = (date >= 1) | (date < _NOT_ALL_LOST) & (random.random(PAIRS) < 0.5)
    intact[BIRTHDAY] = intact[Part.BIRTH_MONTH] & intact[Part.BIRTH_DAY]
    stayed, misread = random.random(PAIRS) >= _MOVE_RATE, {name: random.random(PAIRS) < _MISREAD for name in _NAMES}
    agrees = {}
    for atom in atoms:
        same = intact[atom.source].copy()
        if atom.name in _SURVIVES:
            low, high = _SURVIVES[atom.name]
            same |= (low <= error[atom.source]) & (error[atom.source] < high)
        if atom.form is shape:
            same |= (error[atom.source] < _SLIP) & misread[Part(atom.source)]
        agrees[atom.name] = same & stayed if atom.source in HOME else same
    return agrees
