from django.urls import path

from . import views

app_name = "retention"
urlpatterns = [
    path("projects/<uuid:project_id>/withdraw/", views.withdraw, name="withdraw"),
    path("projects/<uuid:project_id>/delete/", views.delete, name="delete"),
    path("certificates/", views.certificates, name="certificates"),
    path("certificates/<uuid:certificate_id>/", views.certificate, name="certificate"),
]
