"""The site's part in a project, in a folder: it takes uploads, runs the pipeline's steps, and erases."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from encoding.encoder.holding import Holding
from encoding.encoder.manifest import Manifest, read_manifest, write_manifest
from encoding.encoder.pack import Pack
from encoding.encoder.progress import Progress, silent
from encoding.encoder.upload_file import open_upload, verify_upload

from .. import pipeline
from ..engine.linking import LIKELY
from ..pipeline import Decision, Job, Outcome, Stored

_MOST_THREADS = 4  # each step in hand takes about a third of a gigabyte


class Unit:
    def __init__(self, folder: Path, progress: Progress = silent) -> None:
        self.folder, self.progress = folder, progress
        self.uploads: dict[str, list[Path]] = {}  # by custodian
        self.runs = 0
        self._latest: Path | None = None
        self._numbers = count()

    def new_path(self) -> Path:
        return self.folder / f"{next(self._numbers)}.upload"

    def holding(self, custodian: str, *more: Path) -> Holding:
        return Holding([*map(open_upload, [*self.uploads.get(custodian, []), *more])])

    def manifest(self, custodian: str) -> Manifest | None:
        if custodian not in self.uploads:
            return None
        with (path := self.folder / "manifest").open("wb") as file:
            write_manifest(self.holding(custodian), file)
        return read_manifest(path)

    def accept(self, path: Path, pack: Pack) -> None:
        own = pack.recipient
        last = self.holding(own).header.number if own in self.uploads else 0
        pack = replace(pack, members=tuple(replace(member, last_upload=last) for member in pack.members))
        if verify_upload(path, pack).increment:
            self.holding(own, path).check()
            self.uploads[own].append(path)
        else:
            self._keep_only(own, path)

    def link(
        self,
        decisions: Sequence[Decision] = (),
        *,
        doubtful: float = LIKELY,
        full: bool = False,
        show_links: bool = False,
        workers: Executor | None = None,
    ) -> Outcome:
        """One run, from checked uploads to results files. As on the site, each step opens its files for itself."""
        files = [[Stored(path, _index_of(path)) for path in chain] for chain in self.uploads.values()]
        job, out = partial(Job, files, self._latest, full=full), self.folder / f"{self.runs + 1}.outcome"
        with self._steps(workers) as each:
            unindexed = [path for chain in self.uploads.values() for path in chain if not _index_of(path).exists()]
            each("Indexing", [partial(pipeline.index, path, _index_of(path)) for path in unindexed])
            plan = job()
            blocks = [self.folder / f"{part}.block" for part in range(plan.blocks)]
            shards = [self.folder / f"{part}.pairs" for part in range(plan.shards)]
            each("Blocking", [partial(_step, job, Job.block, *step) for step in enumerate(blocks)])
            each("Comparing", [partial(_step, job, Job.compare, n, blocks, path) for n, path in enumerate(shards)])
            decide = partial(Job.decide, id_key=bytes(32), run=self.runs + 1, decisions=decisions, doubtful=doubtful)
            each("Classifying and clustering", [partial(_step, job, decide, shards, out)])
            each(
                "Writing results", [partial(_results, out, own, self.results(own), show_links) for own in self.uploads]
            )
        for path in [*blocks, *shards, *filter(None, [self._latest])]:
            path.unlink()
        self.runs, self._latest = self.runs + 1, out
        return Outcome.open(out)

    def results(self, custodian: str) -> Path:
        return self.folder / f"{[*self.uploads].index(custodian)}.results"

    def erase(self) -> None:
        """Rewrites each holding that has dead rows."""
        for custodian in self.uploads:
            if (holding := self.holding(custodian)).dead:
                with (path := self.new_path()).open("wb") as file:
                    holding.write(file)
                self._keep_only(custodian, path)

    def _keep_only(self, custodian: str, upload: Path) -> None:
        for path in self.uploads.get(custodian, []):
            path.unlink()
            _index_of(path).unlink(missing_ok=True)
        self.uploads[custodian] = [upload]

    @contextmanager
    def _steps(self, workers: Executor | None) -> Iterator[Callable[[str, Sequence[Callable[[], None]]], None]]:
        def each(stage: str, steps: Sequence[Callable[[], None]]) -> None:
            for done, step in enumerate([(workers or threads).submit(step) for step in steps]):
                self.progress(stage, done, len(steps))
                step.result()

        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
            yield each


def _index_of(upload: Path) -> Path:
    return upload.with_suffix(".index")


def _step(job: Callable[[], Job], step: Callable[..., None], *arguments: object) -> None:
    step(job(), *arguments)


def _results(outcome: Path, custodian: str, out: Path, show_links: bool) -> None:
    pipeline.write_results(Outcome.open(outcome), custodian, out, show_links=show_links)
