"""The pipeline's files: named arrays, and some facts about them.

    8 bytes    magic
    ...        each array, starting at a multiple of 64
    ...        JSON: the version, the facts, and each array's type, shape and offset
    8 bytes    length of the JSON, little-endian

The JSON is last, so that arrays can be made and written one at a time.
"""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from numpy.typing import NDArray

from encoding.encoder.tables import Location, raw

from ..engine import LinkageError

VERSION = 1
_MAGIC = b"VEILPIPE"

Arrays = Iterable[tuple[str, NDArray[Any]]]


def write_bundle(path: Location, arrays: Arrays, **facts: Any) -> None:
    contents, offset = {}, len(_MAGIC)
    with path.open("wb") as file:
        file.write(_MAGIC)
        for name, array in arrays:
            file.write(bytes(padding := -offset % 64))
            contents[name] = (dtype_to_descr(array.dtype), array.shape, offset + padding)
            file.write(raw(array))
            offset += padding + array.nbytes
        text = json.dumps({"version": VERSION, "facts": facts, "arrays": contents}).encode()
        file.write(text + len(text).to_bytes(8, "little"))


def named(group: str, arrays: Mapping[Any, Any]) -> Arrays:
    return ((f"{group}.{name}", np.asarray(array)) for name, array in arrays.items())


class Bundle:
    """The arrays are read-only, and mapped when the first is asked for."""

    def __init__(self, path: Location) -> None:
        self._path = path
        try:
            with path.open("rb") as file:
                if file.read(len(_MAGIC)) != _MAGIC:
                    raise ValueError
                end = file.seek(-8, 2)
                length = min(int.from_bytes(file.read(8), "little"), end)
                file.seek(end - length)
                contents = json.loads(file.read(length))
            if contents["version"] != VERSION:
                raise ValueError
        except ValueError:
            raise LinkageError("A stored file of this project is damaged, or from another version.") from None
        self.facts: dict[str, Any] = contents["facts"]
        self._arrays = contents["arrays"]

    @cached_property
    def _bytes(self) -> NDArray[np.uint8]:
        with self._path.open("rb") as file:
            return np.memmap(file, np.uint8, "r")

    def __getitem__(self, name: str) -> NDArray[Any]:
        descr, shape, offset = self._arrays[name]
        return np.ndarray(shape, descr_to_dtype(descr), self._bytes, offset)

    def group(self, group: str) -> dict[str, NDArray[Any]]:
        start = f"{group}."
        return {name.removeprefix(start): self[name] for name in self._arrays if name.startswith(start)}
