"""Q: the chance that each row's outcome really belongs to each row's person. It is never built."""

from copy import copy
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .errors import RegressionError

Floats = NDArray[np.float64]


class Links:
    """A link is right with its probability. A wrong one brings the outcome of anyone else in its block.

    `probability` is one rate for all the rows, or one for each. Without `blocks`, the table is one block.
    If the rate was counted in a random sample of the links, `checked` is the sample's size.
    """

    def __init__(self, probability: ArrayLike, blocks: ArrayLike | None = None, *, checked: int | None = None) -> None:
        self.probability: Floats = np.asarray(probability, np.float64)
        self.blocks: NDArray[np.intp] = np.asarray(0) if blocks is None else pd.factorize(np.asarray(blocks))[0]
        self.checked = checked
        if not ((self.probability >= 0) & (self.probability <= 1)).all():
            raise RegressionError("Each link needs a probability from 0 to 1, such as 0.75.")
        if (self.blocks < 0).any():
            raise RegressionError("Each link needs a block, and some have none.")
        if checked is not None and checked < 1:
            raise RegressionError("The number of checked links must be at least 1.")

    def of_rows(self, kept: NDArray[np.bool_]) -> Self:
        """The links of some of a table's rows, each with a probability and a block of its own."""
        if any(each.ndim and each.shape != kept.shape for each in (self.probability, self.blocks)):
            raise RegressionError(f"The table has {len(kept):,} rows, so it needs as many probabilities and blocks.")
        links = copy(self)
        links.blocks = np.broadcast_to(self.blocks, kept.shape)[kept]
        links.probability = np.where(links._others == 0, 1, np.broadcast_to(self.probability, kept.shape)[kept])
        return links

    def others(self, column: Floats) -> Floats:
        """For each row, the mean of the other rows in its block."""
        return np.asarray((np.bincount(self.blocks, column)[self.blocks] - column) / np.maximum(self._others, 1))

    def design(self, columns: Floats) -> Floats:
        """W = QX, by column and row, below a first column of ones."""
        design = np.ones((1 + len(columns), len(self.blocks)))
        for expected, column in zip(design[1:], columns, strict=True):
            expected[:] = self.probability * column + (1 - self.probability) * self.others(column)
        return design

    @property
    def spill(self) -> float:
        """The most that one person counts for in all the other rows: Q's largest column sum, less the diagonal."""
        return float(self.others(1 - self.probability).max())

    @property
    def _others(self) -> NDArray[np.intp]:
        return np.bincount(self.blocks)[self.blocks] - 1
