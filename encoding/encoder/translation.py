"""From a results file back to the custodian's own records: by their ids, never by their places in a file."""

import codecs
import csv
import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from io import StringIO
from itertools import chain, count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .container import Sink
from .errors import EncoderError
from .extract import original_rows, read_ids
from .fakes import are_fake, fakes_key
from .keyfile import Keys
from .mapping import Mapping
from .progress import Progress, silent
from .pseudonyms import Names, find, pseudonyms, sortable
from .records import batches
from .results import Change, Results, ResultsHeader, read_results

_STEP = 50_000
_FORMULA_STARTS = tuple("=+-@\t\r\n")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")


class RenumberedError(EncoderError):
    """The ids may be no more than row numbers, and the file is not the one that was encoded."""


@dataclass(frozen=True)
class Translation:
    header: ResultsHeader
    records: int  # in the data file
    found: int
    fakes: int = 0  # in the upload
    linked_fakes: int | None = None  # if the results tell

    def summary(self) -> list[str]:
        lines = [
            f"These results are from your upload number {self.header.number}, of epoch {self.header.epoch}.",
            f"{self.found:,} of the file's {self.records:,} records have a person id.",
        ]
        if new := self.records - self.found:
            lines.append(f"Left blank, because their ids were not in that upload: {new:,}.")
        if gone := self.header.records - self.fakes - self.found:
            lines.append(f"In that upload, but no longer in this file: {gone:,}.")
        if self.fakes:
            told = "This project does not show whether any was linked"
            if self.linked_fakes is not None:
                told = f"Linked by mistake: {self.linked_fakes:,}"
            lines.append(
                f"Your {self.fakes:,} fake records are left out. {told}. A linked fake may have taken the place of one"
                " of your people, and makes another custodian's record look linked."
            )
        if self.header.changes:
            lines.append(f"Changes of person id in this project so far: {self.header.changes:,}. See the change file.")
        return lines


def fingerprint(path: Path, ids: Sequence[str]) -> bytes:
    """Ids that only count the rows may mean other people in the next export, so they are tied to the very file."""
    if ids[0] not in ("0", "1") or not all(map(str.__eq__, ids, map(str, count(int(ids[0]))))):
        return b""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def check_same_ids(keys: Keys, data: Path, ids: Sequence[str], extract_check: bytes) -> None:
    """Takes the check from the header of an upload, or of something that came of it."""
    mark = fingerprint(data, ids)
    if mark and keys.extract_check(mark) != extract_check:
        raise RenumberedError(
            "This file's ids only count its rows, and it is not the file that was encoded. If the rows were sorted and "
            "numbered afresh, people would get each other's ids. Use the file that was encoded."
        )


def places(keys: Keys, results: Results, ids: Sequence[str], progress: Progress = silent) -> NDArray[np.int64]:
    """Each record's place in the results, or -1 if it was not in the upload."""
    order = np.argsort(results.pseudonyms, kind="stable")
    known, found = results.pseudonyms[order], np.empty(len(ids), np.int64)
    for start in range(0, len(ids), _STEP):
        progress("Finding person ids", start, len(ids))
        at = find(sortable(pseudonyms(keys.pseudonym_key, ids[start : start + _STEP])), known)
        found[start : start + _STEP] = np.where(at < 0, -1, order[at])
    return found


def open_results(
    keys: Keys,
    results_path: Path,
    data: Path,
    *,
    mapping: Mapping | None = None,
    ids_are_stable: bool = False,
    progress: Progress = silent,
) -> tuple[Results, Sequence[str], NDArray[np.int64]]:
    """The results, the data file's ids and their `places`, once it is sure that the three files belong together."""
    results, ids = read_results(results_path), read_ids(data, mapping)
    if (results.header.project, results.header.custodian) != (keys.project, keys.custodian):
        raise EncoderError("These results are for another project or custodian than this key file.")
    if not ids_are_stable:
        check_same_ids(keys, data, ids, results.header.extract_check)
    found = places(keys, results, ids, progress)
    if (found < 0).all():
        raise EncoderError(
            "No record id in this data file was in the upload that these results came from. "
            "Check that it is the right file, with the same id column, and the key file that encoded it."
        )
    return results, ids, found


def id_texts(person_ids: Names) -> Iterator[str]:
    """In groups of digits, so that no spreadsheet takes one for a number."""
    for start in range(0, len(person_ids), _STEP):
        text = person_ids[start : start + _STEP].tobytes().hex("-", 4)
        yield from (text[at : at + 35] for at in range(0, len(text), 36))


def translate(
    keys: Keys,
    results_path: Path,
    data: Path,
    sink: Sink,
    *,
    mapping: Mapping | None = None,
    join: bool = False,
    ids_are_stable: bool = False,
    progress: Progress = silent,
) -> Translation:
    """Writes a CSV of record ids and person ids; with `join`, of all the data file's columns and person ids."""
    results, ids, found = open_results(
        keys, results_path, data, mapping=mapping, ids_are_stable=ids_are_stable, progress=progress
    )
    columns = {"person_id": id_texts(results.person_ids[found])}
    for name, flags in (("linked", results.linked), ("reviewed", results.reviewed)):
        if flags is not None:
            columns[name] = ("yes" if flag else "no" for flag in flags[found].tolist())
    blank = [""] * len(columns)
    added = (cells if hit else blank for hit, *cells in zip((found >= 0).tolist(), *columns.values(), strict=True))
    with original_rows(data, mapping) as original:
        header = original.header if join else ["record_id"]
        rows = (cells for _, cells in original.rows) if join else ([record_id] for record_id in ids)
        joined = ([*cells, *more] for cells, more in zip(rows, added, strict=True))
        names = [*header, *(_unused(name, header) for name in columns)]
        write_csv(sink, chain([names], joined), original.separator if join else ",")
    fakes = are_fake(fakes_key(keys.pseudonym_key), results.pseudonyms)
    linked_fakes = None if results.linked is None else int(results.linked[fakes].sum())
    return Translation(results.header, len(ids), int((found >= 0).sum()), int(fakes.sum()), linked_fakes)


def translate_changes(
    keys: Keys,
    results_path: Path,
    data: Path,
    sink: Sink,
    *,
    mapping: Mapping | None = None,
    ids_are_stable: bool = False,
    progress: Progress = silent,
) -> int:
    """Writes the change file: each change of a record's person id, oldest first. Returns how many there are."""
    results, ids, found = open_results(
        keys, results_path, data, mapping=mapping, ids_are_stable=ids_are_stable, progress=progress
    )
    records = np.flatnonzero((found >= 0) & np.isin(results.pseudonyms[found], results.changes["pseudonym"]))
    id_of = dict(zip(results.pseudonyms[found[records]].tolist(), map(ids.__getitem__, records.tolist()), strict=True))
    changes = results.changes[np.array([name in id_of for name in results.changes["pseudonym"].tolist()], np.bool_)]
    columns = {
        "record_id": map(id_of.__getitem__, changes["pseudonym"].tolist()),
        "run": map(str, changes["run"].tolist()),
        "old_person_id": id_texts(changes["before"]),
        "new_person_id": id_texts(changes["after"]),
    }
    if results.header.shows_links:
        columns["change"] = (Change(kind).name.lower() for kind in changes["kind"].tolist())
    write_csv(sink, chain([[*columns]], map(list, zip(*columns.values(), strict=True))), ",")
    return len(changes)


def _unused(name: str, header: Sequence[str]) -> str:
    while name in header:
        name = f"linked_{name}"
    return name


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula. An apostrophe in front stops that."""
    return f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(cell) else cell


def write_csv(sink: Sink, rows: Iterable[list[str]], separator: str) -> None:
    sink.write(codecs.BOM_UTF8)  # without it, Excel misreads accents
    for batch in batches(rows):
        text = StringIO()
        csv.writer(text, delimiter=separator).writerows(map(as_text, row) for row in batch)
        sink.write(text.getvalue().encode())
