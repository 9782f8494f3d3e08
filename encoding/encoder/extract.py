"""From a custodian's file to cleaned records."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, count, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .cleaning.table import CleanTable, Finding
from .errors import EncoderError
from .fields import Field, Part
from .mapping import Mapping
from .mapping.propose import propose
from .progress import Progress, silent
from .questions import Question
from .reading import Table, open_table
from .reading.source import Row, check_records
from .records import Column, ColumnBuilder, Records, batches
from .repeats import find_persons, seems_to_repeat

MAX_VALUE_LENGTH = 1_000
SAMPLE_ROWS = 2_000


@dataclass(frozen=True)
class Extract:
    records: Records
    mapping: Mapping  # complete, and fit to be saved for the next extract
    fields: tuple[Field, ...]  # those for which the file has values
    findings: list[Finding]
    notes: list[str]  # what the tool guessed or passed over. Show them: nothing else does
    header: list[str]


@dataclass(frozen=True)
class MappedTable:
    """An open file, and the mapping that applies to it."""

    table: Table
    mapping: Mapping
    guessed: list[str]
    sample: list[Row]

    def rows(self) -> Iterator[Row]:
        return chain(self.sample, self.table)

    def id_place(self) -> int:
        if self.mapping.id_column is None:
            raise EncoderError(
                "No column holds a record id. Results are matched to records by id, never by position, so add a "
                'column such as "record_id" with a different, lasting value in each row, or name one as "id_column" '
                "in the mapping."
            )
        return self.table.header.index(self.mapping.id_column)

    def notes(self) -> list[str]:
        notes = [] if self.table.has_header else ["The file has no header, so its columns are numbered."]
        for name in self.guessed:
            held = "Record id" if name == self.mapping.id_column else self.mapping.columns[name].label
            notes.append(f'Column "{name}" was taken as: {held}. That is a guess, so check it.')
        if self.table.skipped:
            notes.append(f"Passed over as headings, totals or remarks: {list_lines(self.table.skipped)}.")
        if self.table.short:
            notes.append(f"Fewer values than the header, so the last count as missing: {list_lines(self.table.short)}.")
        return notes


@contextmanager
def open_mapped(
    path: Path | str, mapping: Mapping | None, fields: Sequence[Field] | None = None
) -> Iterator[MappedTable]:
    """The mapping is completed, and loses the columns that the fields do not need."""
    mapping = mapping or Mapping()
    with open_table(Path(path), mapping) as table:
        sample = list(islice(table, SAMPLE_ROWS))
        if not sample:
            raise EncoderError("The file has no records below its header.")
        for name in (*mapping.columns, mapping.id_column):
            if name is not None and name not in table.header:
                raise EncoderError(f'The mapping names column "{name}", which the file lacks. Map the file again.')
        # Cut short, so that an overlong value cannot slow the proposal before it is refused.
        columns = {name: [cells[at][:200] for _, cells in sample] for at, name in enumerate(table.header)}
        mapping, guessed = propose(columns, mapping)
        needed = {name: target for name, target in mapping.columns.items() if fields is None or target.feeds(fields)}
        guessed = [name for name in guessed if name in needed or name == mapping.id_column]
        yield MappedTable(table, replace(mapping, columns=needed), guessed, sample)


def load_extract(
    path: Path | str,
    fields: Sequence[Field] | None = None,
    mapping: Mapping | None = None,
    progress: Progress | None = None,
    stand_ins: Sequence[str] = (),
) -> Extract:
    """Read and clean a file, for the given fields or for all that it has. Raises `Question` where it must ask."""
    report = _now_and_then(progress or silent)
    with open_mapped(path, mapping, fields) as mapped:
        if not mapped.mapping.columns:
            raise EncoderError("No column was recognised as one of the fields to encode. Name them in a mapping.")
        places = {name: mapped.table.header.index(name) for name in mapped.mapping.columns}
        id_name = mapped.table.header[mapped.id_place()]
        lines, raw = read_columns(
            mapped.rows(),
            places | {id_name: mapped.id_place()},
            id_name,
            lambda line: report("reading", int(100 * mapped.table.share_read(line)), 100),
        )
    ids = _checked_ids(raw[id_name] if id_name in places else raw.pop(id_name), id_name, lines)
    columns = len(raw)
    clean = CleanTable(raw, mapped.mapping, stand_ins, lambda: report("cleaning", columns - len(raw), columns))
    held = _held_fields(clean.parts, fields)
    kept = {part for field in held for part in field.parts}
    records = Records(
        ids,
        lines,
        {part: column for part, column in clean.parts.items() if part in kept},
        {part: column for part, column in clean.former.items() if part in kept},
    )
    return Extract(
        _with_persons(records, mapped.mapping.repeats, progress or silent),
        replace(mapped.mapping, date_order=clean.date_order),
        held,
        list(clean.findings.values()),
        mapped.notes(),
        mapped.table.header,
    )


@dataclass(frozen=True)
class OriginalRows:
    header: list[str]
    separator: str
    rows: Iterator[tuple[str, list[str]]]  # each record's id, and its cells as they are in the file


@contextmanager
def original_rows(path: Path | str, mapping: Mapping | None = None) -> Iterator[OriginalRows]:
    """Stream the file again without cleaning it, to join results to it. `read_ids` checks the ids; this does not."""
    with open_mapped(path, mapping) as mapped:
        at = mapped.id_place()
        rows = ((cells[at].strip(), cells) for _, cells in mapped.rows())
        yield OriginalRows(mapped.table.header, mapped.table.separator, rows)


def read_ids(path: Path | str, mapping: Mapping | None = None) -> Sequence[str]:
    """The same ids as `load_extract` gives, without cleaning anything."""
    with open_mapped(path, mapping) as mapped:
        name = mapped.table.header[mapped.id_place()]
        lines, raw = read_columns(mapped.rows(), {name: mapped.id_place()}, name, lambda line: None)
    return _checked_ids(raw[name], name, lines)


def read_columns(
    rows: Iterable[Row], places: dict[str, int], id_name: str | None, reached: Callable[[int], None]
) -> tuple[NDArray[np.int32], dict[str, Column]]:
    builders = {name: ColumnBuilder() for name in places}
    lines = array("I")
    for batch in batches(rows):
        numbers, records = zip(*batch, strict=True)
        lines.extend(numbers)
        check_records(len(lines))
        columns = list(zip(*records, strict=True))
        for name, at in places.items():
            cells = columns[at]
            if max(map(len, cells)) > MAX_VALUE_LENGTH:
                line = next(line for line, cell in zip(numbers, cells, strict=True) if len(cell) > MAX_VALUE_LENGTH)
                raise EncoderError(
                    f'Line {line:,} has over {MAX_VALUE_LENGTH:,} characters in column "{name}". '
                    "Shorten the value, or leave the column out of the mapping."
                )
            builders[name].extend(map(str.strip, cells) if name == id_name else cells)
        reached(lines[-1])
    return np.frombuffer(lines, np.int32), {name: builders.pop(name).finish() for name in places}


def list_lines(lines: Sequence[int] | NDArray[np.int32], most: int = 10) -> str:
    listed = ", ".join(str(line) for line in lines[:most])
    return f"line{'s' * (len(lines) > 1)} {listed}" + (f" and {len(lines) - most:,} more" if len(lines) > most else "")


def _now_and_then(progress: Progress) -> Progress:
    """Batches come by the thousand each second, which is more than any display needs."""
    calls = count()
    return lambda stage, done, total: None if next(calls) % 32 else progress(stage, done, total)


def _checked_ids(column: Column, name: str, lines: NDArray[np.int32]) -> Sequence[str]:
    remedy = "Each record needs an id of its own: correct the file, or choose another id column."
    if not column.codes.all():
        raise EncoderError(f'The id column "{name}" is empty on {list_lines(lines[column.codes == 0])}. {remedy}')
    if len(column.values) <= len(column):
        repeated = lines[column.counts()[column.codes] > 1]
        raise EncoderError(f'The id column "{name}" has repeated values, on {list_lines(repeated)}. {remedy}')
    return column.values[1:]


def _with_persons(records: Records, repeats: bool | None, progress: Progress) -> Records:
    """Repeats that are taken for different people hide each other from the other files, so the custodian must say."""
    if repeats is None and seems_to_repeat(records):
        raise Question(
            "repeats",
            "Many records look like the same person as an earlier one. May a person have several records?",
            {"yes": "Yes: find each person's records", "no": "No: every record is a different person"},
        )
    return replace(records, persons=find_persons(records, progress)) if repeats else records


def _held_fields(parts: dict[Part, Column], wanted: Sequence[Field] | None) -> tuple[Field, ...]:
    filled = {part for part, column in parts.items() if column.codes.any()}
    if wanted is None:  # a birth year alone is a field of its own
        spare = Field.BIRTH_YEAR if filled & {Part.BIRTH_MONTH, Part.BIRTH_DAY} else Field.BIRTH_DATE
        wanted = [field for field in Field if field != spare]
    return tuple(field for field in wanted if filled.intersection(field.parts))
