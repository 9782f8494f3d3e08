"""Who may see and touch a batch, and for how long."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from linkage.review.access import check_reviewer, check_under_review
from projects import access
from projects.errors import RefusedError
from projects.models import Membership, Project, Role, Setup

from .models import LIFETIME, Batch, Request


def check_recipient(member: Membership) -> None:
    if member.is_partner:
        raise PermissionDenied("This is for the project's reviewers and analysts.")


def check_takes_part(member: Membership) -> None:
    if member.analyses:
        raise PermissionDenied("An analyst has no part in the disclosure of values to reviewers.")


def visible_batches(member: Membership) -> QuerySet[Batch]:
    """A reviewer's own; those that ask something of a custodian; all, for a coordinator."""
    check_takes_part(member)
    batches = member.project.batches.select_related("reviewer").prefetch_related("requests")
    if member.custodian:
        return batches.filter(requests__custodian=member.custodian)
    return batches.filter(reviewer=member.user) if member.reviews else batches


def get_batch(member: Membership, number: int) -> Batch:
    visible, batch = visible_batches(member), get_object_or_404(member.project.batches, number=number)
    if not visible.filter(pk=batch.pk).exists():
        raise RefusedError(f"{batch} is not one of yours.", "not_yours")
    return batch


def check_discloses(project: Project) -> Setup:
    if not (setup := check_under_review(project)).discloses:
        raise RefusedError("This project's set-up lets no values be disclosed.", "no_disclosure")
    return setup


def lapse_of(batch: Batch) -> str:
    """Why an open batch can go no further, if so."""
    setup, requests = batch.project.setups.latest(), batch.requests.all()
    if timezone.now() > batch.lapses_at:
        return f"It was not finished within {LIFETIME.days} days."
    if setup.ended:
        return "The project reached its end date."
    if not batch.project.memberships.filter(pk=batch.card.holder.id, role=Role.REVIEWER).exists():
        return "Its reviewer left the project."
    if any(request.custodian.left_at for request in requests):
        return "One of its custodians left the project."
    if any(field not in setup.disclosable for request in requests for field in request.fields):
        return "The set-up no longer lets its fields be disclosed."
    return "" if batch.items.exists() else "Its records were withdrawn."


def check_still_open(batch: Batch) -> None:
    if reason := lapse_of(batch) if batch.is_open else batch.outcome:
        raise RefusedError(f"{batch} is closed. {reason}", "closed")


def open_request(member: Membership, number: int) -> Request:
    """Takes the project's lock."""
    custodian = access.own_custodian(member)
    member.project.lock()
    request = get_batch(member, number).requests.get(custodian=custodian)
    check_still_open(request.batch)
    if request.state != Request.State.OPEN:
        raise RefusedError(
            f"{request.batch} needs nothing more of you: {request.get_state_display().lower()}.", "closed"
        )
    return request


def ready_batch(member: Membership, number: int) -> Batch:
    """Takes the project's lock."""
    check_reviewer(member)
    member.project.lock()
    check_still_open(batch := get_batch(member, number))
    check_discloses(member.project)
    if batch.state != Batch.State.READY:
        raise RefusedError(f"{batch} is still with the custodians.", "not_ready")
    return batch
