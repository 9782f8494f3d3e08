"""What puts a record in a block. A record without a label is compared with everyone."""

from dataclasses import dataclass
from typing import ClassVar

from ..classic.features import joined
from ..fields import Part
from ..keyed.codes import soundex
from ..ppirl.generalising import LADDER, Rung
from ..records import Column, Records

_YEARS = range(1900, 2040)  # whole bands at every rung


@dataclass(frozen=True)
class BySound:
    parts: ClassVar = (Part.SURNAME,)
    label: ClassVar = "Soundex of the surname"
    listed: ClassVar[tuple[str, ...]] = ()

    def of(self, records: Records) -> Column:
        return joined([records.parts.get(Part.SURNAME)], len(records)).map(soundex)

    def values(self, block: str, drawn: int) -> dict[Part, str]:
        """A fake has the surname of someone in its block, and needs nothing else."""
        return {}


@dataclass(frozen=True)
class ByBirth:
    rung: Rung
    parts: ClassVar = (Part.SEX, Part.BIRTH_YEAR)

    @property
    def label(self) -> str:
        return f"Sex, and birth years in bands of {self.rung.band_years}"

    @property
    def listed(self) -> tuple[str, ...]:
        """Every block that any file could have, and that of the records without one."""
        return ("", *dict.fromkeys(f"{sex} {self.rung.band(str(year))}" for sex in "fm" for year in _YEARS))

    def of(self, records: Records) -> Column:
        return joined([*map(records.parts.get, self.parts)], len(records)).map(self._block)

    def values(self, block: str, drawn: int) -> dict[Part, str]:
        """What puts a fake in this block, which may have nobody to copy."""
        if not block:
            return {Part.BIRTH_YEAR: ""}
        (sex, band), width = block.split(), self.rung.band_years
        return {Part.SEX: sex, Part.BIRTH_YEAR: str(int(band) * width + drawn % width)}

    def _block(self, values: str) -> str:
        sex, year = values.split()
        return f"{sex} {self.rung.band(year)}" if sex in "fm" and int(year) in _YEARS else ""


Labelling = BySound | ByBirth
LABELLINGS: dict[str, Labelling] = {f"birth_{rung.band_years}": ByBirth(rung) for rung in LADDER.values()}
LABELLINGS["surname"] = BySound()
