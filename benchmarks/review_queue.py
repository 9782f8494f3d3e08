"""Times the next pair of a long queue: python -m benchmarks.review_queue [--waiting N] [--ahead N]

The site is a throw-away one, on SQLite unless DATABASE_URL names an empty database. The review is double, and the
reviewer is some way ahead of the second one, so the search must pass over their own answers. Each pair has a rival.
"""

import argparse
import os
import shutil
import time
from collections.abc import Callable
from itertools import cycle
from statistics import median, quantiles
from typing import Any

import django
from django.conf import settings
from django.core.management import call_command
from playwright.sync_api import sync_playwright

from benchmarks import tables

TARGET_MS = 100
REPEATS = 200  # enough to include the answers that write to the audit trail
WATCH = """() => { window.painted = new Promise(done => {
    let start;
    addEventListener("keydown", event => { start = event.timeStamp; }, {once: true});
    const afterPaint = () => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    addEventListener("htmx:afterSettle", afterPaint, {once: true});
}); }"""


def report(what: str, times: list[float]) -> float:
    tables.row(what, *(f"{ms:.0f}" for ms in (median(times), quantiles(times, n=20)[-1], max(times))))
    return median(times)


def timed(step: Callable[[], Any], repeats: int = REPEATS) -> list[float]:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        assert step().status_code == 200
        times.append(1000 * (time.perf_counter() - start))
    return times


def in_chromium(path: str, session: str) -> list[float]:
    """By the browser's own clock, against the real server."""
    from tests.live import running_site

    (folder := settings.DATA_DIR / "server").mkdir()
    variables = {"VEILMATCH_DATA": str(settings.DATA_DIR), "DATABASE_URL": os.environ.get("DATABASE_URL", "")}
    with running_site(folder, **variables) as site, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": site.url}])
        page.goto(site.url + path)
        times = []
        for key in "yn" * (REPEATS // 4):
            page.evaluate(WATCH)
            page.keyboard.press(key)
            times.append(page.evaluate("painted"))
        return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--waiting", type=int, default=100_000)
    parser.add_argument("--ahead", type=int, default=2_000)
    options = parser.parse_args()

    os.environ.update(DJANGO_SETTINGS_MODULE="tests.settings")
    django.setup()
    settings.ALLOWED_HOSTS.append("testserver")
    call_command("migrate", verbosity=0)
    from linkage.review import actions
    from linkage.review.models import Answer
    from linkage.synthetic import write_set
    from tests.linkage.review.queues import add_reviewer, enqueue
    from tests.world import World, signed_in, with_token

    world = World(write_set(settings.DATA_DIR / "people", rows=[100, 100])).set_up(review="double")
    world.finish()
    reviewer, verdicts = add_reviewer(world, "ada"), cycle(["same", "different"])
    pairs = enqueue(world, [f"N{number // 2}-S{number}" for number in range(options.waiting)])
    answered = {"project": world.project, "user": reviewer.user, "verdict": "same", "in_trail": True}
    Answer.objects.bulk_create(Answer(pair=pair, **answered) for pair in pairs[: options.ahead])
    del pairs
    actions.take_pair(by=reviewer)
    browser, program, coordinator = signed_in(reviewer), with_token(reviewer), signed_in(world.coordinator)

    def sent() -> dict[str, Any]:
        return {"pair": actions.held_pair(reviewer).pk, "verdict": next(verdicts)}

    tables.heading(f"With {options.waiting:,} pairs waiting", "Median ms", "95th percentile", "Longest")
    by_page = timed(lambda: browser.post(world.url("review:answer"), sent(), headers={"HX-Request": "true"}))
    by_call = timed(lambda: program.post(world.url("api:review_answers"), sent(), "application/json"))
    slowest = max(
        report("An answer and the next page, inside Django", by_page),
        report("The same by the API", by_call),
        report(
            "From the key press to the painted page, in Chromium",
            in_chromium(world.url("review:desk"), browser.cookies["sessionid"].value),
        ),
    )
    for title, name in (("tasks", "project"), ("Review page", "review:progress")):
        report(f"The coordinator's {title}", timed(lambda name=name: coordinator.get(world.url(name)), 20))
    if slowest >= TARGET_MS:
        parser.exit(1, f"The next pair took {TARGET_MS} ms or more.\n")


if __name__ == "__main__":
    main()
