"""What a reviewer takes from the site, and gives back. A batch's body is the custodians' sealed answers in turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from io import BytesIO
from pathlib import Path
from typing import Self

import numpy as np

from .. import crypto
from ..container import Frame, Sink
from ..documents import Bytes32, Document, Plain, Signature, statement
from ..errors import EncoderError
from ..fields import Field
from ..recipients import RecipientCard, RecipientKeys
from ..sealed_file import Address, open_sealed
from .request import VALUE_BYTES, unpad


class Level(StrEnum):
    """How a field compares, as the site knows it."""

    SAME = "same"
    SIMILAR = "similar"
    DIFFERENT = "different"
    MISSING = "missing"
    UNKNOWN = "unknown"  # the encoding gives no evidence by field


class Verdict(StrEnum):
    SAME = "same"
    DIFFERENT = "different"
    UNSURE = "unsure"


@dataclass(frozen=True)
class Source(Plain):
    """One custodian's answer."""

    name: str
    address: Address
    size: int
    records: tuple[tuple[Field, ...], ...]  # the fields asked of each. A reviewer gets no pseudonyms


@dataclass(frozen=True)
class Place(Plain):
    source: int
    record: int


@dataclass(frozen=True)
class Rival(Plain):
    """A pair outside the batch that has one of a case's records. It comes with the evidence alone."""

    shares_first: bool
    levels: dict[Field, Level]
    verdict: Verdict


@dataclass(frozen=True)
class Case(Plain):
    number: int
    first: Place
    second: Place
    levels: dict[Field, Level]
    rivals: tuple[Rival, ...]


@dataclass(frozen=True)
class Batch(Plain):
    project: str
    number: int
    reviewer: Bytes32  # the fingerprint of the card
    sources: tuple[Source, ...]
    cases: tuple[Case, ...]


@dataclass(frozen=True)
class Decided(Plain):
    case: int
    verdict: Verdict


@dataclass(frozen=True)
class Decisions(Document):
    """It has no room for a value or a remark."""

    KIND = "decisions file"
    REMEDY = "Save it again from the encoder."

    project: str
    batch: int
    decided: tuple[Decided, ...]
    signature: Signature = b""

    @classmethod
    def signed(cls, batch: Batch, verdicts: Mapping[int, Verdict], keys: RecipientKeys) -> Self:
        unsigned = cls(batch.project, batch.number, tuple(Decided(*each) for each in sorted(verdicts.items())))
        return replace(unsigned, signature=keys.sign(unsigned.statement))

    @property
    def verdicts(self) -> dict[int, Verdict]:
        return {each.case: each.verdict for each in self.decided}

    @property
    def statement(self) -> bytes:
        return statement("decisions", self.project, self.batch, self.decided)

    def check(self, number: int, card: RecipientCard) -> None:
        if self.project != card.holder.project:
            raise EncoderError("These decisions are for another project.")
        if self.batch != number:
            raise EncoderError(f"These decisions are for batch {self.batch}, not batch {number}.")
        if not crypto.is_signed(card.signing_key, self.statement, self.signature):
            raise EncoderError(f"These decisions were altered, or not signed with the key file of {card.holder.name}.")


Values = Mapping[Place, Mapping[Field, str]]

_FRAME = Frame(b"VEILBTCH", Batch, "batch file", "Download it again from the project's page.")


def write_batch(sink: Sink, batch: Batch, answers: Sequence[bytes]) -> None:
    _FRAME.write(sink, batch, (np.frombuffer(answer, np.uint8) for answer in answers))


def open_batch(path: Path, keys: RecipientKeys) -> tuple[Batch, Values]:
    """Values that were not given are left out."""
    batch, answers = _FRAME.read(path, lambda batch: [(np.dtype(np.uint8), source.size) for source in batch.sources])
    if batch.project != keys.holder.project:
        raise EncoderError("This batch is for another project than this key file.")
    if batch.reviewer != keys.card.fingerprint:
        raise EncoderError("This batch is sealed to another reviewer, or to another key file of yours.")
    values = {}
    for number, (source, answer) in enumerate(zip(batch.sources, answers, strict=True)):
        content = b"".join(open_sealed(BytesIO(answer.tobytes()), source.address, keys))
        if len(content) != VALUE_BYTES * sum(map(len, source.records)):
            raise _FRAME.malformed(f"the answer of {source.name} does not fit it")
        texts = unpad(content)
        for record, fields in enumerate(source.records):
            values[Place(number, record)] = {field: text for field in fields if (text := next(texts))}
    if not batch.cases or not all(case.first in values and case.second in values for case in batch.cases):
        raise _FRAME.malformed("its pairs are not of its own records")
    return batch, values
