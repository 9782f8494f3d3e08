"""Times classic encoding beside clkhash, on one core: python -m benchmarks.classic FILE... --clkhash PYTHON

Needs Linux. Each run is a fresh process, and its clock covers reading and writing but not Python's start or imports.
"""

import argparse
import csv
import json
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from encoding.encoder.classic.clkhash.files import write_clks
from encoding.encoder.classic.clkhash.spec import read_spec
from encoding.encoder.extract import load_extract
from encoding.encoder.rehearsal import agree
from encoding.encoder.schema import design

from . import tables
from .sets import write_some
from .speed import apart, encode, one_core, peer

SECRET = "secret"


def linkage_schema(header: list[str]) -> dict[str, object]:
    """Pairs of letters, with 700 insertions into 1,024 bits shared evenly. The first column is the id."""
    hashing = {"comparison": {"type": "ngram", "n": 2}, "strategy": {"bitsPerFeature": 700 // (len(header) - 1)}}
    features = [{"identifier": name, "format": {"type": "string"}, "hashing": hashing} for name in header[1:]]
    config = {"l": 1024, "kdf": {"type": "HKDF"}}
    return {"version": 3, "clkConfig": config, "features": [{"identifier": header[0], "ignored": True}, *features]}


def hash_folder(folder: Path) -> tuple[float, float]:
    start, start_cpu = time.perf_counter(), time.process_time()
    with (folder / "ours.json").open("wb") as file:
        write_clks(read_spec((folder / "schema.json").read_bytes()), SECRET, folder / "data.csv", file)
    return time.perf_counter() - start, time.process_time() - start_cpu


def compare(source: Path, size: int | None, clkhash: str, rounds: int, folder: Path) -> None:
    part, records = write_some(source, folder, lambda rows: list(islice(rows, size)))
    data = part.replace(folder / "data.csv")
    with data.open(encoding="utf-8", newline="") as file:
        (folder / "schema.json").write_text(json.dumps(linkage_schema(next(csv.reader(file)))))
    (folder / "secret.txt").write_text(SECRET)
    custodian = agree(["a", "b"], design("classic", load_extract(data).fields, records), seed=0)[0]
    with one_core():
        times = [  # by turns, so that a busy spell slows all three
            [
                peer(clkhash, "hash_with_clkhash.py", folder),
                apart(hash_folder, folder),
                apart(encode, custodian, data, folder / "upload"),
            ]
            for _ in range(rounds)
        ]
    if (folder / "ours.json").read_bytes() != (folder / "theirs.json").read_bytes():
        raise SystemExit("The CLKs differ from clkhash's.")
    theirs, *ours = np.min(times, axis=0)
    rates = [
        f"{records / own[0]:,.0f} ({(theirs / own)[0]:.1f}×; {(theirs / own)[1]:.1f}× by processor time)"
        for own in ours
    ]
    tables.row(f"{source.parent.name}/{source.name}", f"{records:,}", f"{records / theirs[0]:,.0f}", *rates)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a CSV file whose first column is the id")
    parser.add_argument("--clkhash", metavar="PYTHON", required=True, help="a Python that has clkhash")
    parser.add_argument("--rows", nargs="+", type=int, default=[None], help="the first so many records (all)")
    parser.add_argument("--rounds", type=int, default=3, help="the best of so many counts (3)")
    options = parser.parse_args()
    tables.heading("File", "Records", "clkhash, a second", "`hash`, a second", "Classic upload, a second")
    for source in options.files:
        for size in options.rows:
            with TemporaryDirectory() as name:
                compare(source, size, options.clkhash, options.rounds, Path(name))


if __name__ == "__main__":
    main()
