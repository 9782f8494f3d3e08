"""What happens to a release afterwards: records are withdrawn from it, and it ends."""

from contextlib import suppress
from typing import Any

from django.db import transaction
from django.utils import timezone

from linkage.models import Run
from linkage.release import access
from linkage.release.models import Release
from projects import audit, vault
from projects.access import check_partner
from projects.errors import RefusedError
from projects.models import Membership, Project


def _end(release: Release, state: Release.State, outcome: str, by: Membership | Project) -> None:
    """The caller holds the project's lock."""
    release.folder.erase()
    release.state, release.outcome, release.blocks = state, outcome, []
    release.save(update_fields=["state", "outcome", "blocks"])
    audit.record(f"release.{state}", by, release=release.number, outcome=outcome)


@transaction.atomic
def revoke_release(number: int, *, by: Membership) -> Release:
    """It is also how a custodian declines one."""
    check_partner(by)
    by.project.lock()
    if not (release := access.get_release(by, number)).is_open:
        raise RefusedError(f"{release} has ended already. {release.outcome}", "closed")
    _end(release, Release.State.REVOKED, f"{by.custodian or by.user} revoked it.", by)
    return release


@transaction.atomic
def confirm_deletion(number: int, *, by: Membership) -> Release:
    """The analyst's word, which is all that the site can have."""
    access.check_analyst(by)
    by.project.lock()
    if not (release := access.get_release(by, number)).awaits_deletion:
        raise RefusedError(f"No deletion is awaited for {release}.", "not_awaited")
    release.deleted_at = timezone.now()
    release.save(update_fields=["deleted_at"])
    audit.record("release_copies.deleted", by, release=number)
    return release


def follow_destruction(*, project: Project, **signal: Any) -> dict[str, int]:
    for release in (releases := [*project.releases.open()]):
        _end(release, Release.State.LAPSED, "The project's encodings were destroyed.", project)
    return {"Releases": len(releases)}


def sweep() -> None:
    for release in Release.objects.open().select_related("project"):
        if access.lapse_of(release):
            _lapse(release)
        elif (run := release.project.runs.finished().first()) and run.number > release.followed_run:
            with suppress(FileNotFoundError):  # a later run has finished, or the release has ended
                _follow_withdrawals(release, run)


@transaction.atomic
def _lapse(release: Release) -> None:
    release.project.lock()
    release.refresh_from_db()
    if release.is_open and (reason := access.lapse_of(release)):
        _end(release, Release.State.LAPSED, reason, release.project)


def _follow_withdrawals(release: Release, run: Run) -> None:
    """Erases the pseudonyms of records that the run no longer has. The link table names none, and so stays frozen."""
    outcome, withdrawn = run.outcome(), 0
    with vault.incoming(release.project) as drafts:
        for part in (parts := release.parts.all()):
            records = part.records().copy()
            gone = outcome.rows_of(str(part.custodian_id), records["pseudonym"]) < 0
            records["pseudonym"][gone] = b""
            withdrawn += int(gone.sum())
            (drafts / part.path.name).write_bytes(records.tobytes())
        with transaction.atomic():
            release.project.lock()
            unchanged = Release.objects.open().filter(pk=release.pk, followed_run=release.followed_run)
            if unchanged.update(followed_run=run.number, withdrawn=withdrawn) and withdrawn > release.withdrawn:
                for part in parts:
                    (drafts / part.path.name).replace(part.path)
                audit.record("release_records.withdrawn", release.project, release=release.number, records=withdrawn)
