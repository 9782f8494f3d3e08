"""A project's schemas, the profiles that they are fitted to, and forecasts of how they will do."""

from functools import cached_property

from django.db import models
from django.urls import reverse

from encoding.encoder.fields import Field
from encoding.encoder.schema import Schema
from encoding.encoder.shared_profile import SharedProfile
from projects.models import Custodian, Entity, Project


class SchemaVersion(Entity):
    project = models.ForeignKey(Project, models.CASCADE, related_name="schema_versions")
    number = models.PositiveIntegerField()
    schema_json = models.JSONField()
    author = models.EmailField()
    reason = models.TextField()
    fitted_to = models.JSONField(default=list)  # the ids of the profiles, in order

    class Meta:
        get_latest_by = "number"
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="schemas_are_numbered")]

    def __str__(self) -> str:
        return f"Schema version {self.number}"

    @cached_property
    def schema(self) -> Schema:
        return Schema.from_dict(self.schema_json)

    @property
    def terms(self) -> dict[str, str]:
        """What custodians read and sign. Refitting the rules leaves these as they are."""
        own = {"Most people in a file": f"{self.schema.population:,}", **self.schema.facts}
        if not self.schema.takes_fields:
            return own
        return {
            "Fields": "; ".join(field.label for field in self.schema.fields),
            **own,
            "Extra stand-ins": "\n".join(f"“{value}”" for value in self.schema.stand_ins) or "None",
        }

    @property
    def facts(self) -> dict[str, str]:
        fitted = f"{len(self.fitted_to)} of the custodians' files" if self.fitted_to else "a typical population"
        details = self.schema.details | ({"Fitted to": fitted} if self.schema.is_fitted else {})
        return {"Encoding": self.schema.label} | self.terms | details | {"Hash": self.schema.hash}


class Profile(Entity):
    """A custodian's latest profile. A new one is a new row, so its id tells whether a schema has seen it."""

    custodian = models.OneToOneField(Custodian, models.CASCADE, related_name="profile")
    counts_json = models.JSONField()

    def __str__(self) -> str:
        return f"Profile of {self.custodian}"

    @cached_property
    def counts(self) -> SharedProfile:
        return SharedProfile.from_dict(self.counts_json)


class Forecast(Entity):
    """A rehearsal on invented people, which a worker runs. The schema that it tries need not have been saved."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        FINISHED = "finished"
        FAILED = "failed"

    ACTIVE = (State.QUEUED, State.RUNNING)

    project = models.ForeignKey(Project, models.CASCADE, related_name="forecasts")
    question = models.JSONField()  # it holds each file's completeness, which other custodians may not see
    stand_ins = models.JSONField(default=list)  # no part of the question; kept so that a draft comes back whole
    state = models.CharField(max_length=20, choices=State, default=State.QUEUED, db_index=True)
    started_at = models.DateTimeField(null=True)
    result = models.JSONField(null=True)
    failure = models.TextField(blank=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return "Forecast"

    def get_absolute_url(self) -> str:
        return reverse("encoding:forecast", args=[self.project_id, self.pk])

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def fields(self) -> list[Field]:
        return [*map(Field, self.question["fields"])]
