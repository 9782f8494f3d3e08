"""Street addresses and the names of places."""

import re
from functools import lru_cache
from operator import itemgetter

from .codes import clean_postcode, without_country
from .labels import LINE_BREAK, Level, labelled
from .text import Cleaned, Flaw, latin, one_slip_apart, vocabulary, words

# Written out, so that a mistyped "Nortb" stays close to it.
_COMPASS = {"n": "north", "s": "south", "e": "east", "w": "west", "nth": "north", "sth": "south"} | {
    ns[0] + ew[0]: ns + ew for ns in ("north", "south") for ew in ("east", "west")
}
_DIRECTIONS = _COMPASS | {word: word for word in _COMPASS.values()}
_PLACE_WORDS = {"saint": "st", "sankt": "st", "sainte": "ste", "mt": "mount", "ft": "fort", "gt": "great", "upon": "on"}
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_ROAD_WORDS = _PLACE_WORDS | {"highway": "hwy", "route": "rte"} | {word: str(n) for n, word in enumerate(_ORDINALS, 1)}

# A slip in one of these is still recognised.
_COMMON_TYPES = vocabulary("""
    street road avenue ave lane drive place court crescent close circuit circle terrace boulevard parade parkway square
    strasse
""")
_CLOSING_TYPES = _COMMON_TYPES | vocabulary("""
    st rd av ln dr pl ct cl sq str avn aven avenu avnu drv crt cres cct cir ter terr tce blvd pde pkwy pky way hwy
    trail trl grove gardens gdns walk mews loop alley plaza esplanade weg platz gasse allee straat laan gata gatan vej
    vei utca sokak caddesi
""")
_OPENING_TYPES = vocabulary("""
    rue r avenue av ave avenida avda boulevard bd blvd chemin impasse allée place calle c cl carrer paseo plaza rua
    travessa via viale piazza corso ul ulica ulitsa jalan jl
""")
_JOINED_TYPE = re.compile(
    r"(?<=[a-z]{3})(?:street|avenue|road|crescent|circuit|place|drive|lane|court|close"
    r"|strasse|str|straat|gasse|platz|allee|weg|laan|gatan)$"
)
_NUMBERED_ROADS = vocabulary("hwy highway route rte interstate")

_FIRST_GROUP = itemgetter(1)  # far quicker than a template
_ORDINAL = re.compile(r"(\d+)(?:st|nd|rd|th)")
_PLAIN = re.compile(r"(\d+) (?![Bb][Ii][Ss]\b)([A-Za-z]{2}[A-Za-z ]*)", re.ASCII)
_FLAT = re.compile(
    r"(?:\b(?:flat|apt|aprt|apartment|appt|unit|suite|ste|room|rm|floor|fl|level|bldg|wohnung|whg|lgh|piso|apto)\b\.?"
    r"\s*(?:#|no\b\.?|number)?|(?<=[a-z.] )#)\s*(?:[a-z]?\d+[a-z]?|[a-z])\b"
    r"|\b(?:\d+(?:st|nd|rd|th)|ground|first|second|third|top) (?:floor|fl)\b(?: flat\b)?"
    r"|(?<=\d) +\d\d?(?:o [a-z]{1,5}|\.? ?(?:tv|th|mf))\.?$"  # a floor and a door, in Spain and Denmark
    r"|^\s*\d+[a-z]?\s*/(?=\s*\d+[a-z]?\s+[a-z])"  # 3/12 High St is flat 3
)
_HOUSE_AND_ROAD = re.compile(  # House 12, Road 5
    r"^\s*(?:house|holding|basa|bari)(?: no)?[ .:#-]*(\d[\w/]*)[ ,]*(?:(?:road|rod)(?: no)?[ .:#-]*(\d+)[\w/]*)?",
    re.IGNORECASE,
)
_NUMBER_SIGN = re.compile(r"\b(?:no|nr|num|number|ndeg)\b\.?\s*(?=\d)")
_RANGE = re.compile(r"\b(\d+[a-z]?)\s*[-/]\s*\d+[a-z]?\b")
_JOINED_NUMBER = re.compile(r"^\s*\d+(?=[a-z]{4})|\d(?<=[a-z]{4}\d)\d*[a-z]?\s*$")
_PO_BOX = re.compile(r"\b(?:g?p\.? ?o\.? ?box|post office box|postfach|postbus|^box)\s*(\d+)")
_POSTCODE = re.compile(
    r"\b(?:[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d"
    r"|\d{4} ?[a-z]{2}|\d{2,3}[- ]\d{2,3}|\d{4,6}(?:-\d{3,4})?)\b"
)
# Without commas, the street ends at its type if the town comes next, or else where the postcode starts.
_UNBROKEN = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(.*\w (?:{'|'.join(sorted(_COMMON_TYPES))}|st|rd|dr|ln|way)\.?) (\D+ .*\d.*)",
        r"(\d\S* \D{3,}|\D{3,}\d\S*(?: [a-z])?) ((?:[a-z]{1,2}-)?(?:\d{4,5}(?:[a-z]{2})?|\d{3} \d\d) \D{3,})",
        rf"(\d.* (?:{'|'.join(sorted(_CLOSING_TYPES))})\.?) (\D+ .*\d.*)",
    )
]
_REGION = re.compile(r"(?:^|\s)(?:[A-Z]{2}|NSW|VIC|QLD|TAS|ACT|USA)\s*$")


def clean_place(text: str) -> Cleaned:
    return Flaw.NONE, _with_direction([_PLACE_WORDS.get(word, word) for word in words(text)])


def split_street(text: str) -> Cleaned:
    """House number and road, whichever comes first, without the flat or the name of the building."""
    if (plain := _PLAIN.fullmatch(text)) and (road := _plain_road(plain[2])):  # nearly every address, and quick
        return Flaw.NONE, plain[1].lstrip("0"), road
    text = latin(text).lower()
    if box := _PO_BOX.search(text):
        return Flaw.NONE, box[1].lstrip("0"), "po box"
    lines = [_number_and_road(line) for line in LINE_BREAK.split(_FLAT.sub(" ", text))]
    lines = [line for line in lines if any(line)] or [("", [])]
    number, name = next((line for line in lines if all(line)), lines[0])
    if not (number and name):  # "12, rue Neuve" and "Calle Mayor, 12" have the number on a line of its own
        number = next((number for number, _ in lines if number), "")
        name = next((name for _, name in lines if name), [])
    return Flaw.NONE, number.lstrip("0"), _road(name)


def split_address(text: str) -> Cleaned:
    """House number, road, town and postcode, from a whole address."""
    text = _HOUSE_AND_ROAD.sub(lambda at: f"{at[1]} road {at[2]}" if at[2] else f"{at[1]} ", latin(text))
    if (":" in text or "-" in text) and Level.UPAZILA in (named := dict(labelled(text))):
        _, number, road = split_street(named.get(Level.VILLAGE) or named.get(None, ""))
        postcode = _town_and_postcode([named.get(Level.POST_OFFICE, ""), named.get(Level.DISTRICT, "")])[1]
        return Flaw.NONE, number, road, clean_place(named[Level.UPAZILA])[1], postcode
    lines = [line for line in LINE_BREAK.split(text) if words(_FLAT.sub(" ", line.lower()))]
    if len(lines) == 1 and (unbroken := next(filter(None, (form.fullmatch(lines[0]) for form in _UNBROKEN)), None)):
        lines = list(unbroken.groups())
    # The street runs on into the second line in "12, rue Neuve" and "The Lodge, 4 Mill Lane".
    end = 1
    if len(lines) > 1 and not _POSTCODE.search(lines[1].lower()):
        (number, name), (next_number, _) = (_number_and_road(line.lower()) for line in lines[:2])
        end += not name if number else bool(next_number)
    _, number, road = split_street(",".join(lines[:end]))
    town, postcode = _town_and_postcode(lines[end:])
    if len(lines) > end + 1 and not postcode and _CLOSING_TYPES.isdisjoint(words(lines[end - 1])[-1:]):
        town = clean_place(lines[end])[1]  # a village's town comes next, and any number of regions after it
    return Flaw.NONE, number, road, town, postcode


def split_locality(text: str) -> Cleaned:
    """Town and postcode, from "10115 Berlin" or "Springfield, IL 62701"."""
    return Flaw.NONE, *_town_and_postcode(LINE_BREAK.split(latin(text)))


def _town_and_postcode(lines: list[str]) -> tuple[str, str]:
    town = postcode = ""
    for line in map(without_country, lines):
        if code := _POSTCODE.search(line.lower()):
            postcode = clean_postcode(code[0])[1]
            line = line[: code.start()] + line[code.end() :]
        town = clean_place(_REGION.sub("", line))[1] or town
        if code:  # only the country follows
            break
    return town, postcode


@lru_cache(maxsize=1 << 16)
def _plain_road(text: str) -> str:
    return "" if _FLAT.search(text.lower()) else _road(words(text))


def _number_and_road(line: str) -> tuple[str, list[str]]:
    line = _RANGE.sub(_FIRST_GROUP, _NUMBER_SIGN.sub("", line))
    name = words(_JOINED_NUMBER.sub(lambda number: f" {number[0]} ", line))
    places = [at for at, word in enumerate(name) if _is_house_number(word)]
    if not places:
        return "", name
    if places[0] == 0:
        number, *rest = name
        if rest and _is_number_suffix(rest[0]) and not (len(rest) == 2 and _is_type(rest[1])):
            number += rest.pop(0)
        return number, rest
    at = places[-1]
    number, after = name[at], name[at + 1 :]
    if (
        not number[0].isdigit()
        or name[at - 1] in _NUMBERED_ROADS
        or (after and _is_type(after[-1]) and len(after[-1]) > 1)
    ):
        return "", name  # "Highway 7", "East 12 Street"
    return number + after[0] if after and len(after[0]) == 1 else number, name[:at]


@lru_cache(maxsize=1 << 16)
def _is_house_number(word: str) -> bool:
    """Digits, perhaps with a letter after them or a slip among them."""
    digits = sum(map(str.isdigit, word))
    return digits > 0 and len(word) - digits <= min(digits, 2) and not _ORDINAL.fullmatch(word)


def _is_number_suffix(word: str) -> bool:
    return word == "bis" or (len(word) == 1 and word.isalpha() and word not in "nsewro")


@lru_cache(maxsize=1 << 16)
def _is_type(word: str) -> bool:
    if word in _CLOSING_TYPES or (len(word) <= 2 and word.isalpha()):
        return True
    return any(one_slip_apart(word, meant) for meant in _COMMON_TYPES)


def _road(name: list[str]) -> str:
    """Without its type, which custodians abbreviate, mistype and leave out, unless nothing else would remain."""
    name = [_ROAD_WORDS.get(word, word) if word.isalpha() else _ORDINAL.sub(_FIRST_GROUP, word) for word in name]
    direction = [_DIRECTIONS[name.pop()]] if len(name) > 2 and name[-1] in _DIRECTIONS and _is_type(name[-2]) else []
    if len(name) > 1 and name[0] == "the":
        del name[0]
    if len(name) > 2 and name[-2] + name[-1] in _COMMON_TYPES:
        del name[-2:]
    elif len(name) > 1 and name[0] in _OPENING_TYPES and name[-1] not in _CLOSING_TYPES:
        del name[0]
    elif len(name) > 1 and _is_type(name[-1]):
        del name[-1]
    elif name:
        name[-1] = _JOINED_TYPE.sub("", name[-1])
    return _with_direction(name + direction)


def _with_direction(name: list[str]) -> str:
    """Only the first word: further on, a lone letter is more often the half of a word with a stray space in it."""
    return " ".join([_COMPASS.get(word, word) for word in name[:1]] + name[1:])
