"""The steps of a project, in order, each done by the code that does it in a real one."""

import csv
import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from io import TextIOWrapper
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from encoding.encoder.custodian import Custodian
from encoding.encoder.errors import EncoderError
from encoding.encoder.extract import Extract
from encoding.encoder.files import atomic_write
from encoding.encoder.increments import UnchangedError
from encoding.encoder.mapping import Mapping
from encoding.encoder.options import OptionError, Values
from encoding.encoder.progress import Progress, silent
from encoding.encoder.records import Records
from encoding.encoder.rehearsal import agree
from encoding.encoder.repeats import seems_to_repeat
from encoding.encoder.results import read_results
from encoding.encoder.schema import DEFAULT_ENCODING, Schema, design, schema_class, shared_fields
from encoding.encoder.translation import as_text, id_texts, places

from ..pipeline import Outcome
from ..report import Truth, build, render
from .batches import BASE, MOST_INCREMENTS, growing, most_people, steadiness
from .inputs import about, losses, parties_of, read_extract, read_mappings, read_truth
from .unit import Unit

_CALLS = re.compile(r"[(|!]")  # no formula reaches a function, a program or another file without one of these


def rehearse(
    files: Sequence[Path],
    out: Path,
    *,
    truth: Path | None = None,
    mappings: Path | None = None,
    repeats: Collection[str] = (),
    encoding: str = DEFAULT_ENCODING,
    options: Values | None = None,
    increments: int = 0,
    base: float = BASE,
    seed: int = 0,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Writes links.csv, report.json and report.html to `out`, and returns the report. The keys come from `seed`."""
    parties = parties_of(files, repeats)
    schema_class(encoding)
    if not 0 <= increments <= MOST_INCREMENTS:
        raise EncoderError(f"The number of increments must be from 0 to {MOST_INCREMENTS}.")
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".rehearsal-", dir=out) as scratch:
        stage = _Stage(Path(scratch), progress)
        extracts = stage.read(files, read_mappings(mappings, parties), repeats)
        if encoding != DEFAULT_ENCODING:
            with stage.timed("encode"):
                draft = stage.design(parties, extracts, [[each.records for each in extracts]], encoding, options)
                extracts = [*map(draft.extended, extracts, files)]
        for party, extract in zip(parties, extracts, strict=True):
            stage.parties[party] = {"mapping": extract.mapping.to_dict(), "notes": extract.notes}
        records = {party: extract.records for party, extract in zip(parties, extracts, strict=True)}
        true_persons = read_truth(truth, records) if truth else None  # now, so that a bad file is refused at once
        with stage.timed("encode"):
            rounds = [*zip(*(growing(each, increments, seed, base) for each in records.values()), strict=True)]
        with stage.timed("agree"):
            schema = stage.design(parties, extracts, rounds, encoding, options)
            custodians = agree(parties, schema, seed=seed)
        outcome = stage.play(custodians, rounds)
        rows = stage.translate(outcome, custodians, extracts, out / "links.csv")
        with stage.timed("report"):
            known = None if true_persons is None else Truth(rows, true_persons)
            report = build(outcome, seconds=stage.seconds, truth=known)
            page = render(report, title="Rehearsal")

    report |= {
        "parties": stage.parties,
        "schema": schema.to_dict(),
        "runs": stage.runs,
        "seconds": {step: round(seconds, 3) for step, seconds in stage.seconds.items()},
    }
    with atomic_write(out / "report.html") as file:
        file.write(page.encode())
    with atomic_write(out / "report.json") as file:
        file.write(json.dumps(report, indent=2).encode())
    return report


def _key(cell: str) -> str:
    """Programs join the links by party and id, so these stay as given, unless a spreadsheet could run something."""
    return as_text(cell) if _CALLS.search(cell) else cell


class _Stage:
    """Holds what the steps share: the linkage unit, the clock, and what is learnt of each party."""

    def __init__(self, scratch: Path, progress: Progress) -> None:
        self.unit, self.progress = Unit(scratch, progress), progress
        self.runs: list[dict[str, Any]] = []
        self.seconds: dict[str, float] = {}
        self.parties: dict[str, dict[str, Any]] = {}

    @contextmanager
    def timed(self, step: str) -> Iterator[None]:
        start = perf_counter()
        yield
        self.seconds[step] = self.seconds.get(step, 0) + perf_counter() - start

    def _progress_of(self, party: str) -> Progress:
        return lambda stage, done, total: self.progress(f"{stage}: {party}", done, total)

    def read(self, files: Sequence[Path], mappings: Sequence[Mapping], repeats: Collection[str]) -> list[Extract]:
        extracts = []
        for path, mapping in zip(files, mappings, strict=True):
            with about(path), self.timed("encode"):
                answered = replace(mapping, repeats=path.stem in repeats or bool(mapping.repeats))
                extracts.append(read_extract(path, answered, self._progress_of(path.stem)))
            extracts[-1].notes.extend(losses(extracts[-1]))
            if not answered.repeats and seems_to_repeat(extracts[-1].records):
                extracts[-1].notes.append("Many records look like repeats. If they are, name this file in --repeats.")
        return extracts

    def design(
        self,
        parties: Sequence[str],
        extracts: Sequence[Extract],
        rounds: Sequence[Sequence[Records]],
        encoding: str,
        options: Values | None,
    ) -> Schema:
        """From the whole files, so that a rehearsal in increments has the same rules as one without.

        A level of generalisation comes from the base files, and then stays.
        """
        self.progress("Designing the schema", 0, 1)
        fields = shared_fields(extract.fields for extract in extracts) if len(extracts) > 1 else extracts[0].fields
        population = max(map(most_people, zip(*rounds, strict=True)))
        try:
            schema = design(encoding, fields, population, options=options, records=rounds[-1])
            groups = [(len(base.one_each), schema.small_groups(base.one_each)) for base in rounds[0]]
            return (
                design(encoding, fields, population, options=options, small_groups=groups) if groups[0][1] else schema
            )
        except OptionError:
            raise
        except EncoderError as error:
            held = (f"{party} has {', '.join(each.fields)}" for party, each in zip(parties, extracts, strict=True))
            raise EncoderError(f"{error} As mapped, {'; '.join(held)}. Name other columns in --map.") from None

    def play(self, custodians: Sequence[Custodian], rounds: Sequence[Sequence[Records]]) -> Outcome:
        """In each round every custodian uploads what is new, and a run follows."""
        outcomes: list[Outcome] = []
        for files in rounds:
            for custodian, records in zip(custodians, files, strict=True):
                with suppress(UnchangedError):
                    self._upload(custodian, records)
            start = perf_counter()
            with self.timed("link"):
                outcomes = [*outcomes[-1:], self.unit.link()]
            self.runs.append({"seconds": round(perf_counter() - start, 3), **outcomes[-1].update})
            if len(outcomes) > 1:
                self.runs[-1] |= steadiness(*outcomes)
        return outcomes[-1]

    def _upload(self, custodian: Custodian, records: Records) -> None:
        party, path = custodian.keys.custodian, self.unit.new_path()
        with self.timed("encode"), path.open("wb") as file:
            manifest = self.unit.manifest(party)
            receipt = custodian.encode(
                records, file, manifest=manifest, accept_losses=True, progress=self._progress_of(party)
            )
        self.progress(f"Checking the upload: {party}", 0, 1)
        with self.timed("verify"):
            self.unit.accept(path, custodian.received)
        self.parties[party] |= {
            "upload_bytes": self.parties[party].get("upload_bytes", 0) + path.stat().st_size,
            "unlinkable": len(receipt.unlinkable),
            "unlinkable_lines": records.lines[receipt.unlinkable[:100]].tolist(),
        }

    def translate(
        self, outcome: Outcome, custodians: Sequence[Custodian], extracts: Sequence[Extract], links: Path
    ) -> NDArray[np.int64]:
        """Writes the links from the results files, and returns every record's row in the run."""
        rows = []
        with self.timed("translate"), atomic_write(links) as file:
            text = TextIOWrapper(file, "utf-8", newline="")
            text.write("party,record_id,person_id\n")
            for custodian, extract in zip(custodians, extracts, strict=True):
                party, ids = custodian.keys.custodian, extract.records.ids
                results = read_results(self.unit.results(party))
                found = places(custodian.keys, results, ids, self._progress_of(party))
                persons = id_texts(results.person_ids[found])
                # The writer quotes only its own line end, and a spreadsheet also ends a row at a carriage return.
                breaks = any("\r" in each for each in ids)
                writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL if breaks else csv.QUOTE_MINIMAL)
                writer.writerows(zip([_key(party)] * len(ids), map(_key, ids), persons, strict=True))
                rows.append(outcome.rows_of(party, results.pseudonyms)[found])
            text.detach()
        return np.concatenate(rows)
