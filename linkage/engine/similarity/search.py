"""Finds the similar pairs of two sets of filters: all that reach a threshold, or each left row's best few."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..errors import LinkageError
from . import kernels
from .blockings import Blocking, Goal, Pass, exact
from .filters import Filters, Floats, Ints, aligned

MEASURES = ("dice", "jaccard")
MOST_PAIRS = 20_000_000  # 16 bytes each
PIECE_PAIRS = 1 << 20
_TASK_COMPARISONS = (1 << 22, 1 << 31)  # less is not worth a thread, and more would hold progress up for seconds
_NO_KEY = np.iinfo(np.int64).max

Progress = Callable[[float, int], None]
"""Takes the share of the search that is done, and the comparisons made so far."""


class TooManyPairsError(LinkageError):
    def __init__(self, limit: int) -> None:
        super().__init__(
            f"The comparison would keep more than {limit:,} pairs, which is the limit. Raise the threshold, or keep"
            " fewer pairs a record."
        )


@dataclass(frozen=True)
class Pairs:
    keys: Ints  # the left row, then the right row in the low 32 bits
    scores: Floats

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def left(self) -> Ints:
        return self.keys >> 32

    @property
    def right(self) -> Ints:
        return self.keys & 0xFFFFFFFF

    @classmethod
    def join(cls, pieces: "Iterator[Pairs] | list[Pairs]") -> "Pairs":
        """Each pair once, in the order of the rows."""
        pieces = [cls(np.empty(0, np.int64), np.empty(0)), *pieces]
        keys, firsts = np.unique(np.concatenate([piece.keys for piece in pieces]), return_index=True)
        return cls(keys, np.concatenate([piece.scores for piece in pieces])[firsts])


def search(
    left: Filters,
    right: Filters,
    threshold: float,
    *,
    k: int | None = None,
    measure: str = "dice",
    blocking: Blocking = exact,
    aim: float = 0,
    limit: int = MOST_PAIRS,
    progress: Progress = lambda share, comparisons: None,
) -> Iterator[Pairs]:
    """The pairs that score at least the threshold, each once, in pieces and in no promised order.

    With `k`, each left row keeps its k best, and of equals the lower right row. Two empty filters score 0.
    A blocking that loses pairs is tuned for the threshold, or for `aim` if that is higher.
    """
    if left.words.shape[1] != right.words.shape[1]:
        raise LinkageError("The filters differ in length, so they cannot be compared.")
    if not 0 <= threshold <= 1 or measure not in MEASURES or (k is not None and k < 1):
        raise LinkageError(f"Give a threshold from 0 to 1, a k of at least 1, and one of: {', '.join(MEASURES)}.")
    k = k if k and k < len(right) else 0
    if k * len(left) > limit:
        raise TooManyPairsError(limit)
    if len(left) and len(right):
        scanner = _Scanner(left, right, float(threshold), measure == "jaccard", k)
        dice = [2 * score / (1 + score) if measure == "jaccard" else score for score in (threshold, aim)]
        passes = blocking(left, right, Goal(dice[0], max(dice)))
        yield from _each_once(scanner.run(passes, progress), limit)
    else:
        progress(1, 0)


def _each_once(pieces: Iterator[tuple[Pairs, bool]], limit: int) -> Iterator[Pairs]:
    """Hands pieces straight on, except those whose pairs may come again, which wait until the end."""
    given, held, distinct, waiting = 0, [], 0, 0
    for piece, may_recur in pieces:
        if may_recur:
            held.append(piece)
            waiting += len(piece)
            if waiting > max(distinct, PIECE_PAIRS):
                held = [Pairs.join(held)]
                distinct, waiting = len(held[0]), 0
        else:
            given += len(piece)
        if given + distinct > limit:
            raise TooManyPairsError(limit)
        if not may_recur:
            yield piece
    rest = Pairs.join(held)
    if given + len(rest) > limit:
        raise TooManyPairsError(limit)
    yield from _in_pieces(rest)


def _in_pieces(pairs: Pairs) -> Iterator[Pairs]:
    for begin in range(0, len(pairs), PIECE_PAIRS):
        yield Pairs(pairs.keys[begin : begin + PIECE_PAIRS], pairs.scores[begin : begin + PIECE_PAIRS])


class _Scanner:
    def __init__(self, left: Filters, right: Filters, threshold: float, jaccard: bool, k: int) -> None:
        self._left, self._right = (left.words, left.counts), (right.words, right.counts)
        self._wanted, self._k = (threshold, jaccard, k), k
        self._best = np.full(len(left) * k, _NO_KEY), np.full(len(left) * k, threshold)

    def run(self, passes: Iterator[Pass], progress: Progress) -> Iterator[tuple[Pairs, bool]]:
        done, comparisons = 0.0, 0
        with ThreadPoolExecutor(kernels.THREADS) as pool:
            following = pool.submit(next, passes, None)
            while current := following.result():
                following = pool.submit(next, passes, None)  # prepared while this one is compared
                work = np.concatenate([[0], np.cumsum(current.highs - current.lows)])
                for task, piece in self._tasks(pool, current, work):
                    made = int(work[task.stop] - work[task.start])
                    done, comparisons = done + current.share * made / work[-1], comparisons + made
                    progress(min(done, 1), comparisons)
                    if len(piece):
                        yield piece, current.may_recur
                done += 0 if work[-1] else current.share
        progress(1, comparisons)
        keys, scores = (each[self._best[0] != _NO_KEY] for each in self._best)
        yield from ((piece, False) for piece in _in_pieces(Pairs(keys, scores)))

    def _tasks(self, pool: ThreadPoolExecutor, current: Pass, work: Ints) -> Iterator[tuple[slice, Pairs]]:
        """Cuts a pass by its comparisons, so that a huge block is split and many small ones go together."""
        step = int(np.clip(work[-1] // (4 * kernels.THREADS), *_TASK_COMPARISONS))
        cuts = np.unique(np.searchsorted(work, [*range(0, work[-1], step), work[-1]]))
        waiting = deque(slice(*ends) for ends in pairwise(cuts.tolist()))
        running: deque[tuple[slice, Future[Pairs | None]]] = deque()
        while waiting or running:
            while waiting and len(running) <= kernels.THREADS:
                running.append((waiting[0], pool.submit(self._scan, current, waiting.popleft())))
            task, future = running.popleft()
            if (piece := future.result()) is None:
                middle = (task.start + task.stop) // 2
                waiting.extendleft([slice(middle, task.stop), slice(task.start, middle)])
            else:
                yield task, piece

    def _scan(self, current: Pass, task: slice) -> Pairs | None:
        """None where the pairs would not fit in a piece. One row's always do."""
        room = max(PIECE_PAIRS, len(current.order))
        keys, scores = self._best if self._k else (np.empty(room, np.int64), np.empty(room))
        ranges = current.rows[task], current.lows[task], current.highs[task], current.order
        tile = aligned(self._left[0].shape[1] * kernels.TILE)
        found = kernels.scan(self._left, self._right, ranges, self._wanted, (keys, scores), tile)
        return None if found == kernels.FULL else Pairs(keys[:found].copy(), scores[:found].copy())
