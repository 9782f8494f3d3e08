"""Rehashing (Schnell 2016): what a sliding window sees picks the bits of a new filter."""

from functools import cache
from itertools import repeat

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ...options import Option, OptionError
from ..plan import Bits, Plan

ORDER = 40
OPTIONS = (
    Option("rehash_window", "Rehashing window", 0, "In bits. 0 is off, and 8 is usual.", most=8, group="Hardenings"),
    Option(
        "rehash_step", "Rehashing step", 8, "Bits from one window to the next.", least=1, most=8, group="Hardenings"
    ),
    Option("rehash_marks", "Rehashing bits", 3, "How many each window sets.", least=1, most=8, group="Hardenings"),
)


def change(plan: Plan, width: int, step: int, marks: int, length: int | None = None) -> Plan:
    if step > width:
        raise OptionError(OPTIONS[1], "A rehashing step longer than the window would skip bits.")
    offsets, length = range(0, plan.bits - width + 1, step), length or plan.bits

    @cache
    def table() -> NDArray[np.intp]:
        """The positions for each window and each thing that it can see."""
        names = (f"rehash\x1f{at}\x1f{seen:0{width}b}" for at in offsets for seen in range(1 << width))
        return plan.shared.below(length, repeat(marks), names).reshape(len(offsets), -1, marks)

    def rehash(bits: Bits, _: object) -> Bits:
        contents = np.packbits(sliding_window_view(bits, width, axis=1)[:, ::step], axis=2)[..., 0] >> 8 - width
        positions = table()[np.arange(len(offsets)), contents].reshape(len(bits), -1)
        made = np.zeros((len(bits), length), np.uint8)
        np.put_along_axis(made, positions, 1, axis=1)
        return made

    return plan.then(rehash, bits=length)
