"""The three occasions for destruction: a custodian leaves, the end date passes, or the project is deleted."""

from dataclasses import replace
from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from encoding.encoder import certificate
from projects import access, actions, audit, mail
from projects.errors import RefusedError
from projects.models import Custodian, Membership, Project, Role, Setup, User

from .deadline import agreed_end
from .destruction import destroy, holding, uploads_of
from .models import Certificate, SiteKey


def follow_leaving(*, custodian: Custodian, by: Membership, **signal: Any) -> None:
    """One that never sent an encoding is in nobody's results, so those stay."""
    if custodian.uploads.exists() or hasattr(custodian, "transfer"):
        _destroy(by, f"{custodian} left the project.", goes_on=True)


@transaction.atomic
def delete_project(name: str, *, by: Membership) -> None:
    """Everyone loses their place in it, so it leaves all lists. Its audit trail and certificates stay."""
    access.check_coordinator(by)
    project = by.project
    project.lock()
    if name.split() != project.name.split():
        raise RefusedError("That is not the project's name, so nothing was deleted.", "wrong_name")
    _destroy(by, "The project was deleted.", goes_on=False)
    audit.record("project.deleted", by)
    project.invitations.all().delete()
    project.memberships.all().delete()


def sweep() -> None:
    """Also takes what a worker wrote for a deleted project, if it was killed before it could take that back."""
    own = {"project": OuterRef("pk")}
    dated = holding().filter(Exists(Setup.objects.filter(**own, end_date__lt=timezone.localdate())))
    for project in filter(_is_due, dated):
        with transaction.atomic():
            project.lock()
            if _is_due(project):
                _destroy(project, "The project's end date passed.", goes_on=False)
    deserted = ~Exists(Membership.objects.filter(**own))
    for project in holding().filter(deserted, Exists(Certificate.objects.filter(**own))):
        with transaction.atomic():
            destroy(project, goes_on=False)


def _is_due(project: Project) -> bool:
    """Profiles need no sign-off, so they alone can be there while a later date is waiting for one."""
    if project.setups.latest().ended:
        return holding().contains(project)
    agreed = agreed_end(project)
    return bool(agreed and agreed < timezone.localdate()) and holding(profiles=False).contains(project)


def certificates_of(member: Membership) -> QuerySet[Certificate]:
    access.check_partner(member)
    return member.user.certificates.filter(project=member.project)


def _destroy(by: Membership | Project, reason: str, *, goes_on: bool) -> None:
    project = by if isinstance(by, Project) else by.project
    checksums = [*uploads_of(project).order_by("number").values_list("custodian", "checksum")]
    counts = destroy(project, goes_on=goes_on)
    audit.record("encodings.destroyed", by, reason=reason, files=counts["Stored files"])
    entry, key = audit.head(project), SiteKey.get()
    assert entry
    for custodian in actions.current_custodians(project):
        unsigned = certificate.Certificate(
            site=settings.SITE_URL,
            project=str(project.pk),
            project_name=project.name,
            custodian=custodian.name,
            reason=reason,
            destroyed_at=entry.at.isoformat(timespec="seconds"),
            destroyed=counts,
            checksums=tuple(checksum for owner, checksum in checksums if owner == custodian.pk),
            audit_hash=entry.hash,
            site_key=key.public,
        )
        issued = project.certificates.create(
            content=replace(unsigned, signature=key.sign(unsigned.statement)).to_dict()
        )
        members = project.memberships.filter(Q(custodian=custodian) | Q(role=Role.COORDINATOR))
        issued.readers.set(User.objects.filter(memberships__in=members))
        context = {
            "certificate": unsigned,
            "link": settings.SITE_URL + reverse("retention:certificate", args=[issued.pk]),
        }
        for email in custodian.memberships.values_list("user__email", flat=True):
            transaction.on_commit(partial(mail.send, email, "certificate", context))
