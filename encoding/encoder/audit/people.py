"""Who is who in the files and the register. There is no truth file, so the records are linked in the clear."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import EncoderError
from ..fields import Part
from ..progress import Progress
from ..records import Column, Records
from ..repeats import find_persons
from .arrays import Places, best_of_each

_SLIPS, _NEAR_RANKS = 0.08, 50
_PERSONAL = (
    (Part.GIVEN_NAME, Part.SEX),
    (Part.BIRTH_YEAR,),
    (Part.BIRTH_MONTH, Part.BIRTH_DAY),
    *((part,) for part in (Part.MIDDLE_NAME, Part.EMAIL, Part.BIRTH_PLACE, Part.IDENTIFIER, Part.TEXT)),
)
_OF_FAMILY = {Part.SURNAME, Part.HOUSE_NUMBER, Part.ROAD, Part.PHONE}
_SLIPPED = (Part.GIVEN_NAME, Part.SURNAME, Part.HOUSE_NUMBER, Part.ROAD, Part.TOWN, Part.POSTCODE, Part.PHONE)


@dataclass(frozen=True)
class People:
    files: Sequence[Records]  # one record a person in each
    of_row: Places  # the person of each row, counted through all the files
    register: Records
    of_name: Places  # the person of each row of the register, or -1

    @property
    def count(self) -> int:
        return int(self.of_row.max()) + 1

    @property
    def one_row_each(self) -> Places:
        """Drawn apart from the register's choice, so that it is often another record of the person."""
        return best_of_each(self.of_row, np.random.default_rng(1).random(len(self.of_row)))

    @property
    def names(self) -> Places:
        """Each person's row in the register, or -1."""
        names, listed = np.full(self.count, -1, np.intp), np.flatnonzero(self.of_name >= 0)
        names[self.of_name[listed]] = listed
        return names


def identify(files: Sequence[Records], register: Records | None, parts: Collection[Part], progress: Progress) -> People:
    """Without a register, one record of each person makes it: the server then knows even that record's errors."""
    everyone = pooled([*files, register] if register else files, parts)
    found, of_name = np.split(find_persons(everyone, progress).of_record, [sum(map(len, files))])
    persons, of_row = np.unique(found, return_inverse=True)
    if register is None:
        return own_register(files, of_row, parts)
    if not np.isin(of_name, persons).any():
        raise EncoderError("None of the files' people was found in the register. Check how its columns are mapped.")
    number = np.full(len(everyone), -1, np.intp)
    number[persons] = np.arange(len(persons))
    return People(files, of_row, take(everyone, np.arange(len(of_row), len(everyone))), number[of_name])


def own_register(files: Sequence[Records], of_row: Places, parts: Collection[Part]) -> People:
    rows = best_of_each(of_row, np.random.default_rng(0).random(len(of_row)))
    return People(files, of_row, take(pooled(files, parts), rows), np.arange(len(rows)))


def with_partner(records: Records, parts: Collection[Part]) -> People:
    """Two files from one. Each has two thirds of its people, so they share half of theirs.

    The partner has a shared person's former values where there are any, and some typing slips.
    """
    random = np.random.default_rng(0)
    first, shared, second = np.array_split(random.permutation(len(records)), 3)
    partner = take(records, np.concatenate([shared, second]))
    is_shared, written = np.arange(len(partner)) < len(shared), {}
    for part, column in partner.parts.items():
        if part in partner.former:
            column = partner.former[part].without(~is_shared).otherwise(column)
        if part in _SLIPPED:
            slipped = column.map(lambda value: value[: len(value) // 2] + value[len(value) // 2 + 1 :])
            column = slipped.without(~is_shared | (random.random(len(column)) > _SLIPS)).otherwise(column)
        written[part] = column
    files = [take(records, np.concatenate([first, shared])), Records((), partner.lines, written)]
    return own_register(files, np.concatenate([first, shared, shared, second]), parts)


def in_crowd(people: People, times: int) -> People:
    """The same people, in a register so many times as large.

    Each further part copies the register's households. A family's values give way to others that are about as common,
    and a person's are drawn anew.
    """
    random, size, copies = np.random.default_rng(0), len(people.register), [people.register]
    for copy in range(1, times):
        parts = dict(people.register.parts)
        for together in _PERSONAL:
            rows = random.permutation(size)
            parts |= {part: parts[part].take(rows) for part in together if part in parts}
        for part in parts.keys() & _OF_FAMILY:
            ranked, other = np.argsort(parts[part].counts()[1:], kind="stable") + 1, np.zeros(len(parts[part].values))
            order = np.argsort(np.arange(len(ranked)) + np.random.default_rng(copy).random(len(ranked)) * _NEAR_RANKS)
            other[ranked] = ranked[order]
            parts[part] = Column(other.astype(np.int32)[parts[part].codes], parts[part].values)
        copies.append(Records((), people.register.lines, parts))
    strangers = np.full(size * (times - 1), -1, np.intp)
    register = pooled(copies, people.register.parts)
    return People(people.files, people.of_row, register, np.append(people.of_name, strangers))


def take(records: Records, rows: Places) -> Records:
    """Unlike `Records.take`, this leaves the ids behind, which a person of several records lacks."""
    parts, former = ({part: c.take(rows) for part, c in held.items()} for held in (records.parts, records.former))
    return Records((), records.lines[rows], parts, former)


def pooled(files: Sequence[Records], parts: Collection[Part]) -> Records:
    """The files' present values, one file after another."""
    columns = {}
    for part in parts:
        each = [records.parts.get(part) or Column.empty(len(records)) for records in files]
        merged = Column.of(value for column in each for value in column.values)
        starts = np.cumsum([0, *(len(column.values) for column in each)])
        columns[part] = merged.take(np.concatenate([c.codes + at for c, at in zip(each, starts, strict=False)]))
    return Records((), np.concatenate([records.lines for records in files]), columns)
