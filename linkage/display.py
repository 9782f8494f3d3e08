"""A run's progress, in the shape that its page draws."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Max, Min, Q, TextChoices
from django.utils import timezone

from .models import Run, Step

_OCCASIONAL = (Step.Stage.INDEX, Step.Stage.ERASE, Step.Stage.SCORE, Step.Stage.ASSESS)


class StageState(TextChoices):
    WAITING = "waiting", "Not yet"
    WORKING = "working"
    DONE = "done"
    STOPPED = "stopped"
    SKIPPED = "skipped", "Not reached"


@dataclass(frozen=True)
class StageProgress:
    name: str
    label: str
    state: StageState
    parts_done: int
    parts: int
    seconds: float | None


def progress(run: Run) -> list[StageProgress]:
    """A step whose lease has lapsed does not count as worked on, so a dead worker never looks busy."""
    now = timezone.now()
    counts = run.steps.values("stage").annotate(
        done=Count("pk", filter=Q(state=Step.State.DONE)),
        working=Count("pk", filter=Q(state=Step.State.LEASED, leased_until__gt=now)),
        total=Count("pk"),
        start=Min("started_at"),
        end=Max("ended_at"),
    )
    by_stage: dict[int, dict[str, Any]] = {row["stage"]: dict(row) for row in counts}
    stages = []
    for stage in Step.Stage:
        # An increment, for one, has no need of some stages. Which they are is known once the work is planned.
        if stage not in by_stage and (stage in _OCCASIONAL or Step.Stage.DECIDE in by_stage):
            continue
        row = by_stage.get(stage, {})
        done, total, start, end = row.get("done", 0), row.get("total", 0), row.get("start"), run.ended_at or now
        if total and done == total:
            state, end = StageState.DONE, row["end"]
        elif run.active:
            state = StageState.WORKING if row.get("working") else StageState.WAITING
        else:
            state = StageState.STOPPED if start else StageState.SKIPPED
        seconds = start and (end - start).total_seconds()
        stages.append(StageProgress(stage.name.lower(), stage.label, state, done, total, seconds))
    return stages
