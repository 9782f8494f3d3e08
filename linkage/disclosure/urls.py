from django.urls import include, path

from . import views

app_name = "disclosure"

in_project = [
    path("", views.batches, name="batches"),
    path("card/", views.card, name="card"),
    path("card/pack/", views.download_pack, name="pack"),
    path("ask/", views.ask, name="ask"),
    path("<int:number>/", views.batch, name="batch"),
    path("<int:number>/request/", views.download_request, name="request"),
    path("<int:number>/file/", views.download_batch, name="file"),
    path("<int:number>/decline/", views.decline, name="decline"),
    path("<int:number>/drop/", views.drop, name="drop"),
]
urlpatterns = [path("projects/<uuid:project_id>/disclosure/", include(in_project))]
