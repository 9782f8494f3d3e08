"""What the site hands out: a record list for each custodian, and the link table for the analyst."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from .. import crypto
from ..container import CHECKSUM_BYTES, Frame, Sink
from ..documents import Bytes16, Bytes32, Plain, statement
from ..fields import Field
from ..pseudonyms import NAME
from ..recipients import RecipientCard
from ..tables import Location

KEY = np.dtype("V16")
RECORD = np.dtype([("pseudonym", NAME), ("key", KEY)])
PERSON = np.dtype([("id", NAME), ("probability", "<f8"), ("block", "<u2")])
LINK = np.dtype([("person", "<u4"), ("source", "<u2"), ("place", "<u4"), ("key", KEY), ("probability", "<f8")])

_REMEDY = "Download it again from the release's page."


@dataclass(frozen=True)
class Budget(Plain):
    """The limit on all of an analyst's private fits."""

    epsilon: float
    delta: float

    def __str__(self) -> str:
        return f"epsilon {self.epsilon:g} and delta {self.delta:g}"


@dataclass(frozen=True)
class ListHeader(Plain):
    """It is not trusted: the custodian confirms the analyst's card, and approves the budget."""

    project: str
    custodian: str
    number: int  # the release's
    checksum: Bytes32  # the link table's
    analyst: RecipientCard
    budget: Budget
    fields: tuple[Field, ...]  # the schema's
    extract_check: Bytes16  # the upload's
    records: int


@dataclass(frozen=True)
class RecordList:
    header: ListHeader
    records: NDArray[np.void]  # by place

    @classmethod
    def read(cls, path: Location) -> Self:
        header, (records,) = _LIST.read(path, lambda header: [(RECORD, header.records)])
        return cls(header, records)

    def write(self, sink: Sink) -> None:
        _LIST.write(sink, self.header, [self.records])


@dataclass(frozen=True)
class Source(Plain):
    """A custodian."""

    id: str
    name: str
    signing_key: Bytes32


@dataclass(frozen=True)
class Block(Plain):
    name: str
    persons: int
    link_rate: float  # the share of them whose links are all right


@dataclass(frozen=True)
class TableHeader(Plain):
    project: str
    number: int
    sources: tuple[Source, ...]
    blocks: tuple[Block, ...]
    rough: bool  # as the run's report says of its own estimates
    persons: int
    links: int


@dataclass(frozen=True)
class LinkTable:
    header: TableHeader
    persons: NDArray[np.void]  # those in two files or more, in the order of their ids
    links: NDArray[np.void]  # one for each of their records, in the order of sources and places

    @classmethod
    def read(cls, path: Location) -> tuple[Self, bytes]:
        """With its checksum."""
        header, arrays = _TABLE.read(path, lambda header: [(PERSON, header.persons), (LINK, header.links)])
        with path.open("rb") as file:
            file.seek(-CHECKSUM_BYTES, 2)
            return cls(header, *arrays), file.read()

    def write(self, sink: Sink) -> bytes:
        """Returns its checksum."""
        return _TABLE.write(sink, self.header, [self.persons, self.links])


def subject_of(checksum: bytes) -> bytes:
    """Content opens only with the very link table that its custodian approved."""
    return crypto.sha256(statement("release", checksum))


_LIST = Frame(b"VEILLIST", ListHeader, "record list", _REMEDY)
_TABLE = Frame(b"VEILLINK", TableHeader, "link table", _REMEDY)
