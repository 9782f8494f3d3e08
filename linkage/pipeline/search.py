"""Find and compare the candidate pairs of stored uploads: all in steps, or those of a few fresh rows at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from encoding.encoder.container import PIECE_BYTES
from encoding.encoder.holding import Holding
from encoding.encoder.tables import Location
from encoding.encoder.upload_file import open_upload

from ..engine import blocking
from ..engine.matchers import Matcher, SaltedMatcher, matcher_of, uploaded_decoys
from ..engine.pairs import Candidates, Evidence
from .bundle import Bundle, write_bundle

_FRESH_ROWS = 1 << 16  # looked up at a time


@dataclass(frozen=True)
class Stored:
    upload: Location
    index: Location


def index(upload: Location, out: Location) -> None:
    """Sorts an upload's tags. An encoding without tags gets an empty index."""
    opened = open_upload(upload)
    matcher, table = matcher_of(opened.header.schema), opened.tables["rows"]
    parts: Iterator[blocking.Words] = iter(())
    if isinstance(matcher, SaltedMatcher):
        parts = blocking.index_parts((rows["tags"] for rows in table.pieces(PIECE_BYTES)), table.count, matcher.slots)
    write_bundle(out, ((f"part.{number * blocking.PART_ROWS}", words) for number, words in enumerate(parts)))


class Search:
    """Works with any matcher. The steps take each stored file by itself, with its dead rows; `gather` drops those."""

    blocks = 0

    def __init__(self, matcher: Matcher, holdings: Sequence[Holding]) -> None:
        self.matcher, self.holdings = matcher, holdings
        self.uploads = [upload for holding in holdings for upload in holding.uploads]
        self.starts = np.cumsum([0, *map(len, holdings)])

    @property
    def shards(self) -> int:
        return self.matcher.shard_count(self._files)

    @property
    def _files(self) -> list[NDArray[np.void]]:
        return [upload.rows for upload in self.uploads if upload.header.persons]

    def block(self, number: int) -> blocking.Words:
        raise NotImplementedError

    def compare(self, shard: int, blocks: Sequence[blocking.Words]) -> Candidates:
        return self.matcher.compare(self._files, shard, self.shards)

    def decoys(self) -> Evidence:
        files = [holding.read(np.arange(len(holding))) for holding in self.holdings]
        return self.matcher.decoys(files, self._uploaded_decoys())

    def _uploaded_decoys(self) -> Evidence:
        return uploaded_decoys([holding.decoys for holding in self.holdings])

    def gather(self, shards: Sequence[Candidates]) -> Candidates:
        """All the shards' pairs, between live rows."""
        pairs = Candidates.merge(shards)
        if len(self.uploads) == len(self.holdings):
            return pairs
        rows = np.concatenate([self._rows_at(file, slice(None)) for file in range(len(self.holdings))])
        first, second = rows[pairs.first], rows[pairs.second]
        first[np.searchsorted(self.starts, first, "right") == np.searchsorted(self.starts, second, "right")] = -1
        return pairs.between(first, second)

    def of_fresh(self, fresh: NDArray[np.bool_]) -> list[Candidates]:
        """The pairs that have a fresh row. Two fresh rows are compared from the side of the earlier file."""
        found, marks = [], np.split(fresh, self.starts[1:-1])
        for own, other in permutations(range(len(self.holdings)), 2):
            rows = np.flatnonzero(marks[own]), np.flatnonzero(~marks[other] | (own < other))
            if all(map(len, rows)):
                files = [self.holdings[own].read(rows[0]), self.holdings[other].read(rows[1])]
                shards = self.matcher.shard_count(files)
                pairs = Candidates.merge([self.matcher.compare(files, at, shards, self._files) for at in range(shards)])
                numbers = np.append(rows[0] + self.starts[own], rows[1] + self.starts[other])
                found.append(pairs.between(numbers[pairs.first], numbers[pairs.second]))
        return found

    def _rows_at(self, file: int, places: NDArray[np.int64] | slice) -> NDArray[np.int64]:
        rows = self.holdings[file].row_at[places]
        return np.where(rows < 0, -1, rows + self.starts[file])


class IndexedSearch(Search):
    """Takes the pairs from the uploads' indexes, so that no step reads more than its own share."""

    def __init__(self, matcher: SaltedMatcher, holdings: Sequence[Holding], files: Sequence[Sequence[Stored]]) -> None:
        super().__init__(matcher, holdings)
        self._measure, self._stored = matcher.measure, files
        self.blocks = blocking.block_count([int(holding.starts[-1]) for holding in holdings], matcher.slots)

    @property
    def shards(self) -> int:
        return self.blocks

    def block(self, number: int) -> blocking.Words:
        starts = np.cumsum([0, *(holding.starts[-1] for holding in self.holdings)]).tolist()
        parts = [(start + row, words) for file, start in enumerate(starts[:-1]) for row, words in self._parts(file)]
        return blocking.block(parts, len(self.uploads), number, self.blocks)

    def compare(self, shard: int, blocks: Sequence[blocking.Words]) -> Candidates:
        return blocking.compare(self._files, blocking.share_of(blocks, shard, self.shards), self._measure)

    def of_fresh(self, fresh: NDArray[np.bool_]) -> list[Candidates]:
        found, marks = [], np.split(fresh, self.starts[1:-1])
        for own, holding in enumerate(self.holdings):
            every = np.flatnonzero(marks[own])
            for first in range(0, len(every), _FRESH_ROWS):
                rows = every[first : first + _FRESH_ROWS]
                encodings = holding.read(rows)
                for other in range(len(self.holdings)):
                    if other != own:
                        pairs, met = self._meet(encodings, other, None if own < other else marks[other])
                        numbers = np.append(rows + self.starts[own], met + self.starts[other])
                        found.append(pairs.between(numbers[pairs.first], numbers[pairs.second]))
        return found

    def decoys(self) -> Evidence:
        return self._uploaded_decoys()

    def _meet(
        self, encodings: NDArray[np.void], file: int, skipped: NDArray[np.bool_] | None
    ) -> tuple[Candidates, NDArray[np.int64]]:
        """Pairs of these rows with a file's, of which only those that the index names are read. Returns those too."""
        holding = self.holdings[file]
        own, met = blocking.look_up(encodings["tags"], self._parts(file))
        rows = holding.row_at[met >> 5]
        kept = rows >= 0 if skipped is None else (rows >= 0) & ~skipped[rows]
        rows, numbers = np.unique(rows[kept], return_inverse=True)
        met = numbers << 5 | met[kept] & 31
        return blocking.compare_entries(encodings, holding.read(rows), own[kept], met, self._measure), rows

    def _parts(self, file: int) -> list[blocking.Part]:
        return [
            (start + int(row), words)
            for stored, start in zip(self._stored[file], self.holdings[file].starts.tolist(), strict=False)
            for row, words in Bundle(stored.index).group("part").items()
        ]
