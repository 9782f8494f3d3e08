"""Patients' visits, as two hospitals would have written them down."""

import csv
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from pathlib import Path

from ..dice import Dice
from ..slips import mistype, mistype_digit
from .names import Word
from .people import FIRST_VISIT, Country, Patient, patients, phone_number

_HEADER = ("record_id", "patient_name", "gender", "age", "visit_date", "contact_number", "address")
_BENGALI_SHARE = {"a": 0.1, "b": 0.5}  # of each hospital's records
_VISITS = (1, 1, 1, 1, 2, 2, 2, 3, 4)
_OTHER_SPELLING = 0.25
_DIGITS = str.maketrans("0123456789", "০১২৩৪৫৬৭৮৯")
_ADDRESSES = (
    ["{0}, {1}, {2}", "Vill: {0}, P.S: {1}, Dist: {2}", "{0}, {1}, {2}, Bangladesh"],
    ["{0}, {1}, {2}", "গ্রাম: {0}, উপজেলা: {1}, জেলা: {2}"],
)
_UNITS = (("Y", "M", "D"), ("বছর", "মাস", "দিন"))


def write_patients(out: Path, *, records: int, noise: float, seed: int = 1) -> tuple[list[Path], Path]:
    """Writes a.csv, b.csv, truth.csv and places.csv. Returns the hospitals' files, and the table of places.

    Scripts, spellings, titles and the layout of an address always vary. `noise` is the chance, for each field of each
    record, that it is also wrong or missing.
    """
    country, dice = Country(Dice(f"{seed} places")), Dice(f"{seed} visits")
    visits: list[tuple[str, Patient]] = []
    for patient in patients(country, Dice(f"{seed} patients")):
        visits += [(dice.pick("ab"), patient) for _ in range(dice.pick(_VISITS))]
        if len(visits) >= records:
            break
    del visits[records:]
    dice.shuffle(visits)
    out.mkdir(parents=True, exist_ok=True)
    for party, share in _BENGALI_SHARE.items():
        rows = (
            (f"{party}{number}", *_Clerk(dice, dice.chance(share), noise, country).record(patient))
            for number, (hospital, patient) in enumerate(visits)
            if hospital == party
        )
        _write(out / f"{party}.csv", _HEADER, rows)
    truth = ((party, f"{party}{number}", f"p{patient.serial}") for number, (party, patient) in enumerate(visits))
    _write(out / "truth.csv", ("party", "record_id", "entity_id"), truth)
    table = ((place.geocode, place.upazila[1], place.district[1]) for place in country.places)
    _write(out / "places.csv", ("geocode", "upazila", "district"), table)
    return [out / f"{party}.csv" for party in _BENGALI_SHARE], out / "places.csv"


class _Clerk:
    """Writes one record, all in one script."""

    def __init__(self, dice: Dice, in_bengali: bool, noise: float, country: Country) -> None:
        self._dice, self._bengali, self._noise, self._country = dice, in_bengali, noise, country

    def record(self, patient: Patient) -> list[str]:
        day = FIRST_VISIT + timedelta(self._dice.between(0, 3 * 365))
        sex = {"F": ("Female", "মহিলা"), "M": ("Male", "পুরুষ")}[patient.sex][self._bengali]
        age, phone = self._age(patient.born, day), self._phone(patient.phone)
        if self._bengali:
            age, phone = age.translate(_DIGITS), phone.translate(_DIGITS)
        return [self._name(patient), "" if self._errs() else sex, age, day.isoformat(), phone, self._address(patient)]

    def _errs(self) -> bool:
        return self._dice.chance(self._noise)

    def _spelled(self, word: Word) -> str:
        return (
            word[0] if self._bengali else self._dice.pick(word[1:]) if self._dice.chance(_OTHER_SPELLING) else word[1]
        )

    def _slip(self, text: str) -> str:
        at = self._dice.between(0, len(text) - 1)
        return text[:at] + text[at + 1 :] if self._bengali else mistype(text, self._dice)

    def _name(self, patient: Patient) -> str:
        words = [*map(self._spelled, patient.name)]
        if self._errs():
            at = self._dice.between(0, len(words) - 1)
            words = words[:-1] if self._dice.chance(0.3) else [*words[:at], self._slip(words[at]), *words[at + 1 :]]
        title = [self._spelled(patient.title)] if patient.title and self._dice.chance(0.8) else []
        return " ".join(title + words)

    def _age(self, born: date, day: date) -> str:
        days, (year, month, one_day) = (day - born).days, _UNITS[self._bengali]
        years, months = divmod(int(days / 365.25 * 12), 12)
        if self._errs():  # a guess, to the nearest five or the next
            return self._dice.pick(["", f"{5 * (round(years / 5) + self._dice.between(0, 1))}"])
        if not years:
            return f"{months} {month}" if months else f"{days} {one_day}"
        return f"{years} {year} {months} {month}" if years < 15 else self._dice.pick([f"{years}", f"{years} {year}"])

    def _phone(self, number: str) -> str:
        if self._errs():
            return self._dice.pick(["", phone_number(self._dice), mistype_digit(number, self._dice)])
        return self._dice.pick([number, number, f"+88{number}", f"{number[:5]}-{number[5:]}"])

    def _address(self, patient: Patient) -> str:
        village, place = patient.village, patient.place
        fault = self._dice.pick(["moved", "slip", "no district", "missing"]) if self._errs() else ""
        if fault == "moved":
            village, place = self._country.home(self._dice)
        pieces = [*map(self._spelled, (village, place.upazila, place.district))]
        if fault == "slip":
            at = self._dice.between(0, 2)
            pieces[at] = self._slip(pieces[at])
        whole = self._dice.pick(_ADDRESSES[self._bengali]).format(*pieces)
        return {"missing": "", "no district": ", ".join(pieces[:2])}.get(fault, whole)


def _write(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    with path.open("x", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])
