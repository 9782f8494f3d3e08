"""The errors that a simulated reviewer, who is always right, removes: python -m benchmarks.review SET... [--seeds N]

The reviewer answers pairs in the order of the site's queue, and a run applies the answers. The truth gives the answers
and counts the errors, and has no part in choosing the pairs.
"""

import argparse
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np

from benchmarks import tables
from benchmarks.sets import DataSet
from encoding.encoder.mapping import Mapping
from encoding.encoder.progress import silent
from encoding.encoder.pseudonyms import pseudonyms
from encoding.encoder.rehearsal import agree
from encoding.encoder.schema import DEFAULT_ENCODING, design, shared_fields
from linkage.engine.measures import measure
from linkage.pipeline import Decision, Outcome
from linkage.rehearsal.inputs import read_extract, read_truth
from linkage.rehearsal.unit import Unit
from linkage.review import ranking
from linkage.review.consistency import Persons

SHARES = (0.01, 0.025, 0.05, 0.075, 0.1, 0.2)  # pairs seen, for each link of the first run


class Trial:
    """A set, encoded once."""

    def __init__(self, data: DataSet, folder: Path, seed: int) -> None:
        repeats, parties = data.parties_with_repeats(), [path.stem for path in data.files]
        extracts = [read_extract(path, Mapping(repeats=path.stem in repeats), silent) for path in data.files]
        self.folder, self.records = folder, [extract.records for extract in extracts]
        fields = shared_fields(extract.fields for extract in extracts)
        population = max(len(records.one_each) for records in self.records)
        self.custodians = agree(parties, design(DEFAULT_ENCODING, fields, population, records=self.records), seed=seed)
        self.truth = read_truth(data.truth, dict(zip(parties, self.records, strict=True)))
        for custodian, records in zip(self.custodians, self.records, strict=True):
            with (folder / f"{custodian.keys.custodian}.upload").open("wb") as file:
                custodian.encode(records, file)

    def first_run(self) -> tuple[Unit, Outcome]:
        unit = Unit(Path(mkdtemp(dir=self.folder)))
        for custodian in self.custodians:
            unit.accept(self.folder / f"{custodian.keys.custodian}.upload", custodian.received)
        return unit, unit.link()

    def _rows(self, outcome: Outcome) -> np.ndarray:
        """By record."""
        return np.concatenate(
            [
                outcome.rows_of(custodian.keys.custodian, pseudonyms(custodian.keys.pseudonym_key, records.ids))
                for custodian, records in zip(self.custodians, self.records, strict=True)
            ]
        )

    def errors(self, outcome: Outcome) -> int:
        measured = measure(outcome.linkage.persons[self._rows(outcome)], self.truth)
        return int(measured["false_links"] + measured["missed_links"])

    def answers(self, outcome: Outcome, earlier: list[Decision]) -> Iterator[Decision]:
        """As on the site, a pair that earlier answers imply is not asked."""
        linkage, true_person = outcome.linkage, np.empty(len(outcome.names), np.int64)
        true_person[self._rows(outcome)] = self.truth
        persons = Persons((each.first, each.second, each.same) for each in earlier)
        queue = linkage.candidates.take(ranking.ranked(linkage, ranking.gains(linkage, outcome.repeated)))
        for first, second in zip(queue.first, queue.second, strict=True):
            records, same = (outcome.name_of(first), outcome.name_of(second)), true_person[first] == true_person[second]
            if persons.implies(*records) is None:
                persons.add(*records, same)
                yield Decision(*records, bool(same))


def curve(data: DataSet, seeds: int, shares: tuple[float, ...] = SHARES) -> None:
    figures = []
    for seed in range(seeds):
        with TemporaryDirectory() as folder:
            figures.append([*_points(Trial(data, Path(folder), seed), shares)])
    for share, by_seed in zip(shares, np.swapaxes(figures, 0, 1), strict=True):
        errors, seen, at_once, in_rounds = by_seed.T
        removed = [_spread(1 - left / np.maximum(errors, 1)) for left in (at_once, in_rounds)]
        tables.row(data.folder.name, f"{errors.mean():,.0f}", f"{share:.1%}", f"{seen.mean():,.0f}", *removed)


def _points(trial: Trial, shares: tuple[float, ...]) -> Iterator[tuple[int, int, int, int]]:
    """For each share: the errors at first, the pairs seen, and the errors left after one run or a run each time."""
    rounds, latest = trial.first_run()
    sizes = np.bincount(latest.linkage.persons, np.concatenate([file.records for file in latest.repeated]))
    errors, links, so_far = trial.errors(latest), (sizes * (sizes - 1) / 2).sum(), list[Decision]()
    for share in shares:
        (unit, first), pairs = trial.first_run(), int(share * links)
        answers = [*islice(trial.answers(first, []), pairs)]
        so_far = [*so_far, *islice(trial.answers(latest, so_far), pairs - len(so_far))]
        latest = rounds.link(so_far)
        yield errors, len(answers), trial.errors(unit.link(answers)), trial.errors(latest)


def _spread(values: np.ndarray) -> str:
    return f"{values.mean():.1%}" + (f" ({values.min():.1%} to {values.max():.1%})" if len(values) > 1 else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="folders with two or more CSV files and truth.csv")
    parser.add_argument("--seeds", type=int, default=1, help="how many project secrets to average over")
    options = parser.parse_args()
    tables.heading("Set", "Errors", "Pairs for each link", "Pairs seen", "Removed by one run", "By a run at each step")
    for folder in options.sets:
        curve(DataSet(folder), options.seeds)


if __name__ == "__main__":
    main()
