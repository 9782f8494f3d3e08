"""How a custodian's link rate differs between groups of its own people. Nothing here leaves its machine."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from .container import Sink
from .errors import EncoderError
from .groupings import MOST_GROUPS, read_groupings
from .keyfile import Keys
from .mapping import Mapping
from .progress import Progress, silent
from .records import Column
from .translation import open_results, write_csv

SMALLEST_GROUP = 10  # smaller ones are pooled: their rates say nothing, and a shared table could single people out
_NOT_RECORDED = "Not recorded"
_DIGITS = re.compile(r"(\d+)", re.ASCII)


@dataclass(frozen=True)
class Group:
    name: str
    people: int
    rate: float
    low: float  # the 95% interval
    high: float
    against_rest: str  # "Lower" or "Higher", where chance does not explain the gap

    def cells(self) -> list[str]:
        interval = f"{self.low:.1%} to {self.high:.1%}"
        return [self.name, f"{self.people:,}", f"{self.rate:.1%}", interval, self.against_rest]


@dataclass(frozen=True)
class Report:
    HEAD = ("Group", "People", "Linked", "95% interval", "Against the rest")

    overall: Group
    left_out: int  # records that were not in the upload
    tables: list[tuple[str, list[Group]]]
    columns: list[str]  # all that could be asked for

    def summary(self) -> list[str]:
        _, people, rate, interval, _ = self.overall.cells()
        lines = [f"{rate} of your {people} people were linked to another custodian's file (95% interval: {interval})."]
        if self.left_out:
            lines.append(f"Records left out, because their ids were not in the upload: {self.left_out:,}.")
        return [
            *lines,
            "A group may link less because its links are missed, or because fewer of it are in the other files.",
        ]

    def write(self, sink: Sink) -> None:
        rows = ([by, *group.cells()] for by, groups in [("All", [self.overall]), *self.tables] for group in groups)
        write_csv(sink, [["By", *self.HEAD], *rows], ",")


def link_rates(
    keys: Keys,
    results_path: Path,
    data: Path,
    columns: Sequence[str] = (),
    *,
    mapping: Mapping | None = None,
    ids_are_stable: bool = False,
    progress: Progress = silent,
) -> Report:
    """By sex and age where the file has them, and by each of the named columns."""
    results, ids, found = open_results(
        keys, results_path, data, mapping=mapping, ids_are_stable=ids_are_stable, progress=progress
    )
    if results.linked is None:
        raise EncoderError(
            "These results do not say which records linked, since the project's set-up does not let custodians learn "
            "that. The coordinator can change it, if every custodian signs off."
        )
    rows = np.flatnonzero(found >= 0)
    persons = np.unique(results.person_ids[found[rows]], return_inverse=True)[1].astype(np.int64)
    if persons.max() + 1 < SMALLEST_GROUP:
        raise EncoderError(f"Rates need at least {SMALLEST_GROUP} of this file's people to have been in the upload.")
    linked = np.zeros(int(persons.max()) + 1, np.bool_)
    linked[persons] = results.linked[found[rows]]
    header, groupings = read_groupings(data, mapping, columns, progress)
    tables = [(by, compare_groups(column.take(rows), persons, linked)) for by, column in groupings]
    [overall] = _rates(["Everyone"], np.array([len(linked)]), np.array([linked.sum()]))
    return Report(overall, len(ids) - len(rows), tables, header)


def compare_groups(column: Column, persons: NDArray[np.int64], linked: NDArray[np.bool_]) -> list[Group]:
    """`linked` is by person. A person's records link together, so each person counts once, under the first one."""
    codes = column.codes[np.unique(persons, return_index=True)[1]]
    people = np.bincount(codes, minlength=len(column.values))
    links = np.bincount(codes[linked], minlength=len(column.values))
    largest = np.argsort(-people, kind="stable")[:MOST_GROUPS]
    shown = largest[people[largest] >= SMALLEST_GROUP].tolist()
    pool = "All other groups"
    if shown and 0 < len(codes) - people[shown].sum() < SMALLEST_GROUP:  # they could be had by subtraction
        pool = f"{column.values[shown.pop()] or _NOT_RECORDED}, with a few others"
    shown.sort(key=lambda code: (not code, _natural(column.values[code])))
    names, sizes, hits = [column.values[code] or _NOT_RECORDED for code in shown], people[shown], links[shown]
    if rest := len(codes) - sizes.sum():
        names, sizes, hits = [*names, pool], np.append(sizes, rest), np.append(hits, linked.sum() - hits.sum())
    return _rates(names, sizes, hits)


def _rates(names: list[str], people: NDArray[np.integer], links: NDArray[np.integer]) -> list[Group]:
    """Each group is held against all the others by Newcombe's interval, with Bonferroni's allowance for many groups."""
    rate, low, high = _wilson(links, people, 0.05)
    verdicts = np.full(len(names), "", "U6")
    if len(names) > 1:
        alpha = 0.05 / (len(names) if len(names) > 2 else 1)  # two groups make only one comparison
        _, own_low, own_high = _wilson(links, people, alpha)
        rest, rest_low, rest_high = _wilson(links.sum() - links, people.sum() - people, alpha)
        verdicts[rate - rest > np.hypot(rate - own_low, rest_high - rest)] = "Higher"
        verdicts[rest - rate > np.hypot(own_high - rate, rest - rest_low)] = "Lower"
    return list(map(Group, names, *(each.tolist() for each in (people, rate, low, high, verdicts))))


def _wilson(links: NDArray[np.integer], people: NDArray[np.integer], alpha: float) -> tuple[NDArray[np.float64], ...]:
    z, rate = NormalDist().inv_cdf(1 - alpha / 2), links / people
    centre = (links + z * z / 2) / (people + z * z)
    reach = z * np.sqrt(links * (1 - rate) + z * z / 4) / (people + z * z)
    return rate, (centre - reach).clip(0, 1), (centre + reach).clip(0, 1)


def _natural(name: str) -> list[str]:
    return [piece.zfill(20) if at % 2 else piece for at, piece in enumerate(_DIGITS.split(name.casefold()))]
