"""Pages about runs."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from encoding import guidance
from encoding.actions import epochs
from projects import access
from projects.errors import RefusedError
from projects.models import Membership
from projects.pages import SignedInRequest, outcome_message, project_page, refusal_on

from . import comparison, display
from .actions import runs
from .forms import ComparisonForm
from .models import Run


def _withheld(me: Membership, what: str, run: Run) -> str:
    """Why the member may not have the run's "results" or "summary". Empty if they may."""
    try:
        if what == "results":
            runs.check_has_results(run, me)
        else:
            access.check_receives(me, what, run.created_at)
    except RefusedError as refusal:
        return str(refusal)
    return ""


@require_safe
@project_page
def run_list(request: SignedInRequest, me: Membership) -> HttpResponse:
    page = Paginator(me.project.runs.select_related("retry_of"), 50).get_page(request.GET.get("page"))
    finished = list(me.project.runs.finished()[:2])
    given = bool(finished) and not _withheld(me, "summary", finished[0])
    # What a custodian is given differs from run to run, so it finds the figures on each run's own page.
    context = {"page": page, "figures": given and me.coordinates, "comparable": given and len(finished) == 2}
    context["can_start"] = me.coordinates and finished and not me.project.runs.filter(state__in=Run.ACTIVE).exists()
    return render(request, "linkage/runs.html", context)


@require_safe
@project_page
def compare_runs(request: SignedInRequest, me: Membership) -> HttpResponse:
    finished = me.project.runs.finished()
    latest = dict(zip(("second", "first"), finished.values_list("number", flat=True)[:2], strict=False))
    form = ComparisonForm(latest | request.GET.dict(), runs=finished) if len(latest) == 2 else None
    context: dict[str, Any] = {"form": form}
    if form and form.is_valid():
        pair = form.cleaned_data["first"], form.cleaned_data["second"]
        with refusal_on(form):
            context["sections"] = comparison.compare(*pair, by=me)
            context["sides"] = pair
    return render(request, "linkage/compare.html", context)


@require_POST
@project_page
def start_run(request: SignedInRequest, me: Membership) -> HttpResponse:
    try:
        return redirect(runs.start_run(by=me, full="full" in request.POST))
    except RefusedError as refusal:
        messages.error(request, str(refusal))
        return redirect(me.project)


@require_POST
@project_page
def deduplicate(request: SignedInRequest, me: Membership) -> HttpResponse:
    with outcome_message(request, "The project goes on with one custodian. You can still add others."):
        epochs.deduplicate(by=me)
    return redirect(me.project)


def _progress_context(run: Run) -> dict[str, Any]:
    stages = display.progress(run)
    idle = run.active and all(stage.state != display.StageState.WORKING for stage in stages)
    return {"run": run, "stages": stages, "idle": idle}


@require_safe
@project_page
def run_page(request: SignedInRequest, me: Membership, run_id: UUID) -> HttpResponse:
    run = get_object_or_404(me.project.runs.select_related("previous", "retry_of"), pk=run_id)
    inputs = run.inputs()
    context: dict[str, Any] = {
        **_progress_context(run),
        "commands": guidance.results_commands(run.download_name),
        "retry": run.retries.first(),
        "can_retry": runs.has_current_inputs(run),
        "own_upload": next((upload for upload in inputs if upload.custodian == me.custodian), None),
    }
    if run.summary:
        context["latest"] = me.project.runs.finished().first()
        context["results_withheld"] = context["own_upload"] and _withheld(me, "results", run)
        context["summary_withheld"] = _withheld(me, "summary", run)
    if run.summary and not context["summary_withheld"]:
        context["summary"] = runs.read_summary(run, by=me)
    return render(request, "linkage/run.html", context)


@require_safe
@project_page
def progress(request: SignedInRequest, me: Membership, run_id: UUID) -> HttpResponse:
    run = get_object_or_404(me.project.runs, pk=run_id)
    if not run.active:
        return HttpResponseClientRefresh()
    return render(request, "linkage/progress.html", _progress_context(run))


@require_POST
@project_page
def retry_run(request: SignedInRequest, me: Membership, run_id: UUID) -> HttpResponse:
    run = get_object_or_404(me.project.runs, pk=run_id)
    with outcome_message(request, f"{run} is being tried again, as a new run."):
        run = runs.retry_run(run, by=me)
    return redirect(run)


@project_page
def cancel_run(request: SignedInRequest, me: Membership, run_id: UUID) -> HttpResponse:
    access.check_coordinator(me)
    run = get_object_or_404(me.project.runs, pk=run_id)
    if request.method != "POST":
        return render(request, "linkage/cancel.html", {"run": run})
    with outcome_message(request, f"{run} is cancelled."):
        runs.cancel_run(run, by=me)
    return redirect(run)


@require_safe
@project_page
def results(request: SignedInRequest, me: Membership, run_id: UUID) -> HttpResponseBase:
    run = get_object_or_404(me.project.runs, pk=run_id)
    try:
        path = runs.download_results(run, by=me)
    except RefusedError as refusal:
        messages.error(request, str(refusal))
        return redirect(run)
    return FileResponse(path.open(), as_attachment=True, filename=run.download_name)
