"""The shape of the result: how the files overlap, how large the persons are, and which of them look wrong."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.cohesion import correlation_penalty, davies_bouldin
from ..engine.linking import DOUBTFUL, Linkage
from ..engine.stakes import files_of_persons

Json = dict[str, Any]

_SIZE_EDGES = np.array([1, 2, 3, 4, 5, 6, 11, 21, 51, 101])
_CROWD = 10  # records; a person with fewer is never called too large


def overlap(linkage: Linkage) -> list[list[int]]:
    """The persons that each two files have in common, and on the diagonal those that a file has to itself."""
    masks, counts = np.unique(files_of_persons(linkage), return_counts=True)
    holds = (masks[:, None] >> np.arange(len(linkage.sizes), dtype=np.uint64) & np.uint64(1)).astype(np.float64)
    table = (holds.T * counts) @ holds
    np.fill_diagonal(table, (counts * (np.bitwise_count(masks) == 1)) @ holds)
    return [[round(count) for count in row] for row in table]


def sizes(members: NDArray[np.int64]) -> list[Json]:
    """Takes each person's number of records."""
    counts = np.bincount(np.searchsorted(_SIZE_EDGES, members[members > 0], "right") - 1)
    highs = [*(_SIZE_EDGES[1:] - 1).tolist(), None]
    return [
        {"low": int(low), "high": high, "persons": int(count)}
        for low, high, count in zip(_SIZE_EDGES, highs, counts, strict=False)
    ]


def cohesion(linkage: Linkage) -> Json:
    """With each pair's probability as its similarity."""
    graph = linkage.persons, linkage.candidates.first, linkage.candidates.second, linkage.probabilities
    index = davies_bouldin(*graph)
    return {"correlation_penalty": round(correlation_penalty(*graph), 2), "davies_bouldin": index and round(index, 4)}


def suspicious(linkage: Linkage, members: NDArray[np.int64]) -> Json:
    """How many persons show each sign. No person is named, since a summary tells nothing of any one record."""
    persons, linked = linkage.persons, linkage.linked
    first, second = linkage.candidates.first[linked], linkage.candidates.second[linked]
    chances = np.where(linkage.reviewed, 1, linkage.probabilities)[linked]

    def having(rows: NDArray[Any]) -> NDArray[np.bool_]:
        return np.bincount(persons[rows], minlength=len(persons)) > 0

    rows, sure = np.bincount(persons, minlength=len(persons)), chances > DOUBTFUL[1]
    is_held = np.bincount(np.append(first[sure], second[sure]), minlength=len(persons)) > 0
    several = members[members > 1]
    signs = {
        "doubtful": having(~is_held) & (rows > 1),
        "contradicted": having(first[chances < DOUBTFUL[0]]),
        "chained": (rows > 2) & (np.bincount(persons[first], minlength=len(persons)) < rows),
        "large": members > max(_CROWD, 3 * np.percentile(several, 90) if len(several) else 0),
    }
    return {name: int(sign.sum()) for name, sign in signs.items()} | {"any": int(np.any([*signs.values()], 0).sum())}
