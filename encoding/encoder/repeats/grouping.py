"""From a file's records to its persons."""

import numpy as np
from numpy.typing import NDArray

from ..fields import Part
from ..kinds import forbidden_by_identifier
from ..merging import merge
from ..progress import Progress, silent
from ..records import Column, Persons, Records
from ..salted.filters import filters_of
from ..salted.rows import Rows
from .consensus import consensus
from .estimates import estimate
from .likeness import GAP, UNLIKE, compare
from .pairs import candidate_pairs
from .scoring import STRONGEST, WEAKEST, chance, log_odds


def find_persons(records: Records, progress: Progress = silent) -> Persons:
    """The order of the records makes no difference to who is grouped."""
    parts = sorted(records.parts)
    first, row_of_record = _distinct([records.parts[part] for part in parts])
    rows = Rows.of(Records((), records.lines[first], {part: records.parts[part].take(first) for part in parts}), parts)
    copies = np.bincount(row_of_record)
    # A row is weighed against itself too: two records that say only "John, male" are not one person.
    copied = np.flatnonzero(copies > 1)
    pairs = np.hstack([candidate_pairs(rows, progress), [copied, copied]])
    fields = compare(filters_of(parts), rows, pairs)
    between = pairs[0] != pairs[1]
    odds = log_odds(fields, len(rows), np.where(between, 1, copies[pairs[0]] - 1)).astype(np.float64)
    evidence = odds.clip(WEAKEST, STRONGEST)
    if identifier := fields.get(Part.IDENTIFIER):
        steps = identifier.steps
        evidence[forbidden_by_identifier(steps != GAP, (steps >= UNLIKE - 1) & (steps != GAP), chance(odds))] = -np.inf

    groups = merge(len(rows), pairs[0, between], pairs[1, between], evidence[between])
    too_thin = pairs[0, ~between & (evidence <= 0)]
    persons = np.where(np.isin(row_of_record, too_thin), len(rows) + np.arange(len(records)), groups[row_of_record])
    persons = np.unique(persons, return_inverse=True)[1].astype(np.int32)

    precision, recall = estimate(persons, row_of_record, pairs, np.where(evidence == -np.inf, evidence, odds))
    refuted = _refuted(persons, first[pairs], evidence)
    return Persons(persons, consensus(records, persons, row_of_record), precision, recall, refuted)


def regrouped(records: Records, found: Persons, persons: NDArray[np.int32]) -> Persons:
    """Another grouping of the same records. A person with the same records gets the same consensus."""
    ranks = _distinct([records.parts[part] for part in sorted(records.parts)])[1]
    return Persons(persons, consensus(records, persons, ranks), found.precision, found.recall)


def _refuted(persons: NDArray[np.int32], pairs: NDArray[np.intp], evidence: NDArray[np.float64]) -> NDArray[np.int32]:
    """The compared pairs of records between persons that no pair speaks for joining."""
    low, high = np.sort(persons[pairs], axis=0).astype(np.int64)
    keys = low << 32 | high
    return pairs.compress((low != high) & ~np.isin(keys, keys[evidence > 0]), axis=1).astype(np.int32)


def _distinct(columns: list[Column]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first record of each distinct row, in an order that depends on the values alone, and each record's row."""
    keys = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        ranks = np.argsort(np.argsort(np.array([*column.values], np.dtypes.StringDType())))
        _, first, keys = np.unique(keys.astype(np.int64) << 32 | ranks[column.codes], True, True)
    return first, keys.astype(np.intp)
