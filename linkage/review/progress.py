"""How a review stands, for its coordinators."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Count, F, Q, QuerySet, Sum

from linkage.models import Run
from projects.access import check_coordinator
from projects.models import Membership, Project

from . import access, neighbours
from .actions import oversight
from .models import REFERRALS, VOTES, Answer, Pair, Queue, Sample, Verdict

NEXT = 100
MOST_LISTED = 20


@dataclass(frozen=True)
class Agreement:
    """Between the first two reviewers of each pair."""

    pairs: int
    share: float
    kappa: float | None  # Fleiss's, as the two are not always the same people; None if all answers are alike


def agreement(votes: list[tuple[bool, bool]]) -> Agreement | None:
    if not votes:
        return None
    share = sum(first == second for first, second in votes) / len(votes)
    same = sum(map(sum, votes)) / (2 * len(votes))
    by_chance = same**2 + (1 - same) ** 2
    return Agreement(len(votes), share, (share - by_chance) / (1 - by_chance) if by_chance < 1 else None)


class Progress:
    """Each figure is worked out when it is first asked for."""

    def __init__(self, project: Project) -> None:
        self.project, self.pairs = project, project.pairs

    @cached_property
    def queue(self) -> Queue:
        return Queue.objects.select_related("run").filter(project=self.project).first() or Queue()

    @cached_property
    def counts(self) -> Counter[str]:
        """By state. Pairs that are only there to be shown as rivals do not count."""
        states = self.pairs.filter(rank__gte=0).values_list("state").annotate(pairs=Count("*"))
        return Counter({**dict(states), Pair.State.DECIDED: self.pairs.decided().count()})

    @property
    def unfinished(self) -> int:
        return self.counts[Pair.State.OPEN] + self.counts[Pair.State.REFERRED]

    @cached_property
    def errors_waiting(self) -> float:
        return float(self.pairs.waiting().aggregate(gain=Sum("gain", default=0))["gain"])

    @cached_property
    def errors_next(self) -> float:
        return float(sum(self.pairs.waiting().order_by("rank").values_list("gain", flat=True)[:NEXT]))

    @cached_property
    def to_settle(self) -> int:
        return self.counts[Pair.State.DISPUTED] + self.pairs.filter(concern__gt="").count()

    @cached_property
    def last_run(self) -> Run | None:
        """The latest that has taken in the decisions, or is doing so."""
        return self.project.runs.filter(state__in=[*Run.ACTIVE, Run.State.FINISHED]).first()

    @cached_property
    def unapplied(self) -> int:
        """The pairs that were decided, or reopened, since."""
        return self.pairs.filter(changed_at__gt=self.last_run.created_at).count() if self.last_run else 0

    @cached_property
    def threshold_unapplied(self) -> bool:
        chosen_at = self.queue.threshold_chosen_at
        return bool(chosen_at and self.last_run and chosen_at > self.last_run.created_at)

    @cached_property
    def reviewers(self) -> list[Mapping[str, Any]]:
        kinds = {"same": [Verdict.SAME], "different": [Verdict.DIFFERENT], "skipped": [Verdict.SKIP]}
        counts = {
            name: Count("pk", filter=Q(verdict__in=verdicts))
            for name, verdicts in (kinds | {"referred": [*REFERRALS]}).items()
        }
        return list(self.project.answers.values("user__name", "user__email").annotate(**counts).order_by("user__name"))

    @cached_property
    def agreement(self) -> Agreement | None:
        votes = defaultdict(list)
        for pair, verdict in self.project.answers.filter(verdict__in=VOTES, final=False).values_list("pair", "verdict"):
            votes[pair].append(verdict == Verdict.SAME)
        return agreement([(given[0], given[1]) for given in votes.values() if len(given) > 1])

    @cached_property
    def sample(self) -> Sample | None:
        return oversight.latest_sample(self.project)

    @cached_property
    def samples(self) -> QuerySet[Sample]:
        """Those that were opened, newest first, each with how many of its pairs have been `reviewed`."""
        opened = Sample.objects.filter(run__project=self.project, size__gt=0).select_related("run")
        drawn = Q(draws__place__lt=F("size"))
        reviewed = Count("draws", filter=drawn & Q(draws__pair__same__isnull=False))
        return opened.annotate(drawn=Count("draws", filter=drawn), reviewed=reviewed).order_by("-run__number")


def to_settle(member: Membership) -> QuerySet[Pair]:
    access.check_overseer(member)
    return member.project.pairs.for_coordinators().order_by("-concern", "created_at").prefetch_related("answers__user")


def cases(member: Membership) -> list[list[Pair]]:
    """The first things to settle. A contradiction comes with all of its decisions, and any other pair alone."""
    found: list[list[Pair]] = []
    for pair in to_settle(member)[:MOST_LISTED]:
        if not any(pair in case for case in found):
            found.append(neighbours.contradiction_of(pair) if pair.concern == Pair.Concern.CONTRADICTION else [pair])
    return found


def answers(member: Membership) -> QuerySet[Answer]:
    """Newest first."""
    check_coordinator(member)
    return member.project.answers.select_related("user", "pair").order_by("-pk")
