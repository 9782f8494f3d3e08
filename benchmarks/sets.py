"""A data set is a folder with one CSV file a party, and truth.csv."""

import csv
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from encoding.encoder.extract import read_ids
from linkage.rehearsal import rehearse

Row = list[str]


@dataclass(frozen=True)
class DataSet:
    folder: Path

    @property
    def truth(self) -> Path:
        return self.folder / "truth.csv"

    @property
    def files(self) -> list[Path]:
        return sorted(path for path in self.folder.glob("*.csv") if path != self.truth)

    def entities(self) -> dict[tuple[str, str], str]:
        """Each record's true person, by party and record id."""
        with self.truth.open(encoding="utf-8-sig", newline="") as file:
            return {(row["party"], row["record_id"]): row["entity_id"] for row in csv.DictReader(file)}

    def true_persons(self, files: list[Path]) -> list[str]:
        entities = self.entities()
        return [entities[path.stem, record_id] for path in files for record_id in read_ids(path)]

    def parties_with_repeats(self) -> set[str]:
        """A custodian knows whether its file can hold a person twice, so the truth is asked that much."""
        held = Counter((party, entity) for (party, _), entity in self.entities().items())
        return {party for (party, _), records in held.items() if records > 1}

    def rehearse(self, files: list[Path], seed: int = 0, **options: Any) -> dict[str, Any]:
        repeats = self.parties_with_repeats() & {path.stem for path in files}
        with TemporaryDirectory() as out:
            return rehearse(files, Path(out), truth=self.truth, repeats=repeats, seed=seed, **options)


def write_some(source: Path, folder: Path, choose: Callable[[Iterator[Row]], list[Row]]) -> tuple[Path, int]:
    """A file of the same name with the chosen records, and how many they are."""
    target = folder / source.name
    with source.open(encoding="utf-8", newline="") as whole, target.open("w", encoding="utf-8", newline="") as part:
        rows = csv.reader(whole)
        header, chosen = next(rows), choose(rows)
        csv.writer(part).writerows([header, *chosen])
    return target, len(chosen)
