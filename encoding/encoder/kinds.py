"""The ways in which two records can be related. The engine and the search for repeats both weigh pairs by them."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Kind:
    """A way in which two records can be related, and the chance that each field's true value is then the same."""

    share: float  # of the matches; of all pairs in a file; or, for a household's kinds, pairs for each record
    usually: float
    fields: dict[str, float] = field(default_factory=dict)
    household: bool = False
    decoy_rate: float = 1  # for a household's kinds: the part of the pairs that agree on something rare, and only they

    def same(self, name: str) -> float:
        return self.fields.get(name, self.usually)


_HOME = {"house_number": 0.99, "road": 0.99, "town": 0.99, "postcode": 0.99}
_MOVED = {"house_number": 0.01, "road": 0.01, "town": 0.3, "postcode": 0.1}
# Now and then one member's identifier is written down for another: a policy holder's, or a mother's for her baby.
_FAMILY = _HOME | {"surname": 0.8, "phone": 0.6, "email": 0.15, "birth_place": 0.4, "identifier": 0.01}
_TWINS = _FAMILY | {"surname": 0.97, "birth_year": 0.99, "birthday": 0.99, "birth_place": 0.99}
_JUNIOR = _FAMILY | {"given_name": 0.99, "surname": 0.99, "sex": 0.99}

MATCHES = {
    "same address": Kind(0.85, 0.99, {"surname": 0.98, "phone": 0.8, "email": 0.8}),
    "moved": Kind(0.15, 0.99, _MOVED | {"surname": 0.9, "phone": 0.4, "email": 0.7}),
}
NON_MATCHES = {
    "strangers": Kind(1, 0.001),
    "neighbours": Kind(0.002, 0.001, {"road": 0.5, "town": 0.99, "postcode": 0.95}),
    "housemates": Kind(0.7, 0.001, _FAMILY, household=True, decoy_rate=0.4),
    "twins": Kind(0.005, 0.001, _TWINS, household=True, decoy_rate=0.9),
    "parent and namesake": Kind(0.005, 0.001, _JUNIOR, household=True, decoy_rate=0.9),
}


def forbidden_by_identifier(
    compared: NDArray[np.bool_], conflicts: NDArray[np.bool_], chances: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """The pairs that are never linked unreviewed, as their identifiers differ by more than a slip.

    An identifier is trusted unless the data show otherwise: one that is often borrowed or reissued conflicts in many
    pairs that are sure on the other fields.
    """
    sure = compared & (chances > 0.99)
    is_trusted = np.count_nonzero(sure & conflicts) <= 0.02 * np.count_nonzero(sure) + 10
    return conflicts & is_trusted
