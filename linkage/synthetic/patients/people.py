"""Invented places, and the households that live in them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from ..dice import Dice, Weighted, by_rank
from . import names
from .names import Word, compounds, listed

FIRST_VISIT = date(2021, 1, 1)
_DIVISIONS, _DISTRICTS, _UPAZILAS = 8, 8, 8  # each in the one before
_HINDU_SHARE = 0.09
_STARTS = compounds(
    listed("কাল/Kal বেল/Bel নীল/Nil তাল/Tal জাম/Jam ফুল/Ful/Phul শাল/Shal/Sal ধান/Dhan মেঘ/Megh চিল/Chil পান/Pan"),
    listed("ারি/ari োনি/oni িমা/ima ুকা/uka েসা/esa াতু/atu োপা/opa"),
)
_TOWN_ENDS = listed("পুর/pur/pore গঞ্জ/ganj/gonj নগর/nagar হাট/hat খালী/khali বাড়ী/bari কান্দি/kandi ডাঙ্গা/danga")
_VILLAGES = compounds(_STARTS, listed("পাড়া/para গাঁও/gaon তলা/tola/tala চর/char ভিটা/bhita/vita দিঘী/dighi"))


@dataclass(frozen=True)
class Place:
    geocode: str
    upazila: Word
    district: Word


@dataclass(frozen=True)
class Patient:
    serial: int
    title: Word | None
    name: list[Word]
    sex: str
    born: date
    phone: str
    village: Word
    place: Place


class Country:
    """As in Bangladesh, a few upazilas' names occur in two districts."""

    def __init__(self, dice: Dice) -> None:
        towns = compounds(_STARTS, _TOWN_ENDS)
        dice.shuffle(towns)
        self.places: list[Place] = []
        for number in range(_DIVISIONS * _DISTRICTS):
            district, code = towns.pop(), f"{10 + 10 * (number // _DISTRICTS)}{number + 1:02}"
            seat = (f"{district[0]} সদর", *(f"{spelling} Sadar" for spelling in district[1:]))
            own = [seat, *(towns.pop() for _ in range(_UPAZILAS - 1))]
            if number % 5 == 4:
                own[-1] = self.places[-2].upazila
            self.places += [Place(f"{code}{10 + 9 * at}", name, district) for at, name in enumerate(own)]
        self._by_size = Weighted(by_rank(self.places, flatness=40))  # hospitals draw most patients from nearby

    def home(self, dice: Dice) -> tuple[Word, Place]:
        return dice.pick(_VILLAGES), self._by_size.draw(dice)


def phone_number(dice: Dice) -> str:
    return f"01{dice.pick('7777998865343')}{dice.between(0, 10**8 - 1):08}"


def patients(country: Country, dice: Dice) -> Iterator[Patient]:
    """Without end. A household's patients share a home, and mostly a phone."""
    serial, hindu_last = 0, names.ranked(names.HINDU_LAST, 3)
    while True:
        home, phone, is_hindu = country.home(dice), phone_number(dice), dice.chance(_HINDU_SHARE)
        family = (hindu_last if is_hindu else names.LAST["M"]).draw(dice)
        for _ in range(dice.pick((1, 1, 1, 1, 2, 2, 3))):
            sex = dice.pick("FM")
            usual = names.HINDU_GIVEN if is_hindu else names.GIVEN
            name = [(names.RARE if dice.chance(names.RARE_SHARE) else usual)[sex].draw(dice)]
            if is_hindu:
                name += [dice.pick(names.HINDU_MIDDLE[sex]), family]
            else:
                name.append(family if sex == "M" and dice.chance(0.5) else names.LAST[sex].draw(dice))
            has_title = not is_hindu and dice.chance(0.7 if sex == "M" else 0.35)
            title = names.TITLES[sex][-1 if dice.chance(0.1) else 0] if has_title else None
            born = FIRST_VISIT - timedelta(dice.triangular(0, 85, 20) * 365.25)
            own_phone = phone if dice.chance(0.7) else phone_number(dice)
            yield Patient(serial, title, name, sex, born, own_phone, *home)
            serial += 1
