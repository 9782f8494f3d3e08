"""Where features meet: retention, key agreement, review, whole uploads and the workers' schedule."""

from datetime import timedelta

from django.utils import timezone

from encoding.actions import epochs
from linkage.disclosure.actions import download_request
from linkage.retention import actions as retention
from linkage.retention.models import Certificate
from linkage.review.models import Pair, Queue
from pprl_site.celery import app
from projects import actions, vault
from tests.linkage.disclosure.parties import Study
from tests.linkage.review.queues import answer, enqueue
from tests.monthly import read_csv, write_csv
from tests.world import World, signed_in


def tasks_of(member):
    return signed_in(member).get(member.project.get_absolute_url()).text


def yesterday():
    return timezone.localdate() - timedelta(days=1)


def test_workers_know_every_task_that_is_scheduled():
    modules = {*app.conf.include, "pprl_site.celery"}
    app.loader.import_default_modules()
    assert {app.tasks[entry["task"]].__module__ for entry in app.conf.beat_schedule.values()} <= modules


def test_a_later_end_date_that_not_all_have_signed_keeps_nothing_longer(world):
    world.set_up(end_date=timezone.localdate()).upload()
    agreed = world.project.setups.latest()
    actions.sign_off(world.set_up().project.setups.latest().hash, by=world.north.member)
    assert "Unless all sign off the later one" in tasks_of(world.south.member)
    retention.sweep()
    assert world.stored()

    world.project.setups.filter(pk=agreed.pk).update(end_date=yesterday())
    retention.sweep()
    assert world.stored() == set()
    world.north.send_profile()
    retention.sweep()
    assert Certificate.objects.count() == 2


def test_a_later_end_date_that_all_have_signed_outlasts_a_withdrawn_sign_off(world):
    world.upload().project.setups.update(end_date=yesterday())
    world.set_up().sign_off()
    actions.withdraw_sign_off(by=world.north.member)
    retention.sweep()
    assert len(world.stored()) == 2


def test_destroying_the_profiles_does_not_reopen_an_epoch_whose_secret_is_drawn(db, people_files, storage_folder):
    world = World(people_files, skip_profiles=False)
    for party in world.parties:
        party.send_profile()
    world.upload().project.setups.update(end_date=yesterday())
    retention.sweep()
    before = world.set_up().project.epochs.latest().schema.hash
    world.north.send_profile()
    assert world.project.epochs.latest().schema.hash == before
    assert world.upload().project.epochs.latest().number == 1
    epochs.renew_secret([], by=world.coordinator)
    assert world.project.epochs.latest().number == 2


def test_when_a_custodian_leaves_only_the_others_decisions_stay_of_the_review(world):
    east, reviewer = world.add("East"), world.add_reviewer()
    world.set_up(review="single").upload()
    decided, *_ = enqueue(world, ["N1-S1", "N2-E2", "N3-S3"])
    answer(reviewer, "same", "same")
    actions.remove_custodian(east.member.custodian, by=world.coordinator)
    assert [*Pair.objects.values_list("pk", "same", "evidence")] == [(decided.pk, True, None)]
    assert (Queue.objects.get().run, Certificate.objects.first().document.destroyed["Undecided pairs for review"]) == (
        None,
        1,
    )
    world.parties.remove(east)
    world.sign_off()
    assert signed_in(reviewer).get(world.url("review:desk")).status_code == 200
    assert signed_in(world.coordinator).get(world.url("review:progress")).status_code == 200


def test_the_tasks_warn_of_a_whole_file_that_is_cut_short_or_numbered_afresh(world, tmp_path):
    world.finish()
    whole = world.north.file
    world.north.file = write_csv(tmp_path / "short.csv", read_csv(whole)[:50])
    world.north.upload()
    for member in (world.coordinator, world.north.member):
        assert "North now has 50 records, and had 120 in run 1" in tasks_of(member)
        assert "Records withdrawn: 70." in tasks_of(member)
    assert "North now has" not in tasks_of(world.south.member)

    world.north.file = whole
    world.north.upload()
    assert "1 of 2. People keep their ids.</p>" in tasks_of(world.coordinator)
    world.north.upload(world.north.encode(fingerprint=b"of a file whose ids count its rows"))
    assert "may not mean the same people as in run 1" in tasks_of(world.coordinator)


def test_a_file_whose_request_was_killed_while_checking_it_is_swept(world):
    kept = vault.folder(world.project) / "uploads/kept"
    kept.write_bytes(b"accepted")
    with vault.incoming(world.project) as path:
        path.write_bytes(b"never accepted")
        assert world.stored() == {kept, path}
        world.project.files.update(written_at=timezone.now() - timedelta(days=1))
        assert world.stored() == {kept}


def test_a_disclosure_request_is_tied_to_the_upload_that_was_linked(world, tmp_path):
    study = Study(world, tmp_path, own_files=False).send_card()
    world.run()
    world.project.pairs.all().delete()
    study.ask("N1-S1")
    world.north.upload(world.north.encode(fingerprint=b"of a file that was numbered afresh"))
    assert download_request(1, by=world.north.member).extract_check == world.north.keys.extract_check(b"")
