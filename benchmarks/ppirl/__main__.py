"""PPiRL's experiment beside the default encoding: python -m benchmarks.ppirl [--scale SHARE] [--noise N ...]

A base of 50,000 invented patient records and three batches of 5,000, from two hospitals.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np

from encoding.encoder.audit.information import Information
from encoding.encoder.fields import Part
from encoding.encoder.mapping import Mapping
from encoding.encoder.progress import silent
from encoding.encoder.records import Records
from encoding.encoder.rehearsal import encode_in_order
from encoding.encoder.schema import TEMPLATES, Schema, design
from linkage.engine.cohesion import correlation_penalty, davies_bouldin
from linkage.engine.measures import measure
from linkage.rehearsal import rehearse
from linkage.rehearsal.inputs import read_truth
from linkage.synthetic.patients import write_patients

from .. import tables
from . import published

BASE, BATCH, BATCHES = 50_000, 5_000, 3
THRESHOLDS = (0.7, 0.75, 0.8, 0.85, 0.9)
_PLAIN = {
    "name": (Part.GIVEN_NAME, Part.MIDDLE_NAME, Part.SURNAME),
    "phone": (Part.PHONE,),
    "band": (Part.BIRTH_YEAR,),
    "place": (Part.TOWN,),
}
Row = tuple[object, ...]


def pooled(files: list[Path], places: str, base: int) -> tuple[Schema, Records, np.ndarray]:
    """Both hospitals' records as one file, in the order of their visits' numbers. The base fixes the level."""
    header, *lines = [line for path in files for line in path.read_text("utf-8").splitlines()]
    lines = sorted((line for line in lines if line != header), key=lambda line: int(line.partition(",")[0][1:]))
    (pool := files[0].with_name("pool.txt")).write_text("\n".join([header, *lines]), "utf-8")
    fields, options = TEMPLATES["PPiRL"], {"places": places}
    draft = design("ppirl", fields, len(lines), options=options)
    records = draft.load(pool, Mapping(repeats=False), silent).records
    groups = [(base, draft.small_groups(records.take(np.arange(base))))]
    schema = design("ppirl", fields, len(lines), options=options, small_groups=groups)
    own = {path.stem: np.flatnonzero([name[0] == path.stem for name in records.ids]) for path in files}
    truth = np.empty(len(records), np.int64)
    truth[np.concatenate([*own.values()])] = read_truth(
        pool.with_name("truth.csv"), {party: records.take(rows) for party, rows in own.items()}
    )
    return schema, records, truth


def as_published(schema: Schema, records: Records, truth: np.ndarray, sizes: list[int]) -> tuple[list[Row], Row]:
    """As in the paper, the truth picks the threshold (on the base file), and only clustering is timed."""
    rows = encode_in_order(records, schema, shared_key=bytes(32), own_key=bytes(32))[0]
    compared, base = published.Graph.of(rows), sizes[0]

    def on_base(threshold: float) -> float:
        return measure(published.batch(compared.among(base), base, threshold), truth[:base])["f1"]

    threshold = max(THRESHOLDS, key=on_base)
    graph, lines = compared.completed(rows, threshold), []
    methods = {
        "naive increments": published.naive,
        "correlation increments": published.correlation,
        "batch": lambda graph, clusters, size, threshold: published.batch(graph, size, threshold),
    }
    for name, method in methods.items():
        clusters, seconds = published.batch(graph.among(base), base, threshold), 0.0
        for size in sizes[1:]:
            seen, start = graph.among(size), perf_counter()
            clusters = method(seen, clusters, size, threshold)
            seconds += perf_counter() - start
        judged = clusters, compared.first, compared.second, compared.similarities
        fit = f"{correlation_penalty(*judged):,.0f}", f"{davies_bouldin(*judged):.3f}"
        label = f"PPiRL as published, {name}, threshold {threshold}"
        lines.append((label, schema.to_dict()["level"], *_quality(measure(clusters, truth)), f"{seconds:.2f}", *fit))
    return lines, information(records, rows)


def information(records: Records, rows: np.ndarray) -> Row:
    cells = []
    for member, parts in _PLAIN.items():
        plain = np.column_stack([records.parts[part].codes for part in parts if part in records.parts])
        found = Information.of(*(np.unique(each, axis=0, return_inverse=True)[1] for each in (plain, rows[member])))
        cells.append(f"{found.entropy:.1f} bits, {found.relative_gain:.0%}")
    return tuple(cells)


def rehearsed(files: list[Path], places: str, base: float) -> list[Row]:
    """Through the product, with no threshold and no truth. A batch run keeps the level that the base file gave."""
    lines = []
    for label, encoding, options in (("PPiRL in Veilmatch", "ppirl", {"places": places}), ("Default", "salted", {})):
        for name, increments in (("increments", BATCHES), ("batch", 0)):
            report = rehearse(
                files,
                files[0].with_name("out"),
                truth=files[0].with_name("truth.csv"),
                repeats=[path.stem for path in files],
                encoding=encoding,
                options=options,
                increments=increments,
                base=base,
            )
            if level := report["schema"].get("level", ""):
                options = options | {"level": level}
            seconds = sum(run["seconds"] for run in report["runs"][-BATCHES:])
            lines.append((f"{label}, {name}", level, *_quality(report["measured"]), f"{seconds:.2f}", "", ""))
    return lines


def _quality(measured: dict[str, Any]) -> Row:
    return tuple(f"{measured[name]:.4f}" for name in ("precision", "recall", "f1"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="of the paper's sizes (1)")
    parser.add_argument("--noise", type=float, nargs="+", default=[0, 0.05, 0.1], help="the paper's: 0 0.05 0.1")
    options = parser.parse_args()
    sizes = [round((BASE + number * BATCH) * options.scale) for number in range(BATCHES + 1)]
    tables.heading("Noise", "Method", "Level", "Precision", "Recall", "F1", "Seconds", "Penalty", "Davies-Bouldin")
    gains = []
    for noise in options.noise:
        with TemporaryDirectory() as folder:
            files, table = write_patients(Path(folder), records=sizes[-1], noise=noise)
            places = table.read_text("utf-8")
            lines, gain = as_published(*pooled(files, places, sizes[0]), sizes)
            gains.append((f"{noise:.0%}", *gain))
            for line in [*lines, *rehearsed(files, places, sizes[0] / sizes[-1])]:
                tables.row(f"{noise:.0%}", *line)
    tables.heading("Noise", "Name: entropy, relative gain", "Phone", "Birth year", "Geocode")
    for gain in gains:
        tables.row(*gain)


if __name__ == "__main__":
    main()
