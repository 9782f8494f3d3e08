"""Who may see and touch an exchange, and for how long."""

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from encoding.encoder.intersection.terms import Level
from projects import access
from projects.errors import RefusedError
from projects.models import Membership

from .models import LIFETIME, Exchange


def visible_exchanges(member: Membership) -> QuerySet[Exchange]:
    """A custodian's own; all, for a coordinator."""
    access.check_partner(member)
    exchanges = member.project.exchanges.select_related("first", "second")
    return exchanges.filter(Q(first=member.custodian) | Q(second=member.custodian)) if member.custodian else exchanges


def get_exchange(member: Membership, number: int) -> Exchange:
    return get_object_or_404(visible_exchanges(member), number=number)


def lapse_of(exchange: Exchange) -> str:
    """Why an open exchange can go no further, if so."""
    setup = exchange.project.setups.latest()
    if timezone.now() > exchange.lapses_at:
        return f"It was not finished within {LIFETIME.days} days."
    if setup.ended:
        return "The project reached its end date."
    if exchange.epoch != exchange.project.epochs.latest():
        return "A new epoch began."
    if exchange.level == Level.IDS and not setup.shows_links:
        return "The set-up no longer lets a custodian learn which of its records linked."
    return ""


def check_still_open(exchange: Exchange) -> None:
    if reason := lapse_of(exchange) if exchange.is_open else exchange.outcome:
        raise RefusedError(f"{exchange} is over. {reason}", "closed")


def own_turn(member: Membership, number: int) -> Exchange:
    """For a change, hold the project's lock."""
    custodian = access.own_custodian(member)
    check_still_open(exchange := get_exchange(member, number))
    access.check_signed_off(member.project)
    if exchange.turn != custodian:
        raise RefusedError(f"{exchange} is waiting for {exchange.turn}.", "not_your_turn")
    return exchange
