"""What only a test set can show: the real error rates, and whether the probabilities mean what they say."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.linking import Linkage
from ..engine.measures import measure

_EDGES = np.array([0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99])


@dataclass(frozen=True)
class Truth:
    """By record, in any order."""

    rows: NDArray[np.integer]  # the run's row that stands for it
    persons: NDArray[np.integer]  # its true person, numbered from 0


def measured(linkage: Linkage, truth: Truth) -> dict[str, Any]:
    of_row = -1 - np.arange(len(linkage.persons))  # a fake record is nobody's match
    of_row[truth.rows] = truth.persons  # where an encoder grouped wrongly, one of the records speaks for the row
    is_match = of_row[linkage.candidates.first] == of_row[linkage.candidates.second]
    bins = np.searchsorted(_EDGES, linkage.probabilities)
    pairs, stated, real = (np.bincount(bins, each).tolist() for each in (None, linkage.probabilities, is_match))
    calibration = [
        {"pairs": count, "probability": round(said / count, 6), "matches": round(found / count, 6)}
        for count, said, found in zip(pairs, stated, real, strict=True)
        if count
    ]
    return {**measure(linkage.persons[truth.rows], truth.persons), "calibration": calibration}
