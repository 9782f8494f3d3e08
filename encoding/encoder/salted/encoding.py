"""Turn cleaned records into rows of salted entries and a table of decoys."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..crypto import derive_key
from ..progress import Progress, silent
from ..pseudonyms import sortable
from ..records import Records
from .layout import MISSING
from .rows import Rows
from .rules import MOST_ATOMS, POOL
from .salt import Salt, Stream, Words
from .selection import RuleValues, Selection, select

if TYPE_CHECKING:
    from .schema import SaltedSchema


_CHUNK = 1 << 14  # entries salted at a time, so that the work stays in the processor's cache
_FILLER = POOL  # in place of a rule's number
_ODD = np.uint64(0x9E3779B97F4A7C15)


def unlinkable(records: Records, schema: "SaltedSchema") -> NDArray[np.intp]:
    """The records that get no entry: too empty, too common, or the same as another record. No key changes this."""
    return _select(records, schema, bytes(32), silent)[1].unlinkable


def _select(records: Records, schema: "SaltedSchema", key: bytes, progress: Progress) -> tuple[RuleValues, Selection]:
    def advance(done: int) -> None:
        progress("Choosing entries", done, len(schema.rules))

    advance(0)
    values = RuleValues(schema.rules, Rows.of(records, schema.parts), schema.population, key)
    return values, select(values, schema.entries, schema.tag_limit, advance)


class Encoding:
    """One file's encoding. The rows are made as they are read, so they need never all be in memory."""

    def __init__(
        self,
        records: Records,
        schema: "SaltedSchema",
        shared_key: bytes,
        own_key: bytes,
        pseudonyms: NDArray[np.uint8],
        progress: Progress,
    ) -> None:
        self._schema, self._layout, self._pseudonyms, self._progress = schema, schema.layout, pseudonyms, progress
        self._values, self._selection = _select(records, schema, derive_key(shared_key, "values"), progress)
        filter_key = derive_key(shared_key, "filters")
        self._filters = [each.words(self._values.rows.columns, filter_key) for each in self._layout.filters]
        self._salt = Salt(self._layout, shared_key)
        self._fillers, self._noise = Stream(own_key, "filler", 2), Stream(own_key, "missing", self._layout.words)
        # Each rule's atoms by number. Number 0 is no atom, and pads the shorter rules.
        numbers = {name: number for number, name in enumerate(self._values.atoms, 1)}
        self._atoms_of_rule = np.zeros((MOST_ATOMS, _FILLER + 1), np.intp)
        for number, rule in enumerate(schema.rules):
            self._atoms_of_rule[: len(rule), number] = [numbers[name] for name in rule]
        self.unlinkable = self._selection.unlinkable
        self.decoys = self._decoys()

    def _decoys(self) -> NDArray[np.void]:
        pairs = self._selection.decoys
        table = np.empty(len(pairs), self._schema.decoy_dtype)
        table["tags"] = self._selection.decoy_tags
        for start in range(0, len(pairs), _CHUNK):
            first, second = np.divmod(pairs[start : start + _CHUNK], len(self._values.rows))
            for field, (codes, words) in enumerate(self._filters):
                a, b = codes[first], codes[second]
                distances = np.bitwise_count(words[a] ^ words[b]).view(np.int8)
                table["distances"][start : start + _CHUNK, field] = np.where((a == 0) | (b == 0), MISSING, distances)
        # In order of their bytes, which says nothing of the records that they came from.
        table.view(f"S{table.itemsize}").sort()
        return table

    def rows(self, only: NDArray[np.intp] | None = None) -> Iterator[NDArray[np.void]]:
        names = sortable(self._pseudonyms)
        order = np.argsort(names) if only is None else only[np.argsort(names[only])]
        step = _CHUNK // self._schema.entries
        for first in range(0, len(order), step):
            yield self._rows(order[first : first + step])
            self._progress("Encoding", min(first + step, len(order)), len(order))

    def _rows(self, records: NDArray[np.intp]) -> NDArray[np.void]:
        shape = (len(records), self._schema.entries)
        rows, row_of_entry, rules = self._entries(records)
        values = self._entry_values(rules, rows, row_of_entry)

        # A filler is an entry with a value of the custodian's own, in which every field is missing.
        fillers = np.flatnonzero(rules == _FILLER)
        seeds = self._filler_seeds(records)[fillers // shape[1]]
        seeds[:, 0] += (fillers % shape[1]).astype("<u8")
        stream = self._fillers.words(seeds)
        values[fillers] = np.stack([next(stream), next(stream)], axis=1)
        row_of_entry[fillers] = len(rows)

        tags = self._salt.tags(values).reshape(shape)
        order = (np.argsort(tags, axis=1) + np.arange(0, tags.size, shape[1])[:, None]).reshape(-1)
        values = values.take(order, axis=0)
        clks = self._clks(rows, row_of_entry.take(order), values)
        self._salt.apply(values, clks)

        chunk = np.empty(len(records), self._schema.row_dtype)
        chunk["pseudonym"] = self._pseudonyms[records]
        chunk["tags"] = tags.take(order).reshape(shape)
        chunk["clks"] = clks.reshape(*shape, -1)
        return chunk

    def _filler_seeds(self, records: NDArray[np.intp]) -> Words:
        """They change with a record's values. Fillers that outlived a correction would show which entries are real."""
        seeds = self._pseudonyms.view("<u8")[records]
        for codes, words in self._filters:
            seeds[:, 1] = seeds[:, 1] * _ODD + words.take(codes.take(records))
        return seeds

    def _entries(self, records: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
        """The rows that these records' entries are made from, and each entry's position in that list and its rule."""
        source = self._values.rows
        aliases = np.searchsorted(source.aliased, records)
        aliased = np.flatnonzero(aliases != np.searchsorted(source.aliased, records, "right"))
        rows = np.concatenate([records, source.records + aliases[aliased]])
        positions, numbers = self._selection.chosen.of(rows)
        if len(aliased):
            by_record = np.argsort(np.append(np.arange(len(records)), aliased)[positions], kind="stable")
            positions, numbers = positions[by_record], numbers[by_record]
        is_used = (np.arange(self._schema.entries) < self._selection.used[records, None]).reshape(-1)
        row_of_entry, rules = np.zeros(len(is_used), np.intp), np.full(len(is_used), _FILLER, np.intp)
        row_of_entry[is_used], rules[is_used] = positions, numbers
        return rows, row_of_entry, rules

    def _entry_values(self, rules: NDArray[np.intp], rows: NDArray[np.intp], row_of_entry: NDArray[np.intp]) -> Words:
        atoms = self._values.atoms.values()
        digests = np.zeros((1 + len(atoms), len(rows), 2), "<u8")
        for number, atom in enumerate(atoms, 1):
            digests[number] = atom.digests.take(atom.codes.take(rows), axis=1).T
        values = self._values.digests.take(rules, axis=0, mode="clip")
        for numbers in self._atoms_of_rule:
            values += digests.reshape(-1, 2).take(numbers.take(rules) * len(rows) + row_of_entry, axis=0)
        return values

    def _clks(self, rows: NDArray[np.intp], row_of_entry: NDArray[np.intp], values: Words) -> Words:
        """Each entry's CLK before salting. Gaps are filled with noise that differs from entry to entry."""
        layout = self._layout
        plain = np.zeros((len(rows) + 1, layout.words), "<u8")  # the last is for fillers
        gaps = np.full_like(plain, np.iinfo(np.uint64).max)
        gaps[:-1] = 0
        for field, (codes, words) in enumerate(self._filters):
            here = codes.take(rows)
            layout.lane(plain, field)[:-1] = words.take(here)
            missing = np.flatnonzero(here == 0)
            layout.lane(gaps, field)[missing] = (1 << layout.filters[field].bits) - 1
            layout.checks(gaps)[missing, field] = 0xFF
        clks = plain.take(row_of_entry, axis=0)

        gappy = np.flatnonzero(gaps.any(axis=1).take(row_of_entry))
        stream = self._noise.words(values.take(gappy, axis=0))
        noise = np.stack([next(stream) for _ in range(layout.words)], axis=1)
        checks = layout.checks(noise)
        checks += checks == 0
        clks[gappy] |= noise & gaps.take(row_of_entry.take(gappy), axis=0)
        return clks
