"""The tasks that disclosure adds for reviewers and custodians, in a project that allows it."""

from linkage.disclosure import actions
from linkage.disclosure.models import Batch, Request
from linkage.review.actions import to_disclose
from projects.models import Membership

from .standing import Standing, Status, Task, waiting_for


def for_reviewer(now: Standing, me: Membership) -> list[Task]:
    return now.unless_ended(*_reviewers(now, me)) if now.setup.discloses else []


def for_custodian(now: Standing, me: Membership) -> list[Task]:
    if not now.setup.discloses or now.setup.ended:
        return []
    status = Status.YOURS if now.setup.signed_off else Status.LATER
    return [
        Task(
            f"Answer the request of batch {request.batch.number}",
            status,
            f"Values asked for: {request.cost:,}. You see them before anything is sealed, and you may decline.",
            "Answer or decline",
            request.batch.get_absolute_url(),
        )
        for request in actions.open_requests(me)
    ]


def card_task(now: Standing, me: Membership, reason: str) -> Task:
    title = "Make your key file and send your card"
    if actions.card_of(me):
        return Task(title, Status.DONE, "Keep your key file and its passphrase safe. Nobody can recover them.")
    return Task(title, Status.YOURS, reason, "Make your key file", now.url("disclosure:card"))


def _reviewers(now: Standing, me: Membership) -> list[Task]:
    listed = [card_task(now, me, "Custodians seal values to it, for pairs that evidence cannot settle.")]
    if listed[0].status != Status.DONE:
        return listed
    if now.setup.signed_off and (marked := to_disclose(me).count()):
        detail = (
            f"Pairs that you have marked: {marked:,}. Ask for them together, when you have marked all that you will."
        )
        listed.append(Task("Ask for values", Status.YOURS, detail, "Ask the custodians", now.url("disclosure:batches")))
    return listed + [_batch(batch) for batch in now.project.batches.open().filter(reviewer=me.user).reverse()]


def _batch(batch: Batch) -> Task:
    title, url = f"Decide batch {batch.number}", batch.get_absolute_url()
    if batch.state == Batch.State.READY:
        return Task(
            title, Status.YOURS, "The custodians have answered. It opens in the encoder page.", "Get the batch", url
        )
    awaited = [request.custodian for request in batch.requests.filter(state=Request.State.OPEN)]
    return Task(title, Status.WAITING, waiting_for(awaited, "answer"), "See the batch", url)
