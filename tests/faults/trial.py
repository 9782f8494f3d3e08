"""Rounds of an upload and a run, each with one fault. Whole uploads with full runs alternate with updates."""

import time
from collections import defaultdict
from contextlib import ExitStack
from threading import Timer

from celery import current_app
from django.core.management import call_command
from django.db import connection

from encoding.actions import uploads
from encoding.encoder.cli.site import Site
from encoding.encoder.results import read_results
from encoding.encoder.upload_file import open_upload
from encoding.models import Transfer
from linkage.actions import runs
from linkage.models import Step
from linkage.synthetic import write_set
from projects import actions
from tests.live import wait_for
from tests.world import World

KILL_WORKER, KILL_WEB, RESTART_REDIS, RESTART_POSTGRESQL, FILL_DISK, REPEAT_MESSAGE = FAULTS = (
    "kill a worker",
    "kill the web process during an upload",
    "restart Redis",
    "restart PostgreSQL",
    "fill the disk",
    "deliver a message twice",
)
ROWS = 6_500  # an upload of two parts
Stage = Step.Stage
_EVERY_RUN = [Stage.INDEX, Stage.PLAN, Stage.DECIDE, Stage.RESULTS, Stage.REPORT]
_STAGES = {False: [*_EVERY_RUN, Stage.BLOCK, Stage.COMPARE], True: [*_EVERY_RUN, Stage.ERASE]}


class Trial:
    def __init__(self, rig, random):
        self.rig, self.random, self.updates, self._waiting = rig, random, False, defaultdict(list)
        call_command("migrate", verbosity=0)
        rig.start()
        files = write_set(rig.folder / "people", rows=[ROWS, 2_000, 100])
        lines, new = (file.read_text("utf-8").splitlines(keepends=True) for file in (files[0], files[2]))
        self.whole, self.later = files[0], rig.folder / "later.csv"
        self.later.write_text("".join([*lines[:-50], *(f"new-{line}" for line in new[1:])]), "utf-8")
        self.world = World(files, population=10_000).upload()
        self.site = Site(rig.url, actions.create_token("trial", 1, by=self.world.north.member))
        self.undisturbed = [self._round(None)[0] for _ in range(2)]

    def strike(self, fault):
        """Where the fault struck, and whether the run went on by itself or failed with a reason and was retried."""
        expected = self.undisturbed[self.updates]
        links, place, retried = self._round(fault)
        assert links == expected, f"Other links after: {fault}, {place}"
        assert not self.rig.dead(), f"{self.rig.dead()} stopped after: {fault}, {place}"
        return place, retried

    def _round(self, fault):
        self._upload(disturbed=fault == KILL_WEB)
        place, world = "", self.world
        if in_run := fault not in (None, KILL_WEB):
            stage, moment = self._next_place(fault)
            place = f"{moment} “{stage.label}”"
            (self.rig.gate / f"{moment}-{stage}").touch()
        run = runs.start_run(by=world.coordinator, full=not self.updates)
        with ExitStack() as lasting:
            if in_run:
                self._inflict(fault, lasting)
            wait_for(lambda: run.refresh_from_db() or not run.active)
        if retried := run.state != "finished":
            assert run.failure, f"No reason after: {fault}, {place}"
            assert not run.previous or self._links(run.previous), "The last results were lost."
            run = runs.retry_run(run, by=world.coordinator)
            wait_for(lambda: run.refresh_from_db() or not run.active)
        assert run.state == "finished", f"{run.failure} After: {fault}, {place}"
        self.updates = not self.updates
        return self._links(run), place, retried

    def _next_place(self, fault):
        """Each fault meets every stage before it meets any again."""
        if not (waiting := self._waiting[fault, self.updates]):
            waiting += self.random.sample(_STAGES[self.updates], len(_STAGES[self.updates]))
        return waiting.pop(), "before" if fault == FILL_DISK else self.random.choice(["before", "after"])

    def _inflict(self, fault, lasting):
        """Some held workers are let go a moment before they are killed, so that they die in mid-work."""
        rig, [held] = self.rig, wait_for(lambda: [*self.rig.gate.glob("held-*")])
        worker = int(held.name.removeprefix("held-"))
        if fault == FILL_DISK:
            lasting.enter_context(rig.with_full_disk(worker))
            held.unlink()
        elif fault == KILL_WORKER:
            if held_too := self.random.random() < 0.5:
                rig.kill_worker(worker)
            held.unlink()
            if not held_too:
                time.sleep(self.random.uniform(0, 0.03))
                rig.kill_worker(worker)
        elif fault == REPEAT_MESSAGE:
            for task in 2 * ("linkage.work", "linkage.sweep"):
                current_app.send_task(task)
            time.sleep(0.3)
            held.unlink()
        else:
            with rig.without_redis() if fault == RESTART_REDIS else rig.without_postgresql():
                held.unlink()
                time.sleep(self.random.uniform(0, 2))
            connection.close()

    def _upload(self, *, disturbed):
        north, path = self.world.north, self.rig.folder / "upload"
        north.file = self.whole
        path.write_bytes(north.encode_update(self.later) if self.updates else north.encode())
        checksum, acknowledged = open_upload(path).checksum, 0
        # The last part, or the check of the whole, is under way when the process dies.
        target = self.random.choice(["Sending", "Checking"]) if disturbed else None
        last_part, killing = (
            path.stat().st_size - Transfer.part_bytes,
            Timer(self.random.uniform(0, 0.02), self.rig.kill_web),
        )

        def progress(stage, done, total):
            nonlocal target, acknowledged
            if stage == "Sending":
                assert done >= acknowledged, "A part that was acknowledged was lost."
                acknowledged = done
            if stage == target and done >= last_part:
                target = None
                killing.start()

        self.site.upload(path, checksum, progress)
        if disturbed:
            killing.join()
        assert uploads.current_upload(north.member).checksum == checksum

    def _links(self, run):
        persons = defaultdict(set)
        for party in self.world.parties:
            results = read_results(runs.download_results(run, by=party.member))
            for pseudonym, person in zip(results.pseudonyms.tolist(), results.person_ids.tolist(), strict=True):
                persons[person].add(pseudonym)
        return set(map(frozenset, persons.values()))
