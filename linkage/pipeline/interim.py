"""The steps as the worker still calls them."""

from pathlib import Path
from tempfile import TemporaryDirectory

from ..engine.measures import summarise
from .job import Job
from .outcome import Outcome, write_results
from .search import Stored, index


def shard_count(uploads):  # type: ignore[no-untyped-def]
    Job([[Stored(path, path)] for path in uploads])
    return 1


def compare(uploads, shard, shards, out):  # type: ignore[no-untyped-def]
    out.write_bytes(b"")


def decide(uploads, shard_files, *, id_key, results, pairs):  # type: ignore[no-untyped-def]
    with TemporaryDirectory() as name:
        files = [[Stored(path, Path(name, f"{n}"))] for n, path in enumerate(uploads)]
        for (stored,) in files:
            index(stored.upload, stored.index)
        job = Job(files)
        blocks, shards = ([Path(name, f"{kind}{n}") for n in range(job.blocks)] for kind in "bs")
        for n, path in enumerate(blocks):
            job.block(n, path)
        for n, path in enumerate(shards):
            job.compare(n, blocks, path)
        job.decide(shards, pairs, id_key=id_key)
    outcome = Outcome.open(pairs)
    for custodian, path in zip(outcome.custodians, results, strict=True):
        write_results(outcome, custodian, path)
    return summarise(outcome.linkage, outcome.repeated)
