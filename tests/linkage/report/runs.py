"""Linkages with their truth at hand, made in memory."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np

from encoding.encoder.extract import load_extract
from encoding.encoder.mapping import Mapping
from encoding.encoder.rehearsal import encode_in_order
from encoding.encoder.schema import design
from linkage.engine.blocking import compare_shard
from linkage.engine.classify import classify
from linkage.engine.linking import LIKELY, group, link
from linkage.engine.matchers import uploaded_decoys
from linkage.engine.measures import Repeated
from linkage.engine.pairs import Decided
from linkage.rehearsal.inputs import read_truth
from linkage.report import Truth, build
from linkage.synthetic import write_set


@cache
def linked(rows, **recipe):
    """A linkage, and each row's true person."""
    with TemporaryDirectory() as folder:
        paths = write_set(Path(folder), rows=rows, **recipe)
        extracts = [load_extract(path, mapping=Mapping(repeats=False)) for path in paths]
        files = {path.stem: extract.records for path, extract in zip(paths, extracts, strict=True)}
        truth = read_truth(Path(folder, "truth.csv"), files)
    schema = design("salted", extracts[0].fields, rows, records=[*files.values()])
    encoded = [
        encode_in_order(records, schema, shared_key=bytes(32), own_key=party.encode() * 32)
        for party, records in files.items()
    ]
    candidates = compare_shard([rows for rows, _ in encoded], schema.layout.distances)
    decoys = uploaded_decoys([encoding.decoys for _, encoding in encoded])
    return link(candidates, decoys, [rows] * len(files), schema.layout.names), truth


def regrouped(linkage, doubtful=LIKELY):
    free = np.zeros(len(linkage.candidates), np.bool_)
    persons = group(linkage.candidates, linkage.probabilities, free, linkage.sizes, linkage.decided, doubtful)
    return replace(linkage, persons=persons)


def reviewed(linkage, truth, chosen):
    """After a simulated reviewer, who is always right, has decided the chosen candidates."""
    first, second = linkage.candidates.first[chosen], linkage.candidates.second[chosen]
    decided = Decided(first, second, truth[first] == truth[second])
    found = classify(linkage.candidates, linkage.decoys, linkage.sizes, linkage.fields, decided)
    return regrouped(replace(linkage, probabilities=found.probabilities, learnt=found.learnt, decided=decided))


def report_of(linkage, truth=None, doubtful=LIKELY):
    outcome = SimpleNamespace(
        linkage=linkage,
        repeated=[Repeated(np.ones(size, np.int64)) for size in linkage.sizes],
        custodians=[f"file {place}" for place in range(len(linkage.sizes))],
        schema=SimpleNamespace(encoding="salted"),
        doubtful=doubtful,
    )
    known = None if truth is None else Truth(np.arange(len(truth)), truth)
    return build(outcome, seconds={"link": 1.5}, truth=known)


def messy():
    return linked(4000, overlap=0.5, noise=3)
