"""Arrays inside stored files. On the site a file may be encrypted or remote, so only what is needed is read."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray


class Location(Protocol):
    """A path, or the site's stand-in for one. What it opens for writing need not be able to seek."""

    def open(self, mode: Any, /) -> Any: ...


@dataclass(frozen=True)
class Table:
    path: Location
    offset: int
    dtype: np.dtype[Any]
    count: int

    def read(self) -> NDArray[Any]:
        return self._runs([0], [self.count])

    def take(self, places: NDArray[np.integer]) -> NDArray[Any]:
        """Neighbouring places are read together, so ascending ones are quickest."""
        starts = np.flatnonzero(np.diff(places, prepend=-2) != 1)
        return self._runs(places[starts].tolist(), np.diff(starts, append=len(places)).tolist())

    def pieces(self, size_bytes: int) -> Iterator[NDArray[Any]]:
        """Each is overwritten by the next, as fresh memory is slow."""
        step = max(size_bytes // max(self.dtype.itemsize, 1), 1)
        buffer = np.empty(min(step, self.count), self.dtype)
        with self.path.open("rb") as file:
            file.seek(self.offset)
            for done in range(0, self.count, step):
                _fill(raw(piece := buffer[: self.count - done]), file)
                yield piece

    def mapped(self) -> NDArray[Any]:
        """Read-only. The site decrypts the whole file for this."""
        with self.path.open("rb") as file:
            return np.ndarray(self.count, self.dtype, np.memmap(file, np.uint8, "r"), self.offset)

    def _runs(self, starts: list[int], lengths: list[int]) -> NDArray[Any]:
        table, size = np.empty(sum(lengths), self.dtype), self.dtype.itemsize
        rest = raw(table)
        with self.path.open("rb") as file:
            for start, length in zip(starts, lengths, strict=True):
                file.seek(self.offset + start * size)
                _fill(rest[: length * size], file)
                rest = rest[length * size :]
        return table


def _fill(buffer: memoryview, file: Any) -> None:
    if file.readinto(buffer) < len(buffer):
        raise EOFError("A stored file is cut off.")


def raw(array: NDArray[Any]) -> memoryview:
    """An array's bytes, copied only if they do not lie together."""
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
