from celery import shared_task

from . import actions


@shared_task(name="retention.sweep")
def sweep() -> None:
    actions.sweep()
