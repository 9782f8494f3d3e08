"""k-anonymous generalisation: every custodian climbs one ladder, to the first level at which all of them pass."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from ..records import Column

GROUP_SIZES = (2, 5, 10, 20)  # the choices of k
MOST_SUPPRESSED = 0.05  # of a file's people, at a level that it passes


@dataclass(frozen=True)
class Rung:
    band_years: int
    masked_digits: int  # at the end of a phone number
    thirds: int  # of a geocode that are kept
    place: str

    def band(self, year: str) -> str:
        return str(int(year) // self.band_years)

    def phone(self, number: str) -> str:
        return number[: -self.masked_digits]

    def geocode(self, code: str) -> str:
        return code[: ceil(len(code) * self.thirds / 3)]

    def __str__(self) -> str:
        return (
            f"birth years in bands of {self.band_years}, phone numbers without their last {self.masked_digits} digits,"
            f" and addresses by {self.place}"
        )


LADDER = {1: Rung(5, 2, 3, "upazila"), 2: Rung(10, 4, 2, "district"), 3: Rung(20, 6, 1, "division")}


def group_sizes(labels: Iterable[Column], rows: int) -> NDArray[np.intp]:
    """For each row, how many rows have all the same labels. A gap is a label too."""
    groups = np.zeros(rows, np.int64)
    for column in labels:
        groups = np.unique(groups.astype(np.int64) << 32 | column.codes, return_inverse=True)[1]
    return np.bincount(groups.astype(np.intp))[groups]


def first_passed(shares: Iterable[Sequence[float]], most: float) -> int:
    """Takes each file's share of people in small groups, level by level. The last level serves if none passes."""
    passed = (all(share <= most for share in at_level) for at_level in zip(*shares, strict=True))
    return next((level for level, passes in enumerate(passed, 1) if passes), len(LADDER))
