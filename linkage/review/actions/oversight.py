"""What a coordinator does: settle what reviewers cannot, ask for an audit sample, and choose a threshold."""

import random
from uuid import UUID

from django.db import transaction
from django.db.models import Min
from django.shortcuts import get_object_or_404
from django.utils import timezone

from linkage.models import Run
from linkage.review import access
from linkage.review.models import Pair, Queue, Sample, Verdict
from projects import audit
from projects.access import check_coordinator, check_open
from projects.errors import RefusedError
from projects.models import Membership, Project, Setup
from projects.models.setups import Doubtful

from . import tally


def _begin(member: Membership) -> Setup:
    member.project.lock()
    return access.check_overseer(member)


@transaction.atomic
def rule_on_pair(pair_id: UUID, same: bool | None, *, by: Membership) -> None:
    """Has the last word on a pair. None discards its answers, and puts it at the head of the queue."""
    setup = _begin(by)
    pair = get_object_or_404(by.project.pairs, pk=pair_id)
    if pair.state not in (Pair.State.DISPUTED, Pair.State.DECIDED):
        raise RefusedError("That pair is with the reviewers now, so nothing was changed.", "not_disputed")
    if same is None:
        if not pair.evidence:
            raise RefusedError("These records are no longer compared, so reviewers would have nothing to go on.")
        tally.enter_all(by.project)
        pair.answers.all().delete()
        pair.rank = 0
        audit.record("review.reopened", by, pair=pair.pk.hex[:8])
    else:
        pair.answers.filter(user=by.user).delete()
        pair.answers.create(project=by.project, user=by.user, verdict=Verdict.of(same), final=True, in_trail=True)
        audit.record("review.ruled", by, pair=pair.pk.hex[:8])
    tally.restate(pair, setup)


def latest_sample(project: Project) -> Sample | None:
    samples = Sample.objects.filter(run__project=project, run__state=Run.State.FINISHED)
    return samples.select_related("run").order_by("run__number").last()


@transaction.atomic
def open_sample(size: int, *, by: Membership) -> Sample:
    """Puts the first `size` draws of the latest run's sample before the reviewers. A sample can grow later."""
    _begin(by)
    sample = latest_sample(by.project)
    if not sample:
        raise RefusedError("A sample is drawn with each run that is made under review. Start a run.", "no_sample")
    size = min(size, sample.draws.count())
    if size <= sample.size:
        raise RefusedError(f"The sample of {sample.run} already has {sample.size:,} pairs, so nothing was added.")
    sample.size = size
    sample.save(update_fields=["size"])
    mix_in(sample)
    audit.record("review.sample_opened", by, run=sample.run.number, pairs=size)
    return sample


def mix_in(sample: Sample) -> None:
    """Scatters a sample's open pairs among as many doubtful ones at the head of the queue, so that none stands out."""
    pairs = list(Pair.objects.filter(pk__in=sample.opened.values("pair")).exclude(state=Pair.State.DECIDED))
    head = sample.run.project.pairs.waiting().aggregate(rank=Min("rank", default=0))["rank"]
    for pair in pairs:
        pair.rank = head + random.randrange(len(pairs))
    Pair.objects.bulk_update(pairs, ["rank"], batch_size=200)


@transaction.atomic
def choose_threshold(probability: float, *, by: Membership) -> None:
    """From the next run on, undecided pairs are linked above this probability."""
    check_coordinator(by)
    by.project.lock()
    if check_open(by.project).doubtful != Doubtful.CHOSEN:
        raise RefusedError(
            "The set-up fixes the rule for doubtful pairs. To choose a threshold, change that rule in the set-up,"
            " which the custodians then sign again.",
            "rule_is_fixed",
        )
    if not 0 < probability < 1:
        raise RefusedError("A threshold is a probability above 0 and below 1.")
    Queue.objects.update_or_create(
        project=by.project, defaults={"threshold": probability, "threshold_chosen_at": timezone.now()}
    )
    audit.record("review.threshold_chosen", by, probability=f"{probability:g}")
