from django.urls import URLPattern, URLResolver, include, path, re_path

from . import api, views
from .api import calls

in_project = [
    path("authorize-external-upload", calls(GET=api.authorize_upload), name="authorize_upload"),
    path("clks", calls(POST=api.upload_json), name="clks"),
    path("binaryclks", calls(POST=api.upload_binary), name="binary_clks"),
    path("runs", calls(GET=api.list_runs, POST=api.create_run), name="runs"),
    path("runs/<uuid:run_id>", calls(GET=api.describe_run, DELETE=api.delete_run), name="run"),
    path("runs/<uuid:run_id>/status", calls(GET=api.run_status), name="run_status"),
    path("runs/<uuid:run_id>/result", calls(GET=api.run_result), name="result"),
]
service: list[URLPattern | URLResolver] = [
    path("status", calls(GET=api.status), name="status"),
    path("version", calls(GET=api.version), name="version"),
    path("projects", calls(GET=api.list_projects, POST=api.create_project), name="projects"),
    path("projects/<uuid:anonlink_id>", calls(GET=api.describe_project, DELETE=api.delete_project), name="project"),
    path("projects/<uuid:anonlink_id>/", include(in_project)),
    re_path("", api.no_such_call, name="unknown"),
]
owners = [
    path("", views.project, name="project"),
    path("delete/", views.delete_project, name="delete_project"),
    path("full-project/", views.full_project, name="full_project"),
    path("parties/<int:index>/link/", views.new_link, name="new_link"),
    path("report/", views.report, name="report"),
    path("report.html", views.report, {"as_file": True}, name="printable"),
    path("runs/<uuid:anonlink_run_id>/", views.run, name="run"),
    path("runs/<uuid:anonlink_run_id>/delete/", views.delete_run, name="delete_run"),
    path("runs/<uuid:anonlink_run_id>/result/", views.result, name="result"),
]
pages: list[URLPattern | URLResolver] = [
    path("account/anonlink/", views.address, name="address"),
    path("account/anonlink/revoke/", views.revoke_address, name="revoke_address"),
    path("anonlink/projects/new/", views.create_project, name="create_project"),
    path("anonlink/projects/<uuid:anonlink_id>/", include(owners)),
    path("anonlink/party/<str:token>/", views.party, name="party"),
    path("anonlink/party/<str:token>/runs/<int:number>/", views.permutation, name="permutation"),
]
urlpatterns = [
    # The client appends "/api/v1/..." to its server address as it stands, even to one that ends in a slash.
    re_path(r"^anonlink/+(?:(?P<address>\w+)/+)?api/v1/", include((service, "anonlink_api"))),
    path("", include((pages, "anonlink"))),
]
