"""The compiled loops. They release the GIL and start no threads of their own, so they are safe after a fork.

Stored filters are copied into a tile word by word, so that one vector holds the same word of several filters. The
compiler then counts them with the widest popcount that the processor has, and no sum crosses a vector's lanes.
"""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from .filters import LANE_WORDS, Floats, Ints, Words

THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
TILE = 128  # filters; at 1,024 bits a tile is 16 kB, and stays in the first cache
BATCH = 2048  # queries; enough to repay filling a tile, and few enough for the second cache
FULL = -1
_STRIDE = 32  # tiles are filled to a multiple of the vector loop's step
_SHIFT = 20
_LOW = (1 << 32) - 1  # tells the compiler that a narrow multiplication will do
_TAKEN = -1


def _ctpop(_: Any, word: Any) -> Any:
    return numba.int64(numba.uint64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


_popcount: Any = intrinsic(_ctpop)


@numba.njit(inline="always")
def _score(common: int, total: int, jaccard: bool) -> float:
    if not common:
        return 0.0
    return common / (total - common) if jaccard else 2 * common / total


@numba.njit(inline="always")
def _keep(row: int, other: int, score: float, k: int, keys: Ints, scores: Floats, found: int) -> int:
    """Appends a pair, or with `k`, puts it in its place among the row's best, once however often it is offered."""
    key = row << 32 | other
    if not k:
        if found < len(keys):
            keys[found], scores[found] = key, score
        return found + 1
    place, last = row * k, row * k + k - 1
    while place <= last and (scores[place] > score or (scores[place] == score and keys[place] < key)):
        place += 1
    if place <= last and keys[place] != key:
        for moved in range(last, place, -1):
            keys[moved], scores[moved] = keys[moved - 1], scores[moved - 1]
        keys[place], scores[place] = key, score
    return found


@numba.njit(nogil=True, cache=True, error_model="numpy")
def scan(
    left: tuple[Words, Ints],
    right: tuple[Words, Ints],
    ranges: tuple[Ints, Ints, Ints, Ints],
    wanted: tuple[float, bool, int],
    out: tuple[Ints, Floats],
    tile: Words,
) -> int:
    """Compares each left row `rows[i]` with the right rows `order[lows[i]:highs[i]]`.

    With no `k`, the pairs that reach the threshold go to the start of `out`, and their number is returned, or FULL.
    With one, `out` holds each left row's k best so far, and starts as the threshold under the highest key.
    """
    (queries, query_counts), (stored, stored_counts) = left, right
    (rows, lows, highs, order), (threshold, jaccard, k), (keys, scores) = ranges, wanted, out
    words, found, end = queries.shape[1], 0, 0
    counts, commons = np.empty(TILE, np.int64), np.empty(TILE, np.int64)
    # A batch of queries is copied too. Scattered through a large file, each would be on a memory page of its own.
    batch, batch_counts, bars = np.empty((BATCH, words), np.uint64), np.empty(BATCH, np.int64), np.empty(BATCH)
    while end < len(rows):
        begin, low, high = end, lows[end], highs[end]
        while end < min(len(rows), begin + BATCH) and lows[end] == low and highs[end] == high:
            end += 1
        for at in range(end - begin if high > low else 0):
            row = rows[begin + at]
            for word in range(words):
                batch[at, word] = queries[row, word]
            batch_counts[at], bars[at] = query_counts[row], scores[row * k + k - 1] if k else threshold
        for start in range(low, high, TILE):
            size = min(TILE, high - start)
            width = -(-size // _STRIDE) * _STRIDE
            for place in range(size):
                other = order[start + place]
                counts[place] = stored_counts[other]
                for word in range(words):
                    tile[word * TILE + place] = stored[other, word]
            for at in range(end - begin):
                _count_tile(batch, at, tile, width, commons)
                while True:
                    place = _most_promising(commons, counts, size, width, batch_counts[at], bars[at], jaccard)
                    if place < 0:
                        break
                    score = _score(commons[place], batch_counts[at] + counts[place], jaccard)
                    commons[place] = _TAKEN
                    if score >= bars[at]:
                        row = rows[begin + at]
                        found = _keep(row, order[start + place], score, k, keys, scores, found)
                        bars[at] = scores[row * k + k - 1] if k else threshold
                if found > len(keys):
                    return FULL
    return found


@numba.njit(inline="always")
def _most_promising(commons: Ints, counts: Ints, size: int, width: int, count: int, bar: float, jaccard: bool) -> int:
    """The place in a tile that is furthest above the bar, or -1 if none can reach it.

    Dice >= t is common >= t / 2 * (a + b). In fixed point, and rounded down, that needs no division.
    """
    slope = max(int((bar / (1 + bar) if jaccard else bar / 2) * (1 << _SHIFT)) - 1, 0) & _LOW
    best = -1
    for place in range(width):
        lead = (commons[place] << _SHIFT) - slope * (counts[place] & _LOW)
        best = max(best, lead * TILE + place if place < size else -1)
    return best % TILE if best >= slope * count * TILE else -1


@numba.njit(inline="always")
def _count_tile(queries: Words, row: int, tile: Words, width: int, commons: Ints) -> None:
    # Unsigned indexes spare numba's test for negative ones, which would keep the loop from being vectorised.
    for lane in range(queries.shape[1] // LANE_WORDS):
        first, carried = np.uint64(lane * LANE_WORDS), -1 if lane else 0
        for place in range(width):
            common = commons[place] & carried
            for word in range(LANE_WORDS):
                at = first + np.uint64(word)
                common += _popcount(queries[row, at] & tile[at * np.uint64(TILE) + np.uint64(place)])
            commons[place] = common


@numba.njit(nogil=True, cache=True)
def sampled_bits(words: Words, positions: Ints) -> Ints:
    """By row: the number whose binary digits are the filter's bits at these positions."""
    values = np.empty(len(words), np.int64)
    for row in range(len(words)):
        value = 0
        for position in positions:
            value = value << 1 | np.int64(words[row, np.uint64(position >> 6)]) >> (position & 63) & 1
        values[row] = value
    return values
