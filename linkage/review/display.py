"""Pairs side by side, as the columns of one table."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from projects.models import Project

from . import evidence
from .evidence import Shown
from .models import Pair, Record
from .neighbours import rivals_of


@dataclass(frozen=True)
class Column:
    title: str
    records: list[str]  # what the two records are called on this page, and nowhere else
    shown: Shown | None
    pair: Pair


@dataclass(frozen=True)
class Table:
    columns: list[Column]

    @property
    def rows(self) -> list[tuple[str, list[str]]]:
        levels = [evidence.by_column(column.shown) for column in self.columns]
        names = dict.fromkeys(name for each in levels for name in each)
        return [(evidence.label(name), [each.get(name, "") for each in levels]) for name in names]

    @property
    def scored(self) -> bool:
        return any(column.shown and column.shown["score"] is not None for column in self.columns)


class Names:
    """Calls a record after its custodian. Several of one custodian are numbered as a table meets them."""

    def __init__(self, project: Project) -> None:
        self._custodians: dict[UUID, str] = dict(project.custodians.values_list("pk", "name"))

    def of(self, pairs: Sequence[Pair]) -> list[list[str]]:
        order, met = [*self._custodians], dict[UUID, list[Record]]()
        ends = [sorted(pair.records, key=lambda record: order.index(record[0])) for pair in pairs]
        for record in dict.fromkeys(record for records in ends for record in records):
            met.setdefault(record[0], []).append(record)
        names = {
            record: self._custodians[custodian] + (f" {number}" if len(own) > 1 else "")
            for custodian, own in met.items()
            for number, record in enumerate(own, 1)
        }
        return [[names[record] for record in records] for records in ends]

    def table(self, pairs: Sequence[Pair], titles: Sequence[str]) -> Table:
        named = zip(titles, self.of(pairs), pairs, strict=True)
        return Table([Column(title, records, pair.evidence, pair) for title, records, pair in named])

    def with_rivals(self, pair: Pair) -> Table:
        """A rival wants one of the pair's records in place of the other. With a third file, it is only related."""
        rivals = rivals_of(pair)
        files = [{custodian for custodian, _ in each.records} for each in (pair, *rivals)]
        return self.table([pair, *rivals], ["This pair", *("Rival" if f == files[0] else "Related" for f in files[1:])])

    def case(self, pairs: Sequence[Pair]) -> Table:
        pair, records = pairs[0], self.of(pairs)[0]
        if pair.concern == Pair.Concern.CONTRADICTION:
            return self.table(pairs, [*map(str, pairs)])
        if pair.concern != Pair.Concern.CHANGED:
            return self.with_rivals(pair)
        return Table([Column("Then", records, pair.decided_on, pair), Column("Now", records, pair.evidence, pair)])
