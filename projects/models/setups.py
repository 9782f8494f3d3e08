"""What a project's custodians sign off, and their sign-offs."""

import json
from collections.abc import Mapping
from functools import cached_property
from hashlib import sha256
from typing import Any

from django.db import models
from django.utils import timezone

from .people import Custodian, Entity, Project

SETUP_VERSION = 1


class Review(models.TextChoices):
    NONE = "none", "Nobody reviews them"
    SINGLE = "single", "One reviewer decides each pair"
    DOUBLE = "double", "Two reviewers decide each pair, and a third person settles disagreements"


class Doubtful(models.TextChoices):
    """The rule for doubtful pairs that no reviewer has decided."""

    LIKELY = "likely", "Link them if they are more likely right than wrong"
    SURE = "sure", "Leave them apart, and link only sure pairs"
    CHOSEN = "chosen", "The coordinator chooses a threshold from the quality report, with no new sign-off"


class Level(models.TextChoices):
    """The most that comes out of the project."""

    COUNTS = "counts", "Counts only"
    IDS = "ids", "Person ids, for each custodian's own records"
    TABLE = "table", "Also a link table for a named analyst, if every custodian approves its release"


class Setup(Entity):
    """One version of a project's set-up. It never changes: a change makes the next one, which nobody has signed.

    Until the project's first sign-off, the next one takes its place and its number. Only the hash tells them apart.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="setups")
    number = models.PositiveIntegerField()
    reason = models.TextField()

    purpose = models.TextField(max_length=2000, blank=True)
    legal_basis = models.TextField(max_length=2000, blank=True)
    ethics_reference = models.CharField(max_length=200, blank=True)
    end_date = models.DateField(null=True)  # the last day of work
    schema_version = models.PositiveIntegerField(default=0)
    schema = models.JSONField(default=list)  # [label, value] for each setting that bears on privacy
    schema_fields = models.JSONField(default=list)  # [name, label] for each of its fields
    roster = models.JSONField(default=list)  # {"id", "name", "results", "summary"}: each custodian, and what it gets
    shows_links = models.BooleanField(default=False)  # a custodian may learn which of its records linked

    level = models.CharField(max_length=20, choices=Level, default=Level.IDS)
    analyst = models.EmailField(blank=True)
    epsilon = models.FloatField(null=True)  # with delta: the limit on all that the analyst's private fits spend
    delta = models.FloatField(null=True)

    review = models.CharField(max_length=20, choices=Review, default=Review.NONE)
    doubtful = models.CharField(max_length=20, choices=Doubtful, default=Doubtful.LIKELY)
    disclosable = models.JSONField(default=list)  # the names of the fields whose values reviewers may ask for
    disclosure_budget = models.PositiveIntegerField(default=0)  # values, for each custodian, in the project's life

    LARGEST_BUDGET = 10**7
    ANALYSIS = ("analyst", "epsilon", "delta")
    # Each has a safe default.
    OPTIONS = ("shows_links", "level", *ANALYSIS, "review", "doubtful", "disclosable", "disclosure_budget")
    TERMS = (
        *("purpose", "legal_basis", "ethics_reference", "end_date"),
        *("schema_version", "schema", "schema_fields", "roster"),
        *OPTIONS,
    )

    class Meta:
        get_latest_by = "number"
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="setups_are_numbered")]

    def __str__(self) -> str:
        return f"Version {self.number}"

    @property
    def terms(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.TERMS}

    def differences(self, terms: Mapping[str, Any]) -> list[str]:
        return [name for name, value in terms.items() if value != getattr(self, name)]

    @property
    def hash(self) -> str:
        content = [SETUP_VERSION, self.project_id, self.number, self.terms]
        return sha256(json.dumps(content, sort_keys=True, separators=(",", ":"), default=str).encode()).hexdigest()

    @property
    def complete(self) -> bool:
        return bool(self.purpose and self.legal_basis and self.ethics_reference and self.end_date)

    @property
    def ended(self) -> bool:
        return self.end_date is not None and self.end_date < timezone.localdate()

    @property
    def ends_soon(self) -> bool:
        return self.end_date is not None and (self.end_date - timezone.localdate()).days <= 30

    @property
    def reviewed(self) -> bool:
        return self.review != Review.NONE

    @property
    def releases(self) -> bool:
        return self.level == Level.TABLE

    @property
    def discloses(self) -> bool:
        return bool(self.disclosable)

    @property
    def disclosable_labels(self) -> list[str]:
        return [label for name, label in self.schema_fields if name in self.disclosable]

    @cached_property
    def signed(self) -> dict[str, "SignOff"]:
        """By custodian id."""
        return {str(sign_off.custodian_id): sign_off for sign_off in self.sign_offs.all()}

    @property
    def awaited(self) -> list[str]:
        """The names of the custodians that have not signed."""
        return [entry["name"] for entry in self.roster if entry["id"] not in self.signed]

    @property
    def signed_off(self) -> bool:
        return bool(self.roster) and not self.awaited

    def signed_by(self, custodian: Custodian) -> bool:
        return str(custodian.pk) in self.signed

    def gives(self, what: str, custodian: Custodian) -> bool:
        """Whether the custodian receives "results" or the "summary"."""
        return any(entry[what] for entry in self.roster if entry["id"] == str(custodian.pk))


class SignOff(Entity):
    """It names the signer and does not refer to them, as it binds the custodian even after they leave."""

    setup = models.ForeignKey(Setup, models.CASCADE, related_name="sign_offs")
    custodian = models.ForeignKey(Custodian, models.CASCADE, related_name="sign_offs")
    name = models.CharField(max_length=100)
    email = models.EmailField()

    class Meta(Entity.Meta):
        constraints = [models.UniqueConstraint(fields=["setup", "custodian"], name="one_sign_off_a_version")]

    def __str__(self) -> str:
        return f"{self.name} for {self.custodian}"
