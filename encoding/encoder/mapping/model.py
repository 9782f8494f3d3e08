"""A custodian's choices about its file, which are saved for the next extract."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from ..errors import EncoderError
from ..fields import Field, Part

VERSION = 1


class Target(StrEnum):
    """What a column can hold."""

    GIVEN_NAME = "given_name"
    GIVEN_NAMES = "given_and_middle_names"
    MIDDLE_NAME = "middle_name"
    SURNAME = "surname"
    FULL_NAME = "full_name"
    SURNAME_FIRST = "full_name_surname_first"
    TWO_SURNAMES = "full_name_two_surnames"
    TWO_SURNAMES_FIRST = "full_name_two_surnames_first"
    SEX = "sex"
    BIRTH_DATE = "birth_date"
    BIRTH_YEAR = "birth_year"
    BIRTH_MONTH = "birth_month"
    BIRTH_DAY = "birth_day"
    AGE = "age"
    AGE_DATE = "age_date"
    HOUSE_NUMBER = "house_number"
    STREET = "street"
    TOWN = "town"
    POSTCODE = "postcode"
    LOCALITY = "town_and_postcode"
    ADDRESS = "address"
    PHONE = "phone"
    EMAIL = "email"
    BIRTH_PLACE = "birth_place"
    IDENTIFIER = "identifier"
    TEXT = "text"
    FORMER_GIVEN_NAME = "former_given_name"
    FORMER_SURNAME = "former_surname"
    FORMER_FULL_NAME = "former_full_name"
    FORMER_HOUSE_NUMBER = "former_house_number"
    FORMER_STREET = "former_street"
    FORMER_TOWN = "former_town"
    FORMER_POSTCODE = "former_postcode"
    FORMER_ADDRESS = "former_address"

    @property
    def is_former(self) -> bool:
        return self.startswith("former_")

    @property
    def current(self) -> "Target":
        return Target(self.removeprefix("former_"))

    @property
    def parts(self) -> tuple[Part, ...]:
        """The parts of a record that the column feeds."""
        return _PARTS.get(self.current) or (Part(self.current),)

    def feeds(self, fields: Iterable[Field]) -> bool:
        return any(part in self.parts for wanted in fields for part in wanted.parts)

    @property
    def label(self) -> str:
        label = _LABELS.get(self.current) or self.current.replace("_", " ").capitalize()
        return f"Former {label.lower()}" if self.is_former else label

    @property
    def expected(self) -> str:
        """The form that a value should have, for messages."""
        return _EXPECTED.get(self.current, "a value with letters in it")


FULL_NAMES = (Target.FULL_NAME, Target.SURNAME_FIRST, Target.TWO_SURNAMES, Target.TWO_SURNAMES_FIRST)
_PARTS: dict[Target, tuple[Part, ...]] = {
    **dict.fromkeys(FULL_NAMES, (Part.GIVEN_NAME, Part.MIDDLE_NAME, Part.SURNAME)),
    Target.GIVEN_NAMES: (Part.GIVEN_NAME, Part.MIDDLE_NAME),
    Target.LOCALITY: (Part.TOWN, Part.POSTCODE),
    Target.BIRTH_DATE: Field.BIRTH_DATE.parts,
    Target.AGE: (Part.BIRTH_YEAR,),
    Target.AGE_DATE: (Part.BIRTH_YEAR,),
    Target.STREET: Field.STREET.parts,
    Target.ADDRESS: (*Field.STREET.parts, Part.TOWN, Part.POSTCODE),
}
_LABELS = {
    Target.MIDDLE_NAME: "Middle name or initial",
    Target.SURNAME_FIRST: "Full name, surname first",
    Target.TWO_SURNAMES: "Full name, two surnames last",
    Target.TWO_SURNAMES_FIRST: "Full name, two surnames first",
    Target.BIRTH_DAY: "Birth day of the month",
    Target.AGE: "Age",
    Target.AGE_DATE: "Date or year at which the age was true",
    Target.STREET: "Street, with or without the house number",
    Target.ADDRESS: "Whole address, with town and postcode",
    Target.IDENTIFIER: Field.IDENTIFIER.label,
    Target.TEXT: Field.TEXT.label,
}
_EXPECTED = {
    Target.SEX: "a word or letter for a sex, or 1 for male and 2 for female",
    Target.BIRTH_DATE: "a calendar date that is not in a future year, such as 1984-06-19",
    Target.BIRTH_YEAR: "a year that is not in the future, such as 1984",
    Target.AGE: "an age of up to 120 years, such as 45 or 7 Y 4 M, and the date at which it was true",
    Target.PHONE: "a phone number of 5 to 15 digits, not rounded by a spreadsheet",
    Target.EMAIL: "an address such as name@example.org",
    Target.IDENTIFIER: "a number or code in full, not rounded by a spreadsheet",
}
_SINGLE = (Target.BIRTH_YEAR, Target.BIRTH_MONTH, Target.BIRTH_DAY, Target.AGE, Target.AGE_DATE, Target.IDENTIFIER)


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"
    YEAR_FIRST = "ymd"

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").lower()


@dataclass(frozen=True)
class Mapping:
    """Whatever is left empty is proposed from the file, or asked."""

    columns: dict[str, Target] = field(default_factory=dict)  # by header; other columns are never read
    id_column: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    date_order: DateOrder | None = None
    age_year: int | None = None
    repeats: bool | None = None  # whether a person may have several records

    def __post_init__(self) -> None:
        if self.columns.get(self.id_column or "", Target.IDENTIFIER) != Target.IDENTIFIER:
            raise EncoderError(
                "The record id is never encoded, unless it is a unique identifier such as a health number. "
                "Choose another id column, or take this one out of the mapped columns."
            )
        for target in _SINGLE:
            if len(self.named(target)) > 1:
                raise EncoderError(f'Only one column can be mapped to "{target}".')

    def named(self, target: Target) -> list[str]:
        """The headers of the columns that hold a target."""
        return [name for name, held in self.columns.items() if held == target]

    def answered(self, key: str, choice: str) -> "Mapping":
        """This mapping with the answer to a `Question` in it."""
        return self.from_dict(self.to_dict() | {key: choice})

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "id_column": self.id_column,
            "columns": {name: target.value for name, target in self.columns.items()},
            "encoding": self.encoding,
            "sheet": self.sheet,
            "date_order": self.date_order and self.date_order.value,
            "age_year": self.age_year,
            "repeats": {True: "yes", False: "no", None: None}[self.repeats],
        }

    @classmethod
    def from_dict(cls, data: object) -> "Mapping":
        if not isinstance(data, dict) or data.get("version") != VERSION:
            raise EncoderError(f'This is not a mapping that this encoder can read: it needs "version": {VERSION}.')
        known = cls().to_dict()
        if unknown := data.keys() - known.keys():
            raise EncoderError(f'The mapping has no setting "{min(unknown)}". It takes: {", ".join(known)}.')
        data = known | data
        for key in ("id_column", "encoding", "sheet"):
            if not isinstance(data[key], str | None):
                raise EncoderError(f'In the mapping, "{key}" must be text.')
        if not isinstance(data["columns"], dict):
            raise EncoderError('In the mapping, "columns" must give a target for each header.')
        for name, target in data["columns"].items():
            if target not in list(Target):
                raise EncoderError(f'In the mapping, column "{name}" must be one of: {", ".join(Target)}.')
        if data["date_order"] not in [None, *DateOrder]:
            raise EncoderError(f'In the mapping, "date_order" must be one of: {", ".join(DateOrder)}.')
        if data["age_year"] is not None and str(data["age_year"]) not in map(str, range(1200, 2200)):
            raise EncoderError('In the mapping, "age_year" must be a year of four digits.')
        if data["repeats"] not in (None, "yes", "no"):
            raise EncoderError('In the mapping, "repeats" must be "yes" or "no".')
        return cls(
            columns={name: Target(target) for name, target in data["columns"].items()},
            id_column=data["id_column"],
            encoding=data["encoding"],
            sheet=data["sheet"],
            date_order=data["date_order"] and DateOrder(data["date_order"]),
            age_year=data["age_year"] and int(data["age_year"]),
            repeats=data["repeats"] and data["repeats"] == "yes",
        )
