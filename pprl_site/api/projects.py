"""Calls about a project as a whole."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from encoding.actions import schemas
from encoding.api.schemas import FieldChoiceSerializer
from pprl_site.task_list import Status, Task, tasks_for
from projects import access
from projects.actions import tokens
from projects.api.calls import Call, Many, operation
from projects.api.tokens import ProjectSerializer, SecretSerializer
from projects.models import Membership, Project, Scope


class NewProjectSerializer(FieldChoiceSerializer):
    name = serializers.CharField(max_length=100)


class CreatedProjectSerializer(SecretSerializer):
    project = ProjectSerializer()


class TaskSerializer(serializers.Serializer[Any]):
    title = serializers.CharField()
    status = serializers.ChoiceField(Status.values)
    detail = serializers.CharField()


class Projects(Call):
    @operation("list_projects", Scope.CREATE_PROJECTS, gives=Many(ProjectSerializer))
    def get(self) -> QuerySet[Project]:
        """Those that you are in, newest first."""
        return access.open_projects(self.token.user).order_by("-created_at")

    @operation(
        "create_project", Scope.CREATE_PROJECTS, takes=NewProjectSerializer, gives=CreatedProjectSerializer, status=201
    )
    def post(self, name: str, **schema: Any) -> dict[str, Any]:
        """You coordinate it. The answer holds a token for it, with every scope, that ends when the calling one does."""
        project = schemas.create_project(name, "", **schema, by=self.token.user)
        me = project.memberships.get()
        secret = tokens.create_token(self.token.name, tokens.MAX_TOKEN_DAYS, by=me, parent=self.token)
        return {"project": project, "token": secret}


class OneProject(Call):
    for_every_role = True

    @operation("get_project", Scope.READ, gives=ProjectSerializer)
    def get(self, me: Membership) -> Project:
        """Its name and its two-factor rule."""
        return me.project


class Tasks(Call):
    for_every_role = True

    @operation("list_tasks", Scope.READ, gives=Many(TaskSerializer))
    def get(self, me: Membership) -> list[Task]:
        """Your task list: what is done, what is yours to do, and who is being waited for."""
        return tasks_for(me)
