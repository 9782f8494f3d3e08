"""The rehearsal behind a forecast, through the real cleaning, encoding and engine. No Django."""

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
from encoding.encoder.salted.schema import design_schema
from encoding.encoder.salted.spectrum import Spectrum

from ..engine.blocking import compare_shard
from ..engine.linking import link
from ..engine.measures import measure
from ..engine.pairs import Evidence
from ..rehearsal.inputs import read_truth
from ..synthetic import write_set

VERSION = 1
MOST_FILES = 5
MOST_RECORDS = 60_000  # in all files together, before small files are topped up
FEWEST_RECORDS = 1_000  # in a file that has as many
OVERLAP = 0.5
NOISES = {"usual": 1.0, "messy": 2.0}

Json = dict[str, Any]


def forecast(question: Json) -> Json:
    """The same question always gets the same answer."""
    files = sorted(question["files"], key=lambda file: -file["records"])[:MOST_FILES]
    real = [file["records"] for file in files]
    scale = min(1, MOST_RECORDS / sum(real))
    sizes = [max(round(records * scale), min(records, FEWEST_RECORDS)) for records in real]
    result: Json = {
        "version": VERSION,
        "records": sizes,
        "total": sum(sizes),
        "smaller_by": round(sum(file["records"] for file in question["files"]) / sum(sizes), 1),
        "without_profile": sum(file["completeness"] is None for file in files),
        "overlap": OVERLAP,
    }
    fields, population = [*map(Field, question["fields"])], question["population"]
    for name, noise in NOISES.items():
        parties, truth = _invent(fields, sizes, noise)
        random = np.random.default_rng(0)
        parties = [_thinned(own, file["completeness"] or {}, random) for own, file in zip(parties, files, strict=True)]
        # Which records can be linked depends on the real population, as that decides which values are rare.
        trial = _Trial(parties, truth, fields, population, question["rarity_limit"])
        quality = trial.quality()
        if scale < 1:  # But who meets a stranger depends on how nearly the files fill the population.
            trial = _Trial(parties, truth, fields, max(round(population * scale), *sizes), question["rarity_limit"])
        result[name] = quality | trial.privacy()
    return result


class _Trial:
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
        return {"precision": measured["precision"], "recall": measured["recall"], "unlinkable": unlinkable}

    def privacy(self) -> Json:
        pairs = np.stack([self.candidates.first, self.candidates.second])
        strangers = pairs[:, self.truth[pairs[0]] != self.truth[pairs[1]]]
        return {
            "pairs_per_record": self._per_record(strangers.size),
            "exposed": self._per_record(len(np.unique(strangers))),
        }

    def _per_record(self, count: int) -> float:
        return round(count / len(self.truth), 6)


def _invent(fields: Sequence[Field], sizes: Sequence[int], noise: float) -> tuple[list[Records], NDArray[np.int64]]:
    with TemporaryDirectory(prefix="veilmatch-forecast-") as folder:
        paths = write_set(Path(folder), rows=sizes, overlap=OVERLAP, noise=noise, fields=fields)
        parties = {path.stem: load_extract(path, fields, Mapping(repeats=False)).records for path in paths}
        return [*parties.values()], read_truth(Path(folder, "truth.csv"), parties)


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
