"""What each file format provides."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from ..errors import EncoderError

MAX_RECORDS = 20_000_000
MAX_COLUMNS = 1_000
MAX_ROW_LENGTH = 1_000_000  # characters
MAX_UNPACKED_BYTES = 1_000_000_000  # of what is read into memory whole: a workbook, or a Parquet row group

Row = tuple[int, list[str]]  # the line on which it starts, and its cells


@dataclass(frozen=True)
class Source:
    rows: Iterator[Row]
    share_read: Callable[[int], float]  # given the last line taken
    separator: str = ","


def check_records(count: int) -> None:
    if count > MAX_RECORDS:
        raise EncoderError(f"The file has over {MAX_RECORDS:,} records, which is the most that the encoder takes.")


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise EncoderError(f"The file has over {MAX_COLUMNS:,} columns. Export only those that identify people.")


def too_long(line: int) -> EncoderError:
    return EncoderError(f"Line {line:,} has over {MAX_ROW_LENGTH:,} characters. Export only the columns that you need.")


def numbered(rows: Iterable[list[str]]) -> Iterator[Row]:
    for line, cells in enumerate(rows, 1):
        if sum(map(len, cells)) > MAX_ROW_LENGTH:
            raise too_long(line)
        yield line, cells


def cell_text(value: object) -> str:
    """A typed cell as a text file would hold it."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, date):
        return value.isoformat().removesuffix("T00:00:00")
    # From 16 digits on, a float has lost some. It keeps its exponent, by which the cleaners know.
    if isinstance(value, float) and abs(value) >= 1e15:
        return f"{value:E}"
    if isinstance(value, float | Decimal) and value == int(value):
        return str(int(value))
    return str(value)
