"""PPiRL's settings, and what they make of a file."""

from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..alternative import AlternativeSchema, LazyRows
from ..errors import EncoderError
from ..extract import Extract
from ..fields import Field, Part
from ..options import Option, OptionError
from ..progress import Progress
from ..records import Column, Records
from ..schema import TEMPLATES, Draft
from .generalising import GROUP_SIZES, LADDER, MOST_SUPPRESSED, Rung, first_passed, group_sizes
from .places import COLUMNS, Places
from .rows import ROW, members
from .sounds import name_code

_NAMES = (Part.GIVEN_NAME, Part.MIDDLE_NAME, Part.SURNAME)
_WITHOUT_PROFILES = 2  # the level

PLACES = Option(
    "places",
    "Table of places",
    "",
    f"Paste a CSV file or a spreadsheet's cells, with the columns {', '.join(COLUMNS)}. Custodians sign it with the"
    " schema. Without one, addresses are not used.",
)
_K = Option(
    "k",
    "Smallest group (k)",
    5,
    "Fewer people than this who share a sex, birth band and place are sent without those three.",
    {size: f"{size} people" for size in GROUP_SIZES},
    group="Generalisation",
)
_LEVEL = Option(
    "level",
    "Generalisation",
    0,
    "A higher level finds fewer links. Once key agreement has begun, profiles no longer move it.",
    {0: f"The first level at which no profile has over {MOST_SUPPRESSED:.0%} of its people in smaller groups"}
    | {level: f"Level {level}: {rung}" for level, rung in LADDER.items()},
    group="Generalisation",
)


@dataclass(frozen=True)
class PpirlSchema(AlternativeSchema):
    encoding = "ppirl"
    label = "PPiRL"
    summary = (
        "Phonetic name codes and generalised values, as published for Bangladeshi patient records. It takes only names,"
        " sex, birth year, town and phone. It protects far less, so every custodian must consent."
    )
    is_fitted = True
    OPTIONS = (PLACES, _K, _LEVEL)

    level: int = field(kw_only=True)  # in the schema's hash, so no increment can be made at another

    def __post_init__(self) -> None:
        super().__post_init__()
        if type(self.level) is not int or self.level not in LADDER or self.options[_LEVEL.name] not in (0, self.level):
            raise EncoderError("The schema's level of generalisation is not one that its options allow.")
        if not set(self.fields) <= set(TEMPLATES[self.label]):
            raise EncoderError("PPiRL takes only names, sex, birth year, town and phone.")
        if set(self.parts).isdisjoint(_NAMES) or {Field.PHONE, Field.BIRTH_YEAR, Field.TOWN}.isdisjoint(self.fields):
            raise EncoderError("PPiRL needs a name, and at least one of birth year, town and phone.")
        self.places  # noqa: B018 - the table may be refused

    @cached_property
    def places(self) -> Places:
        try:
            return Places(self.options[PLACES.name])
        except EncoderError as error:
            raise OptionError(PLACES, str(error)) from None

    @property
    def row_dtype(self) -> np.dtype[np.void]:
        return ROW

    @property
    def consequences(self) -> dict[str, str]:
        count = len(self.places.codes)
        return {
            "Places": f"{count:,} geocodes. A column named district is read too"
            if count
            else "None: no address is used",
            **{each.label: each.shown(self.options[each.name]) for each in (_K, _LEVEL)},
        }

    @property
    def details(self) -> dict[str, str]:
        return {"Level in use": _LEVEL.shown(self.level)}

    @property
    def exposure(self) -> str:
        return (
            "The site sees which records, in any file, share a word of their name, a sex, a birth band, a place or the"
            " start of a phone number, and how common each is. With public statistics it can work out the sexes, bands,"
            " larger places and common names, and with a register many of the people. k-anonymity covers sex, band and"
            " place only: with the name and phone, most records are unique. Treat the upload as if whoever holds it"
            " could read it."
        )

    def weakenings(self, before: Self | None) -> list[str]:
        found = super().weakenings(before)
        if before is None or self.level < before.level:
            found.append(f"It sends {LADDER[self.level]}.")
        return found

    def extended(self, extract: Extract, path: Path) -> Extract:
        from .geocoding import geocoded  # the site reads schemas, and never a data file

        if self.places.codes and Field.TOWN in self.fields:
            extract = geocoded(extract, path, self.places)
        records, k = extract.records.one_each, self.options[_K.name]
        counts = [f"{count:,} at level {level}" for level, count in enumerate(self.small_groups(records)[str(k)], 1)]
        note = f"People in groups of under {k}, who are sent without sex, birth band and place: {', '.join(counts)}."
        return replace(extract, notes=[*extract.notes, note])

    def small_groups(self, records: Records) -> dict[str, tuple[int, ...]]:
        sizes = [group_sizes(self._labels(records, rung).values(), len(records)) for rung in LADDER.values()]
        return {str(k): tuple(int(np.count_nonzero(each < k)) for each in sizes) for k in GROUP_SIZES}

    def withheld(self, records: Records) -> NDArray[np.intp]:
        sizes = group_sizes(self._labels(records, LADDER[self.level]).values(), len(records))
        return np.flatnonzero(sizes < self.options[_K.name])

    def unlinkable(self, records: Records) -> NDArray[np.intp]:
        return _too_thin(self._values(records))

    def _encode(
        self, records: Records, shared_key: bytes, own_key: bytes, pseudonyms: NDArray[np.uint8], progress: Progress
    ) -> LazyRows:
        values = self._values(records)
        return LazyRows(self, pseudonyms, _too_thin(values), progress, members(values, shared_key))

    def _values(self, records: Records) -> dict[str, Column]:
        """All that is sent, before the key is applied."""
        rung, suppressed = LADDER[self.level], np.zeros(len(records), np.bool_)
        suppressed[self.withheld(records)] = True
        name = reduce(lambda a, b: a.combine(b, "{} {}".format), (self._column(records, part) for part in _NAMES))
        return {
            "name": name.map(lambda words: " ".join(name_code(words))),
            "phone": self._column(records, Part.PHONE).map(rung.phone),
            **{member: column.without(suppressed) for member, column in self._labels(records, rung).items()},
        }

    def _labels(self, records: Records, rung: Rung) -> dict[str, Column]:
        places = self._column(records, Part.TOWN)
        return {
            "sex": self._column(records, Part.SEX),
            "band": self._column(records, Part.BIRTH_YEAR).map(rung.band),
            "place": places.map(lambda code: rung.geocode(code) if code in self.places.codes else ""),
        }

    def _column(self, records: Records, part: Part) -> Column:
        return records.parts[part] if part in self.parts and part in records.parts else Column.empty(len(records))

    def _settings(self) -> dict[str, Any]:
        return super()._settings() | {"level": self.level}

    @classmethod
    def _read_settings(cls, data: Any) -> dict[str, Any]:
        return super()._read_settings(data) | {"level": data["level"]}

    @classmethod
    def _design(cls, draft: Draft) -> Self:
        """Takes what it can use of the fields."""
        parts, k = {part for each in draft.fields for part in each.parts}, str(draft.options[_K.name])
        fields = tuple(each for each in Field if each in TEMPLATES[cls.label] and each.parts[0] in parts)
        shares = [[count / people for count in counts[k]] for people, counts in draft.small_groups if counts]
        fitted = first_passed(shares, MOST_SUPPRESSED) if shares else _WITHOUT_PROFILES
        level = draft.options[_LEVEL.name] or fitted
        return cls(fields, draft.population, stand_ins=draft.stand_ins, chosen=draft.options, level=level)


def _too_thin(values: dict[str, Column]) -> NDArray[np.intp]:
    """A name alone links nobody, and nor does anything without one."""
    others = np.any([values[member].codes != 0 for member in ("phone", "band", "place")], axis=0)
    return np.flatnonzero((values["name"].codes == 0) | ~others)
