"""The messages of an exchange. Each is a sealed file from one custodian to the other, for one place in one exchange.

The content is two 32-byte marks, three 64-bit counts of people, and then `asked`, `returned` and `held`.
"""

import struct
from dataclasses import dataclass, field, replace
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from .. import crypto
from ..container import Cause, RefusedFileError, Sink
from ..documents import statement
from ..errors import EncoderError
from ..keyfile import Keys
from ..pack import Pack
from ..recipients import Recipient, RecipientCard
from ..sealed_file import Address, open_sealed, sealing, verify_sealed
from .terms import Terms

POINT = np.dtype("S33")  # of P-256, compressed
MAX_KEYS = 4_000_000  # in one file: its people, times the keys that each has
MAX_MESSAGE_BYTES = 400 * 10**6  # three tables of that many, and the seal
_HEAD = struct.Struct("<32s32s3Q")

Points = NDArray[np.bytes_]  # a row a person, and a column a key


def _no_points() -> Points:
    return np.empty((0, 0), POINT)


@dataclass(frozen=True)
class Message:
    """A question, an answer, or both."""

    mark: bytes = b""  # stands for the sender's file, and means nothing to anyone else
    asked: Points = field(default_factory=_no_points)  # the sender's keys, blinded
    answers: bytes = b""  # the mark of the question
    returned: Points = field(default_factory=_no_points)  # the question's points, blinded again
    held: Points = field(default_factory=_no_points)  # the sender's keys, under that second blind alone


def write_message(sink: Sink, message: Message, number: int, terms: Terms, pack: Pack, keys: Keys) -> None:
    """The caller has made sure that `keys` confirmed the pack's safety code, which covers the reader's card."""
    card, tables = _card(pack, terms.reader(number)), (message.asked, message.returned, message.held)
    trusting = replace(keys, recipients={card.holder.id: card.fingerprint})
    with sealing(sink, trusting, card, _address(number, terms, pack).subject) as content:
        content.write(_HEAD.pack(message.mark, message.answers, *map(len, tables)))
        for table in tables:
            content.write(table.tobytes())


def verify_message(file: BinaryIO, number: int, terms: Terms, pack: Pack) -> None:
    """All that the site can check."""
    if file.seek(0, 2) > MAX_MESSAGE_BYTES:
        raise EncoderError(
            f"This file is larger than any message, which holds {MAX_MESSAGE_BYTES // 10**6} MB at most."
        )
    try:
        verify_sealed(file, _address(number, terms, pack))
    except RefusedFileError as error:
        if error.cause not in (Cause.NOT_AGREED, Cause.WRONG_CUSTODIAN):
            raise
        sender = _card(pack, terms.sender(number)).holder.name
        raise RefusedFileError(
            Cause.NOT_AGREED, f"This is not message {number} of exchange {terms.number}, which comes from {sender}."
        ) from None


def read_message(file: BinaryIO, terms: Terms, pack: Pack, keys: Keys) -> tuple[int, Message]:
    """With its number, which the signature vouches for."""
    number = 2 if keys.custodian == terms.first else 1
    try:
        verify_message(file, number, terms, pack)
    except RefusedFileError as error:
        if error.cause != Cause.NOT_AGREED or number + 2 > terms.messages:
            raise
        verify_message(file, number := number + 2, terms, pack)
    content, width = b"".join(open_sealed(file, _address(number, terms, pack), keys)), len(terms.keys)
    mark, answers, *counts = _HEAD.unpack_from(content.ljust(_HEAD.size))
    expected = [number < terms.messages, number > 1, number > 1]
    if [*map(bool, counts)] != expected or len(content) != _HEAD.size + sum(counts) * width * POINT.itemsize:
        raise EncoderError("This message does not hold what the terms call for. Tell the other custodian.")
    points = np.frombuffer(content, POINT, offset=_HEAD.size).reshape(-1, width)
    asked, returned, held = np.split(points, np.cumsum(counts[:2]))
    return number, Message(mark, asked, answers, returned, held)


def _address(number: int, terms: Terms, pack: Pack) -> Address:
    sender, reader = _card(pack, terms.sender(number)), _card(pack, terms.reader(number))
    return Address(sender.signing_key, reader.fingerprint, crypto.sha256(statement("message", terms.hash, number)))


def _card(pack: Pack, custodian: str) -> RecipientCard:
    card = next(card for card in pack.roster if card.custodian == custodian)
    return RecipientCard(Recipient(card.project, custodian, card.name, "custodian"), card.signing_key, card.sealing_key)
