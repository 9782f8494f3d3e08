"""CSV, TSV and their kin."""

import codecs
import csv
import io
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from json import detect_encoding
from pathlib import Path
from typing import TextIO

from ..errors import EncoderError
from ..mapping.headers import count_known
from ..questions import Question
from .source import MAX_ROW_LENGTH, Row, Source, too_long

_SEPARATORS = ",;\t|~^"
_NOT_FOR_FILES = {"idna", "punycode", "raw-unicode-escape", "undefined", "unicode-escape", "utf-7"}
_ENCODINGS = {
    "windows-1252": "Western European (Windows)",
    "windows-1250": "Central European (Windows)",
    "windows-1251": "Cyrillic (Windows)",
    "windows-1253": "Greek (Windows)",
    "windows-1254": "Turkish (Windows)",
    "windows-1255": "Hebrew (Windows)",
    "windows-1256": "Arabic (Windows)",
    "windows-1257": "Baltic (Windows)",
    "cp850": "Western European (DOS)",
    "mac-roman": "Western European (Mac)",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "utf-8": "Unicode (UTF-8)",
}


@contextmanager
def open_delimited(path: Path, start: bytes, encoding: str | None, verbatim: bool) -> Iterator[Source]:
    """Unicode needs no setting. Older encodings cannot be told apart for certain, so the custodian names them."""
    encoding = encoding or detect_encoding(start)
    size = max(path.stat().st_size, 1)
    with path.open("rb") as raw:
        try:
            if codecs.lookup(encoding).name in _NOT_FOR_FILES:
                raise LookupError
            text = io.TextIOWrapper(raw, encoding, newline="")
        except (LookupError, ValueError):
            raise Question(
                "encoding", "The mapping names an unknown text encoding. Which is meant?", _ENCODINGS
            ) from None
        try:
            head = text.read(1 << 16)
            text.seek(0)
            separator = max(_SEPARATORS, key=lambda separator: _fit(head, separator))
            yield Source(_rows(text, separator, verbatim), lambda _: raw.tell() / size, separator)
        except UnicodeError:
            line = 1  # where UTF-16 lacks its byte order mark, nothing can be read at all
            with suppress(UnicodeError), path.open(encoding=encoding, errors="replace") as replaced:
                line = next((number for number, text in enumerate(_lines(replaced), 1) if "\ufffd" in text), 1)
            problem = f"Line {line:,} is not {encoding} text. In which text encoding was the file saved?"
            raise Question("encoding", problem, _ENCODINGS) from None


def _fit(head: str, separator: str) -> tuple[int, int]:
    """The right separator reveals known headers, and gives many rows the same number of cells."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice(csv.reader(io.StringIO(head, newline=""), delimiter=separator), 50))
    rows = [row for row in rows if len(row) > 1]
    known = max(map(count_known, rows[:10]), default=0)
    return known if known > 1 else 0, max(Counter(map(len, rows)).values(), default=0)


def _lines(text: TextIO) -> Iterator[str]:
    """A file without line ends is never read whole."""
    return iter(partial(text.readline, MAX_ROW_LENGTH + 1), "")


def _rows(text: TextIO, separator: str, verbatim: bool) -> Iterator[Row]:
    line, length = 1, 0

    def measured() -> Iterator[str]:
        nonlocal length
        for piece in _lines(text):
            if (length := length + len(piece)) > MAX_ROW_LENGTH:
                raise too_long(line)
            yield piece

    # Strict, or a stray quote would swallow the rows after it without a word.
    reader = csv.reader(measured(), delimiter=separator, skipinitialspace=not verbatim, strict=True)
    try:
        for cells in reader:
            yield line, cells
            line, length = reader.line_num + 1, 0
    except csv.Error:
        raise EncoderError(
            f"Line {line:,} has a quotation mark that is not closed where its value ends, or a value of over "
            f"{csv.field_size_limit():,} characters. Correct the line, or export the file again."
        ) from None
