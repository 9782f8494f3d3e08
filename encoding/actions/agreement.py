"""Relaying key agreement. The pack does all the checking; the site only keeps what it accepts."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from encoding.encoder.errors import EncoderError
from encoding.encoder.pack import Pack, Reply
from encoding.models import Seat
from projects import access, audit
from projects.errors import RefusedError
from projects.models import Membership


@contextmanager
def as_refusal() -> Iterator[None]:
    """For checks that the site makes with the encoder's own code."""
    try:
        yield
    except EncoderError as error:
        raise RefusedError(str(error)) from None


def current_pack(member: Membership) -> Pack:
    custodian = access.own_custodian(member)
    epoch = member.project.epochs.latest()
    if not epoch.has_enough_custodians:
        raise RefusedError("Key agreement opens when the coordinator has added a second custodian.")
    if all(seat.custodian != custodian for seat in epoch.roster):
        raise RefusedError(f"{custodian} has left the project.")
    return epoch.pack(custodian)


@transaction.atomic
def download_pack(*, by: Membership) -> Pack:
    pack = current_pack(by)
    audit.record("pack.downloaded", by, custodian=pack.own.name, epoch=pack.epoch)
    return pack


@transaction.atomic
def send_reply(data: bytes, *, by: Membership) -> Pack:
    by.project.lock()
    before = current_pack(by)
    if not access.check_open(by.project).signed_by(access.own_custodian(by)):
        raise RefusedError(f"{before.own.name} must first sign off the current set-up.", "not_signed_off")
    with as_refusal():
        reply = Reply.from_bytes(data)
        after = before.accept(reply)
    earlier = Seat.objects.filter(custodian=by.custodian, card__sealing_key=reply.card.sealing_key.hex())
    if not before.own.card and earlier.exists():
        raise RefusedError("This key file was reported lost or exposed. Move it aside, and make a new one.")

    epoch = by.project.epochs.latest()
    seat = epoch.seats.get(custodian=by.custodian)
    for row, column, old, new, event in (
        (seat, "card", before.own.card, after.own.card, "card.sent"),
        (epoch, "deal", before.deal, after.deal, "secret.sealed"),
        (seat, "confirmation", before.own.confirmation, after.own.confirmation, "code.confirmed"),
    ):
        if new and not old:
            setattr(row, column, new.to_dict())
            row.save(update_fields=[column])
            audit.record(event, by, custodian=after.own.name, epoch=epoch.number)
    return after
