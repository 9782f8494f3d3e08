"""Asking for a forecast, and a worker's answer. The rehearsal itself lives a layer above."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from celery import current_app
from django.db import transaction
from django.utils import timezone

from encoding.encoder.fields import Field
from encoding.encoder.schema import Schema
from encoding.models import MIN_CUSTODIANS, Epoch, Forecast
from projects import access, audit
from projects.errors import RefusedError
from projects.models import Membership

from .schemas import Choices

LONGEST = timedelta(minutes=10)


def question(schema: Schema, epoch: Epoch) -> dict[str, Any]:
    """A file without a profile is taken to be as large as the schema allows, and to have every field."""
    files = [(seat.custodian.name, seat.profile and seat.profile.counts) for seat in epoch.roster]
    files += [("", None)] * (MIN_CUSTODIANS - len(files))
    return {
        "version": 1,
        "fields": [*map(str, schema.fields)],
        "population": schema.population,
        **schema.options,
        "files": [
            {
                "custodian": name,
                "names": {atom: [*each.bands.get(atom, ())] for atom in ("given", "surname")} if each else {},
                "records": min(each.people, schema.population) if each else schema.population,
                "completeness": each and {str(field): round(each.completeness(field), 3) for field in Field},
            }
            for name, each in files
        ],
    }


def request_forecast(fields: Iterable[Field], population: int, *, by: Membership, **more: Any) -> Forecast:
    """It changes nothing in the project. A question that was asked before gets that forecast again."""
    access.check_coordinator(by)
    schema = Choices(tuple(fields), population, **more).design()
    if not schema.has_forecast:
        raise RefusedError(f"There is no forecast for this encoding: {schema.label}.", "no_forecast")
    with transaction.atomic():
        by.project.lock()
        forecasts, asked = by.project.forecasts, question(schema, by.project.epochs.latest())
        if same := forecasts.exclude(state=Forecast.State.FAILED).filter(question=asked).first():
            same.stand_ins = [*schema.stand_ins]
            same.save(update_fields=["stand_ins"])
            return same
        if forecasts.filter(state__in=Forecast.ACTIVE).exists():
            raise RefusedError("Another forecast is under way. It takes about a minute.", "busy")
        forecast = forecasts.create(question=asked, stand_ins=[*schema.stand_ins])
        audit.record("forecast.requested", by, fields=", ".join(schema.fields), population=schema.population)
        # If the message is lost, the scheduler's next one finds the row.
        transaction.on_commit(lambda: current_app.send_task("linkage.forecast", retry=False), robust=True)
    return forecast


def current_forecast(epoch: Epoch) -> Forecast | None:
    """The forecast for the epoch's schema and today's profiles, if there is one."""
    if not epoch.schema.has_forecast:
        return None
    return epoch.project.forecasts.filter(question=question(epoch.schema, epoch)).first()


def claim_forecast() -> Forecast | None:
    """Take the oldest that is waiting. Those whose worker went silent fail, so that they can be asked for again."""
    now, queued = timezone.now(), Forecast.objects.filter(state=Forecast.State.QUEUED)
    for silent in Forecast.objects.filter(state=Forecast.State.RUNNING, started_at__lt=now - LONGEST):
        fail_forecast(silent, "The worker stopped before it had finished.")
    while forecast := queued.last():
        if queued.filter(pk=forecast.pk).update(state=Forecast.State.RUNNING, started_at=now):
            return forecast
    return None


def finish_forecast(forecast: Forecast, result: dict[str, Any]) -> None:
    Forecast.objects.filter(pk=forecast.pk).update(state=Forecast.State.FINISHED, result=result, failure="")


def fail_forecast(forecast: Forecast, reason: str) -> None:
    running = Forecast.objects.filter(pk=forecast.pk, state=Forecast.State.RUNNING)
    running.update(state=Forecast.State.FAILED, failure=reason)
