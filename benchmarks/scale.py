"""Times full runs and increments on one worker and on two: python -m benchmarks.scale SET... [--scratch FOLDER]

Needs Linux. Give the sets in ascending size. The scratch folder needs about 1.8 kB for each record of the largest.
"""

import argparse
import hashlib
import os
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import active_children, get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import numpy as np

from encoding.encoder.extract import load_extract
from encoding.encoder.rehearsal import agree
from encoding.encoder.schema import DEFAULT_ENCODING, design
from linkage.rehearsal.unit import Unit

from . import tables
from .sets import DataSet
from .speed import apart

ADDED = 0.005  # of each file comes as an increment: 10,000 records of 2,000,000

Uploads = dict[str, tuple[Path, Path]]


@dataclass(frozen=True)
class Trial:
    full_seconds: float
    increment_seconds: float
    peak_bytes: int
    links: str  # a digest of both runs' person ids


def encode(data: DataSet, folder: Path) -> tuple[Uploads, int, int]:
    """Each file's base and increment, and the records in all the bases and in all the increments."""
    extracts, unit, uploads, counts = [*map(load_extract, data.files)], Unit(folder), {}, np.zeros(2, int)
    files = [extract.records for extract in extracts]
    schema = design(DEFAULT_ENCODING, extracts[0].fields, max(map(len, files)), records=files)
    for custodian, records in zip(agree([path.stem for path in data.files], schema, seed=0), files, strict=True):
        own, added = custodian.keys.custodian, max(round(len(records) * ADDED), 1)
        base, increment = uploads[own] = unit.new_path(), unit.new_path()
        with base.open("wb") as file:
            custodian.encode(records.take(np.arange(len(records) - added)), file)
        unit.uploads[own] = [base]
        with increment.open("wb") as file:
            custodian.encode(records, file, manifest=unit.manifest(own))
        counts += len(records) - added, added
    return uploads, *counts.tolist()


@contextmanager
def workers_on(cores: int) -> Iterator[Executor]:
    """A process for each core, started before any clock is."""
    allowed = sorted(os.sched_getaffinity(0))[-cores:]
    with ProcessPoolExecutor(cores, get_context("spawn"), _start_worker, (allowed,)) as pool:
        wait([pool.submit(sleep, 0.5) for _ in range(cores)])
        yield pool


def _start_worker(cores: list[int]) -> None:
    os.sched_setaffinity(0, cores)


def _workers_memory() -> int:
    """Mapped files are left out, as the system can drop them at any time."""
    statuses = (Path(f"/proc/{worker.pid}/status").read_text() for worker in active_children())
    return sum(int(status.split("RssAnon:")[1].split()[0]) * 1024 for status in statuses)


def trial(uploads: Uploads, folder: Path, cores: int) -> Trial:
    """Each clock runs from checked uploads to results files, and includes the indexing of those uploads."""
    unit, seconds, peak, links = Unit(folder), [], 0, hashlib.sha256()

    def link(workers: Executor) -> None:
        start = perf_counter()
        outcome = unit.link(workers=workers)
        seconds.append(perf_counter() - start)
        links.update(outcome.ids.tobytes())

    with workers_on(cores) as workers, ThreadPoolExecutor(1) as driver:
        for length in (1, 2):
            os.sync()  # so that writing back earlier files slows no run
            unit.uploads = {own: [*chain[:length]] for own, chain in uploads.items()}
            running = driver.submit(link, workers)
            while wait([running], 0.02).not_done:
                peak = max(peak, _workers_memory())
            running.result()
    for path in folder.iterdir():
        if path.suffix != ".upload":
            path.unlink()
    return Trial(seconds[0], seconds[1], peak, links.hexdigest())


def measure(sets: list[DataSet], rounds: int = 1, scratch: Path | None = None) -> None:
    tables.heading(
        *("Records", "Workers", "Full run, s", "Against one worker", "Against the set before", "Peak memory, GB"),
        *("Added", "Increment, s", "Of the full run", "Same links"),
    )
    before: dict[int, float] = {}
    for data in sets:
        with TemporaryDirectory(dir=scratch) as name:
            uploads, records, added = apart(encode, data, Path(name))
            trials = {cores: [trial(uploads, Path(name), cores) for _ in range(rounds)] for cores in (1, 2)}
        full = {cores: min(each.full_seconds for each in tried) for cores, tried in trials.items()}
        for cores, tried in trials.items():
            increment = min(each.increment_seconds for each in tried)
            tables.row(
                *(f"{records:,}", cores, f"{full[cores]:.1f}", f"{full[1] / full[cores]:.2f}"),
                f"{full[cores] / before[cores]:.1f}" if before else "",
                f"{max(each.peak_bytes for each in tried) / 1e9:.2f}",
                *(f"{added:,}", f"{increment:.2f}", f"1/{full[cores] / increment:.0f}"),
                "yes" if all(each.links == trials[1][0].links for each in tried) else "NO",
            )
        before = full


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, metavar="SET", help="a data set of files without repeats")
    parser.add_argument("--scratch", type=Path, metavar="FOLDER", help="where the uploads go (the temporary folder)")
    parser.add_argument("--rounds", type=int, default=1, help="the best of so many counts (1)")
    options = parser.parse_args()
    sets = [DataSet(folder) for folder in options.sets]
    if not all(len(data.files) > 1 for data in sets):
        parser.error("each set must be a folder with at least two parties' files")
    measure(sets, options.rounds, options.scratch)


if __name__ == "__main__":
    main()
