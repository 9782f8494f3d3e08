"""What every classic schema shares: a record is one filter, which the site can compare with any other."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..alternative import AlternativeSchema
from ..options import Option
from ..progress import Progress
from ..pseudonyms import sortable
from .bloom import BATCH_BITS, Packed

BLOCKING = Option(
    "blocking",
    "Search",
    "auto",
    "How the site finds similar filters.",
    {
        "auto": "Chosen by the size of the files",
        "exact": "Compare every pair",
        "multibit": "Multibit trees",
        "lsh": "Hamming LSH",
        "sorted_neighbourhood": "Sorted neighbourhood",
        "canopy": "Canopies",
    },
    group="Search",
)


@dataclass(frozen=True)
class FilterSchema(AlternativeSchema):
    """A row's `clk` is the filter's bytes, padded with zeros to whole words. One of all zeros is never linked."""

    @property
    @abstractmethod
    def bits(self) -> int: ...

    @property
    def words(self) -> int:
        return (self.bits + 63) // 64

    @property
    def block_keys(self) -> int:
        """The places in a row's `blocks`, where 0 is no key."""
        return 0

    @property
    def blocking(self) -> str:
        return str(self.options[BLOCKING.name])

    @property
    def field_words(self) -> dict[str, slice]:
        """Empty unless each field has words of `clk` to itself. Those are all zero where it is missing."""
        return {}

    @property
    def mirrored(self) -> bool:
        """Whether a row may hold the complement of its filter."""
        return False

    @property
    def row_dtype(self) -> np.dtype[np.void]:
        blocks = [("blocks", "<u8", (self.block_keys,))] if self.block_keys else []
        return np.dtype([("pseudonym", np.uint8, (16,)), ("clk", "<u8", (self.words,)), *blocks])

    @property
    def exposure(self) -> str:
        return (
            "The site can measure how alike any two records are, even within one file. With a population register,"
            " published attacks have used that to re-identify most people, and no hardening is known to rule it out."
            " Treat the upload as if whoever holds it could read it."
        )


class FilterRows:
    """One file's encoding. The rows are made as they are read."""

    def __init__(
        self,
        schema: FilterSchema,
        pseudonyms: NDArray[np.uint8],
        unlinkable: NDArray[np.intp],
        progress: Progress,
        filters: Callable[[NDArray[np.intp]], Packed],
        blocks: NDArray[np.uint64] | None = None,
    ) -> None:
        self._schema, self._pseudonyms, self._progress = schema, pseudonyms, progress
        self._filters, self._blocks = filters, blocks
        self.unlinkable = unlinkable
        self.decoys = np.empty(0, schema.decoy_dtype)  # the site can compare a file with itself

    def rows(self, only: NDArray[np.intp] | None = None) -> Iterator[NDArray[np.void]]:
        chosen = np.arange(len(self._pseudonyms)) if only is None else only
        order = chosen[np.argsort(sortable(self._pseudonyms[chosen]))]
        is_thin = np.zeros(len(self._pseudonyms), np.bool_)
        is_thin[self.unlinkable] = True
        step = BATCH_BITS // max(self._schema.bits, 1024)
        for first in range(0, len(order), step):
            records = order[first : first + step]
            chunk, filters = np.zeros(len(records), self._schema.row_dtype), self._filters(records)
            chunk["pseudonym"] = self._pseudonyms[records]
            chunk["clk"].view(np.uint8)[:, : filters.shape[1]] = filters
            chunk["clk"][is_thin[records]] = 0  # after the hardenings, which would make empty filters look alike
            if self._blocks is not None:
                chunk["blocks"] = self._blocks[records]
            yield chunk
            self._progress("Encoding", first + len(records), len(order))
