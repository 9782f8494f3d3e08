"""Withdrawing, deleting a project, and reading certificates."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from projects import access
from projects.actions.people import withdraw_custodian
from projects.models import Membership
from projects.pages import SignedInRequest, project_page, refusal_on

from . import actions
from .models import SiteKey


class WithdrawalForm(forms.Form):
    understood = forms.BooleanField(label="I understand that this cannot be undone, for any custodian.")


class DeletionForm(forms.Form):
    name = forms.CharField(label="Type the project's name", max_length=100)


@require_http_methods(["GET", "HEAD", "POST"])
@project_page
def withdraw(request: SignedInRequest, me: Membership) -> HttpResponse:
    custodian, form = access.own_custodian(me), WithdrawalForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusal_on(form):
            withdraw_custodian(by=me)
            messages.success(request, f"{custodian} has left {me.project}.")
            return redirect("retention:certificates")
    return render(request, "retention/withdraw.html", {"form": form})


@require_http_methods(["GET", "HEAD", "POST"])
@project_page
def delete(request: SignedInRequest, me: Membership) -> HttpResponse:
    access.check_coordinator(me)
    form = DeletionForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusal_on(form, "name"):
            actions.delete_project(form.cleaned_data["name"], by=me)
            messages.success(request, f"{me.project} is deleted.")
            return redirect("retention:certificates")
    return render(request, "retention/delete.html", {"form": form})


@require_safe
@never_cache
def certificates(request: SignedInRequest) -> HttpResponse:
    context = {"certificates": request.user.certificates.all(), "site_key": SiteKey.get()}
    return render(request, "retention/certificates.html", context)


@require_safe
@never_cache
def certificate(request: SignedInRequest, certificate_id: UUID) -> HttpResponse:
    found = get_object_or_404(request.user.certificates, pk=certificate_id)
    if "file" not in request.GET:
        return render(request, "retention/certificate.html", {"certificate": found})
    disposition = {"Content-Disposition": content_disposition_header(True, "certificate.json")}
    return HttpResponse(found.document.to_bytes(), "application/json", headers=disposition)
