"""XOR folding (Schnell and Borgs 2016): the filter's first half XOR its second."""

import numpy as np

from ...options import Option, OptionError
from ..plan import Bits, Plan

ORDER = 50
OPTIONS = (Option("xor_folds", "XOR folds", 0, "Each halves the filter.", most=3, group="Hardenings"),)


def fold(bits: Bits, times: int) -> Bits:
    folded: Bits = np.bitwise_xor.reduce(bits.reshape(len(bits), 1 << times, -1), axis=1)
    return folded


def change(plan: Plan, times: int) -> Plan:
    if plan.bits % (1 << times):
        raise OptionError(OPTIONS[0], f"To be folded so often, the filter's length must be a multiple of {1 << times}.")
    return plan.then(lambda bits, _: fold(bits, times), bits=plan.bits >> times, reach=plan.reach)
