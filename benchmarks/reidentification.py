"""Plays a server that tries to name people: python -m benchmarks.reidentification SET [--register SET] [--limit X]

The server holds a register of exactly the files' people, knows the schema but not the secret, and is told which
candidate pairs are different people. It runs the public rules on the register, weighs each observed pair against each
of the register's by their distances, and lets pairs that share a person support each other, by belief propagation.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from encoding.encoder.extract import load_extract
from encoding.encoder.records import Column, Records
from encoding.encoder.rehearsal import encode_in_order
from encoding.encoder.salted.rows import Rows
from encoding.encoder.salted.schema import RARITY_LIMIT, design_schema
from encoding.encoder.salted.selection import RuleValues
from encoding.encoder.salted.spectrum import Spectrum
from encoding.encoder.schema import Schema
from linkage.engine.blocking import compare_shard
from linkage.engine.pairs import Candidates

from . import tables
from .sets import DataSet

Floats = NDArray[np.float64]
GUESSED_KEYS, SHORTLIST, ROUNDS, CONFIDENT = 24, 150, 5, 0.9


@dataclass(frozen=True)
class Guesses:
    """By observed pair: the register's pairs that fit it best, and the chance of each."""

    pairs: NDArray[np.intp]
    chances: Floats


def observe(files: list[Records], schema: Schema, seed: int) -> Candidates:
    random = np.random.default_rng(seed)
    secret = random.bytes(32)
    uploads = [encode_in_order(records, schema, shared_key=secret, own_key=random.bytes(32))[0] for records in files]
    return compare_shard(uploads, schema.layout.distances)


def likely_pairs(register: Rows, schema: Schema) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """The register's pairs that may share a tag, and how many. The tests are looser than the encoders', to miss few."""
    values, size = RuleValues(schema.rules, register, schema.population, b""), len(register)
    rare, used, found = values.rare(1.5 * schema.rarity_limit), np.zeros(size, int), []
    for number in range(len(schema.rules)):
        rows = np.flatnonzero(rare.under(number))
        rows = rows[np.argsort(values.word(number, rows), kind="stable")]
        words, has_room = values.word(number, rows), used[rows] < schema.entries + 3
        used[rows] += 1
        for gap in (1, 2, 3):
            same = np.flatnonzero((words[gap:] == words[:-gap]) & has_room[gap:] & has_room[:-gap])
            found.append(rows[same] * size + rows[same + gap])
    keys, tags = np.unique(np.concatenate(found), return_counts=True)
    return np.stack(np.divmod(keys, size)), tags


def fit(chances: Floats) -> NDArray[np.float32]:
    """By observation and pair: how much likelier that is for this pair than for any, with room for recording errors."""
    return (0.97 * chances / (chances.mean(axis=1, keepdims=True) + 1e-6) + 0.03).astype(np.float32)


def guess(
    seen: Candidates, register: Rows, schema: Schema, pairs: NDArray[np.int64], tags: NDArray[np.intp]
) -> Guesses:
    chances = np.exp(-np.abs(np.log((np.arange(schema.entries + 1)[:, None] + 0.01) / tags)) / 0.4)
    fits = [fit(chances / chances.sum(axis=0))]
    for each in schema.layout.filters:
        made = [each.words(register.columns, bytes([key])) for key in range(GUESSED_KEYS)]
        tried = np.array([np.bitwise_count(np.bitwise_xor(*words[codes[pairs]])) for codes, words in made], float)
        chances = np.exp(-0.5 * ((np.arange(65)[:, None] - tried.mean(axis=0)) / (tried.std(axis=0) + 0.01)) ** 2)
        gap = (made[0][0][pairs] == 0).any(axis=0)
        fits.append(fit(np.vstack([chances / (chances.sum(axis=0) + 1e-30) * ~gap, gap])))  # a gap, -1, is the last
    best, weights = [], []
    for observed in np.column_stack([seen.tags, seen.distances]):
        likelihood = np.prod([table[value] for table, value in zip(fits, observed, strict=True)], axis=0)
        best.append(np.argsort(-likelihood)[:SHORTLIST])
        weights.append(0.9 * likelihood[best[-1]] / likelihood.sum())  # the rest: it is not on the list at all
    return Guesses(np.array(best), np.array(weights, float))


def name(ends: NDArray[np.intp], guesses: Guesses, pairs: NDArray[np.int64], size: int) -> NDArray[np.int64]:
    """Takes the two observed persons of each pair, and returns those named with confidence and their names."""
    prior = np.bincount(pairs.ravel(), minlength=size) + 0.3
    prior /= prior.sum()
    listed = pairs[:, guesses.pairs]
    options = np.concatenate([listed, listed[::-1]], axis=2)  # by end, observed pair and guess, either way round
    weights, unlisted = np.tile(guesses.chances, 2) / 2, np.tile(1 - guesses.chances.sum(axis=1), 2)
    # A message goes from a pair to one of its ends, about one name. A belief gathers those about one person and name.
    keys, message_of = np.unique((np.arange(ends.size).reshape(2, -1, 1) * size + options).ravel(), return_inverse=True)
    end, about = np.divmod(keys, size)
    keys, belief_of = np.unique(ends.ravel()[end] * size + about, return_inverse=True)
    person, names = np.divmod(keys, size)
    from_others = np.ones(options.shape)
    for _ in range(ROUNDS):
        messages = 1 + np.bincount(message_of, (weights * from_others[::-1]).ravel()) / prior[about] / unlisted[end]
        beliefs = np.exp(np.bincount(belief_of, np.log(messages)))
        totals = 1 + np.bincount(person, prior[names] * (beliefs - 1), size)
        without = beliefs[belief_of] / messages
        rest = totals[ends.ravel()] - np.bincount(end, prior[about] * (beliefs[belief_of] - without), ends.size)
        from_others = (without / np.maximum(rest, 1)[end])[message_of].reshape(options.shape)
    return np.stack([person, names])[:, prior[names] * beliefs / totals[person] > CONFIDENT]


def attack(data: DataSet, source: DataSet, limit: float, seed: int) -> None:
    extracts = [load_extract(path) for path in data.files]
    files, fields = [extract.records for extract in extracts], extracts[0].fields
    spectra = [Spectrum.of(records, list(records.parts)) for records in files]
    schema = design_schema(fields, max(map(len, files)), spectra=spectra, rarity_limit=limit)
    people, person_of = np.unique([*data.true_persons(data.files)], return_inverse=True)

    listed = [load_extract(path).records for path in source.files]
    row_of = {person: row for row, person in enumerate(source.true_persons(source.files))}
    rows = np.array([row_of[person] for person in people])
    parts = {p: Column.of(r.parts[p][i] for r in listed for i in range(len(r))).take(rows) for p in schema.parts}
    register = Rows.of(Records((), rows.astype(np.int32), parts), schema.parts)

    seen = observe(files, schema, seed)
    ends = person_of[np.stack([seen.first, seen.second])]
    differ = ends[0] != ends[1]
    seen = Candidates(seen.tags[differ], seen.distances[differ], seen.keys[differ])
    pairs, tags = likely_pairs(register, schema)
    named = name(ends[:, differ], guess(seen, register, schema, pairs, tags), pairs, len(people))
    right = int((named[0] == named[1]).sum())
    tables.row(seed, f"{len(people):,}", f"{len(seen):,}", named.shape[1], right, f"{right / len(people):.2%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="a data set without repeats")
    parser.add_argument("--register", type=Path, help="the same people without errors (default: the files themselves)")
    parser.add_argument("--limit", type=float, default=RARITY_LIMIT, help=f"the rarity limit ({RARITY_LIMIT})")
    parser.add_argument("--seeds", type=int, default=1, help="how many secrets to try (1)")
    options = parser.parse_args()
    tables.heading("Secret", "People", "Pairs of different people", "Named", "Rightly", "Share of people")
    for seed in range(options.seeds):
        attack(DataSet(options.set), DataSet(options.register or options.set), options.limit, seed)


if __name__ == "__main__":
    main()
