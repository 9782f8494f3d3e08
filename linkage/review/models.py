"""The pairs under review, the answers given on them, and who holds which."""

from uuid import UUID

from django.db import models
from django.utils import timezone

from linkage.models import Run
from projects.models import Custodian, Entity, Membership, Project, User

from .evidence import by_field

Record = tuple[UUID, bytes]  # a custodian's id and a pseudonym, which outlast runs and epochs


class Queue(models.Model):
    """What a project's review has beside its pairs."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="review_queue")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")  # the one that last filled it
    left_out = models.PositiveIntegerField(default=0)  # pairs for which there was no room
    threshold = models.FloatField(null=True)  # the coordinator's choice, where the set-up allows one
    threshold_chosen_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Review queue of {self.project}"


class PairQuerySet(models.QuerySet["Pair"]):
    def waiting(self) -> "PairQuerySet":
        return self.filter(state=Pair.State.OPEN, rank__gte=0)

    def decided(self) -> "PairQuerySet":
        return self.filter(state=Pair.State.DECIDED)

    def for_coordinators(self) -> "PairQuerySet":
        """Disagreements, and decisions that need a second look."""
        return self.filter(models.Q(state=Pair.State.DISPUTED) | models.Q(concern__gt=""))


class Pair(Entity):
    """Two records in different files. The row outlasts runs, and once decided it is the decision.

    Its id is random, so that it shows neither the pair's place in the queue nor that it is in an audit sample.
    """

    class State(models.TextChoices):
        OPEN = "open"
        REFERRED = "referred"  # its reviewers wait for values
        DISPUTED = "disputed"
        DECIDED = "decided"
        IMPLIED = "implied"  # other decisions leave only one answer, so nobody is asked

    class Concern(models.TextChoices):
        CONTRADICTION = "contradiction"
        CHANGED = "changed"  # the evidence has turned against the decision
        PASSED_OVER = "passed_over"  # by the last run, as a custodian's file now groups its records in another way

    project = models.ForeignKey(Project, models.CASCADE, related_name="pairs", db_index=False)
    # The lower record comes first.
    first_custodian = models.ForeignKey(Custodian, models.CASCADE, related_name="+", db_index=False)
    first_pseudonym = models.UUIDField()
    second_custodian = models.ForeignKey(Custodian, models.CASCADE, related_name="+", db_index=False)
    second_pseudonym = models.UUIDField(db_index=True)

    # From the latest run that knew the pair.
    run_number = models.PositiveIntegerField()
    evidence = models.JSONField(null=True)  # an `evidence.Shown`; null for a decided pair that is no longer compared
    probability = models.FloatField()
    gain = models.FloatField(default=0)  # the errors that deciding it is expected to remove
    rank = models.PositiveIntegerField(null=True)  # null if it is only there to be shown as a rival

    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    same = models.BooleanField(null=True)  # when decided or implied
    decided_on = models.JSONField(null=True)  # the evidence at that time
    changed_at = models.DateTimeField(null=True)  # when it was last decided, or a decision was taken back
    concern = models.CharField(max_length=20, choices=Concern, blank=True)

    objects = PairQuerySet.as_manager()

    KEY = ("first_pseudonym", "second_pseudonym", "first_custodian", "second_custodian")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["first_pseudonym", "second_pseudonym", "first_custodian", "second_custodian"],
                name="each_pair_once",
            )
        ]
        indexes = [models.Index(fields=["project", *more]) for more in (["state", "rank"], ["concern"], ["changed_at"])]

    def __str__(self) -> str:
        return f"Pair {self.pk.hex[:8]}"

    @property
    def records(self) -> tuple[Record, Record]:
        first = self.first_custodian_id, self.first_pseudonym.bytes
        return first, (self.second_custodian_id, self.second_pseudonym.bytes)

    @property
    def decision(self) -> bool | None:
        return self.same if self.state == self.State.DECIDED else None

    @property
    def wants_answers(self) -> bool:
        return self.state in (self.State.OPEN, self.State.DISPUTED)

    @property
    def levels_by_field(self) -> dict[str, str]:
        return by_field(self.evidence)


class Verdict(models.TextChoices):
    SAME = "same", "Same person"
    DIFFERENT = "different", "Different people"
    SKIP = "skip", "Skipped"
    DISCLOSE = "disclose", "Needs values"
    REQUESTED = "requested", "Values requested"

    @classmethod
    def of(cls, same: bool | None) -> "Verdict":
        return {True: cls.SAME, False: cls.DIFFERENT, None: cls.SKIP}[same]


VOTES = (Verdict.SAME, Verdict.DIFFERENT)
REFERRALS = (Verdict.DISCLOSE, Verdict.REQUESTED)


class Answer(models.Model):
    """One person's word on a pair. It stands after they leave the project."""

    LONGEST_NOTE = 300

    project = models.ForeignKey(Project, models.CASCADE, related_name="answers", db_index=False)
    pair = models.ForeignKey(Pair, models.CASCADE, related_name="answers", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    verdict = models.CharField(max_length=20, choices=Verdict)
    note = models.CharField(max_length=LONGEST_NOTE, blank=True)
    at = models.DateTimeField(default=timezone.now)
    disclosed = models.BooleanField(default=False)  # given after values were asked for
    final = models.BooleanField(default=False)  # a coordinator's ruling
    in_trail = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["pair", "user"], name="one_answer_a_person")]
        indexes = [
            models.Index(fields=["project", "user", "id"]),
            models.Index(fields=["verdict", "project", "user"]),
            models.Index(fields=["in_trail", "project", "user"]),
        ]

    def __str__(self) -> str:
        return f"{self.user}: {self.get_verdict_display()}"


class Lease(models.Model):
    """The pair on a reviewer's screen. A lapsed lease is still good until somebody else takes the pair or a rival."""

    reviewer = models.OneToOneField(Membership, models.CASCADE, related_name="lease")
    pair = models.OneToOneField(Pair, models.CASCADE, related_name="lease")
    until = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.pair} with {self.reviewer}"


class Sample(models.Model):
    """A run's audit sample. It is drawn with the queue, and waits until a coordinator asks for some of it."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="sample")
    strata = models.JSONField()  # {"name", "linked", "pairs", "known"} each
    size = models.PositiveIntegerField(default=0)  # how many of its draws are under review

    def __str__(self) -> str:
        return f"Audit sample of {self.run}"

    @property
    def opened(self) -> models.QuerySet["Draw"]:
        return self.draws.filter(place__lt=self.size)


class Draw(models.Model):
    sample = models.ForeignKey(Sample, models.CASCADE, related_name="draws")
    pair = models.ForeignKey(Pair, models.CASCADE, related_name="draws")
    stratum = models.PositiveSmallIntegerField()
    place = models.PositiveIntegerField()  # the draws up to any place are a stratified sample themselves

    def __str__(self) -> str:
        return f"Draw {self.place + 1}"
