"""Feed a file as a base and equal batches, and see how well the person ids last."""

from dataclasses import replace
from typing import Any

import numpy as np

from encoding.encoder.records import Records
from encoding.encoder.repeats import find_persons
from encoding.encoder.upload_file import Upload

from ..pipeline import Outcome

BASE = 0.7
MOST_INCREMENTS = 100


def growing(records: Records, increments: int, seed: int) -> list[Records]:
    """The extract as it stands at each upload. Records arrive in a random order, as a file may well be sorted."""
    order = np.random.default_rng([seed, len(records)]).permutation(len(records))
    sizes = np.ceil(np.linspace(BASE, 1, increments + 1)[:-1] * len(records)).astype(int)
    stages = [records.take(np.sort(order[:size])) for size in sizes]
    return [*(replace(each, persons=find_persons(each)) if records.persons else each for each in stages), records]


def steadiness(before: Outcome, after: Outcome, increments: list[Upload]) -> dict[str, Any]:
    """A person of the earlier run is untouched if none of its rows was sent again, or joined one that was sent."""
    sent = np.concatenate(
        [np.empty(0, int), *(after.rows_of(each.header.custodian, each.pseudonyms) for each in increments)]
    )
    rows = np.concatenate([after.rows_of(own, before.names[before.span(n)]) for n, own in enumerate(before.custodians)])
    persons, earlier = after.linkage.persons, before.linkage.persons
    everyone, changed = np.unique(earlier), earlier[(rows >= 0) & (after.ids[rows] != before.ids)]
    untouched = np.setdiff1d(everyone, earlier[(rows < 0) | np.isin(persons[rows], persons[sent])])
    return {
        "earlier_persons": len(everyone),
        "changed_id": len(np.unique(changed)),
        "untouched": len(untouched),
        "untouched_changed_id": len(np.intersect1d(untouched, changed)),
    }
