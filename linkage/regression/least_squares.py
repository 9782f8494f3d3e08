"""Least squares, with Lahiri and Larsen's (2005) correction where the links' probabilities are given."""

from typing import Any

import numpy as np

from .errors import RegressionError
from .links import Floats, Links
from .results import Results
from .table import Table, in_own_units

_LEAST_EIGENVALUE = 1e-10  # of the mean products of standardised columns; a smaller one is rounding error


class OLS:
    """The outcome comes from one file and the covariates from the other. An intercept is added."""

    def __init__(self, y: Any, x: Any, links: Links | None = None) -> None:
        self._table, self._links = Table.of(y, x), links

    def fit(self) -> Results:
        """Leaves out incomplete rows. The standard errors are a sandwich, since wrong links make the scatter uneven."""
        table, columns = self._table, self._table.columns()
        complete = np.isnan(columns).sum(axis=0) == 0
        table.check_rows(rows := int(complete.sum()))
        links = (self._links or Links(1)).of_rows(complete)
        for column in columns:
            column[:rows] = column[complete]
        design, values, outcome = columns[:-1, :rows], columns[1:, :rows], columns[-1, :rows]
        centres, scales = np.array([(column.mean(), column.std() or 1) for column in values]).T
        values -= centres[:, None]
        values /= scales[:, None]

        links.expect(design[1:])
        bread = self._inverse(design @ design.T, rows)
        coefficients = bread @ (design @ outcome)
        fitted = coefficients @ design
        of_rate = _from_counted_rate(links, bread, design, fitted)
        design *= outcome - fitted
        covariance = bread @ (design @ design.T) @ bread * rows / (rows - len(design)) + of_rate

        method = "Corrected for false links" if self._links else "Naive least squares"
        notes = [f"Rows left out for a missing value: {table.rows - rows:,}."] * (rows < table.rows)
        return Results(method, table.terms, *in_own_units(coefficients, covariance, centres, scales), rows, notes)

    def _inverse(self, products: Floats, rows: int) -> Floats:
        values, vectors = np.linalg.eigh(products)
        involved = np.abs(vectors[1:, values < _LEAST_EIGENVALUE * rows]).max(axis=1, initial=0) > 1e-4
        if names := [name for name, is_in in zip(self._table.names[:-1], involved, strict=True) if is_in]:
            if len(names) > 1:
                raise RegressionError(f"These columns are collinear: {', '.join(names)}. Leave one of them out.")
            links = ", or the links are no better than chance" if self._links else ""
            raise RegressionError(f"{names[0]} is the same in every row{links}. The intercept is added for you.")
        return np.asarray(vectors / values @ vectors.T)


def _from_counted_rate(links: Links, bread: Floats, design: Floats, fitted: Floats) -> Floats | float:
    """What it adds to the covariance that the rate was counted in a sample of these very links.

    The sandwich takes the share of right links to stray from the rate by chance, with variance p(1 - p) / rows.
    From a counted rate it strays by p(1 - p)(1 / checked - 1 / rows) instead, which is 0 if all were checked.
    """
    if links.checked is None:
        return 0.0
    rate, rows = links.probability.mean(), len(fitted)
    by_rate = bread @ (design @ (fitted - links.others(fitted))) / rate
    return np.asarray(np.outer(by_rate, by_rate) * rate * (1 - rate) * (1 / min(links.checked, rows) - 2 / rows))
