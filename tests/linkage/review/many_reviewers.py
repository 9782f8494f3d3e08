"""Run in a process of its own, on a new database: four reviewers share a double review, and a worker refills it."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection

django.setup()

from linkage.review import actions, work  # noqa: E402
from linkage.review.actions import leases  # noqa: E402
from linkage.review.models import Answer, Lease  # noqa: E402
from linkage.synthetic import write_set  # noqa: E402
from tests.linkage.review.queues import add_reviewer  # noqa: E402
from tests.world import World  # noqa: E402

call_command("migrate", verbosity=0)
world = World(write_set(settings.DATA_DIR / "people", rows=[60, 60], overlap=1, noise=0)).set_up(review="double")
run = world.finish()
actions.open_sample(24, by=world.coordinator)
reviewers, start = [add_reviewer(world, name) for name in ("ada", "ben", "cleo", "dev")], Barrier(5)

filled = Event()  # while a queue is refilled, its sample can be out of it for a moment


def review(reviewer):
    """An answer to a pair that someone else has taken would be refused."""
    start.wait()
    while not filled.wait(0.01) or leases.has_work(reviewer):
        pair = actions.take_pair(by=reviewer)
        while pair:
            held = [record for lease in Lease.objects.select_related("pair") for record in lease.pair.records]
            assert len(held) == len(set(held))
            pair = actions.answer_pair(pair.pk, "same", by=reviewer)
    connection.close()


with ThreadPoolExecutor(len(reviewers)) as desks:
    reviews = desks.map(review, reviewers)
    start.wait()
    try:
        work.fill_queue(run, run.outcome())
    finally:
        filled.set()
    list(reviews)

answers = Counter(Answer.objects.values_list("pair", flat=True))
(each,), entered = set(answers.values()), sum(entry["answered"] for _, entry in world.audited("review.answered"))
print(f"Each of {len(answers)} pairs has {each} answers, and the trail counts {entered}.")
