"""A finished run's report on the site. It is for those who may read the summary."""

from django.http import HttpResponse, JsonResponse

from projects.models import Membership

from ..actions.runs import read_summary
from ..models import Run
from ..review import work
from . import Report, audited, render


def read_report(run: Run, *, by: Membership) -> Report:
    """The audit sample is reviewed after the run, so its figures are added at each reading."""
    return named(run, audited(read_summary(run, by=by), work.audit(run)))


def named(run: Run, report: Report) -> Report:
    return report | {"names": [upload.custodian.name for upload in run.inputs()]}


def as_file(run: Run, report: Report, kind: str) -> HttpResponse:
    """Of the kind "html" or "json"."""
    headers = {"Content-Disposition": f'attachment; filename="run-{run.number}-report.{kind}"'}
    if kind == "json":
        return JsonResponse(report, headers=headers)
    return HttpResponse(render(report, title=f"{run.project}: quality report of run {run.number}"), headers=headers)
