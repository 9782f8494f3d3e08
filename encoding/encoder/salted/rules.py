"""Choose a schema's ordered pool of rules, so that a record with errors still shares a tag with its partner."""

import heapq
from collections.abc import Collection, Iterator, Sequence
from math import prod

import numpy as np

from .atoms import ATOMS, Rule, atoms_of, independent
from .rows import Source
from .simulation import PAIRS, SimulatedPairs
from .spectrum import Spectrum

POOL = 120
MOST_ATOMS = 5
_WHEN_FULL = 0.2  # a pair that has used its entries still counts a little, as real ones use theirs at another pace
_HOUSEMATES = 0.04  # a rule that this share of housemates agree on costs up to twice as much as one that none do


def choose_rules(
    sources: Collection[Source],
    population: int,
    rarity_limit: float,
    entries: int,
    spectra: Sequence[Spectrum],
    *,
    housemates_elsewhere: float = 0,
) -> tuple[Rule, ...]:
    """Takes again and again the rule that rescues the most simulated pairs for the entries that it uses.

    A rule also pays for the housemates in other files that it would show to the server: their address is rare, and
    still they share it.
    """
    atoms = sorted(atoms_of(sources), key=lambda atom: atom.share)  # the rarest first, so that rules end early
    pairs = SimulatedPairs(atoms, population, rarity_limit, spectra)
    uncovered = np.ones(PAIRS, np.float32)
    used = np.zeros(PAIRS, np.int32)

    def exposure(rule: Rule) -> float:
        return housemates_elsewhere * (prod(ATOMS[name].at_home for name in rule) / _HOUSEMATES) ** 2

    def possible(names: Sequence[str], rule: Rule = ()) -> Iterator[Rule]:
        for position, name in enumerate(names):
            if independent(longer := (*rule, name)):
                yield longer
                if len(longer) < MOST_ATOMS and (exposure(longer) > 0.1 or pairs.is_close_to_limit(longer)):
                    yield from possible(names[position + 1 :], longer)

    def worth(rule: Rule) -> float:
        rare, meet, reliability = pairs.under(rule)
        share = np.count_nonzero(rare) / PAIRS
        cost = (share + 0.02) ** 0.25 + share * exposure(rule)
        return float((uncovered * meet).sum() * reliability / cost)

    # A rule's worth only falls as others are taken, so stale worths are upper bounds.
    queue = sorted((-worth(rule), rule) for rule in possible([atom.name for atom in atoms]))
    pool: list[Rule] = []
    while queue and queue[0][0] < 0 and len(pool) < POOL:
        _, rule = heapq.heappop(queue)
        now = worth(rule)
        if queue and now < -queue[0][0]:
            heapq.heappush(queue, (-now, rule))
            continue
        pool.append(rule)
        rare, meet, reliability = pairs.under(rule)
        uncovered[meet] *= 1 - reliability
        used += rare
        uncovered[rare & (used == entries)] *= _WHEN_FULL
    return tuple(pool)
