"""Times and scores private set intersection, both learning: python -m benchmarks.intersection SET... [--no-default]"""

import argparse
import time
from dataclasses import replace
from io import BytesIO
from pathlib import Path

from encoding.encoder.custodian import Custodian
from encoding.encoder.intersection.party import Party, Result
from encoding.encoder.intersection.people import People
from encoding.encoder.intersection.terms import Level, Terms
from encoding.encoder.keyed.recipes import recipes_for
from encoding.encoder.keyfile import Keys
from encoding.encoder.mapping import Mapping
from encoding.encoder.pack import Member, Pack
from encoding.encoder.progress import silent
from encoding.encoder.records import Records
from encoding.encoder.schema import Schema
from linkage.rehearsal.unasked import design_for, read_unasked

from . import tables
from .sets import DataSet

NAMES = ("first", "second")


def agreed(schema: Schema) -> list[Custodian]:
    pack = Pack("benchmark", "Benchmark", 1, schema, tuple(Member(name, name) for name in NAMES), None, NAMES[0])
    keys = {name: Keys.generate(replace(pack, recipient=name)) for name in NAMES}
    for name in NAMES:
        pack = Custodian(keys[name], replace(pack, recipient=name)).pack
    custodians = [Custodian(keys[name], replace(pack, recipient=name)) for name in NAMES]
    for custodian in custodians:
        custodian.confirm(custodian.safety_code or "", accept_weaker=True)
    return custodians


def exchange(parties: list[Party], files: list[Records]) -> tuple[Result, list[float], list[int]]:
    """The first custodian's result, each turn's processor seconds, and each message's bytes."""
    results, seconds, sizes, file = [], [], [], None
    for party, records in zip(parties * 2, files * 2, strict=True):
        start = time.process_time()
        party.consent()
        turn = party.receive(file)
        result, reply = party.take(turn, People.of(records, party.recipes))
        if reply:
            party.write(file := BytesIO(), turn, reply)
            sizes.append(file.tell())
        results += [result] if result else []
        seconds.append(time.process_time() - start)
    return results[0], seconds, sizes


def measure(data: DataSet, default: bool) -> None:
    paths = data.files[:2]
    extracts = [read_unasked(path, Mapping(), silent) for path in paths]
    files, custodians = [each.records for each in extracts], agreed(schema := design_for(extracts, "match_keys", []))
    others, own = set(data.true_persons(paths[1:])), data.true_persons(paths[:1])
    shared = {place for place, person in enumerate(own) if person in others}
    usual = f"{data.rehearse(paths)['measured']['f1']:.4f}" if default else ""
    names = tuple(recipe.name for recipe in recipes_for(schema.parts))
    for keys in (names[:1], names):
        terms = Terms(bytes(16), len(keys), custodians[0].pack.terms, *NAMES, Level.IDS, True, keys)
        result, seconds, sizes = exchange([Party(custodian, terms) for custodian in custodians], files)
        found = set() if result.records is None else set(result.records.tolist())
        right = len(found & shared)
        shares = (f"{right / max(whole, 1):.4f}" for whole in (len(found), len(shared), (len(found) + len(shared)) / 2))
        costs = " + ".join(f"{each:.1f}" for each in seconds), " + ".join(f"{size / 1e6:.1f}" for size in sizes)
        counts = f"{result.people:,}", f"{len(others & set(own)):,}"
        tables.row(data.folder.name, f"{len(own):,}", len(keys), *costs, *counts, *shares, usual)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="data sets, of which the first two files are taken")
    parser.add_argument("--no-default", action="store_true", help="leave out the run under the default encoding")
    options = parser.parse_args()
    costs, quality = ["Seconds, by turn", "MB, by message"], ["Count", "True count", "Precision", "Recall", "F1"]
    tables.heading("Set", "Rows", "Keys", *costs, *quality, "F1 of a run")
    for folder in options.sets:
        measure(DataSet(folder), not options.no_default)


if __name__ == "__main__":
    main()
