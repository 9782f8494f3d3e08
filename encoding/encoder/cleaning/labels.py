"""Addresses that name their pieces: "Vill: Char Para, PO: Bazar Hat, Upazila: Shantipur, Dist: Nodia"."""

import re
from enum import Enum

from .text import latin, vocabulary, words


class Level(Enum):
    HOUSE = "house holding বাসা বাড়ি বাড়ী হোল্ডিং"
    VILLAGE = "vill village গ্রাম মহল্লা"
    POST_OFFICE = "po p_o post post_office ডাকঘর ডাক পো পোস্ট"
    UPAZILA = "upazila upazilla upozila upz thana ps p_s উপজেলা থানা"
    DISTRICT = "dist district zila zilla জেলা"
    DIVISION = "div division বিভাগ"


_LEVELS = {label: level for level in Level for label in vocabulary(level.value)}
_ANY = "|".join(label.replace(" ", r"\.? ?") for label in sorted(_LEVELS, key=len, reverse=True))
# Without its colon or dash a label is an ordinary word, as in "Village Green".
_LABEL = re.compile(rf"\b((?:(?:{_ANY})\.? ?[+&/] ?)*(?:{_ANY}))\.?(?: no\.?)? ?(?::|#|-)[ :-]*", re.IGNORECASE)
LINE_BREAK = re.compile(r"[,;\r\n]")


def labelled(address: str) -> list[tuple[Level | None, str]]:
    """The pieces between commas and labels. One with two labels, as in "PO+PS: Shantipur", comes twice."""
    first, *rest = _LABEL.split(latin(address))
    pieces: list[tuple[Level | None, str]] = [(None, piece) for piece in LINE_BREAK.split(first)]
    for labels, text in zip(rest[::2], rest[1::2], strict=True):
        own, *others = LINE_BREAK.split(text)
        pieces += [(_LEVELS.get(" ".join(words(label))), own) for label in re.split("[+&/]", labels)]
        pieces += [(None, piece) for piece in others]
    return [(level, piece.strip()) for level, piece in pieces if words(piece)]
