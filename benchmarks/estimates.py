"""Sets the estimated error rates beside the real ones: python -m benchmarks.estimates DATA | --invent 50"""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from encoding.encoder.fields import Field
from encoding.encoder.schema import DEFAULT_ENCODING, ENCODINGS
from linkage.synthetic import write_set
from linkage.synthetic.recipe import USUAL_FIELDS

from . import tables
from .sets import DataSet

KINDS = ("precision", "recall")
FIELD_SETS = (
    USUAL_FIELDS,
    USUAL_FIELDS,
    (*USUAL_FIELDS[:4], Field.POSTCODE),
    (*USUAL_FIELDS[:4], Field.TOWN, Field.PHONE),
    (*USUAL_FIELDS, Field.PHONE, Field.IDENTIFIER),
)


def invented(count: int, first_seed: int) -> Iterator[DataSet]:
    """Two to five files of 2,000 to 40,000 records in all, with overlap from 0.1 to 0.95 and noise from 0.5 to 4."""
    for seed in range(first_seed, first_seed + count):
        dice = Random(seed)
        parties, records = dice.choice([2, 2, 2, 2, 3, 5]), 2_000 * 20 ** dice.random()
        rows, overlap, noise = round(records / parties), dice.uniform(0.1, 0.95), 0.5 * 8 ** dice.random()
        with TemporaryDirectory() as scratch:
            folder = Path(scratch, f"{parties} × {rows:,}, overlap {overlap:.2f}, noise {noise:.1f}")
            fields = dice.choice(FIELD_SETS)
            write_set(folder, rows=rows, parties=parties, overlap=overlap, noise=noise, seed=seed, fields=fields)
            yield DataSet(folder)


def each_set(sets: Iterable[DataSet], **options: Any) -> list[dict[str, Any]]:
    tables.heading("Set", "F1", "Precision", "Estimated (95%)", "Recall", "Estimated (95%)")
    reports = []
    for data in sets:
        reports.append(data.rehearse(data.files, **options))
        real, estimated = reports[-1]["measured"], reports[-1]["estimated"]
        cells = [f"{real['f1']:.4f}"]
        for name in KINDS:
            low, high = estimated[f"{name}_interval"]
            cells += [f"{real[name]:.4f}", f"{estimated[name]:.4f} ({low:.4f} to {high:.4f})"]
        tables.row(data.folder.name, *cells)
    return reports


def overall(reports: list[dict[str, Any]]) -> None:
    tables.heading("Figure", "Intervals that hold it", "Median width", "Widest", "Median error", "Largest error")
    for name in KINDS:
        held, widths, errors = 0, [], []
        for report in reports:
            real, (low, high) = report["measured"][name], report["estimated"][f"{name}_interval"]
            held += low <= real <= high
            widths.append(high - low)
            errors.append(abs(report["estimated"][name] - real))
        figures = (f"{summary(each):.4f}" for each in (widths, errors) for summary in (median, max))
        tables.row(name.capitalize(), f"{held} of {len(reports)}", *figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("data", type=Path, nargs="?", help="a folder of data sets, or one data set")
    source.add_argument("--invent", type=int, metavar="N", help="instead, make this many varied synthetic sets")
    parser.add_argument("--first-seed", type=int, default=6_000, help="of the synthetic sets (6000)")
    parser.add_argument("--encoding", choices=ENCODINGS, default=DEFAULT_ENCODING)
    parser.add_argument("--increments", type=int, default=0, help="how many follow the first upload (0)")
    options = parser.parse_args()
    if options.data:
        sets: Iterable[DataSet] = [DataSet(truth.parent) for truth in sorted(options.data.glob("**/truth.csv"))]
    else:
        sets = invented(options.invent, options.first_seed)
    if not (reports := each_set(sets, encoding=options.encoding, increments=options.increments)):
        parser.error("there are no data sets")
    overall(reports)


if __name__ == "__main__":
    main()
