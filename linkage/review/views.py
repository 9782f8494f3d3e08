"""The reviewer's desk, and the coordinator's pages about it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.forms import Form
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from projects.access import check_coordinator
from projects.errors import RefusedError
from projects.models import Membership
from projects.pages import SignedInRequest, member_page, outcome_message, refusal_on

from . import access, actions, progress, work
from .actions import answers, leases
from .display import Names
from .forms import AnswerForm, PairForm, RulingForm, SampleForm
from .models import Answer, Pair


def _sent(form: Form) -> dict[str, Any]:
    """The page itself fills these forms in, so only a request made some other way can be wrong."""
    if not form.is_valid():
        raise BadRequest
    return form.cleaned_data


@contextmanager
def _refusal_shown(request: SignedInRequest) -> Iterator[None]:
    try:
        yield
    except RefusedError as refusal:
        messages.error(request, str(refusal))


def _to_desk(request: SignedInRequest, me: Membership) -> HttpResponse:
    """htmx is spared a round trip. Otherwise the page opens past the site's menus, with the whole pair in view."""
    if "HX-Request" in request.headers:
        return _desk(request, me)
    return redirect(reverse("review:desk", args=[me.project_id], fragment="main"))


def _closed(me: Membership) -> str:
    """Why nothing can be reviewed now. Empty if it can."""
    try:
        access.check_under_review(me.project)
    except RefusedError as refusal:
        return str(refusal)
    return ""


@require_safe
@member_page
def desk(request: SignedInRequest, me: Membership) -> HttpResponse:
    return _desk(request, me)


def _desk(request: SignedInRequest, me: Membership) -> HttpResponse:
    try:
        pair, setup = actions.held_pair(me), access.check_under_review(me.project)
    except RefusedError as refusal:
        return render(request, "review/idle.html", {"closed": str(refusal)})
    context: dict[str, Any] = {"setup": setup, "last": actions.last_answer(me)}
    if not pair:
        context |= {"has_work": leases.has_work(me), "skipped": answers.skipped(me).count()}
        context |= {"answered": answers.own_answers(me).count(), "referred": actions.to_disclose(me).count()}
        return render(request, "review/idle.html", context)
    context |= {"pair": pair, "table": Names(me.project).with_rivals(pair)}
    context["longest_note"] = Answer.LONGEST_NOTE
    context |= {"reasons": actions.REASONS, "free_notes": access.takes_free_notes(me.project)}
    if pair.state == Pair.State.DISPUTED:
        context["earlier"] = pair.answers.all()
    return render(request, "review/pair.html", context)


@require_POST
@member_page
def take(request: SignedInRequest, me: Membership) -> HttpResponse:
    with _refusal_shown(request):
        if "skipped" in request.POST:
            actions.restore_skipped(by=me)
        if not actions.take_pair(by=me) and leases.has_work(me):
            messages.info(request, "Other reviewers hold the last pairs, or their rivals. Try again in a moment.")
    return _to_desk(request, me)


@require_POST
@member_page
def answer(request: SignedInRequest, me: Membership) -> HttpResponse:
    access.check_reviewer(me)
    sent = _sent(AnswerForm(request.POST))
    with _refusal_shown(request):
        actions.answer_pair(sent["pair"], sent["verdict"], sent["note"], by=me)
    return _to_desk(request, me)


@require_POST
@member_page
def undo(request: SignedInRequest, me: Membership) -> HttpResponse:
    access.check_reviewer(me)
    with outcome_message(request, "Your last answer is undone."):
        actions.undo_answer(_sent(PairForm(request.POST))["pair"], by=me)
    return _to_desk(request, me)


@require_POST
@member_page
def stop(request: SignedInRequest, me: Membership) -> HttpResponse:
    actions.release_pair(by=me)
    return _to_desk(request, me)


@member_page
def overview(request: SignedInRequest, me: Membership) -> HttpResponse:
    check_coordinator(me)
    form = SampleForm(request.POST or None)
    if form.is_valid():
        with refusal_on(form, "size"):
            sample = actions.open_sample(form.cleaned_data["size"], by=me)
            messages.success(request, f"The sample of {sample.size:,} pairs is now mixed into the reviewers' queue.")
            return redirect("review:progress", me.project_id)
    context = {
        "now": progress.Progress(me.project),
        "next": progress.NEXT,
        "setup": me.project.setups.latest(),
        "closed": _closed(me),
        "threshold": work.doubtful(me.project),
        "form": form,
    }
    return render(request, "review/progress.html", context)


@member_page
def settle(request: SignedInRequest, me: Membership) -> HttpResponse:
    check_coordinator(me)
    if request.method == "POST":
        sent = _sent(RulingForm(request.POST))
        same = RulingForm.RULINGS[sent["ruling"]]
        with outcome_message(request, "The pair is back with the reviewers." if same is None else "Ruling saved."):
            actions.rule_on_pair(sent["pair"], same, by=me)
        return redirect("review:settle", me.project_id)
    closed, names = _closed(me), Names(me.project)
    cases = [] if closed else [(pairs, names.case(pairs)) for pairs in progress.cases(me)]
    context = {"cases": cases, "closed": closed, "most": progress.MOST_LISTED, "now": progress.Progress(me.project)}
    return render(request, "review/settle.html", context)


@require_safe
@member_page
def answer_list(request: SignedInRequest, me: Membership) -> HttpResponse:
    page = Paginator(progress.answers(me), 50).get_page(request.GET.get("page"))
    return render(request, "review/answers.html", {"page": page})
