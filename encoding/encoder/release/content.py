"""A custodian's chosen columns, sealed to the analyst. The command and the page both go through here.

Inside the sealed file is one line of JSON, the header, and then a row for each place in the record list. A row is a
JSON list of its cells, or null, padded with spaces to one width and masked with SHAKE-256 of the salt and its key.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import shake_256
from itertools import chain
from pathlib import Path
from secrets import token_bytes
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from ..container import Sink
from ..documents import MAX_TEXT_LENGTH, Bytes16, Plain, canonical
from ..errors import EncoderError
from ..extract import open_mapped, read_columns, read_ids
from ..fakes import are_fake, fakes_key
from ..keyfile import Keys
from ..mapping import Mapping
from ..progress import Progress, silent
from ..pseudonyms import find, pseudonyms, sortable
from ..recipients import RecipientKeys
from ..sealed_file import CHUNK_BYTES, Address, open_sealed, sealing
from ..translation import check_same_ids
from .columns import choice_of
from .files import Budget, ListHeader, RecordList, subject_of

MAX_COLUMNS = 250  # so that the header lies within the first chunk
_ABSENT = b"null"

Cells = list[str]


@dataclass(frozen=True)
class ContentHeader(Plain):
    columns: tuple[str, ...]
    decimal_comma: bool
    budget: Budget  # as the custodian approved it, and so under its signature
    salt: Bytes16  # new for each sealing, so that no mask is used twice
    width: int


@dataclass(frozen=True)
class Draft:
    listed: RecordList
    header: ContentHeader
    rows: list[bytes]  # by place
    notes: list[str]

    def facts(self) -> dict[str, str]:
        return {
            "Columns": "; ".join(self.header.columns),
            "Records": f"{len(self.rows) - self.rows.count(_ABSENT):,}, of which the analyst can read the linked ones",
            "Size": f"{max(len(self.rows) * self.header.width / 1e6, 0.1):,.1f} MB",
        }

    def seal(self, keys: Keys, sink: Sink, progress: Progress = silent) -> None:
        terms, width = self.listed.header, self.header.width
        with sealing(sink, keys, terms.analyst, subject_of(terms.checksum)) as content:
            content.write(canonical(self.header) + b"\n")
            for start in range(0, len(self.rows), step := CHUNK_BYTES // width + 1):
                progress("Sealing", start, len(self.rows))
                padded = b"".join(row.ljust(width) for row in self.rows[start : start + step])
                row_keys = self.listed.records["key"][start : start + step]
                content.write(_masked(np.frombuffer(padded, np.uint8), row_keys, self.header))


def check_list(keys: Keys, terms: ListHeader) -> None:
    if (terms.project, terms.custodian) != (keys.project, keys.custodian):
        raise EncoderError("This record list is for another project or custodian than this key file.")
    if (terms.analyst.holder.project, terms.analyst.holder.role) != (keys.project, "analyst"):
        raise EncoderError("This release is not to an analyst of this project. Seal nothing, and tell the coordinator.")


def facts(terms: ListHeader) -> dict[str, str]:
    return {
        "Release": str(terms.number),
        "Analyst": terms.analyst.holder.name,
        "Privacy budget": str(terms.budget).capitalize(),
        "Checksum": terms.checksum.hex(),
    }


def prepare(
    keys: Keys,
    listed: RecordList,
    data: Path,
    columns: Sequence[str],
    mapping: Mapping,
    *,
    ids_are_stable: bool = False,
    progress: Progress = silent,
) -> Draft:
    """The cells are as the file has them. A record that has since left the file goes as null."""
    check_list(keys, listed.header)
    columns = tuple(dict.fromkeys(columns))
    notes = _check_columns(columns, data, mapping, listed.header)
    ids = read_ids(data, mapping)
    if not ids_are_stable:
        check_same_ids(keys, data, ids, listed.header.extract_check)
    names = sortable(pseudonyms(keys.pseudonym_key, ids, progress))
    order = np.argsort(names)
    found = find(listed.records["pseudonym"], names[order])
    if (found < 0).all():
        raise EncoderError(
            "No record id in this data file is in the release. Check that it is the right file, with the same id "
            "column, and the key file that encoded it."
        )
    rows, decimal_comma = _read_rows(data, mapping, columns, ids, progress)
    by_place = [_ABSENT if row < 0 else rows[row] for row in np.where(found < 0, -1, order[found]).tolist()]
    if gone := int(((found < 0) & ~are_fake(fakes_key(keys.pseudonym_key), listed.records["pseudonym"])).sum()):
        notes.append(f"In the release, but no longer in this file, so nothing of them is sent: {gone:,}.")
    if new := len(ids) - int((found >= 0).sum()):
        notes.append(f"In this file, but not in the release, so nothing of them is sent: {new:,}.")
    header = ContentHeader(columns, decimal_comma, listed.header.budget, token_bytes(16), max(map(len, by_place)))
    return Draft(listed, header, by_place, notes)


def open_content(
    file: BinaryIO, address: Address, keys: RecipientKeys, links: NDArray[np.void]
) -> tuple[ContentHeader, Iterator[Cells | None]]:
    """The row of each link, as the file streams by. The links are one source's, with their places ascending."""
    chunks = open_sealed(file, address, keys)
    line, _, rest = next(chunks).partition(b"\n")
    header = ContentHeader.from_dict(json.loads(line))

    def rows() -> Iterator[Cells | None]:
        held, done, places = b"", 0, links["place"].astype(np.int64)
        for chunk in chain([rest], chunks):
            count = len(held := held + chunk) // header.width
            whole = np.frombuffer(held, np.uint8, count * header.width).reshape(count, header.width)
            here = slice(*np.searchsorted(places, [done, done + count]))
            plain = _masked(whole[places[here] - done].reshape(-1), links["key"][here], header)
            yield from (json.loads(plain[at : at + header.width]) for at in range(0, len(plain), header.width))
            held, done = held[count * header.width :], done + count

    return header, rows()


def _masked(rows: NDArray[np.uint8], keys: NDArray[np.void], header: ContentHeader) -> bytes:
    """Its own inverse. The sealed file around it guards against changes."""
    masks = b"".join(shake_256(header.salt + key).digest(header.width) for key in keys.tolist())
    return (rows ^ np.frombuffer(masks, np.uint8)).tobytes()


def _check_columns(columns: Sequence[str], data: Path, mapping: Mapping, terms: ListHeader) -> list[str]:
    """Returns warnings."""
    choice = choice_of(data, mapping, terms.fields)
    if not 0 < len(columns) <= MAX_COLUMNS:
        raise EncoderError(f"Choose from 1 to {MAX_COLUMNS} columns.")
    for name in columns:
        if name in choice.barred:
            raise EncoderError(
                f'Column "{name}" cannot be released: it is {choice.barred[name]}. Leave it out, or add a coarser '
                "column to the file, such as an age band."
            )
        if name not in choice.offered:
            raise EncoderError(f'The file has no column "{name}". These may be released: {"; ".join(choice.offered)}.')
        if len(name) > MAX_TEXT_LENGTH:
            raise EncoderError(f"A column's name may have at most {MAX_TEXT_LENGTH} characters.")
    return [f'Check column "{name}". {choice.offered[name]}' for name in columns if choice.offered[name]]


def _read_rows(
    data: Path, mapping: Mapping, columns: Sequence[str], ids: Sequence[str], progress: Progress
) -> tuple[list[bytes], bool]:
    """With whether the file is of the kind that writes a decimal comma."""
    with open_mapped(data, mapping) as mapped:
        table, places = mapped.table, {name: mapped.table.header.index(name) for name in columns}
        _, read = read_columns(
            mapped.rows(), places, None, lambda line: progress("Reading", int(100 * table.share_read(line)), 100)
        )
    cells = []
    for name, column in read.items():
        values, codes = list(column.values), column.codes.tolist()
        if all(values[code].strip() == record_id for code, record_id in zip(codes, ids, strict=True)):
            raise EncoderError(f'Column "{name}" cannot be released: it is a copy of the record id.')
        cells.append(map([json.dumps(value, ensure_ascii=False).encode() for value in values].__getitem__, codes))
    return [b"[%b]" % b",".join(row) for row in zip(*cells, strict=True)], table.separator == ";"
