"""What a set of decisions implies about other pairs, and where it contradicts itself."""

from collections.abc import Hashable, Iterable

Record = tuple[Hashable, Hashable]  # its custodian, and its name in that file


class Persons:
    """The persons that decisions alone make. A person has at most one record in each file."""

    def __init__(self, decisions: Iterable[tuple[Record, Record, bool]]) -> None:
        self._persons: dict[Record, set[Record]] = {}
        self._apart: dict[Record, set[Record]] = {}
        for decision in decisions:
            self.add(*decision)

    def add(self, first: Record, second: Record, same: bool) -> None:
        if same:
            person = self._of(first) | self._of(second)
            self._persons |= dict.fromkeys(person, person)
        else:
            self._apart.setdefault(first, set()).add(second)
            self._apart.setdefault(second, set()).add(first)

    def _of(self, record: Record) -> set[Record]:
        return self._persons.get(record, {record})

    def _impossible(self, person: set[Record]) -> bool:
        custodians = {custodian for custodian, _ in person}
        return len(custodians) < len(person) or any(person & self._apart.get(record, set()) for record in person)

    def implies(self, first: Record, second: Record) -> bool | None:
        """Whether the two must be the same person, cannot be, or may be either. A contradiction implies nothing."""
        one, other = self._of(first), self._of(second)
        if self._impossible(one) or self._impossible(other):
            return None
        if one == other:
            return True
        return False if self._impossible(one | other) else None

    def contradiction(self, first: Record, second: Record) -> frozenset[Record]:
        """The records of the impossible person that both belong to. It is empty if there is none."""
        person = self._of(first)
        return frozenset(person if second in person and self._impossible(person) else ())
