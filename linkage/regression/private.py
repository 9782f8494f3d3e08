"""Differentially private regression: perturbed sufficient statistics, and noisy gradient descent.

Declared bounds put every value in [-1, 1]. Both methods then work from the sums of products of the columns
(1, W, outcome) over the complete rows. One person has the covariates of one row and the outcome of one row. So those
two rows may change at will, and every other row's W by at most 2 x its entry of Q, which add up to `Links.spill`.
"""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from .errors import BudgetError, RegressionError
from .ledger import Ledger
from .links import Floats, Links
from .noise import Noise, rho_of
from .results import Results
from .table import Table, in_own_units

Method = Literal["statistics", "descent"]
METHODS: dict[Method, str] = {"statistics": "perturbed sufficient statistics", "descent": "noisy gradient descent"}
_STEPS = 20
_SURVEY = 0.1  # the share of descent's budget that finds its start and the shape of its steps


class PrivateOLS:
    """`bounds` gives each column's least and greatest value, declared without looking at the data."""

    def __init__(self, y: Any, x: Any, links: Links | None = None, *, bounds: Mapping[str, tuple[float, float]]):
        self._table = table = Table.of(y, x)
        table.check_rows(table.rows)
        for name in table.names:
            if name not in bounds or not -np.inf < bounds[name][0] < bounds[name][1] < np.inf:
                raise RegressionError(f"Declare the bounds of {name}: a least value, and a greater one.")
        low, high = np.array([bounds[name] for name in table.names], np.float64).T
        self._centres, self._scales = (low + high) / 2, (high - low) / 2
        self._links = (links or Links(1)).of_rows(np.ones(table.rows, np.bool_))
        self._products = self._sum_products(low, high)

    def fit(self, ledger: Ledger, epsilon: float, method: Method = "statistics") -> Results:
        """Spends `epsilon` at the ledger's delta. Every part of the result, and every error, may be published."""
        if method not in METHODS:
            raise RegressionError(f"The method must be {' or '.join(METHODS)}.")
        table, share = self._table, _SURVEY if method == "descent" else 1
        reach = sum_sensitivity(len(table.names) - 1, self._links.spill)
        sigma = Noise(share * rho_of(epsilon, ledger.delta)).scale * reach
        floor = sigma * (2 + 2 * len(table.names) ** 0.5)  # noise alone hardly ever gives a larger eigenvalue
        if table.rows < 2 * floor:
            raise BudgetError(
                f"At epsilon {epsilon:g}, noise would drown any answer from {table.rows:,} rows. Use a larger epsilon"
                " or fewer covariates. Nothing was spent."
            )
        rho = ledger.spend(epsilon, f"{table.names[-1]} on {', '.join(table.names[:-1])}, by {METHODS[method]}")

        products = self._perturbed(Noise(share * rho), reach)
        if np.linalg.eigvalsh(products[:-1, :-1])[0] < floor:
            raise RegressionError(
                "The noise drowns this model: columns are nearly collinear, often missing, or fill little of their"
                f" bounds, or epsilon is too small. Epsilon {epsilon:g} was spent in finding that out."
            )
        inverse = np.linalg.inv(products[:-1, :-1]).astype(np.float64)
        coefficients = inverse @ products[:-1, -1]
        scatter = max(products[-1, -1] - coefficients @ products[:-1, -1], sigma) / products[0, 0]
        if method == "descent":
            coefficients, of_noise = self._descend(coefficients, inverse, Noise((1 - share) * rho / _STEPS))
        else:
            squares = np.diag(1 + coefficients @ coefficients - coefficients**2)
            of_noise = sigma**2 * (squares + np.outer(coefficients, coefficients))
        covariance = scatter * inverse + inverse @ of_noise @ inverse
        notes = [
            f"Epsilon {epsilon:g} at delta {ledger.delta:g}. Spent in all: {ledger.spent:.3g} of {ledger.epsilon:g}.",
            "Values past their bounds counted as the bound, and incomplete rows as nothing. How many is not told.",
        ]
        fitted = in_own_units(coefficients, covariance, self._centres, self._scales)
        return Results(f"Private, by {METHODS[method]}", table.terms, *fitted, table.rows, notes)

    def _sum_products(self, low: Floats, high: Floats) -> Floats:
        """Incomplete rows stay in Q, as the middle of their bounds, so that Q does not depend on the data."""
        columns = self._table.columns()
        values = columns[1:]
        values.clip(low[:, None], high[:, None], out=values)
        values -= self._centres[:, None]
        values /= self._scales[:, None]
        missing = np.isnan(values)
        values[missing] = 0
        self._links.expect(values[:-1])
        columns *= ~missing.any(axis=0)
        return np.asarray(columns @ columns.T)

    def _perturbed(self, noise: Noise, reach: float) -> Floats:
        noisy, upper = np.empty_like(self._products), np.triu_indices(len(self._products))
        noisy[upper] = noisy.T[upper] = noise.add(self._products[upper], reach)
        return noisy

    def _descend(self, coefficients: Floats, inverse: Floats, noise: Noise) -> tuple[Floats, Floats]:
        """Steps of 1/t weigh all the noisy gradients alike. Also returns the covariance of their mean's noise."""
        variance, spill = 0.0, self._links.spill
        for step in range(1, _STEPS + 1):
            reach = gradient_sensitivity(coefficients, spill)
            gradient = noise.add(self._products[:-1] @ np.append(coefficients, -1), reach)
            coefficients = coefficients - inverse @ gradient / step
            variance += (noise.scale * reach / _STEPS) ** 2
        return coefficients, variance * np.eye(len(coefficients))


def sum_sensitivity(covariates: int, spill: float) -> float:
    """How far one person can move the upper triangle of the sums of products.

    In each of its two rows, a square can move by 1 and any other product by 2. In the other rows together, a product
    can move by 2 x spill for each of its factors that is a column of W.
    """
    is_w = np.array([0, *[1] * covariates, 0])
    reach = 4 - 2 * np.eye(len(is_w)) + 2 * spill * np.add.outer(is_w, is_w)
    return float(np.linalg.norm(np.triu(reach)))


def gradient_sensitivity(coefficients: Floats, spill: float) -> float:
    """Likewise for the sum of each column times the residual, at coefficients that are already public."""
    slopes = np.abs(coefficients[1:]).sum()
    residual = 1 + abs(coefficients[0]) + slopes
    is_w = np.arange(len(coefficients)) > 0
    return float(np.linalg.norm(4 * residual + 2 * spill * (slopes + residual * is_w)))
