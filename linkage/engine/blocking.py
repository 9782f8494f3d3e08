"""Block and compare salted CLKs: sorted tags find the pairs, and one XOR a tag gives their distances.

Sorting plain words is several times as fast as an argsort, so everything here is packed into 64 bits:

    an index word   39 bits of a tag | row within its part (20) | slot (5)
    a sighting      first row (27) | second row (27) | first slot (5) | second slot (5)

Sightings come by tag, and are compared by row, so that each row is read about once however large the files are.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, pairwise

import numpy as np
from numpy.typing import NDArray

from .errors import LinkageError
from .pairs import Candidates

Rows = NDArray[np.void]
"""One file: a structured array with `tags` by record and slot, and `clks` by record, slot and word."""

Measure = Callable[[NDArray[np.uint64]], NDArray[np.int8]]
"""From the XOR of pairs of CLKs to each field's distance."""

Words = NDArray[np.uint64]
Part = tuple[int, Words]
"""A part of an index: its first row, and a word for each of its entries, ascending."""

MOST_ROWS = 1 << 27
PART_ROWS = 1 << 20  # building a part takes 8 bytes for each entry
BLOCK_ENTRIES = 1 << 23  # a block's memory is about 40 bytes for each of these
_LOW = (1 << 25) - 1
_CHUNK = 1 << 15
_CHANCE_RUN = 4  # more tags of one file than this never agree by chance on the bits that are indexed


def index_parts(pieces: Iterable[NDArray[np.uint64]], rows: int, slots: int) -> Iterator[Words]:
    """Takes one file's tags, by row and slot, in pieces of any size."""
    pieces, piece = iter(pieces), np.empty((0, slots), np.uint64)
    for first in range(0, rows, PART_ROWS):
        words, done = np.empty((min(PART_ROWS, rows - first), slots), np.uint64), 0
        while done < len(words):
            taken, piece = np.split(piece if len(piece) else next(pieces), [len(words) - done])
            here = np.bitwise_and(taken, ~np.uint64(_LOW), out=words[done : done + len(taken)])
            here |= np.arange(done, done + len(taken), dtype=np.uint64)[:, None] << 5
            here |= np.arange(slots, dtype=np.uint64)
            done += len(taken)
        words.reshape(-1).sort()
        yield words.reshape(-1)


def block_count(sizes: Sequence[int], slots: int) -> int:
    if sum(sizes) > MOST_ROWS:
        raise LinkageError(f"A run can link at most {MOST_ROWS:,} people in all its files together.")
    # With many files, one entry makes many sightings.
    return max(1, -(-sum(sizes) * slots * max(len(sizes) // 3, 1) // BLOCK_ENTRIES))


def block(parts: Sequence[Part], files: int, number: int = 0, blocks: int = 1) -> Words:
    """The sightings in one range of tags, ascending. A few are by chance, as only part of each tag is indexed."""
    low, high = ((end << 39) // blocks << 25 for end in (number, number + 1))
    slices = [(row, _between(words, low, high)) for row, words in parts]
    if sum(len(words) for _, words in slices) > _LOW:
        raise LinkageError("An upload's tags are not evenly spread, so the encoder did not make it. Upload it again.")
    words = np.concatenate([np.empty(0, np.uint64), *(words for _, words in slices)])
    entries = words.astype(np.uint32) & _LOW
    for (row, _), (start, end) in zip(slices, pairwise(np.cumsum([0, *(len(w) for _, w in slices)])), strict=True):
        entries[start:end] += row << 5
    words &= ~np.uint64(_LOW)
    words |= np.arange(len(words), dtype=np.uint32)
    words.sort()
    close, found = np.flatnonzero(words[1:] ^ words[:-1] <= _LOW), []
    for gap in count(1):
        found.append(_sightings(*(entries.take((words.take(at) & _LOW).view(np.int64)) for at in (close, close + gap))))
        close = close[close + gap + 1 < len(words)]
        close = close[words.take(close) ^ words.take(close + gap + 1) <= _LOW]
        if not len(close):
            break
        if gap > files * _CHANCE_RUN:
            raise _repeated_tag()
    sightings = np.concatenate(found)
    sightings.sort()
    return sightings


def share_of(blocks: Sequence[Words], shard: int, shards: int) -> Words:
    """One range of first rows, from every block. Each block is a fair sample, so the first shows where to cut."""
    sample = blocks[0]
    cuts = [int(sample[len(sample) * n // shards]) >> 37 << 37 if len(sample) else 0 for n in range(1, shards)]
    low, high = [0, *cuts, 1 << 64][shard : shard + 2]
    sightings = np.concatenate([_between(words, low, high) for words in blocks])
    sightings.sort()
    return sightings


def look_up(tags: NDArray[np.uint64], parts: Iterable[Part]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Takes a few rows' tags. Gives each of their entries that may be in the index, and the entry that it met there.

    An entry is its row, then its slot in 5 bits.
    """
    found = [(np.empty(0, np.int64), np.empty(0, np.int64))]
    parts = [*parts]
    for number, wanted in enumerate(index_parts([tags], *tags.shape)):
        for row, words in parts:
            own, at = wanted, _search(words, wanted & ~np.uint64(_LOW))
            for _ in range(_CHANCE_RUN + 1):
                hits = np.flatnonzero((at < len(words)) & (words.take(at, mode="clip") ^ own <= _LOW))
                own, at = own[hits], at[hits]
                entries = (own & _LOW).view(np.int64), (words.take(at) & _LOW).view(np.int64)
                found.append((entries[0] + (number * PART_ROWS << 5), entries[1] + (row << 5)))
                at += 1
            if len(at):
                raise _repeated_tag()
    return np.concatenate([own for own, _ in found]), np.concatenate([met for _, met in found])


def compare_entries(
    first: Rows, second: Rows, own: NDArray[np.int64], met: NDArray[np.int64], measure: Measure
) -> Candidates:
    """Takes entries of two files, in pairs. The records are numbered through both."""
    return compare([first, second], np.sort(_sightings(own, met + (len(first) << 5))), measure)


def compare(files: Sequence[Rows], sightings: Words, measure: Measure) -> Candidates:
    starts = np.cumsum([0, *map(len, files)])
    parts = []
    for begin in range(0, max(len(sightings), 1), _CHUNK):
        words = sightings[begin : begin + _CHUNK].view(np.int64)
        first, second = words >> 37 & MOST_ROWS - 1, words >> 10 & MOST_ROWS - 1
        first_file, second_file = (np.searchsorted(starts, rows, "right") - 1 for rows in (first, second))
        tags, clks = _entries(files, first_file, first - starts[first_file], words >> 5 & 31)
        other_tags, other_clks = _entries(files, second_file, second - starts[second_file], words & 31)
        real = np.flatnonzero(tags == other_tags)
        if (first_file == second_file)[real].any():
            raise _repeated_tag()
        distances = measure(clks ^ other_clks).take(real, axis=0)
        parts.append(Candidates.of((first << 32 | second)[real], np.ones(len(real), np.uint8), distances))
    return Candidates.merge(parts)


def compare_shard(files: Sequence[Rows], measure: Measure, shard: int = 0, shards: int = 1) -> Candidates:
    """All the steps at once, for files in memory."""
    parts = [
        (int(start) + number * PART_ROWS, words)
        for rows, start in zip(files, np.cumsum([0, *map(len, files)]), strict=False)
        for number, words in enumerate(index_parts([rows["tags"]], *rows["tags"].shape))
    ]
    blocks = block_count([*map(len, files)], files[0]["tags"].shape[1])
    sightings = [block(parts, len(files), number, blocks) for number in range(blocks)]
    return compare(files, share_of(sightings, shard, shards), measure)


def _between(words: Words, low: int, high: int) -> Words:
    start, end = (len(words) if bound >> 64 else np.searchsorted(words, np.uint64(bound)) for bound in (low, high))
    return words[start:end]


def _search(words: Words, wanted: Words) -> NDArray[np.intp]:
    """`np.searchsorted`, in half the time: tags are evenly spread, so the size of a miss tells where to look next."""
    density = len(words) / 2.0**64
    at = (wanted * density).astype(np.intp)
    for _ in range(3):
        at += ((wanted - words.take(at, mode="clip")).view(np.int64) * density).astype(np.intp)
    at = (at - 16).clip(0)
    for step in (16, 8, 4, 2, 1):
        at += step * (words.take(at + step - 1, mode="clip") < wanted)
    below = words.take(at - 1, mode="clip") < wanted
    lost = np.flatnonzero(~below | (words.take(at, mode="clip") < wanted))
    at[lost] = np.searchsorted(words, wanted[lost])
    return at


def _sightings(first: NDArray[np.integer], second: NDArray[np.integer]) -> Words:
    a, b = first.astype(np.uint64), second.astype(np.uint64)
    return np.asarray(a >> 5 << 37 | b >> 5 << 10 | (a & 31) << 5 | b & 31, np.uint64)


def _entries(
    files: Sequence[Rows], file_of: NDArray[np.intp], rows: NDArray[np.int64], slots: NDArray[np.int64]
) -> tuple[Words, Words]:
    """The tags and CLKs of these entries."""
    words = files[0]["clks"].shape[2]
    tags, clks = np.empty(len(rows), np.uint64), np.empty(len(rows), f"V{8 * words}")
    numbers = np.flatnonzero(np.bincount(file_of)).tolist()
    for number in numbers:
        here = np.flatnonzero(file_of == number) if len(numbers) > 1 else slice(None)
        tags[here] = files[number]["tags"][rows[here], slots[here]]
        clks[here] = files[number]["clks"].view(clks.dtype)[..., 0][rows[here], slots[here]]
    return tags, clks.view(np.uint64).reshape(-1, words)


def _repeated_tag() -> LinkageError:
    return LinkageError("An upload holds the same tag twice, so the encoder did not make it. Upload it again.")
