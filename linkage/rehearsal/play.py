"""The steps of a project, in order, each done by the code that does it in a real one."""

import csv
import json
import os
import re
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from io import TextIOWrapper
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from encoding.encoder.custodian import Custodian
from encoding.encoder.errors import EncoderError
from encoding.encoder.extract import Extract
from encoding.encoder.files import atomic_write
from encoding.encoder.mapping import Mapping
from encoding.encoder.progress import Progress, silent
from encoding.encoder.records import Column
from encoding.encoder.rehearsal import agree
from encoding.encoder.repeats import seems_to_repeat
from encoding.encoder.results import read_results
from encoding.encoder.salted.schema import design_schema
from encoding.encoder.salted.spectrum import Spectrum
from encoding.encoder.schema import shared_fields
from encoding.encoder.translation import as_text, person_ids
from encoding.encoder.upload_file import verify_upload

from .. import pipeline
from ..engine.measures import measure
from .inputs import about, losses, parties_of, read_extract, read_mappings, read_truth

REPORT_VERSION = 1
_CALLS = re.compile(r"[(|!]")  # no formula reaches a function, a program or another file without one of these
_MOST_THREADS = 4  # each shard in hand takes about half a gigabyte


def rehearse(
    files: Sequence[Path],
    out: Path,
    *,
    truth: Path | None = None,
    mappings: Path | None = None,
    repeats: Collection[str] = (),
    seed: int = 0,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Writes links.csv and report.json to `out`, and returns the report. The keys come from `seed`."""
    parties = parties_of(files, repeats)
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".rehearsal-", dir=out) as scratch:
        stage = _Stage(Path(scratch), progress)
        extracts = stage.read(files, read_mappings(mappings, parties), repeats)
        records = {party: extract.records for party, extract in zip(parties, extracts, strict=True)}
        true_persons = read_truth(truth, records) if truth else None  # now, so that a bad file is refused at once
        custodians = stage.agree(parties, extracts, seed)
        uploads = [stage.upload(*party) for party in zip(custodians, extracts, strict=True)]
        report, results = stage.link(uploads)
        persons = stage.translate(custodians, extracts, results, out / "links.csv")

    schema = custodians[0].pack.schema
    report = {
        "version": REPORT_VERSION,
        "encoding": "salted",
        "parties": stage.parties,
        "schema": schema.to_dict(),
        **report,
        "seconds": {step: round(seconds, 3) for step, seconds in stage.seconds.items()},
    }
    if true_persons is not None:
        report["measured"] = measure(Column.of(persons).codes, true_persons)
    with atomic_write(out / "report.json") as file:
        file.write(json.dumps(report, indent=2).encode())
    return report


def _key(cell: str) -> str:
    """Programs join the links by party and id, so these stay as given, unless a spreadsheet could run something."""
    return as_text(cell) if _CALLS.search(cell) else cell


class _Stage:
    """Holds what the steps share: a scratch folder, the clock, and what is learnt of each party."""

    def __init__(self, scratch: Path, progress: Progress) -> None:
        self.scratch, self.progress = scratch, progress
        self.seconds: dict[str, float] = {}
        self.parties: dict[str, dict[str, Any]] = {}

    @contextmanager
    def _timed(self, step: str) -> Iterator[None]:
        start = perf_counter()
        yield
        self.seconds[step] = self.seconds.get(step, 0) + perf_counter() - start

    def _progress_of(self, party: str) -> Progress:
        return lambda stage, done, total: self.progress(f"{stage}: {party}", done, total)

    def read(self, files: Sequence[Path], mappings: Sequence[Mapping], repeats: Collection[str]) -> list[Extract]:
        extracts = []
        for path, mapping in zip(files, mappings, strict=True):
            with about(path), self._timed("encode"):
                answered = replace(mapping, repeats=path.stem in repeats or bool(mapping.repeats))
                extracts.append(read_extract(path, answered, self._progress_of(path.stem)))
            extracts[-1].notes.extend(losses(extracts[-1]))
            if not answered.repeats and seems_to_repeat(extracts[-1].records):
                extracts[-1].notes.append("Many records look like repeats. If they are, name this file in --repeats.")
            self.parties[path.stem] = {"mapping": extracts[-1].mapping.to_dict(), "notes": extracts[-1].notes}
        return extracts

    def agree(self, parties: Sequence[str], extracts: Sequence[Extract], seed: int) -> list[Custodian]:
        self.progress("Choosing the rules", 0, 1)
        with self._timed("agree"):
            fields = shared_fields(extract.fields for extract in extracts) if len(extracts) > 1 else extracts[0].fields
            parts = {part for field in fields for part in field.parts}
            spectra = [Spectrum.of(extract.records, parts) for extract in extracts]
            population = max(len(extract.records.one_each) for extract in extracts)
            try:
                schema = design_schema(fields, population, spectra=spectra)
            except EncoderError as error:
                held = (f"{party} has {', '.join(each.fields)}" for party, each in zip(parties, extracts, strict=True))
                raise EncoderError(f"{error} As mapped, {'; '.join(held)}. Name other columns in --map.") from None
            return agree(parties, schema, seed=seed)

    def upload(self, custodian: Custodian, extract: Extract) -> Path:
        party = custodian.keys.custodian
        path = self.scratch / f"{party}.upload"
        with self._timed("encode"), path.open("wb") as file:
            receipt = custodian.encode(extract.records, file, progress=self._progress_of(party))
        self.progress(f"Checking the upload: {party}", 0, 1)
        with self._timed("verify"):
            verify_upload(path, custodian.received)
        self.parties[party] |= {
            "upload_bytes": path.stat().st_size,
            "unlinkable": len(receipt.unlinkable),
            "unlinkable_lines": extract.records.lines[receipt.unlinkable[:100]].tolist(),
        }
        return path

    def link(self, uploads: Sequence[Path]) -> tuple[dict[str, Any], list[Path]]:
        results = [path.with_suffix(".results") for path in uploads]
        with self._timed("link"):
            shards = [self.scratch / f"{shard}.pairs" for shard in range(pipeline.shard_count(uploads))]
            self.progress("Comparing", 0, len(shards))
            with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as workers:
                steps = workers.map(lambda n: pipeline.compare(uploads, n, len(shards), shards[n]), range(len(shards)))
                for done, _ in enumerate(steps, 1):
                    self.progress("Comparing", done, len(shards))
            self.progress("Classifying and clustering", 0, 1)
            pairs = self.scratch / "all.pairs"
            return pipeline.decide(uploads, shards, id_key=bytes(32), results=results, pairs=pairs), results

    def translate(
        self, custodians: Sequence[Custodian], extracts: Sequence[Extract], results: Sequence[Path], links: Path
    ) -> list[str]:
        """Writes the links, and returns every record's person id."""
        everyone: list[str] = []
        with self._timed("translate"), atomic_write(links) as file:
            text = TextIOWrapper(file, "utf-8", newline="")
            writer = csv.writer(text, lineterminator="\n")
            writer.writerow(["party", "record_id", "person_id"])
            for custodian, extract, path in zip(custodians, extracts, results, strict=True):
                party, ids = custodian.keys.custodian, extract.records.ids
                persons = [*person_ids(custodian.keys, read_results(path), ids, self._progress_of(party))]
                writer.writerows(zip([_key(party)] * len(ids), map(_key, ids), persons, strict=True))
                everyone += persons
            text.detach()
        return everyone
