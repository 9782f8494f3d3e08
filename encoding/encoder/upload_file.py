"""The file that a custodian sends: all its people, or an increment with those that changed since its last upload.

The body is the tables of `UploadHeader.tables`. The custodian's Ed25519 signature of the checksum follows the frame.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from . import crypto
from .container import CHECKSUM_BYTES, PIECE_BYTES, Cause, Checksum, Frame, RefusedFileError, Sink
from .documents import Bytes16, Plain, statement
from .pack import Pack
from .pseudonyms import NAME, Names
from .records import LEAST_ESTIMATE
from .schema import Schema
from .tables import Location, Table, raw

SIGNATURE_BYTES = 64
_TRAILER_BYTES = CHECKSUM_BYTES + SIGNATURE_BYTES
_ENCODE_AGAIN = "Download the pack again, and encode with it."

DIGEST = np.dtype("<u8")
REPEAT = np.dtype([("pseudonym", NAME), ("row", "<u4")])  # a further record of the person in that row


@dataclass(frozen=True)
class Repeats(Plain):
    """Of a file in which a person may have several records: how many are further ones, and how well they were found."""

    count: int
    precision: float
    recall: float


@dataclass(frozen=True)
class Changes(Plain):
    new: int  # records
    corrected: int  # people, who in a file with repeats may have several records
    withdrawn: int  # records

    def __str__(self) -> str:
        return f"{self.new:,} new, {self.corrected:,} corrected, {self.withdrawn:,} withdrawn"


@dataclass(frozen=True)
class Increment(Plain):
    base: int  # the number of the upload that it follows
    dropped: int  # rows that the site is to give up
    records: int  # that the site then holds
    persons: int
    changes: Changes


@dataclass(frozen=True)
class UploadHeader(Plain):
    project: str
    custodian: str
    epoch: int
    number: int  # rises with each of a custodian's uploads, so that an old file cannot displace a newer one
    schema: Schema
    key_check: Bytes16
    extract_check: Bytes16  # comes back with the results; it means something only to the custodian's key file
    manifest_check: Bytes16  # comes back with the manifest, which it vouches for
    records: int  # in this file
    decoys: int
    repeats: Repeats | None = None
    increment: Increment | None = None
    decoys_behind: int = 0  # rows changed since decoys were last sent; at 0, this file's replace all earlier ones

    @property
    def persons(self) -> int:
        return self.records - (self.repeats.count if self.repeats else 0)

    @property
    def held_records(self) -> int:
        """What the site holds of this custodian once it has taken the file."""
        return self.increment.records if self.increment else self.records

    @property
    def held_persons(self) -> int:
        return self.increment.persons if self.increment else self.persons

    @property
    def tables(self) -> dict[str, tuple[np.dtype[Any], int]]:
        """The first three have a row a person. Those and the next two ascend by pseudonym."""
        return {
            "pseudonyms": (NAME, self.persons),
            "digests": (DIGEST, self.persons),
            "rows": (np.dtype(self.schema.row_dtype.descr[1:]), self.persons),
            "dropped": (NAME, self.increment.dropped if self.increment else 0),
            "repeats": (REPEAT, self.records - self.persons),
            "decoys": (self.schema.decoy_dtype, self.decoys),
        }


@dataclass(frozen=True)
class Upload:
    """Each table is read when it is first asked for."""

    header: UploadHeader
    tables: dict[str, Table]
    checksum: str  # in hex, as the encoder showed it to the custodian

    @cached_property
    def pseudonyms(self) -> Names:
        return self.tables["pseudonyms"].read()

    @cached_property
    def rows(self) -> NDArray[np.void]:
        return self.tables["rows"].mapped()

    @cached_property
    def dropped(self) -> Names:
        return self.tables["dropped"].read()

    @cached_property
    def repeats(self) -> NDArray[np.void]:
        return self.tables["repeats"].read()

    @cached_property
    def decoys(self) -> NDArray[np.void]:
        return self.tables["decoys"].read()


_FRAME = Frame(b"VEILUPLD", UploadHeader, "upload file", "Send it again, or encode your data again.")


def without_pseudonyms(rows: NDArray[np.void]) -> NDArray[np.uint8]:
    """The pseudonyms have a table of their own, so that the site can read them alone."""
    return rows.view(np.uint8).reshape(len(rows), -1)[:, NAME.itemsize :]


def write_upload(sink: Sink, header: UploadHeader, body: Iterable[NDArray[Any]], sign: Callable[[bytes], bytes]) -> str:
    """Streams the file, and returns its checksum in hex."""
    checksum = _FRAME.write(sink, header, body)
    sink.write(sign(statement("upload", checksum)))
    return checksum.hex()


def open_upload(path: Location) -> Upload:
    """Opens a file that has been verified before."""
    with path.open("rb") as file:
        header, offset = _read_header(file)
        file.seek(-_TRAILER_BYTES, 2)
        checksum = file.read(CHECKSUM_BYTES).hex()
    tables = {}
    for name, (dtype, count) in header.tables.items():
        tables[name] = Table(path, offset, dtype, count)
        offset += count * dtype.itemsize
    return Upload(header, tables, checksum)


def verify_upload(path: Location, pack: Pack) -> UploadHeader:
    """Checks, in constant memory, that this is a complete, new upload by the pack's recipient under the agreed key.

    Raises RefusedFileError, an EncoderError whose `cause` tells the refusals apart. `Holding.check` does the rest for
    an increment.
    """
    upload, checksum = open_upload(path), Checksum()
    header, signing_key = upload.header, _check_belongs(upload.header, pack)
    with path.open("rb") as file:
        checksum.update(file.read(upload.tables["pseudonyms"].offset))
        file.seek(-SIGNATURE_BYTES, 2)
        signature = file.read()
    faults = [fault for name, table in upload.tables.items() for fault in _faults(name, table, header, checksum)]
    if checksum.digest().hex() != upload.checksum:
        raise _FRAME.altered()
    if not crypto.is_signed(signing_key, statement("upload", checksum.digest()), signature):
        raise RefusedFileError(
            Cause.WRONG_SIGNATURE, f"This upload file was altered, or not signed with the key file of {pack.own.name}."
        )
    if faults:
        raise _FRAME.malformed(faults[0])
    return header


def verify_start(start: bytes, size_bytes: int, pack: Pack) -> None:
    """Checks what the header alone can tell, so that a wrong file is refused before the rest of it is sent."""
    _check_belongs(_read_header(BytesIO(start), size_bytes)[0], pack)


def _read_header(file: BinaryIO, size_bytes: int | None = None) -> tuple[UploadHeader, int]:
    header = _FRAME.read_header(file)
    start = file.tell()
    most = header.schema.population + header.schema.most_fakes
    if not (0 < header.held_persons <= most and 0 <= header.persons <= header.held_persons):
        raise _FRAME.malformed(f"it must hold from 1 to {most:,} people")
    if header.repeats and not all(
        LEAST_ESTIMATE <= each <= 1 for each in (header.repeats.precision, header.repeats.recall)
    ):
        raise _FRAME.malformed("its estimates are not between 0 and 1")
    body_bytes = sum(dtype.itemsize * count for dtype, count in header.tables.values())
    _FRAME.check_size(size_bytes or file.seek(0, 2), start + body_bytes + _TRAILER_BYTES)
    return header, start


def _check_belongs(header: UploadHeader, pack: Pack) -> bytes:
    """Returns the key that must have signed the file."""
    own = pack.own
    if not (pack.deal and own.card):
        raise RefusedFileError(Cause.NOT_AGREED, "The custodians have not agreed a secret yet.")
    if header.project != pack.project:
        cause, fault = Cause.WRONG_PROJECT, "was made for another project"
    elif header.custodian != own.id:
        cause, fault = Cause.WRONG_CUSTODIAN, "was made by another custodian"
    elif header.epoch != pack.epoch:
        cause, fault = Cause.WRONG_EPOCH, f"was made for epoch {header.epoch}, and the project is in epoch {pack.epoch}"
    elif header.schema.hash != pack.schema.hash:
        cause, fault = Cause.WRONG_SCHEMA, "was made with another schema than the project's"
    elif header.key_check != pack.deal.key_check:
        cause, fault = Cause.WRONG_KEY, "was made with another secret key than the agreed one"
    elif header.number <= own.last_upload:
        cause, fault = Cause.OLD_NUMBER, f"is number {header.number}, and the site already has number {own.last_upload}"
    elif header.increment and header.increment.base != own.last_upload:
        raise RefusedFileError(
            Cause.WRONG_BASE,
            f"This increment follows upload {header.increment.base}, which is not the latest that the site has from"
            f" {own.name}. Download the manifest again, and encode with it.",
        )
    else:
        return own.card.signing_key
    raise RefusedFileError(cause, f"The upload file sent for {own.name} {fault}. {_ENCODE_AGAIN}")


def _faults(name: str, table: Table, header: UploadHeader, checksum: Checksum) -> Iterator[str]:
    """Reads one table piece by piece, and feeds it to the checksum."""
    last = np.empty(0, NAME)
    for piece in table.pieces(PIECE_BYTES):
        checksum.update(raw(piece))
        if name == "repeats" and int(piece["row"].max()) >= header.persons:
            yield "a repeat belongs to nobody in it"
        if name in ("pseudonyms", "dropped", "repeats"):
            names = np.concatenate([last, piece["pseudonym"] if name == "repeats" else piece])
            if not (names[:-1] < names[1:]).all():
                yield "its records are repeated or out of order"
            last = names[-1:]
