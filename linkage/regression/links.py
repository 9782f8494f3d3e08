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

    _others: NDArray[np.intp]  # by row: how many others its block has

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
        others = np.bincount(links.blocks)[links.blocks] - 1
        links.probability = np.where(others == 0, 1, np.broadcast_to(self.probability, kept.shape)[kept])
        links._others = others.clip(1)
        return links

    def others(self, column: Floats) -> Floats:
        """For each row, the mean of the other rows in its block."""
        return np.asarray((np.bincount(self.blocks, column)[self.blocks] - column) / self._others)

    def expect(self, columns: Floats) -> None:
        """Turns the columns of X into those of W = QX, in place."""
        for column in columns:
            column += (1 - self.probability) * (self.others(column) - column)

    @property
    def spill(self) -> float:
        """The most that one person counts for in all the other rows: Q's largest column sum, less the diagonal."""
        return float(self.others(1 - self.probability).max())
