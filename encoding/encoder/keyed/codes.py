"""The published ways of writing part of a name. They take cleaned values."""

from ..ppirl.sounds import name_code
from ..salted.atoms import sound


def soundex(name: str) -> str:
    if not (letters := _letters(name)):
        return ""
    # `sound` codes the first letter too, but would skip these two.
    digits = sound("a" + letters[1:] if letters[0] in "hw" else letters)[1:]
    return letters[0].upper() + digits.ljust(3, "0")


def bengali_sound(name: str) -> str:
    return " ".join(name_code(name))


def slk_surname(name: str) -> str:
    return _picked(name, 2, 3, 5)


def slk_given_name(name: str) -> str:
    return _picked(name, 2, 3)


def slk_birthday(month_and_day: str) -> str:
    return "".join(reversed(month_and_day.split()))


def slk_sex(sex: str) -> str:
    return {"m": "1", "f": "2"}.get(sex, "3")


def _picked(name: str, *places: int) -> str:
    letters = _letters(name)
    return letters and "".join(letters[place - 1 : place].upper() or "2" for place in places)


def _letters(name: str) -> str:
    return "".join(filter(str.isalpha, name))
