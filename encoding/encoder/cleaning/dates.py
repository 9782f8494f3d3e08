"""Dates in any usual form. The possible parts of an impossible date are kept."""

import re
from calendar import monthrange
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, lru_cache

from ..mapping.model import DateOrder
from ..questions import Question
from .text import Cleaned, Flaw, latin, squash, vocabulary, whole_number

_MONTH_NAMES = (
    "january januar jänner janvier enero janeiro gennaio januari styczeń stycznia ocak январь января",
    "february februar février febrero fevereiro febbraio februari luty lutego şubat февраль февраля",
    "march märz maerz mrz mars marzo março maart mrt marts maret marzec marca mart март марта",
    "april avril abril aprile kwiecień kwietnia nisan апрель апреля",
    "may mai mayo maio maggio mei maj maja mayıs май мая",
    "june juni juin junio junho giugno czerwiec czerwca haziran июнь июня",
    "july juli juillet julio julho luglio lipiec lipca temmuz июль июля",
    "august août agosto augustus augusti agustus sierpień sierpnia ağustos август августа",
    "september septembre septiembre setiembre setembro settembre wrzesień września eylül сентябрь сентября",
    "october oktober octobre octubre outubro ottobre październik października ekim октябрь октября",
    "november novembre noviembre novembro listopad listopada kasım ноябрь ноября",
    "december dezember décembre diciembre dezembro dicembre desember grudzień grudnia aralık декабрь декабря",
)
_SPELLED = [
    (name[:length], month)
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in vocabulary(names)
    for length in range(3, len(name) + 1)
]
_MEANINGS = Counter(start for start, _ in set(_SPELLED))
_MONTHS = {start: month for start, month in _SPELLED if _MEANINGS[start] == 1}

_TIME = re.compile(
    r"(?:(?<=\d)t|[\s:_,]+)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s*[ap]\.?m\.?)?"
    r"(?:\s*(?:z|[a-z]{3,4})\b)?(?:\s*[+-]\d\d:?(?:\d\d)?)?"
)
_DOTTED_TIME = re.compile(r"(?<=.{6}\d\d)[ -]\d\d?\.\d\d(?:\.\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?$")  # Oracle, Db2, Finland
_DATE_AND_COMPACT_TIME = re.compile(
    r"(\d{8})[t ]?\d{4}(?:\d\d)?(?:\.\d+)?(?:z|[+-]\d{4})?|(\d{5})[.,]\d+|(\d{4}-\d\d-\d\d)(?:z|[+-]\d\d:\d\d)"
)
_PIECE = re.compile(r"[^\s/.,\\_'-]+")
_WORD = re.compile(r"[a-z]{3,}|(?<=\d)(?:st|nd|rd|th|er|ri|il)\b|\b(?:de|of|c|ca|g|r)\b")
_UNSTATED = frozenset({"", "0", "00", "99", "0000", "9999", "xx", "xxxx", "??", "????", "uu", "un", "unk"})
# What databases and spreadsheets show for "no date".
_STAND_IN_DATES = frozenset(
    {(1900, 1, 1), (1900, 1, 0), (1899, 12, 30), (1899, 12, 31), (1800, 1, 1), (1753, 1, 1), (1111, 11, 11), (1, 1, 1)}
)
_SERIAL_ZERO = date(1899, 12, 30)
_NO_DATE = ("", "", "")
_TWO_DIGITS = ("", *(f"{number:02}" for number in range(1, 32)))

Pieces = tuple[str, str, str]  # year, month and day, as written


def without_time(text: str) -> str:
    """The date as it is written: no time zone ever moves it to another day."""
    text = latin(text).lower().strip().strip('="')  # ="…" keeps a spreadsheet from changing a value
    if ":" in text:
        text = _TIME.sub("", text)
    elif len(text) > 12 and "." in text:
        text = _DOTTED_TIME.sub("", text)
    match = _DATE_AND_COMPACT_TIME.fullmatch(text)
    return match[1] or match[2] or match[3] if match else whole_number(text)


@dataclass(frozen=True)
class DateStyle:
    """How one column writes its dates. Every method takes text that has been through `without_time`."""

    order: DateOrder | None  # None where no date in the column depends on it
    serial: bool = False  # bare numbers count days, as in a spreadsheet

    def clean(self, text: str) -> Cleaned:
        pieces = self.pieces(text)
        return check_date(*pieces) if pieces else (Flaw.INVALID, *_NO_DATE)

    def pieces(self, text: str) -> Pieces | None:
        if self.serial and text.isdigit() and len(text) <= 5:
            meant = _SERIAL_ZERO + timedelta(int(text))
            return (str(meant.year), str(meant.month), str(meant.day)) if int(text) > 2 else ("0", "0", "0")
        if text.islower():  # it has letters
            months = [word for word in _WORD.findall(text) if word in _MONTHS]
            text = _WORD.sub(" ", text)
            if months:  # the last, since "mar" before it is a Tuesday in several languages
                return self._around_month(months[-1], _PIECE.findall(text))
        match numbers := _PIECE.findall(text):
            case [year] if len(year) == 4 or year == "0":
                return year, "", ""
            case [digits]:
                return self._compact(digits)
            case [_, _] if 4 in map(len, numbers):
                month, year = sorted(numbers, key=len)
                return year, month, ""
            case [year, month, day] if len(year) > 2 and len(day) <= 2:
                return year, month, day
            case [_, _, year] if len(year) > 2 and self.order == DateOrder.YEAR_FIRST:
                return year, "?", "?"
            case [first, second, third]:
                return self._in_order(first, second, third)
        return None

    def _in_order(self, first: str, second: str, third: str) -> Pieces:
        if self.order == DateOrder.YEAR_FIRST:
            return first, second, third
        return (third, first, second) if self.order == DateOrder.MONTH_FIRST else (third, second, first)

    def _around_month(self, month: str, numbers: list[str]) -> Pieces | None:
        match numbers:
            case [year] if len(year) == 4:
                return year, month, ""
            case [year, day] if len(year) == 4 or (year.isdigit() and int(year) > 31):
                return year, month, day
            case [day, year]:
                return year, month, day
        return None

    def _compact(self, digits: str) -> Pieces | None:
        if len(digits) in (5, 7) and digits.isdigit() and (len(digits) == 5 or self.order != DateOrder.YEAR_FIRST):
            digits = f"0{digits}"  # lost to a spreadsheet
        if len(digits) not in (6, 8) or sum(map(str.isdigit, digits)) < len(digits) - 2:
            return None
        if self.order == DateOrder.YEAR_FIRST:
            return digits[:-4], digits[-4:-2], digits[-2:]
        return self._in_order(digits[:2], digits[2:4], digits[4:])


def settle_style(dates: list[str], column: str, stated: DateOrder | None) -> DateStyle:
    """Find the one order that fits a column's distinct dates, or raise the question."""
    lengths = Counter(len(text) for text in dates if text.isdigit())
    serial = lengths[5] > max(lengths[4], lengths[6], lengths[8])
    styles = [DateStyle(order, serial) for order in DateOrder]
    readings = [[style.clean(text) for style in styles] for text in dates if not _is_iso(text)]
    # Only dates that some order reads in full, and another reads differently, say anything.
    telling = [
        dict(zip(DateOrder, (None if flaw else tuple(parts) for flaw, *parts in reading), strict=True))
        for reading in readings
        if len(set(reading)) > 1 and not all(flaw for flaw, *_ in reading)
    ]

    def beats(order: DateOrder, rival: DateOrder) -> bool:
        wins = sum(1 for read in telling if read[order] and not read[rival])
        losses = sum(1 for read in telling if read[rival] and not read[order])
        # Three real dates in five have a day past the 12th. Slips give a few the other way, or a few where none are.
        return wins > 3 * losses and wins * 10 >= len(telling)

    if stated and not any(beats(order, stated) for order in DateOrder):
        return DateStyle(stated, serial)
    if not telling:
        return DateStyle(None, serial)
    standing = [order for order in DateOrder if not any(beats(rival, order) for rival in DateOrder)]
    if stated:
        problem = f'The mapping says that dates are written {stated.label}, but those in column "{column}" are not.'
    elif all(len({read[order] for order in standing}) == 1 for read in telling):
        is_open = len(standing) > 1 and standing[0] == DateOrder.DAY_FIRST  # the next extract may differ
        return DateStyle(None if is_open else standing[0], serial)
    else:
        problem = f'The dates in column "{column}" can be read in more than one order.'
    raise Question("date_order", f"{problem} How are they written?", {order.value: order.label for order in standing})


def check_date(year_text: str, month_text: str, day_text: str) -> Cleaned:
    year, month, day = _year(year_text), _MONTHS.get(month_text) or _number(month_text), _number(day_text)
    if (
        (year, month, day) in _STAND_IN_DATES
        or year_text in ("9999", "0001")
        or (year_text in _UNSTATED and month_text in _UNSTATED and day_text in _UNSTATED)
    ):
        return Flaw.STAND_IN, *_NO_DATE
    if not 1000 <= year <= _this_year():
        year = 0
    if 12 < month <= 31 and day <= 12:  # they may have changed places, so neither can be trusted
        day = 0
    if month > 12:
        month = 0
    if year_text and not (year or month):  # more likely another kind of value than two slips
        day = 0
    if day > 28 and day > (monthrange(year or 2000, month)[1] if month else 31):
        day = 0
    flaw = Flaw.NONE
    if not (year and month and day):
        lost = {text for text, value in ((year_text, year), (month_text, month), (day_text, day)) if text and not value}
        flaw = Flaw.NONE if not lost else Flaw.STAND_IN if lost <= _UNSTATED else Flaw.INVALID
    return flaw, f"{year}" if year else "", _TWO_DIGITS[month], _TWO_DIGITS[day]


def date_piece(text: str) -> str:
    """A year, month or day that has a column of its own, ready for `check_date`."""
    return squash(whole_number(text))


def _is_iso(text: str) -> bool:
    return len(text) == 10 and text[4] == text[7] == "-"


@lru_cache(maxsize=1 << 10)
def _number(text: str) -> int:
    return int(text) if text.isdigit() and len(text) <= 4 else 0


@lru_cache(maxsize=1 << 10)
def _year(text: str) -> int:
    """Two digits mean the latest such year that is not in the future."""
    if len(text) == 2 and text.isdigit():
        return _this_year() - (_this_year() - int(text)) % 100
    return _number(text)


@cache
def _this_year() -> int:
    return date.today().year
