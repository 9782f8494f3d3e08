"""Handing out pairs, so that no two reviewers hold the same pair, or pairs that share a record."""

from datetime import timedelta
from itertools import chain
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from linkage.review import access
from linkage.review.models import Answer, Lease, Pair
from linkage.review.neighbours import named, sharing
from projects.models import Membership, Project, Role

from . import tally

LEASE = timedelta(minutes=10)


def open_to(reviewer: Membership, state: Pair.State) -> QuerySet[Pair]:
    answered = Answer.objects.filter(pair=OuterRef("pk"), user=reviewer.user_id)
    return Pair.objects.filter(~Exists(answered), project=reviewer.project_id, state=state, rank__gte=0)


def has_work(reviewer: Membership) -> bool:
    return open_to(reviewer, Pair.State.OPEN).exists() or open_to(reviewer, Pair.State.DISPUTED).exists()


def with_work(project: Project) -> set[UUID]:
    """The reviewers for whom `has_work` holds, in one query."""
    answered = Answer.objects.filter(pair=OuterRef("pk"), user=OuterRef(OuterRef("user")))
    wanted = (Pair.State.OPEN, Pair.State.DISPUTED)
    pairs = Pair.objects.filter(~Exists(answered), project=project, state__in=wanted, rank__gte=0)
    return set(project.memberships.filter(Exists(pairs), role=Role.REVIEWER).values_list("pk", flat=True))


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
    held = held_by_others(reviewer).values_list("pair__first_pseudonym", "pair__second_pseudonym")
    free = ~named([*chain.from_iterable(held)])
    for state in (Pair.State.DISPUTED, Pair.State.OPEN):
        if pair := open_to(reviewer, state).filter(free).order_by("rank").first():
            hold(pair, reviewer)
            return pair
    _stop(reviewer)
    return None


def held_by_others(reviewer: Membership) -> QuerySet[Lease]:
    leases = Lease.objects.filter(reviewer__project=reviewer.project_id, until__gt=timezone.now())
    return leases.exclude(reviewer=reviewer)


def hold(pair: Pair, reviewer: Membership) -> None:
    """Ends the reviewer's last lease, and the lapsed ones that this one overtakes."""
    leases = Lease.objects.filter(reviewer__project=reviewer.project_id)
    leases.filter(Q(reviewer=reviewer) | sharing(pair.records, "pair__")).delete()
    Lease.objects.create(reviewer=reviewer, pair=pair, until=timezone.now() + LEASE)


@transaction.atomic
def release_pair(*, by: Membership) -> None:
    access.check_reviewer(by)
    by.project.lock()
    _stop(by)


def _stop(reviewer: Membership) -> None:
    Lease.objects.filter(reviewer=reviewer).delete()
    tally.enter(tally.unentered(reviewer), reviewer)
