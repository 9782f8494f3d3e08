"""What a sample of a column's values says about it."""

import re
from collections.abc import Callable, Sequence

from ..cleaning.ages import years_of
from ..cleaning.dates import DateStyle, without_time
from ..cleaning.names import is_known_given_name
from ..cleaning.places import split_address, split_locality
from ..cleaning.sex import sex_of_word
from ..cleaning.text import fold, whole_number, words
from .model import DateOrder, Target

_STYLES = [DateStyle(order) for order in DateOrder]
_STREET = re.compile(
    r"\d+\w? \D{3,} (st|street|rd|road|ave|avenue|lane|ln|dr|drive)|\D{3,}(strasse|str|weg|straat) \d+\w?"
)
_UK_POSTCODE = re.compile(r"[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}")


def share(cells: Sequence[str], test: Callable[[str], object]) -> float:
    """How many of the first filled cells pass a test."""
    filled = [cell for cell in cells if cell.strip()][:200]
    return sum(bool(test(cell)) for cell in filled) / max(len(filled), 1)


def distinct_share(cells: Sequence[str]) -> float:
    return len({cell.strip() for cell in cells} - {""}) / max(len(cells), 1)


def is_mostly_filled(cells: Sequence[str]) -> bool:
    return sum(bool(cell.strip()) for cell in cells) * 2 >= len(cells)


def has_digit(cell: str) -> bool:
    return any(map(str.isdigit, fold(cell)))


def is_short_number(cell: str) -> bool:
    number = whole_number(cell).strip()
    return number.isdigit() and len(number) <= 2


def is_wordy(cell: str) -> bool:
    return "".join(words(cell)).isalpha()


def year_of_date(cell: str) -> str:
    """The year of a complete date, in whichever order it makes sense."""
    readings = (style.clean(without_time(cell)) for style in _STYLES)
    return next((year for flaw, year, _, day in readings if day and not flaw), "")


def is_locality(cells: Sequence[str]) -> bool:
    return share(cells, lambda cell: all(split_locality(cell)[1:]) and re.search("[a-z]{3}", fold(cell))) > 0.5


def is_digit_postcode(cell: str) -> bool:
    return cell.strip().isdigit() and len(cell.strip()) in (4, 5)


def is_whole_address(cells: Sequence[str]) -> bool:
    return share(cells, lambda cell: any(split_address(cell)[3:])) > 0.5


def fits(target: Target, cells: Sequence[str]) -> bool:
    """Whether the values allow what a doubtful header suggests."""
    match target.current:
        case (
            Target.GIVEN_NAME
            | Target.SURNAME
            | Target.FULL_NAME
            | Target.SURNAME_FIRST
            | Target.STREET
            | Target.ADDRESS
        ):
            return share(cells, lambda cell: re.search("[a-z]{2}", fold(cell))) > 0.7 and distinct_share(cells) > 0.01
        case Target.MIDDLE_NAME | Target.TOWN | Target.BIRTH_PLACE | Target.TEXT:
            return share(cells, is_wordy) > 0.7
        case Target.SEX:
            return share(cells, lambda cell: sex_of_word(cell) or cell.strip() in ("1", "2")) > 0.4
        case Target.EMAIL:
            return share(cells, lambda cell: "@" in cell) > 0.7
        case Target.PHONE | Target.IDENTIFIER | Target.BIRTH_DATE:
            return share(cells, lambda cell: has_digit(cell) and len(cell) > 4) > 0.7
        case Target.AGE:
            return share(cells, lambda cell: years_of(cell) is not None) > 0.7
        case _:
            return share(cells, has_digit) > 0.7


def guess(cells: Sequence[str]) -> Target | None:
    """What a column holds, going by its values alone."""
    if share(cells, sex_of_word) > 0.8 and {"f", "m"} <= set(map(sex_of_word, set(cells))):
        return Target.SEX
    if share(cells, lambda cell: "@" in cell) > 0.8:
        return Target.EMAIL
    if share(cells, year_of_date) > 0.8:
        # Births spread over a lifetime. Visits and other events do not.
        years = sorted(int(year) for year in map(year_of_date, cells[:200]) if year)
        is_spread = years and years[len(years) * 9 // 10] - years[len(years) // 10] >= 30
        return Target.BIRTH_DATE if is_spread and share(cells, lambda cell: len(cell) > 6) > 0.8 else None
    if share(cells, lambda cell: _STREET.fullmatch(fold(cell))) > 0.4:
        return Target.STREET
    if share(cells, lambda cell: _UK_POSTCODE.fullmatch(fold(cell))) > 0.8:
        return Target.POSTCODE
    if distinct_share(cells) > 0.05 and share(cells, is_wordy) > 0.8:
        if share(cells, lambda cell: is_known_given_name(fold(cell))) > 0.4:
            return Target.GIVEN_NAME
        if share(cells, lambda cell: len(words(cell)) > 1 and any(map(is_known_given_name, words(cell)))) > 0.4:
            return Target.FULL_NAME
    return None
