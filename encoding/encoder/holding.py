"""What the site holds of one custodian: a whole upload, and the increments that followed it.

A stored file never changes. A row that a later increment replaced or dropped is *dead*, and stays in its file until
`write` has made one without it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .container import PIECE_BYTES, Cause, RefusedFileError, Sink
from .pseudonyms import Names, find
from .upload_file import SIGNATURE_BYTES, Upload, UploadHeader, write_upload


class Holding:
    """Its rows are the live ones, ascending by pseudonym. A *place* counts through the stored rows, file by file."""

    def __init__(self, uploads: Sequence[Upload]) -> None:
        self.uploads = uploads
        self.starts = np.cumsum([0, *(upload.header.persons for upload in uploads)], dtype=np.int64)

    def __len__(self) -> int:
        return self.uploads[-1].header.held_persons

    @property
    def dead(self) -> int:
        return int(self.starts[-1]) - len(self)

    @cached_property
    def header(self) -> UploadHeader:
        """That of one whole upload with the same content."""
        last = self.uploads[-1].header
        repeats = last.repeats and replace(last.repeats, count=last.held_records - last.held_persons)
        decoys = self._with_decoys.header.decoys
        return replace(last, records=last.held_records, decoys=decoys, repeats=repeats, increment=None)

    @cached_property
    def places(self) -> NDArray[np.int64]:
        """By row."""
        base, increments = self.uploads[0].pseudonyms, self.uploads[:0:-1]
        if not increments:
            return np.arange(len(base), dtype=np.int64)
        names, places = [], []
        for upload, start in zip(increments, self.starts[-2::-1], strict=False):
            names += [upload.pseudonyms, upload.dropped]
            places += [start + np.arange(len(upload.pseudonyms)), np.full(len(upload.dropped), -1)]
        named, latest = np.unique(np.concatenate(names), return_index=True)
        fates, at = np.concatenate(places)[latest], np.searchsorted(base, named)
        dead = at[base.take(at, mode="clip") == named]
        at, fates = at[fates >= 0], fates[fates >= 0]
        return np.insert(np.delete(np.arange(len(base), dtype=np.int64), dead), at - np.searchsorted(dead, at), fates)

    @cached_property
    def row_at(self) -> NDArray[np.int64]:
        """By place: its row, or -1 if it is dead."""
        rows = np.full(self.starts[-1], -1, np.int64)
        rows[self.places] = np.arange(len(self.places))
        return rows

    @cached_property
    def pseudonyms(self) -> Names:
        return np.concatenate([upload.pseudonyms for upload in self.uploads]).take(self.places)

    @cached_property
    def digests(self) -> NDArray[np.uint64]:
        return np.concatenate([upload.tables["digests"].read() for upload in self.uploads]).take(self.places)

    @cached_property
    def repeats(self) -> NDArray[np.void]:
        table = np.concatenate([upload.repeats for upload in self.uploads])
        if len(self.uploads) == 1 or not len(table):
            return table
        starts = np.repeat(self.starts[:-1], [len(upload.repeats) for upload in self.uploads])
        table["row"] = rows = self.row_at[starts + table["row"]]
        table = table[rows >= 0]
        return np.asarray(table[np.argsort(table["pseudonym"], kind="stable")])

    @property
    def decoys(self) -> NDArray[np.void]:
        return self._with_decoys.decoys

    @property
    def _with_decoys(self) -> Upload:
        return next((upload for upload in self.uploads[:0:-1] if not upload.header.decoys_behind), self.uploads[0])

    def read(self, rows: NDArray[np.integer]) -> NDArray[np.void]:
        """The encodings of these rows."""
        places = self.places[rows]
        encodings = np.empty(len(places), self.uploads[0].tables["rows"].dtype)
        for upload, (start, end) in zip(self.uploads, pairwise(self.starts), strict=True):
            if len(here := np.flatnonzero((places >= start) & (places < end))):
                encodings[here] = upload.tables["rows"].take(places[here] - start)
        return encodings

    def check(self) -> None:
        """Refuses the latest increment unless it fits the uploads before it."""
        last, further = self.uploads[-1].header, self.repeats["pseudonym"]
        bases = [upload.header.increment and upload.header.increment.base for upload in self.uploads]
        follows = bases == [None, *(upload.header.number for upload in self.uploads[:-1])]
        if not follows or len({upload.header.key_check for upload in self.uploads}) > 1:
            raise RefusedFileError(
                Cause.WRONG_BASE, "The site does not hold the upload that this increment follows. Send the whole file."
            )
        if (
            (len(self.places), len(self.places) + len(further)) != (last.held_persons, last.held_records)
            or (len(further) and not last.repeats)
            or (further[:-1] == further[1:]).any()
            or (find(further, self.pseudonyms) >= 0).any()
        ):
            raise RefusedFileError(
                Cause.MALFORMED, "This increment does not fit the records that the site holds. Send the whole file."
            )

    def write(self, sink: Sink) -> str:
        """Streams one whole upload without the dead rows, and returns its checksum. Nobody has signed it."""

        def body() -> Iterator[NDArray[Any]]:
            yield from (self.pseudonyms, self.digests)
            step = 4 * PIECE_BYTES // self.uploads[0].tables["rows"].dtype.itemsize
            for first in range(0, len(self), step):
                yield self.read(np.arange(first, min(first + step, len(self))))
            yield from (self.repeats, self.decoys)

        return write_upload(sink, self.header, body(), lambda _: bytes(SIGNATURE_BYTES))


def rows_of(names: Names, pseudonyms: Names, repeats: NDArray[np.void]) -> NDArray[np.int64]:
    """Each record's row in a file with these two tables, or -1."""
    rows = find(names, pseudonyms)
    if len(repeats):
        places = find(names, repeats["pseudonym"])
        rows[places >= 0] = repeats["row"][places[places >= 0]]
    return rows
