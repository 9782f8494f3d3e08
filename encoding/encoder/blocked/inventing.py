"""Fakes' values. Each field comes from another of the file's people, so a fake is as like anyone as a stranger is."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..classic.plan import Chance
from ..fakes import Fakes
from ..fields import Part
from ..records import Column, Records
from .labels import Labelling

_TOGETHER = (
    (Part.GIVEN_NAME, Part.SEX),
    (Part.BIRTH_MONTH, Part.BIRTH_DAY),
    (Part.HOUSE_NUMBER, Part.ROAD, Part.TOWN, Part.POSTCODE),
)
_GROUPS = (*_TOGETHER, *((part,) for part in Part if not any(part in group for group in _TOGETHER)))
_SEED, _LABEL, _WRITTEN = range(len(_GROUPS), len(_GROUPS) + 3)  # the uses of a fake's other random numbers


def invented(
    records: Records, pseudonyms: NDArray[np.uint8], labelling: Labelling, counts: Mapping[str, int], chance: Chance
) -> Fakes:
    """So many for each block. Asking for more gives the same ones first."""
    numbers = b"".join(chance.numbers(count * (_WRITTEN + 1), f"fakes\x1f{block}") for block, count in counts.items())
    drawn = np.frombuffer(numbers, "<u8").reshape(-1, _WRITTEN + 1)
    blocks, labels = [block for block, count in counts.items() for _ in range(count)], labelling.of(records)
    anyone, members = _Ring(pseudonyms, np.zeros(len(records), np.int32)), _Ring(pseudonyms, labels.codes)
    code_of = {block: code for code, block in enumerate(labels.values)}
    codes = np.array([code_of.get(block, len(code_of)) for block in blocks], np.int32)

    parts: dict[Part, Column] = {}
    nobody = np.zeros(len(blocks), np.int32)
    for group, points in zip(_GROUPS, drawn.T, strict=False):
        donors = anyone.after(points, nobody)
        if not set(group).isdisjoint(labelling.parts):
            donors = np.where(np.isin(codes, labels.codes), members.after(points, codes), donors)
        parts |= {part: records.parts[part].take(donors) for part in group if part in records.parts}
    given = [*map(labelling.values, blocks, drawn[:, _LABEL].tolist())]
    for part in labelling.parts:
        copied = parts.get(part) or Column.empty(len(blocks))
        parts[part] = Column.of(own.get(part, copied[row]) for row, own in enumerate(given))
    written = {name: column.take(anyone.after(drawn[:, _WRITTEN], nobody)) for name, column in records.written.items()}
    return Fakes(drawn[:, _SEED], Records((), nobody, parts, written=written))


class _Ring:
    """Draws people by their pseudonyms, so the order of a file changes no draw, and a few new people change few."""

    def __init__(self, pseudonyms: NDArray[np.uint8], pools: NDArray[np.int32]) -> None:
        marks = self._marks(np.ascontiguousarray(pseudonyms[:, :8]).view(">u8")[:, 0].astype(np.uint64), pools)
        self._order = np.argsort(marks, kind="stable")
        self._sorted = marks[self._order]

    def after(self, points: NDArray[np.uint64], pools: NDArray[np.int32]) -> NDArray[np.intp]:
        """The next member of each pool, going round. An empty pool gives someone from another."""
        first, at, last = (
            np.searchsorted(self._sorted, self._marks(*mark))
            for mark in ((points * np.uint64(0), pools), (points, pools), (points * np.uint64(0), pools + 1))
        )
        return self._order.take(np.where(at < last, at, first), mode="clip")

    @staticmethod
    def _marks(points: NDArray[np.uint64], pools: NDArray[np.int32]) -> NDArray[np.uint64]:
        return np.asarray(pools.astype(np.uint64) << np.uint64(48) | points >> np.uint64(16))
