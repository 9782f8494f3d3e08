"""Runs each method through the real rehearsal and the real privacy audit."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

from encoding.encoder.audit import audit
from encoding.encoder.audit.people import People, identify, own_register
from encoding.encoder.classic.base import BLOCKING
from encoding.encoder.errors import EncoderError
from encoding.encoder.progress import Progress, silent
from encoding.encoder.schema import Schema, in_order, parts_of, schema_class, shared_fields

from ..engine import LinkageError
from ..rehearsal import rehearse
from ..rehearsal.inputs import about, parties_of, read_extract, read_mappings, read_truth
from ..synthetic import write_set
from .catalogue import Method

Json = dict[str, Any]

VERSION = 1


def compare(
    files: Sequence[Path],
    truth: Path,
    methods: Sequence[Method],
    scratch: Path,
    *,
    mappings: Path | None = None,
    repeats: Collection[str] = (),
    about_data: str = "",
    progress: Progress = silent,
) -> Json:
    """The figures, which hold only counts. A method that these files do not allow is listed with the reason."""
    if len(files) < 2:
        raise EncoderError("Give at least two files, one for each party.")
    bench, measured, left_out = _Bench(files, truth, scratch, mappings, repeats, progress), [], []
    for method in methods:
        named = {"label": method.label, "encoding": method.encoding, "options": dict(method.options)}
        try:
            measured.append(named | bench.measure(method))
        except (EncoderError, LinkageError) as error:
            left_out.append(named | {"reason": str(error)})
    if not measured:
        raise EncoderError(f"No method could run. {left_out[0]['label']}: {left_out[0]['reason']}")
    return {
        "version": VERSION,
        "data": about_data or ", ".join(path.name for path in files),
        "records": bench.records,
        "fields": [each.label for each in bench.fields],
        "methods": measured,
        "left_out": left_out,
    }


class _Bench:
    """Reads the files at once, so that a fault in them is not taken for a method's."""

    def __init__(
        self,
        files: Sequence[Path],
        truth: Path,
        scratch: Path,
        mappings: Path | None,
        repeats: Collection[str],
        progress: Progress,
    ) -> None:
        parties, self._extracts = parties_of(files, repeats), []
        for path, mapping in zip(files, read_mappings(mappings, parties), strict=True):
            with about(path):
                answered = replace(mapping, repeats=path.stem in repeats or bool(mapping.repeats))
                self._extracts.append(read_extract(path, answered, progress))
        read_truth(truth, {party: each.records for party, each in zip(parties, self._extracts, strict=True)})
        self._files, self._scratch, self._progress = files, scratch, progress
        self._rehearse = partial(rehearse, files, truth=truth, mappings=mappings, repeats=repeats)
        self._audits: dict[str, Json] = {}
        self.records = [len(each.records) for each in self._extracts]
        self.fields = in_order(shared_fields(each.fields for each in self._extracts))
        self._warm_up()

    def measure(self, method: Method) -> Json:
        if not schema_class(method.encoding).takes_fields:
            raise EncoderError("It has no fields that the audit could use. Its filters are of the classic kind.")

        def progress(stage: str, done: int, total: int) -> None:
            self._progress(f"{method.label}: {stage}", done, total)

        with TemporaryDirectory(prefix=".comparison-", dir=self._scratch) as out:
            start = process_time()
            report = self._rehearse(Path(out), encoding=method.encoding, options=method.options, progress=progress)
            seconds = process_time() - start
        privacy = self._audit(Schema.from_dict(report["schema"]), progress)
        return {
            **{name: report["measured"][name] for name in ("precision", "recall", "f1")},
            "reidentified": privacy["reidentified"],
            "attacks": {each["method"]: each["reidentified"] for each in privacy["attacks"]},
            "largest_group": max((size for each in privacy["visible_groups"] for size in each["largest"]), default=1),
            "fakes": sum(report["records"]) - sum(self.records),
            "cpu_seconds": round(seconds, 2),
            "bytes_a_record": round(
                sum(each["upload_bytes"] for each in report["parties"].values()) / sum(self.records)
            ),
        }

    def _audit(self, schema: Schema, progress: Progress) -> Json:
        """Once for methods that differ only in the server's search, as their uploads are the same."""
        sent = repr((schema.encoding, schema.options | {BLOCKING.name: None}))
        if sent not in self._audits:
            files = [each.records for each in map(schema.extended, self._extracts, self._files)]
            people = own_register([each.one_each for each in files], self._people.of_row, schema.parts)
            self._audits[sent] = audit(files, schema, people=people, progress=progress)
        return self._audits[sent]

    @cached_property
    def _people(self) -> People:
        """Who is who, as the audit by itself would find it."""
        return identify([each.records.one_each for each in self._extracts], None, parts_of(self.fields), self._progress)

    def _warm_up(self) -> None:
        """Or the first method that needs them would be charged for loading the libraries and the compiled kernels."""
        with TemporaryDirectory(prefix=".comparison-", dir=self._scratch) as folder:
            rehearse(write_set(Path(folder), rows=50), Path(folder), encoding="classic")
