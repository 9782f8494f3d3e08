"""Bloom filters in bulk. In each batch of records, every distinct value is cut once and every token hashed once."""

import hmac
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ..records import Column
from .tokens import Places, Tokens, cut, numbered, ramps

Packed = NDArray[np.uint8]
"""A row of bytes for each filter. Bit i is in byte i // 8, under the mask 0x80 >> i % 8."""

Positions = Callable[[list[str], list[int]], Places]
"""For each token in turn, so many positions. Asking for more must give the same ones first."""

BATCH_BITS = 1 << 25  # of filters made at a time
_MOST_TOKENS = 1 << 21  # cut at a time
_BLOCK = 1 << 15  # insertions at a time, so that the work stays in the processor's cache


def size_of(bits: int) -> int:
    return (bits + 7) // 8


@dataclass(frozen=True)
class Marker:
    """One column's share of a filter. Tokens set `marks` bits each, or else share them, the first taking any spare."""

    tokens: Tokens
    positions: Positions
    marks: int
    per_token: bool

    def filters(self, values: Sequence[str], bits: int) -> Packed:
        if len(values) > 1 and len(values) * len(self.tokens(max(values, key=len))) > _MOST_TOKENS:
            half = len(values) // 2
            return np.concatenate([self.filters(values[:half], bits), self.filters(values[half:], bits)])
        distinct, numbers, lengths = cut(self.tokens, values)
        counts, totals = np.full(len(numbers), self.marks, np.intp), self.marks * lengths
        if not self.per_token:
            each, spare = np.divmod(self.marks, lengths.clip(1))
            counts = np.repeat(each, lengths) + (ramps(lengths) < np.repeat(spare, lengths))
            totals = self.marks * (lengths > 0)
        needed = np.zeros(len(distinct), np.intp)
        np.maximum.at(needed, numbers, counts)
        positions = self.positions(distinct, needed.tolist())
        starts, edges = (np.cumsum(needed) - needed).take(numbers), np.append(0, np.cumsum(lengths))

        filters, width = np.empty((len(values), size_of(bits)), np.uint8), 8 * size_of(bits)
        step = max(1, _BLOCK // max(totals.max(), width // 16))
        spread = np.empty(step * width, np.bool_)
        for first in range(0, len(values), step):
            last = min(first + step, len(values))
            own = slice(edges[first], edges[last])
            places = positions.take(ramps(counts[own], starts[own]))
            places += np.repeat(np.arange(0, (last - first) * width, width), totals[first:last])
            spread.fill(False)
            spread[places] = True
            filters[first:last] = np.packbits(spread).reshape(step, -1)[: last - first]
        return filters


def overlaid(columns: Iterable[tuple[Marker, Column]], rows: Places, bits: int) -> Packed:
    """The filters of these rows, with every column's bits in each."""
    filters = np.zeros((len(rows), size_of(bits)), np.uint8)
    for marker, column in columns:
        codes = np.append(0, column.codes[rows])
        numbers, examples = numbered(codes)
        if values := [*map(column.values.__getitem__, codes[examples[1:]].tolist())]:
            made = marker.filters(values, bits)
            filters |= np.concatenate([np.zeros_like(made[:1]), made]).take(numbers[1:], axis=0)
    return filters


def double_hash(
    keys: tuple[bytes, bytes], token: bytes, count: int, length: int, *, never_still: bool = False
) -> list[int]:
    """Equal steps from a start. With `never_still`, a step of 0 is drawn again, as it would set a single bit."""

    def hashed(key: bytes, text: bytes, digest: str) -> int:
        return int.from_bytes(hmac.digest(key, text, digest)) % length

    start, step, tries = hashed(keys[0], token, "sha1"), hashed(keys[1], token, "md5"), 0
    while never_still and not step:
        step, tries = hashed(keys[1], token + chr(tries).encode(), "md5"), tries + 1
    return [(start + number * step) % length for number in range(count)]


def one_by_one(positions: Callable[[str, int], Iterable[int]]) -> Positions:
    return lambda tokens, counts: np.fromiter(chain.from_iterable(map(positions, tokens, counts)), np.intp)
