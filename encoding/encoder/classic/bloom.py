"""A value's Bloom filter. Each distinct token is hashed once, and so is each value that is common enough to matter."""

import hmac
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, reduce
from itertools import chain, repeat
from operator import or_
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

Packed = NDArray[np.uint8]
"""A row of bytes for each filter. Bit i is in byte i // 8, under the mask 0x80 >> i % 8."""

_CACHE_BYTES = 1 << 24
_ENTRY_BYTES = 256  # beside the filter itself


def size_of(bits: int) -> int:
    return (bits + 7) // 8


def remembered(work: Callable[..., T], bits: int) -> Callable[..., T]:
    """Keeps the latest filters of this length, in a bounded amount of memory."""
    return lru_cache(_CACHE_BYTES // (_ENTRY_BYTES + size_of(bits)))(work)


def marker(
    positions: Callable[[Any, int], Iterable[int]], bits: int, marks: int, *, per_token: bool
) -> Callable[[Sequence[Any]], bytes]:
    """From tokens to a filter. They set `marks` bits each, or else share that many, the first taking any left over."""
    size = size_of(bits)
    first_bit = 1 << 8 * size - 1
    mask = remembered(lambda token, count: reduce(or_, map(first_bit.__rshift__, positions(token, count)), 0), bits)

    def mark(tokens: Sequence[Any]) -> bytes:
        each, spare = (marks, 0) if per_token or not tokens else divmod(marks, len(tokens))
        filled: int = reduce(or_, map(mask, tokens, chain(repeat(each + 1, spare), repeat(each))), 0)
        return filled.to_bytes(size)

    return mark


def overlaid(columns: Iterable[Iterable[bytes]], rows: int, bits: int) -> Packed:
    """The OR of each row's filters, which are given column by column."""
    filters = np.zeros((rows, size_of(bits)), np.uint8)
    for column in columns:
        filters |= np.frombuffer(b"".join(column), np.uint8).reshape(filters.shape)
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
