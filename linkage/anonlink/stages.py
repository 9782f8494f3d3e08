"""What a worker does for an Anonlink project. Each is one stage of an ordinary run: see `linkage.stages`."""

import json
from collections.abc import Callable
from time import monotonic

from django.conf import settings
from django.utils import timezone

from projects import vault

from ..actions import steps
from ..engine import LinkageError
from ..models import Run, Step
from . import advice
from .actions.projects import schema_of
from .actions.runs import ANALYST
from .clks import Clks
from .models import AnonlinkProject, AnonlinkRun, ResultType
from .results import permuted, scores, write_list

Publish = Callable[[], None]


def _check_wanted(step: Step) -> None:
    if not steps.is_held(step):
        raise LinkageError("The run was deleted, or given to another worker.")


def score(step: Step, draft: vault.Path) -> Publish:
    # Only a process that compares filters pays for loading numba.
    from ..engine.similarity import blockings, greedy, search

    run, reported = AnonlinkRun.objects.get(work=step.run), monotonic()
    project, sizes = run.project, [party.records or 0 for party in run.project.parties.all()]

    def progress(share: float, comparisons: int) -> None:
        nonlocal reported
        if monotonic() > reported + 1:
            reported = monotonic()
            save(share, comparisons)

    def save(share: float, comparisons: int) -> None:
        _check_wanted(step)
        AnonlinkRun.objects.filter(pk=run.pk).update(share_compared=share, comparisons=comparisons)

    try:
        ranked = greedy.ranked_pairs(
            [Clks.open(party.path).filters() for party in project.parties.all()],
            run.threshold,
            blocking=blockings.BLOCKINGS["keys" if project.uses_blocking else "exact"],
            limit=settings.ANONLINK_MAX_PAIRS,
            progress=progress,
        )
    except search.TooManyPairsError:
        raise LinkageError(
            f"More than {settings.ANONLINK_MAX_PAIRS:,} pairs score {run.threshold:g} or more, which is this site's"
            " limit. Make a run with a higher threshold. The project's page on the site suggests one."
        ) from None
    save(1, ranked.comparisons)

    links = len(ranked)
    if project.result_type == ResultType.SCORES:
        write_list(draft / ANALYST, "similarity_scores", scores(ranked))
    else:
        groups = greedy.greedy_groups(ranked)
        links = sum(len(group) * (len(group) - 1) // 2 for group in groups)
        if project.result_type == ResultType.GROUPS:
            write_list(draft / ANALYST, "groups", map(json.dumps, groups))
        else:
            mask, permutations = permuted(groups, sizes)
            write_list(draft / ANALYST, "mask", map(str, mask))
            for party, places in enumerate(permutations):
                write_list(draft / str(party), "permutation", map(str, places), rows=len(mask))
    summary = {"pairs": len(ranked), "links": links}

    def publish() -> None:
        draft.replace(step.run.results_folder)
        steps.finish_run(step.run, summary)

    return publish


def assess(step: Step, draft: vault.Path) -> Publish:
    project = AnonlinkProject.objects.get(pk=step.run.project_id)
    tables = [Clks.open(party.path).table for party in project.parties.all()]
    report = advice.assess(schema_of(project.schema), tables, lambda: _check_wanted(step))

    def publish() -> None:
        Run.objects.filter(pk=step.run_id).update(state=Run.State.FINISHED, ended_at=timezone.now(), summary=report)

    return publish
