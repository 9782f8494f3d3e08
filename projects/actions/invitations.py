"""Inviting people, which is the only way to get an account."""

from datetime import timedelta

from allauth.account.models import EmailAddress
from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from projects import access, audit, mail
from projects.errors import RefusedError
from projects.models import Custodian, Invitation, Membership, Organisation, Role, User

from .roster import current_custodians

INVITATION_LIFETIME = timedelta(days=7)
INVITATIONS_AN_HOUR = 100  # in one project, so that the site is of little use for sending unwanted mail


def invite(
    email: str, role: str, custodian: Custodian | None = None, organisation: str = "", *, by: Membership
) -> str | None:
    """Returns the link, or None if it went by email. Their earlier link stops working.

    Someone who acts for a custodian is of that organisation. A coordinator is of the inviter's, unless one is named.
    """
    access.check_coordinator(by)
    if role not in Role.values or (role == Role.CUSTODIAN) != (custodian is not None):
        raise RefusedError("Invite them to coordinate, to review, to analyse, or to act for one of the custodians.")
    with transaction.atomic():
        by.project.lock()
        employer = by.user.organisation if role == Role.COORDINATOR else None
        if custodian:
            employer = custodian.organisation
        elif organisation:
            employer, _ = Organisation.objects.get_or_create(name=organisation)
        issued = issue(email, role, custodian, employer, by)
    return deliver(*issued)


def issue(
    email: str, role: str, custodian: Custodian | None, organisation: Organisation | None, by: Membership
) -> tuple[Invitation, str]:
    """The caller holds the project's lock, and calls `deliver` after the commit."""
    email = email.lower()
    if custodian and not current_custodians(by.project).contains(custodian):
        raise RefusedError("That custodian is not in this project.")
    if by.project.memberships.filter(user__email=email).exists():
        raise RefusedError(f"{email} is already in this project, and a person can hold only one role in it.")
    recent = by.project.audit_entries.filter(event="invitation.created", at__gt=timezone.now() - timedelta(hours=1))
    if recent.count() >= INVITATIONS_AN_HOUR:
        raise RefusedError(f"A project can make {INVITATIONS_AN_HOUR} invitations an hour. Try again later.")
    earlier = Invitation.objects.filter(project=by.project, email=email)
    if any((invitation.role, invitation.custodian) != (role, custodian) for invitation in earlier.live()):
        raise RefusedError(f"{email} is already invited to another role. Withdraw that invitation first.")
    earlier.delete()
    audit.record("invitation.created", by, email=email, role=str(custodian or role))
    place = {"project": by.project, "role": role, "custodian": custodian, "organisation": organisation}
    return Invitation.objects.issue(INVITATION_LIFETIME, **place, email=email, created_by=by)


def deliver(invitation: Invitation, secret: str) -> str | None:
    link = _link(secret)
    if not mail.send(invitation.email, "invitation", {"invitation": invitation, "link": link}):
        return link
    Invitation.objects.filter(pk=invitation.pk).update(emailed=True)
    return None


def _link(secret: str) -> str:
    return settings.SITE_URL + reverse("projects:join", args=[secret])


@transaction.atomic
def invite_to_site() -> str:
    """The operator's link for someone who will create projects. It replaces any that is still unused."""
    Invitation.objects.filter(project=None).delete()
    _, secret = Invitation.objects.issue(INVITATION_LIFETIME, role=Role.COORDINATOR)
    audit.record("invitation.created", None)
    return _link(secret)


@transaction.atomic
def withdraw_invitation(invitation: Invitation, *, by: Membership) -> None:
    access.check_coordinator(by)
    if not by.project.invitations.filter(pk=invitation.pk).delete()[0]:
        raise RefusedError("That invitation has already been used or withdrawn.")
    audit.record("invitation.withdrawn", by, email=invitation.email)


@transaction.atomic
def accept_invitation(invitation: Invitation, *, by: User) -> None:
    """Also saves `by`, who may be new, so that no account comes of a link that was already used."""
    project = invitation.project
    if project:
        project.lock()
    if invitation.email not in ("", by.email):
        raise RefusedError(f"This invitation is for {invitation.email}. Sign out, then open the link again.")
    if not Invitation.objects.live().filter(pk=invitation.pk).delete()[0]:
        raise RefusedError("This link has been used, withdrawn or has expired. Ask for a new one.")
    by.may_create_projects |= project is None
    by.organisation = by.organisation or invitation.organisation
    by.save()
    if invitation.emailed:
        confirm_address(by)
    if project:
        member = project.memberships.create(user=by, role=invitation.role, custodian=invitation.custodian)
        audit.record("invitation.accepted", member, role=str(invitation.custodian or invitation.role))
    else:
        audit.record("invitation.accepted", by)


def confirm_address(user: User) -> None:
    """Note that the account's holder has shown that they read its mail."""
    EmailAddress.objects.update_or_create(user=user, email=user.email, defaults={"verified": True, "primary": True})
