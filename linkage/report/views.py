"""The report's page and downloads."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from projects import access
from projects.errors import RefusedError
from projects.models import Membership
from projects.models.setups import Doubtful
from projects.pages import SignedInRequest, outcome_message, project_page

from ..review import actions as review
from ..review import work
from . import reading
from .rates import USUAL_TARGET, for_target


class TargetForm(forms.Form):
    target = forms.FloatField(label="Most false links per 1,000", min_value=0, max_value=1000)


class ThresholdForm(forms.Form):
    probability = forms.FloatField()


@require_safe
@project_page
def page(request: SignedInRequest, me: Membership, run_id: UUID, kind: str = "") -> HttpResponse:
    """Or the same as a file of the `kind` "html" or "json"."""
    run = get_object_or_404(me.project.runs, pk=run_id)
    try:
        report = reading.read_report(run, by=me)
    except RefusedError as refusal:
        messages.error(request, str(refusal))
        return redirect(run)
    if kind:
        return reading.as_file(run, report, kind)
    form = TargetForm(request.GET if "target" in request.GET else None, initial={"target": USUAL_TARGET})
    context: dict[str, Any] = {"run": run, "report": report, "form": form, "threshold": work.doubtful(me.project)}
    if form.is_valid():
        context["found"] = for_target(report, form.cleaned_data["target"])
        context["may_choose"] = me.project.setups.latest().doubtful == Doubtful.CHOSEN
    return render(request, "report/page.html", context)


@require_POST
@project_page
def choose_threshold(request: SignedInRequest, me: Membership, run_id: UUID) -> HttpResponse:
    access.check_coordinator(me)
    run, form = get_object_or_404(me.project.runs, pk=run_id), ThresholdForm(request.POST)
    with outcome_message(request, "The threshold is set. It applies from the next run, which you can start from Runs."):
        if not form.is_valid():
            raise RefusedError("The threshold must be a number.")
        review.choose_threshold(form.cleaned_data["probability"], by=me)
    return redirect("report:page", me.project_id, run.pk)
