"""The schema: its editor, versions and forecasts."""

from dataclasses import replace
from io import BytesIO
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from encoding import display
from encoding.actions import forecasts, profiles, schemas
from encoding.actions.schemas import Choices
from encoding.encoder.fields import Field
from encoding.encoder.schema import DEFAULT_ENCODING, TEMPLATE_ENCODINGS, TEMPLATES, in_order
from encoding.forms import ImportForm, ProjectForm, SchemaForm
from encoding.models import Epoch
from projects import access
from projects.errors import RefusedError
from projects.models import Membership
from projects.pages import SignedInRequest, check_seen, outcome_message, project_page, refusal_on


def create_project(request: SignedInRequest) -> HttpResponse:
    access.check_may_create_projects(request.user)
    template = TEMPLATES.get(request.GET.get("template", ""))
    if template is None:
        return render(
            request, "encoding/templates.html", {"templates": TEMPLATES, "other_encodings": TEMPLATE_ENCODINGS}
        )
    form = ProjectForm(request.POST or None, initial={"held": template})
    if form.is_valid():
        with refusal_on(form, "held"):
            data = form.cleaned_data
            encoding = TEMPLATE_ENCODINGS.get(request.GET["template"], DEFAULT_ENCODING)
            project = schemas.create_project(
                data["name"], data["purpose"], data["held"], data["population"], encoding=encoding, by=request.user
            )
            # Another encoding has options, which only the editor shows.
            return redirect(project) if encoding == DEFAULT_ENCODING else redirect("encoding:change_schema", project.pk)
    return render(request, "encoding/create_project.html", {"form": form})


@require_safe
@project_page
def schema(request: SignedInRequest, me: Membership) -> HttpResponse:
    epoch = me.project.epochs.latest()
    context = {
        "epoch": epoch,
        "grid": display.Grid(epoch, me),
        "forecast": forecasts.current_forecast(epoch),
        "tried": me.project.forecasts.all()[:5] if me.coordinates else (),
        "page": Paginator(me.project.schema_versions.all(), 10).get_page(request.GET.get("page")),
    }
    return render(request, "encoding/schema.html", context)


@project_page
def change_schema(request: SignedInRequest, me: Membership) -> HttpResponse:
    access.check_coordinator(me)
    epoch = me.project.epochs.latest()
    form = SchemaForm(request.POST or None, start=_starting_point(request, epoch))
    if form.is_valid():
        try:
            if "forecast" in request.POST:
                return redirect(forecasts.request_forecast(**form.choices(), by=me))
            news = "the project has moved on since you opened this page. Read what saving would undo, then save again."
            check_seen(request, _stakes(epoch), news)
            version = schemas.change_schema(**form.choices(), by=me)
            messages.success(request, f"The schema is now at version {version.number}.")
            return redirect("encoding:schema", me.project_id)
        except RefusedError as refusal:
            form.refuse(refusal)
    return _editor(request, form, epoch)


def _stakes(epoch: Epoch) -> str:
    """What saving would replace, and whether the editor warns of voided sign-offs and erased uploads."""
    setup = epoch.project.setups.latest()
    return f"{setup.schema_version} {bool(setup.signed)} {epoch.begun}"


def _editor(request: SignedInRequest, form: SchemaForm, epoch: Epoch, **more: object) -> HttpResponse:
    context = {
        "form": form,
        "epoch": epoch,
        "grid": display.Grid(epoch, request.me, form),
        "templates": TEMPLATES,
        "signed": epoch.project.setups.latest().signed,
        "seen": _stakes(epoch),
    }
    return render(request, "encoding/change_schema.html", context | more)


def _starting_point(request: SignedInRequest, epoch: Epoch) -> Choices:
    now = Choices.of(epoch.schema)
    try:
        match request.GET.dict():
            case {"template": name}:
                held = display.held_by_two(profile.counts for profile in epoch.profiles)
                encoding = TEMPLATE_ENCODINGS.get(name, now.encoding)
                start = now if encoding == now.encoding else replace(now, encoding=encoding, options={})
                return replace(start, fields={**TEMPLATES, "shared": tuple(held)}[name])
            case {"version": number}:
                return Choices.of(schemas.get_version(request.me, int(number)).schema)
            case {"forecast": key}:
                tried = get_object_or_404(epoch.project.forecasts, pk=UUID(key))
                asked, stand_ins = tried.question, tuple(tried.stand_ins)
                options = {"rarity_limit": asked["rarity_limit"]}
                added = map(Field, request.GET.getlist("add"))  # from the forecast's advice
                return Choices(in_order([*tried.fields, *added]), asked["population"], stand_ins, options=options)
    except (KeyError, ValueError):
        raise Http404 from None
    return now


@project_page
def import_schema(request: SignedInRequest, me: Membership) -> HttpResponse:
    """It only fills in the editor, so that the coordinator sees what it would change."""
    access.check_coordinator(me)
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        with refusal_on(form, "file"):
            epoch = me.project.epochs.latest()
            start = schemas.read_schema(form.cleaned_data["file"].read(), Choices.of(epoch.schema))
            return _editor(request, SchemaForm(start=start), epoch, imported=True)
    return render(request, "encoding/import_schema.html", {"form": form})


@require_safe
@project_page
def export_schema(request: SignedInRequest, me: Membership) -> HttpResponseBase:
    if not (number := request.GET.get("version", "")).isdecimal() and number:
        raise Http404
    version = schemas.get_version(me, int(number[:20]) if number else None)
    data = schemas.export_schema(version.number, by=me)
    return FileResponse(BytesIO(data), as_attachment=True, filename=f"schema-{version.number}.json")


@require_POST
@project_page
def refit_schema(request: SignedInRequest, me: Membership) -> HttpResponse:
    with outcome_message(request, "The rules now fit every profile that is in."):
        schemas.refit_schema(by=me)
    return redirect("encoding:schema", me.project_id)


@require_POST
@project_page
def skip_profiles(request: SignedInRequest, me: Membership) -> HttpResponse:
    with outcome_message(request, "The custodians can now draw their secret."):
        profiles.skip_profiles(by=me)
    return redirect("encoding:schema", me.project_id)


@require_POST
@project_page
def request_forecast(request: SignedInRequest, me: Membership) -> HttpResponse:
    try:
        return redirect(forecasts.request_forecast(**vars(Choices.of(me.project.epochs.latest().schema)), by=me))
    except RefusedError as refusal:
        messages.error(request, str(refusal))
        return redirect("encoding:schema", me.project_id)


@require_safe
@project_page
def forecast(request: SignedInRequest, me: Membership, forecast_id: UUID) -> HttpResponse:
    access.check_coordinator(me)
    shown = get_object_or_404(me.project.forecasts, pk=forecast_id)
    if "HX-Request" in request.headers:
        return HttpResponse(status=204, headers={} if shown.active else {"HX-Refresh": "true"})
    return render(request, "encoding/forecast.html", {"forecast": shown})
