"""All that a finished run knows, in one file, and each custodian's results from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from encoding.encoder import results
from encoding.encoder.holding import rows_of
from encoding.encoder.pseudonyms import NAME, Names
from encoding.encoder.tables import Location
from encoding.encoder.upload_file import UploadHeader

from ..engine.linking import Linkage
from ..engine.measures import Repeated
from ..engine.pairs import Candidates, Decided, Evidence
from .bundle import Bundle, named, write_bundle

Record = tuple[str, bytes]
"""A custodian's id and one of its pseudonyms."""


@dataclass(frozen=True)
class Decision:
    first: Record
    second: Record
    same: bool


@dataclass(frozen=True)
class Fit:
    """What was settled along with the model, and how much has changed since."""

    trusts_identifier: bool
    rows_since: int = 0
    decisions_since: int = 0


class Roster:
    """Who is in a run. A row is a person in one file, and rows are numbered through the files."""

    def __init__(self, headers: Sequence[UploadHeader], names: Names, repeats: Sequence[NDArray[np.void]]) -> None:
        self.headers, self.names, self.repeats = headers, names, repeats
        self.schema, self.custodians = headers[0].schema, [header.custodian for header in headers]
        self.sizes = [header.persons for header in headers]
        self.starts = np.cumsum([0, *self.sizes])

    @property
    def pseudonyms(self) -> NDArray[np.uint8]:
        return self.names.view(np.uint8).reshape(-1, NAME.itemsize)

    def span(self, file: int) -> slice:
        return slice(*self.starts[file : file + 2])

    def file_of(self, rows: NDArray[np.int64]) -> NDArray[np.intp]:
        return np.searchsorted(self.starts, rows, "right") - 1

    def rows_of(self, custodian: str, names: Sequence[bytes] | NDArray[Any]) -> NDArray[np.int64]:
        """The row of each of these records, repeats included, or -1."""
        if custodian not in self.custodians:
            return np.full(len(names), -1, np.int64)
        file = self.custodians.index(custodian)
        wanted = np.ascontiguousarray(names) if isinstance(names, np.ndarray) else np.array(names, NAME)
        rows = rows_of(wanted.view(NAME).reshape(-1), self.names[self.span(file)], self.repeats[file])
        return np.where(rows < 0, -1, rows + self.starts[file])

    def name_of(self, row: int) -> Record:
        return self.custodians[self.file_of(np.array([row]))[0]], self.names[row : row + 1].tobytes()

    def decided(self, decisions: Sequence[Decision]) -> tuple[Decided, list[Decision]]:
        """The decisions of which both records are still here: in row numbers, and as they were given."""
        ends = [record for decision in decisions for record in (decision.first, decision.second)]
        custodians, names = np.array([str(each) for each, _ in ends], str), np.array([name for _, name in ends], NAME)
        rows = np.full(len(ends), -1, np.int64)
        for custodian in self.custodians:
            rows[custodians == custodian] = self.rows_of(custodian, names[custodians == custodian])
        first, second = np.sort(rows.reshape(-1, 2)).T
        every = Decided(first, second, np.array([decision.same for decision in decisions], np.bool_))
        return every.where(first >= 0), [*compress(decisions, first >= 0)]


class Outcome(Roster):
    """Read-only. Its arrays are mapped from the file."""

    def __init__(self, bundle: Bundle) -> None:
        facts, self._bundle = bundle.facts, bundle
        super().__init__(headers_of(bundle), bundle["names"], [*bundle.group("repeats").values()])
        self.ids: Names = bundle["ids"]  # by row: its person id
        self.components: NDArray[np.int32] = bundle["components"]  # by row: one number for all that pairs connect
        self.changes = [*bundle.group("changes").values()]  # by file: the history of its records' person ids
        self.doubtful: float = facts["doubtful"]
        self.update: dict[str, Any] = facts["update"]  # what this run did with the last one's
        self.fit = Fit(**facts["fit"])
        self.contradictions = [
            Decision((a, bytes.fromhex(first)), (b, bytes.fromhex(second)), same)
            for a, first, b, second, same in facts["contradictions"]
        ]

    @classmethod
    def open(cls, path: Location) -> Self:
        return cls(Bundle(path))

    @cached_property
    def linkage(self) -> Linkage:
        bundle = self._bundle
        return Linkage(
            self.sizes,
            bundle.facts["fields"],
            Candidates(**bundle.group("candidates")),
            Evidence(**bundle.group("decoys")),
            bundle["probabilities"],
            bundle["persons"],
            Decided(**bundle.group("decided")),
            bundle.group("learnt"),
        )

    @property
    def person_ids(self) -> NDArray[np.uint8]:
        return self.ids.view(np.uint8).reshape(-1, NAME.itemsize)

    @cached_property
    def reviewed(self) -> NDArray[np.bool_]:
        """By row: whether a reviewer confirmed one of its links."""
        linkage, reviewed = self.linkage, np.zeros(len(self.names), np.bool_)
        confirmed = linkage.decided.where(linkage.decided.same & ~linkage.contradicted)
        reviewed[confirmed.first] = reviewed[confirmed.second] = True
        return reviewed

    @cached_property
    def repeated(self) -> list[Repeated]:
        files = []
        for header, repeats in zip(self.headers, self.repeats, strict=True):
            records, found = 1 + np.bincount(repeats["row"], minlength=header.persons).astype(np.int64), header.repeats
            files.append(Repeated(records, found.precision, found.recall) if found else Repeated(records))
        return files


def headers_of(outcome: Bundle) -> list[UploadHeader]:
    return [*map(UploadHeader.from_dict, outcome.facts["headers"])]


def write_outcome(
    path: Location,
    roster: Roster,
    linkage: Linkage,
    *,
    ids: Names,
    components: NDArray[np.int32],
    changes: Sequence[NDArray[np.void]],
    contradictions: Sequence[Decision],
    **facts: Any,
) -> None:
    by_row = {"names": roster.names, "ids": ids, "persons": linkage.persons, "components": components}
    arrays = [
        *by_row.items(),
        ("probabilities", linkage.probabilities),
        *named("repeats", dict(enumerate(roster.repeats))),
        *named("changes", dict(enumerate(changes))),
        *named("candidates", linkage.candidates.columns),
        *named("decoys", Evidence(linkage.decoys.tags, linkage.decoys.distances, scores=linkage.decoys.scores).columns),
        *named("decided", vars(linkage.decided)),
        *named("learnt", linkage.learnt),
    ]
    write_bundle(
        path,
        arrays,
        headers=[header.to_dict() for header in roster.headers],
        fields=[*linkage.fields],
        contradictions=[
            (str(each.first[0]), each.first[1].hex(), str(each.second[0]), each.second[1].hex(), bool(each.same))
            for each in contradictions
        ],
        **facts,
    )


def write_results(outcome: Outcome, custodian: str, out: Location, *, show_links: bool = False) -> None:
    """Only with `show_links` do they say which records are linked, which were reviewed, and why an id changed."""
    file = outcome.custodians.index(custodian)
    rows, repeats = outcome.span(file), outcome.repeats[file]

    def by_record(by_row: NDArray[Any], further: NDArray[Any] | None = None) -> NDArray[Any]:
        own = by_row[rows]
        return np.concatenate([own, own[repeats["row"]] if further is None else further]) if len(repeats) else own

    links = None
    if show_links:
        persons = outcome.linkage.persons
        links = by_record((np.bincount(persons) > 1)[persons]), by_record(outcome.reviewed)
    names = by_record(outcome.names, repeats["pseudonym"])
    results.write_results(out, outcome.headers[file], names, by_record(outcome.ids), outcome.changes[file], links)
