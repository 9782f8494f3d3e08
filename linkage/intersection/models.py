"""An exchange between two custodians. The site holds only its latest message, and none once it is closed."""

from datetime import datetime, timedelta
from functools import cached_property

from django.db import models
from django.urls import reverse

from encoding.encoder.intersection.terms import Level, Terms
from encoding.encoder.keyed.recipes import recipes_for
from encoding.models import Epoch
from projects import vault
from projects.models import Custodian, Entity, Project

LIFETIME = timedelta(days=30)
LEVELS = [(level.value, level.label) for level in Level]


class Exchange(Entity):
    class State(models.TextChoices):
        OPEN = "open", "Under way"
        FINISHED = "finished"
        CLOSED = "closed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="exchanges")
    number = models.PositiveIntegerField()
    epoch = models.ForeignKey(Epoch, models.CASCADE, related_name="+")
    agreement = models.CharField(max_length=64)  # the pack's terms, in hex
    first = models.ForeignKey(Custodian, models.CASCADE, related_name="+")
    second = models.ForeignKey(Custodian, models.CASCADE, related_name="+")
    level = models.CharField(max_length=20, choices=LEVELS)
    both_learn = models.BooleanField(help_text="If not, only the first custodian learns the result.")
    keys = models.JSONField()
    sent = models.PositiveIntegerField(default=0, help_text="The messages that the site has taken.")
    state = models.CharField(max_length=20, choices=State, default=State.OPEN, db_index=True)
    outcome = models.TextField(blank=True, help_text="How it ended.")

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="exchanges_are_numbered")]

    def __str__(self) -> str:
        return f"Exchange {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("intersection:exchange", args=[self.project_id, self.number])

    @cached_property
    def terms(self) -> Terms:
        return Terms(
            id=self.id.bytes,
            number=self.number,
            agreement=bytes.fromhex(self.agreement),
            first=str(self.first_id),
            second=str(self.second_id),
            level=Level(self.level),
            both_learn=self.both_learn,
            keys=tuple(self.keys),
        )

    @property
    def facts(self) -> dict[str, str]:
        labels = [recipe.label for recipe in recipes_for(self.epoch.schema.parts) if recipe.name in self.keys]
        return self.terms.facts(self.first.name, self.second.name, labels)

    @property
    def is_open(self) -> bool:
        return self.state == self.State.OPEN

    @property
    def turn(self) -> Custodian | None:
        if not self.is_open:
            return None
        return self.first if self.terms.reader(self.sent) == self.terms.first else self.second

    @property
    def is_last_turn(self) -> bool:
        """It reads the last message, and sends none."""
        return self.sent == self.terms.messages

    @property
    def lapses_at(self) -> datetime:
        return self.created_at + LIFETIME

    @property
    def message(self) -> vault.Path:
        return vault.folder(self.project) / f"exchanges/{self.number}"
