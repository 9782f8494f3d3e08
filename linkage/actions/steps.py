"""The life of a step: leased, kept alive, then done, failed or given back.

Whatever changes a step's state takes its project's lock first, which orders it against starting and cancelling.
"""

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
from projects.models import StoredFile

from .runs import add_upload_steps, wake_workers

MAX_ATTEMPTS = 3
Stage = Step.Stage


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)


def _live_steps() -> QuerySet[Step]:
    return Step.objects.filter(run__state__in=Run.ACTIVE).select_related("run__project")


def _held(step: Step) -> QuerySet[Step]:
    return _live_steps().filter(pk=step.pk, state=Step.State.LEASED, lease=step.lease)


def _ready_steps() -> QuerySet[Step]:
    earlier = Step.objects.filter(run=OuterRef("run"), stage__lt=OuterRef("stage")).exclude(state=Step.State.DONE)
    return _live_steps().filter(~Exists(earlier), state=Step.State.WAITING)


def lease_step() -> Step | None:
    """Take the oldest step that is ready, if any."""
    ready = _ready_steps()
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
        if not step.run.steps.filter(stage=step.stage).exclude(state=Step.State.DONE).exists():
            wake_workers(_ready_steps().filter(run=step.run).count() - 1)  # this worker takes one itself


def add_steps(run: Run, blocks: int, shards: int, incremental: bool) -> None:
    parts = {Stage.BLOCK: blocks, Stage.COMPARE: shards, Stage.DECIDE: 1, Stage.RESULTS: 1, Stage.REPORT: 1}
    Step.objects.bulk_create(Step(run=run, stage=stage, part=part) for stage in parts for part in range(parts[stage]))
    add_upload_steps(run, Stage.ERASE, [upload for upload in run.inputs() if uploads.needs_merging(upload)])
    Run.objects.filter(pk=run.pk).update(incremental=incremental)


def finish_run(run: Run, summary: dict[str, Any]) -> None:
    Run.objects.filter(pk=run.pk).update(state=Run.State.FINISHED, ended_at=timezone.now(), summary=summary)
    run.scratch.erase()
    if run.previous:
        run.previous.folder.erase()  # it holds the pairs and person ids of records that have since been withdrawn
    audit.record("run.finished", run.project, number=run.number)


@transaction.atomic
def fail_step(step: Step, reason: str) -> None:
    step.run.project.lock()
    if _held(step).update(state=Step.State.WAITING):
        Run.objects.filter(pk=step.run_id).update(state=Run.State.FAILED, ended_at=timezone.now(), failure=reason)
        step.run.folder.erase()
        audit.record("run.failed", step.run.project, number=step.run.number)


def sweep() -> None:
    """Give back the steps of workers that went silent, and erase the files that no run needs."""
    for step in _live_steps().filter(state=Step.State.LEASED, leased_until__lt=timezone.now()):
        _give_back(step)
    replaced = Upload.objects.filter(state=Upload.State.REPLACED)
    for upload in replaced.exclude(epoch__project__runs__state__in=Run.ACTIVE):
        uploads.erase_upload(upload)
    transfers.erase_abandoned_transfers()
    # A worker that is killed after its run was stopped leaves what it wrote in between.
    StoredFile.objects.filter(name__regex="^runs/[^/]+/scratch/").exclude(project__runs__state__in=Run.ACTIVE).erase()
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
