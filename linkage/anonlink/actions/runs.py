"""Making and deleting runs, and fetching their results. The work is a step of an ordinary run, under its lease."""

from django.db import transaction
from django.db.models import F

from linkage.actions.runs import wake_workers
from linkage.models import Run, Step
from projects import audit, vault
from projects.errors import RefusedError

from .. import access
from ..access import Caller
from ..models import ASSESSMENT, AnonlinkProject, AnonlinkRun

MOST_RUNS = 200
ANALYST = "analyst"  # the name of its result file; a party's is its index


@transaction.atomic
def create_run(threshold: float, name: str, notes: str, *, by: Caller) -> AnonlinkRun:
    access.check_analyst(by)
    access.hold(project := by.project)
    if not 0 < threshold <= 1:
        raise RefusedError("The threshold must be above 0, and at most 1.")
    if project.anonlink_runs.count() >= MOST_RUNS:
        raise RefusedError(f"A project holds at most {MOST_RUNS} runs. Delete some first.")
    AnonlinkProject.objects.filter(pk=project.pk).update(runs_made=F("runs_made") + 1)
    project.refresh_from_db(fields=["runs_made"])
    run = project.anonlink_runs.create(number=project.runs_made, threshold=threshold, name=name, notes=notes)
    audit.record("run.created", project, who=by.name, number=run.number, threshold=str(threshold))
    start_waiting(project)
    return run


def start_waiting(project: AnonlinkProject) -> None:
    """Once all have uploaded. The assessment comes last, so that it delays no run; one that failed is tried again."""
    if not project.complete:
        return
    for run in project.anonlink_runs.filter(work=None):
        run.work = _queue(project, run.number, Step.Stage.SCORE)
        run.save(update_fields=["work"])
    project.runs.filter(number=ASSESSMENT, state=Run.State.FAILED).delete()
    if not project.assessment:
        _queue(project, ASSESSMENT, Step.Stage.ASSESS)


def _queue(project: AnonlinkProject, number: int, stage: Step.Stage) -> Run:
    work = project.runs.create(number=number)
    work.steps.create(stage=stage)
    wake_workers()
    return work


@transaction.atomic
def delete_run(run: AnonlinkRun, *, by: Caller) -> None:
    access.check_analyst(by)
    access.hold(by.project)
    if work := by.project.runs.filter(number=run.number).first():  # it may have begun since `run` was read
        work.folder.erase()
        work.delete()
    by.project.anonlink_runs.filter(pk=run.pk).delete()
    audit.record("run.deleted", by.project, who=by.name, number=run.number)


@transaction.atomic
def download_result(run: AnonlinkRun, *, by: Caller) -> vault.Path:
    """A party gets its own permutation, and never the mask."""
    access.check_may_read(by)
    access.hold(by.project)
    work = by.project.runs.filter(number=run.number).first()
    if work and work.state == Run.State.FAILED:
        raise RefusedError(work.failure, "run_failed")
    if not work or work.state != Run.State.FINISHED:
        raise RefusedError("The run has not completed.", "no_results")
    audit.record("results.downloaded", by.project, who=by.name, run=run.number)
    return work.results_folder / (str(by.party.index) if by.party else ANALYST)
