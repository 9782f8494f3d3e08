"""Bringing a project's pairs into line with a run. Ids, answers and leases last, so reviewers work on meanwhile."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar
from uuid import UUID

import numpy as np
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from linkage.engine import LinkageError
from linkage.models import Run
from linkage.pipeline import Outcome
from projects.models import Project

from . import neighbours, ranking, sampling
from .actions import oversight
from .actions.erasure import drop
from .evidence import shown
from .models import Answer, Draw, Lease, Pair, Queue, Record, Sample, Verdict

MOST_QUEUED = 100_000
_BATCH = 100  # pairs in a transaction, so that nobody waits long for the project's lock
_FROM_RUN = ("run_number", "evidence", "probability", "gain", "rank")

_Item = TypeVar("_Item")
_Ends = tuple[Record, Record]


def _batches(items: Sequence[_Item]) -> Iterator[Sequence[_Item]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))


@contextmanager
def _locked(run: Run) -> Iterator[None]:
    with transaction.atomic():
        run.project.lock()
        if Run.objects.filter(pk=run.pk, state=Run.State.ERASED).exists():
            raise LinkageError("The run was erased.")
        yield


def drop_withdrawn(run: Run, outcome: Outcome) -> None:
    """A worker that was given up on may get here late, and must leave the pairs of later runs alone."""
    ends = _ends(run.project.pairs.filter(run_number__lte=run.number))
    rows = _rows([record for records in ends.values() for record in records], outcome)
    for batch in _batches([pk for pk, records in ends.items() if min(rows[record] for record in records) < 0]):
        drop(run.project, Pair.objects.filter(pk__in=batch))


def _ends(pairs: QuerySet[Pair]) -> dict[UUID, _Ends]:
    keys = pairs.values_list("pk", *Pair.KEY)
    return {pk: ((one, first.bytes), (other, second.bytes)) for pk, first, second, one, other in keys}


def _rows(records: Sequence[Record], outcome: Outcome) -> dict[Record, int]:
    """Each record's row in the run, or -1."""
    names = defaultdict(list)
    for custodian, pseudonym in records:
        names[custodian].append(pseudonym)
    rows: dict[Record, int] = {}
    for custodian, own in names.items():
        found = outcome.rows_of(str(custodian), own)
        rows |= {(custodian, pseudonym): row for pseudonym, row in zip(own, found.tolist(), strict=True)}
    return rows


def fill(run: Run, outcome: Outcome) -> None:
    project, linkage = run.project, outcome.linkage
    gains = ranking.gains(linkage, outcome.repeated)
    ranked, drawn = ranking.ranked(linkage, gains), sampling.draw(linkage, run.number)
    queued = ranked[:MOST_QUEUED]
    asked = np.union1d(queued, drawn.pairs)
    stored = np.union1d(asked, ranking.neighbours(linkage, asked))
    names = dict(zip(stored.tolist(), _names(stored, outcome), strict=True))
    ranks = {place: rank for rank, place in enumerate(queued.tolist())}
    decided = _ends(project.pairs.decided())
    compared = _places([*decided.values()], outcome)

    for batch in _batches([*({ends: place for place, ends in names.items()} | compared).items()]):
        places = np.array([place for _, place in batch])
        evidence = shown(linkage.candidates.take(places), linkage.fields)
        pairs = [
            Pair(
                project=project,
                **_key(ends),
                run_number=run.number,
                evidence=seen,
                probability=linkage.probabilities[place],
                gain=gains[place],
                rank=ranks.get(place),
            )
            for (ends, place), seen in zip(batch, evidence, strict=True)
        ]
        with _locked(run):
            Pair.objects.bulk_create(pairs, update_conflicts=True, unique_fields=Pair.KEY, update_fields=_FROM_RUN)

    for some in _batches([*decided.items()]):
        with _locked(run):
            Pair.objects.filter(pk__in=[pk for pk, ends in some if ends not in compared]).update(evidence=None)
            neighbours.settle(record for _, ends in some for record in ends)
    with _locked(run):
        for each in outcome.contradictions:
            ends = (UUID(each.first[0]), each.first[1]), (UUID(each.second[0]), each.second[1])
            Pair.objects.filter(**_key(ends), same=each.same, concern="").update(concern=Pair.Concern.PASSED_OVER)
        _keep_sample(run, drawn, [names[place] for place in drawn.pairs.tolist()])
        _keep_work_in_hand(project)
        Queue.objects.update_or_create(project=project, defaults={"run": run, "left_out": len(ranked) - len(queued)})
    _drop_outdated(run)


def _names(places: ranking.Numbers, outcome: Outcome) -> Iterator[_Ends]:
    custodians = [UUID(custodian) for custodian in outcome.custodians]
    pairs = outcome.linkage.candidates.take(places)
    rows = np.column_stack([pairs.first, pairs.second])
    for ends, files in zip(rows, outcome.file_of(rows).tolist(), strict=True):
        names = (name.tobytes() for name in outcome.pseudonyms[ends])
        first, second = sorted(zip((custodians[file] for file in files), names, strict=True))
        yield first, second


def _places(pairs: Sequence[_Ends], outcome: Outcome) -> dict[_Ends, int]:
    """Where those that the run compared stand among its candidates."""
    rows = _rows([record for ends in pairs for record in ends], outcome)
    ordered = np.array([sorted(rows[record] for record in ends) for ends in pairs], np.int64).reshape(-1, 2)
    keys, known = ordered[:, 0] << 32 | ordered[:, 1], outcome.linkage.candidates.keys
    starts, stops = (np.searchsorted(known, keys, side).tolist() for side in ("left", "right"))
    return {ends: start for ends, start, stop in zip(pairs, starts, stops, strict=True) if start < stop}


def _key(ends: _Ends) -> dict[str, UUID]:
    (one, first), (other, second) = ends
    return {
        "first_custodian_id": one,
        "first_pseudonym": UUID(bytes=first),
        "second_custodian_id": other,
        "second_pseudonym": UUID(bytes=second),
    }


def _keep_sample(run: Run, drawn: sampling.Drawn, pairs: Sequence[_Ends]) -> None:
    """An earlier run's sample can no longer grow, and what was opened of it goes on measuring that run."""
    if Sample.objects.filter(run=run).exists():
        return
    earlier = Sample.objects.filter(run__project=run.project, run__number__lt=run.number)
    earlier.filter(size=0).delete()
    Draw.objects.filter(sample__in=earlier, place__gte=F("sample__size")).delete()
    near = Pair.objects.filter(first_pseudonym__in=[UUID(bytes=first[1]) for first, _ in pairs])
    ids = {ends: pk for pk, ends in _ends(near).items()}
    sample = Sample.objects.create(run=run, strata=drawn.strata)
    Draw.objects.bulk_create(
        Draw(sample=sample, pair_id=ids[ends], stratum=stratum, place=place)
        for place, (ends, stratum) in enumerate(zip(pairs, drawn.stratum.tolist(), strict=True))
    )


def _in_hand() -> Q:
    answers = Answer.objects.filter(pair=OuterRef("pk")).exclude(verdict=Verdict.SKIP)
    return Q(Exists(answers)) | Q(Exists(Lease.objects.filter(pair=OuterRef("pk"))))


def _keep_work_in_hand(project: Project) -> None:
    """What has been begun is finished, whatever the new run makes of it."""
    project.pairs.filter(_in_hand(), rank=None).update(rank=0)
    for sample in Sample.objects.filter(run__project=project, size__gt=0):
        oversight.mix_in(sample)


def _drop_outdated(run: Run) -> None:
    outdated = Pair.objects.filter(~_in_hand(), draws=None, run_number__lt=run.number)
    for batch in _batches([*outdated.filter(project=run.project).values_list("pk", flat=True)]):
        drop(run.project, outdated.filter(pk__in=batch))
