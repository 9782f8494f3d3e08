"""A party's CLKs: from what it sends, into the vault, and out again for the search."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from encoding.encoder.classic.bloom import size_of
from encoding.encoder.classic.clkhash.extract import decoded_clk
from encoding.encoder.errors import EncoderError
from encoding.encoder.tables import Location

from ..engine.similarity.filters import Filters, Keys
from ..pipeline.bundle import Bundle, write_bundle


@dataclass(frozen=True)
class Clks:
    table: NDArray[np.uint8]  # by record: its CLK's bytes
    keys: Keys

    def __post_init__(self) -> None:
        if not len(self.table):
            raise EncoderError("The upload holds no CLKs.")

    @classmethod
    def of_records(cls, records: Sequence[Sequence[Any]], bits: int) -> Self:
        """Each record is a CLK in base64, followed by its block ids."""
        joined = bytearray()
        for place, record in enumerate(records):
            joined += decoded_clk(record[0], bits, place)
        counts = np.fromiter((len(record) - 1 for record in records), np.int64, len(records))
        ids = chain.from_iterable(record[1:] for record in records)
        values = np.fromiter(map(lru_cache(1 << 16)(_block_key), ids), np.uint64, int(counts.sum()))
        keys = Keys(np.repeat(np.arange(len(records)), counts), values)
        return cls(np.frombuffer(joined, np.uint8).reshape(-1, size_of(bits)), keys)

    @classmethod
    def of_bytes(cls, joined: bytes, count: int, size: int, bits: int) -> Self:
        if size != size_of(bits):
            raise EncoderError(f"Hash-Size is {size}, and this project's CLKs have {size_of(bits)} bytes.")
        if len(joined) != count * size:
            raise EncoderError(f"The body has {len(joined):,} bytes, which is not Hash-Count times Hash-Size.")
        return cls(np.frombuffer(joined, np.uint8).reshape(-1, size), Keys())

    @classmethod
    def open(cls, path: Location) -> Self:
        bundle = Bundle(path)
        return cls(bundle["table"], Keys(bundle["rows"], bundle["values"]))

    def write(self, path: Location) -> None:
        write_bundle(path, [("table", self.table), *vars(self.keys).items()])

    def filters(self) -> Filters:
        return Filters.of(self.table, self.keys)


def _block_key(block_id: str | int) -> int:
    """Ids are compared as text. Two that collide would only have more pairs compared."""
    return int.from_bytes(blake2b(str(block_id).encode(errors="surrogatepass"), digest_size=8).digest())
