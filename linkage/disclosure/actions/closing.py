"""Ending a batch, which deletes its sealed values and its pseudonyms."""

from django.core.exceptions import PermissionDenied
from django.db import transaction

from linkage.disclosure import access
from linkage.disclosure.models import Batch, Request
from linkage.review import actions as review
from projects import audit
from projects.errors import RefusedError
from projects.models import Membership, Project


def close(batch: Batch, state: Batch.State, outcome: str, by: Membership | Project) -> None:
    """The caller holds the project's lock. What was sent still counts against the budget."""
    review.hand_back(batch.project, batch.reviewer_id, list(batch.items.values_list("pair", flat=True)))
    batch.items.all().delete()
    batch.requests.filter(state=Request.State.OPEN).update(state=Request.State.LAPSED)
    batch.requests.update(records_json=[], sealed=b"")
    batch.state, batch.outcome = state, outcome
    batch.save(update_fields=["state", "outcome"])
    audit.record(f"batch.{state}", by, batch=batch.number, outcome=outcome)


@transaction.atomic
def drop_batch(number: int, *, by: Membership) -> Batch:
    if not (by.reviews or by.coordinates):
        raise PermissionDenied("This is for the batch's reviewer and the project's coordinators.")
    by.project.lock()
    if not (batch := access.get_batch(by, number)).is_open:
        raise RefusedError(f"{batch} is closed already. {batch.outcome}", "closed")
    close(batch, Batch.State.DROPPED, f"{by.user} gave it up.", by)
    return batch


def sweep() -> None:
    for batch in filter(access.lapse_of, Batch.objects.open()):
        with transaction.atomic():
            batch.project.lock()
            batch.refresh_from_db()
            if batch.is_open and (reason := access.lapse_of(batch)):
                close(batch, Batch.State.DROPPED, reason, batch.project)
