"""Upload files: those on their way, and those that were accepted."""

from django.db import models
from django.db.models import Q

from projects import vault
from projects.models import Custodian, Entity, Project

from .epochs import Epoch


class Transfer(Entity):
    """An upload file that is arriving in parts. The length of its stored file is the only record of progress."""

    part_bytes = 8 << 20

    custodian = models.OneToOneField(Custodian, models.CASCADE, related_name="transfer")
    checksum = models.CharField(max_length=64)  # as the file states it; it tells a resumed file from another
    size_bytes = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return f"Transfer from {self.custodian}"

    @property
    def path(self) -> vault.Path:
        return vault.folder(self.custodian.project) / f"transfers/{self.pk}"

    @property
    def received_bytes(self) -> int:
        try:
            return self.path.stat().st_size
        except FileNotFoundError:
            return 0

    def erase(self) -> None:
        self.path.erase()
        Transfer.objects.filter(pk=self.pk).delete()


class UploadQuerySet(models.QuerySet["Upload"]):
    def current(self, project: Project) -> "UploadQuerySet":
        uploads = self.filter(epoch__project=project, state=Upload.State.CURRENT)
        return uploads.select_related("custodian").order_by("custodian__created_at")

    def held(self) -> "UploadQuerySet":
        return self.filter(state__in=(Upload.State.CURRENT, Upload.State.UPDATED))


class Upload(Entity):
    """A verified upload file: a whole file, or an update of the one before. The row stays as a receipt."""

    class State(models.TextChoices):
        CURRENT = "current"
        UPDATED = "updated"  # a later upload builds on it
        REPLACED = "replaced"  # by a whole upload or an epoch; the file stays only while a run is under way
        ERASED = "erased"

    epoch = models.ForeignKey(Epoch, models.CASCADE, related_name="uploads")
    custodian = models.ForeignKey(Custodian, models.CASCADE, related_name="uploads")
    state = models.CharField(max_length=20, choices=State, default=State.CURRENT, db_index=True)
    number = models.PositiveBigIntegerField()
    records = models.PositiveBigIntegerField(help_text="All that the site holds of the custodian with this upload.")
    new = models.PositiveBigIntegerField(null=True, help_text="Null unless this is an update.")
    corrected = models.PositiveBigIntegerField(null=True, help_text="People, who may have several records.")
    withdrawn = models.PositiveBigIntegerField(null=True)
    size_bytes = models.PositiveBigIntegerField()
    checksum = models.CharField(max_length=64)
    extract_check = models.CharField(max_length=32)  # in hex; it means something only to the custodian's key file
    base = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")  # until they are merged into one

    objects = UploadQuerySet.as_manager()

    class Meta(Entity.Meta):
        constraints = [models.UniqueConstraint(fields=["custodian"], condition=Q(state="current"), name="one_upload")]

    def __str__(self) -> str:
        return f"Upload {self.number} of {self.custodian}"

    @property
    def is_update(self) -> bool:
        return self.new is not None

    def chain(self) -> list["Upload"]:
        """The uploads whose files together hold this one's records, oldest first."""
        chain = [self]
        while chain[0].base:
            chain.insert(0, chain[0].base)
        return chain

    @property
    def holds_stale_records(self) -> bool:
        """Whether its files still have records that were withdrawn or corrected."""
        return any(each.withdrawn or each.corrected for each in self.chain()[1:])

    @property
    def folder(self) -> vault.Path:
        return vault.folder(self.epoch.project) / f"uploads/{self.pk}"

    @property
    def path(self) -> vault.Path:
        return self.folder / "file"

    @property
    def index_path(self) -> vault.Path:
        return self.folder / "index"
