from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, URLResolver, include, path, re_path
from django.views import defaults
from django.views.decorators.csrf import csrf_exempt

from encoding.api import agreement, schemas, uploads
from linkage import api as runs
from linkage.disclosure import api as disclosure
from linkage.intersection import api as intersection
from linkage.release import api as release
from linkage.report import api as report
from linkage.retention import api as retention
from linkage.review import api as review
from projects.api import errors, people, setups, tokens, trail

from . import projects, reference

in_project = [
    path("tasks", projects.Tasks.as_view(), name="tasks"),
    path("custodians", people.Custodians.as_view(), name="custodians"),
    path("custodians/<uuid:custodian_id>", people.OneCustodian.as_view(), name="custodian"),
    path("members", people.Members.as_view(), name="members"),
    path("members/<uuid:member_id>", people.OneMember.as_view(), name="member"),
    path("invitations", people.Invitations.as_view(), name="invitations"),
    path("invitations/<uuid:invitation_id>", people.OneInvitation.as_view(), name="invitation"),
    path("two-factor", people.TwoFactorRule.as_view(), name="two_factor"),
    path("setup", setups.CurrentSetup.as_view(), name="setup"),
    path("setup/versions", setups.Setups.as_view(), name="setups"),
    path("setup/sign-off", setups.OwnSignOff.as_view(), name="sign_off"),
    path("schema", schemas.CurrentSchema.as_view(), name="schema"),
    path("schema/versions", schemas.Versions.as_view(), name="schemas"),
    path("schema/file", schemas.File.as_view(), name="schema_file"),
    path("schema/refit", schemas.Refit.as_view(), name="refit_schema"),
    path("schema/forecast", schemas.CurrentForecast.as_view(), name="current_forecast"),
    path("profiles", schemas.Profiles.as_view(), name="profiles"),
    path("profiles/skip", schemas.SkipProfiles.as_view(), name="skip_profiles"),
    path("forecasts", schemas.Forecasts.as_view(), name="forecasts"),
    path("forecasts/<uuid:forecast_id>", schemas.OneForecast.as_view(), name="forecast"),
    path("epoch", agreement.CurrentEpoch.as_view(), name="epoch"),
    path("pack", agreement.Pack.as_view(), name="pack"),
    path("replies", agreement.Replies.as_view(), name="reply"),
    path("uploads", uploads.Uploads.as_view(), name="upload"),
    path("manifest", uploads.Manifest.as_view(), name="manifest"),
    path("transfer", uploads.OwnTransfer.as_view(), name="transfer"),
    path("transfer/parts", uploads.Parts.as_view(), name="upload_part"),
    path("transfer/finish", uploads.Finish.as_view(), name="finish_transfer"),
    path("deduplication", runs.Deduplication.as_view(), name="deduplicate"),
    path("runs", runs.Runs.as_view(), name="runs"),
    path("runs/<uuid:run_id>", runs.OneRun.as_view(), name="run"),
    path("runs/<uuid:run_id>/cancel", runs.Cancellation.as_view(), name="cancel"),
    path("runs/<uuid:run_id>/retry", runs.Retry.as_view(), name="retry"),
    path("runs/<uuid:run_id>/summary", runs.Summary.as_view(), name="summary"),
    path("runs/<uuid:run_id>/compare/<uuid:other_id>", runs.Comparison.as_view(), name="compare"),
    path("runs/<uuid:run_id>/results", runs.Results.as_view(), name="results"),
    path("results", runs.LatestResults.as_view(), name="latest_results"),
    *report.urlpatterns,
    *retention.urlpatterns,
    *review.urlpatterns,
    *disclosure.urlpatterns,
    *release.urlpatterns,
    *intersection.urlpatterns,
    path("audit", trail.Entries.as_view(), name="audit"),
    path("audit/export", trail.Export.as_view(), name="export_audit"),
    path("tokens", tokens.Tokens.as_view(), name="tokens"),
    path("tokens/<uuid:token_id>", tokens.OneToken.as_view(), name="token"),
]


@csrf_exempt
@login_not_required
def no_such_call(request: HttpRequest) -> HttpResponse:
    return errors.plain_error(404, "not_found", errors.NOT_FOUND)


def server_error(request: HttpRequest) -> HttpResponse:
    if request.resolver_match and request.resolver_match.namespace == "api":
        return errors.plain_error(500, "server_error", "The site met an error. Its operator will find it in the log.")
    return defaults.server_error(request)


calls: list[URLPattern | URLResolver] = [
    path("me", tokens.Me.as_view(), name="me"),
    path("projects", projects.Projects.as_view(), name="projects"),
    path("projects/<uuid:project_id>", projects.OneProject.as_view(), name="project"),
    path("projects/<uuid:project_id>/", include(in_project)),
    re_path("", no_such_call, name="unknown"),
]
urlpatterns = [
    path("", reference.page, name="api_reference"),
    path("openapi.json", reference.openapi, name="openapi"),
    path("v1/", include((calls, "api"))),
]
