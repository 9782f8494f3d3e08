"""What the site asks of one custodian, and the layout of the values in the answer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from .. import crypto
from ..documents import Bytes16, Document, Plain, statement
from ..errors import EncoderError
from ..fields import Field
from ..recipients import RecipientCard
from ..schema import Schema

MAX_PAIRS = 500  # in a batch. A pair has one record of a custodian at most, so this bounds a request too
VALUE_BYTES = 64  # every value takes this much, even one that is missing or left out


@dataclass(frozen=True)
class Terms(Plain):
    """Which fields a custodian may disclose, and how many values in the project's life."""

    fields: tuple[Field, ...]
    budget: int


@dataclass(frozen=True)
class Asked(Plain):
    pseudonym: Bytes16
    fields: tuple[Field, ...]


@dataclass(frozen=True)
class Request(Document):
    """It is not trusted: the key file has its own record of the reviewer, the terms and the count."""

    KIND = "disclosure request"
    REMEDY = "Download it again from the project's page."

    project: str
    custodian: str
    number: int  # the batch's
    reviewer: RecipientCard
    terms: Terms
    spent: int  # the site's count of the values that this custodian has sent
    schema: Schema  # so that values are cleaned as they were for the upload
    extract_check: Bytes16  # the upload's
    records: tuple[Asked, ...]

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        request = super().from_bytes(data)
        records = request.records
        if not (
            0 < len({asked.pseudonym for asked in records}) == len(records) <= MAX_PAIRS
            and all(0 < len(set(asked.fields)) == len(asked.fields) for asked in records)
        ):
            raise EncoderError(f"A request must name from 1 to {MAX_PAIRS} records, and no value twice. {cls.REMEDY}")
        return request

    @property
    def cost(self) -> int:
        return cost_of(self.records)

    @property
    def fields(self) -> list[Field]:
        return fields_of(self.records)

    @property
    def subject(self) -> bytes:
        return subject_of(self.project, self.custodian, self.number, self.records)


def cost_of(records: Iterable[Asked]) -> int:
    """It depends on the request alone. A count that left gaps out would tell the site something of the values."""
    return sum(len(asked.fields) for asked in records)


def fields_of(records: Iterable[Asked]) -> list[Field]:
    named = {field for asked in records for field in asked.fields}
    return [field for field in Field if field in named]


def subject_of(project: str, custodian: str, number: int, records: tuple[Asked, ...]) -> bytes:
    return crypto.sha256(statement("disclosure", project, custodian, number, records))


def pad(values: Iterable[str]) -> bytes:
    return b"".join(value.encode()[:VALUE_BYTES].ljust(VALUE_BYTES, b"\0") for value in values)


def unpad(content: bytes) -> Iterator[str]:
    for start in range(0, len(content), VALUE_BYTES):
        yield content[start : start + VALUE_BYTES].rstrip(b"\0").decode(errors="ignore")
