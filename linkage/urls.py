from django.urls import include, path

from . import views

app_name = "linkage"

in_project = [
    path("", views.run_list, name="runs"),
    path("start/", views.start_run, name="start"),
    path("deduplicate/", views.deduplicate, name="deduplicate"),
    path("compare/", views.compare_runs, name="compare"),
    path("<uuid:run_id>/", views.run_page, name="run"),
    path("<uuid:run_id>/progress/", views.progress, name="progress"),
    path("<uuid:run_id>/cancel/", views.cancel_run, name="cancel"),
    path("<uuid:run_id>/retry/", views.retry_run, name="retry"),
    path("<uuid:run_id>/results/", views.results, name="results"),
]
urlpatterns = [path("projects/<uuid:project_id>/runs/", include(in_project))]
