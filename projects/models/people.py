"""Organisations, accounts, projects, and who does what in each."""

from uuid import uuid4

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone


class Entity(models.Model):
    """A row that URLs and files can name without giving away how many there are."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True
        ordering = ["created_at"]


class Organisation(Entity):
    """A body that people work for, and that may be a custodian in many projects. It gives no access by itself."""

    name = models.CharField(max_length=100, unique=True)

    def __str__(self) -> str:
        return self.name


class User(AbstractBaseUser):
    """An account. There is no superuser: all access comes from a membership of a project."""

    email = models.EmailField(unique=True)  # always lower case
    name = models.CharField(max_length=100)
    organisation = models.ForeignKey(Organisation, models.PROTECT, null=True, related_name="people")
    is_active = models.BooleanField(default=True)
    may_create_projects = models.BooleanField(default=False)
    session_salt = models.UUIDField(default=uuid4)

    USERNAME_FIELD = EMAIL_FIELD = "email"
    objects = BaseUserManager["User"]()

    def __str__(self) -> str:
        return self.name

    def get_session_auth_hash(self) -> str:
        return f"{super().get_session_auth_hash()}{self.session_salt.hex}"

    def end_sessions(self) -> None:
        self.session_salt = uuid4()
        self.save(update_fields=["session_salt"])


class Project(Entity):
    name = models.CharField(max_length=100)
    requires_two_factor = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.pk])

    def lock(self) -> None:
        """Make other changes to this project wait for this transaction. On SQLite every transaction does that."""
        Project.objects.select_for_update(no_key=True).get(pk=self.pk)


class Custodian(Entity):
    """An organisation that brings one file to a project. One that has left is kept, as earlier runs name it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="custodians")
    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="custodians")
    name = models.CharField(max_length=100)  # as it stands in packs and sign-offs
    left_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name


class Role(models.TextChoices):
    COORDINATOR = "coordinator"
    CUSTODIAN = "custodian"
    REVIEWER = "reviewer"
    ANALYST = "analyst"


class Membership(Entity):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)
    custodian = models.ForeignKey(Custodian, models.CASCADE, null=True, related_name="memberships")

    class Meta(Entity.Meta):
        constraints = [
            models.UniqueConstraint(fields=["project", "user"], name="one_role_in_a_project"),
            models.CheckConstraint(
                condition=Q(role=Role.CUSTODIAN) ^ Q(custodian__isnull=True), name="only_custodians_act_for_one"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"

    @property
    def coordinates(self) -> bool:
        return self.role == Role.COORDINATOR

    @property
    def reviews(self) -> bool:
        return self.role == Role.REVIEWER

    @property
    def analyses(self) -> bool:
        return self.role == Role.ANALYST

    @property
    def is_partner(self) -> bool:
        """Reviewers and analysts are not, and see only what is opened to them by name."""
        return self.role in (Role.COORDINATOR, Role.CUSTODIAN)


class Turn(Entity):
    """A task that waits for one member. The row lasts as long as the turn does, so they are told of it once."""

    membership = models.ForeignKey(Membership, models.CASCADE, related_name="turns")
    key = models.CharField(max_length=200)  # the task, and the occasion for it
    title = models.CharField(max_length=200)
    email_due = models.BooleanField(db_index=True)

    class Meta(Entity.Meta):
        constraints = [models.UniqueConstraint(fields=["membership", "key"], name="each_turn_once")]

    def __str__(self) -> str:
        return self.title
