"""A custodian's records in groups: by sex, by age, or by any column as people really fill it in."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from .cleaning.table import CleanTable
from .errors import EncoderError
from .extract import open_mapped, read_columns
from .fields import Field, Part
from .mapping import Mapping
from .progress import Progress
from .records import Column

MOST_GROUPS = 30
_BANDS = 5
_SEXES = {"f": "Female", "m": "Male", "x": "Other"}
_WHOLE = r"[+-]?(\d+|[1-9]\d{0,2}([., ]\d{3})+)"
_WHOLE_NUMBER = re.compile(_WHOLE, re.ASCII)
_NUMBER = re.compile(rf"{_WHOLE}((?P<mark>[.,])\d+)?(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)


def read_groupings(
    data: Path, mapping: Mapping | None, columns: Sequence[str], progress: Progress
) -> tuple[list[str], list[tuple[str, Column]]]:
    """The headers that could be asked for, and each grouping's name with each record's group."""
    with open_mapped(data, mapping, (Field.SEX, Field.BIRTH_YEAR)) as mapped:
        table = mapped.table
        if unknown := [name for name in columns if name not in table.header]:
            raise EncoderError(f'The file has no column "{unknown[0]}". It has: {", ".join(table.header)}.')
        wanted = {name: table.header.index(name) for name in (*mapped.mapping.columns, *columns)}
        _, raw = read_columns(
            mapped.rows(), wanted, None, lambda line: progress("reading", int(100 * table.share_read(line)), 100)
        )
    parts = CleanTable({name: raw[name] for name in mapped.mapping.columns}, mapped.mapping, (), lambda: None).parts
    year = date.today().year
    groupings = []
    if Part.SEX in parts:
        groupings.append(("Sex", parts[Part.SEX].map(_SEXES.__getitem__)))
    if Part.BIRTH_YEAR in parts:
        groupings.append((f"Age at the end of {year}", parts[Part.BIRTH_YEAR].map(lambda born: _age(year - int(born)))))
    groupings += [(name, groups_of(raw[name])) for name in columns]
    return [name for name in table.header if name != mapped.mapping.id_column], groupings


def groups_of(column: Column) -> Column:
    return _banded(_one_spelling(column.map(lambda text: " ".join(normalize("NFKC", text).split()))))


def _age(years: int) -> str:
    return "90 and over" if years >= 90 else f"{years // 10 * 10} to {years // 10 * 10 + 9}"


def _one_spelling(column: Column) -> Column:
    """The commonest. Only case and a full stop are passed over: other marks tell groups apart, as in A+ and A-."""
    spellings: dict[str, str] = {}
    for code in np.argsort(-column.counts(), kind="stable").tolist():
        spellings.setdefault(column.values[code].casefold().rstrip("."), column.values[code])
    return column.map(lambda text: spellings[text.casefold().rstrip(".")])


def _banded(column: Column) -> Column:
    """A measure, such as an income, in bands of about equal size. Text among its numbers keeps its own groups."""
    numbers = _numbers(column.values)
    numeric = np.flatnonzero(~np.isnan(numbers))
    if len(numeric) <= MOST_GROUPS:
        return column
    order = numeric[np.argsort(numbers[numeric], kind="stable")]
    counts = column.counts()[order].astype(np.int64)
    bands = (np.cumsum(counts) - counts) * _BANDS // counts.sum()
    names = np.array(list(column.values), object)
    for band in np.unique(bands):
        held = order[bands == band]
        ends = dict.fromkeys(column.values[int(code)] for code in held[[0, -1]])
        names[held] = f"Band {band + 1}: {' to '.join(ends)}"
    return Column.of(names.tolist()).take(column.codes)


def _numbers(texts: Sequence[str]) -> NDArray[np.float64]:
    """Whether "1,080" has a decimal mark is told by the column's other numbers. If none tells, it has not."""
    fractions = (_NUMBER.fullmatch(text) for text in texts if not _WHOLE_NUMBER.fullmatch(text))
    marks = Counter(match["mark"] for match in fractions if match and match["mark"])
    plain = str.maketrans(dict.fromkeys(" .,", "") | {mark: "." for mark, _ in marks.most_common(1)})
    numbers = (text.translate(plain) if _NUMBER.fullmatch(text) else "nan" for text in texts)
    return np.array([float(number) if number.count(".") <= 1 else np.nan for number in numbers], np.float64)
