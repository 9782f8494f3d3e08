"""A number of errors that can only be estimated."""

from dataclasses import dataclass
from math import ceil, exp, floor, log1p, sqrt
from typing import Self

_Z = 1.96
_SHIFT = 2  # gives a count near 0 room on both sides


@dataclass(frozen=True)
class Count:
    expected: float
    variance: float

    @classmethod
    def of(cls, expected: float, chance: float, model_error: float) -> Self:
        """Takes the variance that chance alone would give, and the relative error of the model behind the count."""
        return cls(expected, chance + (model_error * expected) ** 2)

    def __add__(self, other: "Count") -> "Count":
        return Count(self.expected + other.expected, self.variance + other.variance)

    def along_with(self, other: "Count") -> "Count":
        """The sum of two counts that rest on the same evidence, and so err the same way."""
        return Count(self.expected + other.expected, (sqrt(self.variance) + sqrt(other.variance)) ** 2)

    @property
    def interval(self) -> tuple[int, int]:
        """95%, in whole numbers. Estimates of a count err by a factor, so it reaches further up than down."""
        middle = self.expected + _SHIFT
        factor = exp(_Z * sqrt(log1p((self.variance + 1) / middle**2)))
        return max(floor(middle / factor - _SHIFT), 0), ceil(middle * factor - _SHIFT)
