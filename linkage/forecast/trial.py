"""One rehearsal on invented people, through the real cleaning, encoding and engine. No Django."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from encoding.encoder.extract import load_extract
from encoding.encoder.fields import Field, Part
from encoding.encoder.mapping import Mapping
from encoding.encoder.profile import count_filled
from encoding.encoder.records import Records
from encoding.encoder.rehearsal import encode_in_order
from encoding.encoder.salted.atoms import ATOMS
from encoding.encoder.salted.schema import design_schema
from encoding.encoder.salted.spectrum import Spectrum

from ..engine.blocking import compare_shard
from ..engine.linking import link
from ..engine.measures import measure
from ..engine.pairs import Evidence
from ..rehearsal.inputs import read_truth
from ..synthetic import write_set

FEWEST_RECORDS = 1_000  # in a file that has as many
OVERLAP = 0.5
_RANKS = np.linspace(0.995, 0.005, 100)

Json = dict[str, Any]


class Trial:
    """The files encoded and compared, under rules that are fitted to them as real ones are to theirs."""

    def __init__(
        self,
        parties: Sequence[Records],
        truth: NDArray[np.int64],
        fields: Sequence[Field],
        population: int,
        limit: float,
    ) -> None:
        spectra = [Spectrum.of(records, [part for field in fields for part in field.parts]) for records in parties]
        schema = design_schema(fields, population, spectra=spectra, rarity_limit=limit)
        encoded = [
            encode_in_order(own, schema, shared_key=bytes(32), own_key=bytes([place + 1]) * 32)
            for place, own in enumerate(parties)
        ]
        rows, encodings = zip(*encoded, strict=True)
        self.truth, self.sizes, self.filters = truth, [*map(len, parties)], schema.layout.names
        self.candidates = compare_shard(rows, schema.layout.distances)
        self.decoys = np.concatenate([encoding.decoys for encoding in encodings])
        self.unlinkable = sum(len(encoding.unlinkable) for encoding in encodings)

    def quality(self) -> Json:
        decoys = Evidence(self.decoys["tags"], self.decoys["distances"])
        measured = measure(link(self.candidates, decoys, self.sizes, self.filters).persons, self.truth)
        unlinkable = self._per_record(self.unlinkable)
        return {name: measured[name] for name in ("precision", "recall", "f1")} | {"unlinkable": unlinkable}

    def privacy(self) -> Json:
        pairs = np.stack([self.candidates.first, self.candidates.second])
        strangers = pairs[:, self.truth[pairs[0]] != self.truth[pairs[1]]]
        return {
            "pairs_per_record": self._per_record(strangers.size),
            "exposed": self._per_record(len(np.unique(strangers))),
        }

    def _per_record(self, count: int) -> float:
        return round(count / len(self.truth), 6)


def invent(
    fields: Sequence[Field], files: Sequence[Json], sizes: Sequence[int], noise: float
) -> tuple[list[Records], NDArray[np.int64]]:
    with TemporaryDirectory(prefix="veilmatch-forecast-") as folder:
        paths = write_set(
            Path(folder), rows=sizes, overlap=OVERLAP, noise=noise, fields=fields, commonness=_commonness(files)
        )
        parties = {path.stem: load_extract(path, fields, Mapping(repeats=False)).records for path in paths}
        return [*parties.values()], read_truth(Path(folder, "truth.csv"), parties)


def _commonness(files: Sequence[Json]) -> dict[str, list[float]]:
    """By the first file whose profile can tell. With thin identifiers, nothing else matters as much."""
    found = {}
    for file in reversed(files):
        spectrum = Spectrum(file["records"], file["names"])
        for atom in map(ATOMS.__getitem__, file["names"]):
            if (shares := spectrum.frequencies(atom, _RANKS, file["records"])) is not None:
                found[str(atom.source)] = shares.tolist()
    return found


def thinned(parties: Sequence[Records], completeness: Sequence[dict[str, float] | None]) -> list[Records]:
    random = np.random.default_rng(0)
    return [_thinned(records, shares or {}, random) for records, shares in zip(parties, completeness, strict=True)]


def _thinned(records: Records, completeness: dict[str, float], random: np.random.Generator) -> Records:
    """Blanks values at random until no field is fuller than in the real file."""
    draws = {part: random.random(len(records)) for part in Part}
    kept: dict[Part, NDArray[np.bool_]] = {}
    for name, share in completeness.items():
        field = Field(name)
        stays = draws[field.parts[0]] < share * len(records) / max(count_filled(records, field), 1)
        kept |= {part: stays | kept.get(part, False) for part in field.parts}  # a birth year outlasts the whole date
    thinned = {part: column.without(~kept[part]) for part, column in records.parts.items() if part in kept}
    return replace(records, parts=records.parts | thinned)


def shrunk(files: Sequence[Json], most: int) -> list[int]:
    """Sizes that come to `most` in all, before small files are topped up."""
    scale = min(1, most / sum(file["records"] for file in files))
    return [max(round(file["records"] * scale), min(file["records"], FEWEST_RECORDS)) for file in files]
