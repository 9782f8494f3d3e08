"""Key agreement: the epochs, and each custodian's place in one."""

from functools import cached_property

from django.db import models
from django.db.models import Max

from encoding.encoder.pack import Card, Confirmation, Deal, Member, Pack
from encoding.encoder.schema import Schema
from projects.models import Custodian, Entity, Project

from .schemas import Profile, SchemaVersion

MIN_CUSTODIANS = 2


class Epoch(Entity):
    """One schema, one set of custodians and one secret. Once it has begun, a change to any starts the next epoch."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="epochs")
    number = models.PositiveIntegerField()
    reason = models.TextField(blank=True)
    version = models.ForeignKey(SchemaVersion, models.CASCADE, related_name="epochs")
    skips_profiles = models.BooleanField(default=False)
    deduplicates = models.BooleanField(default=False)  # the coordinator has said that one custodian is enough
    deal = models.JSONField(null=True)

    class Meta:
        get_latest_by = "number"
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="epochs_are_numbered")]

    def __str__(self) -> str:
        return f"Epoch {self.number}"

    @property
    def schema(self) -> Schema:
        return self.version.schema

    @cached_property
    def roster(self) -> list["Seat"]:
        return list(self.seats.select_related("custodian__profile").order_by("custodian__created_at"))

    @property
    def has_enough_custodians(self) -> bool:
        return len(self.roster) >= MIN_CUSTODIANS or self.alone

    @property
    def alone(self) -> bool:
        """Whether the project finds the repeats in its one custodian's file."""
        return self.deduplicates and len(self.roster) == 1

    @property
    def profiles(self) -> list[Profile]:
        return [seat.profile for seat in self.roster if seat.profile]

    @property
    def profile_ids(self) -> list[str]:
        return [str(profile.pk) for profile in self.profiles]

    @property
    def awaited_profiles(self) -> list["Seat"]:
        return [seat for seat in self.roster if seat.owes_profile]

    @property
    def can_be_refitted(self) -> bool:
        return self.schema.is_fitted and [*self.version.fitted_to] != self.profile_ids

    @property
    def outgrown_by(self) -> list[Profile]:
        """The profiles of files that the encoder would refuse as too large."""
        return [profile for profile in self.profiles if profile.counts.people > self.schema.population]

    @property
    def begun(self) -> bool:
        """Whether an encoder may have drawn the secret. It does so unseen, once its pack has all the others' cards."""
        return any(seat.card for seat in self.roster) and not self.awaited_profiles

    @property
    def agreed(self) -> bool:
        return self.has_enough_custodians and all(seat.confirmation for seat in self.roster)

    def pack(self, recipient: Custodian) -> Pack:
        numbers = dict(self.seats.values_list("custodian").annotate(last=Max("custodian__uploads__number", default=0)))
        members = tuple(seat.as_member(numbers.get(seat.custodian_id, 0)) for seat in self.roster)
        deal = self.deal and Deal.from_dict(self.deal)
        return Pack(str(self.project_id), self.project.name, self.number, self.schema, members, deal, str(recipient.pk))


class Seat(models.Model):
    """How far one custodian has come in one epoch's key agreement."""

    epoch = models.ForeignKey(Epoch, models.CASCADE, related_name="seats")
    custodian = models.ForeignKey(Custodian, models.CASCADE, related_name="seats")
    card = models.JSONField(null=True)
    confirmation = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["epoch", "custodian"], name="one_seat_an_epoch")]

    def __str__(self) -> str:
        return str(self.custodian)

    @property
    def profile(self) -> Profile | None:
        return getattr(self.custodian, "profile", None)

    @property
    def owes_profile(self) -> bool:
        return not (self.profile or self.epoch.skips_profiles) and self.epoch.schema.takes_fields

    def as_member(self, last_upload: int) -> Member:
        return Member(
            str(self.custodian_id),
            self.custodian.name,
            self.card and Card.from_dict(self.card),
            self.confirmation and Confirmation.from_dict(self.confirmation),
            last_upload,
            self.owes_profile,
        )
