"""The error rates that a reviewed, stratified sample of the compared pairs measures."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .rates import per_1000

Json = dict[str, Any]

_DRAWS = 10_000


@dataclass(frozen=True)
class Stratum:
    name: str
    linked: bool
    pairs: int  # in the run
    reviewed: int  # of those drawn
    wrong: int  # of those reviewed: the reviewer disagrees with the run


def audited(report: Json, strata: Sequence[Stratum]) -> Json:
    """The report with the measured rates. A rate is null until each stratum that it needs has a reviewed pair."""
    strata = [stratum for stratum in strata if stratum.pairs]
    if not strata:
        return report | {"audit": None}
    linked, unlinked = ([stratum for stratum in strata if stratum.linked is side] for side in (True, False))
    audit: Json = {"strata": [*map(asdict, strata)], "reviewed": sum(stratum.reviewed for stratum in strata)}
    audit |= _rate("false") | _rate("missed")
    if linked and all(stratum.reviewed for stratum in linked):
        links, false = sum(stratum.pairs for stratum in linked), _wrong(linked)
        audit |= _rate("false", [per_1000(count, links - count) for count in false])
        if all(stratum.reviewed for stratum in unlinked):
            audit |= _rate("missed", [per_1000(count, links - false[0]) for count in _wrong(unlinked)])
    return report | {"audit": audit}


def _rate(name: str, rates: Sequence[float] = ()) -> Json:
    return {f"{name}_per_1000": rates[0] if rates else None, f"{name}_per_1000_interval": [*rates[1:]] or None}


def _wrong(strata: Sequence[Stratum]) -> list[float]:
    """The wrong pairs in all these strata, and the ends of their 95% interval under Jeffreys' prior."""
    random = np.random.default_rng(0)
    draws: NDArray[np.int64] = np.zeros(_DRAWS, np.int64)
    for stratum in strata:
        rates = random.beta(stratum.wrong + 0.5, stratum.reviewed - stratum.wrong + 0.5, _DRAWS)
        draws += stratum.wrong + random.binomial(max(stratum.pairs - stratum.reviewed, 0), rates)
    count = sum(stratum.pairs * stratum.wrong / stratum.reviewed for stratum in strata)
    low, high = np.percentile(draws, [2.5, 97.5]).tolist()
    return [count, min(low, count), max(high, count)]
