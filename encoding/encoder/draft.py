"""An upload that has been worked out and not yet written, so that a custodian can see first what it would send."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from .container import Sink
from .fakes import fakes_key, padded
from .increments import Delta, Digests, Past, Roll, UnchangedError
from .keyfile import Keys
from .manifest import Manifest
from .pack import Deal, Pack
from .progress import Progress
from .pseudonyms import pseudonyms, sortable
from .records import Records
from .upload_file import Changes, Increment, Repeats, UploadHeader, without_pseudonyms, write_upload

# Decoys are sent again once this share of the rows has changed. If they came with every increment, the difference
# between two tables would tie a decoy to the few records that came with it.
_DECOYS_LAG = 0.02


@dataclass(frozen=True)
class Receipt:
    header: UploadHeader
    checksum: str
    unlinkable: NDArray[np.integer]  # indexes of the records too thin to link
    fakes: int = 0  # among the records that the site then holds

    @property
    def changes(self) -> Changes | None:
        return self.header.increment.changes if self.header.increment else None


class Draft:
    """`Custodian.prepare` makes one, once it has checked the pack and the manifest."""

    def __init__(
        self,
        keys: Keys,
        pack: Pack,
        records: Records,
        *,
        shared_key: bytes,
        own_key: bytes,
        manifest: Manifest | None,
        number: int | None,
        fingerprint: bytes,
        progress: Progress,
    ) -> None:
        names = sortable(pseudonyms(keys.pseudonym_key, records.ids, progress))
        digests = Digests(own_key, records, pack.schema)
        past = Past(manifest.contents, names, digests) if manifest else None
        if manifest and past and manifest.header.repeats and records.persons:
            records = replace(records, persons=past.settled(records, records.persons))
        real, roll, key = records, Roll.of(records, names), fakes_key(keys.pseudonym_key)
        if fakes := pack.schema.fakes(real.one_each, roll.by_person(), key):
            records, names = padded(real, names, fakes, key, past.held.pseudonyms if past else names[:0])
            roll, digests = Roll.of(records, names), Digests(own_key, records, pack.schema)
            past = Past(past.held, names, digests) if past else None
        self._fakes = len(records) - len(real)
        self._encoded = pack.schema.encode(
            records.one_each,
            shared_key=shared_key,
            own_key=own_key,
            pseudonyms=roll.by_person(),
            fakes=self._fakes,
            progress=progress,
        )
        thin = self._encoded.unlinkable
        self._sign, self._unlinkable = keys.sign, real.of(thin[thin < len(real.one_each)])
        held_back = np.union1d(self._encoded.unlinkable, pack.schema.withheld(records.one_each))
        self._sent = held = digests.contents(roll, held_back)
        self._only: NDArray[np.intp] | None = None
        self._dropped = held.pseudonyms[:0]
        self.changes: Changes | None = None  # for a whole file
        self.warning = ""  # if there is one, the changes need the custodian's consent
        last, increment, behind = pack.own.last_upload, None, 0
        if manifest and past:
            delta, last = Delta(past, roll, held, digests), manifest.header.number
            if not len(delta):
                raise UnchangedError(
                    f"Nothing has changed since your upload number {last}, so there is nothing to send."
                )
            held_fakes = int(past.known[len(real) :].sum())
            self.changes, self.warning = delta.changes, delta.warning(bool(fingerprint), held_fakes)
            self._sent, self._only, self._dropped = delta.sent, roll.order[delta.rows], delta.dropped
            held, behind = delta.held_after, manifest.header.decoys_behind + len(delta)
            behind = behind if behind < _DECOYS_LAG * len(roll.order) else 0
            increment = Increment(last, len(delta.dropped), len(records), len(roll.order), delta.changes)

        sent, number, persons = self._sent, number or last + 1, real.persons
        self.header = UploadHeader(
            project=pack.project,
            custodian=pack.recipient,
            epoch=pack.epoch,
            number=number,
            schema=pack.schema,
            key_check=cast(Deal, pack.deal).key_check,
            extract_check=keys.extract_check(fingerprint),
            manifest_check=held.check(own_key, number, behind),
            records=len(sent.pseudonyms) + len(sent.repeats),
            decoys=0 if behind else len(self._encoded.decoys),
            repeats=Repeats(len(sent.repeats), persons.precision, persons.recall) if persons else None,
            increment=increment,
            decoys_behind=behind,
        )

    def write(self, sink: Sink) -> Receipt:
        """Streams the upload file."""
        checksum = write_upload(sink, self.header, self._body(), self._sign)
        return Receipt(self.header, checksum, self._unlinkable, self._fakes)

    def _body(self) -> Iterator[NDArray[Any]]:
        yield from (self._sent.pseudonyms, self._sent.digests)
        yield from map(without_pseudonyms, self._encoded.rows(self._only))
        yield from (self._dropped, self._sent.repeats, self._encoded.decoys[: self.header.decoys])
