"""What a header says about its column."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from ..cleaning.text import latin, squash, vocabulary, words
from . import vocabulary as lists
from .model import Target


def _squashed(text: str) -> frozenset[str]:
    return frozenset(map(squash, text.split()))


_TARGETS = {phrase: target for target, phrases in lists.HEADERS.items() for phrase in _squashed(phrases)}
_NAME, _FORMER, _NEUTRAL = _squashed(lists.NAME), _squashed(lists.FORMER), _squashed(lists.NEUTRAL)
_UNRELATED, _DATES, _ROW_NUMBERS = vocabulary(lists.UNRELATED), _squashed(lists.DATES), _squashed(lists.ROW_NUMBERS)
_AMBIGUOUS = _squashed(lists.AMBIGUOUS)
_IDS = [_squashed(phrases) for phrases in lists.IDS]
_ADDRESS = frozenset({"address", "addr"})
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z])(?=\d)|(?<=\d)(?=[A-Za-z])")
_JOINED_NUMBER = re.compile(r"(?<=[a-z]{3})(nr|nummer)$")
_ORDINAL = re.compile(r"(?<=\d)(?:er|do|o)\b")  # 1er Apellido
_LEGEND = re.compile(r"[(\[][^()\[\]]*(?:=|\b[A-Za-z]/[A-Za-z]\b|(?i:dd|tt|jj|mm)\W?(?i:mm|dd))[^()\[\]]*[)\]]")
_JOINED_OWNER = re.compile(r"^(patienten|patient|person|client|customer|member)(?=[a-z]{2})")


@dataclass(frozen=True)
class Meaning:
    target: Target
    sure: bool  # false if the header has other words that might change its meaning
    bare_name: bool = False


def header_words(header: str) -> list[str]:
    text = latin(header.replace("°", "º")).replace("#", " no ")
    text = _ORDINAL.sub("", _LEGEND.sub(" ", text))  # a legend such as (1=M, 2=F) or (dd/mm/yyyy)
    found = [word for word in words(_WORD_START.sub(" ", text)) if not word.isdigit()]
    if "".join(found) in _TARGETS:
        return found
    return words(_JOINED_NUMBER.sub(r" \1", _JOINED_OWNER.sub(r"\1 ", " ".join(found))))


def meaning(header: str) -> Meaning | None:
    found = header_words(header)
    if "".join(found) in _TARGETS:
        return Meaning(_TARGETS["".join(found)], sure="".join(found) not in _AMBIGUOUS)
    current = [word for word in found if word not in _FORMER]
    best = _best_phrase(["name"] if found in (["alias"], ["aka"]) else current)
    if best is None or current == found or best.target.is_former:
        return best
    former = f"former_{best.target}"
    return Meaning(Target(former), best.sure, best.bare_name) if former in list(Target) else None


def is_unrelated(header: str) -> bool:
    found = header_words(header)
    return not _UNRELATED.isdisjoint(found) or not _FORMER.isdisjoint(found)


def is_for_post(header: str) -> bool:
    """Whether it is part of a mailing address, which may not be where the person lives."""
    found = header_words(header)
    return len(found) > 1 and found[0] in ("mail", "mailing", "correspondence")


def is_date(header: str) -> bool:
    return not _DATES.isdisjoint(header_words(header))


def is_visit(header: str) -> bool:
    return not set(lists.VISITS.split()).isdisjoint(header_words(header))


def is_row_number(header: str) -> bool:
    return "".join(header_words(header)) in _ROW_NUMBERS


def id_rank(header: str) -> int | None:
    """How well a header suits a record id: 0 is best."""
    found = header_words(header)
    if not found or is_row_number(header):
        return None
    own = "".join(word for word in found if word not in _NEUTRAL) or found[-1]
    for rank, phrases in enumerate(_IDS):
        if "".join(found) in phrases or own in phrases:
            return rank
    return len(_IDS) if found[-1] in _IDS[-1] or found[0] == "id" or found[-1].endswith("id") else None


def count_known(cells: Iterable[str]) -> int:
    """How many different cells of a row are surely headers."""
    return sum(map(_is_known, set(islice(cells, 200))))


def _is_known(header: str) -> bool:
    if len(header) > 80 or any(map(str.isdigit, header.strip()[:-1])):
        return False
    found = meaning(header)
    return bool(found and (found.sure or len(header_words(header)) == 1)) or id_rank(header) in (0, 1)


def _best_phrase(found: list[str]) -> Meaning | None:
    """The known phrase that explains the most of a header, unless the rest is about something else."""
    options = []
    for start in range(len(found[:12])):
        for end in range(start + 1, len(found[:12]) + 1):
            phrase = "".join(found[start:end])
            rest = set(found[:start] + found[end:]) - _NEUTRAL
            if phrase in _NAME and not rest:
                options.append((True, 0, Meaning(Target.FULL_NAME, sure=True, bare_name=True)))
            elif (target := _TARGETS.get(phrase)) and (
                _UNRELATED.isdisjoint(rest) or found[:2] == [phrase, "at"] == ["age", "at"]
            ):
                rest -= _ADDRESS | ({"name"} if target == Target.TOWN else set())
                if not rest or phrase not in _AMBIGUOUS | {"birth", "family", "identifier"}:
                    length = 0 if phrase in _ADDRESS else len(phrase)
                    options.append((not rest, length, Meaning(target, sure=not rest and phrase not in _AMBIGUOUS)))
    return max(options, key=lambda option: option[:2])[2] if options else None
