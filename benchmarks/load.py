"""Times requests while reviewers work, custodians upload and runs follow one another: python -m benchmarks.load

The site is a throw-away one on PostgreSQL and Redis, started by `serve`. Everybody is in one project, so all of them
want the same lock. Each custodian sends its whole file again and again, at the speed of its line.
"""

import argparse
import json
import os
import re
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from http.client import HTTPConnection, HTTPException
from io import BytesIO
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

import django
from django.conf import settings
from django.core.management import call_command

from benchmarks import tables
from encoding.encoder.upload_file import open_upload, write_upload
from linkage.synthetic import write_set
from tests.live import postgresql, running_redis, running_site

TARGET_MS = 300
_PAIR = re.compile(r'<form class="answer".*?name="pair" value="(.*?)"', re.DOTALL)


class Load:
    def __init__(self, world: Any, port: int, seconds: float) -> None:
        self.world, self.port, self.end = world, port, time.monotonic() + seconds
        self.times, self.errors, self.done = defaultdict[str, list[float]](list), Counter[str](), Counter[str]()

    def lasts(self, pause: float = 0) -> bool:
        time.sleep(max(0, min(pause, self.end - time.monotonic())))
        return time.monotonic() < self.end

    def ask(self, what: str, path: str, headers: dict[str, str], body: Any = None) -> str:
        """The answer, or nothing after an error. No request is tried twice."""
        start, text = time.perf_counter(), ""
        try:
            with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
                connection.request("GET" if body is None else "POST", path, body, headers)
                if (response := connection.getresponse()).status < 300:
                    text = response.read().decode()
        except (OSError, HTTPException):
            pass
        self.times[what].append(1000 * (time.perf_counter() - start))
        self.errors[what] += not text or "That answer was not saved" in text
        return text

    def call(self, what: str, path: str, token: str, body: Any = None) -> Any:
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        return json.loads(self.ask(what, path, headers, json.dumps(body) if isinstance(body, dict) else body) or "{}")

    def review(self, session: str, pace: float, chance: Random) -> None:
        secret, pair = "x" * 32, None
        headers = {"Cookie": f"sessionid={session}; csrftoken={secret}", "X-CSRFToken": secret, "HX-Request": "true"}
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        due = time.monotonic() + chance.uniform(0, pace)
        while self.lasts(due - time.monotonic()):
            due += pace * chance.uniform(0.5, 1.5)
            if pair:
                form = urlencode({"pair": pair[1], "verdict": chance.choice(["same", "different"])})
                page = self.ask("Answer and get the next pair", self.world.url("review:answer"), headers, form)
            else:
                page = self.ask("Take a pair", self.world.url("review:take"), headers, "")
            pair = _PAIR.search(page)
            self.done["pages without a pair"] += not pair

    def upload(self, party: Any, token: str, path: Path, bytes_a_second: float) -> None:
        first, url = open_upload(path), self.world.url
        header, body = first.header, [table.read() for table in first.tables.values()]
        while self.lasts():
            header, file = replace(header, number=header.number + 1), BytesIO()
            checksum, data = write_upload(file, header, body, party.keys.sign), file.getbuffer()
            sent = self.call(
                "Begin an upload", url("api:transfer"), token, {"checksum": checksum, "size_bytes": len(data)}
            )
            while sent and (offset := sent["received_bytes"]) < len(data):
                if not self.lasts(len(part := data[offset : offset + sent["part_bytes"]]) / bytes_a_second):
                    return
                sent = self.call("Send a part", f"{url('api:upload_part')}?checksum={checksum}&{offset=}", token, part)
            if self.call("Finish an upload", f"{url('api:finish_transfer')}?checksum={checksum}", token, b""):
                self.done["uploads"] += 1

    def link(self, token: str) -> None:
        while self.lasts() and (run := self.call("Start a run", self.world.url("api:runs"), token, {"full": True})):
            path = self.world.url("api:run", run["id"])
            while run.get("state") in ("queued", "running") and self.lasts(0.5):
                run = self.call("Watch the run", path, token)
            self.done["runs"] += run.get("state") == "finished"
            self.errors["Watch the run"] += run.get("state") == "failed"

    def report(self) -> bool:
        """Whether the target is met."""
        rows = {**self.times, "All": [ms for times in self.times.values() for ms in times]}
        tables.heading("Request", "Count", "Errors", "Median ms", "95th percentile", "Longest")
        for what, times in rows.items():
            errors = self.errors.total() if what == "All" else self.errors[what]
            high = quantiles(times, n=20, method="inclusive")[-1] if len(times) > 1 else times[0]
            tables.row(what, len(times), errors, *(f"{ms:.0f}" for ms in (median(times), high, max(times))))
        print("\n" + ", ".join(f"{what}: {count:,}" for what, count in self.done.items()))
        return not errors and high < TARGET_MS


def start_services(stack: ExitStack, folder: Path) -> dict[str, str]:
    database, running = stack.enter_context(postgresql(folder / "postgresql.log", "--fsync=on"))
    stack.enter_context(running())
    variables = {"DATABASE_URL": database, "REDIS_URL": stack.enter_context(running_redis(folder))}
    os.environ.update(variables, DJANGO_SETTINGS_MODULE="pprl_site.settings", VEILMATCH_DATA=str(folder / "data"))
    django.setup()
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # only to make the accounts
    call_command("migrate", verbosity=0)
    return variables


def measure(stack: ExitStack, folder: Path, options: argparse.Namespace) -> Load:
    variables = start_services(stack, folder)
    from projects.actions import create_token
    from tests.linkage.review.queues import add_reviewer
    from tests.world import World, signed_in

    files = write_set(folder / "people", rows=[options.rows] * options.uploads, noise=2)
    world = World(files, population=max(options.rows, 1000))
    for number in range(2, options.uploads):
        world.add(f"Party{number}")
    senders = []
    for party in world.set_up(review="double").agree().parties:
        (path := party.file.with_suffix(".upload")).write_bytes(party.encode())
        party.upload(path.read_bytes())
        senders.append((party, create_token("load", 1, by=party.member), path))
    world.run()
    browsers = [signed_in(add_reviewer(world, f"reviewer{number}")) for number in range(options.reviewers)]
    token = create_token("load", 1, by=world.coordinator)
    print(
        f"{options.reviewers} reviewers, each deciding a pair every {options.pace:g} s, with"
        f" {world.project.pairs.waiting().count():,} waiting; {options.uploads} uploads of"
        f" {path.stat().st_size / 1e6:.0f} MB, each at {options.mbit:g} Mbit/s; for {options.seconds:g} s."
    )
    site = stack.enter_context(running_site(folder, **variables))
    Load(world, site.port, 0).call("The first request, which loads the site's code", world.url("api:runs"), token)
    load = Load(world, site.port, options.seconds)
    with ThreadPoolExecutor(options.reviewers + options.uploads + 1) as threads:
        jobs = [threads.submit(load.link, token)]
        jobs += [threads.submit(load.upload, *sender, options.mbit * 1e6 / 8) for sender in senders]
        for number, browser in enumerate(browsers):
            jobs.append(threads.submit(load.review, browser.cookies["sessionid"].value, options.pace, Random(number)))
        for job in jobs:
            job.result()
    if load.errors.total():
        print(site.log.read_text()[-4000:])
    return load


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviewers", type=int, default=50)
    parser.add_argument("--pace", type=float, default=4, help="mean seconds between a reviewer's answers")
    parser.add_argument("--uploads", type=int, default=5, help="custodians: at least 2")
    parser.add_argument("--rows", type=int, default=20_000, help="in each custodian's file")
    parser.add_argument("--mbit", type=float, default=50, help="the speed of each custodian's line")
    parser.add_argument("--seconds", type=float, default=30)
    with TemporaryDirectory() as folder, ExitStack() as stack:
        met = measure(stack, Path(folder), parser.parse_args()).report()
    if not met:
        parser.exit(1, f"There were errors, or the 95th percentile was {TARGET_MS} ms or more.\n")


if __name__ == "__main__":
    main()
