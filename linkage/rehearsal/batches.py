"""Feed a file as a base and equal batches, and see how well the person ids last."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from encoding.encoder.records import Records
from encoding.encoder.repeats import find_persons

from ..pipeline import Outcome

BASE = 0.7
MOST_INCREMENTS = 100
_ROOM = 1.25


def growing(records: Records, increments: int, seed: int, base: float = BASE) -> list[Records]:
    """The extract as it stands at each upload. Records arrive in a random order, as a file may well be sorted."""
    order = np.random.default_rng([seed, len(records)]).permutation(len(records))
    sizes = np.ceil(np.linspace(base, 1, increments + 1)[:-1] * len(records)).astype(int)
    stages = [records.take(np.sort(order[:size])) for size in sizes]
    return [*(replace(each, persons=find_persons(each)) if records.persons else each for each in stages), records]


def most_people(stages: Sequence[Records]) -> int:
    """An increment keeps earlier persons apart that a fresh look would join, so a file with repeats needs some room."""
    people = max(len(records.one_each) for records in stages)
    return min(round(people * _ROOM), len(stages[-1])) if len(stages) > 1 else people


def steadiness(before: Outcome, after: Outcome) -> dict[str, Any]:
    """Takes two runs between which records were only added. A person is untouched if none of those joined it."""
    then, now = [], []
    for file, custodian in enumerate(after.custodians):
        names = np.append(after.names[after.span(file)], after.repeats[file]["pseudonym"])
        then.append(before.rows_of(custodian, names))
        now.append(after.rows_of(custodian, names))
    old_rows, new_rows = np.concatenate(then), np.concatenate(now)
    persons, known = after.linkage.persons[new_rows], old_rows >= 0
    earlier = before.linkage.persons[old_rows[known]]
    changed = np.unique(earlier[after.ids[new_rows[known]] != before.ids[old_rows[known]]])
    untouched = np.setdiff1d(earlier, earlier[np.isin(persons[known], persons[~known])])
    return {
        "earlier_persons": len(np.unique(earlier)),
        "changed_id": len(changed),
        "untouched": len(untouched),
        "untouched_changed_id": len(np.intersect1d(untouched, changed)),
    }
