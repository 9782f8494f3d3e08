"""Compares increments with one batch run: python -m benchmarks.increments FOLDER [--increments N]

The folder holds data sets.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from linkage.rehearsal import rehearse

from . import tables
from .sets import DataSet


def compare(sets: list[DataSet], increments: int) -> None:
    tables.heading(
        *("Set", "F1, one batch", f"F1, {increments} increments", "Difference"),
        *("Untouched persons who keep their id, on average", "In the worst run", "All earlier persons who do"),
    )
    for data in sets:
        with TemporaryDirectory() as out:
            batch, fed = (
                rehearse(data.files, Path(out), truth=data.truth, repeats=data.parties_with_repeats(), increments=count)
                for count in (0, increments)
            )
        runs, (first, second) = fed["runs"][1:], (report["measured"]["f1"] for report in (batch, fed))
        shares = (
            1 - sum(run["untouched_changed_id"] for run in runs) / sum(run["untouched"] for run in runs),
            1 - max(run["untouched_changed_id"] / run["untouched"] for run in runs),
            1 - sum(run["changed_id"] for run in runs) / sum(run["earlier_persons"] for run in runs),
        )
        scores = f"{first:.4f}", f"{second:.4f}", f"{second - first:+.4f}"
        tables.row(data.folder.name, *scores, *(f"{share:.3%}" for share in shares))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--increments", type=int, choices=range(1, 101), default=10, metavar="N", help="batches (10)")
    options = parser.parse_args()
    sets = [DataSet(truth.parent) for truth in sorted(options.folder.glob("*/truth.csv"))]
    if not sets:
        parser.error("the folder holds no data set with a truth.csv")
    compare(sets, options.increments)


if __name__ == "__main__":
    main()
