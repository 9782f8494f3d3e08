"""What the workers do for releases."""

from celery import shared_task

from . import actions


@shared_task(name="release.sweep")
def sweep() -> None:
    actions.sweep()
