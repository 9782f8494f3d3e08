"""An outcome and its covariates, as arrays of numbers with names."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from .errors import RegressionError
from .links import Floats

INTERCEPT = "Intercept"
MOST_COVARIATES = 500


@dataclass(frozen=True)
class Table:
    names: list[str]  # the covariates, then the outcome
    given: list["pd.Series[Any]"]

    @classmethod
    def of(cls, y: Any, x: Any) -> Self:
        """Takes pandas or numpy objects, and pairs their rows by position."""
        outcome, covariates = pd.Series(y, copy=False), pd.DataFrame(x, copy=False)
        if not 1 <= covariates.shape[1] <= MOST_COVARIATES:
            raise RegressionError(f"A model needs from 1 to {MOST_COVARIATES} covariates.")
        if len(outcome) != len(covariates):
            raise RegressionError(f"The outcome has {len(outcome):,} rows, and the covariates {len(covariates):,}.")
        if isinstance(y, pd.Series) and isinstance(x, pd.Series | pd.DataFrame) and not y.index.equals(x.index):
            raise RegressionError("The outcome and the covariates have different indexes. Align them first.")
        names = [name if isinstance(name, str) else f"x{place}" for place, name in enumerate(covariates, 1)]
        names.append(str(outcome.name or "y"))
        if len({INTERCEPT, *names}) <= len(names):
            raise RegressionError(f"Each column may be used once, and none may be named {INTERCEPT}: that is added.")
        given = [*(column for _, column in covariates.items()), outcome]
        for name, column in zip(names, given, strict=True):
            if not pd.api.types.is_numeric_dtype(column):
                raise RegressionError(f"{name} is not a column of numbers. Code each category as a column of 0 and 1.")
        return cls(names, given)

    def columns(self) -> Floats:
        """A fresh array of a column of ones, the covariates and the outcome. NaN stands for a missing value."""
        columns = np.ones((1 + len(self.names), self.rows))
        for numbers, column in zip(columns[1:], self.given, strict=True):
            numbers[:] = column.to_numpy(np.float64, na_value=np.nan)
            numbers[np.isinf(numbers)] = np.nan
        return columns

    @property
    def terms(self) -> list[str]:
        return [INTERCEPT, *self.names[:-1]]

    @property
    def rows(self) -> int:
        return len(self.given[0])

    def check_rows(self, rows: int) -> None:
        if rows <= len(self.names):
            raise RegressionError(f"This model needs more than {len(self.names)} complete rows.")


def in_own_units(coefficients: Floats, covariance: Floats, centres: Floats, scales: Floats) -> tuple[Floats, Floats]:
    """Takes a fit to columns that were centred and scaled. Each of those lists ends with the outcome."""
    undo = np.diag([1, *1 / scales[:-1]])
    undo[0, 1:] = -centres[:-1] / scales[:-1]
    undo *= scales[-1]
    restored = undo @ coefficients
    restored[0] += centres[-1]
    return restored, undo @ covariance @ undo.T
