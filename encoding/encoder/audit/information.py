"""Entropy and information gain, in bits."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .arrays import numbered


@dataclass(frozen=True)
class Information:
    entropy: float  # of the plain values
    gain: float  # how much of that is gone once the other value is known

    @classmethod
    def of(cls, plain: NDArray[np.integer], other: NDArray[np.integer]) -> "Information":
        """Takes two codes for each person."""
        whole = entropy(plain)
        return cls(whole, max(whole + entropy(other) - entropy(numbered(plain, other)), 0))

    @property
    def relative_gain(self) -> float:
        return self.gain / self.entropy if self.entropy else 0


def entropy(codes: NDArray[np.integer]) -> float:
    shares = np.unique(codes, return_counts=True)[1] / len(codes)
    return abs(float(shares @ np.log2(shares)))
