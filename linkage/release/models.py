"""Releases, and each custodian's part in one. Their files are in the vault for as long as they are open."""

import numpy as np
from django.db import models
from django.urls import reverse
from numpy.typing import NDArray

from encoding.encoder.release.files import RECORD, Budget
from projects import vault
from projects.models import Custodian, Entity, Membership, Project


class ReleaseQuerySet(models.QuerySet["Release"]):
    def open(self) -> "ReleaseQuerySet":
        return self.filter(state__in=Release.OPEN)


class Release(Entity):
    """Its link table is made when it is proposed, so each approval names the checksum of what will be handed out."""

    class State(models.TextChoices):
        PROPOSED = "proposed"
        RELEASED = "released"
        REVOKED = "revoked"
        LAPSED = "lapsed"

    OPEN = (State.PROPOSED, State.RELEASED)

    project = models.ForeignKey(Project, models.CASCADE, related_name="releases")
    number = models.PositiveIntegerField()
    run_number = models.PositiveIntegerField()
    analyst = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="releases")
    analyst_name = models.CharField(max_length=100)
    analyst_email = models.EmailField()
    epsilon = models.FloatField()
    delta = models.FloatField()
    schema_fields = models.JSONField()
    checksum = models.CharField(max_length=64)
    blocks = models.JSONField()

    state = models.CharField(max_length=20, choices=State, default=State.PROPOSED, db_index=True)
    released_at = models.DateTimeField(null=True)
    outcome = models.TextField(blank=True, help_text="How it ended.")
    deleted_at = models.DateTimeField(null=True, help_text="When the analyst said that their copies were deleted.")
    followed_run = models.PositiveIntegerField(help_text="The latest run that was searched for withdrawn records.")
    withdrawn = models.PositiveIntegerField(default=0, help_text="Records withdrawn since, linked or not.")

    objects = ReleaseQuerySet.as_manager()

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="releases_are_numbered")]

    def __str__(self) -> str:
        return f"Release {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("release:release", args=[self.project_id, self.number])

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN

    @property
    def awaits_deletion(self) -> bool:
        return bool(self.released_at) and not (self.is_open or self.deleted_at)

    @property
    def budget(self) -> Budget:
        return Budget(self.epsilon, self.delta)

    @property
    def awaited(self) -> list[Custodian]:
        return [part.custodian for part in self.parts.all() if not part.approved_at]

    @property
    def folder(self) -> vault.Path:
        return vault.folder(self.project) / f"releases/{self.pk}"

    @property
    def table_path(self) -> vault.Path:
        return self.folder / "table"


class Part(models.Model):
    release = models.ForeignKey(Release, models.CASCADE, related_name="parts")
    custodian = models.ForeignKey(Custodian, models.CASCADE, related_name="+")
    source = models.PositiveSmallIntegerField()  # its place in the link table
    signing_key = models.CharField(max_length=64)
    extract_check = models.CharField(max_length=32)
    approved_by = models.CharField(max_length=100, blank=True)
    approved_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["source"]
        constraints = [models.UniqueConstraint(fields=["release", "custodian"], name="one_part_a_custodian")]

    def __str__(self) -> str:
        return f"{self.release}, for {self.custodian}"

    @property
    def path(self) -> vault.Path:
        return self.release.folder / str(self.custodian_id)

    def records(self) -> NDArray[np.void]:
        """By place. A withdrawn one has lost its pseudonym."""
        return np.frombuffer(self.path.read_bytes(), RECORD)
