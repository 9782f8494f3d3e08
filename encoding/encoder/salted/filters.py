"""The CLK: one short filter a field, whose Hamming distance to another grows as the two values differ."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from hashlib import shake_256

import numpy as np
from numpy.typing import NDArray

from ..fields import Part
from ..records import Column
from .rows import Source

Words = NDArray[np.uint64]
Make = Callable[[Sequence[str], int, bytes], Words]
_MOST_HASHES = 6
_FIRST_YEAR, _YEARS, _LIFETIME = 1700, 400, 100  # the code for years repeats outside that span
_LONGEST = 40  # characters; the rest of a value is ignored
_CHUNK = 1 << 11


@dataclass(frozen=True)
class Filter:
    """`make` turns distinct values into words of `bits` bits under a key."""

    name: str
    sources: tuple[Source, ...]
    bits: int
    make: Make

    def words(self, columns: Mapping[Source, Column], key: bytes) -> tuple[NDArray[np.int32], Words]:
        """Each row's code, which is 0 where the value is missing, and each code's word."""
        column = self.column(columns)
        return column.codes, self.words_of(column, key)

    def column(self, columns: Mapping[Source, Column]) -> Column:
        column = columns[self.sources[0]]
        for source in self.sources[1:]:
            column = column.combine(columns[source], lambda first, second: first and second and f"{first} {second}")
        return column

    def words_of(self, column: Column, key: bytes) -> Words:
        made = self.make(column.values[1:], self.bits, key + self.name.encode())
        return np.concatenate([np.zeros(1, np.uint64), made])


def bloom(marks: int, *, placed: bool = False) -> Make:
    """A keyed Bloom filter of a value's pairs of adjacent characters, or else of its characters by place.

    A short value gets more hashes for each token, so that every value sets about `marks` bits. Otherwise the distance
    between two unrelated values would show their lengths.
    """

    def make(values: Sequence[str], bits: int, key: bytes) -> Words:
        random = np.frombuffer(shake_256(key).digest((_MOST_HASHES + 1) << 14), np.uint8).reshape(_MOST_HASHES + 1, -1)
        luck, hashes = random[0], np.uint64(1) << (random[1:] % np.uint8(bits)).astype(np.uint64)
        tables = np.bitwise_or.accumulate(hashes)  # by number of hashes, less one, and token
        words = np.empty(len(values), np.uint64)
        for first in range(0, len(values), _CHUNK):
            text = [value.replace(" ", "")[:_LONGEST] for value in values[first : first + _CHUNK]]
            characters = np.array([value[::-1] for value in text] if placed else text, np.bytes_)
            codes = np.pad(characters.view(np.uint8).reshape(len(text), -1).astype(np.intp), [(0, 0), (1, 1)])
            tokens = (np.arange(codes.shape[1] - 1) if placed else codes[:, :-1]) * 128 + codes[:, 1:]
            is_token = codes[:, 1:] > 0 if placed else tokens > 0
            # In 256ths of a hash; each token's luck rounds it up or down.
            share = 256 * marks // np.count_nonzero(is_token, axis=1, keepdims=True)
            number = ((share + luck.take(tokens)) >> 8).clip(1, _MOST_HASHES)
            words[first : first + _CHUNK] = np.bitwise_or.reduce(tables[number - 1, tokens] * is_token, axis=1)
        return words

    return make


def fixed(positions: Callable[[str], Collection[int]]) -> Make:
    """A code without collisions, in which nearly all different values are equally far apart."""
    return lambda values, bits, key: np.array([sum(1 << p for p in set(positions(v))) for v in values], np.uint64)


def _years(values: Sequence[str], bits: int, key: bytes) -> Words:
    """Four dials of four places. Each year turns one by a keyed amount, so only a gap of a few years shows.

    The walk avoids the settings of the last lifetime, or a parent and a child could seem to share a year.
    """
    dials: tuple[int, ...] = (0, 0, 0, 0)
    words, last_seen = [], dict[tuple[int, ...], int]()
    for year, luck in enumerate(shake_256(key).digest(_YEARS)):
        turns = (((year + later) % 4, 1 + (luck + more) % 3) for later in range(4) for more in range(3))
        options = [(*dials[:dial], (dials[dial] + by) % 4, *dials[dial + 1 :]) for dial, by in turns]
        dials = min(options, key=lambda option: max(last_seen.get(option, -_LIFETIME), year - _LIFETIME))
        last_seen[dials] = year
        words.append(sum(1 << 4 * dial + place for dial, place in enumerate(dials)))
    return np.array([words[(int(value) - _FIRST_YEAR) % _YEARS] for value in values], np.uint64)


def _birthday(value: str) -> list[int]:
    """Day and month count the same either way round. One of them wrong is at distance 2, and both at 4."""
    month, day = map(int, value.split())
    return [month, 0 if day == month else day]


def _initial(value: str) -> list[int]:
    high, low = divmod(ord(value[0]) % 64, 8)
    return [high, 8 + low]


FILTERS = (
    Filter("given_name", (Part.GIVEN_NAME,), 64, bloom(16)),
    Filter("surname", (Part.SURNAME,), 64, bloom(16)),
    Filter("middle_name", (Part.MIDDLE_NAME,), 16, fixed(_initial)),
    Filter("sex", (Part.SEX,), 8, fixed(lambda value: ["fmx".index(value)])),
    Filter("birth_year", (Part.BIRTH_YEAR,), 16, _years),
    Filter("birthday", (Part.BIRTH_MONTH, Part.BIRTH_DAY), 32, fixed(_birthday)),
    Filter("house_number", (Part.HOUSE_NUMBER,), 16, bloom(6, placed=True)),
    Filter("road", (Part.ROAD,), 16, bloom(8)),
    Filter("town", (Part.TOWN,), 16, bloom(8)),
    Filter("postcode", (Part.POSTCODE,), 16, bloom(6, placed=True)),
    Filter("phone", (Part.PHONE,), 32, bloom(9, placed=True)),
    Filter("email", (Part.EMAIL,), 32, bloom(16)),
    Filter("birth_place", (Part.BIRTH_PLACE,), 16, bloom(8)),
    Filter("identifier", (Part.IDENTIFIER,), 32, bloom(9, placed=True)),
    Filter("text", (Part.TEXT,), 16, bloom(8)),
)


def filters_of(parts: Collection[Part]) -> list[Filter]:
    return [each for each in FILTERS if all(source in parts for source in each.sources)]
