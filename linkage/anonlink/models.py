"""Anonlink's projects, parties and runs. Tokens are stored as hashes, and CLKs and results in the vault."""

from django.db import models
from django.urls import reverse

from linkage.models import Run
from projects import vault
from projects.models import Entity, Project, User
from projects.models.credentials import Credential, CredentialQuerySet


class Address(Credential):
    """The secret in an account's server address. The client sends nothing else when it creates a project."""

    user = models.OneToOneField(User, models.CASCADE, related_name="anonlink_address")

    objects = CredentialQuerySet["Address"].as_manager()

    def __str__(self) -> str:
        return f"Address of {self.user}"


class ResultType(models.TextChoices):
    GROUPS = "groups", "Groups of matching records"
    SCORES = "similarity_scores", "Similarity scores"
    PERMUTATIONS = "permutations", "Permutations and a mask"


class AnonlinkProject(Project):
    """It has a project's lock, vault, trail and leased runs. It has no members, so no other page or call finds it.

    A deleted one stays as an empty row, for its trail, and so that the sweeper knows whose files to erase.
    """

    owner = models.ForeignKey(User, models.SET_NULL, null=True, related_name="anonlink_projects")  # none once deleted
    notes = models.TextField(blank=True)
    schema = models.TextField()  # clkhash's JSON
    clk_bits = models.PositiveIntegerField()
    result_type = models.CharField(max_length=20, choices=ResultType)
    uses_blocking = models.BooleanField()
    result_digest = models.CharField(max_length=64)
    runs_made = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.name or f"Project {str(self.pk)[:8]}"

    def get_absolute_url(self) -> str:
        return reverse("anonlink:project", args=[self.pk])

    @property
    def complete(self) -> bool:
        return not self.parties.filter(records=None).exists()

    @property
    def assessment(self) -> Run | None:
        """Veilmatch's own linkage of the CLKs. Its summary is the quality report, with advice on the threshold."""
        return self.runs.filter(number=ASSESSMENT).first()


ASSESSMENT = 0  # the number of that run; those that people ask for count from 1


class Party(models.Model):
    """It uploads once, so a run's inputs never change."""

    project = models.ForeignKey(AnonlinkProject, models.CASCADE, related_name="parties")
    index = models.PositiveSmallIntegerField()
    update_digest = models.CharField(max_length=64)
    receipt_digest = models.CharField(max_length=64, blank=True)
    records = models.PositiveIntegerField(null=True)
    uploaded_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["index"]
        indexes = [models.Index(fields=[column]) for column in ("update_digest", "receipt_digest")]
        constraints = [models.UniqueConstraint(fields=["project", "index"], name="each_party_once")]

    def __str__(self) -> str:
        return f"Party {self.index}"

    @property
    def path(self) -> vault.Path:
        return vault.folder(self.project) / f"clks/{self.index}"


class AnonlinkRun(Entity):
    """A threshold that someone asked for. Its `work` begins when every party has uploaded."""

    project = models.ForeignKey(AnonlinkProject, models.CASCADE, related_name="anonlink_runs")
    number = models.PositiveIntegerField()
    name = models.CharField(max_length=100, blank=True)
    notes = models.TextField(blank=True)
    threshold = models.FloatField()
    work = models.OneToOneField(Run, models.CASCADE, null=True, related_name="anonlink_run")
    share_compared = models.FloatField(default=0)
    comparisons = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return f"Run {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("anonlink:run", args=[self.project_id, self.pk])

    @property
    def state(self) -> str:
        """In Anonlink's words."""
        state = self.work.state if self.work else "created"
        return {"finished": "completed", "failed": "error"}.get(state, state)
