"""The pages of disclosure. They carry files; none of them can show a value."""

from collections.abc import Callable
from functools import wraps
from io import BytesIO
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from encoding.encoder.disclosure.allowance import listed
from encoding.encoder.fields import Field
from linkage.review.access import check_reviewer
from projects.access import own_custodian
from projects.errors import RefusedError
from projects.models import Membership
from projects.pages import ProjectView, SignedInRequest, View, member_page, refusal_on

from . import access, actions
from .forms import AnswerForm, AskForm, CardForm, DecisionsForm

BATCHES_A_PAGE = 20


def page_refusing_on(name: str) -> Callable[[ProjectView], View]:
    """A refusal that belongs to no form is told on the page of this name."""

    def page(view: ProjectView) -> View:
        @wraps(view)
        def refusing(request: SignedInRequest, me: Membership, /, **kwargs: Any) -> HttpResponseBase:
            try:
                return view(request, me, **kwargs)
            except RefusedError as refusal:
                messages.error(request, str(refusal))
                return redirect(name, me.project_id)

        return member_page(refusing)

    return page


page = page_refusing_on("disclosure:batches")


@require_safe
@page
def batches(request: SignedInRequest, me: Membership) -> HttpResponse:
    budgets = actions.visible_budgets(me)
    context: dict[str, Any] = {
        "setup": me.project.setups.latest(),
        "budgets": budgets,
        "page": Paginator(access.visible_batches(me), BATCHES_A_PAGE).get_page(request.GET.get("page")),
    }
    if me.reviews:
        plan = actions.plan(me)
        costs = [(each, plan.costs[each.custodian.pk]) for each in budgets if each.custodian.pk in plan.costs]
        context |= {"card": actions.card_of(me), "plan": plan, "costs": costs}
    return render(request, "disclosure/batches.html", context)


@page
def card(request: SignedInRequest, me: Membership) -> HttpResponse:
    access.check_recipient(me)
    form = CardForm(request.POST, request.FILES) if request.method == "POST" else CardForm()
    if form.is_valid():
        with refusal_on(form, "file"):
            actions.send_card(form.cleaned_data["file"].read(), by=me)
            messages.success(request, "The site has your card. Each custodian will phone you for your safety code.")
            return redirect(me.project)
    return render(request, "disclosure/card.html", {"form": form, "card": actions.card_of(me)})


@require_POST
@page
def ask(request: SignedInRequest, me: Membership) -> HttpResponse:
    check_reviewer(me)
    if not (form := AskForm(request.POST)).is_valid():
        raise RefusedError("Nothing was asked for. Try again from this page.")
    if made := actions.ask(form.cleaned_data["most"], by=me):
        messages.success(request, "The custodians have your request.")
        return redirect(made)
    messages.success(request, "The pairs have gone back to the queue.")
    return redirect("disclosure:batches", me.project_id)


@page
def batch(request: SignedInRequest, me: Membership, number: int) -> HttpResponse:
    kind, send = (DecisionsForm, actions.send_decisions) if me.reviews else (AnswerForm, actions.answer_request)
    if request.method == "POST" and not me.reviews:
        own_custodian(me)
    shown = access.get_batch(me, number)
    form = kind(request.POST, request.FILES) if request.method == "POST" else kind()
    if form.is_valid():
        with refusal_on(form, "file"):
            send(number, form.cleaned_data["file"].read(), by=me)
            messages.success(request, f"The site has your {'decisions' if me.reviews else 'sealed answer'}.")
            return redirect(shown)
    requests = [(each, listed(map(Field, each.fields))) for each in shown.requests.all()]
    own = next((each for each, _ in requests if each.custodian == me.custodian), None)
    files = f"--request request-{number}.json --key veilmatch.key --out answer-{number}.sealed"
    context = {
        "batch": shown,
        "requests": requests,
        "own": own,
        "command": f"veilmatch-encoder disclose YOUR-DATA.csv {files}",
    }
    return render(request, "disclosure/batch.html", context | {"form": form})


@require_safe
@page
def download_pack(request: SignedInRequest, me: Membership) -> HttpResponseBase:
    return _download(actions.personal_pack(by=me).to_bytes(), "personal-pack.json")


@require_safe
@page
def download_request(request: SignedInRequest, me: Membership, number: int) -> HttpResponseBase:
    return _download(actions.download_request(number, by=me).to_bytes(), f"request-{number}.json")


@require_safe
@page
def download_batch(request: SignedInRequest, me: Membership, number: int) -> HttpResponseBase:
    return _download(actions.download_batch(number, by=me), f"batch-{number}.sealed")


@require_POST
@page
def decline(request: SignedInRequest, me: Membership, number: int) -> HttpResponse:
    declined = actions.decline_request(number, by=me)
    messages.success(request, "You have declined. Nothing was disclosed.")
    return redirect(declined)


@require_POST
@page
def drop(request: SignedInRequest, me: Membership, number: int) -> HttpResponse:
    dropped = actions.drop_batch(number, by=me)
    messages.success(request, "The batch is closed, and its pairs have gone back to the queue.")
    return redirect(dropped)


def _download(data: bytes, name: str) -> FileResponse:
    return FileResponse(BytesIO(data), as_attachment=True, filename=name)
