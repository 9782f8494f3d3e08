"""Writing the audit trail. An action calls `record` inside the transaction that makes the change."""

from django.db import connection, transaction
from django.dispatch import Signal
from django.utils import timezone

from .models import AuditEntry, Membership, Project, User

_SITE_CHAIN_LOCK = 0x7665696C  # any number that nothing else in the database locks

# Sent inside the transaction, with `project`, `actor` and `event`. Every change is recorded, so nothing escapes it.
recorded = Signal()


def head(project: Project | None) -> AuditEntry | None:
    """The newest entry of a project's chain, or of the site's. Its hash vouches for all before it."""
    return AuditEntry.objects.filter(project=project).first()


@transaction.atomic(savepoint=False)
def record(event: str, by: Membership | Project | User | None, **details: str | int) -> None:
    """`by` is the member who acted, or a project for the worker's doings in it.

    What concerns no project goes in the site's chain: `by` is then the user, or None for the operator.
    """
    project, user = None, None
    match by:
        case Membership():
            project, user = by.project, by.user
        case Project():
            project = by
        case User():
            user = by
    _lock_chain(project)
    last = head(project)
    entry = AuditEntry(
        project=project, at=timezone.now(), actor=user.email if user else "", event=event, details=details
    )
    entry.number = last.number + 1 if last else 1
    entry.hash = entry.hash_after(last.hash if last else "")
    entry.save()
    if project:
        recorded.send(AuditEntry, project=project, actor=entry.actor, event=event)


def _lock_chain(project: Project | None) -> None:
    """A project's chain shares the project's lock, so the two can never be taken in opposite orders."""
    if project:
        project.lock()
    elif connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_SITE_CHAIN_LOCK])
