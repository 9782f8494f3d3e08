"""The upload page, and the three calls with which its script sends a file in parts."""

from collections.abc import Callable
from functools import wraps

from django.contrib import messages
from django.http import FileResponse, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from encoding import guidance
from encoding.actions import transfers, uploads
from encoding.forms import UploadForm
from encoding.models import Transfer, Upload
from projects import access
from projects.errors import RefusedError
from projects.models import Membership
from projects.pages import SignedInRequest, View, outcome_message, project_page, refusal_on

from .agreement import standing


@project_page
def upload(request: SignedInRequest, me: Membership) -> HttpResponse:
    """Without its script, the form sends the file whole."""
    custodian = access.own_custodian(me)
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        with refusal_on(form, "file"):
            _announce(request, uploads.send_upload(form.cleaned_data["file"], by=me))
            return redirect(request.path)
    current = uploads.current_upload(me)
    context = {
        "form": form,
        "upload": current,
        "erasure_due": current and current.holds_stale_records,
        "transfer": Transfer.objects.filter(custodian=custodian).first(),
    }
    return render(request, "encoding/upload.html", context | standing(me))


@require_safe
@project_page
def manifest(request: SignedInRequest, me: Membership) -> HttpResponseBase:
    try:
        upload, file = uploads.download_manifest(by=me)
    except RefusedError as refusal:
        messages.error(request, str(refusal))
        return redirect("encoding:upload", me.project_id)
    return FileResponse(file, as_attachment=True, filename=guidance.manifest_name(upload.number))


def _announce(request: SignedInRequest, accepted: Upload) -> None:
    messages.success(request, f"Your upload passed every check. Records that the site now holds: {accepted.records:,}.")


def _for_the_script(call: Callable[[SignedInRequest, Membership, str], Transfer | None]) -> View:
    @wraps(call)
    def view(request: SignedInRequest, me: Membership, /) -> HttpResponse:
        access.own_custodian(me)
        try:
            transfer = call(request, me, request.GET.get("checksum", ""))
        except RefusedError as refusal:
            return JsonResponse({"refusal": str(refusal)}, status=422)
        return JsonResponse({"received": transfer.received_bytes, "part": transfer.part_bytes} if transfer else {})

    return require_POST(project_page(view))


def _number(request: SignedInRequest, name: str) -> int:
    if not (text := request.GET.get(name, "")).isdecimal() or len(text) > 15:
        raise RefusedError(f"The {name} must be a number of bytes.")
    return int(text)


@_for_the_script
def begin_transfer(request: SignedInRequest, me: Membership, checksum: str) -> Transfer:
    return transfers.begin_transfer(checksum, _number(request, "size"), by=me)


@_for_the_script
def send_part(request: SignedInRequest, me: Membership, checksum: str) -> Transfer:
    return transfers.send_part(checksum, _number(request, "offset"), request, by=me)


@_for_the_script
def finish_transfer(request: SignedInRequest, me: Membership, checksum: str) -> None:
    _announce(request, transfers.finish_transfer(checksum, by=me))


@require_POST
@project_page
def discard_transfer(request: SignedInRequest, me: Membership) -> HttpResponse:
    with outcome_message(request, "The unfinished upload is discarded."):
        transfers.discard_transfer(by=me)
    return redirect("encoding:upload", me.project_id)
