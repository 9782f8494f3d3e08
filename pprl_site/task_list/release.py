"""The tasks that releases add, and all of an analyst's."""

from dataclasses import replace
from urllib.parse import urlencode

from linkage.disclosure.actions import card_of
from linkage.release.actions import named_analyst
from linkage.release.models import Release
from projects.models import Membership, Role

from .disclosure import card_task
from .standing import Standing, Status, Task, waiting_for


def for_coordinator(now: Standing) -> list[Task]:
    return now.unless_ended(_proposing(now)) if now.setup.releases else []


def _proposing(now: Standing) -> Task:
    title, email = "Release the link table to the analyst", now.setup.analyst
    if not (analyst := named_analyst(now.setup)):
        if now.project.invitations.live().filter(role=Role.ANALYST, email=email).exists():
            return Task(title, Status.WAITING, waiting_for([email], "accept the invitation"))
        url = f"{now.url('projects:invite')}?{urlencode({'place': Role.ANALYST, 'email': email})}"
        return Task(title, Status.YOURS, f"The set-up names {email}, who has not joined.", "Invite the analyst", url)
    latest = now.project.releases.filter(analyst=analyst).first()
    if latest and latest.state == Release.State.PROPOSED:
        return _awaited(title, latest)
    if latest:  # a further release is nobody's turn, or every monthly run would ask for one
        status, detail = (Status.DONE, "is approved.") if latest.is_open else (Status.OPTIONAL, "has ended.")
        return Task(
            title,
            status,
            f"{latest} {detail} {latest.outcome}".strip(),
            "See the releases",
            now.url("release:releases"),
        )
    if not now.finished:
        return Task(title, Status.LATER, "This needs a finished run.")
    if not card_of(analyst):
        return Task(title, Status.WAITING, waiting_for([analyst.user], "make a key file"))
    detail = "Propose it when you are content with the linkage. Each custodian must then approve."
    return now.outcome(Task(title, Status.YOURS, detail, "Propose a release", now.url("release:releases")), taken=False)


def for_custodian(now: Standing, me: Membership) -> list[Task]:
    if not now.setup.releases:
        return []
    releases = now.project.releases.open().filter(parts__custodian=me.custodian).reverse()
    return now.unless_ended(*(_custodians(now, me, release) for release in releases))


def _custodians(now: Standing, me: Membership, release: Release) -> Task:
    title, url = f"Seal your columns for release {release.number}", release.get_absolute_url()
    if me.custodian in release.awaited:
        detail = f"A link table for {release.analyst_name}. Nothing is handed out unless every custodian approves."
        task = Task(f"Approve release {release.number}", Status.YOURS, detail, "Approve or decline", url)
        return now.outcome(task, taken=False, reader=me.custodian)
    if release.state == Release.State.PROPOSED:
        return _awaited(title, release)
    task = Task(title, Status.YOURS, f"They go from you straight to {release.analyst_name}.", "Seal your columns", url)
    taken = _took(now, "record_list.downloaded", release, details__custodian=str(me.custodian))
    return now.outcome(task, taken, reader=me.custodian)


def for_analyst(now: Standing, me: Membership) -> list[Task]:
    releases = [*me.releases.reverse()]
    listed = [now.sign_offs(), card_task(now, me, "Custodians seal their columns to it.")]
    listed.append(replace(now.linkage(), link="", url=""))
    for release in releases:
        listed += _analysts(now, release) if release.is_open else []
    if not any(release.is_open for release in releases):
        is_named = now.setup.analyst == me.user.email
        detail = "The coordinator proposes it, after a run." if is_named else "The set-up does not name you for it."
        listed.append(Task("Take the link table", Status.LATER, detail))
    return now.unless_ended(*listed) + [_deletion(release) for release in releases if release.awaits_deletion]


def _analysts(now: Standing, release: Release) -> list[Task]:
    title, url = f"Take the link table of release {release.number}", release.get_absolute_url()
    if release.state == Release.State.PROPOSED:
        return [_awaited(title, release)]
    task = Task(
        title, Status.YOURS, "Join it with the sealed files that the custodians send you.", "Get the table", url
    )
    listed = [now.outcome(task, _took(now, "link_table.downloaded", release))]
    if release.withdrawn:
        title, detail = f"Remove withdrawn people from release {release.number}", "Delete them from every copy."
        taken = _took(now, "withdrawals.downloaded", release, details__records=release.withdrawn)
        listed.append(now.outcome(Task(title, Status.YOURS, detail, "Get the list", url), taken))
    return listed


def _deletion(release: Release) -> Task:
    title = f"Delete your copies of release {release.number}"
    return Task(title, Status.YOURS, release.outcome, "Confirm that they are deleted", release.get_absolute_url())


def _awaited(title: str, release: Release) -> Task:
    detail = waiting_for(release.awaited, "approve")
    return Task(title, Status.WAITING, detail, "See the release", release.get_absolute_url())


def _took(now: Standing, event: str, release: Release, **filters: str | int) -> bool:
    return now.project.audit_entries.filter(event=event, details__release=release.number, **filters).exists()
