"""The pairs that the server expects: it runs the public rules and filters on its register, under its own keys."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...progress import Progress
from ...records import Records
from ...salted.filters import Filter
from ...salted.rows import Rows
from ...salted.schema import SaltedSchema
from ...salted.selection import RuleValues
from ..arrays import Places, equal_pairs, totals

GAP = 65  # in place of a distance, which is at most 64
_GUESSED_KEYS = 12
_LARGEST_GROUP = 8
_LOOSER, _SPARE_ENTRIES = 2, 4  # a custodian's frequencies are not quite the register's
_MOST_TAGS = 15


@dataclass(frozen=True)
class Expected:
    """Pairs of the register's people, ascending. `usual` and `tried` have a row for each field."""

    size: int  # of the register
    ends: Places
    tags: NDArray[np.uint8]  # twice the number of tags that the pair is likely to share
    usual: NDArray[np.uint8]  # the mean distance over many keys, which is 0 only for equal values
    tried: NDArray[np.uint8]  # the distance under one more key

    def __len__(self) -> int:
        return len(self.tags)

    @property
    def keys(self) -> NDArray[np.int64]:
        return np.asarray(self.ends[0].astype(np.int64) * self.size + self.ends[1])


def expect(register: Records, schema: SaltedSchema, progress: Progress) -> Expected:
    rows = Rows.of(Records((), register.lines, register.parts), schema.parts)
    values, size = RuleValues(schema.rules, rows, schema.population, b""), len(rows)
    rare, nearly_rare = values.rare(schema.tag_limit), values.rare(_LOOSER * schema.tag_limit)
    used, keys, chances = np.zeros(size, np.int32), [], []
    for number in range(len(schema.rules)):
        progress("Running the rules on the register", number, len(schema.rules))
        held = np.flatnonzero(nearly_rare.under(number) & (used < schema.entries + _SPARE_ENTRIES))
        pairs = held[equal_pairs(values.word(number, held), _LARGEST_GROUP)]
        is_rare = rare.under(number)
        room = ((schema.entries + _SPARE_ENTRIES - used[pairs].max(axis=0)) / (_SPARE_ENTRIES + 2)).clip(max=1)
        keys.append(pairs[0].astype(np.int64) * size + pairs[1])
        chances.append(room * np.where(is_rare[pairs[0]], 1, 0.2))
        used += is_rare
    distinct, places = np.unique(np.concatenate(keys), return_inverse=True)
    ends = np.stack(np.divmod(distinct, size)).astype(np.intp)
    tags = np.rint(2 * totals(places, np.concatenate(chances), len(distinct))).clip(max=_MOST_TAGS)
    usual, tried = np.stack([_distances(each, rows, ends) for each in schema.layout.filters], axis=1)
    return Expected(size, ends, tags.astype(np.uint8), usual, tried)


def _distances(each: Filter, rows: Rows, ends: Places) -> NDArray[np.uint8]:
    column = each.column(rows.columns)
    codes, total = column.codes[ends].astype(np.intp), np.zeros(ends.shape[1], np.uint16)
    for key in range(_GUESSED_KEYS + 1):
        words = each.words_of(column, bytes([key]))
        tried = np.bitwise_count(words[codes[0]] ^ words[codes[1]])
        if key < _GUESSED_KEYS:
            total += tried
    usual = np.maximum(np.rint(total / _GUESSED_KEYS), total > 0)
    return np.where((codes == 0).any(axis=0), GAP, [usual, tried]).astype(np.uint8)
