"""A coordinator's tasks."""

from dataclasses import replace

from encoding.display import unshared_fields
from projects.models import Membership

from . import reviewer
from .pending import in_words
from .standing import Standing, Status, Task, waiting_for


def tasks(now: Standing, me: Membership) -> list[Task]:
    preparing = _custodians(now), *_deduplication(now), _setup(now), now.sign_offs(), _schema(now), _agreement(now)
    steps = *preparing, _uploads(now), _link(now)
    return [*now.unless_ended(*steps), _summary(now, me), *reviewer.overseeing(now)]


def _custodians(now: Standing) -> Task:
    title, seats = "Add the custodians", now.epoch.roster
    if not now.epoch.has_enough_custodians:
        so_far = (
            f"You have added {seats[0]}. Add at least one more."
            if seats
            else "Add at least two, or one to deduplicate."
        )
        detail = f"A custodian is an organisation that brings a file. {so_far}"
        return Task(title, Status.YOURS, detail, "Add a custodian", now.url("projects:add_custodian"))
    people = "Add or invite others", now.url("projects:people")
    if orphan := next((seat for seat in seats if seat.custodian_id not in now.staffed | now.invited), None):
        url = f"{now.url('projects:invite')}?place={orphan.custodian_id}"
        return Task(
            title, Status.YOURS, f"Nobody acts for {orphan}, or has a live invitation to.", "Invite someone", url
        )
    if absent := [seat for seat in seats if seat.custodian_id not in now.staffed]:
        return Task(title, Status.WAITING, waiting_for(absent, "accept the invitation"), *people)
    joined = f"{seats[0]} has joined, to find the repeats in its file." if now.epoch.alone else ""
    return Task(title, Status.DONE, joined or f"{len(seats)} custodians have joined.", *people)


def _deduplication(now: Standing) -> list[Task]:
    if len(now.epoch.roster) != 1 or now.epoch.alone:
        return []
    detail = f"Go on with {now.epoch.roster[0]} alone, to give one id to all the records of each person in its file."
    link = "Deduplicate this one file", now.url("linkage:deduplicate")
    return [Task("Or find the repeats in one file", Status.OPTIONAL, detail, *link, posts=True)]


def _setup(now: Standing) -> Task:
    title, detail = "Complete the set-up", "The purpose, legal basis, ethics reference, end date and who receives what."
    if now.setup.complete:
        return Task(title, Status.DONE, detail, "Read the set-up", now.url("projects:setup"))
    status = Status.YOURS if now.epoch.has_enough_custodians else Status.LATER
    return Task(title, status, detail, "Fill in the set-up", now.url("projects:edit_setup"))


def _schema(now: Standing) -> Task:
    title, epoch = "The custodians send their profiles", now.epoch
    page = "See the schema and what each holds", now.url("encoding:schema")
    if not epoch.schema.takes_fields:
        return Task(title, Status.CLOSED, "This encoding needs none.")
    if not epoch.has_enough_custodians:
        return Task(title, Status.LATER, "Counts that show which fields each holds.")
    if outgrown := epoch.outgrown_by:
        detail = f"The file of {outgrown[0].custodian} has more people than the schema allows."
        return Task(title, Status.YOURS, detail, "Edit the schema", now.url("encoding:change_schema"))
    if epoch.awaited_profiles:
        return Task(title, Status.WAITING, waiting_for(epoch.awaited_profiles, "send a profile"), *page)
    if not epoch.agreed and (unshared := unshared_fields(epoch)):
        detail = (
            "Fewer than two custodians hold these fields, so they cannot help: "
            f"{', '.join(field.label for field in unshared)}. Remove them now, or keep them: nothing waits for this."
        )
        return Task("Review the schema's fields", Status.YOURS, detail, "Review the fields", now.url("encoding:schema"))
    if epoch.can_be_refitted:
        return Task(title, Status.DONE, "The profiles have changed since the rules were fitted. You can refit.", *page)
    return Task(title, Status.DONE, f"Profiles sent: {len(epoch.profiles)} of {len(epoch.roster)}.", *page)


def _agreement(now: Standing) -> Task:
    title, page = "The custodians agree a secret", ("See each custodian's state", now.url("encoding:agreement"))
    if not now.epoch.has_enough_custodians or now.epoch.awaited_profiles:
        return Task(title, Status.LATER, "They do this among themselves. Neither you nor the site ever has it.")
    if now.without_card:
        return Task(title, Status.WAITING, waiting_for(now.without_card, "make a key file"), *page)
    if now.unconfirmed:
        return Task(title, Status.WAITING, waiting_for(now.unconfirmed, "confirm the safety code"), *page)
    return Task(title, Status.DONE, "Every custodian has confirmed the safety code.", *page)


def _uploads(now: Standing) -> Task:
    title = "The custodians encode and upload their files"
    if now.epoch.agreed and not now.without_upload:
        records = sum(upload.records for upload in now.uploads.values())
        return Task(title, Status.DONE, f"Every file is in, with {records:,} records in all.")
    if not (now.epoch.agreed and now.setup.signed_off):
        return Task(title, Status.LATER, "Names, birth dates and addresses stay on their own machines.")
    return Task(title, Status.WAITING, waiting_for(now.without_upload, "upload"))


def _link(now: Standing) -> Task:
    task, pending = now.linkage("Link the files"), now.pending.values()
    if not now.run and task.status == Status.WAITING:
        detail = "Every upload is in. There is nothing to set. When it ends, the custodians can take their results."
        if pending:
            detail = f"Custodians that have uploaded since the last run: {len(pending)} of {len(now.uploads)}."
            detail += "" if any(each.warning for each in pending) else " People keep their ids."
        task = Task(task.title, Status.YOURS, detail, "Start a run", now.url("linkage:start"), posts=True)
    return replace(task, detail=" ".join([task.detail, *in_words(*pending)]))


def _summary(now: Standing, me: Membership) -> Task:
    title, detail = "Read the summary", "How many records linked, and how many errors to expect."
    if not (run := now.finished):
        return now.unless_ended(Task(title, Status.LATER, detail))[0]
    task = Task(title, Status.YOURS, detail, "Open the summary", run.get_absolute_url())
    return now.outcome(task, taken=now.happened("summary.read", run, actor=me.user.email))
