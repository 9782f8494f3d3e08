"""From a file's mapped columns to cleaned parts, with a list of what was wrong."""

import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial, reduce

import numpy as np
from numpy.typing import NDArray

from ..fields import Part
from ..mapping.model import FULL_NAMES, DateOrder, Mapping, Target
from ..questions import Question
from ..records import Column, ColumnBuilder, batches
from . import ages, codes, dates, names, places, stand_ins
from .frequent import too_frequent
from .honorifics import minding_custom, shows_custom
from .sex import sex_cleaner
from .text import Cleaned, Flaw, fold, whole_number

Cleaner = Callable[[str], Cleaned]


@dataclass(frozen=True)
class Finding:
    """The records in which one column has one kind of flaw."""

    column: str
    target: Target
    flaw: Flaw
    rows: NDArray[np.int32]


# A column of its own comes before a share of a whole name or address, which then only fills its gaps.
_CLEANERS: dict[Target, Cleaner] = {
    Target.GIVEN_NAME: names.clean_given_name,
    Target.MIDDLE_NAME: names.clean_given_name,
    Target.GIVEN_NAMES: names.split_given_names,
    Target.SURNAME: names.clean_surname,
    Target.FULL_NAME: names.split_full_name,
    Target.SURNAME_FIRST: partial(names.split_full_name, surname_first=True),
    Target.TWO_SURNAMES: partial(names.split_full_name, surnames=2),
    Target.TWO_SURNAMES_FIRST: partial(names.split_full_name, surname_first=True, surnames=2),
    Target.STREET: places.split_street,
    Target.TOWN: places.clean_place,
    Target.LOCALITY: places.split_locality,
    Target.ADDRESS: places.split_address,
    Target.PHONE: codes.clean_phone,
    Target.EMAIL: codes.clean_email,
    Target.BIRTH_PLACE: places.clean_place,
    Target.IDENTIFIER: codes.clean_identifier,
    Target.TEXT: lambda text: (Flaw.NONE, fold(text)),
}
# These look at the whole column first, to learn its conventions.
_FITTED_CLEANERS = {Target.SEX: sex_cleaner, Target.POSTCODE: codes.postcode_cleaner}
_NAMES = (Target.GIVEN_NAME, Target.GIVEN_NAMES, Target.MIDDLE_NAME, Target.SURNAME, *FULL_NAMES)
_TITLED = (Target.GIVEN_NAME, Target.GIVEN_NAMES, Target.FULL_NAME)
_DATE_PIECES = (Target.BIRTH_YEAR, Target.BIRTH_MONTH, Target.BIRTH_DAY)
# Several columns with one of these targets are pieces of one value. With any other target they are alternatives.
_JOINERS = dict.fromkeys((*_NAMES, Target.TEXT), " ") | dict.fromkeys((Target.STREET, Target.ADDRESS), ", ")


class CleanTable:
    """Cleans each distinct value once. It empties `raw` as it goes, so that both are never in memory in full."""

    def __init__(
        self, raw: dict[str, Column], mapping: Mapping, extra_stand_ins: Sequence[str], step: Callable[[], None]
    ) -> None:
        self.parts: dict[Part, Column] = {}
        self.former: dict[Part, Column] = {}
        self.findings: dict[tuple[str, Flaw], Finding] = {}
        self.date_order: DateOrder | None = mapping.date_order
        self._raw, self._mapping, self._step = raw, mapping, step
        self._extra = stand_ins.folded(extra_stand_ins)
        self._sources: dict[Part, tuple[str, Target]] = {}
        others = [column for name, column in raw.items() if mapping.columns[name].current not in _NAMES]
        self._blanks = frozenset[str]().union(*map(stand_ins.blanks_in, others))

        self._clean_birth()
        for name, target in mapping.columns.items():
            if fitted := _FITTED_CLEANERS.get(target.current):
                self._clean(name, target, raw[name], fitted(raw.pop(name)))
        for current, cleaner in _CLEANERS.items():
            for target in Target:
                if target.current == current:
                    self._clean_target(target, cleaner)
        self._drop_stand_in_people()
        for parts, rows in too_frequent(self.parts):
            self._drop(parts, rows, Flaw.TOO_FREQUENT)

    def _clean_target(self, target: Target, cleaner: Cleaner) -> None:
        headers = self._mapping.named(target)
        joiner = _JOINERS.get(target.current)
        if target.current == Target.STREET:
            number = Target.FORMER_HOUSE_NUMBER if target.is_former else Target.HOUSE_NUMBER
            if numbers := self._mapping.named(number):
                # One parser for whole and split addresses, so that both come out the same.
                lines = [self._joined(numbers, number, " ")] + (
                    [self._joined(headers, target, ", ")] if headers else []
                )
                self._clean(", ".join(numbers + headers), target, _join(lines, " "), cleaner)
                return
        if joiner and len(headers) > 1:
            self._clean(", ".join(headers), target, self._joined(headers, target, joiner), cleaner)
        else:
            for name in headers:
                self._clean(name, target, self._raw.pop(name), cleaner)

    def _joined(self, headers: list[str], target: Target, joiner: str) -> Column:
        def as_written(text: str) -> Cleaned:
            return Flaw.NONE, whole_number(text).strip()

        return _join([self._apply(name, target, self._raw.pop(name), as_written, 1)[0] for name in headers], joiner)

    def _clean_birth(self) -> None:
        for name in self._mapping.named(Target.BIRTH_DATE):
            column, style = self._dates(name, self._mapping.date_order)
            self.date_order = style.order or self.date_order
            self._clean(name, Target.BIRTH_DATE, column, style.clean)
        if any(map(self._mapping.named, _DATE_PIECES)):
            self._clean_date_pieces()
        for name in self._mapping.named(Target.AGE):
            self._clean_age(name)

    def _dates(self, name: str, order: DateOrder | None) -> tuple[Column, dates.DateStyle]:
        column = self._raw.pop(name).map(dates.without_time)
        return column, dates.settle_style(list(column.values[1:]), name, order)

    def _clean_date_pieces(self) -> None:
        rows = len(next(iter(self._raw.values())))
        headers, pieces = [], []
        for target in _DATE_PIECES:
            piece = Column.empty(rows)
            for name in self._mapping.named(target):
                headers.append(name)
                [piece] = self._apply(name, target, self._raw.pop(name), lambda t: (Flaw.NONE, dates.date_piece(t)), 1)
            pieces.append(piece)
        year, month, day = pieces
        joined = year.combine(month, "{}/{}".format).combine(day, "{}/{}".format)
        target = Target.BIRTH_DATE if any(map(self._mapping.named, _DATE_PIECES[1:])) else Target.BIRTH_YEAR
        self._clean(", ".join(headers), target, joined, lambda text: dates.check_date(*text.split("/")))

    def _clean_age(self, name: str) -> None:
        written = self._raw.pop(name)
        if headers := self._mapping.named(Target.AGE_DATE):
            column, style = self._dates(headers[0], self.date_order)
            taken = column.map(lambda text: "/".join(style.clean(text)[1:3]))
        elif self._mapping.age_year:
            taken = Column(np.ones(len(written), np.int32), ["", f"{self._mapping.age_year}/"])
        else:
            years = map(str, range(date.today().year, date.today().year - 30, -1))
            raise Question("age_year", f'In which year were the ages in column "{name}" true?', {y: y for y in years})
        joined = written.combine(taken, lambda age, when: f"{age}/{when or '/'}" if fold(age) else "")
        self._clean(name, Target.AGE, joined, lambda text: ages.year_of_birth(*text.rsplit("/", 2)))

    def _clean(self, name: str, target: Target, raw: Column, cleaner: Cleaner) -> None:
        if target.current in _TITLED and shows_custom(raw):
            cleaner = minding_custom(cleaner)
        store = self.former if target.is_former else self.parts
        for part, column in zip(target.parts, self._apply(name, target, raw, cleaner, len(target.parts)), strict=True):
            store[part] = store[part].otherwise(column) if part in store else column
            if not target.is_former:
                self._sources.setdefault(part, (name, target))

    def _apply(self, name: str, target: Target, raw: Column, cleaner: Cleaner, width: int) -> list[Column]:
        """Run a cleaner over a column's distinct values, except for gaps and stand-ins, and note the flaws."""
        is_name = target.current in _NAMES
        exact = stand_ins.EXACT | (stand_ins.machine_blanks(raw, self._blanks) if is_name else frozenset())
        listed = stand_ins.STAND_INS | self._extra
        latin_blanks = frozenset() if is_name else stand_ins.BLANK_WORDS  # 男, a man, is "nan" too
        gap, stand_in = (Flaw.NONE, *[""] * width), (Flaw.STAND_IN, *[""] * width)
        # Dates, streets and codes are most of the values, and one digit shows that they are no gap or stand-in.
        telling = frozenset(string.digits) - {word[0] for word in listed | exact | latin_blanks}

        def clean(text: str) -> Cleaned:
            if text[:1] in telling:
                return cleaner(text)
            if not (plain := fold(text)):
                return gap
            if plain in listed or text.strip() in exact or (plain in latin_blanks and text.isascii()):
                return stand_in
            return cleaner(text)

        builders = [ColumnBuilder() for _ in range(width + 1)]
        for batch in batches(raw.values):
            self._step()
            for builder, values in zip(builders, zip(*map(clean, batch), strict=True), strict=False):
                builder.extend(values)
        flaws, *columns = (builder.finish().take(raw.codes) for builder in builders)
        for code, flaw in enumerate(flaws.values[1:], 1):
            self._note(name, target, Flaw(flaw), flaws.codes == code)
        return columns

    def _drop_stand_in_people(self) -> None:
        """Stand-ins that span the given name and the surname, or that came out of a whole name."""
        if Part.GIVEN_NAME not in self.parts or Part.SURNAME not in self.parts:
            return
        given, surname = self.parts[Part.GIVEN_NAME], self.parts[Part.SURNAME]
        people = [person.rpartition(" ")[::2] for person in sorted(stand_ins.STAND_IN_PEOPLE | self._extra)]
        given_codes, surname_codes = _codes(given, [g for g, _ in people]), _codes(surname, [s for _, s in people])
        rows = np.zeros(len(given), np.bool_)
        for first, last in people:
            if first in given_codes and last in surname_codes:
                rows |= (given.codes == given_codes[first]) & (surname.codes == surname_codes[last])
        self._drop((Part.GIVEN_NAME, Part.SURNAME), rows, Flaw.STAND_IN)
        for part in (Part.GIVEN_NAME, Part.SURNAME) if self._extra else ():
            listed = list(_codes(self.parts[part], self._extra).values())
            self._drop((part,), np.isin(self.parts[part].codes, listed), Flaw.STAND_IN)

    def _drop(self, parts: tuple[Part, ...], rows: NDArray[np.bool_], flaw: Flaw) -> None:
        if rows.any():
            for name, target in dict.fromkeys(self._sources[part] for part in parts):
                self._note(name, target, flaw, rows)
            for part in parts:
                self.parts[part] = self.parts[part].without(rows)

    def _note(self, name: str, target: Target, flaw: Flaw, rows: NDArray[np.bool_]) -> None:
        found = np.flatnonzero(rows).astype(np.int32)
        if earlier := self.findings.get((name, flaw)):
            found = np.union1d(earlier.rows, found)
        self.findings[name, flaw] = Finding(name, target, flaw, found)


def _join(columns: list[Column], joiner: str) -> Column:
    return reduce(lambda left, right: left.combine(right, lambda a, b: joiner.join(filter(None, (a, b)))), columns)


def _codes(column: Column, wanted: Sequence[str] | frozenset[str]) -> dict[str, int]:
    sought = frozenset(wanted) - {""}
    return {value: code for code, value in enumerate(column.values) if value in sought}
