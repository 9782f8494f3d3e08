"""Times Veilmatch beside its peers: python -m benchmarks.speed SET... [--clkhash PYTHON] [--splink PYTHON]

Needs Linux. Everything timed runs in a fresh process, and no clock covers the start of Python or its imports.
"""

import argparse
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from encoding.encoder.custodian import Custodian
from encoding.encoder.extract import load_extract
from encoding.encoder.rehearsal import agree
from encoding.encoder.schema import DEFAULT_ENCODING, design
from linkage.engine.measures import measure

from . import tables
from .sets import DataSet, write_some

PEERS = Path(__file__).with_name("peers")


def apart(step: Callable[..., Any], *arguments: object) -> Any:
    """Runs a step in a fresh process."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(step, *arguments).result()


def peer(python: str, script: str, *arguments: Path) -> Any:
    return json.loads(subprocess.check_output([python, PEERS / script, *arguments]))


@contextmanager
def one_core() -> Iterator[None]:
    """Processes started meanwhile inherit it."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def custodian_of(path: Path) -> Custodian:
    extract = load_extract(path)
    schema = design(DEFAULT_ENCODING, extract.fields, len(extract.records), records=[extract.records])
    return agree(["a", "b"], schema, seed=0)[0]


def encode(custodian: Custodian, data: Path, upload: Path) -> tuple[float, float]:
    """Seconds from data file to upload file: by the clock, and of the processor."""
    start, start_cpu = time.perf_counter(), time.process_time()
    with upload.open("wb") as file:
        custodian.encode(load_extract(data, custodian.pack.schema.fields).records, file)
    return time.perf_counter() - start, time.process_time() - start_cpu


def time_encoding(data: DataSet, size: int | None, clkhash: str, rounds: int, folder: Path) -> None:
    path, records = write_some(data.files[0], folder, lambda rows: list(islice(rows, size)))
    custodian, upload, times = custodian_of(path), folder / "upload", []
    with one_core():
        for _ in range(rounds):  # by turns, so that a busy spell slows both
            times.append([apart(encode, custodian, path, upload), peer(clkhash, "encode_with_clkhash.py", path)])
            upload.unlink()
    ours, theirs = np.min(times, axis=0)
    rates = [f"{records / seconds[0]:,.0f}" for seconds in (ours, theirs)]
    tables.row(data.folder.name, f"{records:,}", *rates, *(f"{ratio:.2f}" for ratio in theirs / ours))


def time_linking(data: DataSet, splink: str, rounds: int, folder: Path) -> None:
    pairs, times = folder / "pairs", []
    for _ in range(rounds):
        report = apart(data.rehearse, data.files)
        times.append([report["seconds"]["link"], peer(splink, "link_with_splink.py", pairs, *data.files)])
    ours, theirs = np.min(times, axis=0)
    figures = [f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs:.2f}"]
    scores = [f"{f1:.4f}" for f1 in (report["measured"]["f1"], score_pairs(data, pairs))]
    tables.row(data.folder.name, f"{sum(report['records']):,}", *figures, *scores)


def score_pairs(data: DataSet, pairs: Path) -> float:
    """The F1 of pairs that come best first, when each record keeps its best partner that is still free."""
    truth = data.true_persons(data.files)
    persons, taken = np.arange(len(truth)), set[int]()
    for pair in np.loadtxt(pairs, int, delimiter=",", ndmin=2).tolist():
        if taken.isdisjoint(pair):
            taken.update(pair)
            persons[pair[1]] = pair[0]
    return measure(persons, np.unique(truth, return_inverse=True)[1])["f1"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, metavar="SET", help="a data set of two files without repeats")
    parser.add_argument("--clkhash", metavar="PYTHON", help="time encoding, beside the clkhash of this Python")
    parser.add_argument("--rows", nargs="+", type=int, default=[None], help="encode the first so many records (all)")
    parser.add_argument("--splink", metavar="PYTHON", help="time linking, beside the Splink of this Python")
    parser.add_argument("--rounds", type=int, default=3, help="the best of so many counts (3)")
    options = parser.parse_args()
    sets = [DataSet(folder) for folder in options.sets]
    if not (options.clkhash or options.splink):
        parser.error("give at least one of --clkhash and --splink")
    if not all(len(data.files) == 2 and data.truth.exists() for data in sets):
        parser.error("each set must be a folder with two parties' files and truth.csv")
    with TemporaryDirectory() as name:
        if options.clkhash:
            tables.heading("Set", "Records", "Veilmatch, a second", "clkhash, a second", "Ratio", "By processor time")
            for data in sets:
                for size in options.rows:
                    time_encoding(data, size, options.clkhash, options.rounds, Path(name))
        if options.splink:
            tables.heading("Set", "Records", "Veilmatch, s", "Splink, s", "Ratio", "Veilmatch, F1", "Splink, F1")
            for data in sets:
                time_linking(data, options.splink, options.rounds, Path(name))


if __name__ == "__main__":
    main()
