"""Balancing: a filter and its complement, shuffled, so that every row has as many 1s as 0s.

Double balancing evens the columns too, by adding each row's complement as a further row. The site could work either
out from the other, so only one of the two is sent, picked by a coin that only the custodian knows.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...options import Option, OptionError
from ..plan import Bits, Plan

ORDER = 60
OPTIONS = (
    Option(
        "balancing",
        "Balancing",
        "none",
        "It doubles the filter.",
        {"none": "None", "rows": "Balancing: even rows", "double": "Double balancing: even rows and columns"},
        group="Hardenings",
    ),
)


def change(plan: Plan, kind: str) -> Plan:
    order = plan.shared.permutation(2 * plan.bits)
    balanced = plan.then(
        lambda bits, _: np.hstack([bits, bits ^ 1]).take(order, axis=1), bits=len(order), reach=2 * plan.reach
    )
    if kind == "rows":
        return balanced
    if plan.bits % 32:
        raise OptionError(OPTIONS[0], "Double balancing needs a filter whose length is a multiple of 32.")

    def either(bits: Bits, pseudonyms: NDArray[np.uint8]) -> Bits:
        coins = b"".join(plan.own.stream(1, f"mirror\x1f{name.tobytes().hex()}") for name in pseudonyms)
        return bits ^ np.frombuffer(coins, np.uint8)[:, None] & np.uint8(1)

    return replace(balanced.then(either, reach=balanced.reach), mirrored=True)
