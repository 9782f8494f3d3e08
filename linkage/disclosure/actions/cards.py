"""Relaying a reviewer's or an analyst's card. Whether to trust it is for each custodian's own tool."""

from django.db import transaction

from encoding.actions.agreement import as_refusal
from encoding.encoder.recipients import Recipient, RecipientCard, RecipientPack
from linkage.disclosure.access import check_recipient
from linkage.disclosure.models import Card
from projects import access, audit
from projects.errors import RefusedError
from projects.models import Membership


def personal_pack(*, by: Membership) -> RecipientPack:
    check_recipient(by)
    return RecipientPack(by.project.name, Recipient(str(by.project_id), str(by.pk), by.user.name, by.role))


def card_of(member: Membership) -> Card | None:
    return Card.objects.filter(holder=member).first()


@transaction.atomic
def send_card(data: bytes, *, by: Membership) -> None:
    """Sending it twice does no harm. Another card takes its place, and the custodians must then confirm that one."""
    holder = personal_pack(by=by).holder
    by.project.lock()
    access.check_open(by.project)
    with as_refusal():
        card = RecipientCard.from_bytes(data)
    if (earlier := card_of(by)) and earlier.content == card.to_dict():
        return
    if card.holder != holder:
        raise RefusedError("This card is for another person, name or project. Make a key file from your own pack.")
    if not card.is_signed:
        raise RefusedError(f"This card was altered after it was made. {card.REMEDY}")
    if batch := by.project.batches.open().filter(reviewer=by.user).first():
        raise RefusedError(
            f"{batch} is sealed to your earlier key file. Finish it with that one, or give it up, and send this again."
        )
    Card.objects.filter(holder=by).delete()
    Card.objects.create(holder=by, content=card.to_dict())
    audit.record(f"{by.role}_card.{'replaced' if earlier else 'sent'}", by)
