"""Carry the last run over to the present rows, and find those that have to be decided again."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from encoding.encoder.holding import Holding
from encoding.encoder.pseudonyms import Names, find
from encoding.encoder.upload_file import Upload, UploadHeader

from ..engine.pairs import Candidates, Decided, check_count, pair_keys
from .outcome import Outcome


def increments_since(holding: Holding, earlier: Sequence[UploadHeader]) -> Sequence[Upload] | None:
    """What came after the upload that an earlier run had. None if the holding does not go back to that one."""
    seen = [(header.custodian, header.key_check, header.number) for header in earlier]
    for place, upload in enumerate(holding.uploads):
        if (upload.header.custodian, upload.header.key_check, upload.header.number) in seen:
            return holding.uploads[place + 1 :]
    return None


def fresh_rows(holding: Holding, increments: Sequence[Upload] | None) -> NDArray[np.bool_]:
    return holding.places >= (0 if increments is None else holding.starts[-1 - len(increments)])


class Carried:
    """The rows that are not fresh have the encodings that they had, and are still in the same order."""

    def __init__(self, previous: Outcome, increments: Sequence[Sequence[Upload]], fresh: NDArray[np.bool_]) -> None:
        self.previous, stays = previous, np.ones(len(previous.names), np.bool_)
        for file, uploads in enumerate(increments):
            span = previous.span(file)
            for upload in uploads:
                rows = find(np.append(upload.pseudonyms, upload.dropped), previous.names[span])
                stays[span][rows[rows >= 0]] = False
        self.gone, self.fresh = np.flatnonzero(~stays), fresh
        self.now = np.full(len(stays), -1, np.int64)  # by earlier row
        self.now[stays] = np.flatnonzero(~fresh)
        self.then = np.zeros(len(fresh), np.int64)  # by row; it means nothing for a fresh one
        self.then[~fresh] = np.flatnonzero(stays)

    def pairs(self, found: Sequence[Candidates]) -> tuple[Candidates, NDArray[np.float64]]:
        """The pairs that remain and those of the fresh rows, with the probabilities of the first kind."""
        linkage = self.previous.linkage
        old = linkage.candidates
        keys = self.now.take(old.first) << 32 | self.now.take(old.second)
        new, kept = Candidates.merge([old.take(self.gone[:0]), *found]), np.flatnonzero(keys >= 0)
        check_count(len(kept) + len(new))
        if not len(kept):
            return new, np.zeros(len(new))
        places = np.searchsorted(keys.take(kept), new.keys)
        sources = np.insert(kept, places, 0)
        pairs = replace(old, keys=keys).take(sources)
        for name, column in pairs.columns.items():
            column[places + np.arange(len(new))] = new.columns[name]
        return pairs, linkage.probabilities.take(sources)

    def redecided(self, decided: Decided) -> NDArray[np.int64]:
        """The keys of the pairs whose decision is new, changed or undone."""
        earlier = self.previous.linkage.decided
        first, second = self.now[earlier.first], self.now[earlier.second]
        before = (pair_keys(first, second) << 1 | earlier.same)[(first | second) >= 0]
        return np.setxor1d(decided.keys << 1 | decided.same, before) >> 1

    def affected(self, touched: NDArray[np.int64]) -> NDArray[np.bool_]:
        """By row: whether it is fresh, or was connected to one that is gone or touched."""
        labels = self.previous.components
        marked = np.zeros(int(labels.max()) + 1, np.bool_)
        marked[labels[np.append(self.gone, self.then[touched[~self.fresh[touched]]])]] = True
        return marked.take(labels).take(self.then) | self.fresh

    def by_row(self) -> tuple[NDArray[np.int64], NDArray[np.int32], Names]:
        """Persons, components and ids. They are right for the rows that are not affected."""
        previous, then = self.previous, self.then
        return (
            self.now.take(previous.linkage.persons.take(then)),
            previous.components.take(then),
            previous.ids.take(then),
        )
