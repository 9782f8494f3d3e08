"""Anonlink's view of a linkage: scored pairs at a threshold that the user gives, and its greedy solver's groups."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from .blockings import Blocking, exact
from .filters import Filters, Floats
from .search import MOST_PAIRS, Pairs, Progress, TooManyPairsError, search

Record = tuple[int, int]
"""A file's number, and a row in it."""

_PIECE = 1 << 16


@dataclass(frozen=True)
class Ranked:
    """Pairs across files, best first. Ties go by the two files and then the two rows, which decides the groups."""

    scores: Floats
    files: NDArray[np.int32]  # by pair: the lower file, and the higher
    rows: NDArray[np.int32]  # by pair: the row in each
    comparisons: int

    def __len__(self) -> int:
        return len(self.scores)

    def __iter__(self) -> Iterator[tuple[Record, Record, float]]:
        """Makes Python's objects a piece at a time."""
        for begin in range(0, len(self), _PIECE):
            piece = (each[begin : begin + _PIECE].tolist() for each in (self.files, self.rows, self.scores))
            for (a, b), (row, other), score in zip(*piece, strict=True):
                yield (a, row), (b, other), score


def ranked_pairs(
    files: Sequence[Filters],
    threshold: float,
    *,
    blocking: Blocking = exact,
    limit: int = MOST_PAIRS,
    progress: Progress = lambda share, comparisons: None,
) -> Ranked:
    """Every pair from two different files whose Dice score reaches the threshold. The limit is for all together."""
    pairings = list(combinations(range(len(files)), 2))
    ends = np.cumsum([0, *(len(files[a]) * len(files[b]) + 1 for a, b in pairings)])
    made, found = [0] * len(pairings), list[Pairs]()

    def part_of(at: int) -> Progress:
        def report(share: float, comparisons: int) -> None:
            made[at] = comparisons
            progress(float(np.interp(share, [0, 1], ends[at : at + 2]) / ends[-1]), sum(made))

        return report

    for at, (a, b) in enumerate(pairings):
        room = limit - sum(map(len, found))
        try:
            found.append(
                Pairs.join(search(files[a], files[b], threshold, blocking=blocking, limit=room, progress=part_of(at)))
            )
        except TooManyPairsError:
            raise TooManyPairsError(limit) from None
    scores = np.concatenate([pairs.scores for pairs in found])
    order = np.argsort(-scores, kind="stable")
    rows = np.vstack([np.column_stack([pairs.left, pairs.right]).astype(np.int32) for pairs in found])
    between = np.repeat(np.array(pairings, np.int32), [len(pairs) for pairs in found], axis=0)
    return Ranked(scores[order], between[order], rows[order], sum(made))


def greedy_groups(ranked: Ranked) -> list[list[Record]]:
    """Walks the pairs, and joins two groups once every record of one has been paired with every record of the other."""
    groups: dict[Record, tuple[Record, ...]] = {}
    seen: defaultdict[Record, Counter[Record]] = defaultdict(Counter)  # by two groups' first records: their pairs
    for a, b, _ in ranked:
        ours, theirs = groups.get(a, (a,)), groups.get(b, (b,))
        if not {file for file, _ in ours}.isdisjoint(file for file, _ in theirs):
            continue  # two records of one file are never paired, so these groups can never join
        kept, gone = ours[0], theirs[0]
        seen[gone][kept] = seen[kept][gone] = seen[kept][gone] + 1
        if seen[kept][gone] == len(ours) * len(theirs):
            groups.update(dict.fromkeys(ours + theirs, ours + theirs))
            for other, count in seen.pop(gone).items():
                del seen[other][gone]
                if other != kept:
                    seen[other][kept] = seen[kept][other] = seen[kept][other] + count
    return sorted(sorted(group) for record, group in groups.items() if record == group[0])
