"""How records become filters. Every variant is a change to a `Plan`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import shake_256
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..fields import Part
from .features import Feature, Place

Bits = NDArray[np.uint8]
"""A row of 0s and 1s for each record."""
Step = Callable[[Bits, NDArray[np.uint8]], Bits]
"""Takes filters and their records' pseudonyms. A row's result must not depend on the other rows."""

DENSITY = 0.5  # insertions for each bit of a filter, which leave about 39% of them set


@dataclass(frozen=True)
class Chance:
    """Random numbers that a key and some words decide."""

    key: bytes

    def take(self, size: int, *words: object) -> bytes:
        return shake_256(self.key + "\x1f".join(map(str, words)).encode()).digest(size)

    def numbers(self, count: int, *words: object) -> NDArray[np.uint64]:
        """Asking for more gives the same ones first."""
        return np.frombuffer(self.take(8 * count, *words), "<u8")

    def below(self, limit: int, count: int, *words: object) -> NDArray[np.intp]:
        return (self.numbers(count, *words) % np.uint64(limit)).astype(np.intp)

    def permutation(self, length: int) -> NDArray[np.intp]:
        return np.argsort(self.numbers(length, "perm"), kind="stable")


Hashing = Callable[[Chance, tuple[str, str, str], int, int], Iterable[int]]
"""From a token's domain, salt and text, and a count, to so many positions below a length."""


def random_hashing(shared: Chance, token: tuple[str, str, str], count: int, length: int) -> list[int]:
    positions: list[int] = shared.below(length, count, *token).tolist()
    return positions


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
    field_words: Mapping[str, slice] = field(default_factory=dict)  # where each field has 64-bit words to itself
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
