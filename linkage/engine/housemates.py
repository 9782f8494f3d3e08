"""Two guards against linking housemates, for the cases in which the decoys cannot speak for them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .patterns import Patterns
from .priors import weight_table

_NAME, _BIRTH = ("given_name",), ("birth_year", "birthday")
_AGREES, _DIFFERS, _UNKNOWN = range(3)
_SLACK, _FEW = 3, 5  # careless records do gather errors, and small counts vary
_DOUBT = 0.4


class Housemates:
    def __init__(self, patterns: Patterns, fields: Sequence[str], sizes: Sequence[int]) -> None:
        steps = patterns[:, :-1]
        weights = np.pad(weight_table(fields), [(0, 0), (0, 1)])[np.arange(len(fields)), steps]

        def state(names: Sequence[str]) -> NDArray[np.intp]:
            total = weights[:, np.isin(fields, names)].sum(axis=1)
            return np.select([total > 0.5, total == 0], [_AGREES, _UNKNOWN], _DIFFERS)

        identified = state(["identifier"]) == _AGREES
        self.cells = np.where(identified, 0, 3 * state(_NAME) + state(_BIRTH))
        self._spotless = identified | (steps[:, np.isin(fields, _NAME + _BIRTH)] == 0).all(axis=1)
        self._handful = min(_FEW, min(sizes) / 100)

    def credence(self, matches: NDArray[np.float64]) -> NDArray[np.float64]:
        """Takes the apparent matches of each pattern, and gives the share that can be real in each of the `cells`."""
        # Most matches agree exactly on name and birth. If none does, a mere handful are twins or namesakes.
        if matches.sum() <= self._handful and matches[self._spotless].sum() < 0.5:
            return np.full(9, _DOUBT)
        # In two lists of one person a household, housemates look like matches with a wrong name and a wrong birth
        # date. Among true matches those errors are about independent, so the pairs with one tell how many have both.
        seen = np.bincount(self.cells, matches, 9).reshape(3, 3)
        expected = np.outer(seen[:, _AGREES], seen[_AGREES]) / max(seen[_AGREES, _AGREES], 1)
        # With hardly a pair that agrees in both, that ratio is noise.
        expected[_DIFFERS, _DIFFERS] = min(expected[_DIFFERS, _DIFFERS], seen[_AGREES, _AGREES])
        too_many = seen > _SLACK * expected + _FEW
        too_many[_AGREES] = too_many[:, _AGREES] = False
        return np.where(too_many, expected / np.maximum(seen, 1), 1).ravel()
