from django.urls import include, path

from . import views

app_name = "report"

in_run = [
    path("report/", views.page, name="page"),
    path("report.html", views.page, {"kind": "html"}, name="printable"),
    path("report.json", views.page, {"kind": "json"}, name="json"),
    path("report/threshold/", views.choose_threshold, name="threshold"),
]
urlpatterns = [path("projects/<uuid:project_id>/runs/<uuid:run_id>/", include(in_run))]
