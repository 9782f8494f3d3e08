"""Starting each new epoch."""

from collections.abc import Collection
from typing import Any

from django.db import transaction

from encoding.models import Epoch, Profile, SchemaVersion, Seat, Transfer, Upload
from projects import access, actions, audit
from projects.errors import RefusedError
from projects.models import Custodian, Membership


@transaction.atomic
def renew_secret(lost: Collection[Custodian], *, by: Membership) -> None:
    """Start a new epoch, in which the custodians in `lost` make new key files."""
    access.check_coordinator(by)
    by.project.lock()
    access.check_open(by.project)
    holders = [seat.custodian for seat in by.project.epochs.latest().roster if seat.card]
    if not holders:
        raise RefusedError("No custodian has sent a card yet, so there is nothing to renew.")
    if not set(lost) <= set(holders):
        raise RefusedError("Only a custodian of this project that has sent its card can report a key file lost.")
    names = ", ".join(custodian.name for custodian in lost)
    start_epoch(by, f"New key file needed for {names}." if lost else "A new secret was asked for.", lost=lost)


@transaction.atomic
def deduplicate(*, by: Membership) -> None:
    """Go on with one custodian, to find the repeats in its file. Others can still be added."""
    access.check_coordinator(by)
    by.project.lock()
    access.check_open(by.project)
    epoch = by.project.epochs.latest()
    if len(epoch.roster) != 1:
        raise RefusedError("This is for a project that has exactly one custodian.")
    if by.project.epochs.filter(pk=epoch.pk, deduplicates=False).update(deduplicates=True):
        audit.record("deduplication.chosen", by, custodian=epoch.roster[0].custodian.name)


def follow_custodians(*, by: Membership, reason: str, **signal: Any) -> None:
    start_epoch(by, reason)
    Profile.objects.filter(custodian__project=by.project, custodian__left_at__isnull=False).delete()


def start_epoch(
    by: Membership, reason: str, *, version: SchemaVersion | None = None, lost: Collection[Custodian] = ()
) -> None:
    """The caller holds the project's lock. An epoch that has not begun is changed in place, and keeps its number."""
    old = by.project.epochs.latest()
    cards = {seat.custodian: seat.card for seat in old.roster if seat.custodian not in lost}
    if renewed := old.begun or bool(lost):  # a lost card's seat must stay, so that it is known if it comes back
        epoch = Epoch(project=by.project, number=old.number + 1, reason=reason, skips_profiles=old.skips_profiles)
        epoch.deduplicates = old.deduplicates
        Upload.objects.held().filter(epoch__project=by.project).update(state=Upload.State.REPLACED)
        for transfer in Transfer.objects.filter(custodian__project=by.project):
            transfer.erase()
    else:
        epoch = old
        epoch.seats.all().delete()
    epoch.version = version or old.version
    epoch.save()
    Seat.objects.bulk_create(
        Seat(epoch=epoch, custodian=custodian, card=cards.get(custodian))
        for custodian in actions.current_custodians(by.project)
    )
    if renewed:
        audit.record("epoch.started", by, number=epoch.number, reason=reason)
