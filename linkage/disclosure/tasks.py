"""What the workers do for disclosure."""

from celery import shared_task

from . import actions


@shared_task(name="disclosure.sweep")
def sweep() -> None:
    actions.sweep()
