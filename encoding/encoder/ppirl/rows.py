"""A PPiRL row: the HMAC of each name code and generalised value. Zero is a gap."""

import hmac
from collections.abc import Mapping
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..alternative import Members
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


def members(values: Mapping[str, Column], key: bytes) -> Members:
    """`values` has a column for each member of a row, and a name's holds its words' codes."""
    hashed = {name: _hashed(name, column, key) for name, column in values.items()}
    return lambda records: {name: hashed[name][column.codes[records]] for name, column in values.items()}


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
