"""Columns of numbers from a file, which is read as the encoder reads data files."""

import re
from collections.abc import Sequence
from itertools import islice
from operator import itemgetter
from pathlib import Path

import numpy as np
import pandas as pd

from encoding.encoder.mapping import Mapping
from encoding.encoder.reading import Table, open_table

from .errors import RegressionError
from .links import Floats

PERSON, PROBABILITY = "person_id", "link_probability"  # as in a joined release
_CHUNK = 1 << 12
MISSING = {"", "na", "n/a", "#n/a", "null", "none", "nan", ".", "-", "--"}
_WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_DECIMAL_COMMA = re.compile(r"[+-]?\d*,\d+(e[+-]?\d+)?")


def read_columns(
    path: Path, numbers: Sequence[str], labels: Sequence[str] = (), *, encoding: str | None = None, strict: bool = True
) -> pd.DataFrame:
    """All the columns named in `numbers`, and those in `labels` that the file has, as text.

    Unless `strict`, a cell that is no number is missing, since an error would tell something of the data.
    """
    with open_table(path, Mapping(encoding=encoding)) as table:
        if absent := [name for name in numbers if _place(table, name) is None]:
            raise RegressionError(f"The file has no column {', '.join(absent)}.")
        places = {name: place for name in (*numbers, *labels) if (place := _place(table, name)) is not None}
        pieces: dict[str, list[Floats | Sequence[str]]] = {name: [] for name in places}
        rows = iter(table)
        while chunk := list(islice(rows, _CHUNK)):
            lines, records = zip(*chunk, strict=True)
            for name, place in places.items():
                cells = list(map(itemgetter(place), records))
                pieces[name].append(_numbers(cells, lines, name, table, strict) if name in numbers else cells)
    if not all(pieces.values()):
        raise RegressionError("The file has no rows below its header.")
    return pd.DataFrame({name: np.concatenate(pieces.pop(name)) for name in places}, copy=False)


def _place(table: Table, name: str) -> int | None:
    if name in table.header:
        return table.header.index(name)
    alike = [place for place, header in enumerate(table.header) if header.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else None


def _numbers(cells: Sequence[str], lines: Sequence[int], name: str, table: Table, strict: bool) -> Floats:
    try:
        return np.fromiter(map(float, cells), np.float64, len(cells))
    except ValueError:
        values = [_number(cell.strip().lower(), table.separator) for cell in cells]
    if strict and None in values:
        raise RegressionError(
            f"Line {lines[values.index(None)]:,} of the column {name} is not a number. Write numbers without units or"
            " separators of thousands, and each category as a column of 0 and 1."
        )
    return np.array(values, np.float64)


def _number(cell: str, separator: str | None) -> float | None:
    """Spreadsheets that write a decimal comma put semicolons between the cells. Elsewhere 1,234 is ambiguous."""
    if cell in MISSING:
        return np.nan
    if separator == ";" and _DECIMAL_COMMA.fullmatch(cell):
        cell = cell.replace(",", ".")
    try:
        return float(cell.replace("\N{MINUS SIGN}", "-").removeprefix("'"))
    except ValueError:
        return _WORDS.get(cell)
