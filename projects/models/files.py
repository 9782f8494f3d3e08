"""What the database knows of each file in the vault."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from .people import Entity, Project


class StoredFileQuerySet(models.QuerySet["StoredFile"]):
    def stored(self) -> "StoredFileQuerySet":
        return self.filter(state=StoredFile.State.STORED)

    def erase(self) -> None:
        self.exclude(state=StoredFile.State.ERASED).update(state=StoredFile.State.ERASED, wrapped_key="")


class StoredFile(Entity):
    """A file's name, its key and the list of its segments. Without this row, the objects in storage are noise."""

    class State(models.TextChoices):
        DRAFT = "draft"
        STORED = "stored"
        ERASED = "erased"  # its key is gone; the row stays until the sweeper has removed the objects

    project = models.ForeignKey(Project, models.PROTECT, related_name="files")
    name = models.CharField(max_length=300, db_index=True)
    state = models.CharField(max_length=20, choices=State, default=State.DRAFT, db_index=True)
    version = models.PositiveSmallIntegerField()  # of the segments' format
    wrapped_key = models.TextField()
    size_bytes = models.PositiveBigIntegerField(default=0)
    segments = models.JSONField(default=list)  # for each, its token and where in the file it starts
    written_at = models.DateTimeField(default=timezone.now)

    objects = StoredFileQuerySet.as_manager()

    class Meta(Entity.Meta):
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], condition=Q(state="stored"), name="one_file_a_name")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def folder(self) -> str:
        """Where its objects lie in storage."""
        return f"projects/{self.project_id}/{self.pk}"
