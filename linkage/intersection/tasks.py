"""What the workers do for set intersection."""

from celery import shared_task

from . import actions


@shared_task(name="intersection.sweep")
def sweep() -> None:
    actions.sweep()
