from django.urls import include, path

from . import views

app_name = "intersection"

in_project = [
    path("", views.exchanges, name="exchanges"),
    path("<int:number>/", views.exchange, name="exchange"),
    path("<int:number>/terms/", views.download_terms, name="terms"),
    path("<int:number>/message/", views.download_message, name="message"),
    path("<int:number>/finish/", views.finish, name="finish"),
    path("<int:number>/close/", views.close, name="close"),
]
urlpatterns = [path("projects/<uuid:project_id>/intersection/", include(in_project))]
