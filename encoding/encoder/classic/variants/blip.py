"""BLIP (Alaggan et al. 2012): each bit is replaced by a coin's toss with probability f, so it flips with f / 2."""

from dataclasses import replace
from math import log

import numpy as np
from numpy.typing import NDArray

from ...options import Option
from ..plan import Bits, Plan

ORDER = 70
OPTIONS = (
    Option(
        "blip",
        "BLIP's f",
        0.0,
        "The share of bits replaced at random, such as 0.02. At a share that still links, it guarantees nothing.",
        most=0.5,
        group="Hardenings",
    ),
)
_LEVELS = 1 << 16


def epsilon(f: float, differing_bits: int) -> float:
    return differing_bits * log(2 / f - 1)


def change(plan: Plan, f: float) -> Plan:
    threshold = max(1, round(f / 2 * _LEVELS))

    def flip(bits: Bits, pseudonyms: NDArray[np.uint8]) -> Bits:
        # A record that is sent again must get the same flips, or they would average out. One that has changed must
        # get new ones, or the two uploads would XOR to its exact change.
        seeds = np.hstack([pseudonyms, np.packbits(bits, axis=1)])
        noise = b"".join(plan.own.stream(2 * plan.bits, f"blip\x1f{seed.tobytes().hex()}") for seed in seeds)
        return bits ^ (np.frombuffer(noise, "<u2").reshape(bits.shape) < threshold)

    actual = 2 * threshold / _LEVELS
    told = f"{epsilon(actual, plan.reach):,.0f} for a record ({epsilon(actual, 1):.3g} for a bit)"
    return replace(plan.then(flip), facts={**plan.facts, "BLIP's epsilon": told})
