"""Handing out pairs, so that no two reviewers hold the same pair, or pairs that share a record."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from linkage.review import access
from linkage.review.models import Answer, Lease, Pair
from linkage.review.neighbours import sharing
from projects.models import Membership

from . import tally

LEASE = timedelta(minutes=10)


def open_to(reviewer: Membership, state: Pair.State) -> QuerySet[Pair]:
    answered = Answer.objects.filter(pair=OuterRef("pk"), user=reviewer.user_id)
    return Pair.objects.filter(~Exists(answered), project=reviewer.project_id, state=state, rank__gte=0)


def has_work(reviewer: Membership) -> bool:
    return open_to(reviewer, Pair.State.OPEN).exists() or open_to(reviewer, Pair.State.DISPUTED).exists()


def held_pair(reviewer: Membership) -> Pair | None:
    access.check_reviewer(reviewer)
    lease = Lease.objects.filter(reviewer=reviewer).select_related("pair").first()
    return lease.pair if lease and lease.pair.wants_answers else None


@transaction.atomic
def take_pair(*, by: Membership) -> Pair | None:
    """The pair that the reviewer holds, or else the most useful one that is free."""
    access.begin_reviewing(by)
    if pair := held_pair(by):
        hold(pair, by)
        return pair
    return move_on(by)


def move_on(reviewer: Membership) -> Pair | None:
    """Disagreements come first, as two people's work waits on each."""
    free = ~sharing(record for lease in held_by_others(reviewer) for record in lease.pair.records)
    for state in (Pair.State.DISPUTED, Pair.State.OPEN):
        if pair := open_to(reviewer, state).filter(free).order_by("rank").first():
            hold(pair, reviewer)
            return pair
    _stop(reviewer)
    return None


def held_by_others(reviewer: Membership) -> QuerySet[Lease]:
    leases = Lease.objects.filter(reviewer__project=reviewer.project_id, until__gt=timezone.now())
    return leases.exclude(reviewer=reviewer).select_related("pair")


def hold(pair: Pair, reviewer: Membership) -> None:
    """Ends the reviewer's last lease, and the lapsed ones that this one overtakes."""
    leases = Lease.objects.filter(reviewer__project=reviewer.project_id).select_related("pair")
    ended = [each.pk for each in leases if each.reviewer_id == reviewer.pk or {*each.pair.records} & {*pair.records}]
    Lease.objects.filter(pk__in=ended).delete()
    Lease.objects.create(reviewer=reviewer, pair=pair, until=timezone.now() + LEASE)


@transaction.atomic
def release_pair(*, by: Membership) -> None:
    access.check_reviewer(by)
    by.project.lock()
    _stop(by)


def _stop(reviewer: Membership) -> None:
    Lease.objects.filter(reviewer=reviewer).delete()
    tally.enter(tally.unentered(reviewer), reviewer)
