"""Who may review, and when."""

from django.core.exceptions import PermissionDenied

from projects import access
from projects.errors import RefusedError
from projects.models import Membership, Project, Setup


def check_reviewer(member: Membership) -> None:
    if not member.reviews:
        raise PermissionDenied("This is for the project's reviewers.")


def check_under_review(project: Project) -> Setup:
    """Evidence is seen, and answers are given, only on terms that every custodian has signed."""
    setup = access.check_signed_off(project)
    if not setup.reviewed:
        raise RefusedError("This project's set-up has no review.", "no_review")
    return setup


def check_overseer(member: Membership) -> Setup:
    access.check_coordinator(member)
    return check_under_review(member.project)


def begin_reviewing(member: Membership) -> Setup:
    """Every change to a queue is made under its project's lock, which is what keeps two reviewers apart."""
    check_reviewer(member)
    member.project.lock()
    return check_under_review(member.project)


def takes_free_notes(project: Project) -> bool:
    """Someone who has seen disclosed values could type them, and the site must never hold one."""
    return not project.setups.filter(disclosure_budget__gt=0).exists()
