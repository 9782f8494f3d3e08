"""An opened batch, as the rows that a reviewer is shown."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..fields import Field
from .alignment import Mark, Piece, compare
from .batch import Batch, Case, Level, Place, Rival, Values, Verdict

_UNSEEN = {
    Level.SAME: "Same",
    Level.SIMILAR: "Similar; not disclosed",
    Level.DIFFERENT: "Different; not disclosed",
    Level.MISSING: "Missing from one or both",
    Level.UNKNOWN: "Not disclosed",
}


@dataclass(frozen=True)
class Row:
    label: str
    level: Level
    note: str
    pieces: list[Piece]  # none where the field was not disclosed


@dataclass(frozen=True)
class Shown:
    number: int  # 0 for a rival from outside the batch
    first: str
    second: str
    rows: list[Row]
    verdict: Verdict | None
    rivals: list[int]  # the places of those in the batch
    outside: list["Shown"]


def show(batch: Batch, values: Values, verdicts: Mapping[int, Verdict]) -> list[Shown]:
    def name(place: Place, *, itself: bool = True) -> str:
        return f"{batch.sources[place.source].name}, {f'record {place.record + 1}' if itself else 'another record'}"

    def outside(case: Case, rival: Rival) -> Shown:
        names = name(case.first, itself=rival.shares_first), name(case.second, itself=not rival.shares_first)
        verdict = None if rival.verdict == Verdict.UNSURE else rival.verdict
        return Shown(0, *names, _rows(rival.levels, {}, {}), verdict, [], [])

    return [
        Shown(
            case.number,
            name(case.first),
            name(case.second),
            _rows(case.levels, values[case.first], values[case.second]),
            verdicts.get(case.number),
            [place for place, other in enumerate(batch.cases) if _are_rivals(case, other)],
            [outside(case, rival) for rival in case.rivals],
        )
        for case in batch.cases
    ]


def _are_rivals(a: Case, b: Case) -> bool:
    same_files = (a.first.source, a.second.source) == (b.first.source, b.second.source)
    return same_files and (a.first.record == b.first.record) != (a.second.record == b.second.record)


def _rows(levels: Mapping[Field, Level], first: Mapping[Field, str], second: Mapping[Field, str]) -> list[Row]:
    return [_row(field, levels[field], first, second) for field in Field if field in levels]


def _row(field: Field, level: Level, first: Mapping[Field, str], second: Mapping[Field, str]) -> Row:
    """A value that was disclosed for a rival's sake stays out of a pair that agrees on it."""
    label = field.label.partition(",")[0]
    if level in (Level.SAME, Level.MISSING) or not (field in first or field in second):
        return Row(label, level, _UNSEEN[level], [])
    if field in first and field in second:
        difference = compare(field, first, second)
        return Row(label, Level.SAME if first[field] == second[field] else level, difference.note, difference.pieces)
    return Row(label, level, "Only one was given", [Piece(first.get(field, ""), second.get(field, ""), Mark.UNLIKE)])
