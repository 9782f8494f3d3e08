"""How records become filters. Every variant is a change to a `Plan`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import shake_256
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..fields import Part
from .features import Feature, Place
from .tokens import Places

Bits = NDArray[np.uint8]
"""A row of 0s and 1s for each record."""
Step = Callable[[Bits, NDArray[np.uint8]], Bits]
"""Takes filters and their records' pseudonyms. A row's result must not depend on the other rows."""

DENSITY = 0.5  # insertions for each bit of a filter, which leave about 39% of them set


@dataclass(frozen=True)
class Chance:
    """Random numbers that a key and a name decide. A name's words have 0x1F between them."""

    key: bytes

    def stream(self, size: int, name: str) -> bytes:
        """Asking for more gives the same bytes first."""
        return shake_256(self.key + name.encode()).digest(size)

    def numbers(self, count: int, name: str) -> bytes:
        """Little-endian 64-bit numbers."""
        return self.stream(8 * count, name)

    def below(self, limit: int, counts: Iterable[int], names: Iterable[str]) -> Places:
        """For each name in turn, so many numbers."""
        numbers = np.frombuffer(b"".join(map(self.numbers, counts, names)), "<u8")
        return np.asarray(numbers % np.uint64(limit), np.intp)

    def permutation(self, length: int) -> Places:
        return np.argsort(np.frombuffer(self.numbers(length, "perm"), "<u8"), kind="stable")


Hashing = Callable[[Chance, str, list[str], list[int], int], Places]
"""Takes a domain, tokens with their salts in front, a count for each, and a length. Gives positions below that."""


def random_hashing(shared: Chance, domain: str, tokens: list[str], counts: list[int], length: int) -> Places:
    return shared.below(length, counts, [f"{domain}\x1f{token}" for token in tokens])


@dataclass(frozen=True)
class Plan:
    features: tuple[Feature, ...]
    length: int  # of the filter that the tokens are hashed into
    shared: Chance  # the same for every custodian
    own: Chance  # this custodian's alone
    per_token: int = 0  # the bits that each token sets; 0 shares them out by the features' weights
    hashing: Hashing = random_hashing
    salt: tuple[Part, ...] = ()
    steps: tuple[Step, ...] = ()
    made: tuple[int, int] | None = None  # after the steps: `bits` and `reach`
    field_words: dict[str, slice] = field(default_factory=dict)  # where each field has 64-bit words to itself
    mirrored: bool = False  # whether a row may be its filter's complement
    facts: Mapping[str, str] = field(default_factory=dict)  # for the terms that custodians sign

    @property
    def bits(self) -> int:
        """The length of a filter after the steps so far."""
        return self.made[0] if self.made else self.length

    @property
    def reach(self) -> int:
        """The most bits in which two records' filters can differ."""
        if self.made:
            return self.made[1]
        return self.length if self.per_token else min(self.length, 2 * sum(self.place(f).marks for f in self.features))

    def place(self, feature: Feature) -> Place:
        share = feature.weight / sum(each.weight for each in self.features)
        return feature.place or Place(0, self.length, max(1, round(DENSITY * self.length * share)))

    def then(self, step: Step, *, bits: int | None = None, reach: int | None = None) -> Self:
        """Adds a step that makes filters of `bits` bits. After any step, no field has words to itself."""
        bits = bits or self.bits
        return replace(self, steps=(*self.steps, step), made=(bits, min(bits, reach or bits)), field_words={})

    def with_feature(self, feature: Feature) -> Self:
        """Replaces the feature of that name, or adds one."""
        return replace(self, features=tuple(({f.name: f for f in self.features} | {feature.name: feature}).values()))

    def feature(self, name: str) -> Feature | None:
        return next((each for each in self.features if each.name == name), None)


def apportion(total: int, weights: Sequence[float]) -> list[int]:
    """Whole shares that add up to the total."""
    exact = total * np.array(weights, np.float64) / sum(weights)
    shares = exact.astype(np.int64)
    shares[np.argsort(shares - exact, kind="stable")[: total - shares.sum()]] += 1
    return [*map(int, shares)]
