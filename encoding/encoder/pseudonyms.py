"""The 128-bit names under which the server knows a custodian's records."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from .progress import Progress, silent
from .strings import hash_each

_STEP = 50_000

NAME = np.dtype("S16")  # sorts as its bytes do; a single item drops trailing zeros, so take bytes from an array
Names = NDArray[np.bytes_]


def pseudonyms(key: bytes, ids: Sequence[str], progress: Progress = silent) -> NDArray[np.uint8]:
    """Keyed BLAKE2b of each id, so a record keeps its pseudonym wherever it stands in the file."""
    names = np.empty((len(ids), 16), np.uint8)
    keyed = blake2b(key=key, digest_size=16)
    for start in range(0, len(ids), _STEP):
        progress("Making pseudonyms", start, len(ids))
        names[start : start + _STEP] = hash_each(keyed, ids[start : start + _STEP])
    return names


def sortable(names: NDArray[np.uint8]) -> Names:
    """One item for each 16 bytes."""
    return np.ascontiguousarray(names).view(NAME).reshape(-1)


def find(wanted: Names, ascending: Names) -> NDArray[np.int64]:
    """Each name's place, or -1."""
    if not len(ascending):
        return np.full(len(wanted), -1, np.int64)
    places = np.searchsorted(ascending, wanted).astype(np.int64).clip(max=len(ascending) - 1)
    return np.where(ascending[places] == wanted, places, -1)
