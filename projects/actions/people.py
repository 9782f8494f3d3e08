"""Creating a project, and changing who is in it."""

from django.db import transaction
from django.utils import timezone

from projects import access, audit
from projects.errors import RefusedError
from projects.models import Custodian, Membership, Organisation, Project, Role, User

from . import invitations, setups
from .roster import MAX_CUSTODIANS, current_custodians, custodian_leaving, custodians_changed


@transaction.atomic
def create_project(name: str, purpose: str, *, by: User) -> Membership:
    access.check_may_create_projects(by)
    project = Project.objects.create(name=name)
    coordinator = project.memberships.create(user=by, role=Role.COORDINATOR)
    project.setups.create(number=1, reason="The project was created.", purpose=purpose)
    audit.record("project.created", coordinator, name=name)
    return coordinator


def add_custodian(name: str, email: str, *, by: Membership) -> str | None:
    """Also invites the person who will act for it. Returns their link, or None if it went by email."""
    access.check_coordinator(by)
    with transaction.atomic():
        by.project.lock()
        access.check_open(by.project)
        names = [custodian.name.casefold() for custodian in current_custodians(by.project)]
        if name.casefold() in names:
            raise RefusedError(f"{name} is already a custodian of this project. You can invite another person for it.")
        if len(names) >= MAX_CUSTODIANS:
            raise RefusedError(f"A project can have at most {MAX_CUSTODIANS} custodians.")
        organisation, _ = Organisation.objects.get_or_create(name=name)
        custodian = by.project.custodians.create(name=name, organisation=organisation)
        audit.record("custodian.added", by, custodian=name)
        issued = invitations.issue(email, Role.CUSTODIAN, custodian, organisation, by)
        _roster_changed(f"{name} joined the project.", by)
    return invitations.deliver(*issued)


@transaction.atomic
def remove_custodian(custodian: Custodian, *, by: Membership) -> None:
    access.check_coordinator(by)
    _leave(custodian, "custodian.removed", by)


@transaction.atomic
def withdraw_custodian(*, by: Membership) -> None:
    _leave(access.own_custodian(by), "custodian.withdrew", by)


def _leave(custodian: Custodian, event: str, by: Membership) -> None:
    by.project.lock()
    leaver = current_custodians(by.project).filter(pk=custodian.pk)
    if not leaver.exists():
        raise RefusedError("That custodian is not in this project.")
    custodian_leaving.send(Custodian, custodian=custodian, by=by)
    leaver.update(left_at=timezone.now())
    custodian.invitations.all().delete()
    custodian.memberships.all().delete()
    audit.record(event, by, custodian=custodian.name)
    _roster_changed(f"{custodian} left the project.", by)


def _roster_changed(reason: str, by: Membership) -> None:
    setups.follow_roster(reason, by=by)
    custodians_changed.send(Custodian, by=by, reason=reason)


@transaction.atomic
def remove_member(member: Membership, *, by: Membership) -> None:
    """Their tokens, and the links that they made, go with the membership."""
    access.check_coordinator(by)
    by.project.lock()
    others = by.project.memberships.exclude(pk=member.pk)
    if not others.filter(role=Role.COORDINATOR).exists():
        raise RefusedError("A project needs a coordinator. Invite another one first.")
    if not by.project.memberships.filter(pk=member.pk).delete()[0]:
        raise RefusedError("That person is not in this project.")
    audit.record("member.removed", by, email=member.user.email)


@transaction.atomic
def require_two_factor(required: bool, *, by: Membership) -> None:
    access.check_coordinator(by)
    if required and not access.has_two_factor(by.user):
        raise RefusedError("Turn on two-factor sign-in for your own account first, or you would be shut out.")
    if (
        Project.objects.filter(pk=by.project_id)
        .exclude(requires_two_factor=required)
        .update(requires_two_factor=required)
    ):
        audit.record("two_factor.required" if required else "two_factor.waived", by)
    by.project.requires_two_factor = required


@transaction.atomic
def change_profile(name: str, organisation: str, *, by: User) -> None:
    by.name = name
    by.organisation = Organisation.objects.get_or_create(name=organisation)[0] if organisation else None
    by.save(update_fields=["name", "organisation"])
    audit.record("profile.changed", by, name=name, organisation=organisation)
