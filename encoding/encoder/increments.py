"""Work out, from a whole extract and the site's manifest, which people have to be sent."""

from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from .crypto import BlockPrfs, derive_key
from .errors import EncoderError
from .holding import rows_of
from .manifest import Contents
from .pseudonyms import Names, find, sortable
from .records import Records
from .schema import Schema
from .strings import hash_each
from .upload_file import DIGEST, REPEAT, Changes

_STEP = 1 << 18
_UNLINKABLE = np.uint64(1)  # the lowest bit of a person's value
MOST_WITHDRAWN = 0.2  # shares of a file that may change without the custodian's consent
MOST_CORRECTED = 0.5
MOST_MOVED = 0.01
_FEW = 3  # so many changes are never suspect


class UnchangedError(EncoderError):
    """There is nothing to send."""


class ConsentError(EncoderError):
    """An increment has a warning, which the custodian has not accepted."""


@dataclass(frozen=True)
class Roll:
    """An extract's people, in the order of their rows."""

    order: NDArray[np.intp]  # by row: its place in `Records.one_each`
    pseudonyms: Names
    repeats: NDArray[np.void]

    @classmethod
    def of(cls, records: Records, names: NDArray[np.uint8]) -> "Roll":
        """Each person goes by the lowest of its records' pseudonyms."""
        order = np.argsort(sortable(names))
        ascending = sortable(names)[order]
        if not records.persons:
            return cls(order, ascending, np.empty(0, REPEAT))
        persons = records.persons.of_record[order]
        lowest = np.unique(persons, return_index=True)[1]
        by_row = np.argsort(lowest)
        repeats = np.empty(len(order) - len(lowest), REPEAT)
        repeats["pseudonym"] = np.delete(ascending, lowest)
        repeats["row"] = np.argsort(by_row)[np.delete(persons, lowest)]
        return cls(by_row, ascending[lowest[by_row]], repeats)

    def by_person(self) -> NDArray[np.uint8]:
        names = np.empty_like(self.pseudonyms)
        names[self.order] = self.pseudonyms
        return names.view(np.uint8).reshape(-1, 16)


class Digests:
    """A digest is a keyed hash of a person's cleaned values, under a mask that hides equal values from the site."""

    def __init__(self, own_key: bytes) -> None:
        self._key = derive_key(own_key, "digest of a value")
        self._mix, self._mask = (BlockPrfs([derive_key(own_key, f"digest {use}")]) for use in ("mix", "mask"))

    def contents(self, roll: Roll, people: Records, schema: Schema, unlinkable: NDArray[np.intp]) -> Contents:
        values = np.zeros(len(people), DIGEST)
        named = {f"written {name}": column for name, column in people.written.items()}
        for age, columns in (("current", people.parts), ("former", people.former)):
            named |= {f"{age} {part}": columns[part] for part in columns.keys() & schema.parts}
        for name, column in named.items():
            keyed = blake2b(f"{name}\0".encode(), key=self._key, digest_size=8)
            hashes = hash_each(keyed, column.values).view(DIGEST)[:, 0]
            hashes[0] = 0  # a column of gaps is the same as no column
            values += hashes[column.codes]
        # Unmixed, the difference between two digests of a record would be the same for all who made the same change.
        for first in range(0, len(values), _STEP):
            piece = values[first : first + _STEP]
            piece[:] = next(self._mix(np.repeat(piece, 2)))[::2] & ~_UNLINKABLE
        values[unlinkable] |= _UNLINKABLE
        return Contents(roll.pseudonyms, self._masked(values[roll.order], roll.pseudonyms), roll.repeats)

    def values(self, contents: Contents) -> NDArray[np.uint64]:
        return self._masked(contents.digests.copy(), contents.pseudonyms)

    def _masked(self, values: NDArray[np.uint64], names: Names) -> NDArray[np.uint64]:
        for first in range(0, len(values), _STEP):
            values[first : first + _STEP] ^= next(self._mask(names[first : first + _STEP].view(DIGEST)))[::2]
        return values


class Delta:
    """The difference between what the site holds and what it should. A person is sent whole, with all its repeats."""

    def __init__(self, held: Contents, wanted: Contents, digests: Digests) -> None:
        rows = len(wanted.pseudonyms)
        # By record: the row that it has, and the one that it had.
        names = np.concatenate([wanted.pseudonyms, wanted.repeats["pseudonym"]])
        now, before = _row_by_record(wanted), rows_of(names, held.pseudonyms, held.repeats)
        own, known = find(wanted.pseudonyms, held.pseudonyms), before >= 0
        new_values, old_values = digests.values(wanted), digests.values(held)
        as_it_was = np.zeros(rows, np.bool_)
        as_it_was[now[known & (new_values[now] ^ old_values[before] <= _UNLINKABLE)]] = True

        sizes = np.bincount(now)
        same_records = (np.bincount(now, before == own[now]) == sizes) & (
            np.bincount(_row_by_record(held))[own] == sizes
        )
        # Entries are kept. But someone who got none, say for being in the file twice, gets them once that is mended.
        mended = old_values[own] & ~new_values & _UNLINKABLE > 0
        stays = (own >= 0) & as_it_was & same_records & ~mended

        self.rows = np.flatnonzero(~stays)
        self.dropped = np.delete(held.pseudonyms, own[own >= 0])
        self.held_after = Contents(
            wanted.pseudonyms, np.where(stays, held.digests[own], wanted.digests), wanted.repeats
        )
        repeats = wanted.repeats[~stays[wanted.repeats["row"]]]
        repeats["row"] = np.searchsorted(self.rows, repeats["row"])
        self.sent = Contents(wanted.pseudonyms[self.rows], wanted.digests[self.rows], repeats)

        self._records, self._persons = len(held.pseudonyms) + len(held.repeats), len(held.pseudonyms)
        corrected = np.count_nonzero((np.bincount(now, known) > 0) & ~as_it_was)
        self.changes = Changes(int((~known).sum()), int(corrected), self._records - int(known.sum()))
        left = np.delete(old_values, own[stays]) | _UNLINKABLE
        self._moved = int(np.isin(new_values[~as_it_was] | _UNLINKABLE, left).sum())

    def __len__(self) -> int:
        return len(self.rows) + len(self.dropped)

    def warning(self, ids_count_rows: bool) -> str:
        """Why the changes look more like a faulty export than like news, if they do."""
        changes = self.changes
        if self._moved > (0 if ids_count_rows else max(_FEW, MOST_MOVED * self._persons)):
            return (
                f"{self._moved:,} people now have another record id than in your last upload, so the export may have"
                " been numbered afresh. Person ids and review decisions follow the record ids, and would pass to the"
                " wrong people. Export with ids that last. To send it as it is needs your consent."
            )
        if changes.withdrawn > max(_FEW, MOST_WITHDRAWN * self._records):
            return (
                f"This file lacks {changes.withdrawn:,} of the {self._records:,} records that the site holds, and they"
                " would be withdrawn. It may be cut short, or hold only the new records: give the whole extract. To"
                " withdraw them needs your consent."
            )
        if changes.corrected > max(_FEW, MOST_CORRECTED * self._persons):
            return (
                f"The values of {changes.corrected:,} of the {self._persons:,} people that the site holds have changed."
                " A column may be missing, or mapped to another field. To send it as it is needs your consent."
            )
        return ""


def _row_by_record(contents: Contents) -> NDArray[np.intp]:
    return np.concatenate(
        [np.arange(len(contents.pseudonyms)), contents.repeats["row"]], dtype=np.intp, casting="unsafe"
    )
