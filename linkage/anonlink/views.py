"""The owner's pages, and the page on which a party uploads. Together they do all that the client does."""

from functools import wraps
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from encoding.encoder.reading.clks import read_records
from encoding.upload_handler import NamelessFileHandler
from projects.access import check_may_create_projects
from projects.errors import RefusedError
from projects.pages import SignedInRequest, View, outcome_message, refusal_on

from ..report import render as printable
from . import access, display, forms
from .access import Caller
from .actions import addresses, projects, runs
from .advice import estimate
from .clks import Clks
from .downloads import result_file
from .models import Address, AnonlinkRun, Party

_ENTRIES = 20


def page(view: View) -> View:
    """Found only where the operator has turned Anonlink on. A project's id becomes its owner's `Caller`."""

    @never_cache
    @wraps(view)
    def shown(request: SignedInRequest, anonlink_id: UUID | None = None, **more: Any) -> HttpResponseBase:
        access.check_enabled()
        return (
            view(request, access.as_owner(request.user, anonlink_id), **more) if anonlink_id else view(request, **more)
        )

    return shown


@page
def address(request: SignedInRequest) -> HttpResponse:
    check_may_create_projects(request.user)
    made = addresses.make_address(by=request.user) if request.method == "POST" else None
    context = {"made": made, "address": Address.objects.filter(user=request.user).first()}
    return render(request, "anonlink/address.html", context | {"shared": addresses.shared_address()})


@require_POST
@page
def revoke_address(request: SignedInRequest) -> HttpResponse:
    with outcome_message(request, "That address no longer works. Your projects and their tokens still do."):
        addresses.revoke_address(by=request.user)
    return redirect("anonlink:address")


def _show_links(request: HttpRequest, context: dict[str, Any], tokens: dict[Party, str]) -> HttpResponse:
    links = [(party, settings.SITE_URL + reverse("anonlink:party", args=[token])) for party, token in tokens.items()]
    return render(request, "anonlink/links.html", context | {"links": links, "shared": addresses.shared_address()})


@page
def create_project(request: SignedInRequest) -> HttpResponse:
    check_may_create_projects(request.user)
    form = forms.ProjectForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusal_on(form):
            project, result_token, tokens = projects.create_project(**form.cleaned_data, notes="", by=request.user)
            context = {"project": project, "result_token": result_token}
            return _show_links(request, context, dict(zip(project.parties.all(), tokens, strict=True)))
    return render(request, "anonlink/create.html", {"form": form})


@page
def project(request: SignedInRequest, me: Caller) -> HttpResponse:
    advice = display.advice_of(me.project)
    form = forms.RunForm(request.POST or None, initial={"threshold": advice and advice["threshold"]})
    if form.is_valid():
        with refusal_on(form):
            return redirect(runs.create_run(**form.cleaned_data, notes="", by=me))
    context = {
        "project": me.project,
        "form": form,
        "runs": me.project.anonlink_runs.select_related("work").reverse(),
        "advice": advice,
        "thresholds": advice and display.thresholds(advice),
        "exposure": projects.schema_of(me.project.schema).exposure,
        "entries": me.project.audit_entries.all()[:_ENTRIES],
    }
    return render(request, "anonlink/project.html", context)


@require_POST
@page
def new_link(request: SignedInRequest, me: Caller, index: int) -> HttpResponse:
    party = get_object_or_404(me.project.parties, index=index)
    try:
        return _show_links(request, {"project": me.project}, {party: projects.replace_update_token(party, by=me)})
    except RefusedError as refusal:
        messages.error(request, str(refusal))
        return redirect(me.project)


@page
def delete_project(request: SignedInRequest, me: Caller) -> HttpResponse:
    if request.method != "POST":
        return render(request, "anonlink/delete.html", {"project": me.project})
    with outcome_message(request, f"“{me.project}” is deleted, with its CLKs and results."):
        projects.delete_project(by=me)
    return redirect("projects:list")


@require_POST
@page
def full_project(request: SignedInRequest, me: Caller) -> HttpResponse:
    with outcome_message(request, "This full project has the same linkage schema. Add the parties as its custodians."):
        return redirect(projects.create_full_project(by=me))
    return redirect(me.project)


@require_safe
@page
def report(request: SignedInRequest, me: Caller, as_file: bool = False) -> HttpResponse:
    if not ((assessment := me.project.assessment) and assessment.summary):
        messages.error(request, "There is no quality report yet.")
        return redirect(me.project)
    if as_file:
        headers = {"Content-Disposition": 'attachment; filename="quality-report.html"'}
        return HttpResponse(printable(assessment.summary, title=f"{me.project}: quality report"), headers=headers)
    return render(request, "anonlink/report.html", {"project": me.project, "report": assessment.summary})


@require_safe
@page
def run(request: SignedInRequest, me: Caller, anonlink_run_id: UUID) -> HttpResponse:
    found, advice = get_object_or_404(me.project.anonlink_runs, pk=anonlink_run_id), display.advice_of(me.project)
    context: dict[str, Any] = {
        "project": me.project,
        "run": found,
        "status": display.run_status(found),
        "advice": advice,
    }
    if advice and found.work and found.work.summary:
        context["estimate"] = estimate(advice, found.threshold, found.work.summary["links"])
    return render(request, "anonlink/run.html", context | {"thresholds": advice and display.thresholds(advice)})


@require_POST
@page
def delete_run(request: SignedInRequest, me: Caller, anonlink_run_id: UUID) -> HttpResponse:
    found = get_object_or_404(me.project.anonlink_runs, pk=anonlink_run_id)
    with outcome_message(request, f"{found} is deleted, with its results."):
        runs.delete_run(found, by=me)
    return redirect(me.project)


def _download(request: HttpRequest, by: Caller, run: AnonlinkRun, back: str) -> HttpResponseBase:
    try:
        return result_file(run, by)
    except RefusedError as refusal:
        messages.error(request, str(refusal))
        return redirect(back)


@require_safe
@page
def result(request: SignedInRequest, me: Caller, anonlink_run_id: UUID) -> HttpResponseBase:
    found = get_object_or_404(me.project.anonlink_runs, pk=anonlink_run_id)
    return _download(request, me, found, found.get_absolute_url())


def _party(token: str) -> Caller:
    if not (caller := access.as_party(token)):
        raise Http404
    return caller


@csrf_exempt  # the token in the address is the only credential
@login_not_required
@page
def party(request: HttpRequest, token: str) -> HttpResponse:
    """With an update token it takes the CLKs. With the receipt token that it then leads to, it lists what is theirs."""
    me = _party(token)
    kind = forms.BlockedUploadForm if me.project.uses_blocking else forms.UploadForm
    form = kind()
    if request.method == "POST":
        access.uploading_party(me)
        request.upload_handlers = [NamelessFileHandler(request)]
        if (form := kind(request.POST, request.FILES)).is_valid():
            files = form.cleaned_data["clks"], form.cleaned_data.get("blocks")
            with refusal_on(form):
                receipt = projects.upload(lambda: Clks.of_records(read_records(*files), me.project.clk_bits), by=me)
                return redirect("anonlink:party", receipt)
    context = {
        "me": me,
        "project": me.project,
        "token": token,
        "link": settings.SITE_URL + request.path,
        "form": form,
        "exposure": projects.schema_of(me.project.schema).exposure,
        "runs": me.project.anonlink_runs.select_related("work").reverse() if access.may_read(me) else None,
    }
    return render(request, "anonlink/party.html", context)


@require_safe
@login_not_required
@page
def permutation(request: HttpRequest, token: str, number: int) -> HttpResponseBase:
    me = _party(token)
    if not access.may_read(me):
        raise Http404
    found = get_object_or_404(me.project.anonlink_runs, number=number)
    return _download(request, me, found, reverse("anonlink:party", args=[token]))
