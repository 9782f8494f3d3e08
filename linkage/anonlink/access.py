"""Who is asking: the owner in the pages, or the holder of one of a project's tokens."""

from dataclasses import dataclass
from uuid import UUID

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from projects.models import User
from projects.models.credentials import digest_of

from .models import Address, AnonlinkProject, Party, ResultType

UNKNOWN = "The token is wrong, or there is no such project or run."


@dataclass(frozen=True)
class Caller:
    """With no party it is the analyst, who makes runs: the owner, or whoever has the result token."""

    project: AnonlinkProject
    name: str  # for the trail
    party: Party | None = None
    has_receipt: bool = False


def check_enabled() -> None:
    if not settings.ANONLINK:
        raise Http404("This site does not offer Anonlink's API. Its operator can turn it on.")


def _projects() -> QuerySet[AnonlinkProject]:
    return AnonlinkProject.objects.filter(owner__is_active=True)


def owner_of(secret: str) -> User:
    if not (address := Address.objects.matching(secret).filter(user__is_active=True).first()):
        raise PermissionDenied("This server address is unknown, expired or revoked. Make one on your account's page.")
    return address.user


def as_owner(user: User, project_id: UUID) -> Caller:
    return Caller(get_object_or_404(_projects(), pk=project_id, owner=user), user.email)


def as_party(token: str) -> Caller | None:
    digest = digest_of(token)
    party = Party.objects.filter(Q(update_digest=digest) | Q(receipt_digest=digest), project__in=_projects()).first()
    return Caller(party.project, str(party), party, party.receipt_digest == digest) if party else None


def with_token(token: str, project_id: UUID) -> Caller:
    """A project that does not exist gets the same answer as a wrong token."""
    if project := _projects().filter(pk=project_id, result_digest=digest_of(token)).first():
        return Caller(project, "The result token")
    if (caller := as_party(token)) and caller.project.pk == project_id:
        return caller
    raise PermissionDenied(UNKNOWN)


def hold(project: AnonlinkProject) -> None:
    """Takes the lock, and refuses a project that was deleted while this request waited."""
    project.lock()
    if not _projects().filter(pk=project.pk).exists():
        raise PermissionDenied(UNKNOWN)


def check_analyst(caller: Caller) -> None:
    if caller.party:
        raise PermissionDenied("This needs the project's result token.")


def may_read(caller: Caller) -> bool:
    return not caller.party or (caller.has_receipt and caller.project.result_type == ResultType.PERMUTATIONS)


def check_may_read(caller: Caller) -> None:
    if not may_read(caller):
        raise PermissionDenied("This needs the result token or, in a project of permutations, a receipt token.")


def uploading_party(caller: Caller) -> Party:
    """As it stands in the database now."""
    if not caller.party or caller.has_receipt:
        raise PermissionDenied("This needs a party's update token.")
    party = Party.objects.filter(pk=caller.party.pk, update_digest=caller.party.update_digest, records=None).first()
    if not party:
        raise PermissionDenied("This update token has been used or replaced. Each party uploads once.")
    return party
