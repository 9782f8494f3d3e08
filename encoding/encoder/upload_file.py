"""The file that a custodian sends. Its body is a row a person, ascending by pseudonym, the decoys, and the repeats.

The custodian's Ed25519 signature of the checksum follows the frame.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from . import crypto
from .container import CHECKSUM_BYTES, PIECE_BYTES, Cause, Checksum, Frame, RefusedFileError, Sink
from .documents import Bytes16, Plain, statement
from .pack import Pack
from .pseudonyms import sortable
from .records import Persons
from .schema import Schema

SIGNATURE_BYTES = 64
_TRAILER_BYTES = CHECKSUM_BYTES + SIGNATURE_BYTES
_ENCODE_AGAIN = "Download the pack again, and encode with it."

REPEAT = np.dtype([("pseudonym", np.uint8, (16,)), ("row", "<u4")])  # a further record of the person in that row


@dataclass(frozen=True)
class Repeats(Plain):
    """Of a file in which a person may have several records: how many are further ones, and how well they were found."""

    count: int
    precision: float
    recall: float


@dataclass(frozen=True)
class UploadHeader(Plain):
    project: str
    custodian: str
    epoch: int
    number: int  # rises with each of a custodian's uploads, so that an old file cannot displace a newer one
    schema: Schema
    key_check: Bytes16
    extract_check: Bytes16  # comes back with the results; it means something only to the custodian's key file
    records: int
    decoys: int
    repeats: Repeats | None = None

    @property
    def persons(self) -> int:
        return self.records - (self.repeats.count if self.repeats else 0)

    @property
    def rows_bytes(self) -> int:
        return self.persons * self.schema.row_dtype.itemsize

    @property
    def repeats_offset(self) -> int:
        return self.rows_bytes + self.decoys * self.schema.decoy_dtype.itemsize

    @property
    def body_bytes(self) -> int:
        return self.repeats_offset + (self.records - self.persons) * REPEAT.itemsize


@dataclass(frozen=True)
class Upload:
    header: UploadHeader
    rows: NDArray[np.void]  # read-only, mapped from the file
    decoys: NDArray[np.void]
    repeats: NDArray[np.void]
    checksum: str  # in hex, as the encoder showed it to the custodian


_FRAME = Frame(b"VEILUPLD", UploadHeader, "upload file", "Send it again, or encode your data again.")


def by_person(names: NDArray[np.uint8], persons: Persons | None) -> tuple[NDArray[np.uint8], NDArray[np.void]]:
    """Each person goes by the lowest of its records' pseudonyms. Returns those, and the table of the others."""
    if not persons:
        return names, np.empty(0, REPEAT)
    order = np.argsort(sortable(names))
    lowest = np.unique(persons.of_record[order], return_index=True)[1]
    others, rows = np.delete(order, lowest), np.argsort(np.argsort(lowest))
    repeats = np.empty(len(others), REPEAT)
    repeats["pseudonym"], repeats["row"] = names[others], rows[persons.of_record[others]]
    return names[order[lowest]], repeats


def write_upload(
    sink: Sink, header: UploadHeader, body: Iterable[NDArray[np.void]], sign: Callable[[bytes], bytes]
) -> str:
    """Streams the file, and returns its checksum in hex."""
    writer = _FRAME.start(sink, header)
    for chunk in body:
        writer.write(np.ascontiguousarray(chunk).view(np.uint8).data)
    checksum = writer.finish()
    sink.write(sign(statement("upload", checksum)))
    return checksum.hex()


def open_upload(path: Path) -> Upload:
    """Maps a file that has been verified before."""
    with path.open("rb") as file:
        header, start = _read_header(file)
        raw = np.memmap(file, np.uint8, "r")
    body = raw[start:-_TRAILER_BYTES]
    return Upload(
        header,
        rows=body[: header.rows_bytes].view(header.schema.row_dtype),
        decoys=body[header.rows_bytes : header.repeats_offset].view(header.schema.decoy_dtype),
        repeats=body[header.repeats_offset :].view(REPEAT),
        checksum=raw[-_TRAILER_BYTES:-SIGNATURE_BYTES].tobytes().hex(),
    )


def verify_upload(path: Path, pack: Pack) -> UploadHeader:
    """Checks, in constant memory, that this is a whole, new upload by the pack's recipient under the agreed key.

    Raises RefusedFileError, an EncoderError whose `cause` tells the refusals apart.
    """
    with path.open("rb") as file:
        header, start = _read_header(file)
        signing_key = _check_belongs(header, pack)
        checksum = Checksum()
        file.seek(0)
        checksum.update(file.read(start))
        in_order = _ascends(_read(file, header.schema.row_dtype, header.persons, checksum))
        for _ in _read(file, header.schema.decoy_dtype, header.decoys, checksum):
            pass
        repeats = _read(file, REPEAT, header.records - header.persons, checksum)
        last_row = max((int(piece["row"].max()) for piece in repeats), default=0)
        stated, signature = file.read(CHECKSUM_BYTES), file.read()
    if checksum.digest() != stated:
        raise _FRAME.altered()
    if not crypto.is_signed(signing_key, statement("upload", stated), signature):
        raise RefusedFileError(
            Cause.WRONG_SIGNATURE, f"This upload file was altered, or not signed with the key file of {pack.own.name}."
        )
    if not in_order:
        raise _FRAME.malformed("its records are repeated or out of order")
    if last_row >= header.persons:
        raise _FRAME.malformed("a repeat belongs to nobody in it")
    return header


def verify_start(start: bytes, size_bytes: int, pack: Pack) -> None:
    """Checks what the header alone can tell, so that a wrong file is refused before the rest of it is sent."""
    _check_belongs(_read_header(BytesIO(start), size_bytes)[0], pack)


def _read_header(file: BinaryIO, size_bytes: int | None = None) -> tuple[UploadHeader, int]:
    header = _FRAME.read_header(file)
    start = file.tell()
    if not 0 < header.persons <= header.schema.population:
        raise _FRAME.malformed(f"it must hold from 1 to {header.schema.population:,} people")
    if header.repeats and not (0 < header.repeats.precision <= 1 and 0 < header.repeats.recall <= 1):
        raise _FRAME.malformed("its estimates are not between 0 and 1")
    _FRAME.check_size(size_bytes or file.seek(0, 2), start + header.body_bytes + _TRAILER_BYTES)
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
    else:
        return own.card.signing_key
    raise RefusedFileError(cause, f"The upload file sent for {own.name} {fault}. {_ENCODE_AGAIN}")


def _read(file: BinaryIO, dtype: np.dtype[np.void], count: int, checksum: Checksum) -> Iterator[NDArray[np.void]]:
    """One table of the body, piece by piece, each fed to the checksum."""
    step = PIECE_BYTES // dtype.itemsize
    for done in range(0, count, step):
        data = file.read(min(step, count - done) * dtype.itemsize)
        checksum.update(data)
        yield np.frombuffer(data, dtype)


def _ascends(pieces: Iterable[NDArray[np.void]]) -> bool:
    in_order, last = True, np.empty(0, "S16")
    for piece in pieces:
        names = np.concatenate([last, sortable(piece["pseudonym"])])
        in_order &= bool((names[:-1] < names[1:]).all())
        last = names[-1:]
    return in_order
