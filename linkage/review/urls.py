from django.urls import include, path

from . import views

app_name = "review"

in_project = [
    path("queue/", views.desk, name="desk"),
    path("queue/take/", views.take, name="take"),
    path("queue/answer/", views.answer, name="answer"),
    path("queue/undo/", views.undo, name="undo"),
    path("queue/stop/", views.stop, name="stop"),
    path("review/", views.overview, name="progress"),
    path("review/settle/", views.settle, name="settle"),
    path("review/answers/", views.answer_list, name="answers"),
]
urlpatterns = [path("projects/<uuid:project_id>/", include(in_project))]
