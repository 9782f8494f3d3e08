"""Carries out a plan on cleaned records."""

from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from ..fields import Part
from ..records import Column, Records
from . import bloom
from .features import THINNEST, Feature
from .plan import Plan


class Filters:
    def __init__(self, plan: Plan, records: Records) -> None:
        self._plan, salts = plan, _joined(records, plan.salt)
        self._columns = [self._column(each, _joined(records, each.parts), salts) for each in plan.features]

    def of(self, records: NDArray[np.intp], pseudonyms: NDArray[np.uint8]) -> bloom.Packed:
        plan = self._plan
        columns = (map(filter_of, codes[records].tolist()) for codes, filter_of in self._columns)
        filters = bloom.overlaid(columns, len(records), plan.length)
        if not plan.steps:
            return filters
        bits = np.unpackbits(filters, axis=1, count=plan.length)
        for step in plan.steps:
            bits = step(bits, pseudonyms)
        return np.packbits(bits, axis=1)

    def _column(
        self, feature: Feature, values: Column, salts: Column
    ) -> tuple[NDArray[np.int32], Callable[..., bytes]]:
        """Each record's code, and the way from a code to its filter."""
        plan, domain = self._plan, feature.domain or feature.name
        start, length, marks = plan.place(feature)

        def positions(token: str, count: int) -> list[int]:
            text, _, salt = token.partition("\0")
            return [start + at for at in plan.hashing(plan.shared, (domain, salt, text), count, length)]

        mark = bloom.marker(positions, plan.length, plan.per_token or marks, per_token=bool(plan.per_token))
        if plan.salt:
            values = values.combine(salts, lambda value, salt: value and f"{value}\0{salt}")

        def filter_of(code: int) -> bytes:
            value, between, salt = values.values[code].partition("\0")
            tokens = feature.tokens(value) if value else ()
            return mark([token + between + salt for token in tokens] if salt else tokens)

        return values.codes, bloom.remembered(filter_of, plan.length)


def too_thin(records: Records, features: Sequence[Feature]) -> NDArray[np.intp]:
    """Two records that hold only a sex or a surname would agree perfectly."""
    weights = np.zeros(len(records))
    for each in features:
        if all(part in records.parts for part in each.parts):
            weights += each.weight * np.all([records.parts[part].codes != 0 for part in each.parts], axis=0)
    return np.flatnonzero(weights < THINNEST)


def _joined(records: Records, parts: Sequence[Part]) -> Column:
    empty = Column.empty(len(records))
    columns = [records.parts.get(part, empty) for part in parts] or [empty]
    return reduce(lambda left, right: left.combine(right, lambda a, b: a and b and f"{a} {b}"), columns)
