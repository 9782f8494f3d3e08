"""Recipients' cards, and reviewers' batches. Once a batch is closed, only its counts are kept."""

from datetime import datetime, timedelta
from functools import cached_property

from django.db import models
from django.urls import reverse

from encoding.encoder.disclosure.request import Asked, subject_of
from encoding.encoder.recipients import RecipientCard
from encoding.encoder.sealed_file import Address
from linkage.review.models import Pair
from projects.models import Custodian, Entity, Membership, Project, User

LIFETIME = timedelta(days=30)


class Card(Entity):
    """The public keys to which custodians seal files for one member."""

    holder = models.OneToOneField(Membership, models.CASCADE, related_name="card")
    content = models.JSONField()

    def __str__(self) -> str:
        return f"Card of {self.holder}"


class BatchQuerySet(models.QuerySet["Batch"]):
    def open(self) -> "BatchQuerySet":
        return self.filter(state__in=Batch.OPEN)


class Batch(Entity):
    class State(models.TextChoices):
        WAITING = "waiting", "With the custodians"
        READY = "ready", "With the reviewer"
        DECIDED = "decided"
        DROPPED = "dropped"

    OPEN = (State.WAITING, State.READY)

    project = models.ForeignKey(Project, models.CASCADE, related_name="batches")
    number = models.PositiveIntegerField()
    reviewer = models.ForeignKey(User, models.PROTECT, related_name="+")
    card_json = models.JSONField()
    pairs = models.PositiveIntegerField(help_text="How many were asked about.")
    state = models.CharField(max_length=20, choices=State, default=State.WAITING, db_index=True)
    outcome = models.TextField(blank=True, help_text="How it ended.")

    objects = BatchQuerySet.as_manager()

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="batches_are_numbered")]

    def __str__(self) -> str:
        return f"Batch {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("disclosure:batch", args=[self.project_id, self.number])

    @cached_property
    def card(self) -> RecipientCard:
        return RecipientCard.from_dict(self.card_json)

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN

    @property
    def lapses_at(self) -> datetime:
        return self.created_at + LIFETIME


class RequestManager(models.Manager["Request"]):
    def get_queryset(self) -> models.QuerySet["Request"]:
        return super().get_queryset().defer("records_json", "sealed").select_related("custodian")


class Request(Entity):
    """One custodian's part in a batch."""

    class State(models.TextChoices):
        OPEN = "open", "Not answered yet"
        ANSWERED = "answered"
        DECLINED = "declined"
        LAPSED = "lapsed", "No longer needed"

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="requests")
    custodian = models.ForeignKey(Custodian, models.CASCADE, related_name="requests")
    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    fields = models.JSONField()
    cost = models.PositiveIntegerField(help_text="The values asked for, which count against the budget once sent.")
    records_json = models.JSONField()  # pseudonyms, and the fields asked of each
    sender = models.CharField(max_length=64, blank=True)  # the key that signed the answer, in hex
    sealed = models.BinaryField(default=b"")  # under 1 MB; in the row, so that it goes in the closing transaction

    objects = RequestManager()

    class Meta(Entity.Meta):
        constraints = [models.UniqueConstraint(fields=["batch", "custodian"], name="one_request_a_custodian")]

    def __str__(self) -> str:
        return f"{self.batch}, for {self.custodian}"

    @cached_property
    def records(self) -> tuple[Asked, ...]:
        return tuple(map(Asked.from_dict, self.records_json))

    @property
    def address(self) -> Address:
        subject = subject_of(str(self.batch.project_id), str(self.custodian_id), self.batch.number, self.records)
        return Address(bytes.fromhex(self.sender), self.batch.card.fingerprint, subject)


class Item(models.Model):
    """A pair of an open batch. It goes with the pair, when one of its records is withdrawn."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="items")
    pair = models.ForeignKey(Pair, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField()
    levels = models.JSONField()  # by field, as they were when the values were asked for

    class Meta:
        ordering = ["number"]

    def __str__(self) -> str:
        return f"{self.batch}, pair {self.number}"
