"""Invitations and API tokens."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any, Self, TypeVar

from django.db import models
from django.utils import timezone

from .people import Custodian, Entity, Membership, Organisation, Project, Role, User

_Credential = TypeVar("_Credential", bound="Credential")


def new_secret() -> str:
    return secrets.token_hex(24)


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class CredentialQuerySet(models.QuerySet[_Credential]):
    def live(self) -> Self:
        return self.filter(expires_at__gt=timezone.now())

    def matching(self, secret: str) -> Self:
        return self.live().filter(digest=digest_of(secret))

    def issue(self, lifetime: timedelta, **fields: Any) -> tuple[_Credential, str]:
        """Returns the row and its secret, which cannot be had again."""
        secret = new_secret()
        return self.create(digest=digest_of(secret), expires_at=timezone.now() + lifetime, **fields), secret


class Credential(Entity):
    """A random secret that expires. Only its hash is stored, so a copy of the database lets nobody in."""

    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    class Meta(Entity.Meta):
        abstract = True

    @property
    def expired(self) -> bool:
        return self.expires_at <= timezone.now()


class Invitation(Credential):
    """A link that works once. With no project, it is the operator's link for someone who will create projects."""

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="invitations")
    role = models.CharField(max_length=20, choices=Role)
    custodian = models.ForeignKey(Custodian, models.CASCADE, null=True, related_name="invitations")
    organisation = models.ForeignKey(Organisation, models.PROTECT, null=True, related_name="+")
    email = models.EmailField(blank=True)
    emailed = models.BooleanField(default=False)  # and shown to nobody, so using it proves the address
    # Whoever made the link may have seen it, so it must not outlast their membership.
    created_by = models.ForeignKey(Membership, models.CASCADE, null=True, related_name="+")

    objects = CredentialQuerySet["Invitation"].as_manager()

    def __str__(self) -> str:
        return f"Invitation for {self.email or 'a coordinator'}"


class Scope(models.TextChoices):
    """What a token may be used for. It never allows more than its holder's role does."""

    READ = "read", "Read what your role can see"
    MANAGE = "manage", "Change the people, set-up and schema"
    RUNS = "runs", "Start, cancel and retry runs, and oversee their review"
    REVIEW = "review", "Review pairs"
    SIGN_OFF = "sign_off", "Sign off the set-up"
    UPLOAD = "upload", "Agree the secret and upload"
    DISCLOSE = "disclose", "Answer or decline reviewers' requests"
    CARD = "card", "Send the card to which custodians seal files"
    RELEASE = "release", "Propose, approve and revoke releases"
    RESULTS = "results", "Download your results, and your files of a release"
    TOKENS = "tokens", "Make and revoke your tokens"
    CREATE_PROJECTS = "create_projects", "List and create projects"


class Token(Credential):
    """Lets a program act as one member of one project or, with no membership, create projects."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    membership = models.ForeignKey(Membership, models.CASCADE, null=True, related_name="tokens")
    # The token that this one was made with. Otherwise a stolen token could outlive its own revocation.
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    name = models.CharField(max_length=100)
    scopes = models.JSONField()
    last_used_on = models.DateField(null=True)

    objects = CredentialQuerySet["Token"].as_manager()

    def __str__(self) -> str:
        return self.name
