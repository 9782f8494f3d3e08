import csv
import errno
import os
import threading
from functools import partial
from io import BytesIO, StringIO

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from encoding.encoder.results import read_results
from encoding.encoder.translation import translate
from linkage import display, pipeline, tasks
from linkage.actions import runs, steps
from linkage.engine import LinkageError, blocking
from linkage.models import Run, Step
from projects import actions
from projects.errors import RefusedError
from projects.vault import streams
from tests.world import signed_in, with_token


def state(run):
    run.refresh_from_db()
    return run.state


def results(run):
    return [path.read_bytes() for path in run.results_folder.iterdir()]


def undisturbed(world):
    """The results of a run that knows nothing of the earlier ones."""
    world.project.runs.update(state=Run.State.CANCELLED)
    return results(world.run())


def work_until(stage):
    while Step.objects.filter(stage__lt=stage).exclude(state=Step.State.DONE).exists():
        tasks.perform(steps.lease_step())


def split_into(monkeypatch, parts):
    monkeypatch.setattr(blocking, "block_count", lambda *sizes: parts)


def lapse():
    Step.objects.update(leased_until=timezone.now())
    steps.sweep()


def break_stage(monkeypatch, name, error):
    def broken(*args, **kwargs):
        raise error

    monkeypatch.setattr(pipeline.Job, name, broken)


def test_each_custodian_downloads_person_ids_for_its_own_records_only(world, tmp_path):
    run, people = world.finish(), []
    for party in world.parties:
        path = tmp_path / "results"
        path.write_bytes(signed_in(party.member).get(world.url("linkage:results", run.pk)).getvalue())
        assert with_token(party.member).get(world.url("api:latest_results")).getvalue() == path.read_bytes()
        assert read_results(path).header.custodian == str(party.member.custodian_id)
        translation = translate(party.keys, path, party.file, sink := BytesIO())
        assert translation.found == translation.records == translation.header.records
        people.append({row["person_id"] for row in csv.DictReader(StringIO(sink.getvalue().decode("utf-8-sig")))})
    assert len(people[0] & people[1]) == run.summary["linked_records"][0] > 40
    assert world.audited("run.started") == [("corin@example.org", {"number": 1})]
    assert world.audited("run.finished") == [("", {"number": 1})]
    assert world.audited("results.downloaded")[0] == ("north@example.org", {"custodian": "North", "run": 1})


def test_the_summary_is_not_for_every_member_and_a_first_look_is_recorded(world):
    url = world.finish().get_absolute_url()
    summary = signed_in(world.coordinator).get(url).text
    assert "Open the quality report" in summary
    assert "Open the quality report" not in signed_in(world.north.member).get(url).text
    signed_in(world.coordinator).get(url)
    assert world.audited("summary.read") == [("corin@example.org", {"run": 1})]


def test_a_custodian_who_joined_later_has_no_results_from_an_earlier_run(world):
    run = world.finish()
    with pytest.raises(RefusedError, match="no results for East"):
        runs.download_results(run, by=world.add("East").member)


def test_an_unfinished_run_has_no_results(world):
    run, job = world.start(), with_token(world.north.member)
    for url in (world.url("api:results", run.pk), world.url("api:latest_results")):
        assert job.get(url).json()["error"]["code"] == "no_results"
    assert [listed["state"] for listed in job.get(world.url("api:runs")).json()["results"]] == ["queued"]


def test_a_project_has_one_run_at_a_time(world):
    world.start()
    with pytest.raises(RefusedError, match="Run 1 is still under way"):
        runs.start_run(by=world.coordinator)


def test_actions_check_the_role_themselves(world):
    run = world.start()
    for action in (
        lambda: runs.start_run(by=world.north.member),
        lambda: runs.retry_run(run, by=world.north.member),
        lambda: runs.cancel_run(run, by=world.north.member),
        lambda: runs.download_results(run, by=world.coordinator),
    ):
        with pytest.raises(PermissionDenied):
            action()


def test_a_started_run_keeps_its_inputs(world):
    run = world.start()
    first = run.inputs()[0]
    world.north.upload()
    steps.sweep()
    assert first.path.exists()
    tasks.work()
    assert read_results(runs.download_results(None, by=world.north.member)).header.number == 1
    steps.sweep()
    assert not first.path.exists()
    assert not run.scratch.exists()


@pytest.mark.parametrize(
    ("stage", "error", "reason"),
    [
        ("block", LinkageError("Too many pairs."), "Too many pairs."),
        ("compare", MemoryError(), "ran out of memory"),
        ("decide", OSError(errno.ENOSPC, "No space left on device"), "No space left on device"),
        ("decide", ValueError("inner detail"), "unexpected error (ValueError)"),
    ],
)
def test_a_failed_run_says_why_and_a_retry_equals_an_undisturbed_run(world, monkeypatch, stage, error, reason):
    run, browser = world.start(), signed_in(world.coordinator)
    with monkeypatch.context() as broken:
        break_stage(broken, stage, error)
        tasks.work()
    page = browser.get(run.get_absolute_url()).text
    assert state(run) == Run.State.FAILED
    assert reason in page
    assert "inner detail" not in page
    assert not run.folder.exists()

    steps.sweep()
    browser.post(world.url("linkage:retry", run.pk))
    tasks.work()
    retry = run.retries.get()
    assert (state(run), state(retry)) == (Run.State.FAILED, Run.State.FINISHED)
    assert results(retry) == undisturbed(world)
    assert world.audited("run.failed") == [("", {"number": 1})]
    assert world.audited("run.started")[1] == ("corin@example.org", {"number": 2, "retry_of": 1})


def test_a_retry_needs_a_failed_run_whose_uploads_are_still_current(world, monkeypatch):
    with pytest.raises(RefusedError, match="Only a failed or cancelled run"):
        runs.retry_run(world.finish(), by=world.coordinator)
    break_stage(monkeypatch, "decide", MemoryError())
    run = runs.start_run(by=world.coordinator)
    tasks.work()
    world.north.upload()
    with pytest.raises(RefusedError, match="Start a new run"):
        runs.retry_run(run, by=world.coordinator)


@pytest.mark.parametrize("swept", [False, True], ids=["files still there", "files swept away"])
@pytest.mark.parametrize("stage", ["block", "compare", "decide"])
def test_a_run_cancelled_while_a_worker_is_in_it_writes_nothing_back(world, monkeypatch, caplog, stage, swept):
    run, work = world.start(), getattr(pipeline.Job, stage)

    def interrupted(*args, **kwargs):
        signed_in(world.coordinator).post(world.url("linkage:cancel", run.pk))
        if swept:
            steps.sweep()
        return work(*args, **kwargs)

    with monkeypatch.context() as patched:
        patched.setattr(pipeline.Job, stage, interrupted)
        tasks.work()
    steps.sweep()
    assert (state(run), run.summary, run.failure) == (Run.State.CANCELLED, None, "")
    assert {path.parts[0] for path in world.stored()} == {"uploads"}
    assert not caplog.records
    assert [each.name for each in display.progress(run) if each.state == "stopped"] == [stage]
    assert world.audited("run.cancelled") == [("corin@example.org", {"number": 1})]
    assert world.audited("run.finished") == []
    with pytest.raises(RefusedError, match="no results"):
        runs.download_results(run, by=world.north.member)


def test_a_cancelled_run_is_not_taken_up_and_can_be_retried(world):
    run = world.start()
    runs.cancel_run(run, by=world.coordinator)
    assert steps.lease_step() is None
    assert {stage.state for stage in display.progress(Run.objects.get())} == {"skipped"}
    retry = runs.retry_run(run, by=world.coordinator)
    tasks.work()
    assert results(retry) == undisturbed(world)
    assert "tried again as" in signed_in(world.coordinator).get(run.get_absolute_url()).text


def test_a_run_that_has_ended_cannot_be_cancelled(world):
    run = world.finish()
    with pytest.raises(RefusedError, match="already ended"):
        runs.cancel_run(run, by=world.coordinator)
    assert state(run) == Run.State.FINISHED


def test_progress_counts_the_parts_of_a_stage(world, monkeypatch):
    split_into(monkeypatch, 3)
    run = world.start()
    work_until(Step.Stage.COMPARE)
    tasks.perform(steps.lease_step())
    steps.lease_step()
    shown = [(stage.state, stage.parts_done, stage.parts, stage.seconds is None) for stage in display.progress(run)]
    assert shown[2:5] == [("done", 3, 3, False), ("working", 1, 3, False), ("waiting", 0, 1, True)]
    assert "1 of 3 parts" in signed_in(world.north.member).get(world.url("linkage:progress", run.pk)).text


def test_a_step_is_leased_once_and_only_after_the_stage_before(world, monkeypatch):
    with monkeypatch.context() as patched:
        split_into(patched, 2)
        run = world.start()
        work_until(Step.Stage.COMPARE)
        first, second = steps.lease_step(), steps.lease_step()
        assert (first.part, second.part) == (0, 1)
        tasks.perform(second)
        steps.sweep()
        assert steps.lease_step() is None
        tasks.perform(first)
        tasks.work()
    assert results(run) == undisturbed(world)


def test_a_worker_decrypts_each_file_of_a_run_once_however_many_steps_map_it(world, monkeypatch):
    copies, make = [], streams.local_file
    monkeypatch.setattr(streams, "local_file", lambda: copies.append(make()) or copies[-1])
    split_into(monkeypatch, 4)
    world.finish()
    assert len(copies) == 2 + 2 + 4 + 4 + 1  # uploads, indexes, blocks, shards and the outcome
    assert all(copy.closed for copy in copies)


def test_a_full_disk_fails_a_run_with_its_reason_and_the_last_results_stay(world, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    first = world.finish()
    kept, run = world.stored(), runs.start_run(by=world.coordinator, full=True)
    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", full)
        tasks.work()
    assert (state(run), world.stored()) == (Run.State.FAILED, kept)
    assert "No space left on device" in run.failure
    assert runs.latest_results(world.north.member) == first
    assert runs.retry_run(run, by=world.coordinator).full


def test_a_run_whose_worker_vanishes_in_every_stage_ends_as_an_undisturbed_one(world):
    run = world.start()
    while abandoned := steps.lease_step():
        lapse()
        again = steps.lease_step()
        tasks.perform(abandoned)  # it was only slow, and must now change nothing
        assert Step.objects.get(pk=again.pk).state == Step.State.LEASED
        tasks.perform(again)
    assert state(run) == Run.State.FINISHED
    assert len(world.audited("run.finished")) == 1
    assert results(run) == undisturbed(world)


def test_a_step_that_keeps_killing_its_worker_fails_the_run(world):
    run = world.start()
    for _ in range(steps.MAX_ATTEMPTS):
        assert steps.lease_step()
        lapse()
    assert state(run) == Run.State.FAILED
    assert "stopped 3 times" in run.failure


def test_an_extended_lease_does_not_lapse(world):
    world.start()
    step = steps.lease_step()
    Step.objects.update(leased_until=timezone.now())
    steps.extend_lease(step)
    steps.sweep()
    assert steps.is_held(step)


def test_a_worker_keeps_extending_its_lease_during_a_long_step(world, settings, monkeypatch):
    settings.LEASE_SECONDS, beats = 0.06, threading.Semaphore(0)
    monkeypatch.setattr(steps, "extend_lease", lambda step: beats.release())
    heard = []
    monkeypatch.setattr(pipeline, "index", lambda *paths: heard.extend(beats.acquire(timeout=30) for _ in range(3)))
    world.start()
    tasks.perform(steps.lease_step())
    assert heard == [True] * 3


def test_progress_never_shows_a_silent_worker_as_working(world):
    run, browser = world.start(), signed_in(world.north.member)
    url = world.url("linkage:progress", run.pk)
    steps.lease_step()
    assert "Working" in browser.get(url).text
    Step.objects.update(leased_until=timezone.now())
    assert "Waiting for a worker" in browser.get(url).text
    tasks.sweep()
    assert browser.get(url)["HX-Refresh"] == "true"


def test_a_run_starts_even_if_the_queue_is_down(world, monkeypatch, caplog, django_capture_on_commit_callbacks):
    def down(*args, **kwargs):
        raise ConnectionError

    monkeypatch.setattr("pprl_site.celery.app.send_task", down)
    world.upload()
    with django_capture_on_commit_callbacks(execute=True):
        run = runs.start_run(by=world.coordinator)
    tasks.sweep()
    assert ("ConnectionError" in caplog.text, state(run)) == (True, Run.State.FINISHED)


def test_a_run_needs_the_current_set_up_to_be_signed_off(world):
    run = world.start()
    runs.cancel_run(run, by=world.coordinator)
    world.set_up(purpose="Falls, and now fractures.")
    for action in (runs.start_run, partial(runs.retry_run, run)):
        with pytest.raises(RefusedError, match="Still to sign: North and South"):
            action(by=world.coordinator)
    assert runs.retry_run(run, by=world.sign_off().coordinator).active


def receives(world, member, run):
    """Which of a run's things the member gets. The page and the API must agree."""
    page, job = signed_in(member).get(run.get_absolute_url()).text, with_token(member)
    shown = {"results": "Download your results" in page, "summary": "Estimated precision" in page}
    assert shown == {what: job.get(world.url(f"api:{what}", run.pk)).status_code == 200 for what in shown}
    assert shown["results"] == signed_in(member).get(world.url("linkage:results", run.pk)).streaming
    return {what for what in shown if shown[what]}


def test_each_member_receives_what_the_set_up_says_while_it_is_signed_off(world):
    north, south = (party.member for party in world.parties)
    run = world.set_up(results_for=[north.custodian], summary_for=[south.custodian]).finish()
    everyone = (world.coordinator, north, south)
    assert [receives(world, member, run) for member in everyone] == [{"summary"}, {"results"}, {"summary"}]
    actions.withdraw_sign_off(by=south)
    assert [receives(world, member, run) for member in everyone] == [set()] * 3
    assert "precision" not in signed_in(world.coordinator).get(world.url("linkage:runs")).text


def test_a_later_set_up_does_not_open_an_earlier_run(world):
    north, first = world.north.member, world.finish()
    assert receives(world.set_up(summary_for=[north.custodian]).sign_off(), north, first) == {"results"}
    second = world.run()
    assert receives(world, north, second) == {"results", "summary"}
    page = signed_in(north).get(world.url("linkage:compare")).text
    assert "It takes a new run" in page
    assert "Estimated precision" not in page
    refusal = with_token(north).get(world.url("api:compare", second.pk, first.pk)).json()["error"]
    assert refusal["code"] == "not_a_recipient"
