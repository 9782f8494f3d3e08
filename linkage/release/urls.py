from django.urls import include, path

from . import views

app_name = "release"

in_project = [
    path("", views.releases, name="releases"),
    path("<int:number>/", views.release, name="release"),
    path("<int:number>/revoke/", views.revoke, name="revoke"),
    path("<int:number>/deleted/", views.confirm_deletion, name="deleted"),
    path("<int:number>/list/", views.download_list, name="list"),
    path("<int:number>/table/", views.download_table, name="table"),
    path("<int:number>/withdrawn/", views.download_withdrawn, name="withdrawn"),
]
urlpatterns = [path("projects/<uuid:project_id>/releases/", include(in_project))]
