"""A fitted model, under the names that statsmodels uses."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
import pandas as pd

from .links import Floats


class Results:
    def __init__(
        self,
        method: str,
        terms: Sequence[str],
        coefficients: Floats,
        covariance: Floats,
        nobs: int,
        notes: Sequence[str] = (),
    ) -> None:
        self.method, self.nobs, self.notes = method, nobs, [*notes]
        self.params = pd.Series(coefficients, [*terms], name="coefficient")
        self.bse = pd.Series(np.sqrt(covariance.diagonal().clip(0)), [*terms], name="standard error")
        self._covariance = pd.DataFrame(covariance, [*terms], [*terms])

    def cov_params(self) -> pd.DataFrame:
        return self._covariance

    def conf_int(self, alpha: float = 0.05) -> pd.DataFrame:
        """From the normal distribution, so for tables of a hundred rows or more."""
        reach = NormalDist().inv_cdf(1 - alpha / 2) * self.bse
        return pd.DataFrame({"lower": self.params - reach, "upper": self.params + reach})

    def summary(self) -> str:
        table = pd.concat([self.params, self.bse, self.conf_int().add_prefix("95% ")], axis=1)
        heading = f"{self.method}, {self.nobs:,} rows"
        return "\n".join([heading, table.to_string(float_format="{:.5g}".format), *self.notes])
