"""Lining two values up, so that a reviewer can see how they differ without seeing the rest."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby

from ..cleaning.names import formal_name, is_nickname
from ..fields import Field

_DATE = re.compile(r"[\d?]{4}-[\d?]{2}-[\d?]{2}")
_GIVEN = (Field.GIVEN_NAME, Field.MIDDLE_NAME)
_NAMES = (*_GIVEN, Field.SURNAME)


class Mark(StrEnum):
    SAME = "same"
    CHANGED = "changed"
    INSERTED = "inserted"  # on either side
    SWAPPED = "swapped"
    UNLIKE = "unlike"  # a whole value that shares too little with the other to be lined up


@dataclass(frozen=True)
class Piece:
    first: str
    second: str
    mark: Mark


@dataclass(frozen=True)
class Difference:
    pieces: list[Piece]  # joined, they give both values back
    note: str


def compare(field: Field, first: Mapping[Field, str], second: Mapping[Field, str]) -> Difference:
    """One field of two records that both have it. Their other fields can explain the difference."""
    a, b = first[field], second[field]
    if a == b:
        return Difference([Piece(a, b, Mark.SAME)], "Same")
    if field == Field.BIRTH_DATE and _DATE.fullmatch(a) and _DATE.fullmatch(b):
        return _dates(a, b)
    pieces, whole = align(a, b), [Piece(a, b, Mark.UNLIKE)]
    if relation := _relation(field, first, second):
        return Difference(whole, relation)
    if extended := _extended(a, b):
        return Difference(extended, "An extra word")
    if not _is_close(pieces):
        return Difference(whole, "Different")
    return Difference(pieces, _describe(pieces))


def align(a: str, b: str) -> list[Piece]:
    """The fewest changes, insertions and swaps of neighbours that turn one into the other."""
    best: dict[tuple[int, int], tuple[int, Piece]] = {(0, 0): (0, Piece("", "", Mark.SAME))}
    for i in range(len(a) + 1):
        for j in range(not i, len(b) + 1):
            ways = (
                (best[i - len(step.first), j - len(step.second)][0] + (step.mark != Mark.SAME), step)
                for step in _last_steps(a[max(i - 2, 0) : i], b[max(j - 2, 0) : j])
            )
            best[i, j] = min(ways, key=lambda way: way[0])
    steps, i, j = [], len(a), len(b)
    while i or j:
        steps.append(step := best[i, j][1])
        i, j = i - len(step.first), j - len(step.second)
    return _joined(steps[::-1])


def edits(piece: Piece) -> int:
    length = max(len(piece.first), len(piece.second))
    return {Mark.SAME: 0, Mark.SWAPPED: length // 2}.get(piece.mark, length)


def _last_steps(a: str, b: str) -> Iterator[Piece]:
    """The ways in which an alignment of texts with these endings can end. Ties go to the first."""
    if a and b:
        if len(a) == 2 and a == b[::-1] != b:
            yield Piece(a, b, Mark.SWAPPED)
        yield Piece(a[-1], b[-1], Mark.SAME if a[-1] == b[-1] else Mark.CHANGED)
    if a:
        yield Piece(a[-1], "", Mark.INSERTED)
    if b:
        yield Piece("", b[-1], Mark.INSERTED)


def _joined(steps: list[Piece]) -> list[Piece]:
    runs = [(mark, list(run)) for mark, run in groupby(steps, lambda step: step.mark)]
    return [Piece("".join(s.first for s in run), "".join(s.second for s in run), mark) for mark, run in runs]


def _is_close(pieces: list[Piece]) -> bool:
    """Past this, the marks would show most of both values and explain nothing."""
    longest = max(sum(len(piece.first) for piece in pieces), sum(len(piece.second) for piece in pieces))
    return sum(map(edits, pieces)) <= 0.4 * longest


def _describe(pieces: list[Piece]) -> str:
    notes = []
    for mark, noun in ((Mark.SWAPPED, "swap"), (Mark.INSERTED, "insertion"), (Mark.CHANGED, "change")):
        if count := sum(edits(piece) for piece in pieces if piece.mark == mark):
            notes.append(f"{count} {noun}{'s' * (count > 1)}")
    return ", ".join(notes)


def _dates(a: str, b: str) -> Difference:
    """Digit by digit, since nothing shifts in a date."""
    if "?" in a + b:
        agree = all(x == y or "?" in (x, y) for x, y in zip(a, b, strict=True))
        return Difference(
            [Piece(a, b, Mark.UNLIKE)], f"Partly missing; the rest {'is the same' if agree else 'differs'}"
        )
    if a[5:7] != a[8:] and (a[5:7], a[8:]) == (b[8:], b[5:7]):
        year = _joined(_in_place(a[:5], b[:5]))
        rest = f"; year: {_describe(year)}" if a[:4] != b[:4] else ""
        return Difference([*year, Piece(a[5:], b[5:], Mark.SWAPPED)], f"Day and month swapped{rest}")
    pieces = _joined(_in_place(a, b))
    parts = [name for name, x, y in zip(("year", "month", "day"), a.split("-"), b.split("-"), strict=True) if x != y]
    if len(parts) == 3:
        return Difference([Piece(a, b, Mark.UNLIKE)], "Different")
    return Difference(pieces, f"{' and '.join(parts).capitalize()}: {_describe(pieces)}")


def _in_place(a: str, b: str) -> list[Piece]:
    steps, at = [], 0
    while at < len(a):
        x, y = a[at : at + 2], b[at : at + 2]
        swapped = x == y[::-1] != y
        steps.append(Piece(x, y, Mark.SWAPPED) if swapped else next(_last_steps(x[0], y[0])))
        at += 1 + swapped
    return steps


def _extended(a: str, b: str) -> list[Piece]:
    """Empty unless one is the other with more words before or after it."""
    shorter, longer = sorted((a, b), key=len)
    leads = longer.startswith(f"{shorter} ")
    if not (leads or longer.endswith(f" {shorter}")):
        return []
    extra = longer[len(shorter) :] if leads else longer[: -len(shorter)]
    pieces = [Piece(shorter, shorter, Mark.SAME), Piece(extra * (a == longer), extra * (b == longer), Mark.INSERTED)]
    return pieces if leads else pieces[::-1]


def _relation(field: Field, first: Mapping[Field, str], second: Mapping[Field, str]) -> str:
    """What explains two values better than their letters do."""
    a, b = first[field], second[field]
    if sorted(a.split()) == sorted(b.split()):
        return "Same words, in another order"
    for other in _NAMES if field in _NAMES else ():
        crossed = [(x, y) for x, y in ((a, second.get(other)), (b, first.get(other))) if y]
        if other != field and len(crossed) == 2 and not _is_close(align(a, b)):
            if all(x == y for x, y in crossed):
                return f"Swapped with the {other.label.lower()}"
            if all(_is_close(align(x, y)) for x, y in crossed):
                return f"Swapped with the {other.label.lower()}, and spelt differently"
    if field in _GIVEN and min(len(a), len(b)) == 1 and a[0] == b[0]:
        return "An initial that fits"
    if field in _GIVEN and _are_one_name(a, b) and sum(map(edits, align(a, b))) > 1:
        return "A nickname, or another form of the name"
    return ""


def _are_one_name(a: str, b: str) -> bool:
    return is_nickname(a, b) or is_nickname(b, a) or formal_name(a) == formal_name(b)
