"""The columns that a variant takes as they are written, beside the cleaned fields."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..extract import Extract, list_lines, open_mapped, read_columns
from .features import Feature


def with_written(extract: Extract, path: Path, features: Sequence[Feature]) -> Extract:
    """A file without such a column can still be linked, as it can without a field."""
    if not (wanted := [name for feature in features for name in feature.columns]):
        return extract
    with open_mapped(path, extract.mapping) as mapped:
        header = [name.lower() for name in mapped.table.header]
        places = {name: header.index(name) for name in wanted if name in header}
        written = read_columns(mapped.rows(), places, None, lambda line: None)[1]
    records = replace(extract.records, written={name: column.map(str.strip) for name, column in written.items()})
    notes = [f'No column is named "{name}". The file can still be linked.' for name in wanted if name not in written]
    for feature in (each for each in features if each.columns):
        values = feature.values(records)
        is_bad = np.array([bool(value) and not feature.tokens(value) for value in values.values])
        if len(lines := records.lines[is_bad[values.codes]]):
            notes.append(
                f"Bad values for {' and '.join(feature.columns)}, which count as missing: {list_lines(lines)}."
            )
    if persons := records.persons:
        firsts = np.unique(persons.of_record, return_index=True)[1]
        one_each = replace(persons.records, written={name: each.take(firsts) for name, each in records.written.items()})
        records = replace(records, persons=replace(persons, records=one_each))
    return replace(extract, records=records, notes=[*extract.notes, *notes])
