"""A run's results as the JSON that Anonlink's clients read, written a piece at a time."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from secrets import randbits
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from encoding.encoder.tables import Location

if TYPE_CHECKING:
    from ..engine.similarity.greedy import Ranked, Record

_PIECE = 1 << 14


def write_list(path: Location, name: str, items: Iterable[str], **more: int) -> None:
    """One JSON object, with a list under `name`. Each item is JSON already."""
    rest, comma = iter(items), ""
    with path.open("wb") as file:
        file.write(json.dumps({**more, name: []})[:-2].encode())
        while piece := [*islice(rest, _PIECE)]:
            file.write((comma + ",".join(piece)).encode())
            comma = ","
        file.write(b"]}")


def scores(ranked: "Ranked") -> Iterator[str]:
    """By columns, which is several times as fast as making lists of each pair."""
    columns = *ranked.files.T, *ranked.rows.T, ranked.scores
    for begin in range(0, len(ranked), _PIECE):
        for a, b, row, other, score in zip(*(each[begin : begin + _PIECE].tolist() for each in columns), strict=True):
            yield f"[[{a},{row}],[{b},{other}],{score}]"


def permuted(
    groups: Sequence[Sequence["Record"]], sizes: Sequence[int]
) -> tuple[NDArray[np.uint8], list[NDArray[np.int64]]]:
    """The mask, and for each of two parties the new place of each record. A matched pair shares a place."""
    chance = np.random.default_rng(randbits(256))  # never seeded: a party must not tell which of its records matched
    shared = chance.permutation(min(sizes))[: len(groups)]
    mask, permutations = np.zeros(min(sizes), np.uint8), []
    mask[shared] = 1
    for party, size in enumerate(sizes):
        places = np.full(size, -1, np.int64)
        places[[group[party][1] for group in groups]] = shared
        places[places < 0] = chance.permutation(np.setdiff1d(np.arange(size), shared))
        permutations.append(places)
    return mask, permutations
