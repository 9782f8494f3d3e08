"""A custodian's cleaned file in memory: each distinct value once, and one small code for each cell."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, islice
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from .fields import Part
from .strings import Strings

LEAST_ESTIMATE = 0.0001  # of the precision and recall of `Persons`, by which the report divides
T = TypeVar("T")

_BATCH = 256
_MOST_UNPACKED = 1 << 18  # distinct values that a growing column keeps as Python objects
_MOST_LISTED = 1 << 17  # and that a finished one does


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    """Lists short enough to stay in the processor's cache, and to die before the garbage collector looks at them."""
    remaining = iter(items)
    while batch := list(islice(remaining, _BATCH)):
        yield batch


@dataclass(frozen=True)
class Column:
    """Row i holds `values[codes[i]]`. Values are distinct, and code 0 is the empty value, which means missing."""

    codes: NDArray[np.int32]
    values: Sequence[str]

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Column":
        builder = ColumnBuilder()
        for batch in batches(cells):
            builder.extend(batch)
        return builder.finish()

    @classmethod
    def empty(cls, rows: int) -> "Column":
        return cls(np.zeros(rows, np.int32), [""])

    def map(self, change: Callable[[str], str]) -> "Column":
        """Change each distinct value once. Missing stays missing."""
        return self.changed_values(change).take(self.codes)

    def changed_values(self, change: Callable[[str], str]) -> "Column":
        """A column with one row for each distinct value, which holds it changed."""
        return self.of(chain([""], map(change, self.values[1:])))

    def combine(self, other: "Column", join: Callable[[str, str], str]) -> "Column":
        """Join each distinct pair of values once."""
        width = len(other.values)
        keys = self.codes * np.int64(width) + other.codes
        pairs, _ = np.unique(keys, return_counts=True)  # sorts: lighter than the hash table that it would use otherwise
        joined = self.of(join(self.values[pair // width], other.values[pair % width]) for pair in map(int, pairs))
        return joined.take(np.searchsorted(pairs, keys))

    def take(self, rows: NDArray[np.integer]) -> "Column":
        return Column(self.codes[rows], self.values)

    def without(self, rows: NDArray[np.bool_]) -> "Column":
        """The same column with the marked rows missing."""
        return Column(np.where(rows, np.int32(0), self.codes), self.values)

    def otherwise(self, other: "Column") -> "Column":
        """The same column with its gaps filled from another."""
        return self.combine(other.without(self.codes != 0), lambda own, others: own or others)

    def counts(self) -> NDArray[np.intp]:
        """How many rows hold each value."""
        return np.bincount(self.codes, minlength=len(self.values))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        return self.values[int(self.codes[row])]


class ColumnBuilder:
    """Collects a column batch by batch. Values are numbered in the order in which they first occur."""

    def __init__(self) -> None:
        self._codes = array("I")  # fills three times as fast as "i"
        self._index: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        self._packed = np.empty(0, np.dtypes.StringDType())
        self._hashes: list[NDArray[np.uint32]] = []

    def extend(self, cells: Iterable[str]) -> None:
        self._codes.fromlist(list(map(self._index.__getitem__, cells)))
        if len(self._index) > _MOST_UNPACKED:
            self._pack()

    def finish(self) -> Column:
        codes = np.frombuffer(self._codes, np.int32)
        was_packed = len(self._packed) > 0
        if not was_packed and len(self._index) <= _MOST_LISTED:
            return Column(codes, list(self._index))
        self._pack()
        values = Strings(self._packed)
        if not was_packed:
            return Column(codes, values)
        # A value that came back after the index was emptied has several numbers.
        first = values.first_places(np.concatenate(self._hashes))
        is_first = first == np.arange(len(first), dtype=np.int32)
        if is_first.all():
            return Column(codes, values)
        renumbered = np.cumsum(is_first, dtype=np.int32)[first] - 1
        return Column(renumbered[codes], Strings(values.array[is_first]))

    def _pack(self) -> None:
        start = len(self._packed)
        self._packed.resize(start + len(self._index), refcheck=False)  # in place, so never held twice
        self._packed[start:] = list(self._index)
        self._hashes.append(np.fromiter(map(hash, self._index), np.int64, len(self._index)).astype(np.uint32))
        self._index.clear()


@dataclass(frozen=True)
class Records:
    """Cleaned rows. A part that the file lacks is absent from `parts`."""

    ids: Sequence[str]
    lines: NDArray[np.int32]  # where each record starts in the file, for messages
    parts: dict[Part, Column]
    former: dict[Part, Column] = field(default_factory=dict)  # an earlier name or address, where the file has one
    persons: "Persons | None" = None  # in a file with repeats
    written: dict[str, Column] = field(default_factory=dict)  # uncleaned columns that an encoding asked for

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def one_each(self) -> "Records":
        """One record a person, which is what gets encoded."""
        return self.persons.records if self.persons else self

    def take(self, rows: NDArray[np.intp]) -> "Records":
        """Some of the records, not yet grouped into persons."""
        parts, former = ({part: each.take(rows) for part, each in both.items()} for both in (self.parts, self.former))
        written = {name: each.take(rows) for name, each in self.written.items()}
        return Records([*map(self.ids.__getitem__, rows.tolist())], self.lines[rows], parts, former, written=written)

    def of(self, persons: NDArray[np.intp]) -> NDArray[np.intp]:
        """From places in `one_each` to all those persons' records."""
        return np.flatnonzero(np.isin(self.persons.of_record, persons)) if self.persons else persons


@dataclass(frozen=True)
class Persons:
    """Who is who in a file with repeats."""

    of_record: NDArray[np.int32]
    records: Records
    precision: float  # of the grouping, as estimated from the file
    recall: float
    # Pairs of records, in two rows, whose persons were compared and have no pair in favour.
    refuted: NDArray[np.int32] = field(default_factory=lambda: np.empty((2, 0), np.int32))
