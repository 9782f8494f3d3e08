"""The pairs around a pair: its rivals, and those on which a decision about it bears."""

from collections.abc import Collection, Iterable
from uuid import UUID

from django.db.models import Q

from .consistency import Persons
from .evidence import turned_against
from .models import Pair, Record

MOST_RIVALS = 3


def sharing(records: Iterable[Record], prefix: str = "") -> Q:
    return named([UUID(bytes=pseudonym) for _, pseudonym in records], prefix)


def named(names: list[UUID], prefix: str = "") -> Q:
    return Q(**{f"{prefix}first_pseudonym__in": names}) | Q(**{f"{prefix}second_pseudonym__in": names})


def _touching(records: Collection[Record]) -> list[Pair]:
    """The custodians are checked here, so that the database has only the pseudonyms' indexes to choose from."""
    return [pair for pair in Pair.objects.filter(sharing(records)) if not set(pair.records).isdisjoint(records)]


def rivals_of(pair: Pair) -> list[Pair]:
    """The pairs that share one of its records: those decided to be one person first, then the likeliest."""
    others = [other for other in _touching(pair.records) if other != pair and other.evidence]
    return sorted(others, key=lambda other: (not other.decision, -other.probability))[:MOST_RIVALS]


def _around(records: set[Record]) -> set[Pair]:
    """All the pairs of the persons that decisions have made of these records."""
    pairs, seen = set[Pair](), set[Record]()
    while records:
        pairs.update(_touching(records))
        seen |= records
        records = {record for pair in pairs if pair.decision for record in pair.records} - seen
    return pairs


def persons_of(pairs: Iterable[Pair]) -> Persons:
    return Persons((*pair.records, pair.decision) for pair in pairs if pair.decision is not None)


def follow(pair: Pair, persons: Persons) -> bool:
    """Brings the pair into line with all decisions, without saving it. Returns whether that changed it."""
    before = pair.state, pair.same, pair.concern
    pair.concern = ""
    if pair.state in (Pair.State.OPEN, Pair.State.IMPLIED):
        pair.same = persons.implies(*pair.records)
        pair.state = Pair.State.OPEN if pair.same is None else Pair.State.IMPLIED
    elif pair.decision is not None:
        if persons.contradiction(*pair.records):
            pair.concern = Pair.Concern.CONTRADICTION
        elif turned_against(pair.decision, pair.decided_on, pair.evidence):
            pair.concern = Pair.Concern.CHANGED
    return before != (pair.state, pair.same, pair.concern)


def settle(records: Iterable[Record]) -> None:
    """After a decision on these records was made or taken back. The caller holds the project's lock."""
    near = _around(own := set(records))
    wider = {record for pair in near for record in pair.records}
    persons = persons_of(near if wider <= own else _around(wider))
    Pair.objects.bulk_update([pair for pair in near if follow(pair, persons)], ["state", "same", "concern"])


def contradiction_of(pair: Pair) -> list[Pair]:
    """The decisions that, with this one, cannot all be right."""
    decided = [other for other in _around(set(pair.records)) if other.decision is not None]
    person = persons_of(decided).contradiction(*pair.records)
    return sorted((other for other in decided if person.issuperset(other.records)), key=lambda other: other.created_at)
