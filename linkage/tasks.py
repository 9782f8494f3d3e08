"""The worker: lease a step, run the pipeline's part for it, and publish what it made."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from operator import attrgetter

from celery import shared_task
from django.conf import settings
from django.db import DatabaseError, connection

from projects import vault

from .actions import steps
from .anonlink.actions import projects as anonlink
from .engine import LinkageError
from .models import Step
from .review import work as review
from .stages import STAGES

logger = logging.getLogger(__name__)


@shared_task(name="linkage.work")
def work() -> None:
    for _, of_one_run in groupby(iter(steps.lease_step, None), attrgetter("run_id")):
        with vault.shared_copies():
            for step in of_one_run:
                perform(step)


@shared_task(name="linkage.sweep")
def sweep() -> None:
    steps.sweep()
    review.sweep()
    anonlink.sweep()
    work()


def perform(step: Step) -> None:
    draft = step.run.scratch / f"draft-{step.lease}"
    try:
        with _heartbeat(step):
            steps.finish_step(step, STAGES[step.stage](step, draft))
    except Exception as error:
        # Cancelling takes a run's files from under its last step, which is no fault.
        if not isinstance(error, LinkageError) and steps.is_held(step):
            logger.exception("Run %s failed in: %s", step.run_id, step)
        steps.fail_step(step, _reason(error))
    draft.erase()


def _reason(error: Exception) -> str:
    match error:
        case LinkageError():
            return str(error)
        case MemoryError():
            cause = "ran out of memory"
        case OSError(strerror=str() as text):
            cause = f"could not read or write a file ({text})"
        case _:
            cause = f"met an unexpected error ({type(error).__name__})"
    return f"The worker {cause}. The site's operator will find the details in its log. Retry when that is put right."


@contextmanager
def _heartbeat(step: Step) -> Iterator[None]:
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(settings.LEASE_SECONDS / 6):
            try:
                steps.extend_lease(step)
            except DatabaseError:
                logger.warning("Could not extend a lease of run %s; will try again.", step.run_id)
            finally:
                connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
