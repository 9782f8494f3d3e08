"""Person ids that last, and the history of those that could not.

An id follows a person's records, which are known by their pseudonyms, so it outlives uploads and epochs. A change of id
tells a custodian that a record is or was linked, so as few records change as can be, and unchanged ones last of all.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from encoding.encoder.crypto import BlockPrfs, derive_key
from encoding.encoder.merging import merge
from encoding.encoder.pseudonyms import NAME, Names
from encoding.encoder.results import CHANGE, Change

from .outcome import Outcome, Roster

NO_CHANGES = {kind.name.lower(): 0 for kind in Change if kind}
_FRESH_VOTE = 1e-4  # beside that of an unchanged record
_SIEVE = (1 << 20) - 1


@dataclass(frozen=True)
class Trace:
    """The records of some rows that the last run knew too."""

    names: Names
    rows: NDArray[np.int64]
    earlier: NDArray[np.int64]  # their persons then
    decided: NDArray[np.bool_]  # whether a reviewer's decision bore on those

    @classmethod
    def of(cls, roster: Roster, rows: NDArray[np.int64], previous: Outcome) -> "Trace":
        parts = []
        for file, own in enumerate(np.split(rows, np.searchsorted(rows, roster.starts[1:-1]))):
            repeats = roster.repeats[file]
            further = roster.starts[file] + repeats["row"]
            wanted = np.isin(further, own)
            names = np.append(roster.names[own], repeats["pseudonym"][wanted])
            then = previous.rows_of(roster.custodians[file], names)
            parts.append((names[then >= 0], np.append(own, further[wanted])[then >= 0], then[then >= 0]))
        names, now, then = map(np.concatenate, zip(*parts, strict=True))
        persons, decided = previous.linkage.persons, previous.linkage.decided
        return cls(names, now, persons[then], np.isin(persons[then], persons[np.append(decided.first, decided.second)]))


def new_ids(key: bytes, roster: Roster, rows: NDArray[np.int64], taken: Names | None = None) -> Names:
    """For the persons whose lowest rows these are, ascending: a keyed function of that row's pseudonym.

    So it does not show whether a record was linked, and a record that is withdrawn and sent again gets the id that it
    had, as it would from a partner. If another person has gone off with that id, the next key is tried.
    """
    ids, wanted, attempt = np.empty(len(rows), NAME), np.arange(len(rows)), 0
    while len(wanted):
        by_file = np.split(wanted, np.searchsorted(rows[wanted], roster.starts[1:-1]))
        for custodian, own in zip(roster.custodians, by_file, strict=True):
            prf = BlockPrfs([derive_key(key, f"person ids {custodian} {attempt}")])
            ids[own] = next(prf(roster.names[rows[own]]))
        wanted, attempt = wanted[:0] if taken is None else wanted[_among(ids[wanted], taken)], attempt + 1
    return ids


def _among(few: Names, many: Names) -> NDArray[np.bool_]:
    sieve = np.zeros(_SIEVE + 1, np.bool_)
    sieve[few.view("<u4")[::4] & _SIEVE] = True
    return np.isin(few, many[np.flatnonzero(sieve.take(many.view("<i4")[::4] & _SIEVE))])


class Succession:
    """Who inherits which id, among the persons of some rows. No record of an earlier person may lie outside them."""

    def __init__(self, trace: Trace, persons: NDArray[np.int64], fresh: NDArray[np.bool_]) -> None:
        self._trace = trace
        # A bond is the records that a person has from one earlier person. The strongest bonds pass the ids on.
        bonds, self._bond_of = np.unique(persons[trace.rows] << 32 | trace.earlier, return_inverse=True)
        votes = np.bincount(self._bond_of, np.where(fresh[trace.rows], _FRESH_VOTE, 1), len(bonds)).astype(np.float64)
        (now, heir), (then, giver) = (np.unique(each, return_inverse=True) for each in np.divmod(bonds, 1 << 32))
        sides = np.repeat(np.array([1, 2], np.uint64), [len(now), len(then)])
        passes = merge(len(sides), heir, len(now) + giver, votes, sides)[len(now) + giver] == heir
        self.heirs, self.givers = now[heir[passes]], then[giver[passes]]

        inherits, whole = np.bincount(heir, passes)[heir] > 0, np.bincount(giver)[giver] == 1
        kinds = np.select([whole, inherits], [Change.MERGED, Change.MOVED], Change.SPLIT)
        self._kinds = np.where(passes, Change.CHANGED, kinds)

    @property
    def counts(self) -> dict[str, int]:
        return {kind.name.lower(): int((self._kinds == kind).sum()) for kind in Change if kind}

    def history(self, roster: Roster, ids: Names, previous: Outcome, run: int) -> list[NDArray[np.void]]:
        """By file: the earlier changes of the records that are still here, then this run's."""
        trace, kinds = self._trace, self._kinds[self._bond_of]
        changed = np.flatnonzero(kinds)
        changed = changed[np.argsort(trace.names[changed], kind="stable")]  # an order that tells nothing
        table = np.empty(len(changed), CHANGE)
        table["pseudonym"], table["run"], table["kind"] = trace.names[changed], run, kinds[changed]
        table["before"], table["after"] = previous.ids[trace.earlier[changed]], ids[trace.rows[changed]]
        earlier = dict(zip(previous.custodians, previous.changes, strict=True))
        files, history = roster.file_of(trace.rows[changed]), []
        for file, custodian in enumerate(roster.custodians):
            old = earlier.get(custodian, table[:0])
            history.append(np.append(old[roster.rows_of(custodian, old["pseudonym"]) >= 0], table[files == file]))
        return history
