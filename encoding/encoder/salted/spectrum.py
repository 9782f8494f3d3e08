"""A file's spectrum: how many of its records have common values and how many rare ones, without saying which values."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..errors import EncoderError
from ..fields import Part
from ..records import Records
from .atoms import ATOMS, Atom, atoms_of
from .rows import Rows

VERSION = 1
SMALLEST_COUNT = 10
SMALLEST_FILE = 1_000  # a smaller one tells only which atoms it has
USUALLY_ELSEWHERE = 0.5
_HOME, _FEW_HOUSEMATES = "home", 0.02
# A value falls in the band of how many records have it: 1, 2, 3, 4 or 5, 6 or 7, and on by half octaves.
_BANDS = np.unique(np.ceil(2 ** (np.arange(62) / 2)))


@dataclass(frozen=True)
class Spectrum:
    records: int
    bands: dict[str, tuple[int, ...]]  # by atom that the file has, and for homes: the records in each band, or 0 if few

    @classmethod
    def of(cls, records: Records, parts: Collection[Part]) -> Self:
        records = records.one_each
        bands = {}
        for name, counts in _counts(Rows.of(records, parts)):
            if counts.any():
                totals = np.bincount(np.digitize(counts, _BANDS[1:]), counts).astype(np.int64)
                shown = np.trim_zeros(totals * (totals >= SMALLEST_COUNT), "b")
                bands[name] = tuple(shown.tolist()) if len(records) >= SMALLEST_FILE else ()
        return cls(len(records), bands)

    @property
    def housemates_elsewhere(self) -> float:
        """The share of people who are the file's only one at their home, so that any housemates are in other files.

        A file in which hardly anyone shares a home is not one of households.
        """
        if not sum(homes := self.bands.get(_HOME, ())):
            return USUALLY_ELSEWHERE
        alone = homes[0] / sum(homes)
        return alone if alone < 1 - _FEW_HOUSEMATES else 0

    def completeness(self, atom: Atom) -> float:
        if atom.name not in self.bands:
            return 0
        return sum(self.bands[atom.name]) / self.records if self.records >= SMALLEST_FILE else 1

    def frequencies(self, atom: Atom, quantiles: NDArray[np.float64], population: int) -> NDArray[np.float64] | None:
        """The frequencies of records' values at these quantiles from rare to common, if the file can tell."""
        totals = np.cumsum(self.bands.get(atom.name, ()))
        if not len(totals) or not totals[-1]:
            return None
        counts = (_BANDS[:-1] + _BANDS[1:] - 1) / 2
        bands: NDArray[np.intp] = np.searchsorted(totals, quantiles * totals[-1])
        return atom.frequency(counts, int(totals[-1]), population).take(bands)

    def to_dict(self) -> dict[str, Any]:
        return {"version": VERSION, "records": self.records, "bands": {name: [*b] for name, b in self.bands.items()}}

    @classmethod
    def from_dict(cls, data: Any) -> Self:
        match data:
            case {"version": int(version), "records": int(records), "bands": dict(bands)} if (
                version == VERSION
                and 0 < records < _BANDS[-1]
                and all(name in (*ATOMS, _HOME) and _are_counts(counts, records) for name, counts in bands.items())
            ):
                return cls(records, {name: tuple(counts) for name, counts in bands.items()})
        raise EncoderError("The counts of common and rare values are damaged, or from another version of Veilmatch.")


def _counts(rows: Rows) -> Iterator[tuple[str, NDArray[np.intp]]]:
    """How many records have each value of each atom, and live in each home: an address, or else a phone."""
    codes = {source: column.codes[: rows.records] for source, column in rows.columns.items()}
    for atom in atoms_of(codes):
        yield atom.name, np.bincount(atom.forms(rows.columns[atom.source]).codes[codes[atom.source]])[1:]
    address = [part for part in (Part.HOUSE_NUMBER, Part.ROAD, Part.POSTCODE) if part in codes and codes[part].any()]
    if home := address if Part.HOUSE_NUMBER in address else [Part.PHONE] * (Part.PHONE in codes):
        held = np.all([codes[part] != 0 for part in home], axis=0)
        keys = np.zeros(np.count_nonzero(held), np.int64)
        for part in home:
            keys = keys * len(rows.columns[part].values) + codes[part][held]
        yield _HOME, np.unique(keys, return_counts=True)[1]


def _are_counts(counts: Any, records: int) -> bool:
    return (
        isinstance(counts, list)
        and len(counts) < len(_BANDS)
        and all(type(count) is int and count >= 0 for count in counts)
        and sum(counts) <= records
    )
