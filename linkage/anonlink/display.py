"""Projects and runs, in the shapes that Anonlink's clients read and that the pages draw."""

import json
from typing import Any

from projects.models import User

from .access import Caller
from .advice import estimate
from .models import AnonlinkProject, AnonlinkRun, ResultType

Json = dict[str, Any]

_STAGES = ("waiting for CLKs", "compute similarity scores", "compute output")
_AROUND = (-15, -10, -5, -2, 0, 2, 5, 10, 15)  # hundredths, from the suggested threshold


def service_status(owner: User | None) -> Json:
    """It counts the caller's own projects, and its rate is their latest run's comparisons a second."""
    own = owner.anonlink_projects.all() if owner else AnonlinkProject.objects.none()
    latest = AnonlinkRun.objects.filter(project__in=own, work__state="finished").last()
    rate = latest.comparisons / latest.work.seconds if latest and latest.work else 0
    return {"status": "ok", "project_count": own.count(), "rate": int(rate)}


def advice_of(project: AnonlinkProject) -> Json | None:
    """None until the assessment has finished, and where it found nothing to link."""
    assessment = project.assessment
    advice: Json | None = assessment.summary["advice"] if assessment and assessment.summary else None
    return advice if advice and advice["threshold"] else None


def thresholds(advice: Json) -> list[Json]:
    """What to expect at some thresholds near the suggested one."""
    near = {round(advice["threshold"] + step / 100, 2) for step in _AROUND}
    return [{"threshold": each, **estimate(advice, each)} for each in sorted(near) if 0 < each <= 1]


def description(by: Caller) -> Json:
    project = by.project
    advice = None if by.party else advice_of(project)
    return {
        "project_id": project.pk,
        "name": project.name,
        "notes": project.notes,
        "schema": json.loads(project.schema),
        "result_type": project.result_type,
        "number_parties": project.parties.count(),
        "parties_contributed": project.parties.exclude(records=None).count(),
        "uses_blocking": project.uses_blocking,
        "error": False,  # a bad upload is refused, so no project holds one
        "suggested_threshold": advice and advice["threshold"],
    }


def run_status(run: AnonlinkRun) -> Json:
    work, parties = run.work, run.project.parties
    stages = _STAGES[:2] if run.project.result_type == ResultType.SCORES else _STAGES
    number = 1 if not work else 2 if run.share_compared < 1 else len(stages)
    stage: Json = {"number": number, "description": stages[number - 1]}
    status = {"state": run.state, "time_added": run.created_at, "stages": len(stages), "current_stage": stage}
    if not work:
        uploaded = parties.exclude(records=None).count()
        stage["progress"] = _progress(uploaded, uploaded / parties.count(), "parties that have uploaded")
    elif work.failure:
        status["message"] = work.failure
    elif step := work.steps.exclude(started_at=None).first():
        status["time_started"] = step.started_at
        if work.ended_at:
            status |= {"time_completed": work.ended_at, "total_number_comparisons": run.comparisons}
        elif number == 2:
            stage["progress"] = _progress(run.comparisons, run.share_compared, "comparisons made")
    return status


def _progress(absolute: int, relative: float, description: str) -> Json:
    return {"absolute": absolute, "relative": relative, "description": description}
