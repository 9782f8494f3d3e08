"""From a run's outcome to a release's files. Every id, key and order in them is drawn afresh."""

from collections.abc import Sequence
from secrets import token_bytes
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from encoding.encoder.pseudonyms import NAME
from encoding.encoder.release.files import KEY, LINK, PERSON, RECORD, Block, LinkTable, Source, TableHeader

from ..engine.stakes import Floats, belonging
from ..pipeline import Outcome
from ..report.words import roughness

_DECIMALS = 3  # with more, a probability would be as good as an id that two releases share
_BANDS = {"under 0.9": 0, "0.9 to 0.99": 0.9, "0.99 or more": 0.99}


def freeze(
    outcome: Outcome, sources: Sequence[Source], project: str, number: int
) -> tuple[LinkTable, list[NDArray[np.void]]]:
    """The link table, and each source's records by place. The sources are in the order of the outcome's custodians."""
    of_row = outcome.linkage.persons
    files = np.bincount(of_row, minlength=len(of_row))
    linked = _shuffled(np.flatnonzero(files > 1))
    person_of_row = np.full(len(of_row), -1, np.int64)
    person_of_row[linked] = np.arange(len(linked))
    person_of_row = person_of_row[of_row]
    by_row, by_person = _probabilities(outcome, files)

    persons = np.empty(len(linked), PERSON)
    persons["id"], persons["probability"] = np.sort(_random(NAME, len(linked))), by_person[linked].round(_DECIMALS)
    blocks, persons["block"] = _blocks(files[linked], persons["probability"])

    lists, links = [], []
    for source, repeats in enumerate(outcome.repeats):
        span = outcome.span(source)
        order = _shuffled(np.arange(outcome.sizes[source] + len(repeats)))
        rows = span.start + np.append(np.arange(outcome.sizes[source]), repeats["row"])[order]
        pseudonyms = np.append(outcome.names[span], repeats["pseudonym"])[order]
        lists.append(records := np.rec.fromarrays([pseudonyms, _random(KEY, len(order))], RECORD))
        places = np.flatnonzero(person_of_row[rows] >= 0)
        columns = person_of_row[rows[places]], np.full(len(places), source), places, records["key"][places]
        links.append(np.rec.fromarrays([*columns, by_row[rows[places]].round(_DECIMALS)], LINK))
    rough = bool(roughness(outcome.linkage))
    header = TableHeader(project, number, tuple(sources), blocks, rough, len(persons), sum(map(len, links)))
    return LinkTable(header, persons, np.concatenate(links)), [*lists]


def _probabilities(outcome: Outcome, files: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """That a row's records belong to its person, and, at a person's lowest row, that all its rows' records do."""
    persons, across = outcome.linkage.persons, belonging(outcome.linkage)
    within = np.concatenate([np.where(file.records > 1, file.precision, 1.0) for file in outcome.repeated])
    # In a person of two rows, that either belongs is one and the same event.
    counted = (files[persons] > 2) | (persons == np.arange(len(persons)))
    whole = np.ones(len(persons))
    np.multiply.at(whole, persons, np.where(counted, across, 1) * within)
    return across * within, whole


def _blocks(files: NDArray[np.intp], probabilities: Floats) -> tuple[tuple[Block, ...], NDArray[np.intp]]:
    bands = np.digitize(probabilities, [*_BANDS.values()]) - 1
    kinds, of_person, sizes = np.unique(files * len(_BANDS) + bands, return_inverse=True, return_counts=True)
    rates = np.bincount(of_person, probabilities) / sizes
    names = (f"{kind // len(_BANDS)} files, {[*_BANDS][kind % len(_BANDS)]}" for kind in kinds.tolist())
    return tuple(map(Block, names, sizes.tolist(), rates.round(_DECIMALS + 1).tolist())), of_person


def _random(dtype: DTypeLike, count: int) -> NDArray[Any]:
    return np.frombuffer(token_bytes(np.dtype(dtype).itemsize * count), dtype)


def _shuffled(numbers: NDArray[np.intp]) -> NDArray[np.intp]:
    """numpy's own generators are not fit for secrets."""
    return numbers[np.argsort(_random(np.uint64, len(numbers)))]
