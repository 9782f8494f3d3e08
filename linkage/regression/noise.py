"""Gaussian noise and its cost, from OpenDP. Cost is counted as rho (zero-concentrated privacy), which adds up."""

from functools import cache

import numpy as np
import opendp.prelude as dp

from .errors import BudgetError
from .links import Floats

dp.enable_features("contrib")  # OpenDP keeps its Gaussian mechanism behind this switch
LEAST_EPSILON, MOST_EPSILON = 0.001, 50.0
LEAST_DELTA, MOST_DELTA = 1e-15, 1e-3


def _gaussian(scale: float) -> dp.Measurement:
    return dp.m.make_gaussian(dp.vector_domain(dp.atom_domain(T=float, nan=False)), dp.l2_distance(T=float), scale)


def _scale(rho: float) -> float:
    """A shade above the exact value, as OpenDP rounds the cost up."""
    return float((1 + 1e-12) / (2 * rho) ** 0.5)


class Noise:
    """Costs `rho` each time that it is added."""

    def __init__(self, rho: float) -> None:
        self.scale = _scale(rho)
        self._mechanism = _gaussian(self.scale)
        assert self._mechanism.map(1.0) <= rho

    def add(self, values: Floats, sensitivity: float) -> Floats:
        """One person may move the values by at most this Euclidean distance."""
        return np.asarray(np.multiply(self._mechanism((values / sensitivity).tolist()), sensitivity))


def epsilon_of(rho: float, delta: float) -> float:
    return float(dp.c.make_zCDP_to_approxDP(_gaussian(_scale(rho))).map(1.0).epsilon(delta)) if rho else 0.0


@cache
def rho_of(epsilon: float, delta: float) -> float:
    """The most that can be spent within this guarantee."""
    if not (LEAST_EPSILON <= epsilon <= MOST_EPSILON and LEAST_DELTA <= delta <= MOST_DELTA):
        raise BudgetError(
            f"Epsilon must be from {LEAST_EPSILON:g} to {MOST_EPSILON:g}, and delta from {LEAST_DELTA:g} to"
            f" {MOST_DELTA:g}."
        )

    def within(rho: float) -> bool:
        return bool(dp.c.make_zCDP_to_approxDP(_gaussian(_scale(rho))).map(1.0).delta(float(epsilon)) <= delta)

    return float(dp.binary_search(within, (epsilon**2 / 400, float(epsilon) + 1)))
