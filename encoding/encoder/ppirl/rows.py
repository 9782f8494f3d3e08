"""A PPiRL row: the HMAC of each name code and generalised value. Zero is a gap."""

import hmac
from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..progress import Progress
from ..pseudonyms import sortable
from ..records import Column

MOST_WORDS = 5
ROW = np.dtype(
    [
        ("pseudonym", np.uint8, (16,)),
        ("name", "<u8", (MOST_WORDS,)),  # descending, so the order of the words is not sent
        ("phone", "<u8", (1,)),
        ("band", "<u8", (2,)),  # its own and the next, by which the site tells neighbouring bands
        ("place", "<u8", (1,)),
        ("sex", "<u8", (1,)),
    ]
)
_CHUNK = 1 << 16


class PpirlRows:
    """One file's encoding. `values` has a column for each member of a row, and a name's holds its words' codes."""

    def __init__(
        self,
        values: Mapping[str, Column],
        key: bytes,
        pseudonyms: NDArray[np.uint8],
        unlinkable: NDArray[np.intp],
        decoys: NDArray[np.void],
        progress: Progress,
    ) -> None:
        self.unlinkable, self.decoys = unlinkable, decoys
        self._pseudonyms, self._progress = pseudonyms, progress
        self._values = {name: (column.codes, _hashed(name, column, key)) for name, column in values.items()}

    def rows(self, only: NDArray[np.intp] | None = None) -> Iterator[NDArray[np.void]]:
        chosen = np.arange(len(self._pseudonyms)) if only is None else only
        order = chosen[np.argsort(sortable(self._pseudonyms[chosen]))]
        for first in range(0, len(order), _CHUNK):
            records = order[first : first + _CHUNK]
            chunk = np.zeros(len(records), ROW)
            for name, (codes, hashes) in self._values.items():
                chunk[name] = hashes[codes[records]]
            chunk[np.isin(records, self.unlinkable)] = 0
            chunk["pseudonym"] = self._pseudonyms[records]
            yield chunk
            self._progress("Encoding", first + len(records), len(order))


def _hashed(name: str, column: Column, key: bytes) -> NDArray[np.uint64]:
    """By distinct value."""

    @cache
    def keyed(token: str) -> int:
        return int.from_bytes(hmac.digest(key, f"{name}\x1f{token}".encode(), "sha256")[:8])

    hashes = np.zeros((len(column.values), *ROW[name].shape), np.uint64)
    for code, value in enumerate(column.values[1:], 1):
        if name == "band":
            words = [keyed(value), keyed(str(int(value) + 1))]
        else:
            words = sorted({*map(keyed, value.split()[: hashes.shape[1]])}, reverse=True)
        hashes[code, : len(words)] = words
    return hashes
