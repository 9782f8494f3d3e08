"""Rehearsals on rows of invented people."""

import csv
from functools import cache
from pathlib import Path
from string import ascii_lowercase
from tempfile import TemporaryDirectory

from linkage.rehearsal import rehearse
from linkage.synthetic import write_set

PARTIES = [*ascii_lowercase, *(f"z{letter}" for letter in ascii_lowercase)]


def read_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return [*csv.DictReader(file)]


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, [*rows[0]])
        writer.writeheader()
        writer.writerows(rows)
    return path


@cache
def invented(rows, **recipe):
    """Each file's rows. A person has the same record id in every file, so the ids tell the truth."""
    with TemporaryDirectory() as folder:
        files = write_set(Path(folder), rows=rows, **recipe)
        person = {(row["party"], row["record_id"]): row["entity_id"] for row in read_rows(Path(folder, "truth.csv"))}
        return [[row | {"record_id": person[f.stem, row["record_id"]]} for row in read_rows(f)] for f in files]


class Trial:
    def __init__(self, folder, *files, **options):
        folder.mkdir(exist_ok=True)
        parties = dict(zip(PARTIES, files, strict=False))
        truth = [
            {"party": party, "record_id": row["record_id"], "entity_id": row["record_id"]}
            for party, rows in parties.items()
            for row in rows
        ]
        paths = [write_rows(folder / f"{party}.csv", rows) for party, rows in parties.items()]
        self.report = rehearse(paths, folder / "out", truth=write_rows(folder / "truth.csv", truth), **options)
        self.measured = self.report["measured"]
        self.links = read_rows(folder / "out" / "links.csv")
        self.person = {(row["party"], row["record_id"]): row["person_id"] for row in self.links}

    def linked(self, first, second=None):
        return self.person["a", first] == self.person["b", second or first]
