"""The life of a step: leased, kept alive, then done, failed or given back.

Whatever changes a step's state takes its project's lock first, which orders it against starting and cancelling.
"""

import shutil
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from encoding.actions import transfers, uploads
from encoding.models import Upload
from linkage.models import Run, Step
from projects import audit, vault

from .runs import wake_workers

MAX_ATTEMPTS = 3


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)


def _live_steps() -> QuerySet[Step]:
    return Step.objects.filter(run__state__in=Run.ACTIVE).select_related("run__project")


def _held(step: Step) -> QuerySet[Step]:
    return _live_steps().filter(pk=step.pk, state=Step.State.LEASED, lease=step.lease)


def lease_step() -> Step | None:
    """Take the oldest step that is ready, if any."""
    earlier = Step.objects.filter(run=OuterRef("run"), stage__lt=OuterRef("stage")).exclude(state=Step.State.DONE)
    ready = _live_steps().filter(~Exists(earlier), state=Step.State.WAITING)
    while step := ready.order_by("pk").first():
        with transaction.atomic():
            step.run.project.lock()
            lease = {"lease": uuid4(), "leased_until": _lease_end(), "attempts": F("attempts") + 1}
            if ready.filter(pk=step.pk).update(state=Step.State.LEASED, started_at=timezone.now(), **lease):
                Run.objects.filter(pk=step.run_id).update(state=Run.State.RUNNING)
                return _live_steps().get(pk=step.pk)
    return None


def is_held(step: Step) -> bool:
    return _held(step).exists()


def extend_lease(step: Step) -> None:
    _held(step).update(leased_until=_lease_end())


@transaction.atomic
def finish_step(step: Step, publish: Callable[[], None]) -> None:
    """`publish` makes the step's work count. It must be quick, and is called only if the lease still holds."""
    step.run.project.lock()
    if _held(step).update(state=Step.State.DONE, ended_at=timezone.now()):
        publish()


def add_steps(run: Run, shards: int) -> None:
    compare = [Step(run=run, stage=Step.Stage.COMPARE, part=shard) for shard in range(shards)]
    Step.objects.bulk_create([*compare, Step(run=run, stage=Step.Stage.DECIDE)])
    wake_workers(shards - 1)


def finish_run(run: Run, summary: dict[str, Any]) -> None:
    Run.objects.filter(pk=run.pk).update(state=Run.State.FINISHED, ended_at=timezone.now(), summary=summary)
    audit.record("run.finished", run.project, number=run.number)


@transaction.atomic
def fail_step(step: Step, reason: str) -> None:
    step.run.project.lock()
    if _held(step).update(state=Step.State.WAITING):
        Run.objects.filter(pk=step.run_id).update(state=Run.State.FAILED, ended_at=timezone.now(), failure=reason)
        audit.record("run.failed", step.run.project, number=step.run.number)


def sweep() -> None:
    """Give back the steps of workers that went silent, and erase the files that no run needs."""
    for step in _live_steps().filter(state=Step.State.LEASED, leased_until__lt=timezone.now()):
        _give_back(step)
    for run in Run.objects.filter(has_scratch=True).exclude(state__in=Run.ACTIVE):
        _clear_up(run)
    for upload in Upload.objects.filter(state=Upload.State.REPLACED).exclude(runs__state__in=Run.ACTIVE):
        uploads.erase_upload(upload)
    transfers.erase_abandoned_transfers()
    vault.sweep()


@transaction.atomic
def _give_back(step: Step) -> None:
    step.run.project.lock()
    lapsed = _held(step).filter(leased_until__lt=timezone.now())
    if step.attempts < MAX_ATTEMPTS:
        lapsed.update(state=Step.State.WAITING)
    elif lapsed.exists():
        fail_step(
            step,
            f"The worker stopped {MAX_ATTEMPTS} times in the stage “{step.get_stage_display()}”. "
            "It may have run out of memory. Ask the site's operator to check, then retry.",
        )


@transaction.atomic
def _clear_up(run: Run) -> None:
    run.project.lock()
    if Run.objects.filter(pk=run.pk).exclude(state__in=Run.ACTIVE).update(has_scratch=False):
        shutil.rmtree(run.scratch, ignore_errors=True)
