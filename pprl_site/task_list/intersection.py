"""A task for each set intersection that is under way."""

from linkage.intersection.access import visible_exchanges
from linkage.intersection.models import Exchange
from projects.models import Membership

from .standing import Standing, Status, Task, waiting_for


def tasks(now: Standing, me: Membership) -> list[Task]:
    under_way = visible_exchanges(me).filter(state=Exchange.State.OPEN, epoch=now.epoch).reverse()
    return now.unless_ended(*(_task(now, me, exchange) for exchange in under_way))


def _task(now: Standing, me: Membership, exchange: Exchange) -> Task:
    title = f"{exchange}, between {exchange.first} and {exchange.second}"
    page = "See the exchange", exchange.get_absolute_url()
    if not now.setup.signed_off:
        return Task(title, Status.LATER, waiting_for(now.setup.awaited, "sign off", me.custodian), *page)
    if exchange.turn != me.custodian:
        return Task(title, Status.WAITING, waiting_for([exchange.turn], "take its turn"), *page)
    if exchange.sent > 1:
        return Task(title, Status.YOURS, "The other custodian has answered.", "Get the result", page[1])
    detail = f"{exchange.terms.level.label}. Agree to the terms in your encoder, or decline."
    return Task(title, Status.YOURS, detail, "Read the terms", page[1])
