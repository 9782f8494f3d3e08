"""The Entity Service's calls. Its client needs exactly these status codes, and retries only a 503."""

import json
import platform
from collections.abc import Callable
from http import HTTPStatus
from shutil import copyfileobj
from typing import IO, Any
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from rest_framework import serializers

from encoding.encoder.json_text import parse_json
from encoding.encoder.reading.clks import read_records
from projects import vault
from projects.api.errors import flatten
from projects.errors import RefusedError
from projects.models import User
from projects.pages import View

from . import access, display
from .access import Caller
from .actions import projects, runs
from .clks import Clks
from .downloads import result_file
from .models import AnonlinkRun, ResultType

_STATUSES = {"no_token": 401, "blocks": 403, "no_results": 404, "run_failed": 500, "storage": 507}


def problem(status: int, detail: str) -> JsonResponse:
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    return JsonResponse(body, status=status, content_type="application/problem+json")


def calls(**by_method: View) -> View:
    """One address's view. A call gets the project's `Caller`, or else the account whose server address was used."""

    @csrf_exempt
    @login_not_required
    @never_cache
    def view(request: HttpRequest, address: str = "", anonlink_id: UUID | None = None, **ids: UUID) -> HttpResponseBase:
        try:
            access.check_enabled()
            owner = access.owner_of(address) if address else None
            if not (call := by_method.get(request.method or "")):
                response = problem(405, f"This address takes {' or '.join(by_method)}.")
                response["Allow"] = ", ".join(by_method)
                return response
            return call(request, _caller(request, anonlink_id) if anonlink_id else owner, **ids)
        except Http404 as error:
            return problem(404, str(error))
        except PermissionDenied as error:
            return problem(403, str(error))
        except RefusedError as error:
            return problem(_STATUSES.get(error.code, 400), str(error))

    return view


def _caller(request: HttpRequest, project_id: UUID) -> Caller:
    if not (token := request.headers.get("Authorization", "").strip()):
        raise RefusedError("Send the token in the Authorization header, with nothing before it.", "no_token")
    return access.with_token(token, project_id)


class _Named(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=100, default="", allow_blank=True, allow_null=True)
    notes = serializers.CharField(max_length=10_000, default="", allow_blank=True, allow_null=True)


class _NewProject(_Named):
    schema = serializers.DictField()
    result_type = serializers.ChoiceField(ResultType.values)
    number_parties = serializers.IntegerField(default=2)
    uses_blocking = serializers.BooleanField(default=False)


class _NewRun(_Named):
    threshold = serializers.FloatField()


def _body(request: HttpRequest, kind: type[_Named]) -> dict[str, Any]:
    try:
        body = kind(data=parse_json(request.body))
    except ValueError as error:
        raise RefusedError(f"The body is not JSON. {error}") from None
    if not body.is_valid():
        raise RefusedError(" ".join(f"{name}: {problem}" for name, problem in flatten(body.errors).items()))
    return {name: "" if value is None else value for name, value in body.validated_data.items()}


def _personal(owner: User | None) -> User:
    if not owner:
        raise PermissionDenied("This needs your own server address. Make one on your account's page on the site.")
    return owner


def status(request: HttpRequest, owner: User | None) -> HttpResponse:
    return JsonResponse(display.service_status(owner))


def version(request: HttpRequest, owner: User | None) -> HttpResponse:
    """Those whose answers are reproduced."""
    return JsonResponse({"anonlink": "0.15.3", "entityservice": "v1.15.1", "python": platform.python_version()})


def list_projects(request: HttpRequest, owner: User | None) -> HttpResponse:
    own = _personal(owner).anonlink_projects.all()
    return JsonResponse([{"project_id": each.pk, "time_added": each.created_at} for each in own], safe=False)


def create_project(request: HttpRequest, owner: User | None) -> HttpResponse:
    by, asked = _personal(owner), _body(request, _NewProject)
    project, result, updates = projects.create_project(json.dumps(asked.pop("schema")), **asked, by=by)
    return JsonResponse({"project_id": project.pk, "result_token": result, "update_tokens": updates}, status=201)


def describe_project(request: HttpRequest, by: Caller) -> HttpResponse:
    access.check_may_read(by)
    return JsonResponse(display.description(by))


def delete_project(request: HttpRequest, by: Caller) -> HttpResponse:
    projects.delete_project(by=by)
    return HttpResponse(status=204)


def authorize_upload(request: HttpRequest, by: Caller) -> HttpResponse:
    """On anything but a 201 or a 503, the client posts its CLKs itself."""
    access.uploading_party(by)
    raise Http404("This site has no object store for uploads. Post the CLKs to it directly.")


def _upload(request: HttpRequest, by: Caller, parse: Callable[[IO[bytes]], Clks]) -> HttpResponse:
    """The body waits in a file, so that a slow sender holds up no other upload."""
    access.uploading_party(by)
    with vault.local_file() as body:
        copyfileobj(request, body)
        body.seek(0)
        receipt = projects.upload(lambda: parse(body), by=by)
    return JsonResponse({"message": "Updated", "receipt_token": receipt}, status=201)


def upload_json(request: HttpRequest, by: Caller) -> HttpResponse:
    return _upload(request, by, lambda body: Clks.of_records(read_records(body), by.project.clk_bits))


def upload_binary(request: HttpRequest, by: Caller) -> HttpResponse:
    try:
        count, size = (int(request.headers[name]) for name in ("Hash-Count", "Hash-Size"))
    except (KeyError, ValueError):
        raise RefusedError("Give the headers Hash-Count and Hash-Size, as whole numbers.") from None
    return _upload(request, by, lambda body: Clks.of_bytes(body.read(), count, size, by.project.clk_bits))


def _run(by: Caller, run_id: UUID) -> AnonlinkRun:
    access.check_may_read(by)
    if not (run := by.project.anonlink_runs.select_related("work").filter(pk=run_id).first()):
        raise PermissionDenied(access.UNKNOWN)
    return run


def _described(run: AnonlinkRun) -> dict[str, Any]:
    return {"run_id": run.pk, "threshold": run.threshold, "name": run.name, "notes": run.notes}


def list_runs(request: HttpRequest, by: Caller) -> HttpResponse:
    access.check_may_read(by)
    made = by.project.anonlink_runs.select_related("work")
    return JsonResponse(
        [{"run_id": run.pk, "time_added": run.created_at, "state": run.state} for run in made], safe=False
    )


def create_run(request: HttpRequest, by: Caller) -> HttpResponse:
    return JsonResponse(_described(runs.create_run(**_body(request, _NewRun), by=by)), status=201)


def describe_run(request: HttpRequest, by: Caller, run_id: UUID) -> HttpResponse:
    return JsonResponse(_described(_run(by, run_id)))


def delete_run(request: HttpRequest, by: Caller, run_id: UUID) -> HttpResponse:
    runs.delete_run(_run(by, run_id), by=by)
    return HttpResponse(status=204)


def run_status(request: HttpRequest, by: Caller, run_id: UUID) -> HttpResponse:
    return JsonResponse(display.run_status(_run(by, run_id)))


def run_result(request: HttpRequest, by: Caller, run_id: UUID) -> FileResponse:
    return result_file(_run(by, run_id), by)


@csrf_exempt
@login_not_required
def no_such_call(request: HttpRequest, address: str = "") -> HttpResponse:
    return problem(404, "There is no such call. The server address must not end in /api/v1, nor a path in a slash.")
