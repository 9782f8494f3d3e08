from django.urls import include, path

from . import views

urlpatterns = [
    path("account/", include("projects.accounts.urls")),
    path("api/", include("pprl_site.api.urls")),
    path("projects/<uuid:project_id>/", views.project, name="project"),
    path("", include("projects.urls")),
    path("", include("encoding.urls")),
    path("", include("linkage.urls")),
    path("", include("linkage.report.urls")),
    path("", include("linkage.retention.urls")),
    path("", include("linkage.review.urls")),
    path("", include("linkage.disclosure.urls")),
    path("", include("linkage.release.urls")),
    path("", include("linkage.intersection.urls")),
    path("", include("linkage.anonlink.urls")),
]
handler500 = "pprl_site.api.urls.server_error"
