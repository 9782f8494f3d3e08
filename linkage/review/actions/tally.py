"""From answers to a pair's state, and into the audit trail. Callers hold the project's lock."""

from collections import Counter

from django.db.models import QuerySet
from django.utils import timezone

from linkage.review import neighbours
from linkage.review.models import REFERRALS, VOTES, Answer, Pair, Verdict
from projects import audit
from projects.models import Membership, Project, Setup
from projects.models.setups import Review

ANSWERS_AN_ENTRY = 100
_IN_TRAIL: dict[str, str] = {Verdict.SAME: "answered", Verdict.DIFFERENT: "answered", Verdict.SKIP: "skipped"}


def restate(pair: Pair, setup: Setup) -> None:
    """After its answers changed."""
    before = pair.decision
    pair.state, pair.same = _outcome(list(pair.answers.all()), 2 if setup.review == Review.DOUBLE else 1)
    pair.decided_on = None if pair.decision is None else pair.evidence
    pair.rank = pair.rank or 0
    if pair.decision != before:
        pair.changed_at = timezone.now()
    pair.save(update_fields=["state", "same", "decided_on", "rank", "changed_at"])
    neighbours.settle(pair.records)


def _outcome(answers: list[Answer], needed: int) -> tuple[Pair.State, bool | None]:
    if rulings := [answer for answer in answers if answer.final]:
        return Pair.State.DECIDED, rulings[-1].verdict == Verdict.SAME
    verdicts = Counter(answer.verdict for answer in answers)
    same, different = (verdicts[vote] for vote in VOTES)
    referred = sum(verdicts[referral] for referral in REFERRALS)
    if same != different and max(same, different) >= needed:
        return Pair.State.DECIDED, same > different
    if referred and same + different + referred >= needed:
        return Pair.State.REFERRED, None
    return Pair.State.DISPUTED if same and different else Pair.State.OPEN, None


def unentered(member: Membership) -> QuerySet[Answer]:
    # `in_trail=False` would be written as NOT in_trail, for which SQLite uses no index.
    return Answer.objects.filter(in_trail__in=[False], project=member.project_id, user=member.user_id)


def enter(answers: QuerySet[Answer], by: Membership | Project) -> None:
    """One entry for many answers of one person, since an entry for each would bury the rest of the trail.

    Custodians read it, and know which of their records were asked about. So it never says which way a pair went.
    """
    if given := list(answers.select_related("user")):
        counts = Counter(_IN_TRAIL.get(answer.verdict, "referred") for answer in given)
        since = given[0].at.isoformat(timespec="seconds")
        audit.record("review.answered", by, reviewer=given[0].user.email, since=since, **counts)
        answers.update(in_trail=True)


def enter_all(project: Project) -> None:
    """Brings the audit trail up to date."""
    answers = project.answers.filter(in_trail__in=[False])
    for user in set(answers.values_list("user", flat=True)):
        enter(answers.filter(user=user), project)
