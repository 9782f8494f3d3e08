"""The one page that draws on every app."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from linkage.retention.deadline import at_risk_after
from projects.models import Membership
from projects.pages import SignedInRequest, member_page

from .task_list import Standing, Status, tasks_for


@require_safe
@member_page
def project(request: SignedInRequest, me: Membership) -> HttpResponse:
    standing = Standing(me.project)
    tasks = tasks_for(me, standing)
    turn = next((number for number, task in enumerate(tasks, 1) if task.status == Status.YOURS), 0)
    context = {"tasks": tasks, "turn": turn, "epoch": standing.epoch, "setup": standing.setup}
    return render(request, "project.html", context | {"at_risk_after": at_risk_after(standing.setup)})
