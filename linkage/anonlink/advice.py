"""Veilmatch's own linkage of the parties' CLKs, and what it says of each Dice threshold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from encoding.encoder.classic.clkhash.schema import ClkhashSchema

from .. import report
from ..engine.linking import LIKELY, Linkage, conflicts, group
from ..engine.matchers import matcher_of, uploaded_decoys
from ..engine.measures import Repeated
from ..engine.pairs import Candidates, Decided
from ..engine.similarity.filters import Floats, Words, popcounts

THRESHOLDS = np.arange(1, 101) / 100
_AS_GOOD = 1e-4  # in F1
_PIECE = 1 << 16


@dataclass(frozen=True)
class _Outcome:
    schema: ClkhashSchema
    custodians: list[str]
    linkage: Linkage
    repeated: list[Repeated]
    doubtful: float = LIKELY


def assess(
    schema: ClkhashSchema, tables: Sequence[NDArray[np.uint8]], between_steps: Callable[[], None]
) -> report.Report:
    """The quality report, with `advice`. It takes each party's CLKs, and no block ids."""
    sizes = [*map(len, tables)]
    rows = np.zeros(sum(sizes), schema.row_dtype)
    files = np.split(rows, np.cumsum(sizes[:-1]))
    for file, table in zip(files, tables, strict=True):
        file["clk"].view(np.uint8)[:, : table.shape[1]] = table
    matcher, undecided, parts = matcher_of(schema), Decided.none(), []
    for shard in range(shards := matcher.shard_count(files)):
        parts.append(matcher.compare(files, shard, shards))
        between_steps()
    pairs, decoys = Candidates.merge(parts), matcher.decoys(files, uploaded_decoys([np.empty(0, schema.decoy_dtype)]))
    found = matcher.classify(pairs, decoys, sizes, undecided)
    persons = group(pairs, found.probabilities, conflicts(pairs, matcher.fields), sizes, undecided)
    linkage = Linkage(sizes, matcher.fields, pairs, decoys, found.probabilities, persons, learnt=found.learnt)
    names = [f"Party {index}" for index in range(len(sizes))]
    outcome = _Outcome(schema, names, linkage, [Repeated(np.ones(size, np.int64)) for size in sizes])
    return report.build(outcome, seconds={}) | {"advice": _advice(linkage, _dice(rows["clk"], pairs))}


def estimate(advice: dict[str, Any], threshold: float, links: int | None = None) -> dict[str, float]:
    """The precision and recall at a threshold. A run's own count of `links` shows what the advice cannot.

    That is what its blocks lost, and at a low threshold the links between records that are not near neighbours.
    """
    expected, right = (float(np.interp(threshold, THRESHOLDS, advice[name])) for name in ("links", "right"))
    made = expected if links is None else links
    right *= min(1, made / max(expected, 1))
    return {"links": round(made), "precision": right / max(made, 1), "recall": right / max(advice["matches"], 1)}


def _dice(clks: Words, pairs: Candidates) -> Floats:
    scores, counts, first, second = np.empty(len(pairs)), popcounts(clks), pairs.first, pairs.second
    for begin in range(0, len(pairs), _PIECE):
        a, b = first[begin : begin + _PIECE], second[begin : begin + _PIECE]
        scores[begin : begin + _PIECE] = 2 * popcounts(clks[a] & clks[b]) / (counts[a] + counts[b])
    return scores


def _advice(linkage: Linkage, scores: Floats) -> dict[str, Any]:
    """By threshold, the links that a greedy solver makes and how many should be right; and the best by F1."""
    taken = _greedy(linkage, scores)
    reaching = np.searchsorted(-scores[taken], -THRESHOLDS, "right")
    right = np.append(0, np.cumsum(linkage.probabilities[taken]))[reaching]
    matches = float(linkage.probabilities.sum() + linkage.learnt["unseen"])
    f1 = 2 * right / np.maximum(reaching + matches, 1)
    best = THRESHOLDS[f1 >= f1.max() - _AS_GOOD][-1]  # the highest, since lower ones bring pairs that are not seen here
    return {
        "threshold": float(best) if linkage.linked.any() else None,
        "links": reaching.tolist(),
        "right": right.round(1).tolist(),
        "matches": round(matches, 1),
    }


def _greedy(linkage: Linkage, scores: Floats) -> NDArray[np.intp]:
    """The pairs, best first, whose records are both still free. Each two parties are solved apart."""
    order, parties = np.argsort(-scores, kind="stable"), len(linkage.sizes)
    first, second = linkage.candidates.first[order], linkage.candidates.second[order]
    party = np.repeat(np.arange(parties), linkage.sizes)
    used, taken = bytearray(len(party) * parties), np.zeros(len(order), np.bool_)  # by record and other party
    for at, (a, b) in enumerate(zip(first * parties + party[second], second * parties + party[first], strict=True)):
        if not (used[a] or used[b]):
            used[a] = used[b] = taken[at] = True
    return order[taken]
