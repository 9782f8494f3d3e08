"""The frame of the large binary files: uploads, manifests and results.

    8 bytes    magic, which tells the kind
    4 bytes    format version, little-endian
    4 bytes    length of the header, little-endian
    32 bytes   SHA-256 of the header, so that a wrong file is refused before its body is read
    ...        the header: JSON, padded with spaces so that the body starts at a multiple of 64
    ...        the body: arrays whose sizes follow from the header
    32 bytes   the checksum: SHA-256 over the SHA-256 of each 4 MiB of all the above

The checksum goes by pieces because WebCrypto cannot hash a stream.
"""

import struct
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from itertools import accumulate
from typing import Any, BinaryIO, Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import crypto
from .documents import VERSION, Plain, canonical
from .errors import EncoderError
from .files import MAX_DOCUMENT_BYTES
from .json_text import parse_json
from .tables import Location, raw

PIECE_BYTES = 4 << 20
CHECKSUM_BYTES = 32
_PREAMBLE = struct.Struct("<8sII32s")

H = TypeVar("H", bound=Plain)


class Cause(StrEnum):
    NOT_THIS_KIND = "not_this_kind"
    WRONG_VERSION = "wrong_version"
    CUT_OFF = "cut_off"
    ALTERED = "altered"
    MALFORMED = "malformed"
    NOT_AGREED = "not_agreed"
    WRONG_PROJECT = "wrong_project"
    WRONG_CUSTODIAN = "wrong_custodian"
    WRONG_EPOCH = "wrong_epoch"
    WRONG_SCHEMA = "wrong_schema"
    WRONG_KEY = "wrong_key"
    WRONG_SIGNATURE = "wrong_signature"
    OLD_NUMBER = "old_number"
    WRONG_BASE = "wrong_base"


class RefusedFileError(EncoderError):
    """The message is for people, and the cause for programs."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(message)
        self.cause = cause


class Sink(Protocol):
    def write(self, data: bytes | memoryview, /) -> object: ...


class Checksum:
    """Hashes a stream that arrives in chunks of any size."""

    def __init__(self) -> None:
        self._digests = bytearray()
        self._piece, self._filled = memoryview(bytearray(PIECE_BYTES)), 0  # used again, as fresh memory is slow

    def update(self, data: bytes | memoryview) -> None:
        rest = memoryview(data)
        while rest:
            if not self._filled and len(rest) >= PIECE_BYTES:
                self._digests += crypto.sha256(rest[:PIECE_BYTES])
                rest = rest[PIECE_BYTES:]
                continue
            taken = min(len(rest), PIECE_BYTES - self._filled)
            self._piece[self._filled : self._filled + taken] = rest[:taken]
            self._filled, rest = self._filled + taken, rest[taken:]
            if self._filled == PIECE_BYTES:
                self._digests += crypto.sha256(self._piece)
                self._filled = 0

    def digest(self) -> bytes:
        last = crypto.sha256(self._piece[: self._filled]) if self._filled else b""
        return crypto.sha256(bytes(self._digests) + last)


class Writer:
    """Passes bytes on to a sink, and ends them with their checksum."""

    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._checksum = Checksum()

    def write(self, data: bytes | memoryview) -> None:
        self._checksum.update(data)
        self._sink.write(data)

    def finish(self) -> bytes:
        digest = self._checksum.digest()
        self._sink.write(digest)
        return digest


class Frame(NamedTuple, Generic[H]):
    """One kind of file."""

    magic: bytes
    header_type: type[H]
    noun: str
    remedy: str

    def start(self, sink: Sink, header: H) -> Writer:
        text = canonical(header)
        text += b" " * (-(_PREAMBLE.size + len(text)) % 64)
        writer = Writer(sink)
        writer.write(_PREAMBLE.pack(self.magic, VERSION, len(text), crypto.sha256(text)) + text)
        return writer

    def write(self, sink: Sink, header: H, body: Iterable[NDArray[Any]]) -> bytes:
        """Returns the checksum."""
        writer = self.start(sink, header)
        for chunk in body:
            writer.write(raw(chunk))
        return writer.finish()

    def read(
        self, path: Location, tables: Callable[[H], Sequence[tuple[np.dtype[Any], int]]]
    ) -> tuple[H, list[NDArray[Any]]]:
        """Reads and checks a whole file. `tables` gives the type and length of each array in the body."""
        with path.open("rb") as file:
            header = self.read_header(file)
            shapes = tables(header)
            if any(count < 0 for _, count in shapes):
                raise self.malformed("its counts do not add up")
            *offsets, end = accumulate((dtype.itemsize * count for dtype, count in shapes), initial=file.tell())
            self.check_size(file.seek(0, 2), end + CHECKSUM_BYTES)
            file.seek(0)
            data = memoryview(file.read())
        checksum = Checksum()
        checksum.update(data[:end])
        if checksum.digest() != data[end:]:
            raise self.altered()
        return header, [np.frombuffer(data, *shape, offset) for shape, offset in zip(shapes, offsets, strict=True)]

    def read_header(self, file: BinaryIO) -> H:
        """Leaves the file at the start of the body."""
        preamble = file.read(_PREAMBLE.size)
        if not self.magic.startswith(preamble[:8]):
            raise RefusedFileError(Cause.NOT_THIS_KIND, f"This is not a Veilmatch {self.noun}.")
        if len(preamble) < _PREAMBLE.size:
            raise self.cut_off()
        _, version, length, digest = _PREAMBLE.unpack(preamble)
        if version != VERSION:
            raise RefusedFileError(
                Cause.WRONG_VERSION,
                f"This {self.noun} has format version {version}, not {VERSION}. Use the encoder that the site offers.",
            )
        if length > MAX_DOCUMENT_BYTES:
            raise self.malformed("its header is larger than the limit of 1 MB")
        if len(text := file.read(length)) < length:
            raise self.cut_off()
        if crypto.sha256(text) != digest:
            raise self.altered()
        try:
            return self.header_type.from_dict(parse_json(text))
        except (ValueError, EncoderError):
            raise self.malformed("its header cannot be read") from None

    def check_size(self, actual: int, expected: int) -> None:
        if actual != expected:
            raise self.cut_off() if actual < expected else self.altered()

    def cut_off(self) -> RefusedFileError:
        return RefusedFileError(Cause.CUT_OFF, f"This {self.noun} is cut off: its end is missing. {self.remedy}")

    def altered(self) -> RefusedFileError:
        return RefusedFileError(Cause.ALTERED, f"This {self.noun} was altered after it was made. {self.remedy}")

    def malformed(self, why: str) -> RefusedFileError:
        return RefusedFileError(Cause.MALFORMED, f"This {self.noun} is not valid: {why}. {self.remedy}")
