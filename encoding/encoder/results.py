"""The file that a custodian gets back: a person id for each of its records, and the history of those ids."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .container import Frame
from .documents import Bytes16, Plain
from .pseudonyms import NAME, Names
from .tables import Location
from .upload_file import UploadHeader

CHANGE = np.dtype([("pseudonym", NAME), ("before", NAME), ("after", NAME), ("run", "<u4"), ("kind", np.uint8)])


class Change(IntEnum):
    """Why a record got another person id."""

    CHANGED = 0  # where the project does not let custodians learn more
    MERGED = 1  # its whole person joined another
    SPLIT = 2  # it left its person for a new one
    MOVED = 3  # it left its person for one that was there


@dataclass(frozen=True)
class ResultsHeader(Plain):
    """Names the upload that the results came from."""

    project: str
    custodian: str
    epoch: int
    number: int
    extract_check: Bytes16
    records: int
    changes: int
    shows_links: bool

    @property
    def tables(self) -> list[tuple[np.dtype[Any], int]]:
        flags = (np.dtype(np.bool_), self.records * self.shows_links)
        return [(NAME, self.records), (NAME, self.records), (CHANGE, self.changes), flags, flags]


@dataclass(frozen=True)
class Results:
    header: ResultsHeader
    pseudonyms: Names
    person_ids: Names
    changes: NDArray[np.void]  # oldest first
    linked: NDArray[np.bool_] | None  # by record: whether its person is in another custodian's file too
    reviewed: NDArray[np.bool_] | None  # and whether a reviewer confirmed a link of it


_FRAME = Frame(b"VEILRSLT", ResultsHeader, "results file", "Download it again from the project's page.")


def write_results(
    path: Location,
    upload: UploadHeader,
    pseudonyms: Names,
    person_ids: Names,
    changes: NDArray[np.void] | None = None,
    links: tuple[NDArray[np.bool_], NDArray[np.bool_]] | None = None,
) -> None:
    """Keeps the order given, which should be the upload's: any other could tell which records linked.

    `links` is `linked` and `reviewed`. Without them, the changes do not say why they happened either.
    """
    changes = np.empty(0, CHANGE) if changes is None else changes.copy()
    if not links:
        changes["kind"] = Change.CHANGED
    source = (upload.project, upload.custodian, upload.epoch, upload.number, upload.extract_check)
    header = ResultsHeader(*source, len(pseudonyms), len(changes), bool(links))
    with path.open("wb") as file:
        _FRAME.write(file, header, [pseudonyms, person_ids, changes, *(links or ())])


def read_results(path: Location) -> Results:
    header, (pseudonyms, person_ids, changes, linked, reviewed) = _FRAME.read(path, lambda header: header.tables)
    if not header.records:
        raise _FRAME.malformed("it has no records")
    if changes["kind"].max(initial=0) > max(Change):
        raise _FRAME.malformed("it has an unknown kind of change")
    links = (linked, reviewed) if header.shows_links else (None, None)
    return Results(header, pseudonyms, person_ids, changes, *links)
