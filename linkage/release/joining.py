"""The analyst's side: a link table and the custodians' sealed files become one table, and the data set's ledger."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from encoding.encoder.errors import EncoderError
from encoding.encoder.files import atomic_write, read_small
from encoding.encoder.keyfile import KeyFile
from encoding.encoder.recipients import RecipientKeys
from encoding.encoder.release.content import ContentHeader, open_content
from encoding.encoder.release.files import LinkTable, subject_of
from encoding.encoder.sealed_file import Address, address_of
from encoding.encoder.translation import id_texts, write_csv

from ..regression import Ledger
from ..regression.reading import MISSING, PERSON, PROBABILITY, read_columns

MAX_ROWS = 50_000_000
FORMATS = (".csv", ".parquet")
_BLOCK, _BLOCK_RATE = "block", "block_link_rate"
# Codes stay text: those with a leading zero, those such as 1E50, and those too long for a float to keep.
_NUMBER = re.compile(r"[+-]?(0|[1-9]\d{0,14})?(\.\d+|(?<=\d))([eE][+-]\d+)?", re.ASCII)

Name = str | PathLike[str]


@dataclass(frozen=True)
class Joined:
    table: pd.DataFrame
    ledger: Ledger
    blocks: pd.DataFrame  # of the whole release: each one's people, and its estimated link rate
    checksum: str
    notes: list[str]

    def write(self, path: Name) -> None:
        """CSV in which no cell is a formula, or Parquet. Only its owner can read the file."""
        check_format(path := Path(path))
        with atomic_write(path, private=True) as file:
            if path.suffix.lower() == ".parquet":
                self.table.to_parquet(file, index=False)
            else:
                rows = self.table.itertuples(index=False, name=None)
                cells = (["" if cell is pd.NA else str(cell) for cell in row] for row in rows)
                write_csv(file, chain([[*self.table]], cells), ",")


def check_format(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise EncoderError(f"The name of the joined table must end in {' or '.join(FORMATS)}.")


def join(
    links: Name,
    sealed: Iterable[Name],
    key: Name,
    passphrase: str,
    *,
    without: Name | None = None,
    ledger: Name | None = None,
) -> Joined:
    """A row for each person in two or more of the sealed files, or for each combination of their repeated records.

    `without` is the site's list of withdrawn people. Unless named, the ledger lies beside the key file.
    """
    table, checksum = LinkTable.read(Path(links))
    keys = KeyFile.from_bytes(read_small(Path(key))).unlock_as(RecipientKeys, passphrase)
    if keys.holder.project != (project := table.header.project):
        raise EncoderError("This link table is for another project than this key file.")
    parts = sorted((_open(Path(path), table, checksum, keys) for path in sealed), key=lambda part: part.source)
    if len({part.source for part in parts}) < max(len(parts), 2):
        raise EncoderError("Give one sealed file from each of at least two custodians.")
    persons = _persons(table)
    kept = ~persons[PERSON].isin(withdrawn := _withdrawn(Path(without)) if without else set())
    if (~kept).sum() < len(withdrawn):
        raise EncoderError(f"{without} lists people who are not in this release. Download its own list again.")
    frame = _merged(persons, parts, kept.to_numpy())

    budgets = [part.header.budget for part in parts]
    limit = {"epsilon": min(each.epsilon for each in budgets), "delta": min(each.delta for each in budgets)}
    book = Ledger.create(ledger or Path(key).with_name(f"veilmatch-{project[:8]}.ledger"), project, **limit)
    counts = {f"Linked records that {part.name} no longer has": part.absent for part in parts}
    counts["People left out as withdrawn"] = int((~kept).sum())
    counts["Further rows of people with several records in a file"] = int(frame[PERSON].duplicated().sum())
    notes = [f"{what}: {count:,}." for what, count in counts.items() if count]
    if table.header.rough:
        notes.append(
            "This linkage's probabilities are rough, so a correction by them may add more bias than it removes."
        )
    blocks = pd.DataFrame([block.to_dict() for block in table.header.blocks]).set_index("name")
    return Joined(frame, book, blocks, checksum.hex(), notes)


@dataclass(frozen=True)
class _Part:
    source: int
    name: str
    header: ContentHeader
    rows: pd.DataFrame  # indexed by person
    probabilities: Sequence[float]
    absent: int


def _open(path: Path, table: LinkTable, checksum: bytes, keys: RecipientKeys) -> _Part:
    senders = [source.signing_key for source in table.header.sources]
    try:
        with path.open("rb") as file:
            claimed = address_of(file)
            if claimed.subject != subject_of(checksum) or claimed.sender not in senders:
                raise EncoderError(f"It was not sealed for this link table, of release {table.header.number}.")
            links = table.links[table.links["source"] == (source := senders.index(claimed.sender))]
            header, stream = open_content(
                file, Address(claimed.sender, keys.card.fingerprint, claimed.subject), keys, links
            )
            rows = list(stream)
        held = links[np.array([row is not None for row in rows], np.bool_)]
        frame = pd.DataFrame([*filter(None, rows)], held["person"].astype(np.int64), [*header.columns], dtype="string")
    except EncoderError as error:
        raise EncoderError(f"{path}: {error}") from None
    except (ValueError, IndexError, RecursionError, TypeError, ZeroDivisionError):
        raise EncoderError(f"{path}: Its rows do not fit the link table. Tell the coordinator.") from None
    for name in header.columns:
        frame[name] = _typed(frame[name], header.decimal_comma)
    name = table.header.sources[source].name
    return _Part(source, name, header, frame, held["probability"].tolist(), len(links) - len(held))


def _typed(cells: "pd.Series[str]", decimal_comma: bool) -> "pd.Series[str] | pd.Series[float]":
    """Numbers, if every cell that is not missing is one."""
    plain = cells.str.strip()
    plain = plain.mask(plain.str.lower().isin(MISSING))
    if decimal_comma:
        if plain.str.fullmatch(r"[+-]?[1-9]\d{0,2}\.\d{3}").any():  # a point may part the thousands
            return cells.mask(cells == "")
        plain = plain.str.replace(",", ".")
    if plain.notna().any() and all(map(_NUMBER.fullmatch, plain.dropna().unique())):
        return pd.to_numeric(plain, dtype_backend="numpy_nullable")
    return cells.mask(cells == "")


def _persons(table: LinkTable) -> pd.DataFrame:
    blocks, of_person = table.header.blocks, table.persons["block"]
    return pd.DataFrame(
        {
            PERSON: pd.array([*id_texts(table.persons["id"])], "string"),
            PROBABILITY: table.persons["probability"],
            _BLOCK: pd.array([block.name for block in blocks], "string")[of_person],
            _BLOCK_RATE: np.array([block.link_rate for block in blocks])[of_person],
        }
    )


def _withdrawn(path: Path) -> set[str]:
    if read_small(path).decode("utf-8-sig", "replace").strip() == PERSON:
        return set()
    if PERSON not in (listed := read_columns(path, [], [PERSON])):
        raise EncoderError(f"{path} has no column {PERSON}. Download the list of withdrawn people again.")
    return set(listed[PERSON])


def _merged(persons: pd.DataFrame, parts: Sequence[_Part], kept: NDArray[np.bool_]) -> pd.DataFrame:
    records = np.array([np.bincount(part.rows.index, minlength=len(persons)) for part in parts])
    kept = kept & (np.count_nonzero(records, axis=0) > 1)
    if records.clip(1).prod(axis=0, dtype=np.float64)[kept].sum() > MAX_ROWS:
        raise EncoderError(f"The repeated records would combine into over {MAX_ROWS:,} rows. Join fewer files at once.")
    uses = Counter(name.casefold() for name in chain(persons.columns, *(part.header.columns for part in parts)))
    frame: pd.DataFrame = persons[kept]
    for part in parts:
        names = {name: f"{part.name}.{name}" for name in part.header.columns if uses[name.casefold()] > 1}
        rows = part.rows.rename(columns=names)
        if len(parts) > 2:
            rows[f"{part.name}: {PROBABILITY}"] = pd.array(part.probabilities, "Float64")
        frame = frame.join(rows)
    return frame.reset_index(drop=True)
