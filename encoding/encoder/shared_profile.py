"""The profile that a custodian sends: rounded counts about every field of its file, and nothing else."""

import dataclasses
from collections import Counter
from dataclasses import dataclass

from .cleaning.text import Flaw
from .documents import Document
from .errors import EncoderError
from .extract import Extract
from .fields import Field
from .ppirl.generalising import GROUP_SIZES, LADDER
from .profile import Profile, count_filled
from .salted.spectrum import SMALLEST_COUNT, Spectrum

_SMALL_GROUPS = {str(k): len(LADDER) for k in GROUP_SIZES}
_FLAWS = {
    Flaw.INVALID: "Bad values",
    Flaw.MISTYPED: "Mistyped values",
    Flaw.STAND_IN: "Stand-ins",
    Flaw.TOO_FREQUENT: "Values too frequent to be real",
}


@dataclass(frozen=True)
class SharedProfile(Document):
    """Every key comes from a fixed list and every value is a count, so no instance can hold a piece of a file."""

    KIND = "profile"
    REMEDY = "Save it again from the encoder's data check."

    records: int
    people: int  # fewer than the records where the file has repeats. An upload shows both numbers too
    filled: dict[Field, int]
    flaws: dict[Flaw, int]
    repeats: int
    unlinkable: int
    bands: dict[str, tuple[int, ...]]
    small_groups: dict[str, tuple[int, ...]] = dataclasses.field(default_factory=dict)  # see `Schema.small_groups`

    def __post_init__(self) -> None:
        if {k: len(levels) for k, levels in self.small_groups.items()} not in ({}, _SMALL_GROUPS):
            raise EncoderError(f"This profile's groups are not those that the encoder counts. {self.REMEDY}")
        of_records = [*self.filled.values(), self.repeats, self.unlinkable]
        of_records += [count for levels in self.small_groups.values() for count in levels]
        counts = [*of_records, *self.flaws.values(), *(count for band in self.bands.values() for count in band)]
        if max(self.spectrum.records, *of_records) > self.records or any(count != _rounded(count) for count in counts):
            raise EncoderError(f"This profile's counts are not those that the encoder makes. {self.REMEDY}")

    @property
    def spectrum(self) -> Spectrum:
        return Spectrum.from_dict(Spectrum(self.people, self.bands).to_dict())

    def completeness(self, field: Field) -> float:
        """The share of records that have a field. A whole birth date also gives a birth year."""
        whole = self.filled.get(Field.BIRTH_DATE, 0) if field == Field.BIRTH_YEAR else 0
        return self.filled.get(field, whole) / self.records

    @property
    def fields(self) -> list[Field]:
        return [field for field in Field if self.completeness(field)]

    def facts(self) -> dict[str, str]:
        """The counts about the file, in words. With `band_facts`, all that the profile holds."""
        counts = {
            "Records": self.records,
            "People": self.people,
            **{f"{field.label}: filled": self.filled[field] for field in Field if field in self.filled},
            **{label: self.flaws[flaw] for flaw, label in _FLAWS.items() if flaw in self.flaws},
            "Likely repeats": self.repeats,
            "Records that cannot be linked": self.unlinkable,
        }
        return {label: f"{count:,}" for label, count in counts.items()} | {
            f"People in groups of under {k}, by level": "; ".join(f"{count:,}" for count in self.small_groups[k])
            for k in sorted(self.small_groups, key=int)
        }

    def band_facts(self) -> dict[str, str]:
        return {
            name.replace("_", " ").capitalize(): " ".join(map(str, band)) or "present"
            for name, band in sorted(self.bands.items())
        }


def share(extract: Extract, report: Profile) -> SharedProfile:
    """`extract` should be read with every field, as the coordinator chooses among them."""
    flaws: Counter[Flaw] = Counter()
    for problem in report.problems:
        flaws[problem.kind] += len(problem.lines)
    spectrum = Spectrum.of(extract.records, {part for field in extract.fields for part in field.parts})
    return SharedProfile(
        report.records,
        spectrum.records,
        {field: _rounded(count_filled(extract.records, field)) for field in extract.fields},
        {flaw: _rounded(flaws[flaw]) for flaw in _FLAWS},
        _rounded(len(report.repeats)),
        _rounded(len(report.unlinkable)),
        {name: tuple(map(_rounded, band)) for name, band in spectrum.bands.items()},
        {k: tuple(map(_rounded, levels)) for k, levels in report.small_groups.items()},
    )


def _rounded(count: int) -> int:
    """Withholding only the small counts would not do: the total less the large ones would give them away."""
    return count - count % SMALLEST_COUNT
