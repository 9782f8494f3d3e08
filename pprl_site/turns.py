"""Telling people that their turn has come: on the site at once, and by email from a worker."""

from datetime import timedelta
from itertools import groupby
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from projects import mail
from projects.models import Membership, Project, Setup, Turn

from .task_list import Standing, Status, Task, tasks_for

RETRY_EMAIL_FOR = timedelta(days=1)
# These change nobody's tasks, and a refresh holds the project's lock.
_NO_TURNS = {"upload.begun", "upload.discarded", "upload.erased", "upload.refused", "manifest.downloaded"}


def follow_change(*, project: Project, actor: str, event: str, **signal: Any) -> None:
    def after_commit() -> None:
        refresh(project, actor)

    if event not in _NO_TURNS and project.memberships.exists():  # an Anonlink project has none, and no task list
        transaction.on_commit(after_commit, robust=True)


def _calls_for(member: Membership, task: Task) -> bool:
    return task.status == Status.YOURS or (task.status == Status.FAILED and member.coordinates)


@transaction.atomic
def refresh(project: Project, actor: str = "") -> None:
    """Bring the project's turns into line with its task lists. Whoever brought on their own turn needs no email."""
    project.lock()
    standing = Standing(project)
    stale = {(turn.membership_id, turn.key): turn.pk for turn in Turn.objects.filter(membership__project=project)}
    new = []
    for member in project.memberships.select_related("user", "custodian"):
        email_due = settings.SENDS_EMAIL and member.user.email != actor
        for task in tasks_for(member, standing):
            key = f"{task.link} {task.url}"
            if _calls_for(member, task) and not stale.pop((member.pk, key), None):
                title = task.title if task.status == Status.YOURS else task.detail
                new.append(Turn(membership=member, key=key, title=title, email_due=email_due))
    Turn.objects.filter(pk__in=stale.values()).delete()
    Turn.objects.bulk_create(new)


def tell_people() -> None:
    _close_ended_projects()
    due = Turn.objects.filter(email_due=True, membership__user__is_active=True).order_by("membership_id", "created_at")
    for member, turns in groupby(due.select_related("membership__user", "membership__project"), lambda t: t.membership):
        # Claimed before it is sent, so that two workers never both send it.
        if claimed := [turn for turn in turns if due.filter(pk=turn.pk).update(email_due=False)]:
            _email(member, claimed)


def _email(member: Membership, turns: list[Turn]) -> None:
    link = settings.SITE_URL + member.project.get_absolute_url()
    if not mail.send(member.user.email, "turn", {"member": member, "turns": turns, "link": link}):
        unsent = member.turns.filter(pk__in=[turn.pk for turn in turns])
        unsent.filter(created_at__gt=timezone.now() - RETRY_EMAIL_FOR).update(email_due=True)


def _close_ended_projects() -> None:
    """An end date passes without any action, so nothing else would notice."""
    today = timezone.localdate()
    end_date = Subquery(Setup.objects.filter(project=OuterRef("pk")).values("end_date")[:1])
    earlier = Project.objects.filter(memberships__turns__isnull=False).annotate(end_date=end_date)
    for project in earlier.filter(end_date__lt=today).distinct():
        refresh(project)
