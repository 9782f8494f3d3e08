"""Makes invented names as common as a real population's, by giving several of them one spelling."""

from collections import Counter
from collections.abc import Mapping, Sequence

from .population import Person

Commonness = Mapping[str, Sequence[float]]
"""By `given_name` or `surname`: the share who have a name, at evenly spaced ranks from commonest to rarest."""


def crowd(people: Sequence[Person], commonness: Commonness) -> None:
    """Relatives who shared a name still do. No name becomes rarer."""
    for part, shares in commonness.items():
        held = [(getattr(person, part), person.sex * (part == "given_name")) for person in people]
        renamed, passed = {}, 0
        leaders: dict[str, tuple[str, float]] = {}  # by sex: the name that others are given, and how many it lacks
        for (name, sex), count in Counter(held).most_common():
            leader, room = leaders.get(sex, ("", 0))
            if room < count / 2:
                leader, room = name, shares[passed * len(shares) // len(people)] * len(people)
            renamed[name, sex], leaders[sex] = leader, (leader, room - count)
            passed += count
        for person, own in zip(people, held, strict=True):
            setattr(person, part, renamed[own])
