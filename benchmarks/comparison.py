"""Times the search of classic filters on a set's first two files: python -m benchmarks.comparison SET

With --anonlink or --faiss, it times the exact search of some rows beside those peers. Otherwise it times blockings on
all the rows. It uses every core that it is given; `taskset -c 0` gives it one.
"""

import argparse
import json
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from encoding.encoder.extract import load_extract
from encoding.encoder.mapping import Mapping
from encoding.encoder.progress import silent
from encoding.encoder.rehearsal import encode_in_order
from encoding.encoder.schema import design, shared_fields
from linkage.engine.similarity.blockings import BLOCKINGS
from linkage.engine.similarity.filters import Filters, popcounts, spaced
from linkage.engine.similarity.kernels import THREADS
from linkage.engine.similarity.search import Pairs, search

from . import tables
from .sets import DataSet

PEERS = Path(__file__).parent / "peers/compare_filters.py"


def encoded(data: DataSet) -> list[Filters]:
    extracts = [load_extract(path, None, Mapping(), silent) for path in data.files[:2]]
    schema = design("classic", shared_fields(each.fields for each in extracts), max(len(e.records) for e in extracts))
    rows = (encode_in_order(each.records, schema, shared_key=bytes(32), own_key=bytes(32))[0] for each in extracts)
    return [Filters.of(each["clk"]) for each in rows]


def timed(left: Filters, right: Filters, threshold: float, blocking: str) -> tuple[Pairs, int, float, float]:
    """The pairs, the comparisons made, and the seconds on the clock and of the processor."""
    few = left.take(spaced(len(left), 100))
    Pairs.join(search(few, few, 1, blocking=BLOCKINGS["lsh"]))  # loads the kernels
    made, start, start_cpu = [0], time.perf_counter(), time.process_time()
    pieces = search(left, right, threshold, blocking=BLOCKINGS[blocking], progress=lambda _, count: made.append(count))
    return Pairs.join(pieces), made[-1], time.perf_counter() - start, time.process_time() - start_cpu


def beside_peers(left: Filters, right: Filters, threshold: float, peers: dict[str, str]) -> None:
    seconds = {"Veilmatch": timed(left, right, threshold, "exact")[2:]}
    with TemporaryDirectory() as folder:
        path = Path(folder, "filters.npz")
        np.savez(path, left=left.words.view(np.uint8), right=right.words.view(np.uint8))
        for name, python in peers.items():
            seconds[name] = json.loads(subprocess.check_output([python, PEERS, name, path, str(threshold)]))
    pairs = len(left) * len(right)
    size = f"{len(left):,} × {len(right):,} on {THREADS} cores"
    tables.heading(size, "Seconds", "Million pairs a second", "Million pairs a CPU second", "Times as long")
    for name, (wall, cpu) in seconds.items():
        rates = (f"{pairs / each / 1e6:,.0f}" for each in (wall, cpu))
        tables.row(name, f"{wall:.2f}", *rates, f"{wall / seconds['Veilmatch'][0]:.1f}")


def with_blockings(left: Filters, right: Filters, persons: list[str], threshold: float, names: list[str]) -> None:
    """The exact search finds just the true pairs whose scores reach the threshold, so it need not be run."""
    _, ours, theirs = np.intersect1d(persons[: len(left)], persons[len(left) :], return_indices=True)
    totals = np.maximum(left.counts[ours] + right.counts[theirs], 1)
    findable = (ours << 32 | theirs)[2 * popcounts(left.words[ours] & right.words[theirs]) / totals >= threshold]
    size = f"{len(left):,} × {len(right):,} at {threshold} on {THREADS} cores"
    tables.heading(
        size, "Seconds", "CPU seconds", "Comparisons, of all pairs", f"Found of {len(findable):,} true pairs"
    )
    for name in names:
        pairs, made, wall, cpu = timed(left, right, threshold, name)
        shares = made / len(left) / len(right), np.isin(findable, pairs.keys).mean()
        tables.row(name, f"{wall:.1f}", f"{cpu:.1f}", *(f"{share:.3%}" for share in shares))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a data set")
    parser.add_argument("--threshold", type=float, default=0.75, help="the lowest Dice score to keep (0.75)")
    parser.add_argument("--anonlink", metavar="PYTHON", help="a Python that has anonlink")
    parser.add_argument("--faiss", metavar="PYTHON", help="a Python that has faiss-cpu")
    parser.add_argument("--rows", type=int, default=50_000, help="the rows of each file beside peers (50,000)")
    parser.add_argument("--blockings", nargs="+", choices=[*BLOCKINGS], default=["auto"])
    options = parser.parse_args()
    data = DataSet(options.data)
    left, right = encoded(data)
    if peers := {name: python for name in ("anonlink", "faiss") if (python := getattr(options, name))}:
        left, right = (side.take(spaced(len(side), options.rows)) for side in (left, right))
        beside_peers(left, right, options.threshold, peers)
    else:
        with_blockings(left, right, data.true_persons(data.files[:2]), options.threshold, options.blockings)


if __name__ == "__main__":
    main()
