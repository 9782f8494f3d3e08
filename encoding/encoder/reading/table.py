"""Finds the table in a file: its header, and the rows that are records."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import chain, islice
from pathlib import Path

from ..errors import EncoderError
from ..mapping import Mapping
from ..mapping.contents import year_of_date
from ..mapping.headers import count_known
from .clks import holds_clks, open_clks
from .delimited import open_delimited
from .parquet import open_parquet
from .source import Row, Source, check_columns

_HEADER_WITHIN = 50  # filled rows
_NOT_TABLES = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"7z\xbc", b"Rar!")
_TOTAL = re.compile(r"(?:grand total|subtotal|totals?|sum|summe|gesamt|count)(?:[: ]|$)", re.IGNORECASE)
_PLAIN_START = re.compile(rf"(?!{_TOTAL.pattern})-?[^\W_]", re.IGNORECASE)
_DECORATION = re.compile(r"[\W_]+|\(.*\)|\[.*\]|```\w*")
_SENTENCE = re.compile(r"[^\W\d]{3}\W? +\S|\d [^\W\d]{3}")
_LETTER = re.compile(r"[^\W\d]")
_DIGITS = re.compile(r"\d+")


class Table:
    """Iterate once, for each record's line and cells. Every record is as wide as the header."""

    def __init__(self, source: Source) -> None:
        self.separator, self.share_read = source.separator, source.share_read
        self.skipped: list[int] = []  # lines below the header that hold something other than a record
        self.short: list[int] = []  # lines with fewer cells than the header
        head = list(islice((row for row in source.rows if "".join(row[1]).strip()), _HEADER_WITHIN))
        if not head:
            raise EncoderError("The file is empty.")
        check_columns(max(len(cells) for _, cells in head))
        at = _header_place([cells for _, cells in head])
        self._written = head[at][1]
        self.has_header = not _is_record(self._written, head[at + 1][1] if at + 1 < len(head) else [])
        self.header = _distinct(self._written if self.has_header else [""] * len(self._written))
        below = head[at + self.has_header :]
        if below and count_known(below[0][1]) > 2 and not any(map(_is_value, below[0][1])):  # labels below the names
            self.skipped.append(below.pop(0)[0])
        self._first_cells = {_shape(cells[0]) for _, cells in below if sum(map(bool, cells)) > 1}
        self._rows = chain(below, source.rows)

    def __iter__(self) -> Iterator[Row]:
        width = len(self.header)
        heading = self._written if self.has_header else None
        for row in self._rows:
            cells = row[1]
            # Nearly every record passes this quick test, and no note does.
            is_full = len(cells) == width and cells.count("") < width - 1
            if is_full and _PLAIN_START.match(cells[0]) and cells != heading:
                yield row
            elif fitted := self._fit(*row):
                yield row[0], fitted

    def _fit(self, line: int, cells: list[str]) -> list[str] | None:
        width = len(self.header)
        filled = [cell for cell in (cell.strip(" \t\xa0\x1a\0") for cell in cells) if cell]
        if not filled:
            return None
        is_like_a_record = "9" in (shape := _shape(cells[0])) and shape in self._first_cells  # an id such as "MRN 12"
        if _is_note(cells, filled, width, is_like_a_record) or (self.has_header and cells == self._written):
            self.skipped.append(line)
            return None
        if "".join(cells[width:]).strip():
            raise EncoderError(
                f"Line {line:,} has {len(cells)} values, but the header has {width}. "
                "A value that contains the separator needs quotation marks around it."
            )
        if "".join(self._written[len(cells) :]).strip():
            self.short.append(line)
        return (cells + [""] * width)[:width]


@contextmanager
def open_table(path: Path, mapping: Mapping) -> Iterator[Table]:
    try:
        with open_source(path, mapping) as source:
            yield Table(source)
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        if error.filename != str(path):
            raise
        raise EncoderError(f"Cannot read {path}: {error.strerror}.") from None


def open_source(path: Path, mapping: Mapping, *, verbatim: bool = False) -> AbstractContextManager[Source]:
    """Goes by the first bytes, since a file's name often misleads. `verbatim` keeps the spaces that start a cell."""
    if holds_clks(path):
        return open_clks(path)
    with path.open("rb") as file:
        start = file.read(4)
    if start.startswith(_NOT_TABLES):
        raise EncoderError(
            "This is a PDF, a picture or a compressed file. Give a CSV file, a workbook or a Parquet file."
        )
    if start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        from .workbook import open_workbook  # slow to import

        return open_workbook(path, mapping.sheet)
    return open_parquet(path) if start == b"PAR1" else open_delimited(path, start, mapping.encoding, verbatim)


def _header_place(rows: list[list[str]]) -> int:
    """The row with the most known headers, or else the first that is about as full as the table."""
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
    usual = sorted(filled)[len(filled) // 2]
    full = [at for at, count in enumerate(filled) if count * 3 >= usual * 2]
    # Values such as "Mobile" and "No" look like headers, so the search ends where the records start.
    last = next((at for at in full if filled[at] > 2 and any(map(_is_value, rows[at]))), len(rows))
    known = [count_known(cells) for cells in rows[: last + 1]]
    if last < len(rows) and max(filled[:last], default=0) >= filled[last]:
        known.pop()
    return known.index(max(known)) if max(known) > 1 else full[0]


def _is_value(cell: str) -> bool:
    return cell.strip().isdigit() or "@" in cell or bool(year_of_date(cell[:40]))


def _shape(cell: str) -> str:
    return _DIGITS.sub("9", cell)


def _is_record(cells: list[str], below: list[str]) -> bool:
    """A file without a header must not have its first person taken for one, and then quoted in messages."""
    if count_known(cells) > 1:
        return False
    shapes = (map(_shape, row) for row in (cells, below))
    is_alike = any(own == other and "9" in own for own, other in zip(*shapes, strict=False))
    return is_alike or any(map(_is_value, cells))


def _is_note(cells: list[str], filled: list[str], width: int, is_like_a_record: bool) -> bool:
    """A line of dashes, a row of units in brackets, a total, or a sentence such as "(120 rows affected)"."""
    if all(map(_DECORATION.fullmatch, filled)):
        return True
    if _TOTAL.match(filled[0]) and not any(map(_LETTER.search, filled[1:])):
        return True
    return len(filled) == 1 < width and not is_like_a_record and bool(_SENTENCE.search(cells[0]))


def _distinct(header: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.replace("\ufeff", "").split()) or f"Column {number}"
        seen[name] += 1
        while seen[name] > 1:
            name = f"{name} ({seen[name]})"
            seen[name] += 1
        names.append(name)
    return names
