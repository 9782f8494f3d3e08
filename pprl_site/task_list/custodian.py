"""The tasks of someone who acts for a custodian."""

from encoding.models import Seat
from linkage.actions import runs
from projects import access
from projects.models import Custodian, Membership

from .pending import in_words
from .standing import Standing, Status, Task, waiting_for


def tasks(now: Standing, me: Membership, custodian: Custodian) -> list[Task]:
    seat = next(seat for seat in now.epoch.roster if seat.custodian == custodian)
    preparing = _sign_off(now, custodian), _profile(now, seat), _card(now, seat), _confirmation(now, seat)
    steps = *preparing, _upload(now, seat), now.linkage(reader=custodian)
    results = [_results(now, me, custodian)] if now.setup.gives("results", custodian) else []
    return [*now.unless_ended(*steps), *results]


def _sign_off(now: Standing, custodian: Custodian) -> Task:
    title, url = "Read the set-up and sign it off", now.url("projects:setup")
    if not now.ready_to_sign:
        return Task(title, Status.WAITING, "Waiting for the coordinator to add the custodians and complete the set-up.")
    if not now.setup.signed_by(custodian):
        detail = f"Nothing is uploaded or linked until every custodian has signed off version {now.setup.number}."
        return Task(title, Status.YOURS, detail, "Read and sign off", url)
    if now.setup.awaited:
        detail = f"{custodian} has signed off. {waiting_for(now.setup.awaited, 'do the same')}"
        return Task(title, Status.WAITING, detail, "Read the set-up", url)
    return Task(title, Status.DONE, now.sign_offs().detail, "Read the set-up", url)


def _profile(now: Standing, seat: Seat) -> Task:
    title, url = "Check your data and send its profile", now.url("encoding:profile")
    detail = "Rounded counts, and no values."
    if now.epoch.schema.is_fitted:
        detail += " The encoding is fitted to them, which usually finds more links."
    if seat.profile:
        return Task(title, Status.DONE, detail, "See what you sent", url)
    if not now.epoch.schema.takes_fields:
        return Task(title, Status.CLOSED, "This encoding needs none.")
    if not seat.owes_profile:
        return Task(title, Status.CLOSED, "The coordinator chose to go on without it.", "Send one anyway", url)
    if not now.epoch.has_enough_custodians:
        return Task(title, Status.LATER, detail)
    return Task(title, Status.YOURS, detail, "Make your profile", url)


def _card(now: Standing, seat: Seat) -> Task:
    title, link = "Make your key file and send your card", ("Make your key file", now.url("encoding:agreement"))
    detail = "You do this in the encoder, a tool that runs on your own machine. It takes a few minutes."
    if not now.epoch.has_enough_custodians:
        return Task(title, Status.LATER, detail)
    if seat.card:
        return Task(title, Status.DONE, "Keep your key file and its passphrase safe. Nobody can recover them.")
    ready = now.setup.signed_by(seat.custodian) and not seat.owes_profile
    return Task(title, Status.YOURS if ready else Status.LATER, detail, *link)


def _confirmation(now: Standing, seat: Seat) -> Task:
    title, url = "Compare the safety code and confirm it", now.url("encoding:agreement")
    detail = "You and the other custodians read twelve words to each other, to be sure that you share one secret."
    if now.epoch.alone:
        detail = "You are the only custodian, so there is nobody to compare it with. Confirm it in the encoder."
    if not seat.card:
        return Task(title, Status.LATER, detail)
    if not (seat.confirmation or now.setup.signed_by(seat.custodian)):
        return Task(title, Status.LATER, detail)
    if awaited := now.epoch.awaited_profiles:
        return Task(title, Status.WAITING, waiting_for(awaited, "send a profile", seat.custodian))
    if now.without_card:
        return Task(title, Status.WAITING, waiting_for(now.without_card, "make a key file"))
    if not now.epoch.deal:
        return Task(title, Status.YOURS, "First, any one custodian draws the secret.", "Draw the secret", url)
    if not seat.confirmation:
        return Task(title, Status.YOURS, detail, "Compare the safety code", url)
    if now.unconfirmed:
        return Task(title, Status.WAITING, f"You have confirmed. {waiting_for(now.unconfirmed, 'do the same')}")
    return Task(title, Status.DONE, "Every custodian has confirmed the safety code.")


def _upload(now: Standing, seat: Seat) -> Task:
    title, url = "Encode your file and upload it", now.url("encoding:upload")
    detail = "Only the encoded file leaves your machine. It holds no names, and none of your record ids."
    if upload := now.uploads.get(seat.custodian):
        notes = in_words(pending) if (pending := now.pending.get(seat.custodian)) else []
        detail = " ".join([f"Records uploaded: {upload.records:,}.", *notes])
        return Task(title, Status.DONE, detail, "Send an update, or see the receipt", url)
    if not now.epoch.agreed:
        return Task(title, Status.LATER, detail)
    if not now.setup.signed_off:
        return Task(title, Status.LATER, waiting_for(now.setup.awaited, "sign off", seat.custodian))
    return Task(title, Status.YOURS, detail, "Encode and upload", url)


def _results(now: Standing, me: Membership, custodian: Custodian) -> Task:
    title, detail = "Take your results", "A person id for each of your own records."
    run = runs.latest_results(me)
    if not (run and access.gave(now.project, "results", custodian, run.created_at)):
        return now.unless_ended(Task(title, Status.LATER, f"{detail} They come with the next run."))[0]
    if run != now.finished:
        return Task(title, Status.LATER, detail, f"Earlier results, from run {run.number}", run.get_absolute_url())
    task = Task(title, Status.YOURS, detail, "Get your results", run.get_absolute_url())
    taken = now.happened("results.downloaded", run, details__custodian=custodian.name)
    return now.outcome(task, taken, reader=custodian)
