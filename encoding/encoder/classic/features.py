"""What a classic filter holds of each cleaned field: its tokens, and its weight."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from ..fields import Part
from ..records import Column, Records
from .tokens import Grams, Tokens

_LONGEST = 40  # characters; the rest of a value is ignored


class Place(NamedTuple):
    """The bits that a feature may set, and how many insertions it makes there."""

    start: int
    length: int
    marks: int


@dataclass(frozen=True)
class Feature:
    name: str
    parts: tuple[Part, ...]  # `tokens` gets them with spaces between, and only if all are there
    tokens: Tokens
    weight: float
    typical: int  # tokens in a value
    domain: str = ""  # features with one domain hash a token alike; by default each has its own
    place: Place | None = None  # by default the whole filter
    columns: tuple[str, ...] = ()  # in place of parts: lower-case names of columns to take as they are written

    def values(self, records: Records) -> Column:
        sources = [*map(records.parts.get, self.parts), *(records.written.get(name) for name in self.columns)]
        return joined(sources, len(records))


def joined(columns: Sequence[Column | None], rows: int) -> Column:
    """Missing wherever any of them is."""
    empty = Column.empty(rows)
    present = [column or empty for column in columns] or [empty]
    return reduce(lambda left, right: left.combine(right, lambda a, b: a and b and f"{a} {b}"), present)


bigrams = Grams(2, "_", prepare=lambda value: value.replace(" ", "")[:_LONGEST])
# Each character with its place from the right, where a lost prefix or leading zero does least harm.
placed = Grams(1, "", positional=True, prepare=lambda value: value.replace(" ", "")[: -_LONGEST - 1 : -1])


def initial(value: str) -> list[str]:
    return [value[0]]


def year(value: str) -> list[str]:
    """The century alone tells almost nothing, so it gets no token."""
    return [value, value[:3], value[3]]


def birthday(value: str) -> list[str]:
    """Either way round, since day and month get swapped."""
    low, high = sorted(value.split())
    return [f"{low} {high}", low, high + "+" * (low == high)]


# Most false links are to housemates, so what tells those apart outweighs the whole address.
FEATURES = (
    Feature("given_name", (Part.GIVEN_NAME,), bigrams, 20, 7, "name"),
    Feature("surname", (Part.SURNAME,), bigrams, 15, 7, "name"),
    Feature("middle_name", (Part.MIDDLE_NAME,), initial, 3, 1),
    Feature("sex", (Part.SEX,), initial, 3, 1),
    Feature("birth_year", (Part.BIRTH_YEAR,), year, 9, 3),
    Feature("birthday", (Part.BIRTH_MONTH, Part.BIRTH_DAY), birthday, 12, 3),
    Feature("house_number", (Part.HOUSE_NUMBER,), placed, 4, 3),
    Feature("road", (Part.ROAD,), bigrams, 6, 9),
    Feature("town", (Part.TOWN,), bigrams, 3, 9),
    Feature("postcode", (Part.POSTCODE,), placed, 5, 5),
    Feature("phone", (Part.PHONE,), placed, 10, 9),
    Feature("email", (Part.EMAIL,), bigrams, 10, 20),
    Feature("birth_place", (Part.BIRTH_PLACE,), bigrams, 4, 9),
    Feature("identifier", (Part.IDENTIFIER,), placed, 25, 9),
    Feature("text", (Part.TEXT,), bigrams, 3, 10),
)
THINNEST = 20  # a record whose features weigh less is never linked


def features_of(parts: Collection[Part]) -> tuple[Feature, ...]:
    return tuple(each for each in FEATURES if all(part in parts for part in each.parts))
