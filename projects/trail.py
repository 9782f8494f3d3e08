"""Reading the audit trail: searching, exporting and verifying it."""

import csv
import json
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time
from io import StringIO
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from . import access, audit
from .errors import RefusedError
from .models import AuditEntry, Membership, Project

CONTENT_TYPES = {"csv": "text/csv; charset=utf-8", "jsonl": "application/jsonl"}
_COLUMNS = ("project", "number", "at", "actor", "event", "details", "hash")
_BATCH = 2000
_HYPHENATED = {"setup": "set-up", "sign_": "sign-", "two_factor": "two-factor sign-in"}


class BrokenChainError(Exception):
    """The message names the first entry that is missing or altered."""


def words(name: str) -> str:
    """`upload.accepted` as `Upload accepted`."""
    for stored_as, spelling in _HYPHENATED.items():
        name = name.replace(stored_as, spelling)
    return name.replace(".", " ").replace("_", " ").capitalize()


def values(project: Project, column: str) -> list[str]:
    """What there is to filter by."""
    return list(project.audit_entries.order_by(column).values_list(column, flat=True).distinct())


def search(
    *, by: Membership, event: str = "", actor: str = "", since: date | None = None, until: date | None = None
) -> QuerySet[AuditEntry]:
    """Newest first. Both dates are included."""
    access.check_partner(by)
    filters = {
        "event": event,
        "actor": actor.lower(),
        "at__gte": since and _moment(since, time.min),
        "at__lte": until and _moment(until, time.max),
    }
    return by.project.audit_entries.filter(**{name: value for name, value in filters.items() if value})


def _moment(day: date, clock: time) -> datetime:
    """Kept clear of the calendar's ends, where converting to UTC would overflow."""
    return timezone.make_aware(datetime.combine(day.replace(year=min(max(day.year, 4), 9996)), clock))


def export(
    form: str = "csv",
    *,
    by: Membership,
    event: str = "",
    actor: str = "",
    since: date | None = None,
    until: date | None = None,
) -> Iterator[str]:
    """Oldest first. The export is itself recorded before any of it is read."""
    entries = search(by=by, event=event, actor=actor, since=since, until=until)
    if form not in CONTENT_TYPES:
        raise RefusedError(f"The trail can be exported as {' or '.join(CONTENT_TYPES)}.")
    filters = {"of_event": event, "of_actor": actor, "since": since, "until": until}
    audit.record("audit.exported", by, form=form, **{name: str(value) for name, value in filters.items() if value})
    return written(entries, form)


def written(entries: QuerySet[AuditEntry], form: str) -> Iterator[str]:
    return _as_csv(entries) if form == "csv" else _as_json_lines(entries)


def _batches(entries: QuerySet[AuditEntry]) -> Iterator[list[AuditEntry]]:
    """A query for each batch: on SQLite, a cursor held open for a slow download would block every writer."""
    last = 0
    while batch := list(entries.filter(number__gt=last).order_by("number")[:_BATCH]):
        yield batch
        last = batch[-1].number


def _row(entry: AuditEntry) -> tuple[object, ...]:
    return entry.chain, entry.number, entry.stamp, entry.actor, entry.event, entry.details, entry.hash


def _as_json_lines(entries: QuerySet[AuditEntry]) -> Iterator[str]:
    for batch in _batches(entries):
        yield "".join(json.dumps(dict(zip(_COLUMNS, _row(entry), strict=True))) + "\n" for entry in batch)


def _as_csv(entries: QuerySet[AuditEntry]) -> Iterator[str]:
    yield "\ufeff" + ",".join(_COLUMNS) + "\r\n"  # the mark tells spreadsheets that this is UTF-8
    for batch in _batches(entries):
        text = StringIO()
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(_cell, _row(entry)) for entry in batch)
        yield text.getvalue()


def _cell(value: object) -> str:
    """Never a formula, whatever somebody typed."""
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else str(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def stored(project_id: UUID | None) -> Iterator[AuditEntry]:
    for batch in _batches(AuditEntry.objects.filter(project=project_id)):
        yield from batch


def exported(lines: Iterable[bytes]) -> Iterator[AuditEntry]:
    for number, line in enumerate(lines, 1):
        try:
            row = json.loads(line)
            entry = AuditEntry(project_id=row.pop("project"), at=datetime.fromisoformat(row.pop("at")), **row)
            entry.hash_after("")  # a time can be well written, and yet lie past the calendar's end in UTC
        except (AttributeError, KeyError, OverflowError, RecursionError, TypeError, ValueError):
            raise BrokenChainError(f"Line {number} is not an entry of a trail exported as JSON lines.") from None
        yield entry


def verified(chain: Iterable[AuditEntry]) -> Iterator[AuditEntry]:
    """Each entry, once it has been found to follow from those before it."""
    previous = ""
    for number, entry in enumerate(chain, 1):
        if entry.number != number:
            raise BrokenChainError(f"Entry {number} is missing.")
        if entry.hash != entry.hash_after(previous):
            raise BrokenChainError(f"Entry {number} has been altered.")
        previous = entry.hash
        yield entry
