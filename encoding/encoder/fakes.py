"""Fake records in an upload. A fake's pseudonym is 8 random bytes and their keyed tag, so only its custodian knows it.

The key outlasts the epochs, as pseudonyms do: fakes that changed with the secret would stand out.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .crypto import BlockPrfs, derive_key
from .pseudonyms import NAME, Names
from .records import Column, Persons, Records


@dataclass(frozen=True)
class Fakes:
    seeds: NDArray[np.uint64]
    records: Records


def fakes_key(pseudonym_key: bytes) -> bytes:
    return derive_key(pseudonym_key, "fakes")


def are_fake(key: bytes, names: Names) -> NDArray[np.bool_]:
    return np.asarray(_named(key, np.ascontiguousarray(names).view("<u8")[::2]) == names)


def padded(records: Records, names: Names, fakes: Fakes, key: bytes, held: Names) -> tuple[Records, Names]:
    """The records and their names, with the fakes after them. `held` is what the site has.

    To change or withdraw a fake would give it away. So those that are held stay, and only `one_each` has their values,
    which keeps them out of the digests.
    """
    wanted = _named(key, fakes.seeds)
    names = np.concatenate([names, wanted, np.setdiff1d(held[are_fake(key, held)], wanted)])
    people, added = records.one_each, len(names) - len(records)
    own = records.persons.of_record if records.persons else np.arange(len(records))
    of_record = np.append(own, len(people) + np.arange(added)).astype(np.int32)
    everyone = _followed(people, fakes.records, added)
    return _followed(records, Records((), records.lines[:0], {}), added, Persons(of_record, everyone, 1, 1)), names


def _named(key: bytes, seeds: NDArray[np.uint64]) -> Names:
    halves = np.zeros((len(seeds), 2), "<u8")
    halves[:, 0] = seeds
    if len(seeds):
        halves[:, 1] = next(BlockPrfs([derive_key(key, "tag")])(halves))[:, 0]
    return halves.view(NAME).reshape(-1)


def _followed(first: Records, then: Records, added: int, persons: Persons | None = None) -> Records:
    """With so many more rows. Those past the end of `then` are blank."""

    def column(upper: Column | None, lower: Column | None) -> Column:
        upper, lower = upper or Column.empty(len(first)), lower or Column.empty(0)
        above = Column(np.pad(upper.codes, (0, added)), upper.values)
        below = Column(np.pad(lower.codes, (len(first), added - len(lower))), lower.values)
        return above.otherwise(below) if len(lower) else above

    parts = {part: column(first.parts.get(part), then.parts.get(part)) for part in first.parts | then.parts}
    former = {part: column(each, None) for part, each in first.former.items()}
    written = {name: column(each, then.written.get(name)) for name, each in first.written.items()}
    return Records((), np.pad(first.lines, (0, added)), parts, former, persons, written)
