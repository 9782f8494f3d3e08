"""Proposing an exchange, relaying its messages, and ending it. The custodians' encoders trust none of these checks."""

from collections.abc import Iterator
from contextlib import contextmanager
from shutil import copyfileobj
from typing import IO, Any, BinaryIO

from django.db import transaction
from django.db.models import Max

from encoding.actions.agreement import as_refusal, current_pack
from encoding.encoder.intersection.messages import verify_message
from encoding.encoder.intersection.terms import Level
from encoding.encoder.keyed.recipes import Recipe, recipes_for
from projects import audit, vault
from projects.access import check_signed_off, own_custodian
from projects.errors import RefusedError
from projects.models import Custodian, Membership, Project

from . import access
from .models import Exchange

EVERY_KEY = "all"


def match_keys(project: Project) -> tuple[Recipe, ...]:
    schema = project.epochs.latest().schema
    return recipes_for(schema.parts) if schema.takes_fields else ()


def check_ready(project: Project) -> None:
    check_signed_off(project)
    if len((epoch := project.epochs.latest()).roster) < 2:
        raise RefusedError("An exchange needs two custodians.")
    if not epoch.agreed:
        raise RefusedError("Exchanges open when every custodian has confirmed the safety code.", "not_agreed")
    if not match_keys(project):
        raise RefusedError("The schema's fields make no match key. Most need both names and the birth date.")


@transaction.atomic
def propose_exchange(other: Custodian, level: str, both_learn: bool, key: str = "", *, by: Membership) -> Exchange:
    """Without a `key`, ids use every key, and a count uses the first alone, so that it shows nothing more."""
    own, project = own_custodian(by), by.project
    project.lock()
    check_ready(project)
    if other == own:
        raise RefusedError("An exchange is with another custodian than your own.")
    if level == Level.IDS and not project.setups.latest().shows_links:
        raise RefusedError(
            "The project's set-up does not let a custodian learn which of its records linked. Ask for the count, or"
            " ask the coordinator to change the set-up.",
            "not_in_setup",
        )
    names = [recipe.name for recipe in match_keys(project)]
    if (key := key or (EVERY_KEY if level == Level.IDS else names[0])) not in (EVERY_KEY, *names):
        raise RefusedError(f"The key must be one of: {', '.join([EVERY_KEY, *names])}.", "no_such_key")
    pair = [own, other]
    if earlier := project.exchanges.filter(state=Exchange.State.OPEN, first__in=pair, second__in=pair).first():
        raise RefusedError(f"{earlier} with {other} is still under way. Finish or close it first.", "under_way")
    exchange = project.exchanges.create(
        number=project.exchanges.aggregate(last=Max("number", default=0))["last"] + 1,
        epoch=project.epochs.latest(),
        agreement=current_pack(by).terms.hex(),
        first=own,
        second=other,
        level=level,
        both_learn=both_learn,
        keys=names if key == EVERY_KEY else [key],
    )
    terms = {"level": level, "learnt_by": "both" if both_learn else own.name, "key": key}
    audit.record("exchange.proposed", by, exchange=exchange.number, first=own.name, second=other.name, **terms)
    return exchange


def send_message(number: int, file: IO[bytes], *, by: Membership) -> Exchange:
    """It takes the place of the message before it. After a refusal, nothing of it is kept."""
    if (exchange := access.own_turn(by, number)).is_last_turn:
        raise RefusedError(f"{exchange} has all its messages. Read the last one, and finish it.", "complete")
    with _received(file, by.project) as draft:
        with as_refusal(), draft.open() as stored:
            verify_message(stored, exchange.sent + 1, exchange.terms, current_pack(by))
        with transaction.atomic():
            by.project.lock()
            if access.own_turn(by, number).sent != exchange.sent:
                raise RefusedError(f"{exchange} moved on while this message arrived.", "not_your_turn")
            exchange.sent += 1
            exchange.save(update_fields=["sent"])
            _record("exchange.message_sent", exchange, by, size_bytes=draft.stat().st_size)
            draft.replace(exchange.message)
    return exchange


@transaction.atomic
def download_message(number: int, *, by: Membership) -> tuple[Exchange, BinaryIO]:
    by.project.lock()
    if not (exchange := access.own_turn(by, number)).sent:
        raise RefusedError(f"{exchange} begins with your own message.", "no_message")
    _record("exchange.message_downloaded", exchange, by)
    return exchange, exchange.message.open()


@transaction.atomic
def finish_exchange(number: int, *, by: Membership) -> Exchange:
    by.project.lock()
    if not (exchange := access.own_turn(by, number)).is_last_turn:
        raise RefusedError(f"{exchange} still needs your message.", "incomplete")
    _end(exchange, Exchange.State.FINISHED, "Every message was delivered.", by)
    return exchange


@transaction.atomic
def close_exchange(number: int, *, by: Membership) -> Exchange:
    """For either of its custodians, at any point, and for a coordinator."""
    by.project.lock()
    if not (exchange := access.get_exchange(by, number)).is_open:
        raise RefusedError(f"{exchange} is over. {exchange.outcome}", "closed")
    _end(exchange, Exchange.State.CLOSED, f"{by.custodian or 'A coordinator'} closed it.", by)
    return exchange


def sweep() -> None:
    for exchange in filter(access.lapse_of, Exchange.objects.filter(state=Exchange.State.OPEN)):
        with transaction.atomic():
            exchange.project.lock()
            exchange.refresh_from_db()
            if exchange.is_open and (reason := access.lapse_of(exchange)):
                _end(exchange, Exchange.State.CLOSED, reason, exchange.project)


def destroy(project: Project, **_: Any) -> dict[str, int]:
    """The rows stay: they hold only terms, as the audit trail does, and no number must be used twice."""
    under_way = project.exchanges.filter(state=Exchange.State.OPEN)
    for exchange in under_way:
        _end(exchange, Exchange.State.CLOSED, "The project's files were destroyed.", project)
    held = sum(bool(exchange.sent) for exchange in under_way)
    return {"Sealed messages of set intersections": held} if held else {}


def _end(exchange: Exchange, state: Exchange.State, outcome: str, by: Membership | Project) -> None:
    exchange.message.erase()
    exchange.state, exchange.outcome = state, outcome
    exchange.save(update_fields=["state", "outcome"])
    audit.record(f"exchange.{state}", by, exchange=exchange.number, outcome=outcome)


def _record(event: str, exchange: Exchange, by: Membership, **details: int) -> None:
    audit.record(event, by, exchange=exchange.number, message=exchange.sent, custodian=str(by.custodian), **details)


@contextmanager
def _received(file: IO[bytes], project: Project) -> Iterator[vault.Path]:
    try:
        with vault.incoming(project) as draft:
            with draft.open("wb") as sink:
                copyfileobj(file, sink)
            yield draft
    except OSError as error:
        cause = error.strerror or "the connection broke"
        raise RefusedError(f"The site could not store the message: {cause}. Try again.", "not_stored") from None
