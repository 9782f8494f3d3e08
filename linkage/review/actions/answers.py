"""A reviewer's answers on the evidence, and taking them back."""

from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from linkage.review import access
from linkage.review.models import Answer, Pair, Verdict
from linkage.review.neighbours import sharing
from projects import audit
from projects.errors import RefusedError
from projects.models import Membership

from . import leases, tally

CHOICES = (Verdict.SAME, Verdict.DIFFERENT, Verdict.SKIP, Verdict.DISCLOSE)
REASONS = (
    "Perhaps twins",
    "Perhaps a parent and child",
    "Perhaps housemates",
    "Perhaps a change of name",
    "Perhaps a change of address",
    "A rival fits as well",
    "Too much is missing",
)


def own_answers(reviewer: Membership) -> QuerySet[Answer]:
    return Answer.objects.filter(project=reviewer.project_id, user=reviewer.user_id)


@transaction.atomic
def answer_pair(pair_id: UUID, verdict: str, note: str = "", *, by: Membership) -> Pair | None:
    """Answers the pair that the reviewer holds, and returns the next, which they then hold."""
    setup = access.begin_reviewing(by)
    pair = leases.held_pair(by)
    if not pair or pair.pk != pair_id:
        raise RefusedError(
            "That answer was not saved, because the pair is no longer with you. It has been answered since, or you"
            " were away and it went to another reviewer.",
            "not_held",
        )
    if verdict not in CHOICES or (verdict == Verdict.DISCLOSE and not setup.discloses):
        raise RefusedError("This project's set-up lets no values be disclosed. Decide the pair, or skip it.")
    if note and note not in REASONS and not access.takes_free_notes(by.project):
        raise RefusedError(
            "Where values may be disclosed, a note must be one of the listed reasons, so that none reaches the site.",
            "free_note",
        )
    pair.answers.create(project=by.project, user=by.user, verdict=verdict, note=note)
    tally.restate(pair, setup)
    if tally.unentered(by).count() >= tally.ANSWERS_AN_ENTRY:
        tally.enter(tally.unentered(by), by)
    return leases.move_on(by)


def last_answer(reviewer: Membership) -> Answer | None:
    """The one that can be undone. What a custodian has been asked for cannot be unasked."""
    return own_answers(reviewer).filter(disclosed=False, final=False).select_related("pair").last()


@transaction.atomic
def undo_answer(pair_id: UUID, *, by: Membership) -> Pair | None:
    """Takes back the reviewer's last answer, and returns the pair that they then hold: that one, if it is open."""
    setup = access.begin_reviewing(by)
    answer = last_answer(by)
    if not answer or answer.pair_id != pair_id:
        raise RefusedError("Nothing was undone, because that is not your last answer.", "not_last")
    pair = answer.pair
    answer.delete()
    tally.restate(pair, setup)
    if answer.in_trail:
        audit.record("review.undone", by, pair=pair.pk.hex[:8])
    pair.refresh_from_db()
    if pair.wants_answers and not leases.held_by_others(by).filter(sharing(pair.records, "pair__")).exists():
        leases.hold(pair, by)
        return pair
    return leases.move_on(by)


def skipped(reviewer: Membership) -> QuerySet[Answer]:
    wanted = (Pair.State.OPEN, Pair.State.DISPUTED)
    return own_answers(reviewer).filter(verdict=Verdict.SKIP, pair__state__in=wanted)


@transaction.atomic
def restore_skipped(*, by: Membership) -> int:
    """Puts the pairs that the reviewer skipped back in their queue. A skip never changed a pair's state."""
    access.begin_reviewing(by)
    if count := skipped(by).delete()[0]:
        audit.record("review.skips_restored", by, pairs=count)
    return count
