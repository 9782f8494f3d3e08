"""The project's table of places, and the geocode of an address. No address is ever guessed."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from io import StringIO

from ..cleaning.labels import Level, labelled
from ..cleaning.text import latin, squash, whole_number, words
from ..errors import EncoderError
from .sounds import word_code

COLUMNS = ("geocode", "upazila", "district")
_LONGEST_NAME = 5  # words
_LONGEST_ADDRESS = 300  # characters, from its end
_BELOW = (Level.HOUSE, Level.VILLAGE, Level.POST_OFFICE)
_KINDS = frozenset({"upazila", "upazilla", "thana", "district", "zila", "division", "bangladesh"})


class Miss(StrEnum):
    UNKNOWN = "unknown"
    AMBIGUOUS = "ambiguous"


@dataclass(frozen=True)
class _Mention:
    """Some neighbouring words of an address, which may be a name."""

    name: str
    level: Level | None
    start: int
    end: int
    is_whole: bool  # all that stands between two commas


class Places:
    """Several rows may share a geocode, to give other spellings."""

    def __init__(self, table: str) -> None:
        self._spelled: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))  # upazila, district
        self._sounded: dict[tuple[str, str], set[str]] = defaultdict(set)
        self.codes: set[str] = set()
        for code, upazila, district in _rows(table):
            self.codes.add(code)
            # A district's seat is "Nodia Sadar", or "Sadar, Nodia".
            for name in (upazila, "sadar") if upazila == f"{district}sadar" else (upazila,):
                self._spelled[name][district].add(code)
                self._sounded[word_code(name), word_code(district)].add(code)

    def geocode(self, address: str) -> str | Miss:
        """An upazila with its district, as spelled or else as they sound; or an upazila that ends the address."""
        mentions = [*_mentions(address)]
        upazilas = [each for each in mentions if each.level in (None, Level.UPAZILA)]
        districts = [each for each in mentions if each.level in (None, Level.DISTRICT)]
        known = [(each, self._spelled[each.name]) for each in upazilas if each.name in self._spelled]
        # "Dakshin Shantipur" does not also name Shantipur.
        known = [(each, codes) for each, codes in known if not any(_is_within(each, other) for other, _ in known)]
        paired = [
            (district.start == upazila.end, code)
            for upazila, codes in known
            for district in districts
            if district.start >= upazila.end or district.level
            for code in codes.get(district.name, ())
        ]
        # What comes after the district may be a division, which is named like another district.
        found = {code for is_next, code in paired if is_next} or {code for _, code in paired}
        found = found or {
            code
            for upazila in upazilas
            for district in districts
            if upazila.is_whole and district.is_whole and district.start == upazila.end
            for code in self._sounded.get((word_code(upazila.name), word_code(district.name)), ())
        }
        last = max((each.end for each in upazilas + districts), default=0)
        found = found or {
            code
            for upazila, codes in known
            if upazila.is_whole and upazila.end == last and upazila.name not in self._districts
            for held in codes.values()
            for code in held
        }
        return found.pop() if len(found) == 1 else Miss.AMBIGUOUS if found else Miss.UNKNOWN

    @cached_property
    def _districts(self) -> set[str]:
        return {district for codes in self._spelled.values() for district in codes}


def _is_within(inner: _Mention, outer: _Mention) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end and outer.name != inner.name


def _mentions(address: str) -> Iterator[_Mention]:
    at = 0
    for level, piece in labelled(address[-_LONGEST_ADDRESS:]):
        if level not in _BELOW:
            own = _name_words(piece)
            for start in range(len(own)):
                for end in range(start + 1, min(start + _LONGEST_NAME, len(own)) + 1):
                    yield _Mention("".join(own[start:end]), level, at + start, at + end, end - start == len(own))
            at += len(own)


def _name_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in _KINDS and not word.isdigit()]


def _rows(table: str) -> Iterator[tuple[str, str, str]]:
    """The table is comma-separated text, or cells as a spreadsheet copies them."""
    if not table:
        return
    separator = max("\t;,", key=table.partition("\n")[0].count)
    lines = csv.reader(StringIO(table, newline=""), delimiter=separator)
    header = [*map(squash, next(lines))]
    if not set(header).issuperset(COLUMNS):
        raise EncoderError(f"The table of places must start with a header that has the columns {', '.join(COLUMNS)}.")
    width = 0
    for cells in (cells for cells in lines if "".join(cells).strip()):
        code, upazila, district = ((cells + [""] * len(header))[header.index(name)].strip() for name in COLUMNS)
        code = whole_number(latin(code))
        row, width = (code, "".join(_name_words(upazila)), "".join(_name_words(district))), width or len(code)
        if not all(row):
            raise EncoderError(f"Line {lines.line_num:,} of the table of places lacks a geocode, upazila or district.")
        if not (code.isdigit()) or len(code) != width:
            raise EncoderError(
                f"The geocode on line {lines.line_num:,} of the table of places must be digits, as many as the first"
                " has. A spreadsheet may have dropped a leading zero."
            )
        yield row
    if not width:
        raise EncoderError("The table of places has no rows below its header.")
