"""What people do with runs."""

from typing import Any

from celery import current_app
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from encoding.models import Upload
from linkage.models import PersonKey, Run, Step
from projects import access, audit, vault
from projects.errors import RefusedError
from projects.models import Membership


def wake_workers(count: int = 1) -> None:
    """A failure is only logged: if no message gets through, the next sweep finds the steps."""

    def send() -> None:
        for _ in range(count):
            current_app.send_task("linkage.work", retry=False)

    transaction.on_commit(send, robust=True)


@transaction.atomic
def start_run(*, by: Membership, full: bool = False, retry_of: Run | None = None) -> Run:
    """It goes on from the last finished run. A `full` one compares every record afresh, and still keeps the ids."""
    access.check_coordinator(by)
    project = by.project
    project.lock()
    if active := project.runs.filter(state__in=Run.ACTIVE).first():
        raise RefusedError(f"{active} is still under way. Wait for it to end, or cancel it.")
    access.check_signed_off(project)
    epoch, uploads = project.epochs.latest(), list(Upload.objects.current(project))
    if not epoch.has_enough_custodians:
        raise RefusedError("A run needs at least two custodians, or one whose file is to be deduplicated.")
    uploaded = {upload.custodian for upload in uploads}
    if missing := [seat.custodian.name for seat in epoch.roster if seat.custodian not in uploaded]:
        raise RefusedError(f"A run needs an upload from every custodian. Still missing: {', '.join(missing)}.")

    PersonKey.objects.get_or_create(project=project)
    number = project.runs.aggregate(last=Max("number", default=0))["last"] + 1
    run = project.runs.create(
        number=number,
        started_by=by.user.email,
        retry_of=retry_of,
        previous=project.runs.finished().first(),
        full=full,
        shows_links=project.setups.latest().shows_links,
    )
    run.uploads.set(uploads)
    unindexed = [each for upload in uploads for each in upload.chain() if not each.index_path.exists()]
    add_upload_steps(run, Step.Stage.INDEX, unindexed)
    run.steps.create(stage=Step.Stage.PLAN)
    details = {"retry_of": retry_of and retry_of.number, "kind": full and "full"}
    audit.record("run.started", by, number=number, **{name: value for name, value in details.items() if value})
    wake_workers(max(len(unindexed), 1))
    return run


def add_upload_steps(run: Run, stage: Step.Stage, uploads: list[Upload]) -> None:
    Step.objects.bulk_create(Step(run=run, stage=stage, part=part, upload=each) for part, each in enumerate(uploads))


def has_current_inputs(run: Run) -> bool:
    return not run.uploads.exclude(state=Upload.State.CURRENT).exists()


@transaction.atomic
def retry_run(run: Run, *, by: Membership) -> Run:
    """A new run of the same uploads, from the beginning: what a stopped run left behind cannot be trusted."""
    access.check_coordinator(by)
    by.project.lock()
    if not by.project.runs.filter(state__in=Run.STOPPED).contains(run):
        raise RefusedError("Only a failed or cancelled run can be retried.")
    if not has_current_inputs(run):
        raise RefusedError("An upload of this run has since been replaced. Start a new run.")
    return start_run(by=by, full=run.full, retry_of=run)


@transaction.atomic
def cancel_run(run: Run, *, by: Membership) -> None:
    """Steps publish under the same lock, and only for an active run, so nothing of this one is written back."""
    access.check_coordinator(by)
    by.project.lock()
    active = by.project.runs.filter(pk=run.pk, state__in=Run.ACTIVE)
    if not active.update(state=Run.State.CANCELLED, ended_at=timezone.now()):
        raise RefusedError(f"{run} has already ended, so there is nothing to cancel.")
    run.folder.erase()
    audit.record("run.cancelled", by, number=run.number)


@transaction.atomic
def read_summary(run: Run, *, by: Membership) -> dict[str, Any]:
    """How much linked is news about the other custodians' files, so each person's first look is recorded."""
    by.project.lock()
    access.check_receives(by, "summary", run.created_at)
    if run.summary is None:
        raise RefusedError(f"{run} has no summary. Only a finished run has one.", "no_summary")
    looks = by.project.audit_entries.filter(event="summary.read", actor=by.user.email, details__run=run.number)
    if not looks.exists():
        audit.record("summary.read", by, run=run.number)
    return dict(run.summary)


def latest_results(member: Membership) -> Run | None:
    custodian = access.own_custodian(member)
    return member.project.runs.finished().filter(uploads__custodian=custodian).first()


def check_has_results(run: Run, member: Membership) -> None:
    access.check_receives(member, "results", run.created_at)
    if (latest := member.project.runs.finished().first()) != run:
        raise RefusedError(
            f"{latest} has replaced these results. Its own also list every change of a person id since.", "replaced"
        )
    if run.shows_links and not member.project.setups.latest().shows_links:
        raise RefusedError(
            "These results show which records linked, which the set-up no longer allows. It takes a new run.",
            "not_a_recipient",
        )


@transaction.atomic
def download_results(run: Run | None, *, by: Membership) -> vault.Path:
    """The file for the member's own custodian, from this run or else the latest. No call names another's."""
    custodian = access.own_custodian(by)
    by.project.lock()
    run = run or latest_results(by)
    if not (run and run.state == Run.State.FINISHED and run.uploads.filter(custodian=custodian).exists()):
        raise RefusedError(f"There are no results for {custodian} here. They come when a run finishes.", "no_results")
    check_has_results(run, by)
    audit.record("results.downloaded", by, custodian=custodian.name, run=run.number)
    return run.results_folder / str(custodian.pk)
