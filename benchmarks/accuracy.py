"""Rehearses every data set in a folder, and scores it: python -m benchmarks.accuracy DATA [--seeds N] [--small SET]"""

import argparse
from collections import Counter
from math import comb
from pathlib import Path
from random import Random
from statistics import mean
from tempfile import TemporaryDirectory

from encoding.encoder.errors import EncoderError
from linkage.engine import LinkageError

from . import tables
from .sets import DataSet, write_some

SMALL_SIZES = (10, 50, 500)


def whole_sets(sets: list[DataSet], seeds: int) -> None:
    titles = ["Precision", "Recall", "F1", "Lowest F1"]
    tables.heading("Set", "Records", *titles, "Bytes a record")
    for data in sets:
        try:
            reports = [data.rehearse(data.files, seed) for seed in range(seeds)]
        except (EncoderError, LinkageError) as error:
            tables.row(data.folder.name, f"Refused: {error}")
            continue
        measured = [mean(report["measured"][name] for report in reports) for name in ("precision", "recall", "f1")]
        lowest = min(report["measured"]["f1"] for report in reports)
        records = sum(reports[0]["records"])
        size = sum(party["upload_bytes"] for party in reports[0]["parties"].values()) / records
        shares = [f"{share:.4f}" for share in (*measured, lowest)]
        tables.row(data.folder.name, f"{records:,}", *shares, f"{size:,.0f}")


def small_files(sets: list[DataSet], draws: int) -> None:
    """A draw has too few pairs to score alone, so the pairs of all draws are pooled."""
    tables.heading("Set", "Rows", "Draws", "True pairs", "False", "Missed", "Precision", "Recall", "F1")
    for data in sets:
        for size in SMALL_SIZES:
            counts = [small_file(data, size, seed) for seed in range(draws)]
            real, false, missed = map(sum, zip(*counts, strict=True))
            right = real - missed
            shares = [right / max(whole, 1) for whole in (right + false, real, (right + false + real) / 2)]
            tables.row(data.folder.name, size, draws, real, false, missed, *(f"{share:.4f}" for share in shares))


def small_file(data: DataSet, size: int, seed: int) -> tuple[int, int, int]:
    """The true, false and missed pairs between a draw from the first file and the whole second file."""
    first, second, *_ = data.files
    with TemporaryDirectory() as folder:
        small, _ = write_some(first, Path(folder), lambda rows: Random(seed).sample(list(rows), size))
        measured = data.rehearse([small, second], seed)["measured"]
        real = sum(comb(records, 2) for records in Counter(data.true_persons([small, second])).values())
    return real, measured["false_links"], measured["missed_links"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of data sets, or one data set")
    parser.add_argument("--seeds", type=int, default=1, help="how many keys to average over (1)")
    parser.add_argument("--small", nargs="+", metavar="SET", help="instead, link small draws from these sets")
    parser.add_argument("--draws", type=int, default=20, help="how many draws of each size (20)")
    options = parser.parse_args()
    found = {truth.parent.name: DataSet(truth.parent) for truth in sorted(options.data.glob("**/truth.csv"))}
    if not found or not set(options.small or ()) <= set(found):
        parser.error(f"the data sets in {options.data} are: {', '.join(found) or 'none'}")
    if min(options.seeds, options.draws) < 1:
        parser.error("--seeds and --draws must be at least 1")
    if options.small:
        small_files([found[name] for name in options.small], options.draws)
    else:
        whole_sets(list(found.values()), options.seeds)


if __name__ == "__main__":
    main()
