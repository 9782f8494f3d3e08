"""All of a report's figures, from a run's outcome."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from encoding.encoder.schema import Schema

from ..engine.classify import SEED
from ..engine.estimates import Errors, joined_unseen
from ..engine.linking import DOUBTFUL, Linkage, Verdict
from ..engine.measures import Repeated, blocking_measures, pairs_in
from . import fields, persons, rates, words
from .audit import Stratum, audited
from .truth import Truth, measured

Report = dict[str, Any]

VERSION = 1
_BINS = 20


class Outcome(Protocol):
    """What a report needs of a finished run."""

    @property
    def schema(self) -> Schema: ...
    @property
    def custodians(self) -> Sequence[str]: ...
    @property
    def linkage(self) -> Linkage: ...
    @property
    def repeated(self) -> Sequence[Repeated]: ...
    @property
    def doubtful(self) -> float: ...


def build(
    outcome: Outcome, *, seconds: Mapping[str, float], truth: Truth | None = None, audit: Sequence[Stratum] = ()
) -> Report:
    """`seconds` gives each stage's time. Lists by file are in the order of `files`."""
    linkage, files = outcome.linkage, outcome.repeated
    records = np.concatenate([file.records for file in files])
    members = np.bincount(linkage.persons, records, len(records)).astype(np.int64)
    linked = records * (members[linkage.persons] > 1)
    verdicts = np.bincount(linkage.verdicts, minlength=len(Verdict))
    errors, roughness = Errors.of(linkage, files), words.roughness(linkage)
    curve = rates.by_threshold(errors, outcome.doubtful)
    report: Report = {
        "version": VERSION,
        "encoding": outcome.schema.encoding,
        "files": [*outcome.custodians],
        "records": [int(file.records.sum()) for file in files],
        "linked_records": [int(part.sum()) for part in np.split(linked, np.cumsum(linkage.sizes[:-1]))],
        "persons": int(np.count_nonzero(members)),
        "links": errors.links,
        "candidates": len(linkage.candidates),
        "decoys": len(linkage.decoys),
        "matches": int(verdicts[Verdict.MATCH]),
        "possible": int(verdicts[Verdict.POSSIBLE]),
        "non_matches": int(verdicts[Verdict.NON_MATCH]),
        "reviewed": int(linkage.reviewed.sum()),
        "threshold": outcome.doubtful,
        "doubtful_band": [*DOUBTFUL],
        "estimated": rates.estimated(errors) | {"rough": bool(roughness)},
        "histogram": np.bincount(
            (linkage.probabilities * _BINS).astype(np.intp).clip(max=_BINS - 1), minlength=_BINS
        ).tolist(),
        "thresholds": [row for row in curve if row["probability"] in (*rates.TABLED, outcome.doubtful)],
        "curve": curve,
        "review": rates.by_review(errors),
        "blocking": _blocking(linkage, errors),
        "overlap": persons.overlap(linkage),
        "person_sizes": persons.sizes(members),
        "suspicious_persons": persons.suspicious(linkage, members),
        "cohesion": persons.cohesion(linkage),
        "fields": fields.describe(linkage),
        "seconds": {stage: round(taken, 3) for stage, taken in seconds.items()},
        "seed": SEED,
    }
    report["notes"] = roughness + words.warnings(report)
    report["verdict"] = words.verdict(report)
    if truth:
        report["measured"] = measured(linkage, truth)
    return audited(report, audit)


def _blocking(linkage: Linkage, errors: Errors) -> Report | None:
    """Between rows of different files, so a lone file has none. A link through a third file was never compared."""
    possible = pairs_in(np.array([sum(linkage.sizes)])) - pairs_in(np.array(linkage.sizes))
    if not possible:
        return None
    found, links = float(linkage.probabilities.sum()), pairs_in(np.bincount(linkage.persons))
    to_rows = links / errors.links_across if errors.links_across else 1
    lost = joined_unseen(linkage) + errors.never_compared.expected * to_rows
    return {"possible_pairs": possible} | blocking_measures(possible, len(linkage.candidates), found + lost, found)
