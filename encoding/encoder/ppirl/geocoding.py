"""Puts geocodes in the place of a file's towns. It reads the addresses again, since cleaning keeps no district."""

from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np

from ..cleaning.labels import Level
from ..cleaning.text import fold, vocabulary
from ..extract import Extract, list_lines, open_mapped, read_columns
from ..fields import Part
from ..mapping import Target
from ..mapping.headers import header_words
from ..records import Column
from ..repeats.grouping import regrouped
from .places import Miss, Places

_TARGETS = (Target.ADDRESS, Target.TOWN, Target.LOCALITY)
_DISTRICT = vocabulary(Level.DISTRICT.value)
_MISSES = {
    Miss.UNKNOWN: "Addresses that name no place in the project's table",
    Miss.AMBIGUOUS: "Addresses that fit several places in the project's table",
}


def geocoded(extract: Extract, path: Path, places: Places) -> Extract:
    records, notes = extract.records, [*extract.notes]
    with open_mapped(path, extract.mapping) as mapped:
        header = mapped.table.header
        names = [name for target in _TARGETS for name in extract.mapping.named(target)]
        if not names:
            return extract
        for name in [name for name in header if name not in names and _is_district(name)][:1]:
            notes.append(f'Column "{name}" was taken as the district, to find geocodes.')
            names.append(name)
        written = read_columns(mapped.rows(), {name: header.index(name) for name in names}, None, lambda line: None)[1]
    addresses = reduce(lambda left, right: left.combine(right, "{},{}".format), written.values())
    found = addresses.map(lambda address: places.geocode(address) if fold(address) else "")
    for miss, what in _MISSES.items():
        rows = found.codes == next((code for code, value in enumerate(found.values) if value == miss), -1)
        if rows.any():
            notes.append(
                f"{what}, which count as missing: {np.count_nonzero(rows):,}, on {list_lines(records.lines[rows])}."
            )
    codes = found.map(lambda value: value if value in places.codes else "")
    former: dict[Part, Column] = {part: column for part, column in records.former.items() if part != Part.TOWN}
    records = replace(records, parts=records.parts | {Part.TOWN: codes}, former=former)
    if persons := records.persons:
        records = replace(records, persons=regrouped(records, persons, persons.of_record))
    return replace(extract, records=records, notes=notes)


def _is_district(header: str) -> bool:
    return "".join(word for word in header_words(header) if word not in ("name", "home", "patient")) in _DISTRICT
