"""The pages of set intersection. They carry files; none of them can show a result."""

from io import BytesIO

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from encoding.actions.agreement import current_pack
from encoding.encoder.intersection.terms import Level
from encoding.guidance import pack_name
from projects.access import own_custodian
from projects.errors import RefusedError
from projects.models import Membership
from projects.pages import SignedInRequest, outcome_message, project_page, refusal_on

from . import access, actions
from .forms import MessageForm, ProposalForm
from .models import Exchange

EXCHANGES_A_PAGE = 20


@project_page
def exchanges(request: SignedInRequest, me: Membership) -> HttpResponse:
    page = Paginator(access.visible_exchanges(me), EXCHANGES_A_PAGE).get_page(request.GET.get("page"))
    if request.method == "POST":
        own_custodian(me)
    form = ProposalForm(me, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusal_on(form):
            return redirect(actions.propose_exchange(**form.cleaned_data, by=me))
    context = {"page": page, "form": form}
    try:
        actions.check_ready(me.project)
    except RefusedError as refusal:
        context["obstacle"] = refusal
    return render(request, "intersection/exchanges.html", context)


@project_page
def exchange(request: SignedInRequest, me: Membership, number: int) -> HttpResponse:
    shown = access.get_exchange(me, number)
    if request.method == "POST":
        own_custodian(me)
    form = MessageForm(request.POST, request.FILES) if request.method == "POST" else MessageForm()
    if form.is_valid():
        with refusal_on(form, "file"):
            actions.send_message(number, form.cleaned_data["file"], by=me)
            messages.success(request, "The site has your message.")
            return redirect(shown)
    commands = _commands(request, shown) if me.custodian and shown.turn == me.custodian else {}
    return render(request, "intersection/exchange.html", {"exchange": shown, "form": form, **commands})


@require_safe
@project_page
def download_terms(request: SignedInRequest, me: Membership, number: int) -> HttpResponseBase:
    own_custodian(me)
    terms = access.get_exchange(me, number).terms.to_bytes()
    return FileResponse(BytesIO(terms), as_attachment=True, filename=_terms_name(number))


@require_safe
@project_page
def download_message(request: SignedInRequest, me: Membership, number: int) -> HttpResponseBase:
    try:
        shown, file = actions.download_message(number, by=me)
    except RefusedError as refusal:
        messages.error(request, str(refusal))
        return redirect("intersection:exchange", me.project_id, number)
    return FileResponse(file, as_attachment=True, filename=_message_name(number, shown.sent))


@require_POST
@project_page
def finish(request: SignedInRequest, me: Membership, number: int) -> HttpResponse:
    with outcome_message(request, "The exchange is finished, and its last message is deleted."):
        actions.finish_exchange(number, by=me)
    return redirect("intersection:exchange", me.project_id, number)


@require_POST
@project_page
def close(request: SignedInRequest, me: Membership, number: int) -> HttpResponse:
    with outcome_message(request, "The exchange is closed."):
        actions.close_exchange(number, by=me)
    return redirect("intersection:exchange", me.project_id, number)


def _commands(request: SignedInRequest, exchange: Exchange) -> dict[str, str]:
    """For the turn that is due."""
    number, sent, site = exchange.number, exchange.sent, request.build_absolute_uri("/").rstrip("/")
    start = "veilmatch-encoder intersect YOUR-DATA.csv --key veilmatch.key"
    if sent > 1 and exchange.level == Level.IDS:
        start += " --out in-both.csv"
    carried = f"{start} --pack {pack_name(current_pack(request.me))} --terms {_terms_name(number)}"
    if sent:
        carried += f" --message {_message_name(number, sent)}"
    if not exchange.is_last_turn:
        carried += f" --reply {_message_name(number, sent + 1)}"
    return {"direct": f"{start} --site {site} --exchange {number}", "carried": carried}


def _terms_name(number: int) -> str:
    return f"exchange-{number}.json"


def _message_name(number: int, message: int) -> str:
    return f"exchange-{number}-message-{message}.sealed"
