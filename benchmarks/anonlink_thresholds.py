"""How good the threshold is that an Anonlink project's page suggests, beside the best that the truth shows.

python -m benchmarks.anonlink_thresholds SET...
"""

import argparse
import json
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from encoding.encoder.classic.clkhash.files import write_clks
from encoding.encoder.reading.clks import read_records
from encoding.encoder.schema import design
from linkage.anonlink import advice
from linkage.anonlink.clks import Clks
from linkage.engine.measures import measure
from linkage.engine.similarity.greedy import Ranked, greedy_groups, ranked_pairs
from linkage.engine.similarity.search import TooManyPairsError

from . import tables
from .sets import DataSet

MOST_PAIRS = 500_000  # lower thresholds are not tried


def linkage_schema(file: Path) -> str:
    """A first attempt's: every column but the id sets the same number of bits, by pairs of characters."""
    names = file.read_text("utf-8").partition("\n")[0].split(",")
    hashing = {"comparison": {"type": "ngram", "n": 2}, "strategy": {"bitsPerFeature": 700 // (len(names) - 1)}}
    features = [
        {"identifier": name, **({"format": {"type": "string"}, "hashing": hashing} if place else {"ignored": True})}
        for place, name in enumerate(names)
    ]
    return json.dumps({"version": 3, "clkConfig": {"l": 1024, "kdf": {"type": "HKDF"}}, "features": features})


def solved(ranked: Ranked, sizes: list[int], truth: Any) -> dict[str, float]:
    starts, persons, links = np.cumsum([0, *sizes]), np.arange(sum(sizes)), 0
    for group in greedy_groups(ranked):
        rows = [starts[file] + row for file, row in group]
        persons[rows], links = rows[0], links + len(rows) * (len(rows) - 1) // 2
    return measure(persons, truth) | {"links": links}


def report(data: DataSet) -> None:
    schema: Any = design("clkhash", (), 0, options={"linkage_schema": linkage_schema(data.files[0]), "source": "clks"})
    files = []
    for path in data.files:
        write_clks(schema.spec, "secret", path, hashed := BytesIO())
        files.append(Clks.of_records(read_records(hashed), schema.bits))
    advised = advice.assess(schema, [file.table for file in files], lambda: None)["advice"]
    truth, sizes = np.unique(data.true_persons(data.files), return_inverse=True)[1], [len(file.table) for file in files]
    found: dict[float, dict[str, float]] = {}
    for threshold in advice.THRESHOLDS[::-1].tolist():
        try:
            ranked = ranked_pairs([file.filters() for file in files], threshold, limit=MOST_PAIRS)
        except TooManyPairsError:
            break
        found[threshold] = solved(ranked, sizes, truth)
    suggested, best = advised["threshold"], max(found, key=lambda threshold: found[threshold]["f1"])
    real = found[suggested]
    guess = advice.estimate(advised, suggested, int(real["links"]))
    rates = (f"{guess[name]:.3f} ({real[name]:.3f})" for name in ("precision", "recall"))
    tables.row(data.folder.name, suggested, f"{real['f1']:.4f}", best, f"{found[best]['f1']:.4f}", *rates)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    tables.heading(
        "Set", "Suggested", "Its F1", "Best", "Its F1", "Estimated precision (real)", "Estimated recall (real)"
    )
    for folder in parser.parse_args().sets:
        report(DataSet(folder))
