"""A file of any size that one custodian signs, and only one confirmed recipient can open. Both stream.

The header holds a fresh AES-256-GCM key, sealed with HPKE. The body is the content in encrypted chunks. A chunk's
nonce is its number and whether it is the last, so none can be moved, repeated or dropped. The custodian's Ed25519
signature of the checksum follows the frame.

    with sealing(sink, keys, card, subject) as content:    # the custodian
        content.write(data)
    verify_sealed(file, address)                           # the site, which cannot open it
    for data in open_sealed(file, address, keys): ...      # the recipient
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from secrets import token_bytes
from typing import BinaryIO

from . import crypto
from .container import CHECKSUM_BYTES, PIECE_BYTES, Cause, Checksum, Frame, RefusedFileError, Sink
from .documents import Bytes32, Plain, statement
from .errors import EncoderError
from .keyfile import Keys, Seeded
from .pack import Sealed
from .recipients import RecipientCard, is_confirmed

CHUNK_BYTES = 1 << 20
_TAG_BYTES = 16
_TRAILER_BYTES = CHECKSUM_BYTES + 64


@dataclass(frozen=True)
class Address(Plain):
    """All that the site can read. The sealed key is bound to it, so nobody can pass the content off as another's."""

    sender: Bytes32  # the custodian's signing key
    recipient: Bytes32  # the fingerprint of the card
    subject: Bytes32  # a hash of whatever the file answers


@dataclass(frozen=True)
class _Header(Plain):
    address: Address
    key: Sealed


_FRAME = Frame(b"VEILSEAL", _Header, "sealed file", "Make it again in the encoder.")


class _Chunks:
    """Holds a full chunk back until more follows, since the last one is marked."""

    def __init__(self, sink: Sink, key: bytes) -> None:
        self._sink, self._key, self._number, self._held = sink, key, 0, bytearray()

    def write(self, data: bytes | memoryview) -> None:
        self._held += data
        while len(self._held) > CHUNK_BYTES:
            self.flush(last=False)

    def flush(self, *, last: bool) -> None:
        self._sink.write(crypto.encrypt(self._key, _nonce(self._number, last), bytes(self._held[:CHUNK_BYTES])))
        del self._held[:CHUNK_BYTES]
        self._number += 1


@contextmanager
def sealing(sink: Sink, keys: Keys, card: RecipientCard, subject: bytes) -> Iterator[Sink]:
    """The content's length shows, so pad it where that matters."""
    if not is_confirmed(keys, card):
        raise EncoderError(f"First compare the safety code with {card.holder.name}, and confirm it.")
    address, key = Address(keys.signing_key, card.fingerprint, subject), token_bytes(32)
    if (sealed := crypto.seal(card.sealing_key, key, _info(address))) is None:
        raise EncoderError(f"The card of {card.holder.name} holds an unusable key. Tell the coordinator.")
    writer = _FRAME.start(sink, _Header(address, sealed))
    yield (chunks := _Chunks(writer, key))
    chunks.flush(last=True)
    sink.write(keys.sign(statement("sealed file", writer.finish())))


def address_of(file: BinaryIO) -> Address:
    """As the file claims it. Nothing is verified yet."""
    return _read_header(file)[0].address


def verify_sealed(file: BinaryIO, address: Address) -> int:
    """Checks, in constant memory, that the file is whole, signed and so addressed. Returns the content's length."""
    header, start, end = _read_header(file)
    if header.address.sender != address.sender:
        raise RefusedFileError(Cause.WRONG_CUSTODIAN, "This sealed file was made with another key file.")
    if header.address.subject != address.subject:
        raise RefusedFileError(Cause.NOT_AGREED, "This sealed file answers another request.")
    if header.address.recipient != address.recipient:
        raise RefusedFileError(Cause.WRONG_KEY, "This file is sealed to someone else, or to an earlier key file.")
    checksum = Checksum()
    file.seek(0)
    for done in range(0, end, PIECE_BYTES):
        checksum.update(file.read(min(PIECE_BYTES, end - done)))
    if (stated := file.read(CHECKSUM_BYTES)) != checksum.digest():
        raise RefusedFileError(Cause.ALTERED, f"This sealed file is cut off or was altered. {_FRAME.remedy}")
    if not crypto.is_signed(address.sender, statement("sealed file", stated), file.read()):
        raise RefusedFileError(Cause.WRONG_SIGNATURE, "This sealed file was altered, or not signed by its sender.")
    return end - start - _TAG_BYTES * len(_chunk_starts(start, end))


def open_sealed(file: BinaryIO, address: Address, keys: Seeded) -> Iterator[bytes]:
    """Gives nothing until the signature has been checked."""
    verify_sealed(file, address)
    header, start, end = _read_header(file)
    if (key := crypto.unseal(keys.derive("sealing"), header.key, _info(address))) is None:
        raise RefusedFileError(Cause.WRONG_KEY, "This key file does not open the sealed file.")
    file.seek(start)
    for number, place in enumerate(_chunk_starts(start, end)):
        chunk = file.read(min(CHUNK_BYTES + _TAG_BYTES, end - place))
        if (plain := crypto.decrypt(key, _nonce(number, place + len(chunk) == end), chunk)) is None:
            raise _FRAME.altered()
        yield plain


def _read_header(file: BinaryIO) -> tuple[_Header, int, int]:
    """With where the body starts and ends."""
    file.seek(0)
    header, start = _FRAME.read_header(file), file.tell()
    if (end := file.seek(0, 2) - _TRAILER_BYTES) < start + _TAG_BYTES:
        raise _FRAME.cut_off()
    return header, start, end


def _chunk_starts(start: int, end: int) -> range:
    return range(start, end, CHUNK_BYTES + _TAG_BYTES)


def _nonce(number: int, last: bool) -> bytes:
    return number.to_bytes(11) + bytes([last])


def _info(address: Address) -> bytes:
    return statement("sealed file key", address)
