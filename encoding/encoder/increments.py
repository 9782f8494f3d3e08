"""Work out, from a whole extract and the site's manifest, which people have to be sent."""

from dataclasses import dataclass, replace
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from .crypto import BlockPrfs, derive_key
from .errors import EncoderError
from .holding import rows_of
from .manifest import Contents
from .pseudonyms import Names, find
from .records import Persons, Records
from .repeats.grouping import regrouped
from .schema import Schema
from .strings import hash_each
from .upload_file import DIGEST, REPEAT, Changes

_STEP = 1 << 18
_UNLINKABLE = np.uint64(1)  # the lowest bit of a person's hash
MOST_WITHDRAWN = 0.2  # shares of a file that may change without the custodian's consent
MOST_CORRECTED = 0.5
MOST_MOVED = 0.01
_SMALL = 3  # records of a person
_FEW = 3  # so many changes are never suspect


class UnchangedError(EncoderError):
    """There is nothing to send."""


class ConsentError(EncoderError):
    """An increment has a warning, which the custodian has not accepted."""


@dataclass(frozen=True)
class Roll:
    """An extract's people, in the order of their rows."""

    order: NDArray[np.intp]  # by row: its place in `Records.one_each`
    rows: NDArray[np.intp]  # by record
    pseudonyms: Names
    repeats: NDArray[np.void]

    @classmethod
    def of(cls, records: Records, names: Names) -> "Roll":
        """Each person goes by the lowest of its records' pseudonyms."""
        order = np.argsort(names)
        ascending = names[order]
        if not records.persons:
            return cls(order, _inverse(order), ascending, np.empty(0, REPEAT))
        lowest = np.unique(records.persons.of_record[order], return_index=True)[1]
        by_row = np.argsort(lowest)
        rows, repeats = _inverse(by_row)[records.persons.of_record], np.empty(len(order) - len(lowest), REPEAT)
        repeats["pseudonym"], repeats["row"] = np.delete(ascending, lowest), np.delete(rows[order], lowest)
        return cls(by_row, rows, ascending[lowest[by_row]], repeats)

    def by_person(self) -> NDArray[np.uint8]:
        return self.pseudonyms[_inverse(self.order)].view(np.uint8).reshape(-1, 16)


class Digests:
    """A digest is a keyed hash of the cleaned values of a person's records, under a mask that hides equal values."""

    def __init__(self, own_key: bytes, records: Records, schema: Schema) -> None:
        self._mix, self._mask = (BlockPrfs([derive_key(own_key, f"digest {use}")]) for use in ("mix", "mask"))
        key, values = derive_key(own_key, "digest of a value"), np.zeros(len(records), DIGEST)
        named = {f"written {name}": column for name, column in records.written.items()}
        for age, columns in (("current", records.parts), ("former", records.former)):
            named |= {f"{age} {part}": columns[part] for part in columns.keys() & schema.parts}
        for name, column in named.items():
            keyed = blake2b(f"{name}\0".encode(), key=key, digest_size=8)
            hashes = hash_each(keyed, column.values).view(DIGEST)[:, 0]
            hashes[0] = 0  # a column of gaps is the same as no column
            values += hashes[column.codes]
        self._of_record = self._mixed(values)

    def hashes(self, rows: NDArray[np.integer], count: int) -> NDArray[np.uint64]:
        """Takes each record's row, or -1."""
        sums = np.zeros(count + 1, DIGEST)
        np.add.at(sums, rows, self._of_record)
        return self._mixed(sums[:-1]) & ~_UNLINKABLE

    def contents(self, roll: Roll, unlinkable: NDArray[np.intp]) -> Contents:
        hashes = self.hashes(roll.rows, len(roll.order))
        hashes[_inverse(roll.order)[unlinkable]] |= _UNLINKABLE
        return Contents(roll.pseudonyms, self._masked(hashes, roll.pseudonyms), roll.repeats)

    def unmasked(self, contents: Contents) -> NDArray[np.uint64]:
        return self._masked(contents.digests.copy(), contents.pseudonyms)

    def _mixed(self, sums: NDArray[np.uint64]) -> NDArray[np.uint64]:
        """Unmixed, the difference between two digests would be the same for all who made the same change."""
        for first in range(0, len(sums), _STEP):
            sums[first : first + _STEP] = next(self._mix(np.repeat(sums[first : first + _STEP], 2)))[::2]
        return sums

    def _masked(self, hashes: NDArray[np.uint64], names: Names) -> NDArray[np.uint64]:
        for first in range(0, len(hashes), _STEP):
            hashes[first : first + _STEP] ^= next(self._mask(names[first : first + _STEP].view(DIGEST)))[::2]
        return hashes


class Past:
    """What the site holds, as seen from today's records."""

    def __init__(self, held: Contents, names: Names, digests: Digests) -> None:
        self.held, self.hashes = held, digests.unmasked(held)
        self.rows = rows_of(names, held.pseudonyms, held.repeats).astype(np.intp)  # by record, or -1
        self.known = self.rows >= 0
        # By row: how many records it had, and whether they are all here as they were.
        self.sizes = 1 + np.bincount(held.repeats["row"].astype(np.intp), minlength=len(self.hashes))
        self.intact = digests.hashes(self.rows, len(self.hashes)) == self.hashes & ~_UNLINKABLE

    @property
    def changes(self) -> Changes:
        present = np.bincount(self.rows[self.known], minlength=len(self.sizes))
        corrected = ~self.intact & (present == self.sizes)
        return Changes(int((~self.known).sum()), int(corrected.sum()), int((self.sizes - present).sum()))

    def settled(self, records: Records, found: Persons) -> Persons:
        """Keeps each earlier person that nothing new touches.

        The weights for finding repeats shift a little with every extract, and would regroup those on the threshold.
        But a small person may never be touched, so it is split once no pair holds it together.
        """
        news = ~(self.known & self.intact[self.rows])
        near_news = np.isin(found.of_record, found.of_record[news])
        first, second = self.rows[found.refuted]
        broken = first[(first == second) & (self.sizes[first] <= _SMALL)]
        touched = near_news | np.isin(self.rows, np.append(self.rows[near_news], broken))
        groups = np.where(touched, found.of_record, len(records) + self.rows)
        return regrouped(records, found, np.unique(groups, return_inverse=True)[1].astype(np.int32))


class Delta:
    """The difference between what the site holds and what it should. A person is sent whole, with all its repeats."""

    def __init__(self, past: Past, roll: Roll, wanted: Contents, digests: Digests) -> None:
        held, own, hashes = past.held, find(wanted.pseudonyms, past.held.pseudonyms), digests.unmasked(wanted)
        sizes, kept = np.bincount(roll.rows), np.bincount(roll.rows, past.rows == own[roll.rows])
        # Entries are kept. But someone who got none, say for being in the file twice, gets them once that is mended.
        mended = past.hashes[own] & ~hashes & _UNLINKABLE > 0
        stays = (own >= 0) & past.intact[own] & (kept == sizes) & (past.sizes[own] == sizes) & ~mended

        self.rows, self.dropped = np.flatnonzero(~stays), np.delete(held.pseudonyms, own[own >= 0])
        self.held_after = replace(wanted, digests=np.where(stays, held.digests[own], wanted.digests))
        repeats = wanted.repeats[~stays[wanted.repeats["row"]]]
        repeats["row"] = np.searchsorted(self.rows, repeats["row"])
        self.sent = Contents(wanted.pseudonyms[self.rows], wanted.digests[self.rows], repeats)

        self.changes, self._records, self._persons = past.changes, int(past.sizes.sum()), len(past.sizes)
        self._moved = int(np.isin(hashes[~stays] | _UNLINKABLE, past.hashes[~past.intact] | _UNLINKABLE).sum())

    def __len__(self) -> int:
        return len(self.rows) + len(self.dropped)

    def warning(self, ids_count_rows: bool, fakes: int = 0) -> str:
        """Why the changes look more like a faulty export than like news, if they do."""
        changes, records, persons = self.changes, self._records - fakes, self._persons - fakes
        if self._moved > (0 if ids_count_rows else max(_FEW, MOST_MOVED * persons)):
            return (
                f"{self._moved:,} people now have another record id than in your last upload, so the export may have"
                " been numbered afresh. Person ids and review decisions follow the record ids, and would pass to the"
                " wrong people. Export with ids that last. To send it as it is needs your consent."
            )
        if many_withdrawn(changes.withdrawn, records):
            return (
                f"This file lacks {changes.withdrawn:,} of the {records:,} records that the site holds, and they"
                " would be withdrawn. It may be cut short, or hold only the new records: give the whole extract. To"
                " withdraw them needs your consent."
            )
        if changes.corrected > max(_FEW, MOST_CORRECTED * persons):
            return (
                f"The values of {changes.corrected:,} of the {persons:,} people that the site holds have changed."
                " A column may be missing, or mapped to another field. To send it as it is needs your consent."
            )
        return ""


def many_withdrawn(withdrawn: int, records: int) -> bool:
    return withdrawn > max(_FEW, MOST_WITHDRAWN * records)


def _inverse(order: NDArray[np.intp]) -> NDArray[np.intp]:
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places
