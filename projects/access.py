"""Who may do what. A membership is the actor in every action, so an action can only reach its own project."""

from datetime import datetime
from uuid import UUID

from allauth.mfa.models import Authenticator
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.formats import date_format
from django.utils.text import get_text_list

from .errors import RefusedError
from .models import Custodian, Membership, Organisation, Project, Setup, User


def get_membership(user: User, project_id: UUID) -> Membership:
    """Outsiders get a 404, so they cannot learn that the project exists."""
    memberships = Membership.objects.select_related("project", "user", "custodian")
    return get_object_or_404(memberships, user=user, project=project_id)


def check_may_create_projects(user: User) -> None:
    if not user.may_create_projects:
        raise PermissionDenied("Your account cannot create projects. Ask the site's operator for a coordinator's link.")


def check_coordinator(member: Membership) -> None:
    if not member.coordinates:
        raise PermissionDenied("This is for the project's coordinators.")


def own_custodian(member: Membership) -> Custodian:
    """The custodian that this member acts for."""
    if member.custodian is None:
        raise PermissionDenied("This is for the project's custodians.")
    return member.custodian


def check_partner(member: Membership) -> None:
    if not member.is_partner:
        raise PermissionDenied("This is for the project's coordinators and custodians.")


def second_factors(user: User | OuterRef) -> QuerySet[Authenticator]:
    found: QuerySet[Authenticator] = Authenticator.objects.filter(user=user, type=Authenticator.Type.TOTP)
    return found


def has_two_factor(user: User) -> bool:
    return second_factors(user).exists()


def lacks_two_factor(member: Membership) -> bool:
    """Whether the project's rule shuts this member out, with their tokens."""
    return member.project.requires_two_factor and not has_two_factor(member.user)


def open_projects(user: User) -> QuerySet[Project]:
    """The user's projects, less those that shut them out for want of a second factor."""
    projects = Project.objects.filter(memberships__user=user)
    return projects.filter(Q(requires_two_factor=False) | Exists(second_factors(user)))


def known_organisations(user: User) -> QuerySet[Organisation]:
    """Those of the custodians and people in the user's projects. The site's others are not theirs to know of."""
    projects = open_projects(user)
    custodians = Custodian.objects.filter(project__in=projects, left_at=None).values("organisation")
    employers = Membership.objects.filter(project__in=projects).values("user__organisation")
    return Organisation.objects.filter(Q(pk__in=custodians) | Q(pk__in=employers)).order_by("name")


def check_open(project: Project) -> Setup:
    """Nothing new begins after the end date. Returns the current set-up."""
    setup = project.setups.latest()
    if setup.end_date and setup.ended:
        raise RefusedError(
            f"The project ended on {date_format(setup.end_date)}. To go on, it needs a later end date.",
            "ended",
        )
    return setup


def check_signed_off(project: Project) -> Setup:
    """For uploads and runs. Hold the project's lock, so that the answer lasts until the commit."""
    _check_signatures(setup := check_open(project))
    return setup


def _check_signatures(setup: Setup) -> None:
    if not setup.signed_off:
        awaited = f" Still to sign: {get_text_list([*setup.awaited], 'and')}." if setup.awaited else ""
        raise RefusedError(f"Every custodian must first sign off the current set-up.{awaited}", "not_signed_off")


def check_receives(member: Membership, what: str, made_at: datetime) -> None:
    """Whether the member may have the "results" or the "summary" of a run that was started at `made_at`.

    The set-up of that time must allow it too, since the run may hold the records of a custodian that has left.
    """
    check_partner(member)
    custodian = own_custodian(member) if what == "results" else member.custodian
    now = member.project.setups.latest()
    _check_signatures(now)
    if custodian and not now.gives(what, custodian):
        raise RefusedError(f"The project's set-up does not give {custodian} the {what}.", "not_a_recipient")
    if custodian and not gave(member.project, what, custodian, made_at):
        raise RefusedError(
            f"When this run began, the set-up did not give {custodian} the {what}. It takes a new run.",
            "not_a_recipient",
        )


def gave(project: Project, what: str, custodian: Custodian, at: datetime) -> bool:
    return project.setups.filter(created_at__lte=at).latest().gives(what, custodian)
