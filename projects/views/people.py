"""Pages about a project's people."""

from uuid import UUID

from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from projects import access, actions
from projects.forms import CustodianForm, InvitationForm
from projects.models import Membership
from projects.pages import SignedInRequest, member_page, outcome_message, project_page, refusal_on


@require_safe
@member_page
def people(request: SignedInRequest, me: Membership) -> HttpResponse:
    members = me.project.memberships.select_related("user__organisation", "custodian")
    context = {
        "custodians": actions.current_custodians(me.project),
        "members": members.annotate(two_factor=Exists(access.second_factors(OuterRef("user")))),
        "invitations": me.project.invitations.select_related("custodian") if me.is_partner else [],
    }
    return render(request, "projects/people.html", context)


def _show_link(request: HttpRequest, link: str | None, email: str) -> HttpResponse:
    """Not after a redirect: that would mean storing the link."""
    context = {"link": link, "email": email, "days": actions.INVITATION_LIFETIME.days}
    return render(request, "projects/link.html", context)


@project_page
def add_custodian(request: SignedInRequest, me: Membership) -> HttpResponse:
    access.check_coordinator(me)
    form = CustodianForm(request.POST or None)
    if form.is_valid():
        with refusal_on(form):
            return _show_link(request, actions.add_custodian(**form.cleaned_data, by=me), form.cleaned_data["email"])
    return render(request, "projects/add_custodian.html", {"form": form, "known": access.known_organisations(me.user)})


@project_page
def invite(request: SignedInRequest, me: Membership) -> HttpResponse:
    access.check_coordinator(me)
    form = InvitationForm(request.POST or None, project=me.project, initial=request.GET.dict())
    if form.is_valid():
        with refusal_on(form):
            return _show_link(request, actions.invite(**form.arguments(), by=me), form.cleaned_data["email"])
    return render(request, "projects/invite.html", {"form": form, "known": access.known_organisations(me.user)})


@project_page
def remove_custodian(request: SignedInRequest, me: Membership, custodian_id: UUID) -> HttpResponse:
    access.check_coordinator(me)
    custodian = get_object_or_404(actions.current_custodians(me.project), pk=custodian_id)
    if request.method != "POST":
        return render(request, "projects/remove_custodian.html", {"custodian": custodian})
    with outcome_message(request, f"{custodian} is no longer a custodian."):
        actions.remove_custodian(custodian, by=me)
    return redirect("projects:people", me.project_id)


@project_page
def remove_member(request: SignedInRequest, me: Membership, member_id: UUID) -> HttpResponse:
    access.check_coordinator(me)
    member = get_object_or_404(me.project.memberships, pk=member_id)
    if request.method != "POST":
        return render(request, "projects/remove_member.html", {"member": member})
    with outcome_message(request, f"{member.user} is no longer in the project."):
        actions.remove_member(member, by=me)
        if member == me:
            return redirect("projects:list")
    return redirect("projects:people", me.project_id)


@require_POST
@project_page
def withdraw_invitation(request: SignedInRequest, me: Membership, invitation_id: UUID) -> HttpResponse:
    with outcome_message(request, "That link no longer works."):
        actions.withdraw_invitation(get_object_or_404(me.project.invitations, pk=invitation_id), by=me)
    return redirect("projects:people", me.project_id)


@require_POST
@project_page
def require_two_factor(request: SignedInRequest, me: Membership) -> HttpResponse:
    required = "required" in request.POST
    with outcome_message(request, f"Two-factor sign-in is {'now' if required else 'no longer'} required."):
        actions.require_two_factor(required, by=me)
    return redirect("projects:people", me.project_id)
