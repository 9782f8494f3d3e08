"""Runs, and the steps that workers lease. Records and pairs are in files, never in the database."""

import secrets

from django.db import models
from django.urls import reverse
from django.utils import timezone

from encoding.models import Upload
from projects import vault
from projects.models import Entity, Project

from .pipeline import Outcome


def _new_key() -> str:
    return secrets.token_hex(32)


class PersonKey(models.Model):
    """Makes a project's person ids its own. It is no use against encodings."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="person_key")
    key = models.CharField(max_length=64, default=_new_key)

    def __str__(self) -> str:
        return f"Person key of {self.project}"


class RunQuerySet(models.QuerySet["Run"]):
    def finished(self) -> "RunQuerySet":
        """Newest first. Only the first still has its files: an earlier run's would hold withdrawn records."""
        return self.filter(state=Run.State.FINISHED)


class Run(Entity):
    """A run that has ended changes again only to be erased: a retry is a new run."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        FINISHED = "finished"
        FAILED = "failed"
        CANCELLED = "cancelled"
        ERASED = "erased"

    ACTIVE = (State.QUEUED, State.RUNNING)
    STOPPED = (State.FAILED, State.CANCELLED)

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    number = models.PositiveIntegerField()
    uploads = models.ManyToManyField(Upload, related_name="runs")
    state = models.CharField(max_length=20, choices=State, default=State.QUEUED, db_index=True)
    started_by = models.EmailField()
    retry_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="retries")
    previous = models.ForeignKey(
        "self", models.SET_NULL, null=True, related_name="+", help_text="The run whose person ids it carries on."
    )
    full = models.BooleanField(default=False, help_text="Whether it was asked to compare every record afresh.")
    incremental = models.BooleanField(default=False, help_text="Whether it compares only what has changed.")
    shows_links = models.BooleanField(default=False)  # as the set-up said when it began
    ended_at = models.DateTimeField(null=True)
    failure = models.TextField(blank=True)
    summary = models.JSONField(null=True)

    objects = RunQuerySet.as_manager()

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="runs_are_numbered")]

    def __str__(self) -> str:
        return f"Run {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("linkage:run", args=[self.project_id, self.pk])

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def seconds(self) -> float:
        """So far, or in all, the wait for a worker included."""
        return ((self.ended_at or timezone.now()) - self.created_at).total_seconds()

    def inputs(self) -> list[Upload]:
        """Each custodian's latest upload, always in one order, which is also that of the summary's lists."""
        return list(self.uploads.select_related("custodian", "epoch__project").order_by("custodian__created_at"))

    def outcome(self) -> Outcome:
        """Raises FileNotFoundError once a later run has finished."""
        return Outcome.open(self.outcome_path)

    @property
    def folder(self) -> vault.Path:
        return vault.folder(self.project) / f"runs/{self.pk}"

    @property
    def scratch(self) -> vault.Path:
        return self.folder / "scratch"

    @property
    def outcome_path(self) -> vault.Path:
        return self.folder / "outcome"

    @property
    def results_folder(self) -> vault.Path:
        """It has a file for each custodian, named by its id."""
        return self.folder / "results"

    @property
    def download_name(self) -> str:
        return f"run-{self.number}.results"


class Step(models.Model):
    """A piece of a run that is safe to repeat. It may start when every step of the earlier stages is done."""

    class Stage(models.IntegerChoices):
        INDEX = 1, "Index new uploads"
        PLAN = 2, "Plan the work"
        BLOCK = 3, "Find candidate pairs"
        COMPARE = 4, "Compare the pairs"
        DECIDE = 5, "Classify pairs and group records into people"
        ERASE = 6, "Erase withdrawn and replaced records"
        RESULTS = 7, "Write each custodian's results"
        REPORT = 8, "Write the report"
        SCORE = 9, "Score and solve as Anonlink does"
        ASSESS = 10, "Assess an Anonlink project"

    class State(models.TextChoices):
        WAITING = "waiting"
        LEASED = "leased"
        DONE = "done"

    run = models.ForeignKey(Run, models.CASCADE, related_name="steps")
    stage = models.PositiveSmallIntegerField(choices=Stage)
    part = models.PositiveIntegerField(default=0)
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="+")  # if the step concerns one
    state = models.CharField(max_length=20, choices=State, default=State.WAITING, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    lease = models.UUIDField(null=True)  # new for each attempt, so a worker that was given up on cannot finish the step
    leased_until = models.DateTimeField(null=True)
    started_at = models.DateTimeField(null=True)  # of the latest attempt
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "stage", "part"], name="each_step_once")]

    def __str__(self) -> str:
        return f"{self.get_stage_display()}, part {self.part + 1}"
