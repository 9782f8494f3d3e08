"""Cutting values into tokens. Any function of one value will do, and runs of characters are cut in bulk."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Tokens = Callable[[str], Sequence[str]]
"""The tokens of a value that is not empty, in order and with their repeats."""

Places = NDArray[np.intp]

_LARGEST_TABLE = 1 << 18


class Cut(NamedTuple):
    """The tokens of many values."""

    distinct: list[str]
    numbers: Places  # in `distinct`, of one value's tokens after another's
    lengths: Places  # how many each value has


@dataclass(frozen=True)
class Grams:
    """Every run of n characters, of a value that is first prepared, and padded at both ends."""

    n: int
    pad: str
    positional: bool = False
    prepare: Callable[[str], str] = str

    def __call__(self, value: str) -> list[str]:
        text = self._pads + self.prepare(value) + self._pads
        return [self._token(text, at, at) for at in range(len(text) - self.n + 1)]

    @property
    def _pads(self) -> str:
        return self.pad * (self.n - 1)

    def _token(self, text: str, at: int, place: int) -> str:
        return f"{place + 1} {text[at : at + self.n]}" if self.positional else text[at : at + self.n]

    def cut(self, values: Sequence[str]) -> Cut:
        prepared = [*map(self.prepare, values)]
        text = self._pads + self._pads.join(prepared) + self._pads  # neighbours share the padding between them
        lengths = np.fromiter(map(len, prepared), np.intp, len(prepared)) + (self.n - 1)
        places = ramps(lengths)
        letters, some = numbered(np.frombuffer(text.encode("utf-32-le"), "<u4"))
        keys = places if self.positional else np.zeros_like(places)
        for at in range(self.n):
            keys, examples = numbered(keys.astype(np.int64) * len(some) + letters[at : at + len(places)])
        if self.positional:
            return Cut(
                [*map(self._token, [text] * len(examples), examples.tolist(), places[examples].tolist())], keys, lengths
            )
        return Cut([text[at : at + self.n] for at in examples.tolist()], keys, lengths)


def cut(tokens: Tokens, values: Sequence[str]) -> Cut:
    if isinstance(tokens, Grams):
        return tokens.cut(values)
    listed, index = [*map(tokens, values)], defaultdict[str, int](count().__next__)
    numbers = np.fromiter(map(index.__getitem__, chain.from_iterable(listed)), np.intp)
    return Cut([*index], numbers, np.fromiter(map(len, listed), np.intp, len(listed)))


def numbered(keys: NDArray[np.integer]) -> tuple[Places, Places]:
    """Numbers the distinct keys from 0 upwards. Gives each key's number, and a place that has each number."""
    if (span := int(keys.max(initial=0)) + 1) > max(_LARGEST_TABLE, 8 * len(keys)):
        _, examples, numbers = np.unique(keys, return_index=True, return_inverse=True)
        return numbers, examples
    keys, table = keys.astype(np.intp, copy=False), np.full(span, -1, np.intp)
    table[keys] = np.arange(len(keys))
    present = np.flatnonzero(table >= 0)
    examples = table[present]
    table[present] = np.arange(len(present))
    return table.take(keys), examples


def ramps(lengths: Places, starts: Places | int = 0) -> Places:
    """For each length, so many numbers upwards from its start."""
    steps = np.repeat(starts + lengths - np.cumsum(lengths), lengths)
    steps += np.arange(len(steps))
    return steps
