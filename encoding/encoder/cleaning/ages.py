"""Ages as clinics write them, such as "45", "7 Y 4 M" or "৩ দিন", and the birth year that they give."""

import re
from math import floor

from .text import Cleaned, Flaw, latin, vocabulary, whole_number

_OLDEST = 120
_UNITS = {
    word: years
    for years, spellings in {
        1: "y yr yrs year years yo বছর বৎসর ব",
        1 / 12: "m mo mos mon mth mths month months মাস মা",
        7 / 365: "w wk wks week weeks সপ্তাহ",
        1 / 365: "d dy day days দিন দি",
    }.items()
    for word in vocabulary(spellings)
}
_AMOUNT = re.compile(r"(\d{1,4}(?:[.,]\d+)?)(?!\d) ?([a-z]*)(?: old)?[ .,+-]*")


def years_of(age: str) -> float | None:
    """None unless all of it is amounts, in units that get smaller. A number without a unit counts years."""
    text = " ".join(whole_number(latin(age)).lower().split())
    amounts = _AMOUNT.findall(text)
    units = [_UNITS.get(unit or "y", 0) for _, unit in amounts]
    if not amounts or _AMOUNT.sub("", text) or not all(units) or units != sorted(set(units), reverse=True):
        return None
    years = sum(float(number.replace(",", ".")) * unit for (number, _), unit in zip(amounts, units, strict=True))
    return years if years < _OLDEST + 1 else None


def whole_years(years: float) -> int:
    """PPiRL's rounding: halves go up, and an infant is one."""
    return max(1, floor(years + 0.5))


def year_of_birth(age: str, year: str, month: str) -> Cleaned:
    """The likelier of the two possible years: before July, most people have not yet had their birthday."""
    if (years := years_of(age)) is None or not year:
        return Flaw.INVALID, ""
    if not month:
        return Flaw.NONE, str(int(year) - (whole_years(years) if years else 0))
    if years.is_integer():  # so it counts birthdays, and the last was half a year ago on average
        years += 0.5
    return Flaw.NONE, str(floor(int(year) + (int(month) - 0.5) / 12 - years))
