"""The Celery app. Work lives in database rows, so a message only wakes a worker and may be lost or repeated."""

import os
import sqlite3
import warnings
from contextlib import closing

from celery import Celery, signals
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "pprl_site.settings")

# `serve` says this once, in a line. From each worker it would push the first account's link off the screen.
warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")

app = Celery(
    "veilmatch",
    include=[
        "pprl_site.tasks",
        "linkage.tasks",
        "linkage.forecast.tasks",
        "linkage.disclosure.tasks",
        "linkage.intersection.tasks",
        "linkage.release.tasks",
        "linkage.retention.tasks",
    ],
)
app.set_default()  # for the web server's threads

SWEEP_SECONDS = settings.LEASE_SECONDS / 6
app.conf.update(
    broker_url=settings.REDIS_URL,
    beat_scheduler="celery.beat:Scheduler",  # keeps no file
    beat_schedule={"sweep": {"task": "linkage.sweep", "schedule": SWEEP_SECONDS}},
    task_ignore_result=True,
    worker_enable_remote_control=False,  # needs fanout, which the SQL transport lacks
    worker_hijack_root_logger=False,
    # One process a worker. On the SQL transport, a prefork pool hangs for good once an idle child is killed.
    worker_pool="solo",
    worker_concurrency=1,
    worker_prefetch_multiplier=1,
)
app.conf.beat_schedule["tell"] = {"task": "site.tell_people", "schedule": settings.LEASE_SECONDS}
app.conf.beat_schedule["lapse"] = {"task": "disclosure.sweep", "schedule": settings.LEASE_SECONDS}
app.conf.beat_schedule["exchanges"] = {"task": "intersection.sweep", "schedule": settings.LEASE_SECONDS}
app.conf.beat_schedule["release"] = {"task": "release.sweep", "schedule": settings.LEASE_SECONDS}
app.conf.beat_schedule["destroy"] = {"task": "retention.sweep", "schedule": settings.LEASE_SECONDS}
app.conf.beat_schedule["forecast"] = {"task": "linkage.forecast", "schedule": settings.LEASE_SECONDS}

if settings.REDIS_URL:
    # If Redis is down when a worker acknowledges a message there, kombu never frees that worker for another.
    app.conf.broker_transport_options = {"ack_emulation": False}
else:
    app.conf.broker_url = f"sqla+sqlite:///{settings.QUEUE_FILE}"
    app.conf.beat_schedule["prune"] = {"task": "site.prune_queue", "schedule": 600}


@signals.worker_ready.connect
def give_way(**signal: object) -> None:
    """A step can fill every core, and people are waiting for the web process."""
    os.nice(5)


def create_queue() -> None:
    """Before any worker starts: on the SQL transport, two that both find the queue missing collide in making it."""
    if not settings.REDIS_URL:
        with app.connection_for_write() as connection:
            app.amqp.default_queue(connection.default_channel).declare()


@app.task(name="site.prune_queue")
def prune_queue() -> None:
    """The SQL transport hides delivered messages but never deletes them."""
    with closing(sqlite3.connect(settings.QUEUE_FILE, timeout=30)) as queue, queue:
        queue.execute("DELETE FROM kombu_message WHERE NOT visible")
