"""Who may see and touch a release, and for how long."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from projects import access
from projects.errors import RefusedError
from projects.models import Membership, Project

from .models import Release


def check_analyst(member: Membership) -> None:
    if not member.analyses:
        raise PermissionDenied("This is for the project's analyst.")


def visible_releases(member: Membership) -> QuerySet[Release]:
    """An analyst's own, and all for the others."""
    if member.reviews:
        raise PermissionDenied("A reviewer has no part in releases.")
    releases = member.project.releases.prefetch_related("parts__custodian")
    return releases.filter(analyst=member) if member.analyses else releases


def get_release(member: Membership, number: int) -> Release:
    if release := visible_releases(member).filter(number=number).first():
        return release
    raise RefusedError(f"{get_object_or_404(member.project.releases, number=number)} is not to you.", "not_yours")


def visible_blocks(member: Membership, release: Release) -> list[dict[str, object]] | None:
    """They tell how far the files overlap, which the set-up may keep from custodians."""
    is_shown = member.coordinates or (member.analyses and release.state == Release.State.RELEASED)
    return release.blocks if is_shown else None


def signing_keys(project: Project) -> dict[str, str]:
    """In hex, by custodian."""
    return {str(seat.custodian_id): seat.card["signing_key"] for seat in project.epochs.latest().roster if seat.card}


def lapse_of(release: Release) -> str:
    """Why an open release can go no further, if so. A change of the set-up counts once it is signed."""
    setup, keys = release.project.setups.latest(), signing_keys(release.project)
    if not release.analyst_id:
        return "Its analyst left the project."
    if setup.signed_off and setup.analyst != release.analyst_email:
        return "The set-up no longer names its analyst."
    if setup.signed_off and ((setup.epsilon or 0) < release.epsilon or (setup.delta or 0) < release.delta):
        return "The set-up's privacy budget was lowered."
    if any(keys.get(str(part.custodian_id)) != part.signing_key for part in release.parts.all()):
        return "The key file of one of its custodians was replaced."
    return ""


def open_release(member: Membership, number: int) -> Release:
    """Takes the project's lock."""
    member.project.lock()
    release = get_release(member, number)
    if reason := lapse_of(release) if release.is_open else release.outcome:
        raise RefusedError(f"{release} has ended. {reason}", "closed")
    access.check_signed_off(member.project)
    return release


def approved_release(member: Membership, number: int) -> Release:
    """Takes the project's lock."""
    if (release := open_release(member, number)).state != Release.State.RELEASED:
        raise RefusedError(f"{release} needs the approval of every custodian first.", "not_approved")
    return release
