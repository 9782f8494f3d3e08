"""What a reviewer is shown of a pair: for each field, only whether it is the same, similar, different or missing."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import TypedDict

import numpy as np

from encoding.encoder.fields import Field
from linkage.engine.pairs import Evidence


class Level(StrEnum):
    SAME = "same"
    SIMILAR = "similar"
    DIFFERENT = "different"
    MISSING = "missing"  # in either record


class Shown(TypedDict):
    columns: list[str]  # a list, as PostgreSQL would reorder the keys of a mapping
    levels: list[str]
    # An encoding has one of these two.
    tags: int | None
    score: float | None  # the likeness of the whole records: 0 as for strangers, and 1 if they are identical


# By column: the greatest distance that a slip usually makes. They follow encoding/encoder/salted/filters.py.
# In any other column, two values are the same or different.
_SLIP = {
    "name": 13,
    "given_name": 13,
    "surname": 13,
    "birth_year": 2,
    "birthday": 2,
    "house_number": 2,
    "road": 3,
    "town": 3,
    "postcode": 2,
    "phone": 4,
    "email": 6,
    "birth_place": 3,
    "identifier": 4,
    "text": 3,
}
_CLASSIC_SLIP = 10  # there, one scale serves every column
_COLUMNS = {Field.BIRTH_DATE: ("birth_year", "birthday"), Field.STREET: ("house_number", "road")}
_LABELS = {"birthday": "Birth day and month", "middle_name": "Middle initial", "road": "Street name"}
_READING_ORDER = ["name", *(column for field in Field for column in _COLUMNS.get(field, [field]))]
_LEVELS = np.array([level.value for level in Level], object)


def shown(evidence: Evidence, columns: Sequence[str]) -> Iterator[Shown]:
    """One for each pair. The distances themselves go no further."""
    order = sorted(range(len(columns)), key=lambda at: [*_READING_ORDER, columns[at]].index(columns[at]))
    names, distances = [columns[at] for at in order], evidence.distances[:, order]
    slips, nothing = np.array([_SLIP.get(name, 0) for name in names]), [None] * len(evidence)
    if evidence.scores is None:
        wholes = zip(evidence.tags.tolist(), nothing, strict=True)
    else:
        slips = np.where(slips, _CLASSIC_SLIP, 0)
        wholes = zip(nothing, evidence.scores.astype(float).clip(0).round(2).tolist(), strict=True)
    levels = _LEVELS[np.select([distances < 0, distances == 0, distances <= slips], [3, 0, 1], 2)]
    for row, (tags, score) in zip(levels.tolist(), wholes, strict=True):
        yield Shown(columns=names, levels=row, tags=tags, score=score)


def label(column: str) -> str:
    return _LABELS.get(column) or column.replace("_", " ").capitalize()


def by_column(pair: Shown | None) -> dict[str, str]:
    return dict(zip(pair["columns"], pair["levels"], strict=True)) if pair else {}


def by_field(pair: Shown | None) -> dict[str, str]:
    """A field of two columns is similar unless they say the same."""
    levels = by_column(pair)
    for field, columns in _COLUMNS.items():
        if all(column in levels for column in columns):
            parts = {levels.pop(column) for column in columns}
            levels[field.value] = parts.pop() if len(parts) == 1 else Level.SIMILAR.value
    return levels


def turned_against(same: bool, then: Shown | None, now: Shown | None) -> bool:
    """Whether the evidence has moved against a decision since it was made, as it may when a record is corrected.

    Only a move from one end to the other counts, since a new secret alone can shift a distance a little.
    """
    if not (then and now):
        return same and then is not None
    before, after = by_column(then), by_column(now)
    against = (Level.SAME, Level.DIFFERENT) if same else (Level.DIFFERENT, Level.SAME)
    return any((level, after.get(column)) == against for column, level in before.items())
