"""A custodian's part: taking its request, and answering or declining it."""

from io import BytesIO

from django.db import transaction
from django.db.models import QuerySet

from encoding.actions.agreement import as_refusal, current_pack
from encoding.encoder.disclosure import request as formats
from encoding.encoder.fields import Field
from encoding.encoder.sealed_file import verify_sealed
from encoding.models import Upload
from linkage.disclosure import access
from linkage.disclosure.models import Batch, Request
from linkage.models import Run
from linkage.review import actions as review
from projects import audit
from projects.access import own_custodian
from projects.errors import RefusedError
from projects.models import Membership

from .asking import budgets, trail_of
from .closing import close


def open_requests(member: Membership) -> QuerySet[Request]:
    """Oldest first."""
    return own_custodian(member).requests.filter(state=Request.State.OPEN).select_related("batch")


@transaction.atomic
def download_request(number: int, *, by: Membership) -> formats.Request:
    request = access.open_request(by, number)
    setup, pack = access.check_discloses(by.project), current_pack(by)
    return formats.Request(
        project=pack.project,
        custodian=pack.recipient,
        number=number,
        reviewer=request.batch.card,
        terms=formats.Terms(tuple(map(Field, setup.disclosable)), setup.disclosure_budget),
        spent=_sent(request),
        schema=pack.schema,
        extract_check=bytes.fromhex(_linked_upload(request).extract_check),
        records=request.records,
    )


@transaction.atomic
def answer_request(number: int, data: bytes, *, by: Membership) -> Batch:
    """Only a signed, sealed file of exactly the padded length is kept."""
    request = access.open_request(by, number)
    if _sent(request) + request.cost > access.check_discloses(by.project).disclosure_budget:
        raise RefusedError("The budget has been lowered, and no longer covers this request. Decline it.", "over_budget")
    if not (card := current_pack(by).own.card):
        raise RefusedError("The site has no card of yours to check the answer with. Decline the request.")
    request.sender = card.signing_key.hex()
    with as_refusal():
        if verify_sealed(BytesIO(data), request.address) != request.cost * formats.VALUE_BYTES:
            raise RefusedError("This answer is not of the size that was asked for. Make it again in the encoder.")
    request.state, request.sealed = Request.State.ANSWERED, data
    request.save(update_fields=["state", "sender", "sealed"])
    audit.record("disclosure.answered", by, **trail_of(request))
    return _move_on(request.batch)


@transaction.atomic
def decline_request(number: int, *, by: Membership) -> Batch:
    """Its pairs go back to the queue, and a custodian that was asked only about those is asked no longer."""
    request = access.open_request(by, number)
    batch = request.batch
    audit.record("disclosure.declined", by, **trail_of(request))
    batch.requests.filter(pk=request.pk).update(state=Request.State.DECLINED)
    lost = batch.items.filter(pair__first_custodian=by.custodian) | batch.items.filter(
        pair__second_custodian=by.custodian
    )
    review.hand_back(by.project, batch.reviewer_id, list(lost.values_list("pair", flat=True)))
    lost.delete()
    if not batch.items.exists():
        close(batch, Batch.State.DROPPED, f"{request.custodian} declined.", by)
        return batch
    needed = {
        each for both in batch.items.values_list("pair__first_custodian", "pair__second_custodian") for each in both
    }
    unneeded = batch.requests.exclude(custodian__in=needed)
    unneeded.filter(state=Request.State.OPEN).update(state=Request.State.LAPSED)
    unneeded.update(records_json=[], sealed=b"")
    return _move_on(batch)


def _move_on(batch: Batch) -> Batch:
    if not batch.requests.filter(state=Request.State.OPEN).exists():
        batch.state = Batch.State.READY
        batch.save(update_fields=["state"])
    return batch


def _linked_upload(request: Request) -> Upload:
    """The pairs are of the last run, and a later upload may number its records afresh. The first may not have ended."""
    uploads = request.custodian.uploads.all()
    return (uploads.filter(runs__state=Run.State.FINISHED) or uploads).latest("number")


def _sent(request: Request) -> int:
    return next(each.sent for each in budgets(request.batch.project) if each.custodian == request.custodian)
