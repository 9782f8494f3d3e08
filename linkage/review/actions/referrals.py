"""Pairs that evidence could not settle. Each stays with the reviewer who marked it, until they have seen its values."""

from collections.abc import Iterable, Mapping
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from linkage.review import access
from linkage.review.models import REFERRALS, Pair, Verdict
from projects.models import Membership, Project

from . import tally
from .answers import own_answers


def to_disclose(reviewer: Membership) -> QuerySet[Pair]:
    """The undecided pairs that the reviewer has marked and not yet asked for, most useful first."""
    marked = own_answers(reviewer).filter(verdict=Verdict.DISCLOSE).values("pair")
    settled = (Pair.State.DECIDED, Pair.State.IMPLIED)
    return Pair.objects.filter(pk__in=marked).exclude(state__in=settled).order_by("rank")


@transaction.atomic
def mark_requested(pairs: Iterable[Pair], *, by: Membership) -> None:
    access.begin_reviewing(by)
    marked = own_answers(by).filter(verdict=Verdict.DISCLOSE, pair__in=pairs)
    marked.update(verdict=Verdict.REQUESTED, disclosed=True)


@transaction.atomic
def record_disclosed(verdicts: Mapping[UUID, bool | None], *, by: Membership) -> int:
    """Takes, by pair, whether it is one person. None counts as a skip. Returns how many answers were recorded.

    Pairs that do not wait for this reviewer are passed over: a record may have been withdrawn meanwhile.
    """
    setup = access.begin_reviewing(by)
    answers = list(own_answers(by).filter(verdict__in=REFERRALS, pair__in=verdicts))
    for answer in answers:
        answer.verdict, answer.at = Verdict.of(verdicts[answer.pair_id]), timezone.now()
        answer.disclosed, answer.in_trail = True, False
        answer.save()
        tally.restate(answer.pair, setup)  # read only now, since the answer before may have changed it
    tally.enter(tally.unentered(by), by)
    return len(answers)


def hand_back(project: Project, user_id: int, pair_ids: Iterable[UUID]) -> None:
    """When no values will come, the pairs are open again, to this reviewer too. The caller holds the project's lock."""
    setup = project.setups.latest()
    for answer in project.answers.filter(verdict__in=REFERRALS, user=user_id, pair__in=pair_ids):
        answer.delete()
        tally.restate(answer.pair, setup)
