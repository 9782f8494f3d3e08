"""The pages of releases. None of them takes a file: content goes straight from a custodian to the analyst."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from linkage.disclosure.views import page_refusing_on
from projects.access import own_custodian
from projects.errors import RefusedError
from projects.models import Membership
from projects.pages import SignedInRequest, refusal_on

from . import access, actions

RELEASES_A_PAGE = 20

page = page_refusing_on("release:releases")


class ApprovalForm(forms.Form):
    agreed = forms.BooleanField(
        label="I have the authority to approve this release for my organisation.",
        error_messages={"required": "Tick the box to approve."},
    )


@page
def releases(request: SignedInRequest, me: Membership) -> HttpResponse:
    if request.method == "POST":
        proposed = actions.propose_release(by=me)
        messages.success(request, f"{proposed} is with the custodians, for their approval.")
        return redirect(proposed)
    context: dict[str, Any] = {
        "setup": me.project.setups.latest(),
        "page": Paginator(access.visible_releases(me), RELEASES_A_PAGE).get_page(request.GET.get("page")),
    }
    if me.coordinates:
        try:
            _, context["analyst"], context["run"] = actions.ready_to_propose(me)
        except RefusedError as refusal:
            context["obstacle"] = str(refusal)
    return render(request, "release/releases.html", context)


@page
def release(request: SignedInRequest, me: Membership, number: int) -> HttpResponse:
    if request.method == "POST":
        own_custodian(me)
    shown, form = access.get_release(me, number), ApprovalForm(request.POST or None)
    if form.is_valid():
        with refusal_on(form):
            actions.approve_release(number, request.POST.get("checksum", ""), by=me)
            messages.success(request, f"You have approved it for {me.custodian}.")
            return redirect(shown)
    name = f"release-{number}"
    context = {
        "release": shown,
        "own": next((part for part in shown.parts.all() if part.custodian == me.custodian), None),
        "blocks": access.visible_blocks(me, shown),
        "form": form,
        "seal": f"veilmatch-encoder seal YOUR-DATA.csv --list {name}.list --key veilmatch.key --out {name}.sealed "
        "--columns NAME NAME",
        "join": f"veilmatch join {name}.links FIRST.sealed SECOND.sealed --key analyst.key --out joined.csv"
        + " --without withdrawn.csv" * bool(shown.withdrawn),
    }
    return render(request, "release/release.html", context)


@require_POST
@page
def revoke(request: SignedInRequest, me: Membership, number: int) -> HttpResponse:
    return redirect(actions.revoke_release(number, by=me))


@require_POST
@page
def confirm_deletion(request: SignedInRequest, me: Membership, number: int) -> HttpResponse:
    return redirect(actions.confirm_deletion(number, by=me))


@require_safe
@page
def download_list(request: SignedInRequest, me: Membership, number: int) -> HttpResponseBase:
    return FileResponse(actions.download_list(number, by=me), as_attachment=True, filename=f"release-{number}.list")


@require_safe
@page
def download_table(request: SignedInRequest, me: Membership, number: int) -> HttpResponseBase:
    path = actions.download_table(number, by=me)
    return FileResponse(path.open(), as_attachment=True, filename=f"release-{number}.links")


@require_safe
@page
def download_withdrawn(request: SignedInRequest, me: Membership, number: int) -> HttpResponseBase:
    return FileResponse(actions.download_withdrawn(number, by=me), as_attachment=True, filename="withdrawn.csv")
