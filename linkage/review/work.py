"""What runs and reports ask of the review."""

from collections import Counter

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from linkage.engine.linking import DOUBTFUL, LIKELY
from linkage.models import Run
from linkage.pipeline import Decision, Outcome
from linkage.report import Stratum
from projects.models import Membership, Project
from projects.models.setups import Doubtful, Review

from . import filling
from .actions import hand_back, leases, tally
from .models import REFERRALS, VOTES, Answer, Pair, Queue, Sample


@transaction.atomic
def decisions(project: Project) -> list[Decision]:
    """Oldest first. They bind even if the set-up no longer has review. No run uses one that the audit trail lacks."""
    project.lock()
    setup = project.setups.latest()
    if setup.review == Review.SINGLE:  # it may have been double
        for pair in project.pairs.filter(state=Pair.State.OPEN, answers__verdict__in=VOTES):
            tally.restate(pair, setup)
    tally.enter_all(project)
    decided = project.pairs.decided().order_by("changed_at", "pk").values_list(*Pair.KEY, "same")
    return [
        Decision((str(one), first.bytes), (str(other), second.bytes), same)
        for first, second, one, other, same in decided
    ]


def doubtful(project: Project) -> float:
    """The probability above which an undecided pair is linked."""
    rule = project.setups.latest().doubtful
    if rule == Doubtful.SURE:
        return DOUBTFUL[1]
    queue = Queue.objects.filter(project=project).first() if rule == Doubtful.CHOSEN else None
    return queue.threshold if queue and queue.threshold else LIKELY


def fill_queue(run: Run, outcome: Outcome) -> None:
    """Safe to repeat. It commits as it goes, so call it outside a transaction."""
    filling.drop_withdrawn(run, outcome)
    if run.project.setups.latest().reviewed:
        filling.fill(run, outcome)


def audit(run: Run) -> list[Stratum]:
    """How the run's audit sample stands. It is empty until a coordinator has asked for one."""
    sample = Sample.objects.filter(run=run, size__gt=0).first()
    if not sample:
        return []
    found = Counter(sample.opened.values_list("stratum", "pair__same"))
    strata = []
    for at, band in enumerate(sample.strata):
        wrong = found[at, not band["linked"]]
        reviewed = band["pairs"] if band["known"] else wrong + found[at, band["linked"]]
        strata.append(Stratum(band["name"], band["linked"], band["pairs"], reviewed, wrong))
    return strata


def sweep() -> None:
    """Enters the answers of reviewers who walked away, and frees the pairs of those who left their project."""
    idle = Answer.objects.filter(in_trail__in=[False], at__lt=timezone.now() - leases.LEASE)
    member = Membership.objects.filter(project=OuterRef("project"), user=OuterRef("user"))
    orphans = Answer.objects.filter(~Exists(member), verdict__in=REFERRALS)
    concerned = {*idle.values_list("project", flat=True), *orphans.values_list("project", flat=True)}
    for project in Project.objects.filter(pk__in=concerned):
        with transaction.atomic():
            project.lock()
            tally.enter_all(project)
            for user, pair in orphans.filter(project=project).values_list("user", "pair"):
                hand_back(project, user, [pair])
