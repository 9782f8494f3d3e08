"""A filter for each field (Schnell et al. 2009), or bits sampled from such filters (Durham et al. 2014)."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from math import ceil, exp2

import numpy as np

from ...options import Option, OptionError
from ..features import Place
from ..plan import DENSITY, Plan, apportion

ORDER = 20
OPTIONS = (
    Option(
        "structure",
        "Structure",
        "clk",
        "Field-level filters link best, and are the easiest to attack.",
        {
            "clk": "CLK: all fields in one filter",
            "field": "Field-level: a filter for each field",
            "record": "Record-level: bits sampled from each field's filter",
        },
        group="Filter",
    ),
)


def change(plan: Plan, structure: str) -> Plan:
    return field_level(plan) if structure == "field" else record_level(plan)


def field_level(plan: Plan) -> Plan:
    spare = plan.length // 64 - len(plan.features)
    if spare < 0 or plan.length % 64:
        least = 64 * len(plan.features)
        raise OptionError(OPTIONS[0], f"Field-level filters need a length of at least {least:,}, in steps of 64.")
    lengths = [64 + 64 * words for words in apportion(spare, [each.weight for each in plan.features])]
    plan = side_by_side(plan, lengths, [round(DENSITY * length) for length in lengths])
    places = {each.name: plan.place(each) for each in plan.features}
    words = {name: slice(start // 64, (start + length) // 64) for name, (start, length, _) in places.items()}
    return replace(plan, field_words=words)


def record_level(plan: Plan) -> Plan:
    marks = [(plan.per_token or 20) * each.typical for each in plan.features]
    shares = apportion(plan.length, [each.weight for each in plan.features])
    return sampled(side_by_side(plan, [*map(half_full_length, marks)], marks), shares)


def half_full_length(marks: int) -> int:
    return ceil(1 / (1 - exp2(-1 / marks)))


def side_by_side(plan: Plan, lengths: Sequence[int], marks: Sequence[int]) -> Plan:
    places = map(Place, accumulate(lengths, initial=0), lengths, marks)
    features = tuple(replace(each, place=place) for each, place in zip(plan.features, places, strict=True))
    return replace(plan, features=features, length=sum(lengths))


def sampled(plan: Plan, shares: Sequence[int]) -> Plan:
    """So many bits of each feature's filter, drawn with replacement and shuffled."""
    drawn = [
        plan.place(each).start + plan.shared.below(plan.place(each).length, [share], [f"rbf\x1f{each.name}"])
        for each, share in zip(plan.features, shares, strict=True)
    ]
    picks = np.concatenate(drawn)[plan.shared.permutation(sum(shares))]
    return plan.then(lambda bits, _: bits.take(picks, axis=1), bits=len(picks))
