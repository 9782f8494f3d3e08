"""Carries out a plan on cleaned records."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..records import Column, Records
from . import bloom
from .features import THINNEST, Feature, joined
from .plan import Plan
from .tokens import Places

_STEP = 1 << 10  # records through the steps at a time, where a bit takes a byte
_SALTED = "\x1f"  # between a salt and a value or token


class Filters:
    def __init__(self, plan: Plan, records: Records) -> None:
        self._plan, self._salts = plan, joined([*map(records.parts.get, plan.salt)], len(records))
        self._columns = [self._column(each, each.values(records)) for each in plan.features]

    def of(self, records: Places, pseudonyms: NDArray[np.uint8]) -> bloom.Packed:
        filters = bloom.overlaid(self._columns, records, self._plan.length)
        if not self._plan.steps:
            return filters
        pieces = (slice(first, first + _STEP) for first in range(0, len(records), _STEP))
        return np.concatenate([self._stepped(filters[piece], pseudonyms[piece]) for piece in pieces])

    def _stepped(self, filters: bloom.Packed, pseudonyms: NDArray[np.uint8]) -> bloom.Packed:
        bits = np.unpackbits(filters, axis=1, count=self._plan.length)
        for step in self._plan.steps:
            bits = step(bits, pseudonyms)
        return np.packbits(bits, axis=1)

    def _column(self, feature: Feature, values: Column) -> tuple[bloom.Marker, Column]:
        plan, tokens = self._plan, feature.tokens
        start, length, marks = plan.place(feature)

        def positions(tokens: list[str], counts: list[int]) -> Places:
            salted = tokens if plan.salt else [_SALTED + token for token in tokens]
            return start + plan.hashing(plan.shared, feature.domain or feature.name, salted, counts, length)

        def with_salt(text: str) -> list[str]:
            salt, value = text.split(_SALTED)
            return [salt + _SALTED + token for token in feature.tokens(value)]

        if plan.salt:
            values, tokens = (
                values.combine(self._salts, lambda value, salt: value and salt + _SALTED + value),
                with_salt,
            )
        return bloom.Marker(tokens, positions, plan.per_token or marks, bool(plan.per_token)), values


def too_thin(records: Records, features: Sequence[Feature]) -> Places:
    """Two records that hold only a sex or a surname would agree perfectly."""
    weights = np.zeros(len(records))
    for each in features:
        if each.parts and all(part in records.parts for part in each.parts):
            weights += each.weight * np.all([records.parts[part].codes != 0 for part in each.parts], axis=0)
    return np.flatnonzero(weights < THINNEST)
