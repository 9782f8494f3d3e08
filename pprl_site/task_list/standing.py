"""Where a project stands, read once for all of its members, and the form that a task takes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from uuid import UUID

from django.db.models import TextChoices
from django.urls import reverse
from django.utils.text import get_text_list

from encoding.models import Upload
from linkage.actions import runs
from linkage.models import Run
from linkage.review.actions import leases
from linkage.review.progress import Progress
from projects.models import Custodian, Project

from .pending import Pending, pending_since

MOST_NAMED = 7


class Status(TextChoices):
    DONE = "done"
    YOURS = "yours", "Your turn"
    WAITING = "waiting"
    LATER = "later", "Not yet"
    OPTIONAL = "optional"
    FAILED = "failed"
    CLOSED = "closed"


@dataclass(frozen=True)
class Task:
    title: str
    status: Status
    detail: str
    link: str = ""
    url: str = ""
    posts: bool = False  # the link is a button that acts at once


def waiting_for(custodians: Iterable[object], what: str, reader: Custodian | None = None) -> str:
    names = [str(custodian) for custodian in custodians]
    if reader and reader.name in names:
        names.remove(reader.name)
        names.insert(0, "you")
    if len(names) > MOST_NAMED + 1:
        names[MOST_NAMED:] = [f"{len(names) - MOST_NAMED} others"]
    return f"Waiting for {get_text_list([*names], 'and')} to {what}."


class Standing:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.setup = project.setups.latest()
        self.epoch = project.epochs.latest()
        self.staffed = set(project.memberships.values_list("custodian", flat=True))
        self.invited = set(project.invitations.live().values_list("custodian", flat=True))
        self.uploads = {upload.custodian: upload for upload in Upload.objects.current(project)}
        self.without_card = [seat for seat in self.epoch.roster if not seat.card]
        self.unconfirmed = [seat for seat in self.epoch.roster if not seat.confirmation]
        self.without_upload = [seat for seat in self.epoch.roster if seat.custodian not in self.uploads]
        run = project.runs.first()
        # A run that was cancelled, or whose uploads have since been replaced, no longer says where the project stands.
        stands = run and run.state != Run.State.CANCELLED and (run.active or runs.has_current_inputs(run))
        self.run = run if stands else None
        self.finished = self.run if self.run and self.run.state == Run.State.FINISHED else None

    @cached_property
    def pending(self) -> dict[Custodian, Pending]:
        """Of the custodians that have uploaded since the last finished run, until another is started."""
        last = None if self.run else self.project.runs.finished().first()
        return pending_since(last) if last else {}

    @cached_property
    def review(self) -> Progress:
        return Progress(self.project)

    @cached_property
    def with_pairs(self) -> set[UUID]:
        """The reviewers for whom a pair is waiting."""
        return leases.with_work(self.project)

    @property
    def ready_to_sign(self) -> bool:
        return self.setup.complete and self.epoch.has_enough_custodians

    def url(self, name: str) -> str:
        return reverse(name, args=[self.project.pk])

    def happened(self, event: str, run: Run, **filters: str) -> bool:
        entries = self.project.audit_entries.filter(event=event, at__gte=run.created_at, details__run=run.number)
        return entries.filter(**filters).exists()

    def unless_ended(self, *tasks: Task) -> list[Task]:
        """Past the end date, what was not done is closed."""
        closed = "The project reached its end date first."
        return [
            Task(task.title, Status.CLOSED, closed) if self.setup.ended and task.status != Status.DONE else task
            for task in tasks
        ]

    def sign_offs(self) -> Task:
        title, page = "The custodians sign off", ("See who has signed", self.url("projects:setup"))
        if not self.ready_to_sign:
            return Task(title, Status.LATER, "Each one agrees to the set-up, the schema and the list of custodians.")
        if self.setup.awaited:
            return Task(title, Status.WAITING, waiting_for(self.setup.awaited, "sign off"), *page)
        return Task(title, Status.DONE, f"Every custodian has signed off version {self.setup.number}.", *page)

    def linkage(self, title: str = "The coordinator links the files", reader: Custodian | None = None) -> Task:
        run = self.run
        if run and run.active:
            return Task(title, Status.WAITING, f"{run} is under way.", "Watch its progress", run.get_absolute_url())
        if run and run.state == Run.State.FAILED:
            return Task(title, Status.FAILED, f"{run} failed.", "See why", run.get_absolute_url())
        if run:
            return Task(title, Status.DONE, f"{run} has finished.")
        if not self.epoch.agreed:
            return Task(title, Status.LATER, "This needs an upload from every custodian.")
        if self.without_upload:
            return Task(title, Status.LATER, waiting_for(self.without_upload, "upload", reader))
        if not self.setup.signed_off:
            return Task(title, Status.LATER, waiting_for(self.setup.awaited, "sign off", reader))
        return Task(title, Status.WAITING, "Every upload is in. Waiting for the coordinator to start a run.")

    def outcome(self, task: Task, taken: bool, reader: Custodian | None = None) -> Task:
        """Something that a finished run has made, which stays locked while a sign-off is missing."""
        if not self.setup.signed_off:
            return Task(task.title, Status.WAITING, waiting_for(self.setup.awaited, "sign off", reader))
        return replace(task, status=Status.DONE) if taken else task
